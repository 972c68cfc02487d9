"""Lakes that end too soon. That concerns every source, so each case has a small build of its own."""

from faults.builds import Build, everyone_plays
from faults.cases.lake import broken_link
from faults.expectations import Expectation, about, finding, incomplete
from faults.stage import FIRST, RANGE_SIZE
from fixtures.chain import TESTNET
from fixtures.damage import drop, drop_served_ledgers, lose_ledgers
from fixtures.deployment import set_cursor
from fixtures.operations import emit
from fixtures.scenarios.bridges import rozo_payment


def no_new_ledgers(stage):
    pass


EMPTY = Build("empty", ["sdex", "comet"])
# Its batches are small, so that they end beside its faults.
CUT = Build(
    "cut", ["band", "comet", "rozo", "sdex"], {"batch_rows": 60}, before_runs=[everyone_plays, no_new_ledgers]
)
RESET = Build("reset", ["sdex", "comet"], chain={"passphrase": TESTNET}, before_runs=[no_new_ledgers])


@EMPTY.case(2, "sdex")
def the_lake_and_the_served_tables_are_empty(stage):
    yield
    lose_ledgers(stage.deployment, FIRST, stage.last)
    drop_served_ledgers(stage.deployment, FIRST, stage.last)
    stage.deployment.served["ledger_ingest_log"].rows.clear()
    if stage.lake_format != "parquet":  # ours records how far it was loaded
        stage.settings["to_ledger"] = stage.last
    stage.declare("missing_ledger", FIRST, stage.last)
    yield incomplete(FIRST - 1)


@CUT.case(4, "band")
def the_link_into_the_lowest_genesis_is_broken(stage):
    genesis = stage.settings["genesis"]["band"] = broken_link(stage)
    return incomplete(genesis - 1)


@CUT.case(19, "rozo")
def more_ledgers_differ_than_are_detailed(stage):
    stage.settings["detail_ledgers"] = 1
    first, second, third, _, fifth = (stage.close(emit(rozo_payment(n))).sequence for n in range(1, 6))
    rows = stage.rows("rozo")
    drop(stage.deployment, *rows[:3])
    rows[4]["amount"] += 1
    return incomplete(
        first - 1,
        about("missing_row", rows[0]),
        finding("missing_row", second, third, expected="2", served="0", detail="at most 1 of the 4"),
        finding("changed_row", fifth, tx_hash=None),
    )


@CUT.case(2, "sdex")
def the_lake_and_the_served_tables_lack_their_tail(stage):
    """In the first run the ingest log says how far the chain has come, and in the second the cursor."""
    stage.play("sdex")
    yield
    stage.idle(3)
    first = stage.last - 3
    lose_ledgers(stage.deployment, first, stage.last)
    drop_served_ledgers(stage.deployment, first, stage.last)
    stage.declare("missing_ledger", first, stage.last)
    yield incomplete(first - 1)

    set_cursor(stage.deployment, stage.last + 150)
    stage.tip = stage.last + 50
    stage.lake_faults.pop()
    stage.declare("missing_ledger", first, stage.tip)
    yield incomplete(first - 1, tip_source="cursor")


@RESET.case(26, "sdex")
def rows_of_the_old_test_net_lie_beyond_the_lakes_tip(stage):
    stage.play("sdex")
    yield
    lake_tip = stage.last
    old = stage.rows("sdex")[0].copy()
    old["ledger"] = stage.tip = lake_tip + 5 * RANGE_SIZE
    stage.deployment.served["trades"].rows.append(old)
    stage.declare("missing_ledger", lake_tip + 1, stage.tip, readers={"sdex"})
    yield incomplete(lake_tip, tip_source="served")


@RESET.case(26, "comet")
def a_pubnet_protocol_does_not_apply_to_a_test_net(stage):
    return Expectation("not_applicable", mentions=("pubnet",))
