"""What a ledger header hashes to, and what it says."""

import numpy as np
from numba import types

from stellar_completeness.lake.cells import CELLS, NULL, SIZE, Cells, Heap, Table
from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.jit import jit_as
from stellar_completeness.xdr.problems import TRUNCATED
from stellar_completeness.xdr.program import Program, compile_program
from stellar_completeness.xdr.schema import enum_values
from stellar_completeness.xdr.sha256 import HASH_SIZE, hash_bytes
from stellar_completeness.xdr.walker import MARK, PROGRAM, START, walk_whole
from stellar_completeness.xdr.words import INT, OUTPUT, i64, scratch, u32

_MARKS = ("UpgradeType", "TimePointMs", "LedgerHeader.txSetResultHash")
_UPGRADE, _MILLISECONDS, _RESULTS = range(3)
_NEW_VERSION = enum_values("LedgerUpgradeType")["LEDGER_UPGRADE_VERSION"]

_FIELDS = (
    "error",
    "hash",
    "ledger_sequence",
    "previous_hash",
    "close_time",
    "protocol_version",
    "milliseconds",
    "applied_version",
    "results_hash",
)


def read_headers(heap: Heap, headers: Cells) -> Table:
    """Where `error` is not 0, the other fields are NULL.

    `applied_version` is the highest protocol under which the ledger's transactions can have run. An upgrade
    is applied after them. `milliseconds` is the part of the close time below a second.
    """
    fields, digests = np.full((len(_FIELDS), len(headers)), NULL), heap.slots(len(headers), HASH_SIZE)
    _read(compile_program("LedgerHeader", _MARKS), heap.data, headers, digests, fields)
    return dict(zip(_FIELDS, fields, strict=True))


@jit_as(types.void(PROGRAM, OUTPUT, CELLS, CELLS, INT[:, ::1]))
def _read(program: Program, heap: Bytes, headers: Cells, digests: Cells, fields: Cells) -> None:
    marks = scratch((16, 3), np.int32)
    for row in range(len(headers)):
        start, size = headers[row] >> 32, headers[row] & SIZE
        end, count = walk_whole(program, heap, start, start + size, marks, 0) if size else (TRUNCATED, 0)
        fields[0, row] = min(end, 0)
        if end < 0:
            continue
        hash_bytes(heap, start, size, heap, digests[row] >> 32)
        applied = version = u32(heap, start)
        milliseconds = results = 0
        for index in range(count):
            at = marks[index, START] + 0
            if marks[index, MARK] == _RESULTS:
                results = at
            elif marks[index, MARK] == _MILLISECONDS:
                milliseconds = i64(heap, at) % 1000
            elif u32(heap, at) == 8 and u32(heap, at + 4) == _NEW_VERSION and u32(heap, at + 8) == version:
                applied = version - 1
        stated = (u32(heap, results + 64), start + 4 << 32 | HASH_SIZE, i64(heap, start + 68), version)
        values = (digests[row], *stated, milliseconds, applied, results << 32 | HASH_SIZE)
        for index in range(len(values)):
            fields[1 + index, row] = values[index]
