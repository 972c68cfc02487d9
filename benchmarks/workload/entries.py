"""Ledger-entry changes. Nothing reads them, but they are most of the bytes that a reader must step over."""

from collections.abc import Callable

from benchmarks.workload import scval
from benchmarks.workload.population import Assets, Draw, Keys
from benchmarks.workload.templates import Matrix, Xdr, int64

CREATED, UPDATED, STATE = 0, 1, 3
LAST_MODIFIED = 63_999_999
NO_LIMIT = int64(2**63 - 1)


def created(entry: Xdr) -> list[Xdr]:
    return [(CREATED, LAST_MODIFIED, entry, 0)]


def _updated(draw: Draw, entry: Callable[[Xdr], Xdr]) -> list[Xdr]:
    balance = draw.amounts()
    before, after = entry(int64(balance)), entry(int64(balance + draw.ranks(10**6)))
    return [(STATE, LAST_MODIFIED, before, 0), (UPDATED, LAST_MODIFIED, after, 0)]


def _steady(keys: Keys) -> Xdr:
    """A number that belongs to the account, so that it repeats when the account does."""
    return 0, keys.raw[:, 4:8]


def account(draw: Draw, owner: Keys) -> list[Xdr]:
    extensions = 1, _steady(owner), int64(0), 2, 0, 0, 0, 3, 0, LAST_MODIFIED, int64(1_790_000_000)
    rest = _steady(owner), 12, 0, 0, 0, b"\x01\0\0\0", 0, extensions
    return _updated(draw, lambda balance: (0, 0, owner.raw, balance, rest))


def trust_line(draw: Draw, owner: Keys, asset: Assets) -> list[Xdr]:
    if asset.xdr.shape[1] == 4:
        return account(draw, owner)
    rest = NO_LIMIT, 1, 1, _steady(owner), int64(0), 0
    return _updated(draw, lambda balance: (1, 0, owner.raw, asset.xdr, balance, rest))


def offer(seller: Keys, offer_id: Xdr, selling: Assets, buying: Assets, amount: Xdr, price: Xdr) -> Xdr:
    return 0, seller.raw, offer_id, selling.xdr, buying.xdr, amount, price, 0, 0


def resized_offer(draw: Draw, entry: Callable[[Xdr], Xdr]) -> list[Xdr]:
    return _updated(draw, lambda amount: (2, entry(amount)))


def pool(draw: Draw, pool_id: Keys, first: Assets, second: Assets) -> list[Xdr]:
    head = 5, pool_id.raw, 0, first.xdr, second.xdr, 30
    return _updated(draw, lambda reserve: (head, reserve, _steady(pool_id), _steady(pool_id), int64(7)))


def contract_data(draw: Draw, contract: Keys, holder: Keys) -> list[Xdr]:
    key = scval.vector(scval.symbol("Balance"), scval.account(holder))

    def entry(amount: Xdr) -> Xdr:
        value = scval.record(
            amount=(10, int64(0), amount),
            authorized=(0, 1),
            clawback=(0, 0),
            config=scval.vector(*[scval.contract(contract)] * 8),
        )
        return 6, 0, 1, contract.raw, key, 1, value

    return _updated(draw, entry)


def claimable_balance(balance_id: Matrix, claimants: Xdr, asset: Assets, amount: Xdr) -> list[Xdr]:
    return created((4, 0, balance_id, claimants, asset.xdr, amount, 0))
