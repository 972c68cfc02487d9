"""Ordinary names need no quoting, wherever the served table is."""

from dataclasses import replace

import pytest

from faults import kinds
from fixtures.chain import Chain
from fixtures.deployment import deploy
from fixtures.operations import emit
from fixtures.scenarios.bridges import rozo_payment
from stellar_completeness.runs.runner import verify

FIRST = 64_000_000
TABLE = {
    "source": "rozo",
    "joins": {"block": {"table": "Blocks", "on": "block.id = blockId"}},
    "ledger": "block.end",
    "filter": "order >= 0 and from is not null",
    "key": ["txHash", "order"],
    "columns": {
        "txHash": "tx_hash",
        "order": "event_index",
        "from": "from_address",
        "Amount Paid": "amount * 2",
    },
}


@pytest.mark.parametrize(
    "kind",
    [pytest.param(it, id=it.name, marks=it.marks) for it in (kinds.DUCKDB, kinds.POSTGRES, kinds.CLICKHOUSE)],
)
def test_keywords_and_mixed_case_are_names_and_the_ledger_may_come_from_a_join(
    kind, request, tmp_path_factory
):
    chain = Chain(first=FIRST)
    for amount in (5, 2**125, 7):
        chain.close(emit(rozo_payment(amount)))
    deployment, folder = deploy(chain), tmp_path_factory.mktemp(f"names_{kind.name}")
    payments = [
        {
            "blockId": number,
            "txHash": row["tx_hash"],
            "order": 0,
            "from": row["from_addr"],
            "Amount Paid": 2 * row["amount"],
        }
        for number, row in enumerate(deployment.rows("rozo"))
    ]
    payments[1]["Amount Paid"] += 1
    like = deployment.served["rozo_events"]
    types = {
        "blockId": "bigint",
        "txHash": "text",
        "order": "integer",
        "from": "text",
        "Amount Paid": "numeric",
    }
    blocks = [{"id": number, "end": FIRST + number} for number in range(3)]
    deployment.served = {
        "select_all": replace(like, columns=types, key=['"txHash"'], rows=payments),
        "blocks": replace(like, columns={"id": "bigint", "end": "bigint"}, key=["id"], rows=blocks),
    }
    settings = {"layout": {"tables": {"select_all": TABLE}}, "from_ledger": FIRST, "to_ledger": chain.last}

    verdict = verify(settings | kind.install(deployment, folder, request.getfixturevalue), folder / "work")

    assert [
        (it["first_ledger"], it["column_name"], it["expected"], it["served"]) for it in verdict.findings
    ] == [(FIRST + 1, "Amount Paid", str(2**126), str(2**126 + 1))]
    assert verdict.findings[0]["row_key"] == f"txHash={chain[FIRST + 1].transactions[0].hash}, order=0"
