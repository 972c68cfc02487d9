"""StellarIndex's tables, explained and repaired where the models run on each engine."""

import json
from random import Random

import pytest

from faults.kinds import CLICKHOUSE, DUCKDB_WITH_POSTGRES, POSTGRES
from fixtures.chain import Chain
from fixtures.damage import drop, repeat
from fixtures.deployment import deploy
from fixtures.scenarios import ABOVE_64_BITS, PROTOCOLS, open_sources, play_round
from repair.databases import apply_on_clickhouse, apply_on_postgres
from usage.running import cli, verify_json

FIRST = 64_000_000
SOURCES = {DUCKDB_WITH_POSTGRES.name: PROTOCOLS}


@pytest.mark.parametrize(
    "kind",
    [pytest.param(it, id=it.name, marks=it.marks) for it in (DUCKDB_WITH_POSTGRES, POSTGRES, CLICKHOUSE)],
)
def test_a_verdict_is_explained_repaired_and_green_again(kind, tmp_path, request):
    sources, chain = SOURCES.get(kind.name, ["sdex", "rozo"]), Chain(FIRST)
    open_sources(chain, sources)
    play_round(chain, sources, ABOVE_64_BITS, length=4)
    deployment, rng = deploy(chain), Random(1)
    changed, repeated, *others = deployment.rows("sdex")
    changed["quote_amount"] += 1
    repeat(deployment, repeated, 3)
    lost = [row for source in sources for row in deployment.rows(source) if source != "sdex"]
    drop(deployment, *rng.sample(others, 3), *lost)
    folder = tmp_path / f"repaired_{kind.name}"
    places = kind.install(deployment, folder, request.getfixturevalue)
    run = ["--lake", places["lake"], "--served", places["served"], "--from", FIRST, "--to", chain.last]
    run += [f"--source={source}" for source in sources]
    assert verify_json(tmp_path, *run)[0] == 1

    explained = json.loads(cli("explain", changed.origin.ledger, "--json", "--workdir", tmp_path).stdout)
    assert [header["ledger_hash"] for header in explained["headers"]] == [
        chain[changed.origin.ledger].hash.hex()
    ]
    operation = next(it for it in explained["operations"] if it["tx_hash"] == changed.origin.tx_hash)
    atom = operation["result"]["opinner"]["manage_sell_offer"]["success"]["offers_claimed"][0]["order_book"]
    (row,) = (row for row in operation["rows"] if row["state"] == "changed")
    assert row["expected"]["quote_amount"] == atom["amount_bought"] == str(changed["quote_amount"] - 1)
    assert row["served"]["quote_amount"] == str(changed["quote_amount"])
    paid = next(row.origin.ledger for row in lost if row.origin.source == "rozo")
    text = cli("explain", paid, "--source", "rozo", "--workdir", tmp_path).stdout
    assert "topics: [payment_event]" in text and "MISSING: rozo in rozo_events" in text

    result = cli("repair", "--out", tmp_path / "out", "--workdir", tmp_path)
    assert result.exit_code == 0, result.output
    assert "sdex in trades: insert 3, update 1, delete 2" in result.stdout
    if kind is CLICKHOUSE:
        apply_on_clickhouse(request.getfixturevalue("clickhouse"), tmp_path / "out" / "repair.sql")
    else:
        database = "lake" if kind is POSTGRES else "served"
        apply_on_postgres(request.getfixturevalue("postgres"), database, tmp_path / "out" / "repair.sql")
    status, _, findings = verify_json(tmp_path, *run)
    assert (status, findings) == (0, [])
