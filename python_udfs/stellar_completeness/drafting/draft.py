"""Takes each table from its sample to its entries."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from stellar_completeness.drafting.built_in import Likeness, likenesses
from stellar_completeness.drafting.chain_rows import RAW_EVENTS, ChainRows, chain_rows
from stellar_completeness.drafting.entries import Entry
from stellar_completeness.drafting.extent import Extent
from stellar_completeness.drafting.fields import Field, is_writable, words_of
from stellar_completeness.drafting.filters import filter_of
from stellar_completeness.drafting.matching import Matcher, is_few
from stellar_completeness.drafting.samples import Sample, ServedTable, side_of
from stellar_completeness.engines.duckdb_text import text
from stellar_completeness.errors import UserError
from stellar_completeness.runs.runner import dbt_variables, server_of
from stellar_completeness.settings.validation import suggest
from stellar_completeness.settings.variables import Settings

ROUNDS, MOST_SOURCES = 3, 12
# Where several fit as well, a protocol's decoder comes before these, since it knows of pools not yet seen.
_GENERAL_SOURCES = (
    "sdex",
    "transactions",
    "payments",
    "operations",
    "token_transfers",
    RAW_EVENTS,
    "ledgers",
)


@dataclass
class Draft:
    extent: Extent
    is_of_named_tables: bool
    built_in: list[Likeness] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    # By table, why it has no entry.
    reasons: dict[str, str] = field(default_factory=dict)


def draft(settings: Mapping[str, Any], wanted: Sequence[str]) -> Draft:
    """`settings` are vars of a run. With no table `wanted`, every one is tried."""
    if server_of(str(settings["lake"])):
        raise UserError(
            "init reads ledger files, a lake folder, a bucket or RPC, and not a lake in a database. "
            "Draft from one of those. The layout then works with any lake."
        )
    variables = dbt_variables(settings)
    served, extent = variables["served"], Extent(Settings(**variables))
    tables = {
        name: ServedTable(served, name, extent) for name in dict.fromkeys((*side_of(served).names(), *wanted))
    }
    for name in wanted:
        if not tables[name].columns:
            raise UserError(f"{served} has no table {name}. {suggest(name, tables.keys() - {name})}")
    if not tables:
        raise UserError(f"{served} has no table.")
    result, columns = Draft(extent, bool(wanted)), {}
    for name, table in tables.items():
        try:
            columns[name] = {column.lower() for column in table.columns}
        except UserError as error:
            result.reasons |= {} if wanted else {name: str(error)}
    result.built_in = likenesses(columns)

    waiting = {name: tables[name].samples() for name in wanted or columns}
    decoded, kinds = set[int](), list[ChainRows]()
    for _ in range(ROUNDS):
        if not (samples := dict(_next_samples(waiting, result.reasons))):
            break
        if not (ledgers := {it for sample in samples.values() for it in sample.ledgers}) <= decoded:
            decoded, kinds = ledgers, chain_rows(variables, extent.lake, ledgers)
        for name, sample in samples.items():
            try:
                result.entries += _entries(sample, kinds, is_wanted=bool(wanted))
            except UserError as error:
                result.reasons.setdefault(name, str(error))
            else:
                result.reasons.pop(name, None)
                del waiting[name]
    return result


def _next_samples(
    waiting: dict[str, Iterator[Sample]], reasons: dict[str, str]
) -> Iterator[tuple[str, Sample]]:
    for name, samples in waiting.items():
        try:
            if sample := next(samples, None):
                yield name, sample
        except UserError as error:
            reasons.setdefault(name, str(error))


def _entries(sample: Sample, kinds: Sequence[ChainRows], is_wanted: bool) -> list[Entry]:
    whole = _best_entry(sample, kinds)
    choices = [[whole] if whole else [], *(_by_source(sample, it, kinds) for it in sample.fields)]
    entries = max(choices, key=lambda entries: sum(entry.fit.score for entry in entries))
    if not entries:
        raise UserError(
            f"Its rows are like none that the decoders find in ledgers {min(sample.ledgers)} to "
            f"{max(sample.ledgers)}, where {sample.place.field.name} puts them. "
            "Is the lake of the same network?"
        )
    compared = {
        match.field
        for entry in entries
        for match in entry.fit.matches
        if match.field.name != sample.place.field.name
    }
    if not is_wanted and len(compared) < min(2, len(sample.fields) - 1):
        raise UserError(
            f"Too little of it is like {entries[0].source}. Name it with --table to draft it all the same."
        )
    return [entry.confirm() for entry in entries]


def _best_entry(sample: Sample, kinds: Sequence[ChainRows]) -> Entry | None:
    addresses = {
        address
        for rows in kinds
        for name, kind in rows.decoded.types.items()
        if kind == "address"
        for address in rows[name].distinct
        if address
    }
    can_compare_json = side_of(sample.table.served).dialect.name != "clickhouse"
    fits = list(filter(None, map(Matcher(sample, addresses, can_compare_json).fit, kinds)))
    best = max((fit.score for fit in fits), default=0)
    entries = (
        Entry(sample.table.name, sample, fit, filter_of(fit, sample)) for fit in fits if fit.score == best
    )
    return min(entries, key=_doubts, default=None)


def _doubts(entry: Entry) -> tuple[int, ...]:
    """A column that is named after a key of an event, such as `amount_0_in`, holds that key."""
    keys = ((words_of(it.field.name), it.candidate.expression) for it in entry.fit.matches)
    named_count = sum(
        len(words) > 1 and key.startswith("data.") and words == words_of(key[5:]) for words, key in keys
    )
    party_count = sum(rule.names_parties for rule in entry.filter.rules)
    generality = _GENERAL_SOURCES.index(entry.source) if entry.source in _GENERAL_SOURCES else -1
    # A few rows that no rule explains may be lost ones, so they do not call for a narrower rule.
    unexplained = max(entry.filter.unexplained_count - len(entry.sample.ledgers) + len(entry.fit.served), 0)
    many = 0 if is_few(unexplained, entry.fit.matched_count + unexplained) else unexplained
    return many, -named_count, party_count, unexplained, len(entry.filter.rules), generality


def _by_source(sample: Sample, column: Field, kinds: Sequence[ChainRows]) -> list[Entry]:
    """Where a column names each row's protocol. The largest entry takes any name that matched nothing."""
    rows = defaultdict(list)
    for row, name in enumerate(column.cells):
        rows[name or ""].append(row)
    is_naming = any(
        it.source.name.partition("_")[0] in name.lower() for it in kinds for name in list(rows)[:MOST_SOURCES]
    )
    if not (1 < len(rows) <= MOST_SOURCES and is_naming):
        return []
    found = {
        name: _best_entry(replace(sample.of_rows(own), is_partial=True), kinds)
        for name, own in rows.items()
        if is_writable(name)
    }
    entries = {name: entry for name, entry in found.items() if entry}
    if len({entry.fit.rows for entry in entries.values()}) < max(len(entries), 2):
        return []
    largest = max(entries, key=lambda name: len(rows[name]))
    others = ", ".join(text(name) for name in entries if name != largest)
    for name, entry in entries.items():
        entry.name = f"{sample.table.name}_{name}"
        is_rest = f"coalesce({column.served}, '') not in ({others})"
        entry.served_filter = is_rest if name == largest else f"{column.served} = {text(name)}"
    return list(entries.values())
