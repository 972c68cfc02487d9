"""A ContractEvent put back together from the columns that models and decoders read."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stellar_completeness.chain.strkeys import raw_key
from stellar_completeness.proof.arrays import Integers, locate_required, one_row_each
from stellar_completeness.xdr.buffers import binary_array, list_parts, validity
from stellar_completeness.xdr.columns import sentences

NO_EXTENSION, ABSENT, PRESENT = bytes(4), bytes(4), (1).to_bytes(4)
BODY_VERSION = 0
NOTHING = pa.scalar(b"", pa.binary())
BAD_COLUMN = pa.scalar("Its contract id, type or topic list is not valid.")


def encode_event(
    contract_id: pa.Array, event_type: pa.Array, topics_xdr: pa.Array, data_xdr: pa.Array
) -> pa.Array:
    """Each topic and the data must be exactly one ScVal, or other columns could give the same bytes."""
    errors = locate_required(data_xdr, "SCVal").errors
    offsets, topics = list_parts(topics_xdr)
    topic_errors = locate_required(topics[offsets[0] : offsets[-1]], "SCVal").errors
    if topic_errors.any():
        np.minimum.at(errors, np.repeat(np.arange(len(errors)), np.diff(offsets)), topic_errors)
    event_xdr = pc.binary_join_element_wise(
        _emitters(contract_id),
        _type_and_topic_count(event_type, np.diff(offsets)),
        pc.binary_join(topics_xdr, NOTHING),
        data_xdr,
        NOTHING,
    )
    problem = sentences(errors)
    if event_xdr.null_count or errors.any():
        problem = pc.coalesce(problem, pc.if_else(event_xdr.is_null(), BAD_COLUMN, None))
        event_xdr = pc.if_else(problem.is_null(), event_xdr, None)
    return one_row_each(event_xdr=event_xdr, problem=problem)


def _emitters(contract_id: pa.Array) -> pa.Array:
    encoded = contract_id.dictionary_encode(null_encoding="encode")
    distinct = [_emitter(strkey) for strkey in encoded.dictionary.to_pylist()]
    return pa.array(distinct, pa.binary()).take(encoded.indices)


def _emitter(strkey: str | None) -> bytes | None:
    if strkey is None:
        return NO_EXTENSION + ABSENT
    key = raw_key(strkey, "C")
    return key and NO_EXTENSION + PRESENT + key


def _type_and_topic_count(event_type: pa.Array, topic_counts: Integers) -> pa.Array:
    types = event_type.fill_null(0).to_numpy()
    words = np.column_stack([types, np.full_like(types, BODY_VERSION), topic_counts]).astype(">i4")
    offsets = np.arange(len(words) + 1, dtype=np.int32) * words.strides[0]
    return binary_array(offsets, words.view(np.uint8).ravel(), validity(event_type) & (words[:, 0] == types))
