"""Every event of the contracts that the user names, undecoded: as XDR and as JSON."""

from dataclasses import replace

from stellar_completeness.decoders import Source, as_json, as_xdr, both, event, joined, optional
from stellar_completeness.decoders.patterns import pattern
from stellar_completeness.decoders.source import FEE_ROLE

_LEADING_TOPICS = [optional(both(as_xdr(f"topic_{n}"), as_json(f"topic_{n}_json"))) for n in range(4)]

_EVERY_EVENT = replace(
    event(
        *_LEADING_TOPICS,
        ...,
        body=both(as_xdr("value"), as_json("value_json")),
        rows="event",
        role=("contract", FEE_ROLE),
    ),
    topic_readings=(pattern([joined(as_xdr("topics"))]), as_json("topics_json"), as_xdr("topics_xdr")),
)

CONTRACT_EVENTS = Source(
    "contract_events",
    "Every event of the contracts that you name, or of all, with no decoder.",
    [_EVERY_EVENT],
    pubnet_only=False,
    needs_classic_events=True,
)
