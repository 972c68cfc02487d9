"""The differences of a second look, copied to a scratch database that sorts them on disk."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from stellar_completeness.engines.duckdb_text import NO_DOWNLOADS, text
from stellar_completeness.engines.store import Row
from stellar_completeness.repair.served import ServedRows
from stellar_completeness.results.reader import Results
from stellar_completeness.runs.second_looks import PREFIX

PAGE_ROWS, PAGE_PLACES = 50_000, 5000
LIMITS: dict[str, Any] = {"memory_limit": "400MB", "threads": 2, "preserve_insertion_order": False}
_TEXT, _NUMBER = pa.string(), pa.int64()
_LEDGER = {"ledger_sequence": _NUMBER}
_ROW = {**_LEDGER, "part": _TEXT, "contract_id": _TEXT, "row_text": _TEXT}
_COUNTS = {"expected_count": _NUMBER, "served_count": _NUMBER}
_RANGE = {"first_ledger": _NUMBER, "last_ledger": _NUMBER, "source": _TEXT}


class Differences:
    def __init__(self, folder: Path, results: Results) -> None:
        self._connection = duckdb.connect(folder / "scratch.duckdb", config=NO_DOWNLOADS | LIMITS)
        self._store, models = results.store, f"{results.store.schema}.{PREFIX}"
        of_ledger = {**_LEDGER, **dict.fromkeys(("source", "target", "part", "seconds"), _TEXT), **_COUNTS}
        self._copy("differing", of_ledger, f"{models}differing_ledgers")
        self._copy("differences", _ROW | _COUNTS, f"{models}row_differences", "part not like '%/'")
        self._copy("expected", _ROW | {"is_claimed": pa.bool_()}, f"{models}expected_details", "is_stored")
        is_differing = f"ledger_sequence in (select ledger_sequence from {models}differing_ledgers)"
        self._copy("closings", _LEDGER | {"closed_at": _NUMBER}, f"{models}headers", is_differing)
        self._copy("limits", _RANGE | {"cause": _TEXT}, f"{models}limits")
        is_doubt = "claim <> 'projection' or kind = 'no_evidence'"
        self._copy("findings", _RANGE | {"claim": _TEXT, "kind": _TEXT}, f"{models}findings", is_doubt)
        self._run("ledgers.sql")

    def close(self) -> None:
        self._connection.close()

    def rows(self, query: str, *parameters: object) -> Iterator[tuple[Any, ...]]:
        with self._connection.cursor() as cursor:
            cursor.execute(query, parameters)
            while page := cursor.fetchmany(2048):
                yield from page

    def pair(self, part: str, served: ServedRows, has_unplaced_rows: bool) -> None:
        """Fill `stored` with the part's wrong rows as they are stored now, and then run pairs.sql."""
        columns = "ledger_sequence bigint, row_text text, cells text[]"
        self._connection.execute(f"create or replace table stored ({columns})")
        for ledgers, count in self._pages(part, served.target.placed_by == "closed_at"):
            # Rows that were added since may be among them.
            found = served.stored_rows([*ledgers], 2 * count + PAGE_ROWS)
            self._insert("stored", [(ledgers[place], *rest) for place, *rest in found])
        if has_unplaced_rows:
            self._insert("stored", [*served.stored_rows(None, PAGE_ROWS)])
        self._connection.execute(f"set variable part = {text(part)}")
        self._run("pairs.sql")

    def tells_rows_apart(self, part: str, positions: Sequence[int]) -> bool:
        """Whether, within a ledger, right rows that agree in these compared columns agree in all."""
        chosen = "list_select(string_split(replace(row_text, chr(30), ''), chr(31)), ?)"
        clashes = f"""
            select 1 from expected where part = ? and ledger_sequence in (select ledger_sequence from lacking)
            group by ledger_sequence, hash({chosen})
            having min(hash(row_text)) < max(hash(row_text)) limit 1"""
        return not [*self.rows(clashes, part, [at + 1 for at in positions])]

    def _pages(self, part: str, is_timed: bool) -> Iterator[tuple[dict[int, int], int]]:
        """The ledger of each place that holds a wrong row, and how many rows those places hold."""
        listing = f"""
            select sum(served_count + {PAGE_ROWS // PAGE_PLACES}) over (order by ledger_sequence)
                // {PAGE_ROWS},
                ledger_sequence, seconds, served_count
            from ledgers where part = ? and has_surplus and reason is null order by ledger_sequence"""
        for _, group in groupby(self.rows(listing, part), lambda row: row[0]):
            page = [*group]
            places = {
                int(place): ledger
                for _, ledger, seconds, _ in page
                for place in (seconds.split(",") if is_timed else [ledger])
            }
            yield places, sum(row[-1] for row in page)

    def _copy(
        self, name: str, columns: dict[str, pa.DataType], relation: str, condition: str = "true"
    ) -> None:
        """In pages of whole ledgers. The first of the columns is the ledger."""
        ledger, rows = next(iter(columns)), f"from {relation} where ({condition})"
        self._connection.from_arrow(pa.schema(columns).empty_table()).create(name)
        pages: list[Row] = self._store.query(f"""
            select min(ledger) as low, max(ledger) as high
            from (
                select ledger, sum(row_count) over (order by ledger) as total
                from (select {ledger} as ledger, count(*) as row_count {rows} group by {ledger}) as counted
            ) as summed
            group by floor(total / {PAGE_ROWS}) order by 1""")
        for page in pages:
            found = self._store.query(
                f"select {', '.join(columns)} {rows} and {ledger} between {page['low']} and {page['high']}"
            )
            self._insert(name, [tuple(row.values()) for row in found])

    def _insert(self, name: str, rows: Sequence[tuple[Any, ...]]) -> None:
        if rows:
            page = pa.table({f"c{at}": pa.array(cells) for at, cells in enumerate(zip(*rows, strict=True))})
            self._connection.from_arrow(page).insert_into(name)

    def _run(self, file: str) -> None:
        self._connection.execute(Path(__file__).with_name(file).read_text())
