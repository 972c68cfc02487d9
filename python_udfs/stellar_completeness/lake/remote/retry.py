"""Tries again, with a growing and random wait, after failures that may pass."""

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    wait_random_exponential,
)

from stellar_completeness.errors import UserError

RETRIES = 8
LONGEST_WAIT_SECONDS = 120


class Passing(OSError):
    """A failure that may pass, after `seconds` if the server said how long."""

    def __init__(self, message: object, seconds: int = 0) -> None:
        super().__init__(message)
        self.seconds = seconds


class TooLarge(UserError):
    """An answer is above the limit that its request was given."""


def retrying(retries: int) -> Retrying:
    return Retrying(
        retry=retry_if_exception_type(Passing), stop=stop_after_attempt(retries + 1), wait=_wait, reraise=True
    )


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.seconds if isinstance(error, Passing) else 0
    return min(asked + wait_random_exponential(multiplier=0.1)(state), LONGEST_WAIT_SECONDS)
