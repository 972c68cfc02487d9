"""Finds the expression that gives each served column, over one kind of decoded row.

Rows are never paired. Both sides are sorted into groups by ledger, and each matched column splits the groups
further. A served row is lost when its group has no row of the chain left.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from stellar_completeness.drafting.candidates import candidates_of
from stellar_completeness.drafting.chain_rows import Candidate, ChainRows
from stellar_completeness.drafting.fields import Cells, Field, is_writable, words_of
from stellar_completeness.drafting.samples import Sample
from stellar_completeness.drafting.spellings import Spelling, spellings_of
from stellar_completeness.engines.duckdb_text import text

PROBES, BEAM, MOST_CODES = 60, 4, 30
POSITIONS = ("tx_hash", "event_id", "operation_id", "transaction_id")
_AS_IT_STANDS = Spelling((), str)


def is_few(count: int, among: int) -> bool:
    """Few enough rows to be damage, and no sign of a wrong guess."""
    return count <= max(1, among // 10) and count <= among - count


@dataclass(eq=False)
class Spelled:
    field: Field
    spelling: Spelling

    @cached_property
    def tokens(self) -> list[str | None]:
        return self.spelling.tokens(self.field.cells)

    @cached_property
    def probes(self) -> set[str | None]:
        """Some of its values, from all over the sample."""
        cells = list(dict.fromkeys(filter(None, self.field.cells)))
        return set(self.spelling.tokens(cells[:: len(cells) // PROBES + 1])) - {None}


@dataclass(frozen=True)
class Match:
    spelled: Spelled
    candidate: Candidate
    # Others that fit the sample as well. The compiler may tell them apart.
    rivals: tuple["Match", ...] = ()
    # Its rule was read off the table, so a mistake that the indexer always makes is part of it.
    is_learned: bool = False

    @property
    def field(self) -> Field:
        return self.spelled.field

    @property
    def expected(self) -> str:
        return self.spelled.spelling.template.format(self.candidate.expression)

    @cached_property
    def likeness(self) -> int:
        """The words that their names share, and one more if that is all of them."""
        ours, theirs = (
            words_of(re.sub(r"to_\w+_json", "", self.candidate.expression)),
            words_of(self.field.name),
        )
        return len((ours & theirs) - {"is", "at", "id", "address"}) + (ours == theirs)


@dataclass(frozen=True)
class Fit:
    rows: ChainRows
    # By row, its group. Only rows whose group has both sides are left.
    served: dict[int, int]
    chain: dict[int, int]
    matches: tuple[Match, ...] = ()
    # By column, what it matched on too few rows, and the share of those.
    near_misses: dict[Field, tuple[Match, float]] = field(default_factory=dict)

    @cached_property
    def matched_count(self) -> int:
        return (Counter(self.served.values()) & Counter(self.chain.values())).total()

    @cached_property
    def groups(self) -> dict[int, list[int]]:
        """The chain's rows in each."""
        groups = defaultdict(list)
        for row, group in self.chain.items():
            groups[group].append(row)
        return groups

    @property
    def score(self) -> float:
        return round(self.matched_count * sum(match.field.share for match in self.matches), 3)

    def near_lost_rows(self, start: "Fit") -> list[list[int]]:
        """For served rows that a column lost, the chain's rows that agree in each column that lost none."""
        if not (lost := start.served.keys() - self.served.keys()):
            return []
        fit = start.split(self.matches[0])
        for match in self.matches[1:]:
            fit = longer if len((longer := fit.split(match)).served) == len(fit.served) else fit
        return [fit.groups[group] for group in {fit.served[row] for row in lost if row in fit.served}]

    def split(self, match: Match) -> "Fit":
        numbers: dict[tuple[int, str | None], int] = {}
        ours, theirs = match.candidate.tokens, match.spelled.tokens
        served = {
            row: numbers.setdefault((group, theirs[row]), len(numbers)) for row, group in self.served.items()
        }
        chain = {
            row: numbers[pair] for row, group in self.chain.items() if (pair := (group, ours[row])) in numbers
        }
        kept = set(chain.values())
        served = {row: group for row, group in served.items() if group in kept}
        return Fit(self.rows, served, chain, (*self.matches, match))


def by_ledger(rows: ChainRows, sample: Sample) -> Fit:
    sampled = {str(ledger): ledger for ledger in sample.ledgers}
    chain = {row: sampled[it] for row, it in enumerate(rows["ledger_sequence"].tokens) if it in sampled}
    return Fit(rows, dict(enumerate(sample.ledgers)), chain)


class Matcher:
    def __init__(self, sample: Sample, addresses: Container[str], can_compare_json: bool) -> None:
        self.sample = sample
        self._spelled = {
            served: [
                Spelled(served, spelling) for spelling in spellings_of(served, addresses, can_compare_json)
            ]
            for whole in sample.fields
            for served in (whole, *whole.parts)
        }
        every = [spelled for own in self._spelled.values() for spelled in own]
        self._values = {value for spelled in every for value in spelled.probes}
        self._has_json = any("json" in spelled.spelling.types for spelled in every)

    def fit(self, rows: ChainRows) -> Fit | None:
        """None unless about half of the sample, or more, is rows of this kind."""
        start = by_ledger(rows, self.sample)
        if 2 * start.matched_count < len(start.served):
            return None
        candidates = candidates_of(rows, self._values, self._has_json)
        proposals: dict[Field, list[Match]] = {}
        for whole in self.sample.fields:
            proposals[whole] = self._proposals(whole, candidates)
            if not any(match.spelled.probes <= match.candidate.distinct for match in proposals[whole]):
                proposals |= {part: self._proposals(part, candidates) for part in whole.parts}
        order = sorted(filter(proposals.get, proposals), key=lambda it: (bool(it.path), -len(set(it.cells))))
        anchor, beam = _anchored(start, {served: proposals[served] for served in order})
        for served in order if beam else ():
            if served is not anchor:
                beam = _best(
                    [longer for fit in beam for longer in _extended(fit, proposals[served]) or [fit]]
                )
        if not beam or 2 * beam[0].matched_count < len(start.served):
            return None
        kinds = [it for it in candidates if it.type in ("boolean", "text") and it.expression.isidentifier()]
        kinds = sorted(
            (it for it in kinds if 1 < len(it.distinct) <= MOST_CODES), key=lambda it: len(it.distinct)
        )
        return _with_near_misses(_with_codes(beam[0], self.sample.fields, kinds), proposals, kinds)

    def _proposals(self, served: Field, candidates: Sequence[Candidate]) -> list[Match]:
        return [
            Match(spelled, candidate)
            for candidate in candidates
            for spelled in self._spelled[served]
            if candidate.type in spelled.spelling.types
            if (
                4 * len(spelled.probes & candidate.distinct) >= len(spelled.probes)
                if spelled.probes
                else not any(served.cells)
                and spelled.spelling.template == "{}"
                and words_of(served.name) == words_of(candidate.expression)
            )
        ]


def _anchored(start: Fit, proposals: dict[Field, list[Match]]) -> tuple[Field | None, list[Fit]]:
    """The first column tells rows apart. It may lose many, since a table may hold foreign rows."""
    is_of_ledgers = start.rows.source.name == "ledgers"
    telling = {
        served: own
        for served, matches in proposals.items()
        if (own := [it for it in matches if _is_long(it) and (is_of_ledgers or not _is_of_the_ledger(it))])
    }
    variety = {served: len(set(served.cells)) for served in telling}
    tried = {
        served: [start.split(match) for match in matches]
        for served, matches in telling.items()
        if 2 * variety[served] >= max(variety.values())
        or any(it.candidate.expression in POSITIONS for it in matches)
    }
    kept = {served: max(len(fit.served) for fit in fits) for served, fits in tried.items()}
    anchor = max(kept, key=lambda served: kept[served], default=None)
    if anchor is None:
        return None, []
    return anchor, _best(
        [fit for fit in tried[anchor] if is_few(kept[anchor] - len(fit.served), kept[anchor])]
    )


def _is_of_the_ledger(match: Match) -> bool:
    return match.candidate.expression in ("ledger_sequence", "ledger_id", "closed_at")


def _is_long(match: Match) -> bool:
    """Short values, such as 0 and true, can be equal by chance."""
    probes = match.spelled.probes
    return match.candidate.type != "boolean" and 2 * sum(len(it or "") > 3 for it in probes) > len(probes)


def _extended(fit: Fit, proposals: Sequence[Match]) -> list[Fit]:
    if any(done.field.column == proposals[0].field.column and not done.field.path for done in fit.matches):
        return []
    longer = (fit.split(match) for match in proposals)
    return [it for it in longer if _is_convincing(fit, it)]


def _is_convincing(before: Fit, after: Fit) -> bool:
    match = after.matches[-1]
    tokens, lost = match.spelled.tokens, len(before.served) - len(after.served)
    values = Counter(tokens[row] for row in after.served)
    filled = values.total() - values[None]
    if match.likeness:
        return not lost or is_few(lost, filled + lost)
    if _is_long(match):
        return filled > 2 * lost and is_few(lost, filled + lost)
    unusual = values.total() - max(values.values(), default=0)
    return unusual >= 3 and is_few(lost, unusual + lost)


def _best(fits: list[Fit]) -> list[Fit]:
    """Of those that leave the same rows, one is followed, and the others' last matches are its rivals."""
    alike: dict[object, list[Fit]] = defaultdict(list)
    ranked = sorted(
        fits, key=lambda it: (-it.score, -len(it.served), -sum(match.likeness for match in it.matches))
    )
    for fit in ranked:
        alike[tuple(fit.served), tuple(fit.chain)].append(fit)
    best = []
    for first, *others in islice(alike.values(), BEAM):
        *earlier, last = first.matches
        if rivals := tuple(it.matches[-1] for it in others if it.matches[-1].field is last.field):
            first = replace(first, matches=(*earlier, replace(last, rivals=rivals)))
        best.append(first)
    return best


def _with_codes(fit: Fit, fields: Sequence[Field], kinds: Sequence[Candidate]) -> Fit:
    """A column may have codes of its own for a type or a flag, such as SUCCESS and FAILED."""
    for served in fields:
        is_matched = any(match.field.column == served.column for match in fit.matches)
        if (
            not is_matched
            and 1 < len(set(served.cells)) <= MOST_CODES
            and served.storage in ("text", "integer", "boolean")
        ):
            longer = (fit.split(match) for kind in kinds for match in _coded(fit, served, kind))
            fit = max(
                (it for it in longer if _is_convincing(fit, it)), key=lambda it: len(it.served), default=fit
            )
    return fit


def _coded(fit: Fit, served: Field, kind: Candidate) -> Iterator[Match]:
    pairs = _pairs(fit, kind, served.cells)
    codes = {value: code for (value, code), _ in reversed(pairs.most_common()) if value and code}
    is_attested = all(sum(n for (_, it), n in pairs.items() if it == code) >= 3 for code in codes.values())
    if is_attested and len(set(codes.values())) > 1 and all(map(is_writable, (*codes, *codes.values()))):
        arms = " ".join(
            f"when {_literal(kind, value)} then {text(code)}" for value, code in sorted(codes.items())
        )
        yield Match(
            Spelled(served, _AS_IT_STANDS), fit.rows[f"case {kind.expression} {arms} end"], is_learned=True
        )


def _with_near_misses(fit: Fit, proposals: dict[Field, list[Match]], kinds: Sequence[Candidate]) -> Fit:
    """One that is right wherever it has a value may be meant to have none for some kinds of row."""
    near_misses = {}
    for served, matches in proposals.items():
        if any(
            it.field.column == served.column and (it.field is served or not it.field.path)
            for it in fit.matches
        ):
            continue
        filled = {row for row in fit.served if served.cells[row] not in (None, "0")}
        shares = [
            (match, len(filled & fit.split(match).served.keys()) / len(filled))
            for match in matches
            if filled and (_is_long(match) or match.likeness)
        ]
        match, share = max(shares, key=lambda it: (it[1], it[0].likeness), default=(None, 0))
        if match and share >= (0.25 if match.likeness else 0.5):
            longer = (fit.split(it) for kind in kinds if share == 1 for it in _only_for(fit, match, kind))
            if exact := next((it for it in longer if len(it.served) == len(fit.served)), None):
                fit = exact
            else:
                near_misses[served] = match, share
    return replace(fit, near_misses=near_misses)


def _only_for(fit: Fit, match: Match, kind: Candidate) -> Iterator[Match]:
    pairs = _pairs(fit, kind, match.spelled.tokens)
    filled, empty = ({value for value, token in pairs if bool(token) == wanted} for wanted in (True, False))
    is_attested = sum(count for (_, token), count in pairs.items() if not token) >= 3
    if is_attested and filled.isdisjoint(empty) and all(value and is_writable(value) for value in filled):
        listed = ", ".join(sorted(_literal(kind, str(value)) for value in filled))
        expression = f"case when {kind.expression} in ({listed}) then {match.candidate.expression} end"
        yield Match(match.spelled, fit.rows[expression], is_learned=True)


def _pairs(fit: Fit, kind: Candidate, cells: Cells) -> Counter[tuple[str | None, str | None]]:
    of_group = {group: kind.tokens[row] for row, group in fit.chain.items()}
    return Counter((of_group[group], cells[row]) for row, group in fit.served.items())


def _literal(kind: Candidate, value: str) -> str:
    return value if kind.type == "boolean" else text(value)
