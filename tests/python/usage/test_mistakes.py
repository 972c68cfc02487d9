"""Each mistake that a new user makes gets one message that names it."""

import pytest

from stellar_completeness.errors import UserError
from stellar_completeness.planning.plan import make_plan
from stellar_completeness.settings.variables import Settings
from usage.running import DEMO, FIXTURES, cli

POOL = "CA6GAFOJCW4MGQQBUCQUSA3CLIH25G4SNKB2JHYKZCVWZTNW5VXMSC4O"


def plan(**settings):
    return make_plan(Settings(**{"lake": str(FIXTURES / "lake"), **settings}), "duckdb", "completeness")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--to", "63999999"], "--from 64000000 is above --to 63999999"),
        (["--to", "tip"], "a ledger number or `lake`"),
        (["--trusted-hash", "abc"], "is not LEDGER:HEX"),
        (["--genesis", "sdex"], "is not SOURCE:LEDGER"),
        (["--projected-from", "sdex:soon"], "projected_from.sdex"),
        (["--layout", "horizn"], "Did you mean 'horizon'?"),
        (["--served", "mysql://me@host/db"], "must start with postgresql://"),
        (["--served", "postgresql://me:hunter2@host/db"], "set PGPASSWORD"),
        (["--archive", "https://me:hunter2@host/archive"], "may hold no @"),
        (["--plugin", "absent.py"], "does not exist"),
        (["--source", "sorswap"], "Did you mean 'soroswap'?"),
    ],
)
def test_a_wrong_flag_exits_2_with_one_message(tmp_path, flags, message):
    result = cli("verify", *DEMO, "--workdir", tmp_path, *flags)

    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr.splitlines()[-1]
    assert "hunter2" not in result.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lake": "absent"}, "is not a folder"),
        ({"lake": str(FIXTURES)}, "holds neither lake.json nor ledgers.parquet"),
        ({"served": str(FIXTURES / "served/trades.csv")}, "is not a folder"),
        ({"network": "mainnet"}, "Use pubnet"),
        ({"genesis": {"sdx": 5}}, "Did you mean 'sdex'"),
        ({"registry": "absent.csv"}, "does not exist"),
        ({"registry": [{"source": "aquarius", "contract_id": "CA6"}]}, "row 1, at contract_id: 'CA6' is not"),
        ({"registry": [{"source": "aquarius", "contract_id": POOL, "role": "pol"}]}, "Did you mean 'pool'"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(UserError, match=message):
        plan(**settings)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"colums": {}}, "at tables.fills: unknown key 'colums'. Did you mean 'columns'"),
        ({"source": None}, "at tables.fills.source"),
        ({"source": "sdx"}, "at tables.fills.source: no source 'sdx'. Did you mean 'sdex'"),
        ({"source": "aquarius"}, "at tables.fills.rows: name a kind of row .* trade"),
        ({"columns": {"sold": "base_amont"}}, "at tables.fills.columns.sold: .* Did you mean 'base_amount'"),
        ({"columns": {"at": "closed_at + 1"}}, "at tables.fills.columns.at: add `type: time`"),
        ({"columns": {"sold": {"expected": "base_amount", "type": "money"}}}, "sold.type: .*'integer'"),
        ({"write_filter": "amount > 0"}, "at tables.fills.write_filter: sdex has no column 'amount'"),
        ({"key": ["solt"]}, "at tables.fills.key: 'solt' is not under columns. Did you mean 'sold'"),
    ],
)
def test_a_layout_mistake_gives_its_key_and_the_likely_fix(change, message):
    table = {"source": "sdex", "columns": {"sold": "base_amount"}} | change
    with pytest.raises(UserError, match=message):
        plan(layout={"tables": {"fills": table}})


def test_a_layout_that_is_not_yaml_gives_its_line(tmp_path):
    (tmp_path / "my.yml").write_text("tables:\n  fills: [\n")
    with pytest.raises(UserError, match=r"(?s)not valid YAML.*line 3"):
        plan(layout=str(tmp_path / "my.yml"))


def test_an_extending_layout_changes_and_removes_keys_of_its_parent():
    changes = {"table": "fills", "columns": {"selling_offer_id": None}}
    layout = {"extends": "hubble", "tables": {"history_trades": changes}}

    (target,) = plan(layout=layout, served=str(FIXTURES / "served"))["targets"]

    compared = [column["name"] for column in target["columns"]]
    assert (target["table"], "selling_amount" in compared, "selling_offer_id" in compared) == (
        "fills",
        True,
        False,
    )


def test_a_registry_is_read_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "pools.csv").write_text(f"Source;Contract_ID;is_excluded\r\naquarius; {POOL};TRUE\r\n;;\r\n")

    (entry,) = plan(registry=str(tmp_path / "pools.csv"))["listed_contracts"]

    assert (entry["source"], entry["contract_id"], entry["is_excluded"]) == ("aquarius", POOL, True)
