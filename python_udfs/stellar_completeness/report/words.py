"""The report's plain words for the terms of the verdict."""

from datetime import UTC, datetime

CLAIMS = {
    "substrate": ("Ledgers", "The lake holds every ledger, linked and whole."),
    "recognition": ("Events", "Every kind of event on the source's contracts is understood."),
    "projection": ("Rows", "The served rows are exactly those that the chain calls for."),
}
KINDS = {
    "missing_ledger": "Ledgers missing from the lake",
    "conflicting_ledger": "Ledgers held in two versions",
    "broken_link": "Ledgers that do not follow from the one before",
    "census_mismatch": "Ledgers whose contents do not match their counts",
    "hash_mismatch": "Data that does not match the chain's hash",
    "anchor_mismatch": "Ledgers that do not match a trusted hash",
    "unrecognized_shape": "Kinds of event that no decoder knows",
    "before_genesis": "Activity before the declared start",
    "no_evidence": "No activity at all",
    "undecodable": "Events that could not be decoded",
    "missing_row": "Rows that are missing",
    "surplus_row": "Rows that should not be there",
    "changed_row": "Rows with a wrong value",
    "unplaceable_row": "Rows that name no ledger",
}
EVIDENCE = {
    "linked": "Each ledger carries the hash of the one before.",
    "counted": "Also, each ledger holds as many rows as were counted in it.",
    "hashed": "Also, the very bytes that were decoded recompute to the ledger's hash.",
    "anchored": "Also, the ledgers lead to a hash that you trust.",
}
LEFT_OUT = {
    "served_left_out_count": "Served rows outside a source's filters or contracts",
    "expected_left_out_count": "Rows of the chain that a write filter leaves out",
    "ungated_event_count": "Events of contracts that are not watched",
}
# In the order in which to take them.
ACTIONS = {
    "reingest": (
        "Put these ledgers into the lake again",
        "Take them from a source that you trust. Where a finding names the ingest log, it is the indexer "
        "that must ingest the ledger again.",
    ),
    "update_decoder": (
        "Teach the decoder these events",
        "Check that the indexer knows them too. This shows the first of them:",
    ),
    "reproject": (
        "Rebuild the served rows",
        "Have the indexer project these ledgers again, or apply the rows that this command writes:",
    ),
    "place_rows": ("Give these rows their ledger", "Or delete them, if the chain does not hold them."),
    "review_scope": (
        "Check the genesis, the contracts and the network",
        "The findings say what does not fit. This lists each source's own genesis:",
    ),
}
MODEL_FOLDERS = {
    "scope": "Which ledgers and sources were checked",
    "staging": "One batch of ledgers",
    "facts": "What is kept of each batch",
    "substrate": "The Ledgers claim (substrate)",
    "recognition": "The Events claim (recognition)",
    "projection": "The Rows claim (projection)",
    "verdict": "The verdict",
}


def number(value: int | str) -> str:
    return f"{int(value):,}"


def counted(count: int, noun: str) -> str:
    """A longer phrase marks its noun with "(s)"."""
    phrase = noun if "(s)" in noun else f"{noun}(s)"
    return f"{count:,} {phrase.replace('(s)', '' if count == 1 else 's')}"


def ledgers(first: int | None, last: int | None) -> str:
    """Without separators, so that they can be pasted into a command."""
    return "none named" if first is None else str(first) if first == last else f"{first} to {last}"


def in_ledgers(first: int, last: int) -> str:
    return "no ledger" if first > last else f"ledger{'s' * (first < last)} {ledgers(first, last)}"


def percent(fraction: float) -> str:
    """Rounded down, so that only a whole reads as 100%."""
    return f"{int(fraction * 1000) / 10:g}%"


def moment(time: datetime | int) -> str:
    time = datetime.fromtimestamp(time, UTC) if isinstance(time, int) else time
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def duration(seconds: int | None) -> str:
    if seconds is None:
        return "unknown"
    if seconds < 2 * 3600:
        return f"{seconds // 60} min"
    return f"{seconds / 3600:.0f} h" if seconds < 2 * 86400 else f"{seconds / 86400:.0f} days"
