"""Proposes the rule by which a table leaves rows of the chain out.

A rule can hide lost rows. So each must keep every row that the table has, and leave out too many for chance.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from stellar_completeness.drafting.candidates import TOPICS
from stellar_completeness.drafting.chain_rows import RAW_EVENTS, Candidate
from stellar_completeness.drafting.fields import is_writable
from stellar_completeness.drafting.matching import Fit
from stellar_completeness.engines.duckdb_text import text

CONTRACT = "contract_id"
MOST_PARTIES, LONGEST_NAME, CHANCE = 20, 32, 0.01
_NO_KINDS = ("source", "event_id", "maker", "salt")


@dataclass(frozen=True)
class Rule:
    expression: str
    left_out: frozenset[int]
    # The values that the expression must have, or must not. With none, it is a condition itself.
    values: tuple[str, ...] = ()
    is_negated: bool = False
    # It names accounts, assets or contracts, of which a sample shows only some.
    names_parties: bool = False

    @property
    def sql(self) -> str:
        if not self.values:
            return self.expression
        tested = f"coalesce({self.expression}, '')" if "" in self.values or self.is_negated else self.expression
        if len(self.values) == 1:
            return f"{tested} {'<>' if self.is_negated else '='} {text(self.values[0])}"
        return f"{tested} {'not in' if self.is_negated else 'in'} ({', '.join(map(text, self.values))})"

    def admitting(self, values: Collection[str]) -> "Rule":
        listed = {*self.values} - {*values} if self.is_negated else {*self.values, *values}
        return replace(self, values=tuple(sorted(listed)), expression=self.expression if listed else "true")


@dataclass(frozen=True)
class Filter:
    rules: Sequence[Rule]
    row_count: int  # of the chain, in the sampled ledgers
    unexplained_count: int


def filter_of(fit: Fit, ledgers: Collection[int]) -> Filter:
    """Starts from every rule that the table obeys, and drops the least natural while the others do its work."""
    sampled = {str(ledger) for ledger in ledgers}
    everything = [row for row, ledger in enumerate(fit.rows["ledger_sequence"].tokens) if ledger in sampled]
    rules = [rule for rule in _Proposer(fit, everything).rules() if rule.left_out]
    rules.sort(key=lambda rule: (rule.expression == CONTRACT, not rule.names_parties, -len(rule.values), len(rule.left_out)))
    reasons = Counter(row for rule in rules for row in rule.left_out)
    for rule in rules.copy():
        alone = [row for row in rule.left_out if reasons[row] == 1]
        if not _is_telling(rule, fit, alone, len(everything) - len(reasons)):
            rules.remove(rule)
            reasons -= Counter(rule.left_out)
    return Filter(rules[::-1], len(everything), len(everything) - len(reasons) - fit.matched_count)


def _is_telling(rule: Rule, fit: Fit, left_out: list[int], kept_count: int) -> bool:
    share = len(left_out) / (len(left_out) + kept_count or 1)
    if not rule.names_parties:
        hashes = fit.rows["tx_hash"].tokens
        return share >= 0.1 or len({hashes[row] for row in left_out}) >= 3
    is_watched = rule.expression == CONTRACT and fit.rows.source.name == RAW_EVENTS
    return share >= 0.1 and (is_watched or (1 - share) ** (fit.matched_count - max(len(rule.values), 1)) < CHANCE)


class _Proposer:
    def __init__(self, fit: Fit, everything: list[int]) -> None:
        self._rows, self._everything = fit.rows, everything
        served, groups = Counter(fit.served.values()), defaultdict(list)
        for row, group in fit.chain.items():
            groups[group].append(row)
        # Rows that the table holds, and groups of which it holds only so many.
        self._held = [row for group, rows in groups.items() if len(rows) <= served[group] for row in rows]
        self._shared = [(rows, served[group]) for group, rows in groups.items() if len(rows) > served[group]]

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
                if name in _NO_KINDS[:2] or (kind == "text" and name.endswith("asset_code")):
                    continue
                values = self._values(self._rows[name])
                is_kind = kind not in ("address", "asset") and name not in _NO_KINDS
                if is_kind and max(map(len, values)) <= LONGEST_NAME:
                    yield from self._listings(name, values, False)
                    continue
                parties.append(self._rows[name])
                if len(values) <= MOST_PARTIES or name == CONTRACT:
                    yield from self._listings(name, values, True)
        for one, other in combinations((it for it in parties if it.expression != CONTRACT), 2):
            yield from self._either(one, other)

    def _values(self, candidate: Candidate) -> set[str]:
        tokens = candidate.tokens
        values = {tokens[row] or "" for row in self._held}
        unsure = [(Counter(tokens[row] or "" for row in rows), count) for rows, count in self._shared]
        # Of a group's values, those that most groups have are likeliest the table's.
        usual = Counter(value for own, _ in unsure for value in own)
        for own, count in unsure:
            for value in sorted(own, key=lambda value: (-usual[value], value)):
                if sum(own[it] for it in own if it in values) < count:
                    values.add(value)
        return values

    def _listings(self, name: str, values: set[str], names_parties: bool) -> Iterator[Rule]:
        tokens = self._rows[name].tokens
        left_out = frozenset(row for row in self._everything if (tokens[row] or "") not in values)
        others = {tokens[row] or "" for row in left_out}
        is_negated = not names_parties and len(others) < len(values)
        listed = others if is_negated else values
        if values != {""} and all(is_writable(value) for value in listed if value):
            yield Rule(name, left_out, tuple(sorted(listed)), is_negated, names_parties)

    def _conditions(self, *conditions: str) -> Iterator[Rule]:
        for condition in conditions:
            tokens = self._rows[condition].tokens
            yield from self._obeyed(Rule(condition, frozenset(row for row in self._everything if tokens[row] != "true")))

    def _either(self, one: Candidate, other: Candidate) -> Iterator[Rule]:
        """An account's rows, whichever side it is on."""
        first = (self._held or self._shared[0][0])[0]
        for party in sorted({one.tokens[first] or "", other.tokens[first] or ""}):
            if is_writable(party) and party in one.distinct and party in other.distinct:
                left_out = (row for row in self._everything if party not in (one.tokens[row], other.tokens[row]))
                condition = f"{text(party)} in ({one.expression}, {other.expression})"
                yield from self._obeyed(Rule(condition, frozenset(left_out), names_parties=True))

    def _obeyed(self, rule: Rule) -> Iterator[Rule]:
        has_enough = all(len(set(rows) - rule.left_out) >= count for rows, count in self._shared)
        if has_enough and rule.left_out.isdisjoint(self._held):
            yield rule
