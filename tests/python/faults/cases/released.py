"""Damage that release 0.1.0 let pass, or blamed on the wrong side."""

from dataclasses import dataclass, replace

from stellar_sdk import xdr

from faults.builds import Build
from faults.expectations import EVENT_READERS, about, change, complete, finding, incomplete, unverified
from fixtures.damage import drop, serve
from fixtures.deployment import register
from fixtures.operations import Atom, Event, Payment, Trade, emit
from fixtures.scenarios import aquarius, exchanges, oracles, soroswap, vaults
from fixtures.scenarios.common import alice, bob, named, token_a, token_b
from fixtures.scenarios.watched import WATCHED
from fixtures.values import TOKEN_A, TOKEN_B, XLM, asset, contract, i128, string, struct, symbol, vec


def the_cases_are_all(stage):
    stage.idle(1)


BUILD = Build(
    "released",
    [
        *("aquarius", "band", "blend_emitter", "cctp", "comet", "contract_events", "redstone"),
        *("reflector-fx", "rozo", "sdex", "soroswap", "soroswap-router", "sushiswap_v3", "upshift"),
    ],
    settings={"detail_ledgers": 2},
    before_runs=[the_cases_are_all],
)
case = BUILD.case


@dataclass(frozen=True)
class PaymentWithEvent(Payment):
    event: Event | None = None

    def emitted(self, actor, passphrase):
        return [*super().emitted(actor, passphrase), self.event]


@case(64, "rozo")
def an_accepted_miscount_in_the_ingest_log_is_beside_a_missing_row(stage):
    ledger = stage.play("rozo")
    stage.deployment.served["ledger_ingest_log"].rows[-1]["soroban_event_count"] += 1
    stage.declare("census_mismatch", ledger, readers=EVENT_READERS)
    stage.accept("rozo", "ledger_ingest_log", "census_mismatch", 1)
    drop(stage.deployment, row := stage.rows("rozo")[0])
    return incomplete(ledger - 1, about("missing_row", row), accepted_finding_count=1)


@case(55, "comet")
def a_pools_event_is_hung_on_a_classic_transaction_and_served(stage):
    """StellarIndex's lake has no hashes, and never claims more than `counted`."""
    ledger = stage.close(PaymentWithEvent(event=exchanges.comet_swap(5, 6))).sequence
    assert stage.rows("comet")
    stage.play("comet")
    if not stage.is_hashed:
        return complete(evidence="counted")
    stage.declare("hash_mismatch", ledger, readers=EVENT_READERS)
    return incomplete(ledger - 1)


@case(53, "soroswap")
def the_registry_has_a_pairs_tokens_the_other_way_round_than_its_factory(stage):
    announced = stage.last
    stage.play("soroswap")
    register(stage.deployment, "soroswap", soroswap.PAIR, (TOKEN_B, TOKEN_A))
    tokens = {"expected": f"{TOKEN_A},{TOKEN_B}", "served": f"{TOKEN_B},{TOKEN_A}"}
    wanted = finding("changed_row", announced, claim="recognition", contract_id=soroswap.PAIR, **tokens)
    return incomplete(announced - 1, wanted)


@case(60, "sushiswap_v3")
def a_raised_genesis_may_have_missed_a_pool(stage):
    stage.play("sushiswap_v3")
    pool = contract("older sushi pool")
    ledger = stage.close(emit(replace(exchanges.sushi_swap(1, -2), contract=pool))).sequence
    return unverified(ledger - 1, pool, is_full_history=False)


@case(61, "aquarius")
def an_announcement_below_the_projected_window_does_not_decode(stage):
    ledger = stage.close(emit(named(aquarius.ROUTER, "add_pool", [vec(token_a, token_b)], vec(i128(1)))))
    stage.settings["projected_from"] = {"aquarius": stage.play("aquarius")}
    place = {"tx_hash": ledger.transactions[0].hash, "contract_id": aquarius.ROUTER}
    wanted = finding("undecodable", ledger.sequence, claim="recognition", **place)
    return incomplete(ledger.sequence - 1, wanted)


@case(63, "sdex")
def amounts_change_past_the_detailed_ledgers_where_lost_rows_are_accepted(stage):
    ledgers = [stage.close(Trade([Atom(1, 2), Atom(3, 4)])).sequence for _ in range(3)]
    lost, changed = stage.rows("sdex")[::2], stage.rows("sdex")[-1]
    drop(stage.deployment, *lost)
    stage.accept("sdex", "trades", "missing_row", 3)
    findings = [*(about("missing_row", row) for row in lost), change(changed, "quote_amount", 5)]
    return incomplete(ledgers[0] - 1, *findings, accepted_finding_count=3)


@case(63, "reflector-fx")
def only_the_accepted_rows_are_lost_past_the_detailed_ledgers(stage):
    ledgers = [stage.play("reflector-fx") for _ in range(3)]
    drop(stage.deployment, *(lost := stage.rows("reflector-fx")[::2]))
    stage.accept("reflector-fx", "oracle_updates", "missing_row", 3)
    return incomplete(ledgers[0] - 1, *(about("missing_row", row) for row in lost), is_passing=True)


@case(65, "band")
def a_boolean_is_compared_with_its_name_in_capitals(stage):
    ledger = stage.play("band")
    entry = {"source": "band", "columns": {"symbol": "symbol"}}
    stage.add_table("symbols", "symbol", [], write_filter="is_top_level = 'True' and price = 0", **entry)
    return incomplete(ledger - 1, finding("missing_row", ledger, target="symbols", expected="2"))


@case(66, "soroswap-router")
def an_array_has_a_null_in_front(stage):
    ledger = stage.play("soroswap-router")
    row = stage.rows("soroswap-router")[0]
    return incomplete(ledger - 1, change(row, "path", [None, *row["path"]]))


@case(66, "cctp")
def a_hash_follows_what_looks_like_prefixes(stage):
    ledger = stage.play("cctp")
    row = stage.rows("cctp")[0]
    row["tx_hash"] = "xX\\xx" + row["tx_hash"]
    return incomplete(ledger - 1, about("missing_row", row), finding("surplus_row", ledger))


@case(71, "contract_events")
def system_topicless_and_fee_events_are_lost_from_a_table_of_every_event(stage):
    lumens = asset(XLM).contract_id(stage.chain.passphrase)
    layout = stage.settings["layout"]
    stage.settings["layout"] = layout | {"sources": {"contract_events": {"contracts": [WATCHED, lumens]}}}
    yield
    upgrade = Event(WATCHED, [symbol("executable_update")], type=xdr.ContractEventType.SYSTEM)
    stage.settings["genesis"]["contract_events"] = stage.last + 1
    ledger = stage.close(emit(upgrade, Event(WATCHED, []))).sequence
    if stage.lake_format == "stellarindex":
        yield unverified(ledger - 1, "fee events, system events and events with no topic")
    stage.idle(1)
    emitters = (WATCHED, WATCHED, lumens)
    yield incomplete(ledger - 1, *(finding("missing_row", ledger, contract_id=it) for it in emitters))


@case(71, "blend_emitter")
def a_protocols_contract_emits_an_event_with_no_topic(stage):
    """StellarIndex's lake does not keep such an event."""
    stage.play("blend_emitter")
    emitter = stage.rows("blend_emitter")[0]["contract_id"]
    ledger = stage.close(emit(Event(emitter, [], i128(1)))).sequence
    if stage.lake_format == "stellarindex":
        return complete()
    return incomplete(ledger - 1, finding("unrecognized_shape", ledger, contract_id=emitter))


@case(76, "redstone")
def arithmetic_on_a_wide_integer_is_exact(stage):
    """The second row is what the nearest double would give."""
    prices = {"BTC": 2**254 + 2**60 + 7, "ETH": 2**200 + 7}
    ledger = stage.close(oracles.write_prices(prices, list(prices), stage.chain.next_close_time)).sequence
    rows = [{"ledger": ledger, "twice": str(2 * it), "tenth": str(it // 10)} for it in prices.values()]
    rows[1]["twice"] = str(2**201)
    columns = {"twice": "price * 2", "tenth": "div(price, 10)"}
    columns = {name: {"expected": sql, "type": "wide_integer"} for name, sql in columns.items()}
    stage.add_table("sums", "twice tenth", rows, source="redstone", key="tenth", columns=columns)
    wanted = finding("changed_row", ledger, column_name="twice", expected=str(2**201 + 14))
    return incomplete(ledger - 1, wanted)


@case(82, "upshift")
def the_served_rows_of_events_that_do_not_decode_are_not_called_surplus(stage):
    """The first ledger also has a phantom, and the last two are past those that are detailed."""
    (stated,) = next(row for call in vaults.upshift(1, 0) for event in call.events if (row := event.rows))
    deposit = named(vaults.UPSHIFT, "deposit", [alice, bob, bob], struct(assets=string("1"), shares=i128(1)))
    ledgers = [stage.close(emit(deposit)) for _ in range(4)]
    place = {"event_index": 0, "contract": vaults.UPSHIFT}
    for ledger in ledgers:
        serve(stage.deployment, stated, ledger, ledger.transactions[0].hash, **place)
    phantom = serve(stage.deployment, stated, ledgers[0], "ab" * 32, **place)
    first = ledgers[0].sequence
    findings = [finding("undecodable", *span) for span in ([first], [first + 1], [first + 2, first + 3])]
    return incomplete(first - 1, *findings, about("surplus_row", phantom))
