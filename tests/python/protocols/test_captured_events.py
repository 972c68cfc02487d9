"""Events and calls captured from pubnet, each sent to the source that owns its contract."""

import base64
import json
from math import isqrt

import pytest
from stellar_sdk import Address, scval, xdr

from decoders.harness import POOL as EMITTER
from decoders.harness import is_recognized
from fixtures.operations import Call
from fixtures.values import TOKEN_A, TOKEN_B
from protocols.decoding import decode_calls, decode_operation, owners_of

ROUTER = "CAG5LRYQ5JVEUI5TEID72EYOVX44TTUJT5BQR2J6J77FH65PCCFAJDDH"
# The captures' names for what they assert, where ours differ.
COLUMNS = {"from": "from_address"}


def parsed(capture):
    return [xdr.SCVal.from_xdr(topic) for topic in capture["topics"]], xdr.SCVal.from_xdr(capture["value"])


def decode(label, capture, events):
    """The rows of all the contract's owners, each of which must recognise every event."""
    arguments = [xdr.SCVal.from_xdr(argument) for argument in capture.get("op_args") or ()]
    call = Call(EMITTER, "write_prices", arguments)
    keys = [xdr.LedgerKey.from_xdr(key).contract_data.key for key in capture.get("state_write_keys") or ()]
    rows = []
    for source, role in owners_of(capture["contract_id"], label).items():
        assert all(is_recognized(source, role, *event) for event in events), capture
        rows += decode_operation(source, role, events, [TOKEN_A, TOKEN_B], call, keys)
    return [row for row in rows if row.get("kind") != "announcement"]


def read(realdata, pattern, count):
    paths = sorted((realdata / "contract-events").glob(pattern))
    assert len(paths) == count
    return [json.loads(path.read_text()) for path in paths]


def text(value):
    native = scval.to_native(value) if isinstance(value, xdr.SCVal) else value
    return native.address if isinstance(native, Address) else str(native)


def legs(row):
    return [row[column] for column in ("base_asset", "base_amount", "quote_asset", "quote_amount", "taker")]


@pytest.fixture(scope="module")
def captures(realdata):
    """Each capture with its rows. A Soroswap swap is decoded together with the sync before it."""
    lines = (realdata / "contract-events" / "captured-events.jsonl").read_text().splitlines()
    decoded, previous = [], None
    for capture in map(json.loads, lines):
        event = parsed(capture)
        is_swap = capture["source"] == "soroswap" and text(event[0][1]) == "swap"
        decoded.append(
            (capture, decode(capture["source"], capture, [previous, event] if is_swap else [event]))
        )
        previous = event
    assert len(decoded) == 85
    return decoded


def test_every_capture_decodes_but_redstone_prices_with_no_arguments(captures):
    failed = [capture for capture, rows in captures if any("problem" in row for row in rows)]

    assert [(capture["source"], capture["ledger"], "op_args" in capture) for capture in failed] == [
        ("redstone", 62_265_977, False)
    ]


def test_a_capture_gives_no_row_only_where_it_means_nothing(captures):
    silent = [(capture["source"], capture["ledger"]) for capture, rows in captures if not rows]

    assert silent == [
        ("phoenix", 51_572_026),  # a stake contract's initialisation
        ("redstone", 63_699_567),  # an update whose feeds were all stale
        *[("soroswap", 57_403_300)] * 2,  # a sync, and a swap with no direction
        *[("soroswap", 56_779_692)] * 2,
    ]


def test_captures_give_the_values_that_their_publisher_states(captures):
    stated = [(dict(capture["expected"]), rows) for capture, rows in captures if "expected" in capture]
    assert len(stated) == 14

    for expected, rows in stated:
        assert len(rows) == expected.pop("rows", 1)
        if asset := expected.pop("asset", None):
            assert rows[0]["symbol"].split("_")[0] == asset
        assert {name: rows[0][COLUMNS.get(name, name)] for name in expected} == expected


def test_the_two_backstop_events_labelled_aquarius_decode_as_the_backstops(captures):
    [[deposit], [claim]] = [rows for capture, rows in captures if capture["ledger"] == 62_000_025]

    assert (deposit["amount"], deposit["shares"], claim["amount"]) == (
        "3524012438",
        "2746059717",
        "3524012438",
    )


def test_the_shares_of_an_aquarius_first_deposit_are_the_geometric_mean_of_its_amounts(captures):
    [[first, second]] = [rows for capture, rows in captures if capture["ledger"] == 53_158_643]

    assert int(first["shares"]) == isqrt(int(first["amount"]) * int(second["amount"]))


def test_aquarius_trades_agree_with_the_sdk(realdata):
    for capture in read(realdata, "aquarius/*", 4):
        (_, sold, bought, user), body = event = parsed(capture)
        amount_sold, amount_bought, _ = scval.to_native(body)

        [row] = decode("aquarius", capture, [event])

        assert legs(row) == [*map(text, (sold, amount_sold, bought, amount_bought, user))]


def test_soroswap_swaps_agree_with_the_sdk(realdata):
    for swap, sync in zip(
        read(realdata, "soroswap/swap*", 6), read(realdata, "soroswap/sync*", 6), strict=True
    ):
        body = scval.to_native(parsed(swap)[1])
        sold, bought = (0, 1) if body["amount_0_in"] else (1, 0)
        tokens, paid, received = (TOKEN_A, TOKEN_B), body[f"amount_{sold}_in"], body[f"amount_{bought}_out"]

        [row] = decode("soroswap", swap, [parsed(sync), parsed(swap)])

        assert legs(row) == [*map(text, (tokens[sold], paid, tokens[bought], received, body["to"]))]


def test_phoenix_swaps_agree_with_the_sdk(realdata):
    for capture in read(realdata, "phoenix/*", 4):
        events = [parsed(event) for event in capture["events"]]
        fields = {text(topics[1]): text(body) for topics, body in events}
        names = ("sell_token", "offer_amount", "buy_token", "return_amount", "sender")

        [row] = decode("phoenix", capture, events)

        assert legs(row) == [fields[name] for name in names]


def test_comet_swaps_agree_with_the_sdk_even_from_a_token_to_itself(realdata):
    is_circular = []
    for capture in read(realdata, "comet/*", 2):
        body = scval.to_native(parsed(capture)[1])
        names = ("token_in", "token_amount_in", "token_out", "token_amount_out", "caller")

        [row] = decode("comet", capture, [parsed(capture)])

        assert legs(row) == [text(body[name]) for name in names]
        is_circular.append(row["base_asset"] == row["quote_asset"])
    assert sorted(is_circular) == [False, True]


def test_reflector_prices_agree_with_the_sdk(realdata):
    for capture in read(realdata, "reflector/*", 7):
        topics, body = event = parsed(capture)
        entries = scval.to_native(body)["update_data"]

        rows = decode("reflector-dex", capture, [event])

        assert entries
        assert [(row["symbol"], row["price"], row["priced_at"]) for row in rows] == [
            (text(asset), text(price), text(topics[2])) for asset, price in entries
        ]


@pytest.mark.parametrize(("name", "is_top_level"), [("toplevel", "true"), ("subinvocation", "false")])
def test_a_router_call_gives_one_row_however_it_is_reached(realdata, name, is_top_level):
    [path] = (realdata / "contract-events" / "soroswap_router").glob(f"router_{name}_*")
    body_xdr = base64.b64decode(path.read_text())
    nodes = [
        entry.root_invocation
        for entry in xdr.OperationBody.from_xdr_bytes(body_xdr).invoke_host_function_op.auth
    ]
    for node in nodes:
        nodes.extend(node.sub_invocations)
    calls = (node.function.contract_fn for node in nodes)
    asked = next(
        call for call in calls if Address.from_xdr_sc_address(call.contract_address).address == ROUTER
    )
    amount_in, amount_out, route, recipient, _ = map(scval.to_native, asked.args)

    [row] = decode_calls("soroswap-router", ROUTER, body_xdr)

    assert (row["event_name"], row["is_top_level"]) == ("swap_exact_tokens_for_tokens", is_top_level)
    assert (row["amount_in"], row["amount_out"]) == (text(amount_in), text(amount_out))
    assert (row["path"], row["recipient"]) == (",".join(map(text, route)), text(recipient))
