"""Runs in which both sides agree, but the lake cannot speak for the source."""

from faults.builds import Build
from faults.expectations import unverified
from faults.stage import FIRST
from fixtures.damage import drop
from fixtures.operations import emit
from fixtures.scenarios import soroswap, tokens
from fixtures.values import contract


def the_others_play(stage):
    stage.play("comet", "sdex")


BUILD = Build(
    "unsure",
    ["comet", "sdex", "sep41_transfers", "soroswap"],
    settings={"from_ledger": FIRST},
    chain={"meta_version": 3},
    before_runs=[the_others_play],
)
case = BUILD.case


@case(47, "soroswap")
def unknown_pools_trade_after_from_and_nothing_is_served(stage):
    pairs = [contract("old pair"), contract("older pair")]
    stage.close(*(emit(soroswap.sync(pair), soroswap.swap(1, 2, pair=pair)) for pair in pairs))
    drop(stage.deployment, *stage.rows("soroswap"))
    return unverified(*pairs)


@case(48, "sep41_transfers")
def the_meta_carries_no_events_of_classic_operations(stage):
    stage.close(tokens.payment(5), emit(tokens.transfer(6)))
    assert [row["amount"] for row in stage.rows("sep41_transfers")] == [6]
    return unverified("classic")
