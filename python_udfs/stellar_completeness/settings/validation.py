"""Checks configuration against a model, and reports a mistake with its key and the likely fix."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from stellar_completeness.errors import UserError


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or all of them."""
    names = sorted(known)
    if nearest := get_close_matches(name, names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."


class Strict(BaseModel):
    """A mapping in which an unknown key is a mistake."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(str(key), cls.model_fields)}")
        return given


Model = TypeVar("Model", bound=Strict)


def validated(model: type[Model], given: Any, subject: str) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        mistake = error.errors()[0]
        key = ".".join(str(part) for part in mistake["loc"])
        reason = "this key is required" if mistake["type"] == "missing" else mistake["msg"]
        place = f"{subject}, at {key}" if key else subject
        raise UserError(f"{place}: {reason.removeprefix('Value error, ')}") from None
