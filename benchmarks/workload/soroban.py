"""Recipes for contract calls: swaps on three exchanges, and a call to a contract that no source owns."""

import hashlib
from dataclasses import dataclass

from benchmarks.workload import entries, scval
from benchmarks.workload.classic import Party, transfer
from benchmarks.workload.operation import DIAGNOSTIC, Event, Invocation, Operations, ServedRows
from benchmarks.workload.population import LONG_CODE, SHORT_CODE, Assets, Draw, Keys
from benchmarks.workload.templates import Integers, Xdr, array, opaque, sha256

ROUTER_FUNCTION = "swap_exact_tokens_for_tokens"


@dataclass(frozen=True)
class Swap:
    pool: Keys
    sold: Assets
    bought: Assets
    amount_in: Integers
    amount_out: Integers


def _begin_swap(
    draw: Draw, trader: Keys, pool: Keys, sold: Assets, bought: Assets
) -> tuple[Operations, Swap]:
    made = Operations(24, "InvokeHostFunction", trader)
    swap = Swap(pool, sold, bought, draw.amounts(), draw.amounts())
    transfer(draw, made, sold, Party.account(trader), Party.contract(pool), swap.amount_in)
    transfer(draw, made, bought, Party.contract(pool), Party.account(trader), swap.amount_out)
    return made, swap


def _serve_trade(made: Operations, source: str, swap: Swap) -> None:
    """The trade takes the index of the next event."""
    trade = {"source": source, "base_asset": swap.sold.contract.text, "taker": made.source.text}
    trade |= {"quote_asset": swap.bought.contract.text, "maker": None}
    trade |= {"base_amount": swap.amount_in, "quote_amount": swap.amount_out}
    made.served.append(ServedRows("trades", trade, stride=65536, offset=len(made.events)))


def _invoke(draw: Draw, made: Operations, contract: Keys, function: str, arguments: list[Xdr]) -> Operations:
    call = 1, contract.raw, opaque(function.encode()), array(arguments)
    made.body = 0, call, array([(0, 0, call, 0)])
    return_value = scval.i128(draw.amounts())
    made.result = 0, sha256(draw.pack((return_value, array([event.xdr() for event in made.events]))))
    for _ in range(5):
        made.changes += entries.contract_data(draw, contract, made.source)
    key = 6, 1, contract.raw, scval.vector(scval.symbol("Balance"), scval.account(made.source)), 1
    metrics = [
        Event.named(contract, "core_metrics", [scval.symbol(f"metric_{n}")], scval.u64(draw.ranks(10**5)))
        for n in range(20)
    ]
    diagnostics: list[Xdr] = [(1, event.xdr()) for event in made.events]
    diagnostics += [(0, event.xdr(DIAGNOSTIC)) for event in metrics]
    footprint = array([key] * 4), array([key] * 3)
    made.invocation = Invocation(contract, arguments, return_value, footprint, diagnostics)
    return made


def unowned_call(draw: Draw, source: Keys) -> Operations:
    made = Operations(24, "InvokeHostFunction", source)
    contract = draw.among(draw.population.unowned_contracts)
    work = 13, opaque(draw.noise(32))
    made.events.append(Event.named(contract, "plant", [scval.account(source)], scval.vector(work)))
    return _invoke(draw, made, contract, "plant", [scval.account(source), work])


def aquarius_swap(draw: Draw, trader: Keys) -> Operations:
    pool = draw.among(draw.population.aquarius_pools)
    made, swap = _begin_swap(draw, trader, pool, draw.assets(SHORT_CODE), draw.assets(LONG_CODE))
    _serve_trade(made, "aquarius", swap)
    topics = [scval.contract(swap.sold.contract), scval.contract(swap.bought.contract), scval.account(trader)]
    amounts = [scval.i128(amount) for amount in (swap.amount_in, swap.amount_out, draw.amounts())]
    made.events.append(Event.named(pool, "trade", topics, scval.vector(*amounts)))
    reserves = [draw.amounts(), draw.amounts()]
    for token_index, reserve in enumerate(reserves):
        row = {"contract_id": pool.text, "event_index": len(made.events), "token_index": token_index}
        made.served.append(ServedRows("aquarius_reserves", row | {"reserve": reserve}))
    made.events.append(Event.named(pool, "update_reserves", [], scval.vector(*map(scval.i128, reserves))))
    return _invoke(draw, made, pool, "swap", [*topics, amounts[0]])


def phoenix_swap(draw: Draw, trader: Keys) -> Operations:
    pool = draw.among(draw.population.phoenix_pools)
    made, swap = _begin_swap(draw, trader, pool, draw.assets(LONG_CODE), draw.assets(SHORT_CODE))
    _serve_trade(made, "phoenix", swap)
    fields = {
        "sender": scval.account(trader),
        "sell_token": scval.contract(swap.sold.contract),
        "offer_amount": scval.i128(swap.amount_in),
        "actual received amount": scval.i128(swap.amount_in),
        "buy_token": scval.contract(swap.bought.contract),
        "return_amount": scval.i128(swap.amount_out),
        "spread_amount": scval.i128(draw.amounts()),
        "referral_fee_amount": scval.i128(0),
    }
    made.events += [Event(pool, [scval.string("swap"), scval.string(n)], v) for n, v in fields.items()]
    return _invoke(draw, made, pool, "swap", [fields["sender"], fields["offer_amount"]])


def soroswap_swap(draw: Draw, trader: Keys) -> Operations:
    """A swap through the router. Pair n trades the n-th short-code asset for the n-th long-code one."""
    population = draw.population
    ranks = draw.ranks(len(population.soroswap_pairs.raw))
    pair = population.soroswap_pairs.take(ranks)
    sold, bought = population.assets[SHORT_CODE].take(ranks), population.assets[LONG_CODE].take(ranks)
    made, swap = _begin_swap(draw, trader, pair, sold, bought)
    amount_in, amount_out, zero = scval.i128(swap.amount_in), scval.i128(swap.amount_out), scval.i128(0)
    synced = scval.record(new_reserve_0=scval.i128(draw.amounts()), new_reserve_1=scval.i128(draw.amounts()))
    swapped = scval.record(
        amount_0_in=amount_in,
        amount_0_out=zero,
        amount_1_in=zero,
        amount_1_out=amount_out,
        to=scval.account(trader),
    )
    made.events.append(Event(pair, [scval.string("SoroswapPair"), scval.symbol("sync")], synced))
    _serve_trade(made, "soroswap", swap)
    made.events.append(Event(pair, [scval.string("SoroswapPair"), scval.symbol("swap")], swapped))
    router = draw.among(population.soroswap_router)
    made.served.append(_router_rows(router, trader, swap))
    path = scval.vector(scval.contract(sold.contract), scval.contract(bought.contract))
    arguments = [amount_in, amount_out, path, scval.account(trader), scval.u64(draw.integers(2**31, 2**32))]
    return _invoke(draw, made, router, ROUTER_FUNCTION, arguments)


def _router_rows(router: Keys, trader: Keys, swap: Swap) -> ServedRows:
    addresses = [keys.text.to_pylist() for keys in (trader, swap.sold.contract, swap.bought.contract)]
    calls = list(zip(*addresses, map(str, swap.amount_in), map(str, swap.amount_out), strict=True))
    columns = {
        "contract_id": router.text,
        "function_name": ROUTER_FUNCTION,
        "recipient": trader.text,
        "path": [list(call[1:3]) for call in calls],
        "amount_in": swap.amount_in,
        "amount_out": swap.amount_out,
        "call_sig": [
            hashlib.sha256("\0".join([ROUTER_FUNCTION, *c]).encode()).hexdigest()[:32] for c in calls
        ],
    }
    return ServedRows("soroswap_router_swaps", columns)
