"""Finds a layout by name, path or value, and applies `extends`."""

from pathlib import Path
from typing import Any

import yaml

from stellar_completeness.errors import UserError
from stellar_completeness.layouts.schema import Layout
from stellar_completeness.settings.host_limits import require_readable
from stellar_completeness.settings.validation import suggest, validated

BUILT_IN = {path.stem: path for path in Path(__file__).parent.glob("*.yml")}


MAX_VALUES = 200_000


class _Loader(yaml.CSafeLoader):
    """Refuses a repeated key, of which YAML would keep the last and drop the rest unseen."""

    def construct_document(self, node: yaml.Node) -> Any:
        pending, count = [node], 0
        while pending:
            if (count := count + 1) > MAX_VALUES:
                raise yaml.YAMLError(f"it holds more than {MAX_VALUES:,} values")
            inner = pending.pop()
            if isinstance(inner, yaml.MappingNode):
                seen = set()
                for key, value in inner.value:
                    if (name := str(key.value)) in seen:
                        raise yaml.YAMLError(f"line {key.start_mark.line + 1} repeats the key {name!r}")
                    seen.add(name)
                    pending.append(value)
            elif isinstance(inner, yaml.SequenceNode):
                pending += inner.value
        return super().construct_document(node)


def read_layout(given: str | dict[str, Any]) -> Layout:
    document = layout_document(given) if isinstance(given, str) else given
    subject = f"Layout {given}" if isinstance(given, str) else "The layout"
    if (parent := document.get("extends")) is not None:
        if not isinstance(parent, str) or parent not in BUILT_IN:
            raise UserError(
                f"{subject}, at extends: no built-in {parent!r}. {suggest(str(parent), BUILT_IN)}"
            )
        document = _merged(
            layout_document(parent), {"name": f"{parent} (extended)", **document, "extends": None}
        )
    return validated(Layout, document, subject)


def layout_document(name: str) -> dict[str, Any]:
    """The YAML of a built-in layout or a layout file, not yet checked."""
    if name not in BUILT_IN:
        require_readable(name)
    path = BUILT_IN.get(name, Path(name))
    if not path.is_file():
        raise UserError(f"Layout {name!r} is neither a file nor built in. {suggest(name, BUILT_IN)}")
    try:
        with path.open("rb") as stream:
            document = yaml.load(stream, _Loader)
    except yaml.YAMLError as error:
        raise UserError(f"Layout {name} is not valid YAML: {error}") from None
    if not isinstance(document, dict):
        raise UserError(f"Layout {name} must be a mapping with a `tables` key.")
    return {"name": path.stem, **document}


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _merged(base[key], value)
        else:
            merged[key] = value
    return merged
