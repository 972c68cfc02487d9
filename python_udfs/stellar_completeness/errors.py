"""The one error that users are meant to read."""

NO_VERDICT = 2


class UserError(Exception):
    """Its message names the cause and, where there is one, the fix."""


def cause_of(error: BaseException) -> str:
    if isinstance(error, UserError | OSError):
        return str(error)
    return "Out of memory." if isinstance(error, MemoryError) else f"{type(error).__name__}: {error}"
