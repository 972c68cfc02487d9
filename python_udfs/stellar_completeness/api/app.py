"""The routes. Each request takes its own look at the store, so a new verdict shows at once."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from stellar_completeness.api.coverage import coverage
from stellar_completeness.api.findings import findings_page
from stellar_completeness.api.metrics import Metrics
from stellar_completeness.errors import UserError, cause_of
from stellar_completeness.report.page import render, render_notice
from stellar_completeness.results.location import Location
from stellar_completeness.results.reader import Results

# StellarIndex's envelope always has these, and its coverage route never sets them.
UNUSED_FLAGS = ("reduced_redundancy", "triangulated", "divergence_warning", "divergence_checked")
HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
WAITING = "The report appears here once `stellar-completeness verify` has finished."


def make_app(location: Location, allowed_hosts: Sequence[str]) -> Starlette:
    def get_coverage(request: Request) -> Response:
        results = Results(location)
        return _enveloped(results, data=coverage(results))

    def get_findings(request: Request) -> Response:
        results = Results(location)
        return _enveloped(results, **findings_page(results, request.query_params))

    def get_metrics(request: Request) -> Response:
        body = generate_latest(Metrics(Results(location)))
        return Response(body, headers=HEADERS, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    def get_report(request: Request) -> Response:
        results = Results(location)
        page = render(results) if results.sources else render_notice("No verdict yet", WAITING)
        return HTMLResponse(page, headers=HEADERS)

    return Starlette(
        routes=[
            Route("/", get_report),
            Route("/v1/coverage", get_coverage),
            Route("/v1/findings", get_findings),
            Route("/metrics", get_metrics),
        ],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts, www_redirect=False)],
        exception_handlers=dict.fromkeys((HTTPException, UserError, OSError, Exception), _problem),
    )


def _enveloped(results: Results, **members: Any) -> Response:
    reasons = results.staleness().reasons
    flags = {"stale": bool(reasons), **dict.fromkeys(UNUSED_FLAGS, False)}
    body = members | {"as_of": datetime.now(UTC), "flags": flags, "stale_reasons": reasons}
    return Response(to_json(body), headers=HEADERS, media_type="application/json")


def _problem(request: Request, error: Exception) -> Response:
    """A page for a browser, and else an RFC 9457 problem. What is no fault of the request is the store's."""
    status, detail = (
        (error.status_code, error.detail) if isinstance(error, HTTPException) else (503, cause_of(error))
    )
    if request.url.path == "/" or "text/html" in request.headers.get("accept", ""):
        title = "The verdict cannot be read" if status == 503 else "This request has no answer"
        return HTMLResponse(render_notice(title, detail), status, HEADERS)
    return Response(
        to_json({"status": status, "detail": detail}), status, HEADERS, "application/problem+json"
    )
