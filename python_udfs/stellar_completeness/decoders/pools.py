"""Finds a factory's pools among contracts that nobody has listed: by what they emit, and by their address."""

from collections.abc import Iterator
from functools import lru_cache
from hashlib import sha256
from itertools import combinations

import numpy as np
import pyarrow as pa

from stellar_completeness.chain.strkeys import raw_key
from stellar_completeness.decoders.catalogue import curated_contracts, current_sources
from stellar_completeness.decoders.engine.decoder import current_decoder
from stellar_completeness.decoders.engine.framing import Events, frame, read_key
from stellar_completeness.decoders.engine.instructions import PROBLEM_KIND
from stellar_completeness.decoders.patterns import Form
from stellar_completeness.decoders.shapes import Shape, ValueType
from stellar_completeness.decoders.source import Source
from stellar_completeness.decoders.tokens import token_events
from stellar_completeness.xdr.buffers import list_array, list_parts, number_array

MOST_TOKENS = 12
_ANY_TOKEN = Source("token", declarations=token_events())
_CONTRACT, _FROM_ADDRESS, _ENVELOPE_TYPE_CONTRACT_ID = (1).to_bytes(4), bytes(4), (8).to_bytes(4)


def recognize_pools(topics_xdr: pa.Array, data_xdr: pa.Array) -> pa.Array:
    """For each event, the sources whose pools emit such an event and whose decoder can read this one."""
    offsets, topics = list_parts(topics_xdr)
    nobody = pa.repeat("", len(data_xdr))
    keys = frame(Events(nobody, nobody, topics, data_xdr, offsets)).keys.dictionary_encode()
    sources, key_numbers = current_sources(), keys.indices.to_numpy()
    claims = [
        (number, *claim)
        for number, key in enumerate(keys.dictionary.to_pylist())
        for claim in (_claims(sources, read_key(key)[2]) if key else ())
    ]
    claimed = np.array([claim[0] for claim in claims], np.int64)
    counts = np.bincount(claimed, minlength=len(keys.dictionary))[key_numbers]
    events = np.repeat(np.arange(len(counts)), counts)
    chosen = np.searchsorted(claimed, key_numbers[events]) + np.arange(len(events))
    chosen -= np.repeat(counts.cumsum() - counts, counts)
    names, roles, shapes = (
        pa.array([claim[at] for claim in claims], pa.string()).take(chosen) for at in (1, 2, 3)
    )

    offsets, topics = list_parts(topics_xdr.take(events))
    decoded = current_decoder().decode(Events(names, roles, topics, data_xdr.take(events), offsets))
    is_read = np.ones(len(events), np.bool_)
    is_read[decoded.events[decoded.kinds == PROBLEM_KIND]] = False
    ends = np.append(0, np.bincount(events[is_read], minlength=len(counts)).cumsum()).astype(np.int32)
    rows = pa.StructArray.from_arrays([names, shapes], ["source", "shape"])
    return list_array(ends, rows.filter(number_array(is_read)))


def derive_pool(
    passphrase: pa.Array, source: pa.Array, contract_id: pa.Array, emitters: pa.Array
) -> pa.Array:
    """One row each: the curated factory and the two `emitters` from which the address follows, or nulls."""
    sources = {known.name: known for known in current_sources()}
    columns = (column.to_pylist() for column in (passphrase, source, contract_id, emitters))
    found = [
        [_origin(network, sources[name], pool, others)]
        for network, name, pool, others in zip(*columns, strict=True)
    ]
    return pa.array(found, pa.list_(pa.struct({"factory_id": pa.string(), "tokens": pa.string()})))


@lru_cache(maxsize=2**14)
def _claims(sources: tuple[Source, ...], shape: Shape) -> list[tuple[str, str, str]]:
    """Only an event that the pool names, and that gives a row, tells of a pool. A token's own do not."""
    if _ANY_TOKEN.route(_ANY_TOKEN.default_role, shape) is not None:
        return []
    return [
        (source.name, role, str(shape))
        for source in sources
        for role in (
            dict.fromkeys((source.default_role, *source.child_roles)) if source.factory_roles else ()
        )
        if role not in source.factory_roles and (position := source.route(role, shape)) is not None
        if (declared := source.declarations[position]).topics.holds(Form.NAMES)
        and (declared.rows or declared.record or declared.decode)
    ]


@lru_cache(maxsize=2**16)
def _origin(passphrase: str, source: Source, pool: str, emitters: str) -> tuple[str | None, str | None]:
    tokens = sorted((raw_key(token, "C") or b"", token) for token in emitters.split(",") if token != pool)
    preimage = _ENVELOPE_TYPE_CONTRACT_ID + sha256(passphrase.encode()).digest() + _FROM_ADDRESS + _CONTRACT
    for pair in combinations(tokens[:MOST_TOKENS], 2) if source.salts else ():
        addresses = b"".join(ValueType.ADDRESS.to_bytes(4) + _CONTRACT + key for key, _ in pair)
        for factory, salt in _deployments(source, addresses):
            if sha256(preimage + (raw_key(factory, "C") or b"") + salt).digest() == raw_key(pool, "C"):
                return factory, ",".join(token for _, token in pair)
    return None, None


def _deployments(source: Source, addresses: bytes) -> Iterator[tuple[str, bytes]]:
    salts = list(source.salts(addresses)) if source.salts else []
    return ((factory, salt) for factory in _factories(source) for salt in salts)


@lru_cache
def _factories(source: Source) -> list[str]:
    listed = {row["contract_id"]: row["role"] for row in curated_contracts() if row["source"] == source.name}
    return [
        factory for factory, role in {**listed, **source.contracts}.items() if role in source.factory_roles
    ]
