"""One spelling for each JSON value: that of jsonb, so that Postgres needs nothing installed to give it."""

import json
from typing import Any

import pyarrow as pa


def canonical_json(documents: pa.Array) -> pa.Array:
    return pa.array([_canonical(document) for document in documents.to_pylist()], pa.string())


def _canonical(document: str | None) -> str | None:
    """Text that is not JSON stays as it is, and so differs from any value that is."""
    if document is None:
        return None
    try:
        spelled = json.dumps(json.loads(document, object_pairs_hook=_in_jsonb_order), ensure_ascii=False)
        spelled.encode()
    except (ValueError, RecursionError):
        return document
    return spelled


def _in_jsonb_order(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return dict(sorted(pairs, key=lambda pair: (len(pair[0].encode()), pair[0].encode())))
