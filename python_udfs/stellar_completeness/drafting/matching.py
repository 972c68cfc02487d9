"""Finds the expression that gives each served column, over one kind of decoded row.

Rows are never paired. Both sides are sorted into groups by ledger, and each matched column splits the groups
further. A served row is lost when its group has no row of the chain left.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice

from stellar_completeness.drafting.candidates import candidates_of
from stellar_completeness.drafting.chain_rows import Candidate, ChainRows
from stellar_completeness.drafting.fields import Field, is_writable, parts_of, words_of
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

    @property
    def field(self) -> Field:
        return self.spelled.field

    @property
    def expected(self) -> str:
        return self.spelled.spelling.template.format(self.candidate.expression)

    @cached_property
    def likeness(self) -> float:
        """Of their names. From 1 up, they share a word."""
        ours, theirs = words_of(self.candidate.expression), words_of(self.field.name)
        shared = len((ours & theirs) - {"is", "at", "id"}) + (ours == theirs)
        return shared + 0.9 * SequenceMatcher(None, " ".join(sorted(ours)), " ".join(sorted(theirs))).ratio()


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

    @property
    def score(self) -> float:
        return round(self.matched_count * sum(match.field.share for match in self.matches), 3)

    def split(self, match: Match) -> "Fit":
        numbers: dict[tuple[int, str | None], int] = {}
        ours, theirs = match.candidate.tokens, match.spelled.tokens
        served = {row: numbers.setdefault((group, theirs[row]), len(numbers)) for row, group in self.served.items()}
        chain = {row: numbers[pair] for row, group in self.chain.items() if (pair := (group, ours[row])) in numbers}
        kept = set(chain.values())
        served = {row: group for row, group in served.items() if group in kept}
        return Fit(self.rows, served, chain, (*self.matches, match))


class Matcher:
    def __init__(self, sample: Sample, addresses: Container[str], can_compare_json: bool) -> None:
        self.sample, self.parts = sample, {whole: parts_of(whole) for whole in sample.fields}
        self._spelled = {
            served: [
                Spelled(served, spelling)
                for spelling in spellings_of(served, addresses)
                if can_compare_json or "json" not in spelling.types
            ]
            for whole, parts in self.parts.items()
            for served in (whole, *parts)
        }
        every = [spelled for own in self._spelled.values() for spelled in own]
        self._values = {value for spelled in every for value in spelled.probes}
        self._has_json = any("json" in spelled.spelling.types for spelled in every)

    def fit(self, rows: ChainRows) -> Fit | None:
        """None unless about half of the sample, or more, is rows of this kind."""
        ledgers, sampled = [int(it or 0) for it in rows["ledger_sequence"].tokens], set(self.sample.ledgers)
        chain = {row: ledger for row, ledger in enumerate(ledgers) if ledger in sampled}
        start = Fit(rows, dict(enumerate(self.sample.ledgers)), chain)
        if 2 * start.matched_count < len(start.served):
            return None
        candidates = candidates_of(rows, self._values, self._has_json)
        proposals: dict[Field, list[Match]] = {}
        for whole, parts in self.parts.items():
            proposals[whole] = self._proposals(whole, candidates)
            if not any(match.spelled.probes <= match.candidate.distinct for match in proposals[whole]):
                proposals |= {part: self._proposals(part, candidates) for part in parts}
        order = sorted(filter(proposals.get, proposals), key=lambda it: (bool(it.path), -len(set(it.cells))))
        anchor, beam = _anchored(start, {served: proposals[served] for served in order})
        for served in order if beam else ():
            if served is not anchor:
                beam = _best([longer for fit in beam for longer in _extended(fit, proposals[served]) or [fit]])
        if not beam or 2 * beam[0].matched_count < len(start.served):
            return None
        return _with_near_misses(_with_codes(beam[0], self.sample.fields, candidates), proposals)

    def _proposals(self, served: Field, candidates: Sequence[Candidate]) -> list[Match]:
        return [
            Match(spelled, candidate)
            for candidate in candidates
            for spelled in self._spelled[served]
            if candidate.type in spelled.spelling.types
            if (
                4 * len(spelled.probes & candidate.distinct) >= len(spelled.probes)
                if spelled.probes
                else not any(served.cells) and words_of(served.name) == words_of(candidate.expression)
            )
        ]


def _anchored(start: Fit, proposals: dict[Field, list[Match]]) -> tuple[Field | None, list[Fit]]:
    """The first column is one that tells rows apart. It may lose many, since a table may hold foreign rows."""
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
        if 2 * variety[served] >= max(variety.values()) or any(it.candidate.expression in POSITIONS for it in matches)
    }
    kept = {served: max(len(fit.served) for fit in fits) for served, fits in tried.items()}
    anchor = max(kept, key=lambda served: kept[served], default=None)
    if anchor is None:
        return None, []
    return anchor, _best([fit for fit in tried[anchor] if is_few(kept[anchor] - len(fit.served), kept[anchor])])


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
    if match.likeness >= 1:
        return not lost or is_few(lost, len(before.served) if len(values) > 1 or None not in values else 0)
    if _is_long(match):
        return is_few(lost, values.total() - values[None] + lost) and bool(values.keys() - {None})
    unusual = values.total() - max(values.values(), default=0)
    return unusual >= 3 and is_few(lost, unusual + lost)


def _best(fits: list[Fit]) -> list[Fit]:
    """Of those that leave the same rows, one is followed, and the others' last matches are its rivals."""
    alike: dict[object, list[Fit]] = defaultdict(list)
    ranked = sorted(fits, key=lambda it: (-it.score, -len(it.served), -sum(int(match.likeness) for match in it.matches)))
    for fit in ranked:
        alike[tuple(fit.served), tuple(fit.chain)].append(fit)
    best = []
    for first, *others in islice(alike.values(), BEAM):
        *earlier, last = first.matches
        if rivals := tuple(it.matches[-1] for it in others if it.matches[-1].field is last.field):
            first = replace(first, matches=(*earlier, replace(last, rivals=rivals)))
        best.append(first)
    return best


def _with_codes(fit: Fit, fields: Sequence[Field], candidates: Sequence[Candidate]) -> Fit:
    """A column may have codes of its own for a type or a flag, such as SUCCESS and FAILED."""
    kinds = [it for it in candidates if it.type in ("boolean", "text") and 1 < len(it.distinct) <= MOST_CODES]
    for served in fields:
        is_matched = any(match.field.column == served.column for match in fit.matches)
        if not is_matched and 1 < len(set(served.cells)) <= MOST_CODES and served.storage != "timestamp":
            coded = (match for kind in sorted(kinds, key=lambda it: len(it.distinct)) for match in _coded(fit, served, kind))
            longer = (it for it in map(fit.split, coded) if _is_convincing(fit, it))
            fit = max(longer, key=lambda it: len(it.served), default=fit)
    return fit


def _coded(fit: Fit, served: Field, kind: Candidate) -> Iterator[Match]:
    of_group = {group: kind.tokens[row] for row, group in fit.chain.items()}
    pairs = Counter((of_group[group], served.cells[row]) for row, group in fit.served.items())
    codes = {value: code for (value, code), _ in reversed(pairs.most_common()) if value and code}
    is_attested = all(sum(n for (_, it), n in pairs.items() if it == code) >= 3 for code in codes.values())
    if is_attested and len(set(codes.values())) > 1 and all(map(is_writable, (*codes, *codes.values()))):
        arms = " ".join(f"when {text(value)} then {text(code)}" for value, code in sorted(codes.items()))
        if kind.type == "boolean":
            arms = f"when true then {text(codes['true'])} when false then {text(codes['false'])}"
        if kind.expression.isidentifier():
            yield Match(Spelled(served, _AS_IT_STANDS), fit.rows[f"case {kind.expression} {arms} end"])


def _with_near_misses(fit: Fit, proposals: dict[Field, list[Match]]) -> Fit:
    near_misses, matched = {}, {match.field for match in fit.matches}
    for served in (served for served in proposals if served not in matched):
        filled = {row for row in fit.served if served.cells[row]}
        shares = [
            (match, len(filled & fit.split(match).served.keys()) / len(filled))
            for match in proposals[served]
            if filled and (_is_long(match) or match.likeness >= 1)
        ]
        if shares and (best := max(shares, key=lambda it: (it[1], it[0].likeness)))[1] >= 0.25:
            near_misses[served] = best
    return replace(fit, near_misses=near_misses)
