"""What a run was told, as the rows of its first models."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from secrets import token_hex
from typing import Any

import pyarrow as pa

from stellar_completeness.chain.networks import NATIVE_ASSET_CONTRACTS, name_of
from stellar_completeness.decoders.catalogue import curated_contracts
from stellar_completeness.layouts.schema import Layout
from stellar_completeness.planning.comparisons import Comparisons, Engine
from stellar_completeness.planning.lakes import Lake
from stellar_completeness.planning.literals import select_of_row, select_of_rows
from stellar_completeness.planning.scope import SOURCE_COLUMNS, Declared, first_soroban_ledger
from stellar_completeness.served.sides import ServedSide
from stellar_completeness.settings.variables import Registration, Settings

# The settings that macros read. Models read theirs from the model `settings`.
PLACED_SETTINGS = {
    *("range_size", "batch_rows", "from_ledger", "to_ledger", "archive", "is_following", "look_at"),
    *("max_verdict_age_minutes", "max_cursor_silence_minutes", "max_cursor_distance_ledgers"),
}
EVIDENCE = ("linked", "counted", "hashed", "anchored")
_ROW_KINDS = {"missing_row", "surplus_row", "changed_row", "unplaceable_row"}
_TARGET_COLUMNS: dict[str, type] = {
    **dict.fromkeys(
        (
            "source",
            "entry",
            "served_table",
            "row_kind",
            "part",
            "part_key",
            "table_part",
            "key_columns",
            "typed_columns",
        ),
        str,
    ),
    **dict.fromkeys(("compared_columns", "uncompared_columns", "served_filter", "write_filter"), str),
    **dict.fromkeys(
        ("is_placed_by_time", "is_table_placed_by_time", "is_whole_table", "has_source_column"), bool
    ),
}
_ACCEPTANCE_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("entry_number", "first_ledger", "last_ledger", "allowed_count"), int),
    **dict.fromkeys(("source", "target", "kind", "reason", "expires"), str),
}
_LISTED_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("source", "contract_id", "role", "token_0", "token_1", "reason"), str),
    "is_excluded": bool,
}


def list_curated_contracts(network: pa.Array) -> pa.Array:
    kind = pa.struct(dict.fromkeys(("source", "contract_id", "role"), pa.string()))
    return pa.array(
        [curated_contracts() if name == "pubnet" else [] for name in network.to_pylist()], pa.list_(kind)
    )


def new_secret(nothing: pa.Array) -> pa.Array:
    return pa.array([token_hex(16) for _ in nothing], pa.string())


@dataclass
class Run:
    settings: Settings
    lake: Lake
    side: ServedSide | None
    layout: Layout
    passphrase: str
    declared: Mapping[str, Declared]
    compared: Comparisons

    @property
    def has_hash_proof(self) -> bool:
        return self.settings.hash_proof and not self.lake.is_staged_in_sql

    def selects(
        self,
        engine: Engine,
        registry: Sequence[Registration],
        acceptances: Sequence[dict[str, Any]],
        facts: list[dict[str, str]],
        keys: Mapping[str, str],
    ) -> dict[str, str]:
        targets, look_at = self.compared.targets, self.settings.look_at
        entries = (entry for entry in acceptances if not entry["is_expired"])
        listed = [entry.model_dump() | {"reason": "registry"} for entry in registry] + [
            {"source": name, "contract_id": contract, "role": role, "is_excluded": False, "reason": "curated"}
            for name, declared in self.declared.items()
            for contract, role in declared.source.contracts.items()
        ]
        tables: dict[str, tuple[Mapping[str, type], Sequence[Mapping[str, Any]]]] = {
            "sources": (SOURCE_COLUMNS, [declared.row for declared in self.declared.values()]),
            "targets": (_TARGET_COLUMNS, [*map(_target_row, targets)]),
            "columns": (
                {"compared_part": str, "column_number": int, "column_name": str, "column_type": str},
                [
                    {
                        "compared_part": target["part"],
                        "column_number": number,
                        "column_name": it["name"],
                        "column_type": it["type"],
                    }
                    for target in targets
                    for number, it in enumerate(target["columns"], 1)
                    if not it["is_key"]
                ],
            ),
            "acceptances": (
                _ACCEPTANCE_COLUMNS,
                [
                    entry
                    | {"entry_number": number, "allowed_count": entry["count"], "target": entry["table"]}
                    for number, entry in enumerate(entries, 1)
                ],
            ),
            "trusted_hashes": (
                {"ledger": int, "hash": str},
                [it.model_dump() for it in self.settings.trusted_hashes],
            ),
            "listed_contracts": (_LISTED_COLUMNS, listed),
            "lake_witnesses": (
                {"witness": str, "first_ledger": int, "last_ledger": int, "closed_at": int},
                self.lake.witnesses,
            ),
            "record": ({"subject": str, "name": str, "fact": str}, facts),
            "source_names": ({"source": str}, [{"source": name} for name in self.declared]),
            "look": (
                {"look_ledger": int, "lists_every_ledger": bool},
                [
                    {
                        "look_ledger": None if look_at == "all" else look_at,
                        "lists_every_ledger": look_at == "all",
                    }
                ],
            ),
        }
        selects = {name: select_of_rows(engine.dialect, *table) for name, table in tables.items()}
        return selects | {
            "settings": select_of_row(
                engine.dialect, self._settings_row(engine, keys, {it["kind"] for it in acceptances})
            )
        }

    def _settings_row(
        self, engine: Engine, keys: Mapping[str, str], accepted_kinds: set[str]
    ) -> dict[str, tuple[type, Any]]:
        settings, network = self.settings, name_of(self.passphrase)
        compiled = [declared for declared in self.declared.values() if declared.row["is_compiled"]]
        genesis = {it.source.name: int(str(it.row["declared_genesis"])) for it in compiled}
        has_gate = [it.source.name for it in compiled if it.row["has_gate"]]
        is_timed = any(target["placed_by"] == "closed_at" for target in self.compared.targets)
        has_log = bool(self.compared.controls.get("ingest_log")) and self.lake.format != "ingest_log"
        is_postgres = self.side is not None and self.side.dialect.name == "postgres"
        required = settings.require_evidence
        return {
            "lake": (str, engine.address + self.lake.name),
            "served": (str, self.side and self.side.name),
            "network": (str, network),
            "passphrase": (str, self.passphrase),
            "layout": (str, self.side and self.layout.name),
            "archive": (str, settings.archive),
            "ingest_log": (str, self.layout.ingest_log if has_log else None),
            "native_contract_id": (str, NATIVE_ASSET_CONTRACTS.get(network)),
            "given_from_ledger": (int, settings.from_ledger),
            "given_to_ledger": (int, settings.to_ledger if isinstance(settings.to_ledger, int) else None),
            "ends_with_lake": (bool, settings.to_ledger == "lake"),
            "given_settle_count": (int, settings.settle_ledgers),
            "last_count": (int, settings.last_ledgers),
            "since_time": (int, settings.since_time),
            "is_following": (bool, settings.is_following),
            "lowest_genesis": (int, min(genesis.values(), default=None)),
            "lowest_gated_genesis": (int, min((genesis[name] for name in has_gate), default=None)),
            "first_soroban_ledger": (int, first_soroban_ledger(network)),
            "highest_trusted_ledger": (int, max((it.ledger for it in settings.trusted_hashes), default=0)),
            "lowest_trusted_ledger": (int, min((it.ledger for it in settings.trusted_hashes), default=None)),
            "has_factories": (bool, any(it.source.factory_roles for it in compiled)),
            "has_raised_genesis": (
                bool,
                any(it.row["catalogue_genesis"] != genesis[it.source.name] for it in compiled),
            ),
            "reads_events": (bool, any("events" in it.needs for it in compiled)),
            "is_remote": (bool, self.lake.is_remote),
            "has_hash_proof": (bool, self.has_hash_proof),
            "keeps_every_header": (bool, bool(settings.archive) or is_timed or has_log),
            "range_size": (int, settings.range_size),
            # Digests need little memory, except that they would hold a Postgres snapshot for long.
            "served_batch_rows": (int, settings.batch_rows * (1 if is_postgres else 8)),
            "detail_ledgers": (int, settings.detail_ledgers),
            "required_evidence": (str, required and ",".join(EVIDENCE[EVIDENCE.index(required) :])),
            "excuses_accepted": (bool, settings.fail_on == "new"),
            "excuses_lost_events": (bool, settings.fail_on == "new" and bool(accepted_kinds - _ROW_KINDS)),
            "clears_open_findings": (bool, settings.clear_open_findings),
            **{name: (str, key) for name, key in keys.items()},
        }


def _target_row(target: dict[str, Any]) -> dict[str, Any]:
    columns = target["columns"]
    return target | {
        "served_table": target["table"],
        "served_filter": target["filter"],
        "is_placed_by_time": target["placed_by"] == "closed_at",
        # A table with no key names a row by all of its values.
        "key_columns": json.dumps(
            [(it["name"], it["type"]) for it in [it for it in columns if it["is_key"]] or columns]
        ),
        "typed_columns": json.dumps([(it["name"], it["type"]) for it in columns]),
        "compared_columns": ", ".join(column["name"] for column in columns),
        "uncompared_columns": ", ".join(target["not_compared"]),
    }
