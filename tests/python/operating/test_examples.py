"""The schedules and alert rules in examples/ stay in step with the product."""

import os
import re
import shlex
import subprocess
import time
from configparser import ConfigParser

import duckdb
import pytest
import yaml

from fixtures.deployment import deploy
from fixtures.folders import write_files, write_served
from operating.indexer import FIRST, HEALTHY_TIP, TRADING, healthy_chain
from operating.serving import PROGRAM, client_of, metrics_of
from servers.ledger_sources import data_lake
from stellar_completeness.cli import main
from stellar_completeness.results.location import Location
from stellar_completeness.results.reader import Results
from stellar_completeness.settings.variables import Settings
from usage.running import ROOT, read_csv

pytestmark = pytest.mark.xdist_group("operating")

EXAMPLES = ROOT / "examples"
LIMITS = Settings()
NIGHTLY = yaml.safe_load((EXAMPLES / "nightly.yml").read_text())
JOB = NIGHTLY["jobs"]["verify"]
RULES = {
    rule["alert"]: rule
    for rule in yaml.safe_load((EXAMPLES / "alerts.yml").read_text())["groups"][0]["rules"]
}
LEDGERS_PER_MINUTE = 12
SETTLE_LEDGERS = 100


def unit(name):
    parser = ConfigParser(interpolation=None)
    parser.read_string((EXAMPLES / "systemd" / name).read_text())
    return parser


def test_nightly_runs_overlap_and_only_a_missed_one_leaves_the_verdict_stale():
    (schedule,) = NIGHTLY[True]["schedule"]  # YAML reads `on` as true
    assert re.fullmatch(r"\d+ \d+ \* \* \*", schedule["cron"])
    longest_gap = 24 * 60 + JOB["timeout-minutes"]

    assert longest_gap <= LIMITS.max_verdict_age_minutes < 48 * 60
    assert longest_gap * LEDGERS_PER_MINUTE + SETTLE_LEDGERS <= LIMITS.max_cursor_distance_ledgers
    assert (
        60 * int(JOB["env"]["WINDOW"].removesuffix("h")) > longest_gap + SETTLE_LEDGERS / LEDGERS_PER_MINUTE
    )


def test_the_help_and_the_manual_give_the_real_limits():
    options = {option.name: option for option in main.get_command(None, "verify").params}
    manual = (ROOT / "docs" / "api.md").read_text()
    for name in ("max_verdict_age_minutes", "max_cursor_silence_minutes", "max_cursor_distance_ledgers"):
        assert f"[default: {getattr(LIMITS, name)}]" in options[name].help
        assert f"`{options[name].opts[0]}` | {getattr(LIMITS, name):,} |" in manual


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("systemd/*.service")), ids=lambda path: path.name)
def test_each_service_runs_a_real_command(path):
    _, name, *arguments = shlex.split(unit(path.name)["Service"]["ExecStart"])
    context = main.get_command(None, name).make_context(name, arguments)
    assert str(context.params["workdir"]) == ".stellar-completeness"
    assert unit(path.name)["Service"]["WorkingDirectory"] == "/var/lib/stellar-completeness"


def test_alerts_use_real_metrics_and_the_manual_lists_them_all(indexer):
    served = {key[0] for key in metrics_of(client_of(indexer.work))}
    used = set(re.findall(r"stellar_completeness_(\w+)", " ".join(rule["expr"] for rule in RULES.values())))
    assert used and used <= served
    assert served <= set(re.findall(r"`(\w+)`", (ROOT / "docs" / "api.md").read_text()))


def test_the_nightly_job_runs(tmp_path):
    chain = healthy_chain()
    ledgers = write_files(data_lake(chain), tmp_path / "ledgers")
    served = write_served(deploy(chain), tmp_path / "served")
    window = int(time.time()) - chain[FIRST + 2].close_time
    given = {"LEDGERS": ledgers.as_uri(), "SERVED": str(served), "WINDOW": f"{window}s"}
    assert given.keys() <= JOB["env"].keys()
    environment = os.environ | given | {"PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"}
    for step in JOB["steps"]:
        if step.get("run", "").startswith("stellar-completeness"):
            subprocess.run(["bash", "-e", "-c", step["run"]], cwd=tmp_path, env=environment, check=True)

    sdex = {row["source"]: row for row in Results(Location(tmp_path / ".stellar-completeness")).sources}[
        "sdex"
    ]
    assert FIRST < sdex["genesis_ledger"] < FIRST + 20 and sdex["watermark_ledger"] == HEALTHY_TIP
    assert "sources are complete" in (tmp_path / "report.html").read_text()


def test_the_hubble_query_gives_the_export_that_the_check_reads(indexer):
    """DuckDB stands in for BigQuery, once the quotes and the name of the wide number are its own."""
    query = (EXAMPLES / "hubble_export.sql").read_text().replace("`", '"').replace("as numeric", "as hugeint")
    trades = [((n << 32) + 4097, 0, (n - FIRST) / 1e7, 1000 / 1e7) for n in TRADING]
    with duckdb.connect() as connection:
        table = '"crypto-stellar.crypto_stellar.history_trades"'
        connection.execute(
            f'create table {table} (history_operation_id bigint, "order" bigint, selling_amount double,'
            " buying_amount double, ledger_closed_at timestamp default '2026-08-06 07:00')"
        )
        held = [*trades, trades[0], (trades[1][0], 1, 0.0, 5.0)]
        connection.executemany(f"insert into {table} values (?, ?, ?, ?, default)", held)
        exported = connection.sql(query)
        rows = [dict(zip(exported.columns, map(str, row), strict=True)) for row in exported.fetchall()]
    assert rows == read_csv(indexer.folder / "hubble.csv")
