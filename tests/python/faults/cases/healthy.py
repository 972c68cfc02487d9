"""Deployments that look wrong to a careless check, and must be complete."""

from dataclasses import replace
from datetime import timedelta, timezone

from faults.builds import Build, everyone_plays
from faults.expectations import complete
from faults.stage import FIRST
from fixtures.damage import add_superseded_version, drop_served_ledgers, duplicate, lose_ledgers
from fixtures.deployment import register, set_cursor
from fixtures.operations import Atom, Call, Event, Invocation, Trade, emit
from fixtures.scenarios import aquarius, bridges, exchanges, oracles, phoenix, soroswap, tokens
from fixtures.scenarios.common import alice, bob, named, token_transfer
from fixtures.transactions import Tx
from fixtures.values import TOKEN_A, TOKEN_B, TOKEN_C, contract, i128, string, struct, symbol, u64, vec

SETTLE_LEDGERS = 100
UDF_BATCH = 2048


def everyone_plays_and_the_chain_moves_on(stage):
    everyone_plays(stage)
    stage.tip = stage.last
    stage.idle(SETTLE_LEDGERS - 1)
    stage.play("comet")
    set_cursor(stage.deployment, stage.last)


BUILD = Build(
    "healthy", settings={"from_ledger": FIRST + 1}, before_runs=[everyone_plays_and_the_chain_moves_on]
)
case = BUILD.case


@case(37, "sushiswap_v3")
def a_pool_was_created_before_from(stage):
    assert stage.last < stage.settings["from_ledger"]
    stage.play("sushiswap_v3")
    return complete(is_full_history=False)


@case(31, "blend_emitter")
def nothing_happens_for_whole_ranges(stage):
    stage.play("blend_emitter")
    stage.idle(45)
    return complete()


@case(32, "blend")
def every_lake_row_of_a_ledger_is_there_twice(stage):
    ledger = stage.play("blend", "sdex", "redstone")
    for table in (*stage.deployment.lake, "contract_data_keys"):
        duplicate(stage.deployment, table, ledger)
    return complete()


@case(32, "blend_backstop")
def a_ledger_was_ingested_again_and_the_later_version_is_right(stage):
    ledger = stage.play("blend_backstop", "sdex")
    for table, wrong in {
        "ledgers": {"ledger_hash": "00" * 32, "soroban_event_count": 1},
        "transactions": {"successful": 1},
        "operation_results": {"result_xdr": "AAAA"},
        "contract_events": {"topics_xdr": [symbol("stale").to_xdr()], "data_xdr": i128(1).to_xdr()},
    }.items():
        add_superseded_version(stage.deployment, table, ledger, **wrong)
    return complete()


@case(33, "rozo")
def one_call_emits_the_same_event_twice(stage):
    ledger = stage.close(emit(bridges.rozo_payment(5), bridges.rozo_payment(5)))
    assert len(stage.rows("rozo", ledger=ledger.sequence)) == 2
    return complete()


@case(34, "sdex")
def atoms_have_one_or_both_amounts_zero(stage):
    ledger = stage.close(Trade([Atom(0, 0), Atom(0, 1), Atom(1, 0), Atom(2, 3)]))
    assert [row["op_index"] for row in stage.rows("sdex", ledger=ledger.sequence)] == [3]
    return complete()


@case(34, "sdex")
def a_trade_with_one_zero_amount_is_served(stage):
    ledger = stage.close(Trade([Atom(2, 3), Atom(0, 1)]))
    (row,) = stage.rows("sdex", ledger=ledger.sequence)
    stage.deployment.served["trades"].rows.append(one_sided := row.copy())
    one_sided.update(op_index=1, base_amount=0, quote_amount=1)
    return complete()


@case(35, "sdex")
def fee_bumps_failed_transactions_and_a_passive_offer_in_the_sell_arm(stage):
    passive = Trade([Atom(1, 2)], "create_passive_sell_offer", result_kind="manage_sell_offer")
    ledger = stage.close(
        Tx(passive, fee_bump=True), Tx(passive, fails=True), Tx(passive, fails=True, fee_bump=True)
    )
    assert len(stage.rows("sdex", ledger=ledger.sequence)) == 1
    return complete()


@case(35, "band")
def a_call_is_fee_bumped_and_another_fails(stage):
    relay, forced = oracles.band(7, stage.chain.next_close_time)
    stage.close(Tx(relay, fee_bump=True), Tx(forced, fails=True))
    return complete()


@case(36, "reflector-cex")
def events_become_more_rows_than_a_udf_batch_holds(stage):
    prices = {f"raw:COIN{number}": number + 1 for number in range(UDF_BATCH // 3 + 1)}
    stage.close(*[emit(oracles.reflector_update("reflector-cex", prices, stage.chain.next_close_time))] * 3)
    return complete()


@case(36, "phoenix")
def swaps_of_seven_events_fill_more_than_a_udf_batch(stage):
    swaps = [phoenix.swap(n, n + 1, without=["actual received amount"]) for n in range(1, 101)]
    stage.close(*[emit(*(event for swap in swaps for event in swap))] * 3)
    return complete()


@case(37, "soroswap")
def a_pair_is_known_only_from_the_indexers_registry(stage):
    pair = contract("registered pair")
    register(stage.deployment, "soroswap", pair, (TOKEN_A, TOKEN_B))
    stage.close(emit(soroswap.sync(pair), soroswap.swap(3, 4, pair=pair)))
    return complete()


@case(37, "aquarius")
def pools_are_known_only_from_registries_and_a_look_alike_is_excluded(stage):
    indexed, listed, excluded = map(contract, ("indexed pool", "listed pool", "excluded pool"))
    register(stage.deployment, "aquarius", indexed)
    stage.settings["registry"] = [
        {"source": "aquarius", "contract_id": listed},
        {"source": "aquarius", "contract_id": excluded, "is_excluded": True},
    ]
    stage.close(emit(aquarius.swap(3, 4, indexed), aquarius.swap(5, 6, listed)))
    unserved = stage.close(emit(aquarius.swap(7, 8, excluded))).sequence
    drop_served_ledgers(stage.deployment, unserved, unserved)
    return complete()


@case(38, "sep41_transfers")
def transfer_data_is_an_amount_or_a_map_with_any_muxed_id(stage):
    stage.close(emit(*(tokens.transfer(9, muxed_id) for muxed_id in (None, *tokens.MUXED_IDS))))
    return complete()


@case(38, "sep41_supply")
def mints_come_with_and_without_the_admin_topic(stage):
    with_admin = tokens.supply_event("mint", 9, (alice, bob, tokens.ASSET_TOPIC))
    stage.close(emit(with_admin, tokens.supply_event("mint", 9)))
    return complete()


@case(39, "defindex")
def contracts_that_no_source_owns_emit_unknown_shapes(stage):
    stranger = contract("stranger")
    odd = Event(stranger, [string("DeFindexVault"), symbol("unheard_of")], struct(amount=i128(1)))
    stage.close(emit(odd, named(stranger, "unheard_of", [alice], i128(1))))
    return complete()


@case(81, "sep41_transfers")
def a_watched_token_is_also_a_vault_with_events_of_its_own(stage):
    stage.close(emit(named(tokens.USDC_CONTRACT, "deposit", [alice, bob], struct(assets=i128(1)))))
    return complete()


def claiming(*invocations):
    """A stranger's call, with authorisation entries that nothing used."""
    return Call(contract("stranger"), auth=invocations)


@case(88, "soroswap-router")
def unused_authorisations_name_the_router_and_one_of_them_is_served(stage):
    unserved, _ = soroswap.router_swap("swap_exact_tokens_for_tokens", 1, 2)
    served, row = soroswap.router_swap("swap_exact_tokens_for_tokens", 3, 4)
    stage.close(claiming(replace(served, args=[alice])), claiming(unserved))
    stage.close(replace(claiming(unserved, served), rows=[row]))
    return complete()


@case(88, "band")
def unused_authorisations_name_the_oracle_with_wrong_or_extreme_arguments(stage):
    most = u64(2**64 - 1)
    extreme = Invocation(oracles.BAND, "force_relay", [vec(vec(symbol("BTC"), most)), most, most])
    stage.close(claiming(Invocation(oracles.BAND, "relay", [alice])), claiming(extreme))
    return complete()


@case(90, "sushiswap_v3")
def a_stranger_emits_the_topics_of_pools_with_bodies_that_cannot_decode(stage):
    """The cases of the other two sources show that they are complete too."""
    stranger = contract("stranger")
    events = [soroswap.swap(1, 2), exchanges.sushi_swap(1, -2), aquarius.swap(1, 2)]
    bodies = [struct(), struct(), vec()]
    pairs = zip(events, bodies, strict=True)
    stage.close(emit(*(Event(stranger, event.topics, body) for event, body in pairs)))
    return complete()


@case(90, "soroswap")
def an_unlisted_pair_has_the_address_that_its_factory_gives_to_its_tokens(stage):
    pair, (sold, bought) = soroswap.deployed_pair(TOKEN_A, TOKEN_C)
    swap = soroswap.swap(3, 4, pair=pair)
    swap.rows[0].values.update(base_asset=sold, quote_asset=bought)
    stage.close(emit(token_transfer(3, sold), token_transfer(4, bought), soroswap.sync(pair), swap))
    return complete()


@case(40, "comet")
def the_sink_lags_inside_the_settle_window(stage):
    yield
    assert stage.rows("comet", ledger=stage.last)
    drop_served_ledgers(stage.deployment, stage.tip + 1, stage.last)
    yield complete()


@case(40, "sorocredit")
def the_lake_has_a_hole_inside_the_settle_window(stage):
    yield
    lose_ledgers(stage.deployment, stage.tip + 1, stage.tip + 3)
    yield complete()


@case(39, "sep41_transfers")
def the_table_also_holds_a_token_that_is_not_watched(stage):
    stage.close(emit(replace(tokens.transfer(5), contract=TOKEN_A)))
    assert stage.rows("sep41_transfers")[-1]["contract_id"] == TOKEN_A
    return complete()


@case(39, "reflector-dex")
def off_chain_rows_at_ledger_zero_share_the_table(stage):
    stage.play("reflector-dex")
    stage.deployment.served["oracle_updates"].rows.append(off_chain := stage.rows("reflector-dex")[0].copy())
    off_chain.update(source="ecb", ledger=0)
    return complete()


@case(42, "upshift")
def rows_are_in_another_order(stage):
    stage.play("upshift")
    yield
    stage.deployment.served["upshift_vault_events"].rows.reverse()
    yield complete()


@case(42, "cctp")
def hashes_are_bytes(stage):
    yield
    table = stage.deployment.served["cctp_events"]
    table.columns["tx_hash"] = "bytea"
    for row in table.rows:
        row["tx_hash"] = bytes.fromhex(row["tx_hash"])
    yield complete()


@case(42, "soroswap-router")
def hashes_are_in_upper_case(stage):
    yield
    for row in stage.rows("soroswap-router"):
        row["tx_hash"] = row["tx_hash"].upper()
    yield complete()


@case(42, "reflector-fx")
def times_are_in_another_zone(stage):
    yield
    for row in stage.rows("reflector-fx"):
        row["ts"] = row["ts"].astimezone(timezone(timedelta(hours=-3, minutes=-30)))
    yield complete()
