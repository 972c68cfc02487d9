"""The layouts of release 0.1.0, as its manual, its example and its package had them, still work unchanged."""

from pathlib import Path

import pytest

from layouts.plans import compiled_plan
from stellar_completeness.decoders.catalogue import PLUGINS_VARIABLE
from stellar_completeness.layouts.reader import layout_document, read_layout
from stellar_completeness.runs.runner import verify
from usage.running import FIXTURES, read_csv, write_csv

FOLDER = Path(__file__).with_name("release_0_1_0")
DEMO = {"lake": FIXTURES / "lake", "served": FIXTURES / "served", "from_ledger": 64_000_000}
LUMENS = "CAS3J7GYLGXMF6TDJBBYYSE3HQ6BBSMLNUQ34T6TZMYMW2EVH34XOWMA"


@pytest.fixture
def with_plugin(monkeypatch):
    monkeypatch.setenv(PLUGINS_VARIABLE, str(FOLDER / "bridge.py"))


def statuses(verdict):
    return {row["source"]: row["status"] for row in verdict.sources if row["is_selected"]}


@pytest.mark.parametrize("engine", ["duckdb", "postgres", "clickhouse"])
@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.yml")), ids=lambda path: path.stem)
def test_every_table_compiles(engine, path, with_plugin):
    registry = [{"source": "contract_events", "contract_id": LUMENS}]

    plan = compiled_plan(engine, layout=str(path), served="absent", registry=registry, lake_format="parquet")

    tables = read_layout(str(path)).tables
    assert {(it["entry"], it["source"]) for it in plan["targets"]} == {
        (entry, source) for entry, table in tables.items() for source in table.source
    }


def test_stellarindex_verifies_the_fixtures(tmp_path):
    verdict = verify(DEMO | {"layout": FOLDER / "stellarindex.yml"}, tmp_path)

    assert (list(statuses(verdict).values()), verdict.findings) == (["complete"] * 22, [])


def test_the_manuals_own_tables_verify_the_fixtures(tmp_path, with_plugin):
    trades = [row for row in read_csv(FIXTURES / "served/trades.csv") if row["source"] == "sdex"]
    fills = [
        {
            **{"ledger": row["ledger"], "ledger_number": row["ledger"], "fill_number": row["op_index"]},
            **{"tx": row["tx_hash"], "tx_hash": row["tx_hash"]},
            **{"op": int(row["op_index"]) // 1024, "fill": int(row["op_index"]) % 1024},
            **{"sold": row["base_amount"], "bought": row["quote_amount"]},
            "pair": f"{row['base_asset']}/{row['quote_asset']}",
        }
        for row in trades
    ]
    served = write_csv(tmp_path / "served/fills.csv", fills)
    write_csv(served / "rozo_events.csv", read_csv(FIXTURES / "served/rozo_events.csv"))
    tables = {
        name: next(iter(layout_document(str(FOLDER / f"{name}.yml"))["tables"].values()))
        | {"table": table, "model": None}
        for name, table in {"fills": "fills", "host_example": "fills", "bridge": "rozo_events"}.items()
    }

    verdict = verify(DEMO | {"served": served, "layout": {"tables": tables}}, tmp_path)

    assert (statuses(verdict), verdict.findings) == ({"bridge": "complete", "sdex": "complete"}, [])


def test_an_extension_still_changes_what_is_expected(tmp_path):
    layout, sources = FOLDER / "other_revision.yml", ["defindex", "reflector-dex", "redstone"]
    quotes = [
        row["quote"]
        for row in read_csv(FIXTURES / "served/oracle_updates.csv")
        if row["source"] == sources[1]
    ]

    verdict = verify(DEMO | {"layout": layout, "sources": sources}, tmp_path)

    assert statuses(verdict)["defindex"] == "complete"
    assert [(row["column_name"], row["expected"], row["served"]) for row in verdict.findings] == [
        ("quote", "fiat:USD", quote) for quote in quotes
    ]


@pytest.mark.parametrize(("name", "indexer"), [("horizon", "horizon"), ("hubble", "stellar-etl")])
def test_the_trades_that_horizon_and_hubble_wrote_verify(realdata, tmp_path, name, indexer):
    settings = {"lake": realdata / "ledger-meta/pubnet/run", "served": realdata / "indexers" / indexer}
    settings |= {"sources": ["sdex"], "from_ledger": 63092987, "to_ledger": 63093001}

    verdict = verify(settings | {"layout": FOLDER / f"{name}.yml"}, tmp_path)

    assert (statuses(verdict), verdict.findings) == ({"sdex": "complete"}, [])
