"""Verifying a table of one's own, by the layouts that the manual shows."""

import json
import shutil

import duckdb
import yaml

from fixtures.chain import Chain
from fixtures.deployment import deploy
from fixtures.folders import write_own_lake
from fixtures.operations import Event, Payment, emit
from fixtures.values import address, contract, i128, string, struct, symbol, u32
from usage.running import DEMO, FIXTURES, code_blocks, read_csv, verify_json, write_csv

FILLS_LAYOUT, EVENTS_LAYOUT = code_blocks("docs/own-table.md", "yaml")
AWKWARD = 'it\'s "{{ 1 / 0 }}" $postgres$ \\ [x] --'


def test_the_guide_verifies_a_table_in_fifteen_lines(tmp_path):
    assert len(FILLS_LAYOUT.splitlines()) <= 15
    (tmp_path / "my.yml").write_text(FILLS_LAYOUT)
    fills = [
        {
            "ledger_number": row["ledger"],
            "tx": row["tx_hash"],
            "op": int(row["op_index"]) // 1024,
            "fill": int(row["op_index"]) % 1024,
            "sold": row["base_amount"],
            "bought": row["quote_amount"],
            "pair": f"{row['base_asset']}/{row['quote_asset']}",
            "note": "not compared",
        }
        for row in read_csv(FIXTURES / "served/trades.csv")
        if row["source"] == "sdex"
    ]
    fills[-1]["pair"] = "native/native"
    served = write_csv(tmp_path / "exports/fills.csv", fills)

    status, sources, findings = verify_json(
        tmp_path, *DEMO, "--served", served, "--layout", tmp_path / "my.yml"
    )

    assert status == 1
    assert [(row["kind"], row["tx_hash"], row["column_name"], row["served"]) for row in findings] == [
        ("changed_row", fills[-1]["tx"], "pair", "native/native")
    ]
    assert [name for name, row in sources.items() if row["is_selected"]] == ["sdex"]
    with duckdb.connect(tmp_path / "verdicts.duckdb") as database:
        assert database.sql(
            "select name, compared_columns, uncompared_columns, compared_row_count"
            " from completeness.completeness_scope"
        ).fetchall() == [("fills", "tx, op, fill, sold, bought, pair", "note", len(fills))]


def test_events_are_compared_as_json_by_id_by_position_and_as_a_multiset(tmp_path):
    layout = yaml.safe_load(EVENTS_LAYOUT)
    (watched,) = layout["sources"]["contract_events"]["contracts"]
    layout["name"] = AWKWARD
    layout["tables"] |= {
        "by_position": {
            "source": "contract_events",
            "key": ["tx", "event_index"],
            "columns": {"tx": "tx_hash", "event_index": "event_index", "data": "value"},
        },
        "by_nothing": {"source": "contract_events", "columns": {"name": "topic_0_json"}},
    }
    ping = Event(watched, [symbol("ping"), address(contract("a"))], struct(amount=i128(2**100), n=u32(7)))
    note = Event(watched, [symbol("note")], string(AWKWARD))
    chain = Chain(first=64_000_000)
    chain.idle(1)
    call = chain.close(Payment(), emit(ping, ping, note)).transactions[1]

    # The second transaction's first operation. JSON as a database might give it back: reordered and spaced.
    operation = (64_000_001 << 32) + (2 << 12)
    topics = [["ping", contract("a")], ["ping", contract("a")], ["note"]]
    values = [{"n": 7, "amount": str(2**100)}, {"n": 8, "amount": str(2**100)}, AWKWARD]
    tables = {
        "events": [
            {
                "id": f"{operation:019d}-{index:010d}",
                "contract": watched,
                "topics": json.dumps(topics[index], indent=1),
                "value": json.dumps(values[index]),
            }
            for index in range(3)
        ],
        "by_position": [
            {"tx": call.hash, "event_index": index, "data": event.data.to_xdr()}
            for index, event in enumerate([ping, ping, note])
        ],
        "by_nothing": [{"name": '"ping"'}, {"name": '"note"'}],
    }
    folder = tmp_path / AWKWARD.replace("/", "+").replace("\\", "")
    folder.mkdir()
    for name, rows in tables.items():
        write_csv(folder / f"served/{name}.csv", [{"ledger": 64_000_001, **row} for row in rows])
    (folder / "my.yml").write_text(yaml.safe_dump(layout))
    shutil.move(write_own_lake(deploy(chain), tmp_path / "lake"), folder / "lake")

    status, sources, findings = verify_json(
        tmp_path / "work",
        *("--lake", folder / "lake", "--served", folder / "served"),
        *("--layout", folder / "my.yml", "--from", 64_000_000),
    )

    assert status == 1
    assert sorted((row["target"], row["kind"], row["column_name"], row["served"]) for row in findings) == [
        ("by_nothing", "missing_row", None, "1"),
        ("events", "changed_row", "value", f'{{"n": 8, "amount": "{2**100}"}}'),
    ]
    assert (sources["contract_events"]["lake"], sources["sdex"]["layout"]) == (str(folder / "lake"), AWKWARD)
