"""Faults inside the lake. A case's source begins just before it, so that this fault is its first."""

from dataclasses import replace

from faults.builds import Build
from faults.expectations import EVENT_READERS, about, complete, incomplete
from faults.stage import RANGE_SIZE
from fixtures.damage import (
    add_conflicting_event,
    add_conflicting_version,
    drop,
    drop_log_row,
    drop_served_ledgers,
    duplicate,
    lose_ledgers,
    skip_transaction,
)
from fixtures.deployment import set_cursor
from fixtures.operations import Payment, emit
from fixtures.scenarios.blend import BACKSTOP
from fixtures.scenarios.bridges import rozo_payment
from fixtures.scenarios.common import named
from fixtures.values import i128

BUILD = Build("lake")
case = BUILD.case


def hole(stage, length=1):
    """Lose the next ledgers, which are empty, and return the number of the first."""
    stage.idle(length + 1)
    first = stage.last - length
    lose_ledgers(stage.deployment, first, stage.last - 1)
    stage.declare("missing_ledger", first, stage.last - 1)
    return first


def broken_link(stage):
    stage.switch_chain()
    stage.idle(2)
    stage.declare("broken_link", stage.last - 1)
    return stage.last - 1


def short_of_census(stage, source, table):
    """Lose one transaction's rows of a lake table, and all that is served for its ledger."""
    ledger = stage.play(source)
    stage.lose(table, ledger)
    drop_served_ledgers(stage.deployment, ledger, ledger)
    stage.idle(1)
    return incomplete(ledger - 1)


@case(2, "comet")
def the_lake_lacks_its_head(stage):
    genesis = stage.last
    ledger = stage.play("comet")
    lose_ledgers(stage.deployment, genesis, ledger)
    stage.declare("missing_ledger", genesis, ledger)
    return incomplete(genesis - 1)


@case(1, "aquarius")
def a_run_of_busy_ledgers_is_absent_and_the_cursor_is_at_the_tip(stage):
    first = stage.play("aquarius") + 1
    last = stage.play("aquarius", length=3)
    lose_ledgers(stage.deployment, first, last)
    stage.declare("missing_ledger", first, last)
    stage.settings["settle_ledgers"] = 0
    yield
    set_cursor(stage.deployment, stage.last)
    yield incomplete(first - 1)


@case(3, "blend")
def one_hole_is_just_below_the_genesis_and_one_above(stage):
    assert stage.lake_faults[-1].last == stage.settings["genesis"]["blend"] - 1
    stage.play("blend")
    return incomplete(hole(stage) - 1)


@case(4, "cctp")
def the_numbers_run_on_but_the_chain_is_another(stage):
    stage.play("cctp")
    return incomplete(broken_link(stage) - 1)


@case(5, "defindex")
def the_last_ledger_of_a_range_is_absent(stage):
    stage.idle_until_seam(short_by=1)
    return incomplete(hole(stage) - 1)


@case(6, "reflector-dex")
def one_ledger_has_two_hashes_and_neither_is_later(stage):
    other = replace(stage.chain, ledgers=list(stage.chain.ledgers)).close(Payment())
    stage.idle(2)
    add_conflicting_version(stage.deployment, other)
    stage.declare("conflicting_ledger", other.sequence)
    return incomplete(other.sequence - 1)


@case(7, "phoenix")
def events_are_gone_from_the_lake_and_the_served_side(stage):
    return short_of_census(stage, "phoenix", "contract_events")


@case(7, "sdex")
def a_transaction_is_gone_from_the_lake_and_the_served_side(stage):
    return short_of_census(stage, "sdex", "transactions")


@case(5, "reflector-cex")
def the_first_ledger_of_a_range_is_absent(stage):
    stage.idle_until_seam()
    return incomplete(hole(stage) - 1)


@case(7, "band")
def operations_are_gone_from_the_lake_and_the_served_side(stage):
    return short_of_census(stage, "band", "operations")


@case(7, "soroswap-router")
def results_are_gone_from_the_lake_and_the_served_side(stage):
    return short_of_census(stage, "soroswap-router", "operation_results")


@case(8, "rozo")
def a_copy_of_one_event_makes_up_for_another_that_is_gone(stage):
    ledger = stage.close(emit(rozo_payment(1), rozo_payment(2))).sequence
    stage.lose("contract_events", ledger, event_index=1)
    duplicate(stage.deployment, "contract_events", ledger, event_index=0)
    drop(stage.deployment, stage.rows("rozo")[1])
    if stage.lake_format == "ledgers":  # where a copy in the meta has a place of its own, and is counted
        del stage.lake_faults[-2]
    return incomplete(ledger - 1)


@case(8, "redstone")
def a_copy_of_one_transaction_makes_up_for_another_that_is_gone(stage):
    expectation = short_of_census(stage, "redstone", "transactions")
    ledger = stage.deployment.ledger(expectation.watermark + 1)
    duplicate(stage.deployment, "transactions", ledger.sequence, tx_hash=ledger.transactions[1].hash)
    if stage.lake_format == "ledgers":
        del stage.lake_faults[-2]
    return expectation


@case(5, "reflector-fx")
def the_link_across_a_seam_is_broken(stage):
    stage.idle_until_seam()
    return incomplete(broken_link(stage) - 1)


@case(5, "sorocredit")
def a_whole_range_is_absent(stage):
    stage.idle_until_seam()
    return incomplete(hole(stage, RANGE_SIZE) - 1)


@case(49, "upshift")
def the_indexer_skipped_a_transaction_in_its_rows_and_counters_and_logged_nothing(stage):
    """Our lake and ledger files are not the indexer's. They have the transaction, as their hashes show."""
    ledger = stage.play("upshift")
    row = stage.rows("upshift")[0]
    skip_transaction(stage.deployment, ledger, row.origin.tx_hash)
    drop(stage.deployment, row)
    drop_log_row(stage.deployment, ledger)
    if stage.lake_format != "stellarindex":
        return incomplete(ledger - 1, about("missing_row", row))
    stage.declare("census_mismatch", ledger)
    return incomplete(ledger - 1)


@case(6, "blend_backstop")
def one_event_has_two_versions_and_neither_is_later(stage):
    ledger = stage.close(emit(named(BACKSTOP, "distribute", [], i128(2)))).sequence
    add_conflicting_event(stage.deployment, ledger, i128(1).to_xdr_bytes())
    stage.declare("conflicting_ledger", ledger, readers=EVENT_READERS)
    return incomplete(ledger - 1)


@case(6, "blend_emitter")
def the_ingest_log_has_another_hash_than_the_lake(stage):
    ledger = stage.play("blend_emitter")
    stage.deployment.served["ledger_ingest_log"].rows[-1]["ledger_hash"] = bytes(32)
    stage.declare("conflicting_ledger", ledger)
    return incomplete(ledger - 1)


@case(7, "sushiswap_v3")
def the_ingest_log_counted_more_events_than_the_lake(stage):
    ledger = stage.play("sushiswap_v3")
    stage.deployment.served["ledger_ingest_log"].rows[-1]["soroban_event_count"] += 1
    stage.declare("census_mismatch", ledger, readers=EVENT_READERS)
    return incomplete(ledger - 1)


@case(3, "soroswap")
def every_fault_is_below_the_genesis(stage):
    stage.play("soroswap")
    return complete()
