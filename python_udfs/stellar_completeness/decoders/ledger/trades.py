"""The `sdex` source: the claim atoms of an OperationResult."""

import numpy as np
import pyarrow as pa
from numba import uint64

from stellar_completeness.decoders.ledger import cells, writing
from stellar_completeness.decoders.ledger.rows import Makers, Problems, assemble, row_type
from stellar_completeness.decoders.ledger.values import ABSENT, Numbers, Values, note, validated
from stellar_completeness.decoders.protocols.sdex import COLUMNS
from stellar_completeness.xdr.buffers import Bytes, Flags, Offsets, binary_parts, number_array
from stellar_completeness.xdr.jit import jit
from stellar_completeness.xdr.text import ACCOUNT, asset_size
from stellar_completeness.xdr.walker import END, MARK, START, Marks
from stellar_completeness.xdr.words import i64, u8, u32

# The offer that an operation leaves on the book follows its atoms.
_MARKS = ("ClaimAtom", "OfferEntry.offerID")
_ATOM = 0
_ORDER_BOOK, _POOL = 1, 2
_NEWER_ATOM = "The result holds a claim atom that is newer than this decoder. Upgrade stellar-completeness."

# What is found for each trade: numbers, and from _TYPE on, positions.
_ITEM, _ARM, _SOLD_AMOUNT, _BOUGHT_AMOUNT, _OFFERS_BEFORE, _POOLS_BEFORE = range(6)
_TYPE, _MAKER, _SOLD, _BOUGHT, _TAKER_OFFER = range(6, 11)

_ROW = row_type(COLUMNS)
_IS_ALPHANUMERIC = np.array([bytes([byte]).isalnum() for byte in range(256)])


def decode_trades(columns: pa.Array, result_xdr: pa.Array) -> pa.Array:
    """This is the busiest decoder, so one kernel finds all its fields."""
    problems: Problems = {}
    _, mark_offsets, marks = validated(result_xdr, "OperationResult", _MARKS, "result", problems)
    starts, data = binary_parts(result_xdr)
    offsets, is_newer = np.zeros(len(starts), np.int32), np.zeros(len(result_xdr), np.bool_)
    found = np.empty((_TAKER_OFFER + 1, len(marks)), np.int64)
    _find_trades(data, starts, mark_offsets, marks, offsets, found, is_newer)
    note(problems, np.flatnonzero(is_newer), _NEWER_ATOM)
    found = found[:, : offsets[-1]]
    is_pool = found[_ARM] == _POOL

    def has_plain_codes() -> pa.Array:
        is_plain = np.ones(len(is_pool), np.bool_)
        for assets in (found[_SOLD], found[_BOUGHT]):
            _check_codes(data, assets, is_plain)
        return number_array(is_plain)

    makers: Makers = {
        "item_index": lambda: number_array(found[_ITEM]),
        **cells.asset_columns("base_asset", lambda: Values(data, "Asset", found[_SOLD])),
        **cells.asset_columns("quote_asset", lambda: Values(data, "Asset", found[_BOUGHT])),
        "base_amount": lambda: number_array(found[_SOLD_AMOUNT]),
        "quote_amount": lambda: number_array(found[_BOUGHT_AMOUNT]),
        "maker": lambda: writing.write(data, found[_MAKER], 32, np.where(is_pool, writing.HEX, ACCOUNT)),
        "pool_address": lambda: cells.strkey("L")(Values(data, "Hash", found[_MAKER]).where(is_pool)),
        "offer_id": lambda: cells.int64(Values(data, "Int64", np.where(is_pool, ABSENT, found[_MAKER] + 32))),
        "taker_offer_id": lambda: cells.int64(Values(data, "Int64", found[_TAKER_OFFER])),
        "is_pool": lambda: number_array(is_pool),
        "has_plain_codes": has_plain_codes,
        "result_type": lambda: cells.named("OperationType")(Values(data, "OperationType", found[_TYPE])),
        "offers_before": lambda: number_array(found[_OFFERS_BEFORE]),
        "pools_before": lambda: number_array(found[_POOLS_BEFORE]),
    }
    return assemble(_ROW, columns, makers, offsets, problems)


@jit
def _find_trades(
    data: Bytes,
    starts: Offsets,
    mark_offsets: Offsets,
    marks: Marks,
    offsets: Offsets,
    found: Numbers,
    is_newer: Flags,
) -> None:
    count = 0
    for result in range(len(is_newer)):
        first, last = mark_offsets[result], mark_offsets[result + 1]
        has_offer = first < last and marks[last - 1, MARK] != _ATOM
        pools = 0
        for item in range(last - first - has_offer):
            at = marks[uint64(first + item), START]
            arm = u32(data, at)
            if arm > _POOL:
                is_newer[result] = True
                break
            maker = at + (8 if arm == _ORDER_BOOK else 4)
            sold = maker + (32 if arm == _POOL else 40)
            bought = sold + asset_size(data, sold) + 8
            amounts = i64(data, bought - 8), i64(data, marks[uint64(first + item), END] - 8)
            # With both amounts zero, an atom only records that an offer was removed.
            if amounts[0] or amounts[1]:
                row = uint64(count)
                found[_ITEM, row], found[_ARM, row], found[_TYPE, row] = item, arm, starts[result] + 4
                found[_SOLD_AMOUNT, row], found[_BOUGHT_AMOUNT, row] = amounts
                found[_OFFERS_BEFORE, row], found[_POOLS_BEFORE, row] = count - offsets[result] - pools, pools
                found[_MAKER, row], found[_SOLD, row], found[_BOUGHT, row] = maker, sold, bought
                found[_TAKER_OFFER, row] = marks[uint64(last - 1), START] if has_offer else ABSENT
                count, pools = count + 1, pools + (arm == _POOL)
        offsets[result + 1] = count


@jit
def _check_codes(data: Bytes, assets: Numbers, is_plain: Flags) -> None:
    """Clear the flag of each asset whose code is not letters and digits, padded with NULs."""
    for row, at in enumerate(assets):
        end = at + asset_size(data, at) - 36
        while end > at + 5 and u8(data, end - 1) == 0:
            end -= 1
        for position in range(at + 4, end):
            is_plain[uint64(row)] &= _IS_ALPHANUMERIC[uint64(u8(data, position))]
