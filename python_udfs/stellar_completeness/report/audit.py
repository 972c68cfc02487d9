"""The SQL that was stored with the verdict."""

from collections import defaultdict
from dataclasses import dataclass

from stellar_completeness.report.words import MODEL_FOLDERS
from stellar_completeness.results.reader import Results

TABLE = "int_completeness__compiled_sql"
# A statement grows with a lake's files and a registry's rows. A longer one is named, and not shown.
LONGEST_STATEMENT = 200_000


@dataclass(frozen=True)
class StoredSql:
    selects: dict[str, dict[str, str | None]]  # by "source in entry", and then by side
    models: dict[str, dict[str, str | None]]  # by folder, and then by model


def stored_sql(results: Results) -> StoredSql:
    """Empty for a verdict of release 0.1.0."""
    stored = StoredSql(defaultdict(dict), {folder: {} for folder in MODEL_FOLDERS})
    listing = (
        f"select name, case when length(statement) <= {LONGEST_STATEMENT} then statement end as shown"
        f" from {results.relation(TABLE)} where run_id = '{results.run['run_id']}' order by name"
    )
    for row in results.query(listing) if results.has(TABLE) else ():
        folder, _, name = row["name"].replace("\\", "/").partition("/")
        if folder in ("expected", "served"):
            stored.selects[name][folder] = row["shown"]
        elif folder != "beside_verdict":
            stored.models.setdefault(folder, {})[name.removesuffix(".sql")] = row["shown"]
    return stored
