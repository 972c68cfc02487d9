"""What each family of sources reads. A new kind of source is a decoder and a line here."""

from dataclasses import dataclass

from stellar_completeness.decoders.source import FEE_ROLE, Source
from stellar_completeness.errors import UserError
from stellar_completeness.staging.relations import Need


@dataclass(frozen=True)
class Family:
    name: str
    needs: tuple[Need, ...]
    # A decoder of its own names its UDF, and the rows that it is given: a macro in decoder_inputs.sql.
    udf: str | None = None
    inputs: str | None = None


FAMILIES = {
    family.name: family
    for family in (
        Family("events", ("events",)),
        Family("event_groups", ("events",)),
        # A nested call counts only beside an event of its contract.
        Family("calls", ("calls", "events")),
        Family("sdex", ("trades",), "decode_trades", "trade_results"),
        Family("ledgers", ("transactions",), "decode_ledgers", "whole_ledgers"),
        Family("transactions", ("transactions",), "decode_transactions", "whole_transactions"),
        Family("operations", ("transactions", "events"), "decode_operations", "whole_transactions"),
        Family("payments", ("transactions", "events"), "decode_payments", "whole_transactions"),
    )
}


def family_of(source: Source) -> Family:
    declared = "event_groups" if source.is_grouped else source.reads
    name = declared if source.reads in ("events", "calls") else source.name
    if name not in FAMILIES:
        raise UserError(f"No check knows how to read the source {source.name}, which reads {source.reads}.")
    return FAMILIES[name]


def needs_of(source: Source) -> set[Need]:
    needs = set(family_of(source).needs)
    if source.needs_call:
        needs |= {"calls", "changed_keys"}
    if FEE_ROLE in source.roles:
        needs.add("fee_events")
    return needs
