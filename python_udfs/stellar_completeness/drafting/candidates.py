"""The expressions over decoded rows that a served column may hold."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from collections.abc import Set as AbstractSet
from contextlib import suppress
from functools import lru_cache

from stellar_completeness.drafting.chain_rows import RAW_EVENTS, Candidate, ChainRows
from stellar_completeness.drafting.fields import Path, leaves
from stellar_completeness.engines.duckdb_text import text

TOPICS = [f"topics[{number}]" for number in range(4)]
MOST_PATHS = 60
# The usual other spellings, by the end of a column's name or by its type.
_BY_NAME = {
    "_index": ["{0} + 1"],
    "amount": ["abs({0})", "-{0}"],
    "_type": ["upper({0})"],
    "event_name": ["upper({0})"],
    "asset_code": ["coalesce({0}, 'XLM')", "coalesce({0}, 'native')"],
    "event_type": ["case {0} when 'system' then 0 when 'contract' then 1 when 'diagnostic' then 2 end"],
    "memo_hash": ["coalesce(encode({0}, 'base64'), memo)"],
}
_BY_TYPE = {
    "boolean": ["not {0}"],
    "asset": [
        "replace({0}, '-', ':')",
        "case when {0} = 'native' then 'XLM' else replace({0}, '-', ':') end",
    ],
}
_OF_A_BARE_ASSET = [
    "split_part({0}, '-', 1)",
    "nullif(split_part({0}, '-', 1), 'native')",
    "case when {0} = 'native' then 'XLM' else split_part({0}, '-', 1) end",
    "split_part({0}, '-', 2)",
    "case when {0} = 'native' then 'native' when length({0}) <= 61 then 'credit_alphanum4'"
    " when length({0}) > 61 then 'credit_alphanum12' end",
]


def candidates_of(rows: ChainRows, served: AbstractSet[str | None], has_json: bool) -> list[Candidate]:
    """The plainest first. Of the many parts of events, only those that hold one of the served values."""
    types = rows.decoded.types
    expressions = [name for name in types if has_json or types[name] != "json"]
    if rows.source.name == RAW_EVENTS:
        expressions += [*TOPICS, *_parts(rows, served), *_topics_by_type(rows, served)]
        expressions += _as_json(served) if has_json else ()
    for name, column_type in types.items():
        templates = [it for ending, own in _BY_NAME.items() if name.endswith(ending) for it in own]
        templates += _BY_TYPE.get(column_type, [])
        if column_type == "asset" and f"{name}_code" not in types:
            templates += _OF_A_BARE_ASSET
        if (muxed := f"{name.removesuffix('_address')}_muxed") in types:
            templates.append(f"coalesce({muxed}, {{0}})")
        is_apt = column_type != "wide_integer" and (name != "memo_hash" or "memo" in types)
        if (
            is_apt
            and rows[name].distinct != {None}
            and (column_type == "text" or not name.endswith(("_type", "_name")))
        ):
            expressions += [
                template.format(name) for template in templates if template != "-{0}" or "int" in column_type
            ]
    return [rows[expression] for expression in dict.fromkeys(expressions)]


def _parts(rows: ChainRows, served: AbstractSet[str | None]) -> list[str]:
    hits = {part: len(values & served) for part, values in _values_by_part(rows).items()}
    likeliest = sorted((part for part in hits if hits[part]), key=lambda part: -hits[part])[:MOST_PATHS]
    # A token puts a transfer's amount in a Map if the receiver is muxed.
    either = ["coalesce(data.amount, data)"] * ("data" in likeliest and "data.amount" in hits)
    return [*sorted(likeliest, key=len), *either]


def _topics_by_type(rows: ChainRows, served: AbstractSet[str | None]) -> Iterator[str]:
    """The third topic of a token's event is its receiver in a transfer, and its asset in a burn."""
    if not rows["topics[2]"].distinct.isdisjoint(served):
        yield "to_sep51_json(topics[2]) ->> 'address'"
        yield "coalesce(topics[3], to_sep51_json(topics[2]) ->> 'string')"


def _as_json(served: AbstractSet[str | None]) -> Iterator[str]:
    is_tagged = any(
        re.search(r'\{"(symbol|string|address|[iu]\d+|vec|map|bytes)": ', it or "") for it in served
    )
    for whole in ("topics", "value", *TOPICS):
        yield f"to_{'sep51' if is_tagged else 'plain'}_json({whole})"


@lru_cache(maxsize=1)
def _values_by_part(rows: ChainRows) -> dict[str, set[str]]:
    found = defaultdict(set)
    for whole in ("topics", "value"):
        for (document,) in rows.connection.sql(
            f"select distinct {whole}_json from {rows.table} order by 1"
        ).fetchall():
            with suppress(ValueError, RecursionError):
                for path, leaf in leaves(json.loads(document or "null", object_hook=_with_hex)):
                    found[_expression(whole, path)].add(leaf)
    return found


def _with_hex(members: dict[str, object]) -> object:
    is_bytes = members.get("type") == "Buffer" and isinstance(members.get("data"), list)
    with suppress(TypeError, ValueError):
        return bytes(members["data"]).hex() if is_bytes else members  # type: ignore[call-overload]
    return members


def _expression(whole: str, path: Path) -> str:
    whole, steps = whole.replace("value", "data"), list(path)
    if whole == "data" and steps and re.fullmatch(r"(?!null$|true$|false$)[a-z_]\w*", str(steps[0]), re.A):
        whole += f".{steps.pop(0)}"
    return whole + "".join(f"[{step if isinstance(step, int) else text(step)}]" for step in steps)
