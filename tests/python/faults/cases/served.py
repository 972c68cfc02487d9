"""Served rows that are lost, added or wrong, over a sound lake."""

from datetime import timedelta

from faults.builds import Build
from faults.expectations import about, change, finding, incomplete
from fixtures.damage import drop, repeat, serve
from fixtures.operations import Atom, Trade, emit
from fixtures.scenarios import ABOVE_64_BITS, bridges, exchanges, oracles
from fixtures.served_rows import trade_row
from fixtures.transactions import Tx
from fixtures.values import ALICE, CAROL, TOKEN_C, contract

BUILD = Build("served")
case = BUILD.case


def missing(stage, *rows):
    """Drop the rows, and return a finding for each."""
    drop(stage.deployment, *rows)
    return [about("missing_row", row) for row in rows]


@case(13, "blend")
def a_key_without_event_index_kept_one_row_of_an_operation(stage):
    ledger = stage.play("blend")
    kept, *lost = stage.rows("blend", "blend_positions")[:3]
    assert {row.origin.tx_hash for row in lost} == {kept.origin.tx_hash}
    return incomplete(ledger - 1, *missing(stage, *lost))


@case(13, "aquarius")
def one_of_the_rows_of_a_single_event_is_lost(stage):
    ledger = stage.play("aquarius")
    return incomplete(ledger - 1, *missing(stage, stage.rows("aquarius", "aquarius_liquidity")[-1]))


@case(14, "reflector-dex")
def a_row_is_dropped_in_one_ledger_and_a_phantom_added_in_another(stage):
    ledger = stage.play("reflector-dex")
    later = stage.close()
    price = oracles.price_row("reflector-dex", 0, TOKEN_C, 5, 14, later.close_time)
    phantom = serve(stage.deployment, price, later, "ab" * 32, event_index=3)
    lost = missing(stage, stage.rows("reflector-dex")[1])
    return incomplete(ledger - 1, *lost, about("surplus_row", phantom))


@case(14, "upshift")
def a_row_is_dropped_and_a_phantom_added_in_one_ledger(stage):
    ledger = stage.play("upshift")
    row = stage.rows("upshift")[0]
    lost = about("missing_row", row)
    row["tx_hash"] = "cd" * 32
    return incomplete(ledger - 1, lost, about("surplus_row", row) | {"tx_hash": "cd" * 32})


@case(15, "soroswap")
def an_amount_above_64_bits_is_off_by_one(stage):
    ledger = stage.play("soroswap", n=ABOVE_64_BITS)
    row = stage.rows("soroswap", "trades")[1]
    return incomplete(ledger - 1, change(row, "quote_amount", row["quote_amount"] + 1))


@case(15, "redstone")
def a_price_above_128_bits_is_off_by_one(stage):
    ledger = stage.play("redstone")
    row = max(stage.rows("redstone"), key=lambda row: row["price"])
    return incomplete(ledger - 1, change(row, "price", row["price"] - 1))


@case(15, "phoenix")
def the_assets_are_swapped(stage):
    ledger = stage.play("phoenix")
    row = stage.rows("phoenix", "trades")[0]
    base, quote = row["base_asset"], row["quote_asset"]
    return incomplete(ledger - 1, change(row, "base_asset", quote), change(row, "quote_asset", base))


@case(15, "reflector-fx")
def two_rows_have_each_others_price(stage):
    ledger = stage.play("reflector-fx")
    one, other = stage.rows("reflector-fx")
    first, second = one["price"], other["price"]
    return incomplete(ledger - 1, change(one, "price", second), change(other, "price", first))


@case(15, "sep41_transfers")
def a_party_is_wrong(stage):
    ledger = stage.play("sep41_transfers")
    return incomplete(ledger - 1, change(stage.rows("sep41_transfers")[0], "to_addr", CAROL))


@case(15, "blend_backstop")
def an_amount_is_null(stage):
    ledger = stage.play("blend_backstop")
    return incomplete(ledger - 1, change(stage.rows("blend_backstop")[0], "amount2", None))


@case(15, "soroswap-router")
def a_path_is_reversed(stage):
    ledger = stage.play("soroswap-router")
    row = stage.rows("soroswap-router")[1]
    return incomplete(ledger - 1, change(row, "path", row["path"][::-1]))


@case(15, "band")
def a_time_is_off_by_a_second(stage):
    ledger = stage.play("band")
    row = stage.rows("band")[0]
    return incomplete(ledger - 1, change(row, "ts", row["ts"] + timedelta(seconds=1)))


@case(16, "defindex")
def one_row_is_served_twice_and_another_three_times(stage):
    ledger = stage.play("defindex")
    twice, thrice = stage.rows("defindex", "defindex_flows")[:2]
    repeat(stage.deployment, twice, 2)
    repeat(stage.deployment, thrice, 3)
    return incomplete(
        ledger - 1,
        about("surplus_row", twice, expected="1", served="2"),
        about("surplus_row", thrice, expected="1", served="3"),
    )


@case(17, "sdex")
def a_trade_of_a_failed_transaction_is_served(stage):
    stage.play("sdex")
    ledger = stage.close(Tx(Trade([Atom(5, 6)]), fails=True))
    row = serve(stage.deployment, trade_row(Atom(5, 6), ALICE, 0), ledger, ledger.transactions[0].hash)
    return incomplete(ledger.sequence - 1, about("surplus_row", row))


@case(17, "rozo")
def an_event_of_a_failed_call_and_a_diagnostic_twin_are_served(stage):
    paid = bridges.rozo_payment(5)
    ledger = stage.close(Tx(emit(paid), fails=True), emit(paid))
    rows = [
        serve(stage.deployment, paid.rows[0], ledger, tx.hash, event_index=index, contract=paid.contract)
        for index, tx in enumerate(ledger.transactions)
    ]
    return incomplete(ledger.sequence - 1, *(about("surplus_row", row) for row in rows))


@case(18, "cctp")
def the_oldest_rows_are_deleted(stage):
    genesis = stage.last
    ledger = stage.play("cctp")
    return incomplete(ledger - 1, *missing(stage, *stage.rows("cctp")), genesis_ledger=genesis)


@case(19, "sorocredit")
def the_rows_stop_before_the_tip(stage):
    last_served = stage.play("sorocredit")
    yield
    lost = [row for row in stage.rows("sorocredit") if row.origin.ledger > last_served]
    yield incomplete(lost[0].origin.ledger - 1, *missing(stage, *lost))


@case(21, "sep41_supply")
def the_ingest_log_is_whole_but_the_sink_lost_a_ledger(stage):
    ledger = stage.play("sep41_supply")
    return incomplete(ledger - 1, *missing(stage, *stage.rows("sep41_supply", ledger=ledger)))


@case(21, "contract_events")
def the_sink_lost_a_raw_event(stage):
    ledger = stage.play("contract_events")
    return incomplete(ledger - 1, *missing(stage, stage.rows("contract_events")[1]))


@case(21, "sushiswap_v3")
def the_sink_lost_a_whole_table(stage):
    ledger = stage.play("sushiswap_v3")
    yield
    yield incomplete(ledger - 1, *missing(stage, *stage.rows("sushiswap_v3", "sushiswap_v3_position_events")))


@case(22, "comet")
def rows_of_a_look_alike_contract_are_served(stage):
    ledger = stage.close(emit(exchanges.comet_swap(5, 6, pool=contract("look-alike"))))
    (row,) = stage.rows("comet")
    return incomplete(ledger.sequence - 1, about("surplus_row", row))


@case(23, "reflector-cex")
def a_row_has_a_null_ledger(stage):
    genesis = stage.last
    stage.play("reflector-cex")
    repeat(stage.deployment, stage.rows("reflector-cex")[0])
    stage.deployment.served["oracle_updates"].rows[-1]["ledger"] = None
    return incomplete(genesis - 1, finding("unplaceable_row", None, target="oracle_updates"))


@case(15, "blend_emitter")
def a_column_that_should_be_empty_is_filled(stage):
    ledger = stage.play("blend_emitter")
    return incomplete(ledger - 1, change(stage.rows("blend_emitter")[0], "recipient", CAROL))
