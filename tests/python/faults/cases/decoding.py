"""Events that the decoders cannot read, and that the indexer therefore dropped too."""

from dataclasses import replace

from faults.builds import Build
from faults.expectations import EVERY_SOURCE, about, complete, finding, incomplete
from faults.stage import TOKEN_SOURCES
from fixtures.damage import drop, drop_served_ledgers, overwrite
from fixtures.operations import Atom, Call, Event, Trade, emit
from fixtures.scenarios import (
    ABOVE_64_BITS,
    aquarius,
    blend,
    bridges,
    exchanges,
    oracles,
    phoenix,
    soroswap,
    tokens,
    vaults,
)
from fixtures.scenarios.common import alice, amounts, bob, named, token_a, token_b
from fixtures.values import TOKEN_A, address, i128, string, struct, symbol

SILENT_SOURCES = {"contract_events", "soroswap-router"}
FUTURE_ARM = (99).to_bytes(4)


def all_but_the_silent_play(stage):
    stage.begin(*stage.sources)
    stage.play(*sorted(EVERY_SOURCE - SILENT_SOURCES), n=ABOVE_64_BITS, length=4)


# No lake can be loaded from a newer protocol's ledgers, so their bytes are put in afterwards, unhashed.
BUILD = Build("decoding", settings={"hash_proof": False}, before_runs=[all_but_the_silent_play])
case = BUILD.case


def unserved(stage, operation):
    """Close a ledger with this operation, for which the indexer stores nothing."""
    ledger = stage.close(operation)
    drop_served_ledgers(stage.deployment, ledger.sequence, ledger.sequence)
    return ledger


def unrecognized(stage, event):
    """Emit the event in two ledgers. The finding spans both."""
    first = unserved(stage, emit(event)).sequence
    stage.idle(1)
    last = unserved(stage, emit(event)).sequence
    return incomplete(first - 1, finding("unrecognized_shape", first, last, contract_id=event.contract))


def undecodable(ledger, **columns):
    place = {"tx_hash": ledger.transactions[0].hash, "op_index": 0}
    return incomplete(ledger.sequence - 1, finding("undecodable", ledger.sequence, **place, **columns))


@case(9, "blend")
def an_announced_pool_emits_a_new_topic(stage):
    stage.play("blend")
    return unrecognized(stage, named(blend.POOL, "supply_v3", [token_a, alice], amounts(1, 2)))


@case(9, "defindex")
def a_vault_emits_a_new_string_topic(stage):
    stage.play("defindex")
    return unrecognized(stage, Event(vaults.VAULT, [string("DeFindexVaultV2"), symbol("deposit")], struct()))


@case(9, "comet")
def a_pool_emits_a_new_second_topic(stage):
    stage.play("comet")
    return unrecognized(stage, exchanges.comet_event("flash_swap"))


@case(9, "aquarius")
def an_old_topic_gains_an_argument(stage):
    stage.play("aquarius")
    return unrecognized(
        stage, named(aquarius.POOL, "trade", [token_a, token_b, alice, bob], amounts(1, 2, 3))
    )


@case(9, "sushiswap_v3")
def an_old_topic_turns_from_a_symbol_into_a_string(stage):
    return unrecognized(stage, replace(exchanges.sushi_swap(1, -2), topics=[string("swap")]))


@case(9, "sorocredit")
def a_child_emits_an_event_that_only_its_factory_may(stage):
    (announcement,) = vaults.new_collateral(TOKEN_A).events
    return unrecognized(stage, replace(announcement, contract=vaults.COLLATERAL))


@case(10, "blend_backstop")
def a_body_turns_from_an_integer_into_a_map(stage):
    stage.play("blend_backstop")
    return unrecognized(
        stage, named(blend.BACKSTOP, "donate", [address(blend.POOL), bob], struct(gift=i128(1)))
    )


@case(11, "rozo")
def an_event_lacks_a_field(stage):
    flush = named(bridges.ROZO, "flush_event", [], struct(token=token_a, destination=bob))
    return undecodable(unserved(stage, emit(flush)), event_index=0, contract_id=bridges.ROZO)


@case(11, "upshift")
def a_field_has_another_type(stage):
    deposit = named(vaults.UPSHIFT, "deposit", [alice, bob, bob], struct(assets=string("1"), shares=i128(1)))
    return undecodable(unserved(stage, emit(deposit)), event_index=0, contract_id=vaults.UPSHIFT)


@case(11, "soroswap")
def a_swap_has_no_sync(stage):
    return undecodable(unserved(stage, emit(soroswap.swap(1, 2))), event_index=0, contract_id=soroswap.PAIR)


@case(11, "phoenix")
def a_swap_lacks_the_event_for_one_of_its_amounts(stage):
    ledger = unserved(stage, emit(*phoenix.swap(1, 2, without=["return_amount"])))
    return undecodable(ledger, event_index=0, contract_id=phoenix.POOL)


@case(11, "redstone")
def nothing_tells_which_feeds_the_prices_belong_to(stage):
    call = oracles.write_prices({"BTC": 1, "ETH": 2}, ["ETH"], stage.chain.next_close_time)
    return undecodable(unserved(stage, replace(call, writes=())), event_index=0, contract_id=oracles.REDSTONE)


@case(11, "band")
def a_call_lacks_an_argument(stage):
    return undecodable(unserved(stage, Call(oracles.BAND, "relay", [alice])), contract_id=oracles.BAND)


@case(12, "reflector-fx", stops_ledger_files=True)
def an_event_holds_a_value_of_a_newer_protocol(stage):
    update = oracles.reflector_update("reflector-fx", {"fiat:EUR": 7}, stage.chain.next_close_time)
    ledger = unserved(stage, emit(update))
    price = i128(7).to_xdr_bytes()
    data = update.data.to_xdr_bytes().replace(price, FUTURE_ARM + price[4:])
    overwrite(stage.deployment, "contract_events", ledger.sequence, "data_xdr", data)
    return undecodable(ledger, event_index=0, detail="stellar-sdk")


@case(12, "sdex", stops_ledger_files=True)
def a_result_holds_an_atom_of_a_newer_protocol(stage):
    trade = Trade([Atom(5, 6)])
    ledger = unserved(stage, trade)
    atom = trade.atoms[0].to_xdr().to_xdr_bytes()
    for table, result in {
        "operation_results": trade.result(),
        "transactions": ledger.transactions[0].pair.result,
    }.items():
        newer = result.to_xdr_bytes().replace(atom, FUTURE_ARM + atom[4:])
        overwrite(stage.deployment, table, ledger.sequence, "result_xdr", newer)
    wanted = finding(
        "undecodable", ledger.sequence, tx_hash=ledger.transactions[0].hash, detail="stellar-sdk"
    )
    return incomplete(ledger.sequence - 1, wanted)


@case(24, "blend_emitter")
def the_genesis_is_set_after_the_contracts_first_events(stage):
    ledger = stage.play("blend_emitter")
    stage.idle(2)
    stage.settings["genesis"]["blend_emitter"] = stage.last
    return incomplete(stage.last - 1, finding("before_genesis", ledger, contract_id=blend.EMITTER))


@case(24, "sep41_transfers")
def only_events_of_classic_operations_precede_the_genesis(stage):
    stage.close(tokens.payment(5))
    stage.settings["genesis"] |= dict.fromkeys(TOKEN_SOURCES, stage.last + 1)
    return complete()


@case(23, "reflector-dex")
def a_row_is_at_ledger_zero_like_those_of_off_chain_feeds(stage):
    genesis = stage.last
    stage.play("reflector-dex")
    row = stage.rows("reflector-dex")[0]
    row["ledger"] = 0
    return incomplete(genesis - 1, finding("unplaceable_row", None), about("missing_row", row))


@case(18, "cctp")
def rows_are_absent_below_a_declared_projection_window(stage):
    stage.play("cctp")
    drop(stage.deployment, *stage.rows("cctp")[1:])
    stage.settings["projected_from"] = {"cctp": stage.last + 1}
    return complete(projection_verified_from=stage.last + 1)


@case(25, "contract_events")
def a_wrong_contract_id_makes_empty_equal_empty(stage):
    genesis = stage.last
    yield
    yield incomplete(genesis - 1, finding("no_evidence", genesis, stage.last))


@case(25, "soroswap-router")
def a_contract_was_never_called(stage):
    genesis = stage.last
    yield
    yield incomplete(genesis - 1, finding("no_evidence", genesis, stage.last, claim="projection"))
