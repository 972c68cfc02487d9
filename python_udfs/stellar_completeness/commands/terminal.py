"""Printing what came from the chain, an indexer or a file."""

import json
import re
from datetime import datetime
from typing import Any

import click


def echo_text(text: str) -> None:
    """Print it with no control character for a terminal to obey."""
    click.echo(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text))


def echo_json(value: Any) -> None:
    click.echo(json.dumps(value, default=datetime.isoformat))
