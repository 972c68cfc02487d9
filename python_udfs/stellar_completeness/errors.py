"""The one exception that reaches users."""


class UserError(Exception):
    """Something the user can mend. The message names the cause and is shown without a traceback."""
