"""Verifies again and again in one process, as ledgers close."""

import os
import signal
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from threading import Event, Timer
from typing import Any

from stellar_completeness.errors import NO_VERDICT, cause_of
from stellar_completeness.runs.runner import Verdict, verify

# A ledger closes about every five seconds. The pause lets other commands have the work folder.
PERIOD_SECONDS, SHORTEST_PAUSE_SECONDS = 5, 0.5
# A killed run loses nothing, so one signal does not wait for a long one, nor two for any.
GRACE_SECONDS = 15
# The next run tries again anyway.
RETRIES = 2


def follow(
    settings: Mapping[str, Any], workdir: Path, full_refresh: bool, on_verdict: Callable[[Verdict], None]
) -> int:
    """Until SIGINT or SIGTERM. Gives the last run's exit status. Only the first run's failure ends it."""
    is_stopped, status = Event(), NO_VERDICT

    def stop(*_: object) -> None:
        if is_stopped.is_set():
            os._exit(status)
        is_stopped.set()
        timer = Timer(GRACE_SECONDS, lambda: os._exit(status))
        timer.daemon = True
        timer.start()

    handlers = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    settings, has_started = {**settings, "is_following": True}, False
    while not is_stopped.is_set():
        started = time.monotonic()
        try:
            verdict = verify(settings, workdir, full_refresh and not has_started)
            on_verdict(verdict)
            settings, has_started, status = _for_later_runs(settings, verdict), True, verdict.exit_status
        except Exception as error:
            if not has_started or isinstance(error, BrokenPipeError):
                for number, handler in handlers.items():
                    signal.signal(number, handler)
                raise
            print(f"No verdict, and trying again: {cause_of(error)}", file=sys.stderr)
            status = NO_VERDICT
        is_stopped.wait(max(started + PERIOD_SECONDS - time.monotonic(), SHORTEST_PAUSE_SECONDS))
    return status


def _for_later_runs(settings: dict[str, Any], latest: Verdict) -> dict[str, Any]:
    """A moving window starts where it last did, until a whole range has left it."""
    later = {} if settings.get("request_retries") is not None else {"request_retries": RETRIES}
    if settings.get("last_ledgers") or settings.get("closed_within"):
        later["from_ledger"] = min(row["genesis_ledger"] for row in latest.sources)
    return settings | later | {"clear_open_findings": False}
