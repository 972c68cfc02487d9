"""Blend's emitter, which mints BLND to the current backstop."""

from stellar_completeness.decoders import Source, address, each, event, i128, seconds

BACKSTOP_SWAP = {"new_backstop": address, "new_backstop_token": address, "unlock_time": seconds}

EVENTS = [
    event("distribute", body=[address("backstop"), i128("amount")], rows="event"),
    event("drop", body=[each([address("recipient"), i128("amount")])], rows="event"),
    event(("q_swap", "del_swap", "swap"), body=BACKSTOP_SWAP, rows="event"),
]

BLEND_EMITTER = Source(
    "blend_emitter",
    "BLND distributions, drops and backstop changes of Blend's emitter.",
    EVENTS,
    genesis=51_499_914,
    default_role="emitter",
)
