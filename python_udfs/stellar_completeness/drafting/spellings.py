"""The ways in which a served column may spell a value of the chain.

Each turns cells into the chain's own text. They are loose, since they only propose what to compare.
"""

import json
import re
from base64 import b32decode, b32encode, b64decode, b64encode
from binascii import crc_hqx
from collections.abc import Callable, Collection, Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Context, Decimal
from functools import partial
from typing import Any

from stellar_completeness.drafting.fields import Field
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.places import PER_SECOND
from stellar_completeness.layouts.schema import Unit
from stellar_completeness.layouts.sql.functions import unquoted_json
from stellar_completeness.served.cells import BOOLEANS, NULL_SPELLINGS, read_cell

# The type of a part of a contract's value, which may be anything.
PART = "scval"
NUMBERS = ("integer", "wide_integer", "int64", PART)
TEXTS = ("text", "string", "address", "asset", "xdr", "hash", "hex", PART)
MOST_DECIMALS, FLOAT_DIGITS = 18, 15
_EXACT = Context(prec=200)
_SECONDS = range(1_400_000_000, 4_000_000_000)
# The first byte of an account's strkey, a contract's and a pool's.
_VERSIONS = (b"\x30", b"\x10", b"\x58")


@dataclass(frozen=True, eq=False)
class Spelling:
    types: Collection[str]  # of the chain's values that it can spell
    read: Callable[[str], str | None]  # gives '' for no value, and None for a cell that is not so spelled
    options: dict[str, Any] = field(default_factory=dict)  # of a column in a layout
    template: str = "{}"

    def tokens(self, cells: Collection[str | None]) -> list[str | None]:
        read = {cell: self._token(cell) for cell in set(cells)}
        return [read[cell] for cell in cells]

    def _token(self, cell: str | None) -> str | None:
        token = "" if cell is None or cell in NULL_SPELLINGS else self.read(cell)
        return f"\0{cell}" if token is None else token or None


def spellings_of(served: Field, addresses: Container[str], can_compare_json: bool) -> Iterator[Spelling]:
    """The plainest first. `addresses` tells which kind of address a bare key is."""
    unit, filled = unit_of(served), [cell for cell in served.cells if cell]
    stated = {"unit": unit} if unit and served.storage != "timestamp" else {}
    yield Spelling(["time"], partial(milliseconds, unit=unit), stated)
    if served.storage == "timestamp" or not unit:
        in_seconds = partial(_seconds, unit=unit)
        yield Spelling(NUMBERS, in_seconds, {"type": "time"}, "({}) * 1000")
    if served.storage == "timestamp":
        return
    yield Spelling(["boolean", PART], lambda cell: BOOLEANS.get(cell.strip().lower()), {"type": "boolean"})
    yield from _numbers(served, filled)
    yield Spelling(TEXTS, str)
    yield Spelling(["hash", "hex", PART], _hex, {"type": "hex"})
    yield Spelling(["hash"], _base64_as_hex)
    yield Spelling(["hex", PART], _base64_as_hex, {"type": "hex", "encoding": "base64"})
    yield Spelling(["xdr"], lambda cell: ((raw := _bytes(cell)) and b64encode(raw).decode()) or None)
    yield Spelling(
        ["address", "string", "hash"], lambda cell: (_bytes(cell) or b"\xff").decode(errors="replace")
    )
    for encoding in ("key", "versioned_key"):
        as_strkey = partial(_strkey, is_versioned=encoding != "key", addresses=addresses)
        yield Spelling(["address", "text", PART], as_strkey, {"type": "address", "encoding": encoding})
    yield Spelling(["array"], _elements)
    is_json = served.storage == "json" or any(cell[0] in '[{"' for cell in filled)
    # Where JSON cannot be compared, its text can, if that has no spaces of its own.
    if is_json and (can_compare_json or not any(re.search(r'[\]}"][,:]\s', cell) for cell in filled)):
        yield Spelling(
            ["json"], lambda cell: unquoted_json(cell) or "", {} if can_compare_json else {"type": "text"}
        )


def whole_number(cell: str, decimals: int = 0, is_rounded: bool = False) -> str | None:
    """A leading zero marks an id."""
    if not decimals and re.fullmatch("0|-?[1-9][0-9]*", cell):
        return cell
    with suppress(UserError):
        if (
            len(cell) < 100
            and not re.match("0[0-9]", cell)
            and (digits := read_cell("decimal", cell, ",", ""))
        ):
            scaled = Decimal(digits).scaleb(decimals, _EXACT)
            return str(round(scaled)) if is_rounded or scaled == round(scaled) else None
    return None


def unit_of(served: Field) -> Unit | None:
    """If it holds times since 1970."""
    if served.storage == "timestamp":
        return "us"
    numbers = sorted(int(whole_number(cell) or 0) for cell in [cell for cell in served.cells if cell][:9])
    units = (
        unit
        for unit, scale in PER_SECOND.items()
        if numbers and numbers[len(numbers) // 2] // scale in _SECONDS
    )
    return next(units, None)


def milliseconds(cell: str, unit: Unit | None) -> str | None:
    if unit:
        number = whole_number(cell)
        return number and str(int(number) * 1000 // PER_SECOND[unit])
    with suppress(UserError):
        if len(cell) < 80 and (spelled := read_cell("time", cell, ",", "")):
            moment = datetime.fromisoformat(spelled)
            return str(round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000))
    return None


def _seconds(cell: str, unit: Unit | None) -> str | None:
    return (whole := milliseconds(cell, unit)) and whole.removesuffix("000")


def _numbers(served: Field, filled: list[str]) -> Iterator[Spelling]:
    has_fractions = any(whole_number(cell) is None and whole_number(cell, 0, True) for cell in filled[:200])
    # A float that was written as text shows in its many digits.
    is_float = served.storage == "float" or (
        has_fractions and any(len(re.sub(r"\D", "", cell).strip("0")) > FLOAT_DIGITS for cell in filled)
    )
    for decimals in range(MOST_DECIMALS + 1) if has_fractions else (0, 7):
        scale = {"decimals": decimals} if decimals else {}
        if served.storage != "float":
            yield Spelling(NUMBERS, partial(whole_number, decimals=decimals), {"type": "integer", **scale})
        if is_float:
            rounded = partial(whole_number, decimals=decimals, is_rounded=bool(decimals))
            yield Spelling(NUMBERS, rounded, {"type": "float", **scale})
    if "0" in filled and served.storage != "float":
        yield Spelling(
            NUMBERS, lambda cell: "" if cell == "0" else whole_number(cell), {"type": "integer", "empty": 0}
        )


def _hex(cell: str) -> str | None:
    digits = re.fullmatch(r"(?:\\x|0x)?((?:[0-9a-f]{2})+)", cell.strip().lower())
    return digits and digits[1]


def _bytes(cell: str) -> bytes | None:
    return bytes.fromhex(digits) if cell.startswith("\\x") and (digits := _hex(cell)) else None


def _base64_as_hex(cell: str) -> str | None:
    with suppress(ValueError):
        return b64decode(cell, validate=True).hex()
    return None


def _strkey(cell: str, is_versioned: bool, addresses: Container[str]) -> str | None:
    raw = bytes.fromhex(_hex(cell) or "")
    if len(raw) != 32 + is_versioned:
        return None
    keys = [raw] if is_versioned else [version + raw for version in _VERSIONS]
    return max(map(_encoded, keys), key=lambda strkey: strkey in addresses)


def as_contract(strkey: str) -> str:
    """A bare key that the sample did not show was taken for an account's."""
    return _encoded(_VERSIONS[1] + b32decode(strkey)[1:-2])


def _encoded(versioned_key: bytes) -> str:
    return b32encode(versioned_key + crc_hqx(versioned_key, 0).to_bytes(2, "little")).decode()


def _elements(cell: str) -> str | None:
    with suppress(ValueError, RecursionError):
        if isinstance(elements := json.loads(cell), list):
            return ",".join(map(str, elements))
    return re.sub(r"""[\[\]{}"' ]""", "", cell)
