"""RedStone's adapter. Its event lists prices without their feeds, which only the call's arguments name."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from stellar_completeness.decoders import (
    Operation,
    Problem,
    Record,
    Row,
    Source,
    address,
    each,
    event,
    milliseconds,
    packed,
    u256,
)
from stellar_completeness.decoders.protocols.redstone_payload import median_prices

ENTRY = {"price": u256, "package_timestamp": milliseconds("priced_at")}
UPDATE = {"updater": address, "updated_feeds": [each(ENTRY)]}


def name_feeds(operation: Operation) -> Iterator[Row | Problem]:
    for _, entries in groupby(operation.records, key=lambda record: record.event_index):
        prices = list(entries)
        try:
            feeds = _feeds_of(prices, operation)
        except ValueError as error:
            yield prices[0].problem(f"The feeds of these prices are unknown: {error}.")
            continue
        for price, feed in zip(prices, feeds, strict=True):
            values = {column: price[column] for column in ("updater", "price", "priced_at")}
            yield price.row("price", symbol=feed, **values)


def _feeds_of(prices: Sequence[Record], operation: Operation) -> Sequence[str]:
    """The contract skips stale feeds, so the prices may belong to only some of those asked for."""
    asked, payload = _arguments(operation, prices[0]["updater"])
    changed = set(operation.changed_keys)
    if len(prices) > len(asked):
        raise ValueError("the event has more prices than the call has feeds")
    if len(prices) == len(asked):
        if changed and changed != set(asked):
            raise ValueError("the call names other feeds than those whose stored price changed")
        return asked
    written = [feed for feed in asked if feed in changed]
    return written if len(written) == len(prices) else _matched_by_median(prices, asked, payload)


def _arguments(operation: Operation, updater: str) -> tuple[list[str], bytes]:
    call = operation.call
    if call is None or (call.contract_id, call.function) != (operation.contract_id, "write_prices"):
        raise ValueError("the operation is not a direct call of write_prices")
    match call.arguments:
        case [caller, list(feeds), bytes(payload)] if all(isinstance(feed, str) for feed in feeds):
            if caller != updater:
                raise ValueError("the call and the event name different updaters")
            if len(set(feeds)) < len(feeds):
                raise ValueError("the call names a feed twice")
            return feeds, payload
    raise ValueError("the arguments of write_prices are not an updater, feed ids and a payload")


def _matched_by_median(prices: Sequence[Record], asked: Sequence[str], payload: bytes) -> list[str]:
    """There is one match in order exactly when the earliest and the latest are the same."""
    try:
        medians = median_prices(payload)
    except ValueError as error:
        raise ValueError(f"the payload cannot be read, as {error}") from None

    def first_fits(entries: Sequence[Record], feeds: Sequence[str]) -> list[str | None]:
        rest = iter(feeds)
        return [
            next(
                (feed for feed in rest if medians.get((feed.encode(), entry["priced_at"])) == entry["price"]),
                None,
            )
            for entry in entries
        ]

    earliest = first_fits(prices, asked)
    if None in earliest:
        raise ValueError("a price is the median of no feed in the payload")
    if earliest != first_fits(prices[::-1], asked[::-1])[::-1]:
        raise ValueError("a price is the median of several feeds in the payload")
    return [feed for feed in earliest if feed is not None]


REDSTONE = Source(
    "redstone",
    "Prices written to the RedStone oracle.",
    [event("REDSTONE", body=packed(UPDATE) | UPDATE, record="price")],
    genesis=58_758_722,
    default_role="oracle",
    combine=name_feeds,
    needs_call=True,
    makes={"price": {"symbol": "string", "updater": "address", "price": "wide_integer", "priced_at": "time"}},
)
