"""Three runs in one work folder. What an earlier run proved must not outlive the data."""

from faults.builds import Build, everyone_plays
from faults.cases.lake import broken_link
from faults.expectations import about, change, complete, incomplete, unverified
from fixtures.damage import drop, drop_served_ledgers, lose_ledgers, overwrite, repeat, serve
from fixtures.deployment import register
from fixtures.operations import emit
from fixtures.scenarios import aquarius, blend, bridges, exchanges
from fixtures.values import contract


def the_chain_grows_from_another_parent(stage):
    broken_link(stage)


BUILD = Build(
    "reruns",
    [
        "aquarius",
        "band",
        "blend",
        "cctp",
        "comet",
        "defindex",
        "reflector-fx",
        "rozo",
        "sdex",
        "soroswap",
        "upshift",
    ],
    # The edit of an event would otherwise be caught by its hash alone.
    settings={"hash_proof": False},
    before_runs=[everyone_plays, everyone_plays, the_chain_grows_from_another_parent],
)
case = BUILD.case


def damaged_after_the_first_run(damage):
    """Complete at first. The later runs must both report what `damage()` returns."""
    yield
    yield complete()
    expectation = damage()
    yield expectation
    yield expectation


@case(27, "cctp")
def a_ledger_is_deleted_from_the_lake(stage):
    ledger = stage.play("cctp")
    stage.idle_until_seam()

    def damage():
        lose_ledgers(stage.deployment, ledger)
        stage.declare("missing_ledger", ledger)
        return incomplete(ledger - 1)

    return damaged_after_the_first_run(damage)


@case(27, "blend")
def an_event_is_deleted_from_the_lake(stage):
    ledger = stage.close(next(blend.blend(1, stage.chain.next_close_time))).sequence
    stage.idle_until_seam()

    def damage():
        stage.lose("contract_events", ledger)
        drop_served_ledgers(stage.deployment, ledger, ledger)
        return incomplete(ledger - 1)

    return damaged_after_the_first_run(damage)


@case(27, "rozo")
def an_event_is_edited_in_the_lake(stage):
    ledger = stage.close(emit(bridges.rozo_payment(5))).sequence
    stage.idle_until_seam()

    def damage():
        overwrite(
            stage.deployment,
            "contract_events",
            ledger,
            "data_xdr",
            bridges.rozo_payment(6).data.to_xdr_bytes(),
        )
        return incomplete(ledger - 1, about("changed_row", stage.rows("rozo")[0], expected="6", served="5"))

    return damaged_after_the_first_run(damage)


@case(27, "sdex")
def a_served_row_is_deleted(stage):
    ledger = stage.play("sdex")
    row = stage.rows("sdex")[0]

    def damage():
        drop(stage.deployment, row)
        return incomplete(ledger - 1, about("missing_row", row))

    return damaged_after_the_first_run(damage)


@case(27, "soroswap")
def a_served_row_is_edited(stage):
    ledger = stage.play("soroswap")
    row = stage.rows("soroswap", "soroswap_liquidity")[0]
    return damaged_after_the_first_run(
        lambda: incomplete(ledger - 1, change(row, "liquidity", row["liquidity"] + 1))
    )


@case(27, "band")
def a_served_row_is_duplicated(stage):
    ledger = stage.play("band")
    row = stage.rows("band")[0]

    def damage():
        repeat(stage.deployment, row)
        return incomplete(ledger - 1, about("surplus_row", row, expected="1", served="2"))

    return damaged_after_the_first_run(damage)


@case(27, "comet")
def a_served_row_is_added_in_an_empty_ledger(stage):
    ledger = stage.close()

    def damage():
        row = serve(stage.deployment, exchanges.comet_swap(1, 2).rows[0], ledger, "ef" * 32, event_index=0)
        return incomplete(ledger.sequence - 1, about("surplus_row", row))

    return damaged_after_the_first_run(damage)


@case(28, "upshift")
def clean_new_ledgers_follow_an_earlier_failure(stage):
    ledger = stage.play("upshift")
    row = stage.rows("upshift")[0]
    drop(stage.deployment, row)
    return incomplete(ledger - 1, about("missing_row", row))


@case(20, "reflector-fx")
def a_repair_refills_only_part_of_a_hole(stage):
    early, late = stage.play("reflector-fx"), stage.play("reflector-fx")
    refilled, rest = stage.rows("reflector-fx", ledger=early), stage.rows("reflector-fx", ledger=late)
    drop(stage.deployment, *refilled, *rest)
    yield
    yield incomplete(early - 1, *(about("missing_row", row) for row in refilled + rest))
    stage.deployment.served["oracle_updates"].rows += refilled
    while True:
        yield incomplete(late - 1, *(about("missing_row", row) for row in rest))


@case(27, "aquarius")
def a_pool_is_admitted_after_its_ledgers_were_verified(stage):
    pool = contract("overlooked pool")
    stage.idle_until_seam()
    ledger = stage.close(emit(aquarius.swap(1, 2, pool))).sequence
    stage.idle_until_seam()
    (row,) = stage.rows("aquarius")
    drop(stage.deployment, row)

    yield
    yield unverified(ledger - 1, pool)
    register(stage.deployment, "aquarius", pool)
    yield from [incomplete(ledger - 1, about("missing_row", row))] * 2


@case(5, "defindex")
def the_first_ledger_after_an_earlier_runs_tip_does_not_link(stage):
    yield
    yield complete()
    earlier_tip = stage.last
    yield complete()
    yield incomplete(earlier_tip)
