"""Calls the ledger's decoders on Python values, and gives their rows back as dicts."""

import pyarrow as pa

ARROW_TYPES = {"int64": pa.int64(), "time": pa.int64(), "boolean": pa.bool_()}


def call(decoder, declared, *arguments, columns=None):
    """Each input's rows, without their null cells. The result must be valid Arrow of the declared types."""
    names = pa.array([",".join(declared if columns is None else columns)] * len(arguments[0]), pa.string())
    result = decoder(names, *arguments)
    result.validate(full=True)
    kinds = dict.fromkeys(["op_index", "event_index", "item_index"], "int64") | {"problem": "text"} | declared
    assert result.type == pa.list_(
        pa.struct({name: ARROW_TYPES.get(kind, pa.string()) for name, kind in kinds.items()})
    )
    assert len(result) == len(names)
    return [[filled(row) for row in rows] for rows in result.to_pylist()]


def filled(row):
    return {name: cell for name, cell in row.items() if cell is not None}
