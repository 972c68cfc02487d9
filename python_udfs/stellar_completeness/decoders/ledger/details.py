"""An operation's lists as JSON, in the form of Horizon's API and the spelling of jsonb."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stellar_completeness.decoders.ledger import cells
from stellar_completeness.decoders.ledger.movements import Movements
from stellar_completeness.decoders.ledger.values import Items, Values, resolved
from stellar_completeness.xdr.buffers import Offsets, list_array, number_array
from stellar_completeness.xdr.schema import Array, Named, Union

_UNCONDITIONAL, _AND, _OR, _NOT = range(4)


def path(lists: Values) -> pa.Array:
    offsets, assets = lists.items()
    return cells.only(lists.is_present, _list(offsets, _object(**_asset(assets))))


def claimants(lists: Values) -> pa.Array:
    offsets, claimant = lists.items()
    objects = _object(
        destination=_quoted(cells.address(claimant["v0.destination"])),
        predicate=_predicates(claimant["v0.predicate"]),
    )
    return cells.only(lists.is_present, _list(offsets, objects))


def parameters(arguments: Items) -> pa.Array:
    """`arguments` are SCVals."""
    offsets, values = arguments
    types = _value_types().take(number_array(values.tags))
    return _list(offsets, _object(type=_quoted(types), value=_quoted(cells.base64(values))))


def balance_changes(moved: Movements) -> pa.Array:
    digits = pc.utf8_lpad(cells.signed(moved.amounts), 8, "0")
    texts = {
        "type": moved.types(),
        "from": cells.address(moved.senders),
        "to": cells.address(moved.receivers),
        "amount": pc.utf8_replace_slice(digits, -7, -7, "."),
        "destination_muxed_id": cells.unsigned(moved.muxed_ids),
    }
    quoted = {key: _quoted(column) for key, column in texts.items()}
    return _list(moved.offsets, _object(**quoted, **_asset(moved.assets)))


def _predicates(predicates: Values) -> pa.Array:
    """One level of nesting at a time."""
    if predicates.is_empty:
        return pa.nulls(len(predicates.at), pa.string())
    tags = predicates.tags
    # An option reads as a list of at most one.
    lists = predicates.where((tags >= _AND) & (tags <= _NOT)).arms(Array(Named("ClaimPredicate"), 2))
    offsets, inner = lists.items()
    joined = pc.binary_join(list_array(offsets, _predicates(inner)), ", ")
    deadlines = predicates["absBefore"]
    moments = np.datetime_as_string(
        deadlines.numbers(8, is_signed=True)[deadlines.is_present].astype("M8[s]")
    )
    dates = pc.replace_substring_regex(pa.array(moments, pa.string()), r"^(\d{5})", r"+\1")
    dates = dates.take(number_array(deadlines.is_present.cumsum() - 1, deadlines.is_present))
    members = {
        "unconditional": cells.only(tags == _UNCONDITIONAL, "true"),
        "and": cells.only(tags == _AND, _joined("[", joined, "]")),
        "or": cells.only(tags == _OR, _joined("[", joined, "]")),
        "not": cells.only(tags == _NOT, pc.if_else(number_array(lists.tags > 0), joined, "null")),
        "abs_before": _joined('"', dates, 'Z"'),
        "abs_before_epoch": _quoted(cells.signed(deadlines)),
        "rel_before": _quoted(cells.signed(predicates["relBefore"])),
    }
    return _object(**members)


@cache
def _value_types() -> pa.Array:
    """By tag, the arm of SCVal with capitals: `NonceKey`. An arm with no value has no name."""
    union = resolved(Named("SCVal"))
    assert isinstance(union, Union)
    names = {tag: arm.name.title().replace("_", "") for tag, arm in union.arms}
    return pa.array([names.get(tag) for tag in range(max(names) + 1)])


def _asset(assets: Values) -> dict[str, pa.Array]:
    parts = {f"asset{suffix}": render(assets) for suffix, render in cells.ASSET_PARTS.items() if suffix}
    for special in '\\"':
        parts["asset_code"] = pc.replace_substring(parts["asset_code"], special, f"\\{special}")
    return {name: _quoted(column) for name, column in parts.items()}


def _object(**members: pa.Array) -> pa.Array:
    """Null members are left out. Every row must have one that is not."""
    keys = sorted(members, key=lambda key: (len(key), key))
    pairs = (_joined(f'"{key}": ', members[key]) for key in keys)
    return _joined("{", pc.binary_join_element_wise(*pairs, ", ", null_handling="skip"), "}")


def _list(offsets: Offsets, items: pa.Array) -> pa.Array:
    return _joined("[", pc.binary_join(list_array(offsets, items), ", "), "]")


def _quoted(texts: pa.Array) -> pa.Array:
    return _joined('"', texts, '"')


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
