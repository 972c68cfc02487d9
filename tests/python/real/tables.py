"""The real tables, copied to a folder to be damaged, or into Postgres with their real column types."""

import csv
import gzip
import re
from collections import defaultdict
from contextlib import contextmanager

FIRST, LAST = 63_092_987, 63_093_001
RUN = "ledger-meta/pubnet/run"


def text_of(path):
    return gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()


def table_files(folder):
    return {path.name.partition(".")[0]: path for path in folder.glob("*.csv*")}


def stellarindex_types(realdata):
    types = defaultdict(dict)
    for line in (realdata / "indexers/stellarindex/columns.txt").read_text().splitlines()[1:]:
        table, column, kind, _ = line.split("\t")
        types[table][column] = kind
    return types


def horizon_types(realdata):
    listing = (realdata / "indexers/horizon/columns.txt").read_text()
    tables = (part.partition("indexes:")[0].splitlines() for part in listing.split("## ")[1:])
    return {
        name: dict(re.fullmatch(r"\s+(\S+) (.*?)(?: not null)?", line).groups() for line in lines if line)
        for name, *lines in tables
    }


def copy_to_postgres(server, schema, folder, types):
    with server.connect("served") as connection:
        connection.execute(f"create schema {schema}")
        for table, path in table_files(folder).items():
            text = text_of(path)
            columns = (f'"{name}" {types[table][name]}' for name in text.partition("\n")[0].split(","))
            connection.execute(f"create table {schema}.{table} ({', '.join(columns)})")
            with connection.cursor().copy(f"copy {schema}.{table} from stdin csv header") as copy:
                copy.write(text)
        connection.execute("analyze")
    return server.url("served", "reader", schema=schema)


def link_files(source, folder):
    folder.mkdir()
    for path in source.iterdir():
        (folder / path.name).symlink_to(path)
    return folder


@contextmanager
def edited(folder, table):
    """The rows of a linked table, which are then written in the link's place."""
    link = table_files(folder)[table]
    rows = list(csv.DictReader(text_of(link).splitlines(keepends=True)))
    names = list(rows[0])
    yield rows
    link.unlink()
    with (folder / f"{table}.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, names)
        writer.writeheader()
        writer.writerows(rows)


def statuses(verdict):
    return {row["source"]: row["status"] for row in verdict.sources if row["is_selected"]}
