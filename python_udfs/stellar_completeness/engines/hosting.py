"""What a database server must know to run the UDFs. It is fixed when they are installed."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from stellar_completeness.decoders.catalogue import PLUGINS_VARIABLE
from stellar_completeness.errors import UserError
from stellar_completeness.settings.host_limits import (
    ALLOWED_POSTGRES_VARIABLE,
    READABLE_VARIABLE,
    normal_place,
)
from stellar_completeness.settings.urls import ServerUrl
from stellar_completeness.udfs import UDFS, Udf


@dataclass(frozen=True)
class Hosting:
    plugins: tuple[Path, ...] = ()
    # The only databases that query_served may connect to.
    allowed_postgres: tuple[ServerUrl, ...] = ()
    # The only files and history archives that the UDFs may read.
    readable: tuple[str, ...] = ()

    def environment(self) -> dict[str, str]:
        return {
            PLUGINS_VARIABLE: os.pathsep.join(str(path.resolve()) for path in self.plugins),
            ALLOWED_POSTGRES_VARIABLE: json.dumps([url.connection_key for url in self.allowed_postgres]),
            READABLE_VARIABLE: json.dumps([normal_place(place) for place in self.readable]),
        }


def signature(udf: Udf) -> str:
    """Changes with the function's arguments or result, which a server holds its own copy of."""
    return hashlib.sha256(f"{udf.arguments} {udf.returns}".encode()).hexdigest()[:16]


def installed_udf(name: str, installed_signature: str, environment: Mapping[str, str]) -> Udf:
    """Prepare this process to run the function that a server declared."""
    os.environ.update(environment)
    for udf in UDFS:
        if (udf.name, signature(udf)) == (name, installed_signature):
            return udf
    raise UserError(
        f"The function stellar_{name} was installed by another version of stellar-completeness. "
        "Run `stellar-completeness install-udfs` again."
    )


def returns_rows(udf: Udf) -> bool:
    return bool(pa.types.is_list(udf.returns))
