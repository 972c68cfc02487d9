"""Band and Reflector. RedStone's naming of feeds has tests of its own."""

from decoders.harness import POOL as EMITTER
from fixtures.operations import Call
from fixtures.values import ALICE, TOKEN_A, string, u64, u256
from protocols.case import Case, emitter, row, scval

SECONDS, MILLISECONDS = 1_790_000_000, 1_790_000_000_000


def relayed(function, *caller, **values):
    rates = [["BTC", u64(2**64 - 1)], ["USD", u64(0)]]
    call = Call(EMITTER, function, [scval(value) for value in (*caller, rates, u64(SECONDS), u64(8))])
    values |= {"event_name": function, "priced_at": MILLISECONDS, "request_id": 8, "is_top_level": "true"}
    prices = [
        row("price", symbol="BTC", price=2**64 - 1, occurrence=0, **values),
        row("price", symbol="USD", price=0, occurrence=0, item=1, **values),
    ]
    return Case("band", "oracle", [], prices, call=call)


def reflected(source):
    oracle, topics = emitter(source, "oracle"), ["REFLECTOR", "update", u64(MILLISECONDS)]
    yield oracle(topics, {"update_data": []})
    yield oracle(
        topics,
        {"update_data": [["EUR", 11], [TOKEN_A, 2**100]]},
        row("price", symbol="EUR", price=11, priced_at=MILLISECONDS),
        row("price", symbol=TOKEN_A, price=2**100, priced_at=MILLISECONDS, item=1),
    )


ENTRY = {"price": u256(2**255), "package_timestamp": u64(MILLISECONDS), "write_timestamp": u64(1)}
UPDATE = scval({"updater": ALICE, "updated_feeds": [ENTRY]})
WRITTEN = row("price", symbol="BTC", updater=ALICE, price=2**255, priced_at=MILLISECONDS)
WRITE_PRICES = Call(EMITTER, "write_prices", [scval(ALICE), scval([string("BTC")]), scval(b"")])
redstone = emitter("redstone", "oracle", call=WRITE_PRICES)

CASES = [
    relayed("relay", ALICE, relayer=ALICE),
    relayed("force_relay"),
    *reflected("reflector-dex"),
    *reflected("reflector-cex"),
    *reflected("reflector-fx"),
    redstone(["REDSTONE"], UPDATE, WRITTEN),
    redstone(["REDSTONE"], UPDATE.to_xdr_bytes(), WRITTEN),
    emitter("redstone", "oracle")(["REDSTONE"], {"updater": ALICE, "updated_feeds": []}),
]
