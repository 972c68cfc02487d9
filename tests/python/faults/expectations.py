"""What a case expects of one source, and the comparison with a verdict."""

from dataclasses import dataclass, field

from fixtures.scenarios import ACTIVITIES

# Who reads which lake tables.
EVERY_SOURCE = frozenset(ACTIVITIES)
EVENT_READERS = EVERY_SOURCE - {"sdex"}
OPERATION_READERS = frozenset({"sdex", "soroswap-router", "band", "redstone"})

PROJECTION_KINDS = {"undecodable", "missing_row", "surplus_row", "changed_row", "unplaceable_row"}


@dataclass(frozen=True)
class LakeFault:
    """Ledgers that every one of `readers` must report, as far as they lie in its range."""

    kind: str
    first: int
    last: int
    readers: frozenset = EVERY_SOURCE


@dataclass(frozen=True)
class Expectation:
    """No `watermark` means the tip. `findings` gives, for each finding but the lake faults, some columns."""

    status: str
    watermark: int | None = None
    findings: tuple[dict, ...] = ()
    snapshot: dict = field(default_factory=dict)
    mentions: tuple[str, ...] = ()


def complete(**snapshot):
    return Expectation("complete", snapshot=snapshot)


def incomplete(watermark, *findings, **snapshot):
    return Expectation("incomplete", watermark, findings, snapshot)


def unverified(watermark, *mentions):
    """`mentions` must all occur in the reason."""
    return Expectation("unverified", snapshot={"watermark_ledger": watermark}, mentions=mentions)


def finding(kind, first, last=None, **columns):
    return {"kind": kind, "first_ledger": first, "last_ledger": last or first, **columns}


def about(kind, row, **columns):
    """A finding that points to where this served row comes from."""
    _, table, ledger, tx_hash, op_index, event_index = row.origin
    place = {"target": table, "tx_hash": tx_hash, "op_index": op_index}
    if event_index is not None:
        place["event_index"] = event_index
    return finding(kind, ledger, **place, **columns)


def change(row, column, value):
    """Serve another value in a column, and return the finding for that."""
    texts = {"expected": row[column], "served": value}
    row[column] = value
    plain = {name: str(text) for name, text in texts.items() if type(text) in (int, str) and text != ""}
    return about("changed_row", row, column_name=column, **plain)


def check(verdict, run, source, expected):
    """Assert that the source's snapshot and all of its findings are as expected."""
    (snapshot,) = (row for row in verdict.sources if row["source"] == source)
    found = [row for row in verdict.findings if row["source"] == source]
    faults = run.lake_faults_of(source)
    assert _lake_faults(found, faults) == faults, source
    _check_findings([row for row in found if row["claim"] != "substrate"], expected.findings)
    assert snapshot["status"] == expected.status, snapshot["detail"]
    assert snapshot["complete"] == (expected.status == "complete")
    assert snapshot["is_passing"] == (expected.status in ("complete", "not_applicable"))
    assert [row["claim"] for row in found if snapshot[f"{row['claim']}_ok"]] == []
    assert [text for text in expected.mentions if text not in snapshot["detail"]] == [], snapshot["detail"]
    assert {name: snapshot[name] for name in expected.snapshot} == expected.snapshot
    if expected.status in ("complete", "incomplete"):
        _check_watermarks(snapshot, run, source, expected)


def _lake_faults(found, faults):
    """A lake that holds the chain's bytes also shows its faults as hashes that do not recompute."""
    spans = {
        (row["kind"], row["first_ledger"], row["last_ledger"]) for row in found if row["claim"] == "substrate"
    }
    explained = {n for kind, first, last in faults if kind != "hash_mismatch" for n in range(first, last + 1)}
    return {
        (kind, first, last)
        for kind, first, last in spans
        if kind != "hash_mismatch" or first not in explained
    }


def _check_findings(found, expected):
    unexpected, absent = list(found), []
    for wanted in sorted(expected, key=len, reverse=True):
        match = next((row for row in unexpected if all(_is(row, *pair) for pair in wanted.items())), None)
        if match:
            unexpected.remove(match)
        else:
            absent.append(wanted)
    assert not (absent or unexpected), "\n".join(
        [*(f"not found: {row}" for row in absent), *(f"unexpected: {row}" for row in unexpected)]
    )


def _is(row, column, value):
    return value in row[column] if column == "detail" else row[column] == value


def _check_watermarks(snapshot, run, source, expected):
    genesis, watermark = run.genesis_of(source), expected.watermark or run.tip
    lake_failures = [first for _, first, _ in run.lake_faults_of(source)]
    lake_failures += [
        max(genesis, wanted["first_ledger"])
        for wanted in expected.findings
        if wanted["kind"] not in PROJECTION_KINDS and wanted.get("claim") != "projection"
    ]
    assert (snapshot["genesis_ledger"], snapshot["tip_ledger"]) == (genesis, run.tip)
    assert snapshot["watermark_ledger"] == watermark
    assert snapshot["first_problem_ledger"] == (watermark + 1 if watermark < run.tip else 0)
    assert snapshot["lake_watermark_ledger"] == min(lake_failures, default=run.tip + 1) - 1
    assert snapshot["lake_complete"] == (not lake_failures)
    assert abs(snapshot["coverage_pct"] - max(0, watermark - genesis) / (run.tip - genesis)) < 1e-9
