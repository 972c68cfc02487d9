"""Finding calls: the top-level one and those in authorisation trees. The Soroswap router stands for all."""

import pytest
from stellar_sdk import xdr

from decoders.harness import named, raw, run
from fixtures.operations import Call, Invocation, Payment
from fixtures.values import ALICE, TOKEN_A, TOKEN_B, VOID, address, contract, i128, u64, vec

ROUTER, WALLET = contract("router"), contract("wallet")
FUNCTION = "swap_exact_tokens_for_tokens"


def arguments(amount):
    return [i128(amount), i128(1), vec(address(TOKEN_A), address(TOKEN_B)), address(ALICE), u64(9)]


def swap(amount, *children):
    return Invocation(ROUTER, FUNCTION, arguments(amount), children)


def decode(body):
    return named("soroswap-router", run("decode_calls", ["soroswap-router"], [ROUTER], [raw(body)])[0])


def found(body):
    return [
        (row.get("at", 0), row["amount_in"], row["is_top_level"], row["occurrence"]) for row in decode(body)
    ]


def test_top_level_call_gives_its_typed_arguments():
    (row,) = decode(Call(ROUTER, FUNCTION, arguments(5)).body())
    assert (row["event_name"], row["path"], row["recipient"]) == (FUNCTION, f"{TOKEN_A},{TOKEN_B}", ALICE)


def test_call_repeated_by_each_of_its_signers_counts_once():
    assert found(Call(ROUTER, FUNCTION, arguments(5), auth=[swap(5), swap(5)]).body()) == [
        (0, "5", "true", "0")
    ]


def test_trees_are_read_depth_first_and_a_repeat_inside_one_is_another_call():
    tree = Invocation(WALLET, "run", children=[swap(5, swap(6)), swap(5)])
    rows = found(Call(WALLET, auth=[tree, swap(6), swap(7)]).body())
    assert rows == [
        (0, "5", "false", "0"),
        (1, "6", "false", "0"),
        (2, "5", "false", "1"),
        (3, "7", "false", "0"),
    ]


SIGNER = xdr.SorobanAddressCredentials(address(ALICE).address, xdr.Int64(1), xdr.Uint32(2), vec(VOID))
DELEGATE = xdr.SorobanDelegateSignature(address(WALLET).address, VOID, [])
CREDENTIALS = {
    "source_account": {},
    "address": {"address": SIGNER},
    "address_v2": {"address_v2": SIGNER},
    "address_with_delegates": {
        "address_with_delegates": xdr.SorobanAddressCredentialsWithDelegates(SIGNER, [DELEGATE])
    },
}


@pytest.mark.parametrize("arm", xdr.SorobanCredentialsType, ids=lambda arm: arm.name)
def test_tree_is_read_under_every_kind_of_credentials(arm):
    body = Call(WALLET, auth=[swap(5), swap(6)]).body()
    fields = CREDENTIALS[arm.name.removeprefix("SOROBAN_CREDENTIALS_").lower()]
    body.invoke_host_function_op.auth[0].credentials = xdr.SorobanCredentials(arm, **fields)
    assert [amount for _, amount, *_ in found(body)] == ["5", "6"]


@pytest.mark.parametrize(
    "operation", [Call(WALLET, FUNCTION, arguments(5)), Call(ROUTER, "add_liquidity"), Payment()]
)
def test_other_contracts_functions_and_operations_give_nothing(operation):
    assert decode(operation.body()) == []


def test_declared_function_with_other_arguments_is_a_problem():
    rows = decode(Call(ROUTER, FUNCTION, arguments(5)[:4]).body())
    assert rows == [{"problem": "It does not fit its declaration: arguments[4] is missing."}]


def test_operation_that_is_cut_short_is_a_problem():
    rows = decode(raw(Call(ROUTER, FUNCTION, arguments(5)).body())[:-8])
    assert rows == [{"problem": "The XDR ends in the middle of a value."}]
