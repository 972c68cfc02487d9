"""The statements that repair one source's share of one table.

The script lists wrong rows and right rows in two tables of its own, whose columns have the served table's
types. A wrong row is listed with every value that the layout reads of it. So it matches no row outside the
filter or the gate, and none that has been rewritten since.
A right row is written only if it is still lacking.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from math import ceil

from stellar_completeness.repair.columns import Cell, StoredTable
from stellar_completeness.repair.literals import literal, name_of

OPENINGS = {
    "sqlite": "begin immediate;\n",
    "duckdb": "begin;\n",
    "postgres": "begin isolation level repeatable read;\nset local client_encoding = 'UTF8';\n",
    # Each mutation then holds its own list of rows, and needs no table of the script's.
    "clickhouse": "set mutations_execute_subqueries_on_initiator = 1;\n"
    "set mutations_max_literal_size_to_replace = 1000000;\n",
}
HOW_TO_APPLY = {
    "sqlite": "sqlite3 -bail FILE < {}",
    "duckdb": "duckdb -bail FILE < {}",
    "postgres": "psql URL -v ON_ERROR_STOP=1 -f {}",
    "clickhouse": "clickhouse-client --queries-file {}",
}
# Their hashes must fit in a statement of ClickHouse's default size.
MUTATION_ROWS = 5000


@dataclass
class Listed:
    """What the script's two tables hold."""

    changed: set[str] = field(default_factory=set)  # the columns that some update sets
    wrong_rows: int = 0  # of which no copy stays
    copies: int = 0  # that are surplus, of other rows
    has_unplaced_rows: bool = False


@dataclass
class Statements:
    """Of a wrong row, `repair_copies` stay. A right row is the copy of that number.

    It takes the place of the wrong row with the same `repair_row`, if there is one.
    """

    table: StoredTable
    engine: str
    number: int
    columns: Sequence[str]
    # Those in which null and empty text are alike.
    loose_columns: Collection[str]
    place_column: str | None

    def __post_init__(self) -> None:
        self._made: list[str] = []
        self._stored = [self.table.columns[name] for name in self.columns]
        self._wrong, self._right = self._own("wrong"), self._own("right")
        self._updates, self._found = self._own("updates"), self._own("found")
        # Without this, SQLite would go on to commit what came before a failure.
        self._on_failure = " or rollback" if self.engine == "sqlite" else ""

    def create(self) -> str:
        select = f"""\
select cast(0 as bigint) as repair_row, cast(0 as bigint) as repair_copies, {self._names(self.columns)}
from {self.table.relation} limit 0"""
        return self._create(self._wrong, select) + self._create(self._right, select)

    def values(self, row: int, copies: int, cells: Sequence[Cell]) -> str:
        written = map(literal, cells, self._stored, repeat(self.engine))
        return f"({row}, {copies}, {', '.join(written)})"

    def fill(self, kind: str, values: Sequence[str]) -> str:
        return f"insert into {self._own(kind)} values\n" + ",\n".join(values) + ";\n"

    def prepare(self, identity: Sequence[str]) -> str:
        """Without this, each row of one table could be sought by a scan of the other."""
        indexed = [(self._wrong, self.columns), (self._right, self.columns), (self._right, identity)]
        return self._analyze(self._wrong, self._right) + "".join(
            f"create index {table}_{at} on {table} ({self._text('', columns)});\n"
            for at, (table, columns) in enumerate(indexed if self.engine == "sqlite" else ())
        )

    def correct(self, listed: Listed, identity: Sequence[str]) -> str:
        """Deletes what is surplus, and updates what has changed."""
        ids = {f"id_{at}": name_of(name, self.engine) for at, name in enumerate(self.table.row_id)}
        matches = f"""{self._matches(self._wrong, self.columns)}
    left join {self._updates} as updates on listed.repair_row = updates.repair_row
    where {"true" if listed.has_unplaced_rows else self._is_near(self._wrong)}"""
        found = f"""\
select *, row_number() over (partition by repair_row order by {", ".join(ids)}) as turn
from (
    select distinct
        {", ".join(f"served.{name} as {alias}" for alias, name in ids.items())},
        listed.repair_row as repair_row,
        listed.repair_copies as repair_copies,
        case when updates.repair_row > 0 then 1 else 0 end as updated_copies
    {matches}
) as matched"""
        updates = f"""\
select * from {self._right}
where repair_row in (select repair_row from {self._wrong}) and {self._is_lacking(identity, is_update=True)}"""
        whole, names = (
            self._text("", self.columns),
            [name_of(it, self.engine) for it in sorted(listed.changed)],
        )
        if self.engine == "clickhouse":
            return self._create(self._updates, updates) + self._on_clickhouse(listed, names, matches, found)
        return f"""\
-- A row stays as it is if its columns would round the right values to the ones that they hold.
delete from {self._wrong} where repair_copies = 0 and {whole} in (
    select {whole} from {self._right}
);
{self._create(self._updates, updates)}{self._create(self._found, found)}\
{self._analyze(self._updates, self._found)}\
delete from {self.table.relation} where ({", ".join(ids.values())}) in (
    select {", ".join(ids)} from {self._found} where turn > repair_copies + updated_copies
);
{self._update(names, ids) if names else ""}"""

    def insert(self, written: Sequence[str], identity: Sequence[str]) -> str:
        """A row is taken to be there if one agrees with it in the `identity` columns."""
        overriding = " overriding system value" if self.engine == "postgres" else ""
        return f"""\
insert{self._on_failure} into {self.table.relation} ({self._names(written)}){overriding}
select {self._names(written)} from {self._right}
where {self._is_lacking(identity)}
order by repair_row;
"""

    def drop(self) -> str:
        return "".join(f"drop table {name};\n" for name in self._made)

    def _update(self, names: list[str], ids: dict[str, str]) -> str:
        return f"""\
update{self._on_failure} {self.table.relation} as served
set {", ".join(f"{name} = updates.{name}" for name in names)}
from {self._found} as found
inner join {self._updates} as updates on found.repair_row = updates.repair_row
where found.turn = 1 and {" and ".join(f"served.{name} = found.{alias}" for alias, name in ids.items())};
"""

    def _on_clickhouse(self, listed: Listed, names: list[str], matches: str, found: str) -> str:
        """No key can be updated. A right copy goes in first, so a failure loses nothing."""
        whole, relation = self._text("", self.columns), self.table.relation

        def delete(value: str, select: str) -> str:
            return f"""\
delete from {relation} where hex(sipHash128({value})) in splitByChar(',', (
    select arrayStringConcat(groupArray(hex(sipHash128(doomed))), ',') from (
{select}
    )
));
"""

        copies = f"""\
select concat(id_0, ' ', toString(id_1)) as doomed from ({found})
where turn > repair_copies and repair_copies > 0 limit {MUTATION_ROWS}"""
        script = delete("concat(_part, ' ', toString(_part_offset))", copies) * ceil(
            listed.copies / MUTATION_ROWS
        )
        if names:
            script += f"""\
insert into {relation}
select served.* replace ({", ".join(f"updates.{name} as {name}" for name in names)})
    {matches} and updates.repair_row > 0
limit 1 by listed.repair_row;
"""
        for offset in range(0, listed.wrong_rows, MUTATION_ROWS):
            script += delete(
                whole,
                f"""\
select {whole} as doomed from {self._wrong}
where repair_copies = 0 and doomed not in (select {whole} from {self._right})
order by repair_row, doomed limit {MUTATION_ROWS} offset {offset}""",
            )
        return script

    def _is_lacking(self, columns: Sequence[str], is_update: bool = False) -> str:
        """The indexer may have written the right row since. The row that is to be updated is not that one."""
        wrong = f"select {self._text('', self.columns)} from {self._wrong} where repair_copies = 0"
        is_other = (
            f"\n        and {self._text('served.', self.columns)} not in ({wrong})" if is_update else ""
        )
        return f"""repair_row in (
    select repair_row from {self._right}
    except
    select listed.repair_row
    {self._matches(self._right, columns)}
    where {self._is_near(self._right)}{is_other}
    group by listed.repair_row, listed.repair_copies
    having count(*) >= listed.repair_copies
)"""

    def _matches(self, listed: str, columns: Sequence[str]) -> str:
        return f"""from {self.table.relation} as served
    inner join {listed} as listed
        on {self._text("served.", columns)}
        = {self._text("listed.", columns)}"""

    def _is_near(self, listed: str) -> str:
        """It lets the engine use an index on the place of a row."""
        place = self.place_column and name_of(self.place_column, self.engine)
        return f"served.{place} in (select {place} from {listed})" if place else "true"

    def _text(self, prefix: str, columns: Sequence[str]) -> str:
        """One text that is equal for two rows if these columns are, nulls included."""
        values = []
        for column in (self.table.columns[name] for name in columns):
            value = prefix + name_of(column.name, self.engine)
            is_text = self.engine == "sqlite" or column.type in ("text", "varchar", "nullable(string)")
            if is_text and column.name in self.loose_columns:
                value = f"nullif({value}, '')"
            elif self.engine == "postgres" and column.type == "numeric":
                value = f"trim_scale({value})"
            values.append(value)
        if self.engine == "sqlite":
            # `quote` ends text at a NUL, and `hex` rounds a float.
            return "(" + " || ".join(f"quote({value}) || hex({value}) || ','" for value in values) + ")"
        if self.engine == "clickhouse":
            return f"toString(tuple({', '.join(values)}))"
        return f"cast(row({', '.join(values)}) as text)"

    def _names(self, columns: Sequence[str]) -> str:
        return ", ".join(name_of(name, self.engine) for name in columns)

    def _own(self, kind: str) -> str:
        return f"stellar_repair_{self.number}_{kind}"

    def _create(self, name: str, select: str) -> str:
        self._made.append(name)
        return f"create temporary table {name} as\n{select};\n"

    def _analyze(self, *tables: str) -> str:
        return f"analyze {', '.join(tables)};\n" if self.engine == "postgres" else ""
