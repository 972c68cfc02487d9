"""Finds the contract calls of InvokeHostFunction operations: the top-level one, and those authorised."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from stellar_completeness.chain.strkeys import raw_key
from stellar_completeness.decoders.engine.values import address_at, native, read_value
from stellar_completeness.decoders.records import Call
from stellar_completeness.decoders.shapes import ValueType
from stellar_completeness.xdr.buffers import binary_parts, bytes_view
from stellar_completeness.xdr.columns import locate
from stellar_completeness.xdr.problems import describe

_MARKS = (
    "SorobanAuthorizationEntry",
    "InvokeContractArgs.contractAddress",
    "InvokeContractArgs.functionName",
    "InvokeContractArgs.args",
)
_ENTRY, _ADDRESS, _FUNCTION, _ARGUMENTS = range(4)
_AS_SYMBOL = ValueType.SYMBOL.to_bytes(4)
_AS_VEC = ValueType.VEC.to_bytes(4) + (1).to_bytes(4)


class FoundCall(NamedTuple):
    contract_id: str
    function_xdr: bytes  # a Symbol
    arguments_xdr: bytes  # a Vec
    occurrence: int
    is_top_level: bool

    def parsed(self) -> Call:
        function, arguments = (native(read_value(bytes_view(xdr))[0]) for xdr in self[1:3])
        return Call(self.contract_id, function, arguments)


class FoundCalls(NamedTuple):
    calls: list[FoundCall]
    problem: str | None


def find_calls(bodies: pa.Array, contracts: Sequence[str | None] = ()) -> list[FoundCalls]:
    """The calls of each OperationBody, depth first.

    Each signer of a call repeats it in a tree of their own, so equal calls count once across trees.
    Within one tree they are separate calls, told apart by `occurrence`.
    Given a contract for each body, a body that nowhere names its contract is only validated.
    """
    errors, offsets, marks = locate(bodies, "OperationBody", _MARKS)
    _, data = binary_parts(bodies)
    is_foreign = [False] * len(bodies)
    if contracts:
        keys = (raw_key(contract or "", "C") or b"" for contract in contracts)
        is_foreign = [key not in body for key, body in zip(keys, bodies.to_pylist(), strict=True)]
    found = []
    for row, error in enumerate(errors.tolist()):
        if error or is_foreign[row]:
            found.append(FoundCalls([], describe(error) if error else None))
            continue
        calls: dict[tuple[str, bytes, bytes, int], FoundCall] = {}
        in_tree: Counter[tuple[str, bytes, bytes]] = Counter()
        is_top_level = True
        for mark, start, end in marks[offsets[row] : offsets[row + 1]].tolist():
            if mark == _ENTRY:
                in_tree, is_top_level = Counter(), False
            elif mark == _ADDRESS:
                contract_id = address_at(data, start)
            elif mark == _FUNCTION:
                function = _AS_SYMBOL + data[start:end].tobytes()
            else:
                call = (contract_id, function, _AS_VEC + data[start:end].tobytes())
                calls.setdefault((*call, in_tree[call]), FoundCall(*call, in_tree[call], is_top_level))
                in_tree[call] += 1
        found.append(FoundCalls(list(calls.values()), None))
    return found
