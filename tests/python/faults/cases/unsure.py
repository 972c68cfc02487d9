"""Runs in which both sides agree, but the lake cannot speak for the source."""

import json
from dataclasses import replace

from faults.builds import Build
from faults.expectations import complete, unverified
from faults.stage import FIRST
from fixtures.damage import drop_served_ledgers
from fixtures.operations import emit
from fixtures.scenarios import blend, exchanges, soroswap, tokens
from fixtures.scenarios.common import alice, amounts, named, token_a
from fixtures.scenarios.watched import raw_event
from fixtures.values import contract, i128, string, struct, symbol


def the_others_play(stage):
    stage.play("comet", "sdex")


BUILD = Build(
    "unsure",
    ["aquarius", "blend", "comet", "contract_events", "sdex", "sep41_transfers", "soroswap", "sushiswap_v3"],
    settings={"from_ledger": FIRST},
    chain={"meta_version": 3},
    before_runs=[the_others_play],
)
case = BUILD.case


def unknown_pools(stage, *events):
    ledger = stage.close(*map(emit, events)).sequence
    drop_served_ledgers(stage.deployment, ledger, ledger)
    return unverified(ledger - 1, *(event.contract for event in events))


@case(48, "sep41_transfers")
def the_meta_carries_no_events_of_classic_operations(stage):
    ledger = stage.close(tokens.payment(5), emit(tokens.transfer(6))).sequence
    assert [row["amount"] for row in stage.rows("sep41_transfers")] == [6]
    return unverified(ledger - 1, "classic")


@case(47, "soroswap")
def unknown_pools_trade_after_from_and_nothing_is_served(stage):
    return unknown_pools(stage, *(soroswap.swap(1, 2, pair=contract(name)) for name in ("old", "older")))


@case(47, "sushiswap_v3")
def an_unknown_pool_trades_in_a_shape_that_other_protocols_share(stage):
    return unknown_pools(stage, replace(exchanges.sushi_swap(1, -2), contract=contract("old sushi pool")))


@case(47, "blend")
def an_unknown_pool_only_withdraws_as_the_backstop_also_does(stage):
    return unknown_pools(
        stage, named(contract("old blend pool"), "withdraw", [token_a, alice], amounts(1, 2))
    )


@case(39, "aquarius")
def a_shared_shape_comes_from_a_contract_of_another_protocol(stage):
    stage.close(next(blend.blend_backstop(1, stage.chain.next_close_time)))
    return complete()


@case(89, "contract_events")
def a_memo_holds_a_nul_and_is_served_as_json(stage):
    """The contract is no asset's, so this meta speaks for it."""
    event = raw_event([symbol("transfer")], struct(amount=i128(1), to_muxed_id=string(b"a\0b")))
    ledger = stage.close(emit(event)).sequence
    rows = [{"ledger": ledger, "value": json.dumps({"to_muxed_id": "a\0b", "amount": "1"})}]
    stage.add_table("bodies", "value", rows, source="contract_events", columns={"value": "value_json"})
    return complete()
