"""Every kind of row that the decoders find in a few ledgers.

The models decode them for a layout of all columns. Its table is empty, so they list each row as missing.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from stellar_completeness.chain.networks import passphrase_of
from stellar_completeness.decoders.catalogue import current_sources
from stellar_completeness.decoders.families import family_of
from stellar_completeness.decoders.source import Source
from stellar_completeness.drafting.spellings import PART
from stellar_completeness.engines.duckdb_store import DuckDbStore
from stellar_completeness.engines.duckdb_text import NO_DOWNLOADS, identifier
from stellar_completeness.engines.duckdb_udfs import register_layout_udfs
from stellar_completeness.layouts.decoded import DecodedRows
from stellar_completeness.layouts.sql.dialects import DIALECTS
from stellar_completeness.layouts.sql.expressions import Compiler
from stellar_completeness.layouts.sql.functions import unquoted_json
from stellar_completeness.planning.lakes import OFFERED, Lake
from stellar_completeness.runs.dbt_runs import run_dbt
from stellar_completeness.runs.second_looks import PREFIX

RAW_EVENTS = "contract_events"
# These keep only the tokens of one indexer's list. `token_transfers` has the same rows for any token.
_LEFT_OUT = ("sep41_transfers", "sep41_supply")
_SQL_TYPES = {"int64": "bigint", "time": "bigint", "integer": "hugeint", "boolean": "boolean"}


@dataclass(frozen=True)
class Candidate:
    """An expression over decoded rows, with its text in each."""

    expression: str
    type: str
    tokens: list[str | None]
    distinct: frozenset[str | None]


@dataclass(eq=False)
class ChainRows:
    """One source's rows of one kind."""

    source: Source
    decoded: DecodedRows
    connection: duckdb.DuckDBPyConnection
    _known: dict[str, Candidate] = field(default_factory=dict)

    @property
    def table(self) -> str:
        return identifier(f"{self.source.name} {self.decoded.kind}")

    def __getitem__(self, expression: str) -> Candidate:
        if expression not in self._known:
            compiler = Compiler(self.decoded.dialect, self.decoded.column)
            value = compiler.compile(expression)
            texts = f"select nullif({compiler.text(value).sql}, '') from {self.table} order by rowid"
            tokens = self.connection.sql(texts).to_arrow_table().column(0).to_pylist()
            if value.type == "json":
                spelled = {token: token and unquoted_json(token) for token in set(tokens)}
                tokens = [spelled[token] or None for token in tokens]
            kind = PART if value.kind == "scval" else value.type or value.kind
            self._known[expression] = Candidate(expression, kind, tokens, frozenset(tokens))
        return self._known[expression]

    def stored(self, select: str, write_filter: str | None) -> list[tuple[Any, ...]]:
        """Run a select over the rows that a filter keeps."""
        compiler = Compiler(self.decoded.dialect, self.decoded.column)
        condition = compiler.condition(write_filter or "true").sql
        kept = f"select *, false as is_claimed from {self.table} where {condition}"
        return self.connection.sql(f"with {self.decoded.name} as materialized ({kept}) {select}").fetchall()


def lacks_fee_events(lake: Lake) -> bool:
    return "fee_events" not in OFFERED[lake.format]


def chain_rows(variables: Mapping[str, Any], lake: Lake, ledgers: Collection[int]) -> list[ChainRows]:
    passphrase = passphrase_of(variables.get("network") or lake.passphrase or "pubnet")
    kinds = {
        f"{source.name}.{kind}": (
            source,
            DecodedRows(source.name, kind, family_of(source), columns, DIALECTS["duckdb"], passphrase),
        )
        for source in current_sources()
        for kind, columns in source.row_kinds.items()
        if source.name not in _LEFT_OUT
    }
    options = {"contracts": "all", "events": "contract" if lacks_fee_events(lake) else "all", "genesis": 2}
    layout = {
        "sources": {RAW_EVENTS: options},
        "tables": {entry: _every_column(rows) for entry, (_, rows) in kinds.items()},
    }
    connection = duckdb.connect(config=NO_DOWNLOADS)
    register_layout_udfs(connection)
    found = []
    for entry, texts in _listed(variables, layout, sorted(ledgers)):
        found.append(rows := ChainRows(*kinds[entry], connection))
        cells, types = pc.split_pattern(pc.utf8_ltrim(texts, "\x1e"), "\x1f"), rows.decoded.types
        connection.register(
            "cells", pa.table({name: pc.list_element(cells, at) for at, name in enumerate(types)})
        )
        columns = ", ".join(
            f"{_typed(identifier(name), kind)} as {identifier(name)}" for name, kind in types.items()
        )
        connection.execute(f"create table {rows.table} as select {columns} from cells")
    return found


def _every_column(rows: DecodedRows) -> dict[str, Any]:
    columns = {name: {"expected": name, "served": "nothing", "type": "text"} for name in rows.types}
    return {"source": rows.source, "rows": rows.kind, "table": "empty", "columns": columns}


def _typed(cell: str, column_type: str) -> str:
    for number, code in ((2, 30), (1, 31), (0, 27)) if column_type in ("text", "string") else ():
        cell = f"replace({cell}, chr(27) || '{number}', chr({code}))"
    return f"try_cast(nullif({cell}, '') as {_SQL_TYPES.get(column_type, 'text')})"


def _listed(
    variables: Mapping[str, Any], layout: dict[str, Any], ledgers: list[int]
) -> Iterator[tuple[str, pa.Array]]:
    """Each entry that has rows, with their texts."""
    with TemporaryDirectory(prefix="stellar-init-") as folder:
        (empty := Path(folder, "empty.csv")).write_text("ledger,nothing\n")
        asked = {
            **{"served": str(empty), "layout": layout, "hash_proof": False, "range_size": 1},
            **{"from_ledger": ledgers[0], "to_ledger": ledgers[-1]},
            **{"sampled_ledgers": ledgers, "detail_ledgers": len(ledgers)},
        }
        store, command = DuckDbStore(Path(folder)), ["run", "--select", f"+{PREFIX}expected_details"]
        run_dbt(command, {**variables, **asked}, store, store.workdir, lambda _: None)
        listed = defaultdict(list)
        for row in store.query(
            f"select entry, row_text from {store.schema}.{PREFIX}expected_details "
            f"inner join {store.schema}.{PREFIX}targets using (part) "
            "order by entry, ledger_sequence, row_text"
        ):
            listed[row["entry"]].append(row["row_text"])
    return ((entry, pa.array(texts)) for entry, texts in listed.items())
