"""Proposes the rule by which a table leaves rows of the chain out.

A rule can hide lost rows. So each must keep every row that the table has, and leave out too many for chance.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from stellar_completeness.chain.strkeys import raw_key
from stellar_completeness.drafting.candidates import TOPICS
from stellar_completeness.drafting.chain_rows import RAW_EVENTS, Candidate
from stellar_completeness.drafting.fields import is_writable
from stellar_completeness.drafting.matching import Fit, by_ledger
from stellar_completeness.drafting.samples import Sample
from stellar_completeness.drafting.spellings import as_contract
from stellar_completeness.engines.duckdb_text import text

CONTRACT = "contract_id"
MOST_PARTIES, LONGEST_NAME, CHANCE = 20, 32, 0.01


@dataclass(frozen=True)
class Rule:
    expression: str
    left_out: frozenset[int]
    # The values that the expression must have, or must not. With none, it is a condition itself.
    values: tuple[str, ...] = ()
    is_negated: bool = False
    # It names accounts, assets or contracts, of which a sample shows only some.
    names_parties: bool = False
    sampled_count: int = 0  # of its values

    @property
    def sql(self) -> str:
        if not self.values:
            return self.expression
        tested = (
            f"coalesce({self.expression}, '')" if "" in self.values or self.is_negated else self.expression
        )
        if len(self.values) == 1:
            return f"{tested} {'<>' if self.is_negated else '='} {text(self.values[0])}"
        return f"{tested} {'not in' if self.is_negated else 'in'} ({', '.join(map(text, self.values))})"


@dataclass(frozen=True)
class Filter:
    rules: Sequence[Rule]
    row_count: int  # of the chain, in the sampled ledgers
    unexplained_count: int


def filter_of(fit: Fit, sample: Sample) -> Filter:
    """Starts from each rule that the table obeys, and drops the least natural while others do its work."""
    start = by_ledger(fit.rows, sample)
    everything = start.chain
    rules = [rule for rule in _Proposer(fit, start, sample).rules() if rule.left_out]
    is_raw = fit.rows.source.name == RAW_EVENTS

    def naturalness(rule: Rule) -> tuple[int, ...]:
        is_contract = rule.expression == CONTRACT
        return (
            is_contract and is_raw,
            not rule.names_parties,
            is_contract,
            -rule.sampled_count,
            rule.expression in ("to_address", "from_address"),
            -len(rule.left_out),
        )

    rules.sort(key=naturalness)
    reasons = Counter(row for rule in rules for row in rule.left_out)
    for rule in rules.copy():
        alone = [row for row in rule.left_out if reasons[row] == 1]
        if not _is_telling(rule, fit, alone, len(everything) - len(reasons)):
            rules.remove(rule)
            reasons -= Counter(rule.left_out)
    return Filter(rules[::-1], len(everything), len(everything) - len(reasons) - fit.matched_count)


def _is_telling(rule: Rule, fit: Fit, left_out: list[int], kept_count: int) -> bool:
    share = len(left_out) / (len(left_out) + kept_count or 1)
    is_many = len(left_out) > 1 and share > 0.1
    if not rule.names_parties:
        hashes = fit.rows["tx_hash"].tokens
        return is_many or len({hashes[row] for row in left_out}) >= 3
    is_watched = rule.expression == CONTRACT and fit.rows.source.name == RAW_EVENTS
    return is_many and (is_watched or (1 - share) ** (fit.matched_count - rule.sampled_count) < CHANCE)


class _Proposer:
    def __init__(self, fit: Fit, start: Fit, sample: Sample) -> None:
        self._rows, self._sample, self._everything = fit.rows, sample, start.chain
        self._matches = {match.candidate.expression: match for match in fit.matches}
        served = Counter(fit.served.values())
        # Rows that the table holds, and groups of which it holds only some.
        self._held = [row for group, rows in fit.groups.items() if len(rows) <= served[group] for row in rows]
        self._shared = [rows for group, rows in fit.groups.items() if len(rows) > served[group]]
        self._shared += fit.near_lost_rows(start)

    def rules(self) -> Iterator[Rule]:
        types, parties = self._rows.decoded.types, []
        for name in (*types, *(TOPICS if self._rows.source.name == RAW_EVENTS else ())):
            kind = types.get(name, "topic")
            if kind == "boolean":
                yield from self._conditions(name, f"not {name}")
            elif name == "op_index":
                yield from self._conditions("op_index is not null")
            elif name.endswith("amount") and "int" in kind:
                yield from self._conditions(f"{name} > 0")
            elif kind in ("address", "asset", "topic", "text") or name == "function_name":
                if name in ("source", "event_id") or name.endswith(("asset_code", "result_code")):
                    continue
                values = self._values(self._rows[name])
                if kind not in ("address", "asset") and max(map(len, values)) <= LONGEST_NAME:
                    yield from self._listings(name, values, False)
                    continue
                parties.append(self._rows[name])
                if len(values) <= MOST_PARTIES or name == CONTRACT:
                    yield from self._listings(name, values, True)
        for one, other in combinations(
            (it for it in parties if not it.expression.endswith((CONTRACT, "_issuer"))), 2
        ):
            yield from self._either(one, other)

    def _values(self, candidate: Candidate) -> set[str]:
        tokens = candidate.tokens
        values = {tokens[row] or "" for row in self._held}
        unsure = [{tokens[row] or "" for row in rows} for rows in self._shared]
        # Of a group's values, the one that most groups have is likeliest the table's.
        usual = Counter(value for own in unsure for value in own)
        for own in unsure:
            if values.isdisjoint(own):
                values.add(max(sorted(own), key=lambda value: usual[value]))
        return values

    def _beyond_the_sample(self, name: str) -> set[str] | None:
        """The values that the rest of the table has. None if they are too many to be a fixed list."""
        if not (match := self._matches.get(name)) or self._sample.is_partial:
            return set()
        if not (whole := self._sample.table.distinct(match.field, self._sample.place)):
            return None
        values = {it for it in match.spelled.spelling.tokens(whole.cells) if it and is_writable(it)}
        is_bare = match.spelled.spelling.options.get("encoding") == "key"
        return (
            {it for it in (map(as_contract, values) if is_bare else values) if raw_key(it, "C")}
            if name == CONTRACT
            else values
        )

    def _listings(self, name: str, sampled: set[str], names_parties: bool) -> Iterator[Rule]:
        if self._rows[name].distinct <= {value or None for value in sampled}:
            return
        if (beyond := self._beyond_the_sample(name)) is None:
            return
        tokens, values = self._rows[name].tokens, sampled | beyond
        left_out = frozenset(row for row in self._everything if (tokens[row] or "") not in values)
        others = {tokens[row] or "" for row in left_out}
        is_negated = not names_parties and len(others) < len(values)
        listed = others if is_negated else values
        if values != {""} and all(is_writable(value) for value in listed if value):
            yield Rule(name, left_out, tuple(sorted(listed)), is_negated, names_parties, len(sampled))

    def _conditions(self, *conditions: str) -> Iterator[Rule]:
        for condition in conditions:
            tokens = self._rows[condition].tokens
            yield from self._obeyed(
                Rule(condition, frozenset(row for row in self._everything if tokens[row] != "true"))
            )

    def _either(self, one: Candidate, other: Candidate) -> Iterator[Rule]:
        """An account's rows, whichever side it is on."""
        first = (self._held or self._shared[0])[0]
        for party in sorted({one.tokens[first] or "", other.tokens[first] or ""}):
            if is_writable(party) and party in one.distinct and party in other.distinct:
                left_out = (
                    row for row in self._everything if party not in (one.tokens[row], other.tokens[row])
                )
                condition = f"{text(party)} in ({one.expression}, {other.expression})"
                yield from self._obeyed(
                    Rule(condition, frozenset(left_out), names_parties=True, sampled_count=2)
                )

    def _obeyed(self, rule: Rule) -> Iterator[Rule]:
        if rule.left_out.isdisjoint(self._held) and not any(map(rule.left_out.issuperset, self._shared)):
            yield rule
