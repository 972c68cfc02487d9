"""What a case expects of one source, and the comparison with a verdict."""

from dataclasses import dataclass, field
from itertools import zip_longest

from fixtures.scenarios import ACTIVITIES

# Who reads which lake tables.
EVERY_SOURCE = frozenset(ACTIVITIES)
EVENT_READERS = EVERY_SOURCE - {"sdex"}
OPERATION_READERS = frozenset({"sdex", "soroswap-router", "band", "redstone"})
# These follow the events of classic operations, which in StellarIndex's lake only its operations tell apart.
ASSET_READERS = frozenset({"sep41_supply", "sep41_transfers", "contract_events"})
WHOLE_LEDGER_READERS = frozenset({"ledgers", "transactions", "operations", "payments"})
ANY_SOURCE = EVERY_SOURCE | WHOLE_LEDGER_READERS | {"token_transfers"}
ANY_EVENT_READER = ANY_SOURCE - {"sdex", "ledgers", "transactions"}

PROJECTION_KINDS = {"undecodable", "missing_row", "surplus_row", "changed_row", "unplaceable_row"}


@dataclass(frozen=True)
class LakeFault:
    """Ledgers that every one of `readers` must report, as far as they lie in its range."""

    kind: str
    first: int
    last: int
    readers: frozenset = ANY_SOURCE


def faults_of_loss(table, ledger, lake_format, has_proof, has_events):
    """What the loss of a transaction's rows in one lake table calls for.

    Meta has no census of its own. There the hashes tell, and the ingest log if events are gone.
    """
    is_of_events = table == "contract_events"
    counters = ANY_EVENT_READER if is_of_events else OPERATION_READERS | WHOLE_LEDGER_READERS
    if lake_format == "stellarindex":
        counters |= ASSET_READERS
    elif lake_format == "ledgers" and table != "operations":
        counters = ANY_EVENT_READER if has_events and table != "operation_results" else frozenset()
    yield LakeFault("census_mismatch", ledger, ledger, counters)
    if has_proof and lake_format != "stellarindex":
        yield LakeFault("hash_mismatch", ledger, ledger, ANY_EVENT_READER if is_of_events else ANY_SOURCE)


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


def unverified(watermark, *mentions, **snapshot):
    """`mentions` must all occur in the reason."""
    return Expectation("unverified", snapshot={"watermark_ledger": watermark, **snapshot}, mentions=mentions)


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
    assert lake_faults_in(found) == faults, source
    check_findings([row for row in found if row["claim"] != "substrate"], expected.findings)
    assert snapshot["status"] == expected.status, snapshot["detail"]
    assert snapshot["complete"] == (expected.status == "complete")
    assert snapshot["is_passing"] == expected.snapshot.get(
        "is_passing", expected.status in ("complete", "not_applicable")
    )
    assert [row["claim"] for row in found if snapshot[f"{row['claim']}_ok"]] == []
    assert [text for text in expected.mentions if text not in snapshot["detail"]] == [], snapshot["detail"]
    assert {name: snapshot[name] for name in expected.snapshot} == expected.snapshot
    if expected.status in ("complete", "incomplete"):
        _check_watermarks(snapshot, run, source, expected)


def lake_faults_in(found):
    return {
        (row["kind"], row["first_ledger"], row["last_ledger"]) for row in found if row["claim"] == "substrate"
    }


def check_findings(found, expected):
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
        if wanted.get("claim", "projection" if wanted["kind"] in PROJECTION_KINDS else "") != "projection"
    ]
    assert (snapshot["genesis_ledger"], snapshot["tip_ledger"]) == (genesis, run.tip)
    assert snapshot["watermark_ledger"] == watermark
    assert snapshot["first_problem_ledger"] == (watermark + 1 if watermark < run.tip else 0)
    assert snapshot["lake_watermark_ledger"] == min(lake_failures, default=run.tip + 1) - 1
    assert snapshot["lake_complete"] == (not lake_failures)
    assert abs(snapshot["coverage_pct"] - max(0, watermark - genesis) / (run.tip - genesis)) < 1e-9


def differences(rows, other_rows, left_out):
    """Where two lists of rows differ, whatever their order: the source, the column and both values."""
    both = [
        sorted(({name: row[name] for name in sorted(row.keys() - left_out)} for row in side), key=_order)
        for side in (rows, other_rows)
    ]
    return [
        (one.get("source"), name, one.get(name), other.get(name))
        for one, other in zip_longest(*both, fillvalue={})
        for name in one | other
        if one.get(name) != other.get(name)
    ]


def _order(row):
    return row.get("finding_number", 0), row["source"], repr(row)
