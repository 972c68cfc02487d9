"""Off-chain feeds and the Hubble cross-check, with a verdict and with no lake."""

import json

import pytest

from faults.kinds import DUCKDB
from fixtures.deployment import deploy
from fixtures.folders import served_files, write_files
from operating.indexer import (
    CHANGED,
    DROPPED,
    FIRST,
    MARKUP,
    REPEATED,
    TRADING,
    add_feed,
    ago,
    healthy_chain,
    outcome,
    settings,
)
from operating.serving import client_of, metrics_of
from stellar_completeness.runs.runner import verify
from usage.running import cli, write_csv

pytestmark = pytest.mark.xdist_group("operating")


def trades_alone(deployment, folder):
    return write_files(served_files({"trades": deployment.served["trades"]}), folder)


def test_a_dead_feed_stays_listed_and_changes_no_on_chain_figure(tmp_path, indexer):
    deployment = deploy(healthy_chain())
    add_feed(deployment, "dead", ago(days=900))
    verdict = verify(settings(**DUCKDB.install(deployment, tmp_path, None)), tmp_path / "work")

    elsewhere = {"lake": None, "served": None}
    assert [row | elsewhere for row in outcome(verdict)] == [
        row | elsewhere for row in outcome(indexer.healthy)
    ]
    assert verdict.passes
    client = client_of(tmp_path / "work")
    assert metrics_of(client)["feed_stale", "trades", "dead"] == 1
    answer = client.get("/v1/coverage")
    # The generated ledgers closed long ago.
    assert "dead" not in answer.text and answer.json()["stale_reasons"] == ["tip_old"]


def test_feeds_are_checked_with_no_lake_and_the_newest_check_is_served(indexer, tmp_path):
    deployment = deploy(healthy_chain())
    add_feed(deployment, "just_fresh", ago(minutes=235), written_at=ago(minutes=25))
    add_feed(deployment, "just_stale", ago(minutes=241), written_at=ago(minutes=25))
    add_feed(deployment, "just_silent", ago(minutes=31))
    add_feed(deployment, "sparse", ago(hours=99, minutes=1), ago(hours=9), ago(minutes=1))
    work = indexer.copy_of_work(tmp_path)
    served = trades_alone(deployment, tmp_path / "served")
    # Oracle feeds may be three hours old, the ECB's four days, and daily FX rates 76 hours.
    oracles = [
        {"source": name, "ledger": 0, "ts": ago(hours=4), "ingested_at": ago(hours=4)}
        for name in ("ecb", "gecko")
    ]
    write_csv(served / "oracle_updates.csv", oracles)
    write_csv(
        served / "fx_quotes.csv", [{"source": "daily", "bucket": ago(hours=75), "observed_at": ago(hours=9)}]
    )

    result = cli("feeds", "--served", served, "--workdir", work, "--json")
    feeds = {row["feed"]: row for row in json.loads(result.stdout)}
    assert result.exit_code == 1
    assert {name: (row["is_fresh"], row["is_live"]) for name, row in feeds.items()} == {
        "just_fresh": (True, True),
        "just_stale": (False, True),
        "just_silent": (True, False),
        "sparse": (True, True),
        "ecb": (True, True),
        "gecko": (False, False),
        "daily": (True, True),
    }
    assert feeds["sparse"]["descriptive_largest_gap_seconds"] == pytest.approx(90 * 3600 + 60, abs=2)
    assert feeds["sparse"]["descriptive_density"] == pytest.approx(3 / 100, abs=0.001)
    metrics = metrics_of(client_of(work))
    assert metrics["feed_silent", "trades", "just_silent"] == 1
    assert ("feed_stale", "trades", MARKUP) not in metrics
    assert metrics["watermark_ledger", "sdex"] == DROPPED[0] - 1


def test_feeds_pass_when_all_are_well_and_refuse_when_there_are_none(tmp_path):
    deployment = deploy(healthy_chain())
    result = cli("feeds", "--served", trades_alone(deployment, tmp_path / "s"), "--workdir", tmp_path)
    assert (result.exit_code, "no row of an off-chain feed" in result.stderr) == (2, True)
    add_feed(deployment, "kraken", ago(minutes=1))
    result = cli("feeds", "--served", trades_alone(deployment, tmp_path / "s"), "--workdir", tmp_path)
    assert result.exit_code == 0
    assert result.stdout.splitlines()[-1].split()[:4] == ["trades", "kraken", "fresh", "live"]


def test_the_hubble_check_needs_no_lake(indexer, tmp_path):
    served = trades_alone(indexer.deployment, tmp_path / "served")
    command = ["hubble-check", indexer.folder / "hubble.csv", "--served", served, "--workdir", tmp_path]
    result = cli(*command, "--json")
    total, *ledgers = json.loads(result.stdout)
    assert result.exit_code == 1
    assert [row["first_ledger"] for row in ledgers] == sorted([*DROPPED, CHANGED, REPEATED])
    assert (total["served_trade_count"], total["hubble_trade_count"]) == ("27", "30")
    assert int(total["hubble_selling_stroops"]) == sum(ledger - FIRST for ledger in TRADING)

    result = cli(*command, "--from", REPEATED + 1)
    assert (result.exit_code, "9 trades served, 9 in Hubble; 0 ledger(s) differ" in result.stdout) == (
        0,
        True,
    )


def test_a_hubble_difference_is_reported_beside_the_verdict(indexer):
    assert "6 ledger(s) differ" in indexer.damaged.text
    assert metrics_of(client_of(indexer.work))["hubble_differing_ledgers",] == 6
    assert not any("ubble" in row["detail"] for row in indexer.damaged.findings)
