"""`explain LEDGER`."""

import json
from datetime import UTC, datetime

import pytest
import yaml

from fixtures.chain import Chain, write_ledgers
from fixtures.operations import Event, emit
from fixtures.values import ALICE, BOB, address, i128, string, struct, symbol
from operating.indexer import CHANGED, FIRST, LOST, MARKED, MARKUP, TIP
from stellar_completeness.decoders.catalogue import PLUGINS_VARIABLE
from stellar_completeness.explain.values import readable
from usage.running import cli, code_blocks, verify_json, write_csv

pytestmark = pytest.mark.xdist_group("operating")

BRIDGE = "CAC5SKP5FJT2ZZ7YLV4UCOM6Z5SQCCVPZWHLLLVQNQG2RWWOOSP3IYRL"


def explain(indexer, *arguments):
    return cli("explain", *arguments, "--workdir", indexer.work)


def test_a_changed_trade_is_shown_beside_its_claim_atom(indexer):
    explained = json.loads(explain(indexer, CHANGED, "--json").stdout)
    ledger = indexer.deployment.ledger(CHANGED)
    assert [header["ledger_hash"] for header in explained["headers"]] == [ledger.hash.hex()]
    assert [finding["kind"] for finding in explained["findings"]] == ["changed_row"]
    (operation,) = explained["operations"]
    assert (operation["tx_hash"], operation["op_index"]) == (ledger.transactions[0].hash, 0)
    (atom,) = operation["result"]["opinner"]["manage_sell_offer"]["success"]["offers_claimed"]
    assert atom["order_book"]["amount_bought"] == "1000"
    (row,) = operation["rows"]
    assert (row["state"], row["expected"]["quote_amount"]) == ("changed", "1000")
    assert row["served"] == row["expected"] | {"quote_amount": "1001"}
    assert row["served"]["ts"] == datetime.fromtimestamp(ledger.close_time, UTC).isoformat()


def test_text_shows_events_readably_and_no_control_character(indexer):
    row = indexer.deployment.rows("rozo")[0]
    text = explain(indexer, row.origin.ledger, "--source", "rozo").stdout
    assert "topics: [payment_event]" in text and f"from: {ALICE}" in text
    assert f"amount: {row['amount']} (i128)" in text
    assert f"on chain, {MARKUP}?[2J served" in text
    assert "soroswap" not in text


def test_an_unknown_event_is_shown_though_it_makes_no_row(indexer):
    text = explain(indexer, MARKED).stdout
    assert "unrecognized_shape (soroswap)" in text and f'topics: ["{MARKUP}"]' in text


def test_a_ledger_that_the_lake_lacks(indexer):
    text = explain(indexer, LOST[0], "--source", "sdex").stdout
    assert "is not in the lake" in text and "missing_ledger (sdex)" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([TIP + 1], f"covered ledgers {FIRST}..{TIP}"),
        ([FIRST - 1], f"covered ledgers {FIRST}..{TIP}"),
        ([FIRST, "--source", "sdx"], "Did you mean 'sdex'"),
        ([FIRST, "--store", "absent.duckdb"], "There is no verdict in absent.duckdb"),
    ],
)
def test_what_no_run_covered_is_refused(indexer, arguments, message):
    result = explain(indexer, *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_rows_are_compared_as_they_are_now_with_the_plug_in_of_the_run(tmp_path, monkeypatch):
    monkeypatch.setenv(PLUGINS_VARIABLE, "")
    (tmp_path / "bridge.py").write_text(code_blocks("docs/decoders.md", "python")[0])
    layout = yaml.safe_load(code_blocks("docs/decoders.md", "yaml")[0])
    layout["tables"]["rozo_events"] |= {"write_filter": "amount < 100", "key": ["event_index"]}
    (tmp_path / "bridge.yml").write_text(yaml.safe_dump(layout))
    chain = Chain(FIRST)
    fields = {"destination": address(BOB), "from": address(ALICE), "memo": string("")}
    paid = [
        Event(BRIDGE, [symbol("payment_event")], struct(amount=i128(n), **fields)) for n in (0, 1, 2, 100)
    ]
    unreadable = Event(BRIDGE, [symbol("payment_event")], struct(**fields))
    tx = chain.close(emit(*paid, unreadable)).transactions[0].hash
    row = {"ledger": FIRST, "tx_hash": tx, "event_type": "payment", "from_addr": ALICE, "memo": ""}

    def serve(*pairs):
        rows = [row | {"event_index": index, "amount": amount} for index, amount in pairs]
        return write_csv(tmp_path / "served" / "rozo_events.csv", rows)

    run = ["--lake", write_ledgers(chain.ledgers, tmp_path / "ledgers"), "--to", FIRST]
    run += ["--served", serve((0, 0), (1, 1), (2, 2)), "--layout", tmp_path / "bridge.yml"]
    verify_json(tmp_path, *run, "--plugin", tmp_path / "bridge.py")
    monkeypatch.delenv(PLUGINS_VARIABLE)
    serve((0, 0), (0, 0), (1, 9), (7, 7))

    explained = json.loads(cli("explain", FIRST, "--json", "--workdir", tmp_path).stdout)
    rows = [it for operation in explained["operations"] for it in operation["rows"]]
    states = [(it["state"], (it["expected"] or it["served"] or {}).get("amount")) for it in rows]
    assert sorted(states, key=str) == [
        ("changed", "1"),
        ("missing", "2"),
        ("not_stored", None),
        ("served", "0"),
        ("surplus", "0"),
        ("surplus", "7"),
        ("undecodable", None),
    ]
    named = cli("explain", FIRST, "--store", tmp_path / "verdicts.duckdb", "--workdir", tmp_path)
    assert (named.exit_code, "Give it again with --plugin" in named.stderr) == (2, True)


@pytest.mark.parametrize("digits", ["", "000000ff", "0000000a00", "0000000e7fffffff"])
def test_bytes_that_are_no_xdr_are_shown_as_they_are(digits):
    assert readable("SCVal", digits) == {"unreadable_xdr": digits}
