"""The part of a run's record that is known before anything is scanned."""

import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from stellar_completeness.layouts.schema import Layout
from stellar_completeness.settings.variables import Registration, Settings

# These decide the findings. The other settings decide only the gate, or what is reported beside it.
RECORDED_SETTINGS = {
    "lake",
    "lake_format",
    "served",
    "sources",
    "from_ledger",
    "archive",
    "hash_proof",
    "genesis",
    "projected_from",
    "range_size",
    "batch_rows",
    "detail_ledgers",
}


def recorded_rows(
    settings: Settings,
    layout: Layout,
    registry: Sequence[Registration],
    passphrase: str,
    decoders: str,
    engine: str,
) -> list[dict[str, str]]:
    """Settings as JSON, with the files that they name written out, and the versions of what decodes."""
    folders = {"lake": settings.lake, "served": settings.served} if engine == "duckdb" else {}
    resolved = {
        **settings.model_dump(include=RECORDED_SETTINGS, exclude_none=True),
        **{
            name: str(Path(place).resolve())
            for name, place in folders.items()
            if place and "://" not in place
        },
        "network": passphrase,
        "trusted_hashes": [f"{anchor.ledger}:{anchor.hash}" for anchor in settings.trusted_hashes],
        "registry": [entry.model_dump(exclude_defaults=True) for entry in registry],
        "layout": layout.model_dump(exclude_unset=True, exclude={"feeds"}),
    }
    versions = {name: version(name) for name in ("stellar-completeness", "stellar-sdk")}
    return [
        *({"subject": "setting", "name": name, "fact": json.dumps(item)} for name, item in resolved.items()),
        *({"subject": "version", "name": name, "fact": item} for name, item in versions.items()),
        {"subject": "version", "name": "decoders", "fact": decoders},
    ]
