"""The served tables that are not compared: registries, the ingest cursor and log, and off-chain feeds.

Each is read only if it is there.
"""

from typing import Any

from stellar_completeness.layouts.readings import Reading, at
from stellar_completeness.layouts.schema import Feeds, Layout
from stellar_completeness.layouts.sql import texts
from stellar_completeness.layouts.sql.values import INT64, Value
from stellar_completeness.served.sides import FileSide, ServedSide

Columns = dict[str, tuple[str | None, str]]
_LOG_COLUMNS: Columns = {
    "ledger_sequence": ("ledger_seq", "integer"),
    "ledger_hash": ("ledger_hash", "hash"),
    "event_count": ("soroban_event_count", "integer"),
}


def table_names(layout: Layout) -> list[str]:
    single = (layout.cursor.table if layout.cursor else None, layout.ingest_log)
    return [*layout.registries, *filter(None, single), *(feeds.table for feeds in layout.feeds.values())]


class Control:
    def __init__(
        self, side: ServedSide, table: str, where: str, columns: Columns, condition: str | None
    ) -> None:
        """Each column is an expression, and `text`, `integer`, `whole` (of any size), `hash` or `time`."""
        read_as = {"hash": "text", "whole": "integer"}
        expressions = {name: (text, read_as.get(kind, kind)) for name, (text, kind) in columns.items()}
        self.reading = Reading(side, table, where, {**expressions, "filter": (condition, None)})
        self.columns = columns

    def compiled(self, part: str, relation: str = "") -> dict[str, Any]:
        selected = {}
        for name, (text, kind) in self.columns.items():
            with at(f"{self.reading.where}.{name}"):
                selected[self.reading.side.dialect.name_of(name)] = self._sql(text or "null", kind)
        select = self.reading.select(selected, "filter", relation)
        return {"part": part, "sql": select, "file_tables": self.reading.kinds}

    def _sql(self, text: str, kind: str) -> str:
        """A time is given in seconds."""
        compiler, value = self.reading.compiler, self.reading.value(text)
        if kind == "time" and value.kind not in ("integer", "null"):
            time = Value(texts.microseconds(compiler, value), "integer", INT64)
            value = compiler.calculated("div", time, compiler.literal(10**6))
        if kind == "whole":
            return compiler.text(value).sql
        if kind in ("integer", "time"):
            return compiler.form("small", compiler.integer(value, "small"))
        return texts.hash_text(compiler, value) if kind == "hash" else texts.strkey_text(compiler, value)


class Controls:
    def __init__(self, layout: Layout, side: ServedSide) -> None:
        self._layout, self._side, self._found = layout, side, dict[tuple[str, str], Control]()
        for table, registry in layout.registries.items():
            self._add("registries", table, table, {name: (text, "text") for name, text in registry})
        if cursor := layout.cursor:
            columns: Columns = {
                "ledger_sequence": (cursor.ledger, "integer"),
                "written_at": (cursor.written_at, "time"),
            }
            self._add("cursor", "", cursor.table, columns, cursor.filter)
        if layout.ingest_log:
            self._add("ingest_log", "", layout.ingest_log, _LOG_COLUMNS)
        for domain, feeds in layout.feeds.items():
            times = {name: (getattr(feeds, name), "time") for name in ("observed_at", "written_at")}
            self._add("feeds", domain, feeds.table, {"name": (feeds.name, "text"), **times}, feeds.filter)

    def compiled(self) -> dict[str, Any]:
        """By kind, a list of readings."""
        found: dict[str, Any] = {"registries": [], "cursor": [], "ingest_log": [], "feeds": []}
        for (group, key), control in self._found.items():
            limits = self._limits(key, self._layout.feeds[key]) if group == "feeds" else {}
            found[group].append(control.compiled(f"{group}{len(found[group]) or ''}") | limits)
        has_time = bool(found["cursor"] and self._layout.cursor and self._layout.cursor.written_at)
        return found | {"live_cursor": self._cursor_without_udfs(), "has_cursor_time": has_time}

    def _add(self, group: str, key: str, table: str, columns: Columns, condition: str | None = None) -> None:
        where = f"Layout {self._layout.name}, at {group}{key and '.'}{key}"
        control = Control(self._side, table, where, columns, condition)
        if control.reading.absent:
            return
        # An export that lacks the time of writing has unknown liveness.
        if group == "feeds" and not control.reading.has(columns["written_at"][0] or "null"):
            control = Control(self._side, table, where, columns | {"written_at": (None, "time")}, condition)
        control.reading.note()
        self._found[group, key] = control

    def _cursor_without_udfs(self) -> str | None:
        """The staleness view reads a cursor's file by itself, so that any DuckDB can query the view."""
        control = self._found.get(("cursor", ""))
        if not control or not isinstance(self._side, FileSide):
            return None
        select = self._side.files.select(control.reading.table, self._side.kinds[control.reading.table])
        return select and control.compiled("cursor", f"(\n{select}\n)")["sql"]

    def _limits(self, domain: str, feeds: Feeds) -> dict[str, str]:
        """In minutes, the first limit that is set: for this very feed, or else for its domain."""
        text = self._side.dialect.text

        def first_of(*names: str) -> str:
            choices = []
            for name in names:
                own = ((feed, getattr(limits, name)) for feed, limits in feeds.limits.items())
                choices += [f"case when feed = {text(feed)} then {limit} end" for feed, limit in own if limit]
                choices += [str(getattr(feeds, name))] if getattr(feeds, name) else []
            return "coalesce(\n    " + ",\n    ".join([*choices, "null"]) + "\n)"

        return {
            "domain": text(domain),
            "max_age_minutes": first_of("max_age_minutes"),
            "max_silence_minutes": first_of("max_silence_minutes", "max_age_minutes"),
        }
