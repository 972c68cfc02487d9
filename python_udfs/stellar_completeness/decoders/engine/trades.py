"""Decodes the claim atoms of operation results, with the columns of the `sdex` source."""

import numpy as np
import pyarrow as pa
from numba import types, uint64
from numpy.typing import NDArray

from stellar_completeness.decoders.engine.output import from_buffers
from stellar_completeness.decoders.protocols.sdex import COLUMNS
from stellar_completeness.xdr.buffers import (
    Bytes,
    Flags,
    Offsets,
    binary_parts,
    list_array,
    number_array,
    string_array,
)
from stellar_completeness.xdr.columns import locate
from stellar_completeness.xdr.jit import jit, jit_as
from stellar_completeness.xdr.problems import describe
from stellar_completeness.xdr.text import (
    ACCOUNT,
    MAX_TEXT,
    asset_size,
    write_asset,
    write_hex,
    write_integer,
    write_strkey,
)
from stellar_completeness.xdr.walker import MARK, START, Marks
from stellar_completeness.xdr.words import BYTES, INT, OUTPUT, copy_bytes, i64, u8, u32

# The offer that an operation leaves on the book follows its atoms.
_MARKS = ("ClaimAtom", "OfferEntry.offerID")
_ATOM = 0
_ORDER_BOOK, _POOL = 1, 2
_NEWER_ATOM = (
    "The result holds a kind of claim atom that is newer than this decoder. Upgrade stellar-completeness."
)

_WIDTH = len(COLUMNS)
_BASE_ASSET, _QUOTE_ASSET, _BASE_AMOUNT, _QUOTE_AMOUNT, _MAKER, _OFFER, _TAKER_OFFER, _IS_POOL, _IS_PLAIN = (
    range(_WIDTH)
)
_LONGEST_ROW = 3 * MAX_TEXT + 4 * 20 + 10
_KINDS = pa.array(["trade", None])
_TRUE, _FALSE = np.frombuffer(b"true", np.uint8), np.frombuffer(b"false", np.uint8)
_IS_ALPHANUMERIC = np.array([bytes([byte]).isalnum() for byte in range(256)])


def decode_trades(results: pa.Array) -> pa.Array:
    errors, mark_offsets, marks = locate(results, "OperationResult", _MARKS)
    room = len(marks) + np.count_nonzero(errors)
    offsets, items, is_problem = (
        np.zeros(len(results) + 1, np.int32),
        np.empty(room, np.int64),
        np.empty(room, np.int8),
    )
    row_ends, cell_ends = np.zeros(room + 1, np.int32), np.zeros(_WIDTH * room + 1, np.int32)
    is_valid, text = np.empty(_WIDTH * room, np.bool_), np.empty(_LONGEST_ROW * room + MAX_TEXT, np.uint8)
    located, output = (
        (errors, mark_offsets, marks),
        (offsets, items, is_problem, row_ends, cell_ends, is_valid, text),
    )
    _write_trades(binary_parts(results)[1], located, output)

    count = int(offsets[-1])
    cell_count = int(row_ends[count])
    problems = {}
    for row in np.flatnonzero(is_problem[:count]).tolist():
        error = errors[np.searchsorted(offsets, row, "right") - 1]
        problems[row] = describe(int(error)) if error else _NEWER_ATOM
    cells = string_array(cell_ends[: cell_count + 1], text[: cell_ends[cell_count]], is_valid[:cell_count])
    kinds = _KINDS.take(number_array(is_problem[:count]))
    return from_buffers(
        offsets,
        kinds,
        np.zeros(count, np.int64),
        items[:count],
        problems,
        list_array(row_ends[: count + 1], cells),
    )


@jit_as(types.boolean(BYTES, INT))
def _has_plain_code(data: Bytes, at: int) -> bool:
    """Whether an asset is native, or has a code of letters and digits, padded with NULs."""
    if u32(data, at) == 0:
        return True
    start, end = at + 4, at + asset_size(data, at) - 36
    while end > start + 1 and u8(data, end - 1) == 0:
        end -= 1
    is_plain = True
    for position in range(start, end):
        is_plain &= _IS_ALPHANUMERIC[uint64(u8(data, position))]
    return is_plain


@jit_as(types.boolean(BYTES, INT, INT, INT, types.int32[::1], types.boolean[::1], OUTPUT))
def _write_atom(
    data: Bytes, at: int, taker_offer: int, cell: int, cell_ends: Offsets, is_valid: Flags, out: Bytes
) -> bool:
    """Write an atom's cells, unless both its amounts are zero: that only records an offer's removal."""
    arm = u32(data, at)
    maker = at + (8 if arm == _ORDER_BOOK else 4)
    sold = maker + (32 if arm == _POOL else 40)
    sold_amount = sold + asset_size(data, sold)
    bought = sold_amount + 8
    bought_amount = bought + asset_size(data, bought)
    if i64(data, sold_amount) == 0 and i64(data, bought_amount) == 0:
        return False
    is_plain = _has_plain_code(data, sold) and _has_plain_code(data, bought)
    integers = (sold_amount, bought_amount, 0, 0 if arm == _POOL else maker + 32, taker_offer)
    used = cell_ends[cell]
    for column in range(_WIDTH):
        start = used
        if column <= _QUOTE_ASSET:
            used = write_asset(data, sold if column == _BASE_ASSET else bought, out, used)
        elif column == _MAKER:
            used = (
                write_hex(data, maker, 32, out, used)
                if arm == _POOL
                else write_strkey(ACCOUNT, data, maker, out, used)
            )
        elif column >= _IS_POOL:
            word = _TRUE if (arm == _POOL if column == _IS_POOL else is_plain) else _FALSE
            used = copy_bytes(word, 0, len(word), out, used)
        elif integers[column - _BASE_AMOUNT]:
            used = write_integer(data, integers[column - _BASE_AMOUNT], 8, True, out, used)
        is_valid[uint64(cell + column)], cell_ends[uint64(cell + column + 1)] = used > start, used
    return True


@jit
def _write_trades(
    data: Bytes,
    located: tuple[NDArray[np.int64], Offsets, Marks],
    output: tuple[Offsets, NDArray[np.int64], NDArray[np.int8], Offsets, Offsets, Flags, Bytes],
) -> None:
    errors, mark_offsets, marks = located
    offsets, items, is_problem, row_ends, cell_ends, is_valid, out = output
    row, cell = 0, 0
    for result in range(len(errors)):
        first, last = mark_offsets[result], mark_offsets[result + 1]
        has_offer = first < last and marks[last - 1, MARK] != _ATOM
        taker_offer = marks[last - 1, START] if has_offer else 0
        for item in range(1 if errors[result] else last - first - has_offer):
            is_readable = errors[result] == 0 and u32(data, marks[first + item, START]) <= _POOL
            if is_readable:
                if not _write_atom(
                    data, marks[first + item, START], taker_offer, cell, cell_ends, is_valid, out
                ):
                    continue
                cell += _WIDTH
            items[row], is_problem[row] = item, not is_readable
            row += 1
            row_ends[row] = cell
        offsets[result + 1] = row
