"""RedStone's event leaves out stale feeds and names none, so each price has to be given its feed."""

import pytest

from decoders.harness import POOL as EMITTER
from fixtures.operations import Call
from fixtures.values import ALICE, BOB, contract, string, u64, u256
from protocols.case import scval
from protocols.decoding import decode_operation

SIGNED_AT = 1_790_000_000_000
MARKER = bytes.fromhex("000002ed57011e0000")
FEEDS = ["BTC", "ETH", "XLM"]


def payload(signed_at=SIGNED_AT, **signed):
    """One package for each signer's value of each feed."""
    packages = [
        feed.encode().ljust(32, b"\0")
        + value.to_bytes(32)
        + signed_at.to_bytes(6)
        + (32).to_bytes(4)
        + (1).to_bytes(3)
        + bytes(65)
        for feed, values in signed.items()
        for value in values
    ]
    return b"".join(packages) + len(packages).to_bytes(2) + b"meta" + (4).to_bytes(3) + MARKER


def write_prices(feeds=FEEDS, signed=b"", updater=ALICE, invoked=EMITTER, function="write_prices"):
    return Call(invoked, function, [scval(updater), scval([string(feed) for feed in feeds]), scval(signed)])


def decode(prices, call, changed=()):
    entries = [{"price": u256(price), "package_timestamp": u64(SIGNED_AT)} for price in prices]
    event = [scval("REDSTONE")], scval({"updater": ALICE, "updated_feeds": entries})
    return decode_operation("redstone", "oracle", [event], None, call, map(string, changed))


def priced(rows):
    return [(row["symbol"], int(row["price"])) for row in rows]


@pytest.mark.parametrize("changed", [[], ["XLM", "BTC", "ETH"]])
def test_as_many_prices_as_feeds_pair_by_position(changed):
    assert priced(decode([3, 2, 1], write_prices(), changed)) == [("BTC", 3), ("ETH", 2), ("XLM", 1)]


def test_fewer_prices_go_to_the_feeds_whose_stored_value_changed():
    rows = decode([7, 7], write_prices(), changed=["XLM", "other key", "BTC"])

    assert priced(rows) == [("BTC", 7), ("XLM", 7)]
    assert rows[1]["item"] == 1


@pytest.mark.parametrize("changed", [[], ["BTC"]])
def test_without_fitting_changes_prices_match_the_medians_of_the_payload(changed):
    signed = payload(BTC=[90, 99, 91], ETH=[50, 41, 44, 40], XLM=[9, 1, 2])

    assert priced(decode([42, 2], write_prices(signed=signed), changed)) == [("ETH", 42), ("XLM", 2)]


def test_order_settles_a_price_that_two_feeds_share():
    signed = payload(BTC=[5], ETH=[6], XLM=[5])

    assert priced(decode([6, 5], write_prices(signed=signed))) == [("ETH", 6), ("XLM", 5)]


@pytest.mark.parametrize(
    ("prices", "call", "changed", "cause"),
    [
        ([1], None, [], "not a direct call"),
        ([1], write_prices(["BTC"], invoked=contract("proxy")), [], "not a direct call"),
        ([1], write_prices(["BTC"], function="get_prices"), [], "not a direct call"),
        ([1], Call(EMITTER, "write_prices", [scval(ALICE), scval([1]), scval(b"")]), [], "the arguments"),
        ([1], write_prices(["BTC"], updater=BOB), [], "different updaters"),
        ([1, 2], write_prices(["BTC", "BTC"]), [], "a feed twice"),
        ([1, 2], write_prices(["BTC"]), [], "more prices"),
        ([1], write_prices(["BTC"]), ["ETH"], "other feeds"),
        ([5], write_prices(signed=payload(BTC=[5], ETH=[6], XLM=[5])), [], "several feeds"),
        ([4], write_prices(signed=payload(BTC=[5], ETH=[6], XLM=[7])), [], "no feed"),
        ([7, 5], write_prices(signed=payload(BTC=[5], ETH=[6], XLM=[7])), [], "no feed"),
        ([5], write_prices(signed=payload(SIGNED_AT + 1, BTC=[5])), [], "no feed"),
        ([5], write_prices(signed=payload(BTC=[5])[:-1]), [], "marker"),
        ([5], write_prices(signed=payload(BTC=[5])[1:]), [], "cut short"),
    ],
)
def test_prices_whose_feeds_are_in_doubt_are_one_problem_and_no_row(prices, call, changed, cause):
    [found] = decode(prices, call, changed)

    assert cause in found["problem"]
