"""One page of /v1/findings."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field
from starlette.exceptions import HTTPException

from stellar_completeness.engines.store import Row
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.schema import Ledger
from stellar_completeness.results.reader import Results
from stellar_completeness.settings.accepted import Kind
from stellar_completeness.settings.validation import Strict, suggest, validated

MAX_LIMIT = 1000


class Query(Strict):
    """Each value is a number, one of a few words, or held to a pattern, since it is written into SQL."""

    source: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_.-]{1,100}$")
    claim: Literal["substrate", "recognition", "projection"] | None = None
    kind: Kind | None = None
    from_ledger: Ledger | None = None
    to_ledger: Ledger | None = None
    limit: int = Field(default=100, ge=1, le=MAX_LIMIT)
    cursor: str | None = Field(default=None, pattern=r"^[0-9a-f-]{36}\.[0-9]{1,18}$")


def findings_page(results: Results, parameters: Mapping[str, str]) -> tuple[list[Row], str | None]:
    """The findings, and the cursor of the next page if there is one."""
    try:
        query = validated(Query, dict(parameters), "The query")
    except UserError as error:
        raise HTTPException(400, str(error)) from None
    known = [row["source"] for row in results.sources]
    # An empty page for a mistyped name would read as a clean source.
    if query.source and known and query.source not in known:
        raise HTTPException(400, f"There is no source {query.source!r}. {suggest(query.source, known)}")

    chosen = query.model_dump(include={"source", "claim", "kind"}, exclude_none=True)
    conditions = [f"{name} = '{value}'" for name, value in chosen.items()]
    # A row that names no ledger could be in any range.
    if query.from_ledger:
        conditions.append(f"coalesce(last_ledger >= {query.from_ledger}, true)")
    if query.to_ledger:
        conditions.append(f"coalesce(first_ledger <= {query.to_ledger}, true)")
    if query.cursor:
        run_id, _, number = query.cursor.partition(".")
        if not known or run_id != results.run["run_id"]:
            raise HTTPException(409, "A newer verdict has replaced the one being paged. Start again.")
        conditions.append(f"finding_number > {number}")
    rows = results.findings(conditions, query.limit + 1)
    page = rows[: query.limit]
    return page, f"{page[-1]['run_id']}.{page[-1]['finding_number']}" if rows[query.limit :] else None
