"""Hands a password to dbt under a name that makes dbt scrub it from everything it writes."""

import os

from stellar_completeness.settings.urls import PASSWORD_VARIABLES


def password_reference(engine: str, password: str | None = None) -> str:
    """The profile entry that reads the engine's password from the environment."""
    usual_name = PASSWORD_VARIABLES[engine]
    secret_name = f"DBT_ENV_SECRET_{usual_name}"
    os.environ[secret_name] = password or os.environ.get(usual_name, "")
    return f"{{{{ env_var('{secret_name}') }}}}"
