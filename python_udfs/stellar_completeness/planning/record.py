"""The part of a run's record that is known before anything is scanned."""

import json
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from stellar_completeness.layouts.schema import Layout
from stellar_completeness.settings.variables import Registration, Settings

# These decide the findings. The others decide only whether a run passes, or what is reported beside it.
RECORDED_SETTINGS = {
    *("lake", "lake_format", "served", "sources", "from_ledger", "archive", "hash_proof", "genesis"),
    *("projected_from", "range_size", "batch_rows", "detail_ledgers", "signed_requests", "key_layout"),
}


def recorded_settings(
    settings: Settings, layout: Layout, registry: Sequence[Registration], passphrase: str
) -> dict[str, Any]:
    """With the files that they name written out. The run itself records where its window started."""
    if own := {entry: it for entry, it in layout.tables.items() if set(it.source) & set(settings.sources)}:
        layout = layout.model_copy(update={"tables": own})
    return {
        **settings.model_dump(include=RECORDED_SETTINGS - {"from_ledger"}, exclude_none=True),
        "network": passphrase,
        "trusted_hashes": [f"{anchor.ledger}:{anchor.hash}" for anchor in settings.trusted_hashes],
        "registry": [entry.model_dump(exclude_defaults=True) for entry in registry],
        "layout": layout.model_dump(exclude_unset=True, exclude={"feeds"}),
    }


def recorded_rows(
    settings: dict[str, Any], versions: dict[str, str], plugins: list[str]
) -> list[dict[str, str]]:
    versions = {name: version(name) for name in ("stellar-completeness", "stellar-sdk")} | versions
    return [
        *({"subject": "setting", "name": name, "fact": json.dumps(item)} for name, item in settings.items()),
        *({"subject": "version", "name": name, "fact": item} for name, item in versions.items()),
        *({"subject": "plugin", "name": path, "fact": ""} for path in plugins),
    ]
