"""Recipes for classic operations, with the token events that they emit."""

from dataclasses import dataclass
from itertools import pairwise

import pyarrow as pa

from benchmarks.workload import entries, scval
from benchmarks.workload.operation import Event, Operations, Recipe, ServedRows
from benchmarks.workload.population import NATIVE, Assets, Draw, Keys
from benchmarks.workload.templates import Integers, Xdr, array, int64

ORDER_BOOK, LIQUIDITY_POOL = 1, 2
OFFER_UPDATED, OFFER_DELETED = 1, 2


@dataclass(frozen=True)
class Party:
    address: Xdr
    text: pa.Array

    @classmethod
    def account(cls, keys: Keys) -> "Party":
        return cls(scval.account(keys), keys.text)

    @classmethod
    def contract(cls, keys: Keys) -> "Party":
        return cls(scval.contract(keys), keys.text)


def transfer(
    draw: Draw,
    made: Operations,
    asset: Assets,
    sender: Party,
    recipient: Party,
    amounts: Integers,
    has_memo: bool = False,
) -> None:
    data = scval.i128(amounts)
    if has_memo:
        data = scval.record(amount=data, to_muxed_id=scval.u64(draw.amounts()))
    event = Event.named(asset.contract, "transfer", [sender.address, recipient.address, asset.topic], data)
    made.emit_token_event(
        draw, event, amounts, "sep41_transfers", from_addr=sender.text, to_addr=recipient.text
    )


def _claim(draw: Draw, made: Operations, atom_type: int, sold: Assets, bought: Assets) -> Xdr:
    amount_sold, amount_bought = draw.amounts(), draw.amounts()
    head: Xdr
    if atom_type == LIQUIDITY_POOL:
        pools = draw.population.classic_pools
        ranks = draw.ranks(len(pools.raw))
        maker = pools.take(ranks)
        party = Party(scval.pool(maker), draw.population.classic_pool_addresses.take(ranks))
        head = maker.raw
        made.changes += entries.pool(draw, maker, sold, bought)
    else:
        maker, offer_id = draw.accounts(), int64(draw.integers(10**9, 2 * 10**9))
        party = Party.account(maker)
        head = 0, maker.raw, offer_id
        made.changes += entries.trust_line(draw, maker, sold) + entries.trust_line(draw, maker, bought)
        made.changes += entries.resized_offer(
            draw, lambda amount: entries.offer(maker, offer_id, sold, bought, amount, (3, 7))
        )
    transfer(draw, made, sold, party, Party.account(made.source), amount_sold)
    transfer(draw, made, bought, Party.account(made.source), party, amount_bought)
    trade = {"source": "sdex", "base_asset": sold.text, "quote_asset": bought.text, "maker": maker.text}
    trade |= {"base_amount": amount_sold, "quote_amount": amount_bought, "taker": made.source.text}
    made.served.append(ServedRows("trades", trade, stride=1024, offset=made.claim_atoms))
    made.claim_atoms += 1
    return atom_type, head, sold.xdr, int64(amount_sold), bought.xdr, int64(amount_bought)


def manage_offer(side: str, selling_type: int, buying_type: int, crossed: int = 0) -> Recipe:
    def recipe(draw: Draw, source: Keys) -> Operations:
        made = Operations({"Sell": 3, "Buy": 12}[side], f"Manage{side}Offer", source)
        selling, buying, amount = draw.assets(selling_type), draw.assets(buying_type), int64(draw.amounts())
        offer_id, price = int64(draw.integers(10**9, 2 * 10**9)), (b"\0", draw.noise(3), 10_000_000)

        def entry(remaining: Xdr) -> Xdr:
            return entries.offer(source, offer_id, selling, buying, remaining, price)

        made.body = selling.xdr, buying.xdr, amount, price, offer_id
        atoms = [_claim(draw, made, ORDER_BOOK, buying, selling) for _ in range(crossed)]
        made.result = 0, array(atoms), OFFER_DELETED if crossed else (OFFER_UPDATED, entry(amount))
        made.changes += entries.trust_line(draw, source, selling) + entries.trust_line(draw, source, buying)
        made.changes += entries.resized_offer(draw, entry)
        return made

    return recipe


def path_payment(strict: str, asset_types: tuple[int, ...], atom_types: tuple[int, ...] = ()) -> Recipe:
    """Neighbours in `asset_types` must differ, so that no hop trades an asset for itself."""

    def recipe(draw: Draw, _: Keys) -> Operations:
        made = Operations({"Send": 13, "Receive": 2}[strict], f"PathPaymentStrict{strict}", draw.accounts())
        path = [draw.assets(asset_type) for asset_type in asset_types]
        recipient, amounts = made.source, draw.amounts()
        delivered = 0, recipient.raw, path[-1].xdr, int64(amounts)
        made.body = path[0].xdr, int64(draw.amounts()), delivered, array([hop.xdr for hop in path[1:-1]])
        hops = zip(atom_types, pairwise(path), strict=False)
        atoms = [_claim(draw, made, atom_type, sold, bought) for atom_type, (bought, sold) in hops]
        made.result = 0, array(atoms), delivered
        made.changes += entries.trust_line(draw, recipient, path[-1])
        transfer(draw, made, path[-1], Party.account(made.source), Party.account(recipient), amounts)
        return made

    return recipe


def payment(asset_type: int, has_memo: bool = False) -> Recipe:
    def recipe(draw: Draw, source: Keys) -> Operations:
        asset, recipient, amounts = draw.assets(asset_type), draw.accounts(), draw.amounts()
        made = Operations(1, "Payment", source, (0, recipient.raw, asset.xdr, int64(amounts)))
        made.changes += entries.trust_line(draw, source, asset) + entries.trust_line(draw, recipient, asset)
        transfer(draw, made, asset, Party.account(source), Party.account(recipient), amounts, has_memo)
        return made

    return recipe


def mint(asset_type: int) -> Recipe:
    def recipe(draw: Draw, source: Keys) -> Operations:
        asset, recipient, amounts = draw.assets(asset_type), draw.accounts(), draw.amounts()
        made = Operations(1, "Payment", source, (0, recipient.raw, asset.xdr, int64(amounts)))
        made.changes += entries.trust_line(draw, recipient, asset)
        event = Event.named(
            asset.contract, "mint", [scval.account(recipient), asset.topic], scval.i128(amounts)
        )
        made.emit_token_event(draw, event, amounts, "sep41_supply_events", counterparty=recipient.text)
        return made

    return recipe


def create_claimable_balance(draw: Draw, source: Keys) -> Operations:
    asset, amounts, balance_id = draw.assets(NATIVE), draw.amounts(), draw.noise(32)
    claimants = array([(0, 0, draw.accounts().raw, 0), (0, 0, source.raw, 3, 1, 4, int64(1_800_000_000))])
    made = Operations(14, "CreateClaimableBalance", source, (asset.xdr, int64(amounts), claimants))
    made.result = 0, 0, balance_id
    made.changes += entries.account(draw, source)[:1] * 3 + entries.account(draw, source)[1:]
    made.changes += entries.claimable_balance(balance_id, claimants, asset, int64(amounts))
    # The indexer does not watch the native asset, so these transfers give no served row.
    topics = [scval.account(source), (18, 3, 0, balance_id), asset.topic]
    made.events.append(Event.named(asset.contract, "transfer", topics, scval.i128(amounts)))
    return made
