"""The UDFs that compiled layouts call, for what SQL cannot do exactly or alike on every engine."""

import json
import operator
import re
from base64 import b32decode, b64encode
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from stellar_completeness.chain.assets import asset_contract
from stellar_completeness.chain.strkeys import raw_key
from stellar_completeness.chain.text import ANY_ESCAPE, NUL, lossless, raw_bytes

# For `value_at`, the first step into the Vec of an event's topics. It only marks them as a list.
TOPICS = -1
_REPLACEMENT = "\ufffd"
_NUL_IN_JSON = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")


def _divided(one: int, other: int) -> int | None:
    return abs(one) // abs(other) * (1 if (one < 0) == (other < 0) else -1) if other else None


_OPERATIONS: dict[str, Callable[[int, int], int | None]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "div": _divided},
    "%": lambda one, other: one - other * (_divided(one, other) or 0) if other else None,
    "compare": lambda one, other: (one > other) - (one < other),
}


def calculate(sign: pa.Array, left: pa.Array, right: pa.Array) -> pa.Array:
    results = (
        None if one is None or other is None else _OPERATIONS[name](int(one), int(other))
        for name, one, other in zip(sign.to_pylist(), left.to_pylist(), right.to_pylist(), strict=True)
    )
    return pa.array([None if result is None else str(result) for result in results], pa.string())


def convert(conversion: pa.Array, text: pa.Array) -> pa.Array:
    """Every row has the same conversion."""
    name, _, argument = conversion[0].as_py().partition(":") if len(text) else ("utf8", "", "")
    if name in _OF_ESCAPES and not pc.any(pc.match_substring_regex(text, ANY_ESCAPE)).as_py():
        return text
    if name == "scaled":
        return _scaled(text, int(argument))
    return _for_each_distinct(text, (_OF_ESCAPES | _CONVERSIONS)[name])


def own_asset(passphrase: pa.Array, contract_id: pa.Array, name: pa.Array) -> pa.Array:
    """`native` or `CODE-ISSUER`, if the contract is that asset's own."""
    claims = pc.binary_join_element_wise(contract_id, name, "")
    return _for_each_distinct(claims, lambda claim: _own_asset(claim, passphrase[0].as_py()))


def _for_each_distinct(text: pa.Array, function: Callable[[str], str | None]) -> pa.Array:
    encoded = text.dictionary_encode()
    return pa.array(map(function, encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)


@lru_cache(maxsize=2**16)
def _own_asset(claim: str, passphrase: str) -> str | None:
    contract_id, name = claim[:56], claim[56:]
    asset = asset_contract(name.encode(), passphrase)
    return name.replace(":", "-") if asset and asset.contract_id == raw_key(contract_id, "C") else None


def _scaled(digits: pa.Array, decimals: int) -> pa.Array:
    """A whole number of the smallest unit as a decimal, with no zeros at its end. Other text is marked."""
    is_number = pc.match_substring_regex(digits, "^-?[0-9]+$")
    padded = pc.ascii_lpad(pc.ascii_ltrim(pc.if_else(is_number, digits, ""), "-"), decimals + 1, "0")
    pointed = pc.binary_replace_slice(padded, -decimals, -decimals, ".")
    sign = pc.if_else(pc.starts_with(digits, "-"), "-", "")
    number = pc.binary_join_element_wise(sign, pc.ascii_rtrim(pc.ascii_rtrim(pointed, "0"), "."), "")
    return pc.if_else(is_number, number, pc.binary_join_element_wise("!", digits, ""))


def _hex_as_base64(text: str) -> str:
    """A part of a contract's value may be of any type."""
    return b64encode(bytes.fromhex(text)).decode() if re.fullmatch("([0-9a-f]{2})*", text) else f"!{text}"


def _strkey_bytes(strkey: str) -> bytes:
    """Its version byte and key. Text that is no strkey gives its own bytes."""
    try:
        return b32decode(strkey + "=" * (-len(strkey) % 8))[:-2]
    except ValueError:
        return b"\xff" + strkey.encode()


def canonical_json(document: str, nul: str = NUL) -> str:
    """As jsonb prints it, so that Postgres needs nothing installed. Other text differs from any JSON."""
    try:
        value = json.loads(document, object_pairs_hook=_in_jsonb_order, parse_float=_exact_float)
        spelled = json.dumps(value, ensure_ascii=False)
        spelled.encode()
    except (ValueError, RecursionError):
        return document
    if "\\u0000" not in spelled or (replaced := _NUL_IN_JSON.sub(rf"\1{nul}", spelled)) == spelled:
        return spelled
    return canonical_json(replaced, nul)


def unquoted_json(document: str) -> str | None:
    """As a cell of a JSON file is read: a string without its quotes, and null as no value."""
    spelled = canonical_json(document)
    with suppress(ValueError):
        if spelled.startswith('"'):
            return unquoted_json(json.loads(spelled).encode().decode())
    return None if spelled == "null" else spelled.replace("\0", NUL)


def _in_jsonb_order(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return dict(sorted(pairs, key=lambda pair: (len(pair[0].encode()), pair[0].encode())))


def _exact_float(digits: str) -> float:
    if Decimal(digits) != Decimal(repr(float(digits))):
        raise ValueError(digits)
    return float(digits)


# These change only text that holds an escape of chain.text.
_OF_ESCAPES: dict[str, Callable[[str], str]] = {
    "utf8": lambda text: raw_bytes(text).decode(errors="replace").replace("\0", NUL),
    "utf8_without_nul": lambda text: raw_bytes(text).decode(errors="replace").replace("\0", _REPLACEMENT),
    "go_utf8": lambda text: lossless(
        re.sub("[\udc80-\udcff]", _REPLACEMENT, raw_bytes(text).decode(errors="surrogateescape")).encode()
    ),
    "without_nul": lambda text: text.replace(NUL, ""),
}
_CONVERSIONS: dict[str, Callable[[str], str | None]] = {
    "text_as_hex": lambda text: raw_bytes(text).hex(),
    "hex_as_base64": _hex_as_base64,
    "key": lambda text: _strkey_bytes(text)[1:].hex(),
    "versioned_key": lambda text: _strkey_bytes(text).hex(),
    "canonical_json": canonical_json,
    "unquoted_json": unquoted_json,
    "jsonb": lambda text: canonical_json(text, _REPLACEMENT),
}
