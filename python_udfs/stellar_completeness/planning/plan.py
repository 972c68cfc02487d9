"""The UDF `plan_run`, through which the models learn what to check."""

import hashlib
import json
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa

from stellar_completeness.chain.networks import NATIVE_ASSET_CONTRACTS, name_of, passphrase_of
from stellar_completeness.decoders.catalogue import current_plugins, fingerprint, load_catalogue
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.reader import read_layout
from stellar_completeness.layouts.schema import Layout
from stellar_completeness.layouts.targets import Target, bind_targets
from stellar_completeness.planning.beside_verdict import feed_words, hubble_export
from stellar_completeness.planning.lake_files import open_lake_folder
from stellar_completeness.planning.record import recorded_rows
from stellar_completeness.planning.scope import ScopeRules, first_soroban_ledger
from stellar_completeness.planning.served_tables import served_tables, words_in
from stellar_completeness.served.files import open_served_files
from stellar_completeness.settings.accepted import read_acceptances
from stellar_completeness.settings.host_limits import require_readable
from stellar_completeness.settings.row_files import read_rows
from stellar_completeness.settings.urls import parse_url
from stellar_completeness.settings.validation import validated
from stellar_completeness.settings.variables import Registration, Settings
from stellar_completeness.udfs import UDFS

PACKAGE = Path(__file__).parents[1]


def plan_run(requests: pa.Array) -> pa.Array:
    return pa.array([json.dumps(_answer(json.loads(request))) for request in requests.to_pylist()])


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        if request["version"] != (installed := version("stellar-completeness")):
            raise UserError(
                f"The models are of release {request['version']}, but the UDFs are of {installed}. "
                "Install the same release where the UDFs run; on a server, then run "
                "`stellar-completeness install-udfs` again."
            )
        return make_plan(
            validated(Settings, request["settings"], "Settings"), request["engine"], request["schema"]
        )
    except (UserError, OSError) as error:
        return {"error": str(error)}


def make_plan(settings: Settings, engine: str, schema: str) -> dict[str, Any]:
    plugins = current_plugins()
    catalogue = load_catalogue(plugins)
    layout = read_layout(settings.layout)
    lake = _lake(settings, engine, schema) if settings.lake else {"format": ""}
    network = _network(settings, lake.get("passphrase"))
    has_served = settings.served is not None or any(table.model for table in layout.tables.values())

    registrations = read_rows(Registration, settings.registry, "Registry")
    decoder_fingerprint = _code_fingerprint(plugins)
    record = recorded_rows(
        settings, layout, registrations, network["passphrase"], decoder_fingerprint, engine
    )
    if settings.feeds is False or (settings.feeds is None and settings.sources):
        layout.feeds = {}
    for name, options in layout.sources.items():
        registrations += [Registration(source=name, contract_id=listed) for listed in options.contracts or ()]
    rules = ScopeRules(settings, layout, network["name"], lake["format"], has_served, registrations)
    scopes = rules.scopes(catalogue)
    judged = {scope.source: scope for scope in scopes if scope.set_aside_status is None}
    targets = bind_targets(layout, {name: source.row_kinds for name, source in catalogue.items()})
    targets = [target for target in targets if has_served and target.source in judged]
    if not settings.lake:
        targets = [target for target in targets if settings.hubble and target.source == "sdex"]

    listed = [{**entry.model_dump(), "reason": "registry"} for entry in registrations]
    for source in catalogue.values():
        listed += [
            {
                "source": source.name,
                "contract_id": contract,
                "role": role,
                "is_excluded": False,
                "reason": "curated",
            }
            for contract, role in source.contracts.items()
        ]
    return {
        **settings.model_dump(exclude={"layout", "registry", "sources"}),
        "version": version("stellar-completeness"),
        "decoder_fingerprint": decoder_fingerprint,
        "record": record,
        "accepted_findings": read_acceptances(settings.accepted_findings, catalogue),
        "hubble": hubble_export(settings.hubble, engine) if settings.hubble else None,
        "udfs": {udf.name: udf.description() for udf in UDFS},
        "network": network,
        "lake": lake,
        "served": _served(settings, engine, schema, layout, targets) if has_served else {},
        "layout": layout.model_dump(exclude={"tables", "sources"}),
        "has_hash_proof": settings.hash_proof and lake["format"] == "parquet",
        "sources": [asdict(scope) for scope in scopes],
        "judged": {name: asdict(scope) for name, scope in judged.items()},
        "targets": [asdict(target) for target in targets],
        "listed_contracts": listed,
    }


def _lake(settings: Settings, engine: str, schema: str) -> dict[str, Any]:
    if engine != "duckdb" and settings.lake_format != "parquet":
        return {
            "name": settings.lake,
            "schema": settings.lake,
            "format": settings.lake_format or "stellarindex",
        }
    folder = Path(settings.lake).resolve()
    require_readable(str(folder))
    views_schema = f"{schema}_lake" if engine == "duckdb" else schema
    return {"name": str(folder), "schema": views_schema, **open_lake_folder(folder)}


def _network(settings: Settings, lake_passphrase: str | None) -> dict[str, Any]:
    passphrase = passphrase_of(settings.network or lake_passphrase or "pubnet")
    name = name_of(passphrase)
    if lake_passphrase not in (None, passphrase):
        raise UserError(f"The lake is from {name_of(str(lake_passphrase))}, but --network says {name}.")
    return {
        "name": name,
        "passphrase": passphrase,
        "first_soroban_ledger": first_soroban_ledger(name),
        "foreign_contracts": {
            contract: other for other, contract in NATIVE_ASSET_CONTRACTS.items() if other != name
        },
    }


def _served(
    settings: Settings, engine: str, schema: str, layout: Layout, targets: list[Target]
) -> dict[str, Any]:
    tables = served_tables(layout, targets)
    served: dict[str, Any] = {
        "engine": engine,
        "tables": {name: asdict(table) for name, table in tables.items()},
    }
    if settings.served is None:
        return {**served, "name": "dbt models", "schema": schema}
    if "://" in settings.served:
        url = parse_url(settings.served)
        if url.engine != "postgres":
            raise UserError("Served tables in ClickHouse must be on the server that --lake names.")
        return {
            **served,
            "name": settings.served,
            "url": settings.served,
            "engine": "postgres",
            "schema": url.schema,
        }
    if engine != "duckdb":
        return {**served, "name": settings.served, "schema": settings.served}
    folder = Path(settings.served).resolve()
    require_readable(str(folder))
    words = dict.fromkeys(words_in(layout))
    wanted = {name: {**words, **feed_words(layout, name), **table.columns} for name, table in tables.items()}
    files = open_served_files(folder, wanted)
    if layout.cursor and (name := layout.cursor.table) in files:
        # The staleness view reads this file at each query. As plain text it needs none of our UDFs.
        served["cursor_file"] = open_served_files(folder, {name: dict.fromkeys(wanted[name], "text")})[name]
    return {**served, "name": str(folder), "schema": f"{schema}_served", "files": files}


def _code_fingerprint(plugins: list[str]) -> str:
    """Changes with any code whose results are kept between runs."""
    files = sorted([*(PACKAGE / "proof").glob("*.py"), *(PACKAGE / "lake").glob("*.py"), PACKAGE / "udfs.py"])
    code = b"".join(file.read_bytes() for file in files)
    return hashlib.sha256(fingerprint(plugins).encode() + code).hexdigest()[:32]
