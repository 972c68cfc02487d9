"""The columns of the `operations` source that only Soroban's operations fill."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stellar_completeness.decoders.ledger import cells, details
from stellar_completeness.decoders.ledger.applied import Operations
from stellar_completeness.decoders.ledger.movements import Movements
from stellar_completeness.decoders.ledger.rows import Makers
from stellar_completeness.decoders.ledger.values import Items, Values, each, offsets_of, places
from stellar_completeness.xdr.buffers import list_array

_FUNCTION = "invokeHostFunctionOp.hostFunction"
_ARGUMENTS = f"{_FUNCTION}.invokeContract.args {_FUNCTION}.createContractV2.constructorArgs"
PREIMAGES = each(f"{_FUNCTION}.createContract {_FUNCTION}.createContractV2", "contractIDPreimage")
_FIELDS: cells.Table = {
    "host_function": (cells.named("HostFunctionType", "HOST_FUNCTION_TYPE_"), _FUNCTION),
    "called_contract": (cells.address, f"{_FUNCTION}.invokeContract.contractAddress"),
    "function_name": (cells.string, f"{_FUNCTION}.invokeContract.functionName"),
    "deployer": (cells.address, each(PREIMAGES, "fromAddress.address")),
    "salt": (cells.unsigned, each(PREIMAGES, "fromAddress.salt")),
    "extend_to": (cells.int64, "extendFootprintTTLOp.extendTo"),
}
_SYMBOL, _ADDRESS = (15).to_bytes(4), (18).to_bytes(4)
_HASHES = cells.listed(lambda keys: cells.hexadecimal(cells.digest(keys)))


def columns(operations: Operations, passphrase: pa.Array, events_xdr: pa.Array) -> Makers:
    bodies = operations.bodies
    parameters = cache(lambda: _parameters(bodies))

    def of_calls(texts: pa.Array) -> pa.Array:
        return cells.only(bodies[_ARGUMENTS].is_present, texts)

    def parameters_xdr() -> pa.Array:
        offsets, values = parameters()
        return of_calls(pc.binary_join(list_array(offsets, cells.base64(values)), ","))

    @cache
    def footprints() -> tuple[Values, Values]:
        both = operations.transactions.v1["ext.sorobanData.resources.footprint"].take(operations.owners)
        return both["readOnly"], both["readWrite"]

    def footprint_contract() -> pa.Array:
        read, written = (
            keys.kept(keys.values["contractData.contract.contractId"]).nth(0)
            for keys in map(Values.items, footprints())
        )
        return cells.strkey("C")(written | read)

    return {
        **cells.fields(bodies, _FIELDS),
        "parameters": lambda: of_calls(details.parameters(parameters())),
        "parameters_xdr": parameters_xdr,
        "asset_balance_changes": lambda: of_calls(
            details.balance_changes(Movements(operations, passphrase, events_xdr))
        ),
        "footprint_hashes": lambda: pc.utf8_trim(
            pc.binary_join_element_wise(*map(_HASHES, footprints()), ","), ","
        ),
        "footprint_contract": footprint_contract,
    }


def _parameters(bodies: Values) -> Items:
    """A call's contract, function and arguments, or a constructor's arguments, as SCVals."""
    calls = bodies[f"{_FUNCTION}.invokeContract"]
    rows = np.flatnonzero(calls.is_present)
    calls = calls.take(rows)
    offsets, arguments = bodies[_ARGUMENTS].items()
    parts = [
        cells.spliced(_ADDRESS, cells.xdr(calls["contractAddress"])),
        cells.spliced(_SYMBOL, cells.xdr(calls["functionName"])),
        cells.xdr(arguments),
    ]
    owners = np.concatenate([rows, rows, places(offsets)[0]])
    values = Values.of(pa.concat_arrays(parts), "SCVal").take(np.argsort(owners, kind="stable"))
    return Items(offsets_of(np.bincount(owners, minlength=len(bodies.at))), values)
