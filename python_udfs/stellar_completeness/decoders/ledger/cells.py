"""Renders XDR values as Arrow columns. An absent value gives null."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stellar_completeness.chain.text import lossless
from stellar_completeness.decoders.ledger import writing
from stellar_completeness.decoders.ledger.rows import Makers
from stellar_completeness.decoders.ledger.values import ABSENT, Numbers, Values, resolved
from stellar_completeness.xdr.buffers import Bytes, Flags, binary_parts, list_array, number_array
from stellar_completeness.xdr.jit import jit
from stellar_completeness.xdr.schema import Blob, Fixed, Named, enum_values
from stellar_completeness.xdr.sha256 import HASH_SIZE, hash_bytes

Render = Callable[[Values], pa.Array]
# For each column, its rendering and its paths.
Table = dict[str, tuple[Render, str]]

_ASSET_TYPES = pa.array(["native", "credit_alphanum4", "credit_alphanum12", "liquidity_pool_shares"])
_POOL_SHARES = 3
_VERSIONS = {letter: (ord(letter) - ord("A")) << 3 for letter in "GCMBLWTXP"}
_SIGNER_VERSIONS = np.array([_VERSIONS[letter] for letter in "GTXP"])
# By the arms of SCAddress.
_ADDRESS_VERSIONS = np.array([_VERSIONS[letter] for letter in "GCGBLC"])
_ADDRESS_KEYS = (
    "accountId.ed25519 contractId muxedAccount.ed25519 claimableBalanceId.v0 liquidityPoolId"
    " muxedContract.contractId"
)


def fields(root: Values, table: Table) -> Makers:
    return {name: _later(render, root, paths) for name, (render, paths) in table.items()}


def _later(render: Render, root: Values, paths: str) -> Callable[[], pa.Array]:
    return lambda: render(root[paths])


def int64(values: Values) -> pa.Array:
    """Of an Int32, a Uint32 or an Int64."""
    shape = resolved(values.kind)
    assert isinstance(shape, Fixed)
    return number_array(values.numbers(shape.size, values.kind != Named("Uint32")), values.is_present)


def count(lists: Values) -> pa.Array:
    return number_array(lists.tags, lists.is_present)


def unsigned(values: Values) -> pa.Array:
    return written(values, writing.UNSIGNED)


def signed(values: Values) -> pa.Array:
    return written(values, writing.SIGNED)


def hexadecimal(values: Values) -> pa.Array:
    return written(values, writing.HEX)


def base64(values: Values) -> pa.Array:
    return written(values, writing.BASE64)


def raw(values: Values) -> pa.Array:
    return written(values, writing.COPY).view(pa.binary())


def xdr(values: Values) -> pa.Array:
    return writing.write(values.data, values.at, values.ends() - values.at, writing.COPY).view(pa.binary())


def written(values: Values, forms: Numbers | int) -> pa.Array:
    """The content of a string or of opaque bytes, and the XDR of anything else."""
    shape = resolved(values.kind)
    if isinstance(shape, Fixed):
        return writing.write(values.data, values.at, shape.size, forms)
    if isinstance(shape, Blob):
        return writing.write(values.data, values.at + 4 * values.is_present, values.tags, forms)
    return writing.write(values.data, values.at, values.ends() - values.at, forms)


def whole(column: pa.Array, is_read: Flags) -> pa.Array:
    """A binary column as base64."""
    offsets, data = binary_parts(column)
    at = np.where(is_read, offsets[:-1], np.int64(ABSENT))
    return writing.write(data, at, np.diff(offsets).astype(np.int64), writing.BASE64)


def string(values: Values) -> pa.Array:
    copied = raw(values)
    offsets, data = binary_parts(copied)
    odd_bytes = np.flatnonzero(data[: offsets[-1]].view(np.int8) <= 0)
    if not len(odd_bytes):
        return copied.view(pa.string())
    is_odd = number_array(np.isin(np.arange(len(copied)), np.searchsorted(offsets, odd_bytes, "right") - 1))
    texts = pa.array([lossless(value).encode() for value in copied.filter(is_odd).to_pylist()], pa.binary())
    return pc.replace_with_mask(copied, is_odd, texts).view(pa.string())


def digest(values: Values) -> Values:
    """The SHA-256 of each value's XDR."""
    at, ends = values.at[values.is_present], values.ends()[values.is_present]
    digests = np.empty(32 * len(at), np.uint8)
    _hash(values.data, at, ends, digests)
    digests.flags.writeable = False
    return Values(digests, "Hash", np.where(values.is_present, 32 * values.is_present.cumsum() - 32, ABSENT))


@jit
def _hash(data: Bytes, at: Numbers, ends: Numbers, digests: Bytes) -> None:
    for row, start in enumerate(at):
        hash_bytes(data, start, ends[row] - start, digests, HASH_SIZE * row)


def named(enum: str, prefix: str = "") -> Render:
    """The member that a union's tag selects, in lower case and less `prefix`."""

    def render(values: Values) -> pa.Array:
        lowest, names = _member_names(enum, prefix)
        return names.take(number_array(values.tags - lowest, values.is_present))

    return render


@cache
def _member_names(enum: str, prefix: str) -> tuple[int, pa.Array]:
    names = {tag: name.removeprefix(prefix) for name, tag in enum_values(enum).items()}
    # The codes of transactions and operations are spelled like `txSUCCESS`.
    names = {tag: f"{name[:2]}_{name[2:]}" if name[0].islower() else name for tag, name in names.items()}
    return min(names), pa.array([names.get(tag, "").lower() for tag in range(min(names), max(names) + 1)])


def listed(render: Render) -> Render:
    """A list's items, joined by commas."""

    def render_list(lists: Values) -> pa.Array:
        offsets, values = lists.items()
        return only(lists.is_present, pc.binary_join(list_array(offsets, render(values)), ","))

    return render_list


def only(is_kept: Flags, texts: pa.Array | str) -> pa.Array:
    return pc.if_else(number_array(is_kept), texts, pa.scalar(None, pa.string()))


def first_of(*columns: pa.Array) -> pa.Array:
    filled = [column for column in columns if column.null_count < len(column)]
    return pc.coalesce(*filled) if len(filled) > 1 else (filled or columns)[0]


def spliced(*parts: pa.Array | bytes) -> pa.Array:
    """Null where any part is."""
    return pc.binary_join_element_wise(*parts, b"")


def strkey(letter: str) -> Render:
    return lambda keys: written(keys, _VERSIONS[letter])


def signer(keys: Values) -> pa.Array:
    payloads = keys.at + 4 * keys.is_present
    return writing.write(keys.data, payloads, keys.ends() - payloads, _SIGNER_VERSIONS[keys.tags])


def key_of(parties: Values) -> Values:
    """The 32 bytes of an SCAddress, a MuxedAccount, or an AccountID, which reads as the latter."""
    if parties.kind == Named("SCAddress"):
        return parties[_ADDRESS_KEYS]
    return parties["ed25519 med25519.ed25519" if parties.kind == Named("MuxedAccount") else "ed25519"]


def address(parties: Values) -> pa.Array:
    """The base account or contract of a muxed one."""
    return written(key_of(parties), _versions(parties))


def muxed_id_of(parties: Values) -> Values:
    return parties[
        "muxedAccount.id muxedContract.id" if parties.kind == Named("SCAddress") else "med25519.id"
    ]


def muxed_address(parties: Values, ids: Values | None = None) -> pa.Array:
    ids = muxed_id_of(parties) if ids is None else ids
    if ids.is_empty:
        return pa.nulls(len(ids.at), pa.string())
    versions = np.where(_versions(parties) == _VERSIONS["C"], _VERSIONS["W"], _VERSIONS["M"])
    payloads = spliced(raw(key_of(parties).where(ids.is_present)), raw(ids))
    return written(Values.of(payloads, Fixed(40)), versions)


def _versions(parties: Values) -> Numbers | int:
    is_account = parties.kind != Named("SCAddress")
    return _VERSIONS["G"] if is_account else _ADDRESS_VERSIONS.take(parties.tags, mode="clip")


def account_columns(name: str, find: Callable[[], Values]) -> Makers:
    find = cache(find)
    return {
        name: lambda: address(find()),
        f"{name}_muxed": lambda: muxed_address(find()),
        f"{name}_muxed_id": lambda: unsigned(muxed_id_of(find())),
    }


def asset_columns(name: str, *finders: Callable[[], Values]) -> Makers:
    """Each row's asset is the first that is found. A pool's shares have only an asset type."""
    found = cache(lambda: [find() for find in finders])

    def maker(render: Render) -> Callable[[], pa.Array]:
        return lambda: first_of(*map(render, found()))

    return {name + suffix: maker(render) for suffix, render in ASSET_PARTS.items()}


def _asset_text(assets: Values, form: int, lowest_tag: int) -> pa.Array:
    is_written = (assets.tags >= lowest_tag) & (assets.tags < _POOL_SHARES)
    return writing.write(assets.data, np.where(is_written, assets.at, ABSENT), 0, form)


ASSET_PARTS: dict[str, Render] = {
    "": lambda assets: _asset_text(assets, writing.ASSET, 0),
    "_type": lambda assets: _ASSET_TYPES.take(number_array(assets.tags, assets.is_present)),
    "_code": lambda assets: _asset_text(assets, writing.ASSET_CODE, 1),
    "_issuer": lambda assets: address(assets["alphaNum4.issuer alphaNum12.issuer"]),
}
