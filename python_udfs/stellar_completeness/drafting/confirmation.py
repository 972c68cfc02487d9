"""Compares a drafted table with the chain over its sample, by the very SQL that `verify` will run."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from stellar_completeness.drafting.chain_rows import ChainRows
from stellar_completeness.drafting.samples import Sample, side_of
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.schema import Table
from stellar_completeness.layouts.targets import Target
from stellar_completeness.results.values import values_of

Texts = Counter[tuple[Any, ...]]


class NotComparable(UserError):
    """The compiler refuses the draft."""


@dataclass(frozen=True)
class Comparison:
    served_count: int
    # Rows of either side that the other lacks. A changed row is one of each.
    unknown_count: int
    lacking_count: int
    # By column, the rows in which it has a value that the chain does not.
    wrong_counts: dict[str, int]


def compare(entry: Mapping[str, Any], rows: ChainRows, sample: Sample) -> Comparison:
    side = side_of(sample.table.served, [sample.table.name])
    try:
        target = Target("draft", sample.table.name, Table(**entry), rows.decoded)
        target.read(side, None)
        target.note()
        compiled = target.compiled(is_gated=False)
    except UserError as refusal:
        raise NotComparable(str(refusal).partition(": ")[2]) from None
    ledgers = set(sample.places.values())
    of_chain = f"select row_ledger_sequence, {compiled['expected_text']} from ({compiled['expected_sql']})"
    expected: Texts = Counter(
        (ledger, *values_of(row))
        for ledger, row in rows.stored(of_chain, entry.get("write_filter"))
        if ledger in ledgers
    )
    of_table = f"select row_place, {compiled['served_text']} from ({compiled['served_sql']}) as served_rows"
    served: Texts = Counter(
        (ledger, *values_of(row or ""))
        for place, row in side.rows(f"{of_table} where {sample.condition}")
        if (ledger := sample.ledger_of(place)) and ledger in ledgers
    )
    unknown, lacking = served - expected, expected - served
    unlike = Counter({row: count for row, count in unknown.items() if row not in expected})
    wrong_counts = {
        column["name"]: min((_column(unlike, at) - _column(lacking, at)).total(), lacking.total())
        for at, column in enumerate(compiled["columns"], 1)
    }
    return Comparison(served.total(), unknown.total(), lacking.total(), wrong_counts)


def _column(rows: Texts, at: int) -> Texts:
    return Counter((row[0], row[at : at + 1]) for row in rows.elements())
