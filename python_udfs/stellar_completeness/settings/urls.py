"""Database URLs. They reach logs, compiled SQL and reports, so one that holds a password is refused."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from stellar_completeness.errors import UserError

DEFAULT_PORTS = {"clickhouse": 8123, "clickhouses": 8443, "postgresql": 5432, "postgres": 5432}
PASSWORD_VARIABLES = {"clickhouse": "CLICKHOUSE_PASSWORD", "postgres": "PGPASSWORD"}
TLS_OPTIONS = ("sslmode", "sslrootcert", "sslcert", "sslkey")
OPTIONS = {"clickhouse": ("work_schema", "folder"), "postgres": ("work_schema", "schema", *TLS_OPTIONS)}
DEFAULT_WORK_SCHEMA = "stellar_completeness"

# Schema names are written into SQL and into dbt profiles, which are templates.
PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,62}")


@dataclass(frozen=True)
class ServerUrl:
    engine: str
    is_secure: bool
    host: str
    port: int
    user: str
    database: str
    options: dict[str, str]

    @property
    def schema(self) -> str:
        """The schema (on ClickHouse, database) of the tables that are read."""
        return self.database if self.engine == "clickhouse" else self.options.get("schema", "public")

    @property
    def work_schema(self) -> str:
        return self.options.get("work_schema", DEFAULT_WORK_SCHEMA)

    @property
    def tls_options(self) -> dict[str, str]:
        return {name: self.options[name] for name in TLS_OPTIONS if name in self.options}

    @property
    def address(self) -> str:
        """Names the server, database and role, whatever the options."""
        return f"{self.user}@{self.host}:{self.port}/{self.database}"

    @property
    def connection_key(self) -> str:
        """Equal for URLs that connect in the same way."""
        return f"{self.address}?{urlencode(self.tls_options)}"


def parse_url(text: str) -> ServerUrl:
    """No message repeats the URL or a value in it: a mistyped one may hold a password anywhere."""
    scheme = text.partition("://")[0]
    if scheme not in DEFAULT_PORTS:
        raise UserError("A database URL must start with postgresql://, clickhouse:// or clickhouses://.")
    engine = "clickhouse" if scheme.startswith("clickhouse") else "postgres"
    form = f"{scheme}://USER@HOST[:PORT]/DATABASE"
    if re.search(r"://[^@]*:.*@|[?&]\w*password=", unquote(text), re.IGNORECASE | re.DOTALL):
        raise UserError(
            f"The {scheme}:// URL holds a password, which would end up in logs and reports. "
            f"Write it as {form} and set {PASSWORD_VARIABLES[engine]} in the environment."
        )
    try:
        parts = urlsplit(text)
        url = ServerUrl(
            engine=engine,
            is_secure=scheme == "clickhouses",
            host=parts.hostname or "",
            port=parts.port or DEFAULT_PORTS[scheme],
            user=unquote(parts.username or ""),
            database=unquote(parts.path.removeprefix("/")),
            options=dict(parse_qsl(parts.query, strict_parsing=True)),
        )
    except ValueError:
        raise UserError(f"The {scheme}:// URL cannot be read. Write it as {form}.") from None
    if not (url.user and url.host and url.database) or re.search(r"[{}\s]", unquote(text)):
        raise UserError(f"Write the {scheme}:// URL as {form}, with no spaces or braces.")
    if not set(url.options) <= set(OPTIONS[engine]):
        raise UserError(f"A {scheme}:// URL takes only these options: {', '.join(OPTIONS[engine])}.")
    if not (PLAIN_NAME.fullmatch(url.schema) and PLAIN_NAME.fullmatch(url.work_schema)):
        raise UserError(f"Schema names in the {scheme}:// URL may hold only letters, digits and underscores.")
    if url.work_schema == url.schema and "folder" not in url.options:
        raise UserError(
            f"The schema {url.schema} is only read. Name another for this tool's tables: ?work_schema=NAME."
        )
    return url
