"""`explain LEDGER`."""

import json
from datetime import UTC, datetime

import pytest
from stellar_completeness.explain.rows import compared_rows

from fixtures.values import ALICE
from operating.indexer import CHANGED, FIRST, LOST, MARKED, MARKUP, TIP
from stellar_completeness.explain.values import readable
from usage.running import cli

pytestmark = pytest.mark.xdist_group("operating")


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


def test_rows_are_compared_as_multisets_and_paired_by_key():
    columns = [
        {"name": "n", "type": "integer", "is_key": False},
        {"name": "k", "type": "text", "is_key": True},
    ]
    target = {"id": 1, "source": "s", "table": "t", "columns": columns}

    def side(*rows):
        return [{"target_id": "1", "row_text": row and f"{row[0]}\x1f\x1e{row[1]}\x1f"} for row in rows]

    expected = [
        *side("a1", "a1", "b1", "c1", None),
        {"target_id": "0", "source": "s", "row_text": "No sync."},
    ]
    rows = [row for _, row in compared_rows([target], expected, side("a1", "b2", "c1", "c1", "d1"))]
    assert sorted((row.state, (row.expected or row.served or {}).get("k")) for row in rows) == [
        ("changed", "b"),
        ("missing", "a"),
        ("not_stored", None),
        ("served", "a"),
        ("served", "c"),
        ("surplus", "c"),
        ("surplus", "d"),
        ("undecodable", None),
    ]


@pytest.mark.parametrize("digits", ["", "000000ff", "0000000a00", "0000000e7fffffff"])
def test_bytes_that_are_no_xdr_are_shown_as_they_are(digits):
    assert readable("SCVal", digits) == {"unreadable_xdr": digits}
