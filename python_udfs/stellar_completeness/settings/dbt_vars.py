"""Tells our vars from those of a host project, whose values are never read."""

from difflib import get_close_matches
from typing import Any

import yaml

from stellar_completeness.errors import UserError
from stellar_completeness.settings.urls import refuse_secrets
from stellar_completeness.settings.validation import suggest, validated
from stellar_completeness.settings.variables import Settings

NESTED = "completeness"
KNOWN = (*Settings.model_fields, NESTED, "damaged")


class Question(Exception):
    """What dbt must find out before the plan can go on: the rows of a `select`, or the values of `vars`."""


def settings_of(request: dict[str, Any]) -> Settings:
    """The request names the vars of the project, of this package and of the command line. The last win."""
    project, package, command_line = (request["var_names"][it] for it in ("project", "package", "command"))
    is_apart = NESTED in (*project, *package, *command_line)
    for name in (*package, *command_line, *(() if is_apart else project)):
        is_ours = request["is_own_project"] or name in package
        if name not in KNOWN and (is_ours or get_close_matches(name, KNOWN, cutoff=0.8)):
            raise UserError(f"There is no var {name!r}. {suggest(name, KNOWN)}")
    ours = [
        name for name in (*package, *command_line, *((NESTED,) if is_apart else project)) if name in KNOWN
    ]
    if unread := [name for name in ours if name not in request["vars"]]:
        raise Question({"vars": unread})
    given = {name: yaml.load(request["vars"][name], yaml.CSafeLoader) for name in ours}
    is_damaged, nested = given.pop("damaged", False), given.pop(NESTED, None) or {}
    if not isinstance(nested, dict):
        raise UserError(f"The var `{NESTED}` is a mapping of the other vars.")
    for name in set(project) & set(Settings.model_fields) - {*nested, *given}:
        raise UserError(
            f"The var {name!r} stands outside `{NESTED}`. Move it there, or if it is your project's own, "
            f"write `{name}: null` there."
        )
    settings = {name: value for name, value in (nested | given).items() if value is not None}
    for name in ("lake", "served"):
        refuse_secrets(str(settings.get(name) or ""))
    if not settings.get("lake") and request["fixtures"]:
        settings = _demo(request["fixtures"], is_damaged) | settings
    checked = validated(Settings, settings, "Settings")
    if not checked.lake and request["purpose"] == "verdict":
        raise UserError(
            "Name the lake: --vars '{lake: DIR}', or on a server the schema that holds its tables."
        )
    return checked


def _demo(fixtures: str, is_damaged: bool | None) -> dict[str, Any]:
    return {
        "lake": f"{fixtures}/lake",
        "served": f"{fixtures}/{'damaged' if is_damaged else 'served'}",
        "from_ledger": 64_000_000,
        "sources": ["sdex", "soroswap"] if is_damaged else [],
    }
