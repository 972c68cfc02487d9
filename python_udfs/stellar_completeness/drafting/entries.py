"""From a fit to one entry of a layout's `tables`, which the compiler has confirmed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from stellar_completeness.drafting.chain_rows import RAW_EVENTS
from stellar_completeness.drafting.confirmation import Comparison, NotComparable, compare
from stellar_completeness.drafting.fields import Field
from stellar_completeness.drafting.filters import CONTRACT, Filter, Rule
from stellar_completeness.drafting.matching import POSITIONS, Fit, Match, is_few
from stellar_completeness.drafting.samples import Sample
from stellar_completeness.drafting.spellings import PART
from stellar_completeness.errors import UserError

MOST_RIVALS = 6
_INDEXES = ("tx_index", "op_index", "event_index", "item_index")


@dataclass
class Entry:
    name: str
    sample: Sample
    fit: Fit
    filter: Filter
    # Where sources share a table, the rows that are this one's.
    served_filter: str | None = None
    # By name, each column as a layout writes it, and the served values that it covers.
    columns: dict[str, dict[str, Any]] = field(default_factory=dict)
    matches: dict[str, list[Match]] = field(default_factory=dict)
    # By name, why a column that seemed to match is not compared.
    refused: dict[str, str] = field(default_factory=dict)
    comparison: Comparison = field(init=False)

    @property
    def source(self) -> str:
        return self.fit.rows.source.name

    @property
    def contracts(self) -> Rule | None:
        """Of raw events, which a layout lists under `sources`."""
        return next(
            (it for it in self.filter.rules if it.expression == CONTRACT and self.source == RAW_EVENTS), None
        )

    @property
    def uncompared(self) -> list[Field]:
        covered = {(it.field.column, it.field.path) for name in self.columns for it in self.matches[name]}
        split = {column for column, path in covered if path}
        fields = (
            it for whole in self.sample.fields for it in (whole.parts if whole.column in split else [whole])
        )
        return [it for it in fields if (it.column, it.path) not in covered]

    def document(self, lists_contracts: bool = True) -> dict[str, Any]:
        place, table = self.sample.place, self.sample.table.name
        rules = [rule.sql for rule in self.filter.rules if lists_contracts or rule is not self.contracts]
        keys = {
            "table": table if table != self.name else None,
            "source": self.source,
            "rows": self.fit.rows.decoded.kind if len(self.fit.rows.source.row_kinds) > 1 else None,
            place.key: place.field.served if place.field.path else place.field.column,
            "filter": self.served_filter,
            "write_filter": " and ".join(rules),
            "key": self._key(),
            "columns": self.columns,
            "not_compared": [served.name for served in self.uncompared],
        }
        return {key: value for key, value in keys.items() if value}

    def confirm(self) -> "Entry":
        for name, matches in _by_column(self.fit, self.sample):
            self.matches[name], self.columns[name] = matches, _written(name, matches)
        with suppress(UserError):
            self.comparison = self._compare(self.columns)
            if not any(self.comparison.wrong_counts.values()):
                return self
        for name in list(self.columns):
            self._settle(name)
        if not self.columns:
            raise UserError(f"No column can be compared: {next(iter(self.refused.values()))}")
        self.comparison = self._compare(self.columns)
        return self

    def _compare(self, columns: dict[str, dict[str, Any]]) -> Comparison:
        return compare(self.document() | {"columns": columns, "key": []}, self.fit.rows, self.sample)

    def _settle(self, name: str) -> None:
        """Of a column's rivals, keep the one that is right most often, if that is often enough."""
        if hasattr(self, "comparison") and not self.comparison.wrong_counts[name]:
            return
        first, *others = self.matches[name]
        lost_count, row_count = len(self.sample.ledgers) - len(self.fit.served), len(self.fit.served)
        placing = {it: self.columns[it] for it in self.columns if it == self.sample.place.field.name}
        results, mistakes = [], list[UserError]()
        for match in (first, *(() if others else first.rivals[:MOST_RIVALS])):
            column = _written(name, [match, *others])
            try:
                wrong_count = self._compare(placing | {name: column}).wrong_counts[name]
            except UserError as mistake:
                mistakes.append(mistake)
                continue
            results.append((wrong_count, column))
            if not wrong_count:
                break
        if not results and not isinstance(mistakes[0], NotComparable):
            raise mistakes[0]
        wrong_count, self.columns[name] = min(results, key=lambda it: it[0], default=(0, {}))
        filled_count = sum(map(bool, first.field.cells)) or row_count
        if not results or not (wrong_count <= lost_count or is_few(wrong_count - lost_count, filled_count)):
            differs = f"It is close to {first.expected}, but not equal in {wrong_count:,} rows."
            self.refused[name] = differs if results else str(mistakes[0])
            del self.columns[name]

    def _key(self) -> list[str]:
        """The columns that say where in its ledger a row is from."""
        read = {
            name: {it.candidate.expression.removesuffix(" + 1") for it in self.matches[name]}
            for name in self.columns
        }
        if self.source == "ledgers":
            return [name for name in read if read[name] & {"ledger_sequence", "ledger_id", "closed_at"}][:1]
        key, known = [], set[str]()
        for position, implied in (
            ("event_id", {*POSITIONS, *_INDEXES} - {"item_index"}),
            ("operation_id", {*POSITIONS, "tx_index", "op_index"}),
            *(
                (it, {"tx_hash", "transaction_id", "tx_index"})
                for it in ("tx_hash", "transaction_id", "tx_index")
            ),
            *((it, set[str]()) for it in _INDEXES[1:]),
        ):
            if position not in known and (name := next((it for it in read if position in read[it]), None)):
                key.append(name)
                # A fee has no operation.
                known |= implied | read[name] if all(self.matches[name][0].field.cells) else set()
        return key


def _by_column(fit: Fit, sample: Sample) -> Iterator[tuple[str, list[Match]]]:
    """In the table's order. An id whose pieces all match as they stand is compared whole."""
    for whole in sample.fields:
        own = sorted(
            (it for it in fit.matches if it.field.column == whole.column), key=lambda it: str(it.field.path)
        )
        is_plain = all(it.field.separator and tuple(it.spelled.tokens) == tuple(it.field.cells) for it in own)
        if (
            own
            and is_plain
            and len(own) == round(1 / own[0].field.share)
            and all(all(it.field.cells) for it in own)
        ):
            yield whole.name, own
        else:
            yield from ((it.field.name, [it]) for it in own)


def _written(name: str, matches: list[Match]) -> dict[str, Any]:
    match = matches[0]
    if len(matches) > 1:
        pieces = (f"({it.expected})" if " " in it.expected else it.expected for it in matches)
        return {"expected": f" || '{match.field.separator}' || ".join(pieces), "type": "text"}
    options = dict(match.spelled.spelling.options)
    # The decoder's own type needs no stating.
    own = {"int64": "integer", "wide_integer": "integer", "hash": "hex"}.get(
        match.candidate.type, match.candidate.type
    )
    if options.get("type") == own != PART:
        del options["type"]
    served = (
        {"served": match.field.served}
        if match.field.path or name.lower() in ("null", "true", "false")
        else {}
    )
    return {"expected": match.expected, **served, **options}
