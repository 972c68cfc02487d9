"""What transactions' envelopes and results hash to and say, from one walk of each."""

import numpy as np
from numba import types

from stellar_completeness.lake.cells import CELLS, NULL, SIZE, Cells, Heap, Table
from stellar_completeness.xdr.buffers import Bytes
from stellar_completeness.xdr.envelopes import SIGNED_PARTS, hash_envelope, network_id
from stellar_completeness.xdr.jit import jit_as
from stellar_completeness.xdr.problems import TRUNCATED
from stellar_completeness.xdr.program import Program, compile_program
from stellar_completeness.xdr.results import FAILED, applied_operations
from stellar_completeness.xdr.schema import enum_values
from stellar_completeness.xdr.sha256 import HASH_SIZE, STATE_WORDS, add_to_hash, finish_hash, start_hash
from stellar_completeness.xdr.walker import END, MARK, MARKS, PROGRAM, START, Marks, walk_whole
from stellar_completeness.xdr.words import BYTES, INT, OUTPUT, put_u32, scratch, u32

MAX_OPERATIONS = 100

# After its signed parts, an envelope's marks are its source, then for each operation its source and its
# body. Each kind of source ends with the account's key.
_ENVELOPE_MARKS = (
    SIGNED_PARTS,
    "Transaction.sourceAccount TransactionV0.sourceAccountEd25519",
    "Operation.sourceAccount",
    "Operation.body",
)
_SIGNED_PART = 0
_RESULT_MARKS = ("OperationResult", "ClaimAtom", "InvokeHostFunctionResult.success")
_RESULT, _ATOM, _CALL = range(3)
_INVOKE = enum_values("OperationType")["INVOKE_HOST_FUNCTION"]

_FIELDS = ("result_error", "envelope_error", "applied", "listed", "call_hash")
_RESULT_ERROR, _ENVELOPE_ERROR, _APPLIED, _LISTED, _CALL_HASH = range(5)
_OPERATION_FIELDS = ("transaction", "op_index", "source_key", "body_xdr", "result_xdr")


def read_transactions(heap: Heap, held: Table, passphrase: str | None) -> tuple[Table, Table]:
    """The transactions, and those operations of successful ones that claim an atom or call a contract.

    A transaction gains the walker's two errors; the number of operations that its result has `applied`, or
    FAILED, and that its envelope has `listed`; `call_hash`; and given a passphrase, `envelope_hash`. What
    could not be read is NULL. An operation has the `result_xdr` of a trade or the `body_xdr` of a call.
    """
    envelopes, results = held["envelope_xdr"], held["result_xdr"]
    hashes = held.get("envelope_hash", np.full(len(results), NULL)).copy()
    digests = heap.slots(len(results), HASH_SIZE)
    # Each mark of a result has a word of its own.
    sizes = (results & SIZE) // 4
    marks = np.empty((2 * MAX_OPERATIONS + 3, 3), np.int32), np.empty((sizes.max(initial=0), 3), np.int32)
    most = sizes[envelopes != NULL].clip(max=MAX_OPERATIONS).sum()
    fields, operations = np.full((len(_FIELDS), len(results)), NULL), np.empty((most, 5), np.int64)
    programs = (
        compile_program("TransactionEnvelope", _ENVELOPE_MARKS),
        compile_program("TransactionResult", _RESULT_MARKS),
    )
    network = network_id(passphrase or "")[: HASH_SIZE if passphrase else 0]
    count = _read(
        *programs, network, heap.data, envelopes, results, hashes, digests, *marks, fields, operations
    )
    return (
        held | dict(zip(_FIELDS, fields, strict=True), envelope_hash=hashes),
        dict(zip(_OPERATION_FIELDS, operations[:count].T.copy(), strict=True)),
    )


def hash_result_sets(heap: Heap, transactions: Table, bounds: Cells) -> Cells:
    """The hash of the TransactionResultSet between each two bounds."""
    digests = heap.slots(len(bounds) - 1, HASH_SIZE)
    _hash_sets(heap.data, transactions["tx_hash"], transactions["result_xdr"], bounds, digests)
    return digests


@jit_as(
    INT(PROGRAM, PROGRAM, BYTES, OUTPUT, CELLS, CELLS, CELLS, CELLS, MARKS, MARKS, INT[:, ::1], INT[:, ::1])
)
def _read(
    envelope_program: Program,
    result_program: Program,
    network: Bytes,
    heap: Bytes,
    envelopes: Cells,
    results: Cells,
    hashes: Cells,
    digests: Cells,
    parts: Marks,
    outcomes: Marks,
    fields: Cells,
    operations: Cells,
) -> int:
    count = 0
    for row in range(len(results)):
        start, size = results[row] >> 32, results[row] & SIZE
        fields[_RESULT_ERROR, row] = fields[_ENVELOPE_ERROR, row] = outcome_count = 0
        # If it was paired and its envelope left behind, the walk of its ledger found nothing more in it.
        if hashes[row] == NULL or envelopes[row] != NULL:
            end, outcome_count = (
                walk_whole(result_program, heap, start, start + size, outcomes, 0) if size else (TRUNCATED, 0)
            )
            fields[_RESULT_ERROR, row] = min(end, 0)
        applied = FAILED
        if not fields[_RESULT_ERROR, row]:
            applied = fields[_APPLIED, row] = applied_operations(heap, start)
        if applied > 0 and outcome_count > 1 and outcomes[1, MARK] == _CALL:
            fields[_CALL_HASH, row] = outcomes[1, START] + 0 << 32 | HASH_SIZE

        is_unhashed = hashes[row] == NULL and len(network) > 0
        if envelopes[row] == NULL or (applied == FAILED and not is_unhashed):
            continue
        start, size = envelopes[row] >> 32, envelopes[row] & SIZE
        end, part_count = walk_whole(envelope_program, heap, start, start + size, parts, 0)
        if end < 0:
            fields[_ENVELOPE_ERROR, row] = end
            continue
        if is_unhashed:
            hash_envelope(network, heap, parts[0, START], parts[0, END], heap, digests[row] >> 32)
            hashes[row] = digests[row]
        source = 2 if parts[1, MARK] == _SIGNED_PART else 1
        fields[_LISTED, row] = (part_count - source) // 2
        if applied != fields[_LISTED, row]:
            continue

        op_index = -1
        for index in range(outcome_count):
            if outcomes[index, MARK] != _RESULT:
                continue
            op_index += 1
            own, body = source + 2 * op_index + 1, source + 2 * op_index + 2
            is_trade = index + 1 < outcome_count and outcomes[index + 1, MARK] == _ATOM
            is_call = u32(heap, parts[body, START]) == _INVOKE
            if is_trade or is_call:
                call = parts[body, START] + 0 << 32 | parts[body, END] - parts[body, START]
                trade = outcomes[index, START] + 0 << 32 | outcomes[index, END] - outcomes[index, START]
                key = parts[own if u32(heap, parts[own, START]) else source, END] - 32
                values = (row, op_index, key, call if is_call else NULL, trade if is_trade else NULL)
                for field in range(len(values)):
                    operations[count, field] = values[field]
                count += 1
    return count


@jit_as(types.void(OUTPUT, CELLS, CELLS, CELLS, CELLS))
def _hash_sets(heap: Bytes, hashes: Cells, results: Cells, bounds: Cells, digests: Cells) -> None:
    state, word = scratch(STATE_WORDS, np.int64), scratch(4, np.uint8)
    for ledger in range(len(digests)):
        start_hash(state)
        put_u32(word, 0, bounds[ledger + 1] - bounds[ledger])
        add_to_hash(state, word, 0, 4)
        for row in range(bounds[ledger], bounds[ledger + 1]):
            for span in (hashes[row], results[row]):
                add_to_hash(state, heap, max(span >> 32, 0), span & SIZE)
        finish_hash(state, heap, digests[ledger] >> 32)
