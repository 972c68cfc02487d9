"""The three engines with our UDFs, and tables that are filled without the code under test."""

from collections.abc import Callable
from contextlib import closing, contextmanager
from dataclasses import dataclass

import duckdb

from stellar_completeness.decoders.catalogue import load_catalogue
from stellar_completeness.decoders.families import family_of
from stellar_completeness.engines.duckdb_udfs import register_layout_udfs
from stellar_completeness.layouts.decoded import DecodedRows
from stellar_completeness.layouts.sql.dialects import DIALECTS
from stellar_completeness.served.sides import DatabaseSide

SCHEMA = "expressions"
FROM_HEX = {
    "duckdb": ("decode(unhex('{}'))", "unhex('{}')"),
    "postgres": ("convert_from(decode('{}', 'hex'), 'utf8')", "decode('{}', 'hex')"),
    "clickhouse": ("unhex('{}')", "unhex('{}')"),
}


@dataclass
class Database:
    name: str
    ask: Callable

    def create(self, table, types, rows):
        """The table also gets the column `ledger`, which numbers its rows from 1."""
        types = {"ledger": "bigint", **types}
        columns = ", ".join(f'"{name}" {kind}' for name, kind in types.items())
        selects = (
            "select " + ", ".join(map(self._cell, [number, *row], types.values()))
            for number, row in enumerate(rows, 1)
        )
        storage = " engine = Memory" * (self.name == "clickhouse")
        self.ask(f"drop table if exists {SCHEMA}.{table}")
        self.ask(f"create table {SCHEMA}.{table} ({columns}){storage}")
        self.ask(f"insert into {SCHEMA}.{table} {' union all '.join(selects)}")

    def served(self, *tables, has_udfs=True):
        dialect = DIALECTS[self.name] if has_udfs else DIALECTS[self.name].without_udfs()
        return DatabaseSide("served", dialect, self.ask, SCHEMA, {name: name for name in tables}, None)

    def decoded(self, declared, rows):
        """Rows as a protocol's decoder gives them: each value as text, in one array."""
        texts = [[[as_text(value) for value in row]] for row in rows]
        kind = "Array(Nullable(String))" if self.name == "clickhouse" else "text[]"
        self.create("decoded", {"field_values": kind}, texts)
        family = family_of(load_catalogue([])["rozo"])
        return DecodedRows("random", "test", family, declared, DIALECTS[self.name], "")

    def _cell(self, value, kind=None):
        text, raw = FROM_HEX[self.name]
        if isinstance(value, list):
            sql = f"{'array' * (self.name != 'clickhouse')}[{', '.join(map(self._cell, value))}]"
        elif isinstance(value, bytes):
            sql = raw.format(value.hex())
        else:
            sql = "null" if value is None else text.format(as_text(value).encode().hex())
        return f"cast({sql} as {kind})" if kind else sql


def as_text(value):
    return str(value).lower() if isinstance(value, int) else value


def with_decoded(rows, select):
    """The select, after the CTE that names and types the decoded columns."""
    places = [f"ledger as {name}" for name in ("ledger_sequence", "op_index", "event_index")]
    places += ["false as is_claimed", "'' as tx_hash", "'' as contract_id"]
    return f"with {rows.name} as (select {', '.join(places + rows.fields())} from {SCHEMA}.decoded)\n{select}"


@contextmanager
def opened(name, fixture):
    if name == "clickhouse":
        import clickhouse_connect

        from servers.clickhouse import PASSWORD
        from stellar_completeness.engines.clickhouse_store import SETTINGS

        port = fixture("clickhouse").port
        connection = clickhouse_connect.get_client(host="127.0.0.1", port=port, password=PASSWORD)
    else:
        connection = duckdb.connect() if name == "duckdb" else fixture("postgres").connect("lake")

    def ask(statement):
        if name == "clickhouse":
            return [list(row) for row in connection.query(statement, settings=SETTINGS).result_rows]
        result = connection.execute(statement)
        return [list(row) for row in result.fetchall()] if result.description else []

    with closing(connection):
        if name == "duckdb":
            register_layout_udfs(connection)
        ask(f"create {'database' if name == 'clickhouse' else 'schema'} if not exists {SCHEMA}")
        if name != "clickhouse":
            ask("set timezone = 'UTC'")
        yield Database(name, ask)
