"""The UDF `split_operations`: the operations of a transaction that a family of decoders reads."""

import numpy as np
import pyarrow as pa
from numba import int64
from numpy.typing import NDArray

from stellar_completeness.xdr import buffers
from stellar_completeness.xdr.buffers import Bytes, Flags, Offsets
from stellar_completeness.xdr.jit import jit
from stellar_completeness.xdr.problems import describe
from stellar_completeness.xdr.program import Program, compile_program
from stellar_completeness.xdr.schema import enum_values
from stellar_completeness.xdr.text import ACCOUNT, MAX_TEXT, write_strkey
from stellar_completeness.xdr.walker import END, MARK, START, Marks, walk_whole
from stellar_completeness.xdr.words import copy_bytes, i32, same_bytes, u32

Column = tuple[Offsets, Bytes, Flags]
Numbers = NDArray[np.int64]

# An envelope's marks are its source, then for each operation its source and its body. Each kind of
# source ends with the account's key.
_ENVELOPE_MARKS = (
    "Transaction.sourceAccount TransactionV0.sourceAccountEd25519",
    "Operation.sourceAccount",
    "Operation.body",
)
_RESULT_MARKS = ("OperationResult", "ClaimAtom", "InvokeHostFunctionResult")
_RESULT, _ATOM, _CALL = range(3)

_TRADES, _CALLS = buffers.bytes_view(b"trades"), buffers.bytes_view(b"calls")
_INVOKE = enum_values("OperationType")["INVOKE_HOST_FUNCTION"]
_SUCCESS, _FEE_BUMP_SUCCESS = (
    enum_values("TransactionResultCode")[name] for name in ("txSUCCESS", "txFEE_BUMP_INNER_SUCCESS")
)

# The cells of a found row. A body or result is the bytes from _FROM to _TO.
_OP_INDEX, _KEY_AT, _FROM, _TO, _IS_TRADE, _PROBLEM, _DETAIL = range(7)

_NO_FAMILY, _NO_RESULT, _BAD_RESULT, _NO_ENVELOPE, _BAD_ENVELOPE, _UNEQUAL_COUNTS = range(1, 7)


def split_operations(family: pa.Array, envelope_xdr: pa.Array, transaction_result_xdr: pa.Array) -> pa.Array:
    """A failed transaction has no rows. A transaction that cannot be read has one, with only a problem."""
    programs = (
        compile_program("TransactionEnvelope", _ENVELOPE_MARKS),
        compile_program("TransactionResult", _RESULT_MARKS),
    )
    envelopes, results = _column(envelope_xdr), _column(transaction_result_xdr)
    # Every mark has a word of its own, and an operation takes at least two words of its envelope.
    longest = max(int(np.diff(column[0]).max(initial=0)) for column in (envelopes, results))
    marks = (np.empty((longest // 4 + 1, 3), np.int32), np.empty((longest // 4 + 1, 3), np.int32))
    found = np.empty((len(family) + int(envelopes[0][-1] - envelopes[0][0]) // 8, _DETAIL + 1), np.int64)
    offsets = np.zeros(len(family) + 1, np.int32)
    _find(programs, (_column(family), envelopes, results), marks, offsets, found)
    found = found[: offsets[-1]]

    is_trade, is_read = found[:, _IS_TRADE] == 1, found[:, _PROBLEM] == 0
    sizes, ends = found[:, _TO] - found[:, _FROM], np.zeros((3, len(found) + 1), np.int32)
    needed = (56 * len(found) + MAX_TEXT, sizes[~is_trade].sum(), sizes[is_trade].sum())
    sources, bodies, outcomes = out = tuple(map(buffers.room, needed))
    _copy(found, envelopes[1], results[1], ends, out)
    if is_read.all():
        problems = pa.nulls(len(found), pa.string())
    else:
        problems = pa.array([_sentence(*cells) for cells in found[:, _PROBLEM:].tolist()], pa.string())
    fields = {
        "op_index": buffers.number_array(found[:, _OP_INDEX], is_read),
        "operation_source": buffers.string_array(ends[0], sources, is_read),
        "body_xdr": buffers.binary_array(ends[1], bodies, is_read & ~is_trade),
        "result_xdr": buffers.binary_array(ends[2], outcomes, is_trade),
        "problem": problems,
    }
    return buffers.list_array(offsets, pa.StructArray.from_arrays([*fields.values()], [*fields]))


def _column(array: pa.Array) -> Column:
    return *buffers.binary_parts(array), buffers.validity(array)


def _sentence(problem: int, detail: int) -> str | None:
    if problem == _BAD_RESULT:
        return f"The transaction's result cannot be read. {describe(detail)}"
    if problem == _BAD_ENVELOPE:
        return f"The transaction's envelope cannot be read. {describe(detail)}"
    return {
        _NO_FAMILY: "The family of decoders is neither 'trades' nor 'calls'.",
        _NO_RESULT: "The transaction has no result.",
        _NO_ENVELOPE: "The transaction has no envelope.",
        _UNEQUAL_COUNTS: f"The transaction has {detail >> 32} operations but {detail & 0xFFFFFFFF} results.",
    }.get(problem)


@jit
def _is(column: Column, row: int, text: Bytes) -> bool:
    offsets, data, valid = column
    size = offsets[row + 1] - offsets[row]
    return valid[row] and size == len(text) and same_bytes(data, offsets[row], text, 0, size)


@jit
def _split(
    programs: tuple[Program, Program],
    wants_trades: bool,
    envelopes: Column,
    results: Column,
    row: int,
    marks: tuple[Marks, Marks],
    found: Numbers,
    count: int,
) -> tuple[int, int, int]:
    """Append one transaction's operations to `found`. Returns the new count, a problem and its detail."""
    (parts, outcomes), (offsets, data, valid) = marks, results
    if not valid[row]:
        return count, _NO_RESULT, 0
    end, outcome_count = walk_whole(programs[1], data, offsets[row], offsets[row + 1], outcomes, 0)
    if end < 0:
        return count, _BAD_RESULT, end
    code = i32(data, offsets[row] + 8)
    if code != _SUCCESS and code != _FEE_BUMP_SUCCESS:
        return count, 0, 0
    result_count, is_needed = 0, False
    for index in range(outcome_count):
        result_count += outcomes[index, MARK] == _RESULT
        is_needed |= outcomes[index, MARK] == (_ATOM if wants_trades else _CALL)

    offsets, data, valid = envelopes
    if not valid[row]:
        return count, _NO_ENVELOPE if is_needed else 0, 0
    end, part_count = walk_whole(programs[0], data, offsets[row], offsets[row + 1], parts, 0)
    if end < 0:
        return count, _BAD_ENVELOPE, end
    if part_count // 2 != result_count:
        return count, _UNEQUAL_COUNTS, part_count // 2 << 32 | result_count

    op_index = -1
    for index in range(outcome_count):
        if outcomes[index, MARK] != _RESULT:
            continue
        op_index += 1
        source, body = 2 * op_index + 1, 2 * op_index + 2
        if wants_trades:
            is_wanted = index + 1 < outcome_count and outcomes[index + 1, MARK] == _ATOM
            start, end = outcomes[index, START], outcomes[index, END]
        else:
            is_wanted = u32(data, parts[body, START]) == _INVOKE
            start, end = parts[body, START], parts[body, END]
        if is_wanted:
            found[count, _OP_INDEX] = op_index
            found[count, _KEY_AT] = parts[source if u32(data, parts[source, START]) else 0, END] - 32
            found[count, _FROM], found[count, _TO] = start, end
            found[count, _IS_TRADE], found[count, _PROBLEM], found[count, _DETAIL] = wants_trades, 0, 0
            count += 1
    return count, 0, 0


@jit
def _find(
    programs: tuple[Program, Program],
    columns: tuple[Column, Column, Column],
    marks: tuple[Marks, Marks],
    offsets: Offsets,
    found: Numbers,
) -> None:
    families, envelopes, results = columns
    count = int64(0)  # not a literal, for which `_split` would be compiled a second time
    for row in range(len(offsets) - 1):
        wants_trades, problem, detail = _is(families, row, _TRADES), _NO_FAMILY, 0
        if wants_trades or _is(families, row, _CALLS):
            count, problem, detail = _split(
                programs, wants_trades, envelopes, results, row, marks, found, count
            )
        if problem:
            for cell in range(_PROBLEM):
                found[count, cell] = 0
            found[count, _PROBLEM], found[count, _DETAIL] = problem, detail
            count += 1
        offsets[row + 1] = count


@jit
def _copy(found: Numbers, envelopes: Bytes, results: Bytes, ends: Offsets, out: tuple[Bytes, ...]) -> None:
    """Write the sources, the bodies and the results to `out`, and their offsets to the rows of `ends`."""
    sources, bodies, outcomes = out
    source_end = body_end = result_end = 0
    for row in range(len(found)):
        if not found[row, _PROBLEM]:
            source_end = write_strkey(ACCOUNT, envelopes, found[row, _KEY_AT], sources, source_end)
            start, size = found[row, _FROM], found[row, _TO] - found[row, _FROM]
            if found[row, _IS_TRADE]:
                result_end = copy_bytes(results, start, size, outcomes, result_end)
            else:
                body_end = copy_bytes(envelopes, start, size, bodies, body_end)
        ends[0, row + 1], ends[1, row + 1], ends[2, row + 1] = source_end, body_end, result_end
