"""The UDF `plan_run`, through which the models learn what to check.

dbt can neither read a file nor import Python. So it sends its vars here, and gets back the SQL that follows
from them. Where the plan needs to know something of dbt's own database, it answers with questions instead,
and is asked again with their answers.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa

from stellar_completeness.chain.networks import NATIVE_ASSET_CONTRACTS, name_of, passphrase_of
from stellar_completeness.decoders.catalogue import current_plugins, load_catalogue
from stellar_completeness.decoders.families import Family
from stellar_completeness.decoders.fingerprint import fingerprint
from stellar_completeness.engines.introspection import check_server
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.reader import read_layout
from stellar_completeness.layouts.sql.dialects import DIALECTS, wrapped
from stellar_completeness.planning import selects
from stellar_completeness.planning.comparisons import Comparisons, Engine, bind, hubble_export, open_side
from stellar_completeness.planning.lakes import OFFERED, Lake, open_lake
from stellar_completeness.planning.record import recorded_rows, recorded_settings
from stellar_completeness.planning.scope import Declarations, Declared
from stellar_completeness.served.sides import ServedSide
from stellar_completeness.settings.accepted import read_acceptances
from stellar_completeness.settings.dbt_vars import Question, settings_of
from stellar_completeness.settings.hidden import hide
from stellar_completeness.settings.row_files import read_rows
from stellar_completeness.settings.variables import Registration, Settings
from stellar_completeness.udfs import UDFS


def plan_run(requests: pa.Array) -> pa.Array:
    return pa.array([json.dumps(_answer(json.loads(request))) for request in requests.to_pylist()])


def _answer(request: dict[str, Any]) -> Any:
    def ask(statement: str) -> Any:
        if statement not in request["answers"]:
            raise Question({"select": statement})
        return request["answers"][statement]

    try:
        if request["version"] != (installed := version("stellar-completeness")):
            raise UserError(
                f"The models are of release {request['version']}, but the UDFs are of {installed}. "
                "Install the same release where the UDFs run; on a server, then run "
                "`stellar-completeness install-udfs` again."
            )
        engine = Engine(
            DIALECTS[request["engine"]], ask, request["schema"], request["address"], request["models"]
        )
        return {"plan": make_plan(settings_of(request), engine, request["purpose"], request["versions"])}
    except Question as question:
        return question.args[0]
    except (UserError, OSError) as error:
        return {"error": str(error)}


def make_plan(settings: Settings, engine: Engine, purpose: str, versions: dict[str, str]) -> dict[str, Any]:
    """`purpose` is `verdict`, `side_check`, which needs no lake, or `compile`, which needs no data at all."""
    dialect, plugins = engine.dialect, current_plugins()
    check_server(dialect, engine.ask)
    catalogue, layout = load_catalogue(plugins), read_layout(settings.layout)
    registry = read_rows(Registration, settings.registry, "Registry")
    for entry, table in layout.tables.items():
        if table.model and table.model not in engine.models and purpose != "compile":
            raise UserError(
                f"Layout {layout.name}, at tables.{entry}.model: there is no dbt model {table.model!r}. "
                "Write the layout in the vars of the project that has that model, or use `table`."
            )
    has_served = settings.served is not None or any(table.model for table in layout.tables.values())
    lake, side = _inputs(settings, engine, purpose, layout if has_served else None)
    passphrase = passphrase_of(settings.network or lake.passphrase or "pubnet")
    network = name_of(passphrase)

    if settings.archive:
        is_url = "://" in settings.archive
        settings.archive = (
            hide("archive", settings.archive) if is_url else str(Path(settings.archive).resolve())
        )
    places = {"lake": lake.name, "served": side.place or settings.served if side else None}
    recorded = recorded_settings(settings.model_copy(update=places), layout, registry, passphrase)
    if settings.feeds is False or (settings.feeds is None and settings.sources):
        layout.feeds = {}
    for name, options in layout.sources.items():
        listed = options.contracts if isinstance(options.contracts, list) else ()
        registry += [Registration(source=name, contract_id=contract) for contract in listed]

    declared = Declarations(settings, layout, network, OFFERED[lake.format], has_served, registry).of(
        catalogue
    )
    for name, source in declared.items():
        if purpose == "side_check" and not (settings.hubble and name == "sdex"):
            source.row["is_compiled"] = False
    compared = bind(layout, declared, side, dialect, passphrase) if side else Comparisons()
    compiled = [source for source in declared.values() if source.row["is_compiled"]]
    absent = [
        f"{it.row['absent_tables']} (for {name})"
        for name, it in declared.items()
        if it.row.get("absent_tables")
    ]
    if side and absent and not compiled:
        raise UserError(
            f"{side.name} has no table {', '.join(absent[:5])}{' and more' * (len(absent) > 5)}. "
            "Add what is absent (an empty table will do), or check --layout and --source."
        )

    code = fingerprint(plugins)
    needs = sorted({need for source in compiled for need in source.needs})
    positions = {column for rows in compared.rows for column in rows.used_positions}
    staging = {
        "needs": needs,
        "reads_classic_events": any(source.source.needs_classic_events for source in compiled),
        "reads_transaction_order": bool(
            positions & {"tx_index", "event_id", "transaction_id", "operation_id"}
        ),
        "reads_changed_keys": "changed_keys" in needs and bool(compared.targets),
    }
    if staging["reads_transaction_order"] and lake.format == "ingest_log":
        raise UserError(
            "The layout needs the order of transactions, which soroban_events lacks. Use a full lake."
        )
    run = selects.Run(settings, lake, side, layout, passphrase, declared, compared)
    acceptances = read_acceptances(settings.accepted_findings, catalogue)
    facts = recorded_rows(recorded, {**versions, "decoders": code}, plugins)
    deciding = settings.model_dump(mode="json", exclude={"lake", "served", "layout", "registry", "look_at"})
    keys = {
        "staging_key": _key(lake.name, lake.format, staging if lake.is_staged_in_sql else needs),
        "inputs_key": _key(code, recorded, deciding, acceptances, side and side.change_key),
    }
    is_read = purpose != "compile"
    hubble = (
        hubble_export(settings, engine, side, compared.targets)
        if settings.hubble and side and is_read
        else None
    )
    for readings in (compared.targets, [hubble] if hubble else [], *compared.controls.values()):
        for reading in readings if isinstance(readings, list) else ():
            reading["file_tables"] = wrapped(
                dialect.text(json.dumps(reading["file_tables"])), 16 * " "
            ).strip()
    return {
        **settings.model_dump(include=selects.PLACED_SETTINGS),
        "purpose": purpose,
        "since_time": settings.since_time,
        "code_key": _key(code, versions["engine_release"]),
        "inputs_key": keys["inputs_key"],
        "passphrase": passphrase,
        "foreign_contracts": {it: other for other, it in NATIVE_ASSET_CONTRACTS.items() if other != network},
        **staging,
        "has_hash_proof": run.has_hash_proof,
        "lake": asdict(lake) | {"is_staged_in_sql": lake.is_staged_in_sql},
        "served": {"place": side.place, "engine": side.dialect.name, "has_checks": side.has_checks}
        if side
        else {},
        "controls": compared.controls,
        "hubble": hubble,
        "targets": compared.targets,
        "families": [
            _family(family, compared, declared) for family in {rows.family: None for rows in compared.rows}
        ],
        "decoded": [
            {
                **{"name": rows.name, "source": rows.source, "kind": rows.kind},
                "decoded": f"decoded_{rows.family.name}" if rows.family.udf else "decoded_rows",
                "positions": rows.used_positions,
                "fields": [wrapped(field, "        ") for field in rows.fields()],
            }
            for rows in compared.rows
        ],
        "expired_acceptances": [entry for entry in acceptances if entry["is_expired"]],
        "selects": run.selects(engine, registry, acceptances, facts, keys),
    }


def _family(family: Family, compared: Comparisons, declared: Mapping[str, Declared]) -> dict[str, Any]:
    """A decoder of its own is asked only for the columns that are read."""
    rows = next(rows for rows in compared.rows if rows.family == family)
    return asdict(family) | {
        "row_kind": rows.kind,
        "has_open_source": any(declared[it.source].row["takes_all_contracts"] for it in compared.rows),
        "arguments": [name for udf in UDFS if udf.name == family.udf for name in udf.arguments],
        "columns": [*map(rows.dialect.name_of, rows.used_fields)],
        "wanted_columns": wrapped(rows.dialect.text(",".join(rows.used_fields)), "        ").strip(),
    }


def _inputs(settings: Settings, engine: Engine, purpose: str, layout: Any) -> tuple[Lake, ServedSide | None]:
    """To compile, what cannot be opened is taken on trust."""
    on_trust = Lake(
        settings.lake,
        settings.lake_format or ("parquet" if engine.dialect.name == "duckdb" else "stellarindex"),
    )
    side = None
    if layout:
        try:
            side = open_side(settings.served, engine, layout, [settings.hubble] if settings.hubble else [])
        except (UserError, OSError):
            if purpose != "compile":
                raise
        if purpose == "compile" and (side is None or side.is_empty):
            side = ServedSide(settings.served or "dbt models", engine.dialect)
    try:
        is_wanted = (
            settings.lake
            and purpose != "side_check"
            and not (purpose == "compile" and "://" in settings.lake)
        )
        return open_lake(settings, engine.dialect, engine.ask) if is_wanted else on_trust, side
    except (UserError, OSError):
        if purpose != "compile":
            raise
        return on_trust, side


def _key(*parts: object) -> str:
    return sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]
