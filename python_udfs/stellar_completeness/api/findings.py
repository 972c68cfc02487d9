"""One page of /v1/findings. An empty page reads as clean, so what no run looked at never gets one."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException

from stellar_completeness.engines.store import Row
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.schema import LAST_LEDGER, Ledger
from stellar_completeness.results.open_findings import ORDER, OpenFindings
from stellar_completeness.results.reader import Results
from stellar_completeness.settings.accepted import Kind
from stellar_completeness.settings.validation import Strict, suggest, validated

MAX_LIMIT = 1000
REPEATABLE = ("source", "claim", "kind")
# No run finds these without a served side.
ROW_KINDS = {"missing_row", "surplus_row", "changed_row", "unplaceable_row"}


class Query(Strict):
    """Each value is a number, one of a few words, or held to a pattern, since it is written into SQL."""

    source: list[Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,100}$")]] = Field(default_factory=list)
    claim: list[Literal["substrate", "recognition", "projection"]] = Field(default_factory=list)
    kind: list[Kind] = Field(default_factory=list)
    from_ledger: Ledger = 1
    to_ledger: Ledger = LAST_LEDGER
    limit: int = Field(default=100, ge=1, le=MAX_LIMIT)
    cursor: str | None = Field(default=None, pattern=r"^[0-9a-f-]{36}(\.[0-9]{1,18}){3}$")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.from_ledger > self.to_ledger:
            raise ValueError(f"from_ledger {self.from_ledger} is above to_ledger {self.to_ledger}")
        return self


def findings_page(results: Results, parameters: QueryParams) -> dict[str, Any]:
    """The open findings, the cursor of the next page, and the part of the query that the run checked."""
    query = _parsed(parameters)
    if not results.sources:
        raise HTTPException(404, "No run has published a verdict, so nothing has been checked.")
    selection = f"from ({OpenFindings(results).select}) as found where {_condition(query)}"
    checked = _checked(results, query)
    for name in query.source:
        if name not in (row["source"] for row in checked):
            _require_findings(results, name, selection)
    rows = results.query(
        f"select * {selection} {_past_cursor(results, query)} order by {ORDER} limit {query.limit + 1}"
    )
    if not (rows or checked):
        raise HTTPException(404, "The latest run checked none of this. /v1/coverage says what it covers.")
    page, cursor = rows[: query.limit], None
    if rows[query.limit :]:
        last = page[-1]
        cursor = (
            f"{last['run_id']}.{last['found_in_run']}.{last['finding_number']}.{last['first_ledger'] or 0}"
        )
    return {"data": page, "pagination": {"next": cursor}, "checked": checked}


def _parsed(parameters: QueryParams) -> Query:
    given: dict[str, Any] = {}
    for name in parameters:
        values = parameters.getlist(name)
        if values[1:] and name not in REPEATABLE:
            raise HTTPException(400, f"The query gives {name} more than once.")
        given[name] = values if name in REPEATABLE else values[0]
    try:
        return validated(Query, given, "The query")
    except UserError as error:
        raise HTTPException(400, str(error)) from None


def _checked(results: Results, query: Query) -> list[Row]:
    judged = {row["name"] for row in results.facts("bounds")}
    is_of_rows = set(query.claim) == {"projection"} or (query.kind and set(query.kind) <= ROW_KINDS)
    checked = []
    for row in results.sources:
        start = row["projection_verified_from" if is_of_rows else "genesis_ledger"]
        first, last = max(start, query.from_ledger), min(row["tip_ledger"], query.to_ledger)
        if row["source"] in judged.intersection(query.source or judged) and start and first <= last:
            rows_from = max(first, row["projection_verified_from"] or last + 1)
            checked.append(
                {"source": row["source"], "status": row["status"], "first_ledger": first, "last_ledger": last}
                | {"compared_from_ledger": rows_from if rows_from <= last else None}
            )
    return checked


def _require_findings(results: Results, source: str, selection: str) -> None:
    """Of a source that the run did not check as asked, only open findings are an answer."""
    if results.query(f"select source {selection} and source = '{source}' limit 1"):
        return
    known = {row["source"]: row for row in results.sources}
    if source not in known:
        raise HTTPException(400, f"There is no source {source!r}. {suggest(source, known)}")
    raise HTTPException(404, f"The latest run did not check this for {source}. {known[source]['detail']}")


def _condition(query: Query) -> str:
    # A row that names no ledger could be in any range.
    condition = f"coalesce(last_ledger >= {query.from_ledger} and first_ledger <= {query.to_ledger}, true)"
    for name in REPEATABLE:
        if values := getattr(query, name):
            condition += f" and {name} in ({', '.join(map(repr, values))})"
    return condition


def _past_cursor(results: Results, query: Query) -> str:
    if not query.cursor:
        return ""
    run_id, *place = query.cursor.split(".")
    if run_id != results.run["run_id"]:
        raise HTTPException(409, "A newer verdict has replaced the one being paged. Start again.")
    return f"and ({ORDER}) > ({', '.join(place)})"
