"""Lakes that end too soon. That concerns every source, so each case has a small build of its own."""

from faults.builds import Build
from faults.expectations import Expectation, incomplete
from faults.stage import FIRST, RANGE_SIZE
from fixtures.chain import TESTNET
from fixtures.damage import drop_served_ledgers, lose_ledgers

EMPTY = Build("empty", ["sdex", "comet"])
CUT = Build("cut", ["sdex", "comet"])
RESET = Build("reset", ["sdex", "comet"], chain={"passphrase": TESTNET}, before_runs=[lambda stage: None])


@EMPTY.case(2, "sdex")
def the_lake_and_the_served_tables_are_empty(stage):
    yield
    lose_ledgers(stage.deployment, FIRST, stage.last)
    drop_served_ledgers(stage.deployment, FIRST, stage.last)
    stage.deployment.served["ledger_ingest_log"].rows.clear()
    stage.settings["to_ledger"] = stage.last
    stage.declare("missing_ledger", FIRST, stage.last)
    yield incomplete(FIRST - 1)


@CUT.case(2, "sdex")
def the_lake_and_the_served_tables_lack_their_tail(stage):
    stage.play("sdex")
    yield
    first = stage.last - 1
    lose_ledgers(stage.deployment, first, stage.last)
    drop_served_ledgers(stage.deployment, first, stage.last)
    stage.declare("missing_ledger", first, stage.last)
    yield incomplete(first - 1)


@RESET.case(26, "sdex")
def rows_of_the_old_test_net_lie_beyond_the_lakes_tip(stage):
    lake_tip = stage.play("sdex")
    old = stage.rows("sdex")[0].copy()
    old["ledger"] = stage.tip = lake_tip + 5 * RANGE_SIZE
    stage.deployment.served["trades"].rows.append(old)
    stage.declare("missing_ledger", lake_tip + 1, stage.tip, readers={"sdex"})
    return incomplete(lake_tip, tip_source="served")


@RESET.case(26, "comet")
def a_pubnet_protocol_does_not_apply_to_a_test_net(stage):
    return Expectation("not_applicable", mentions=("pubnet",))
