"""Database URLs. They reach logs, compiled SQL and reports, so one that holds a password is refused.

No message repeats what it was given: a mistyped URL may hold a password anywhere.
"""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from stellar_completeness.errors import UserError

DEFAULT_PORTS = {"clickhouse": 8123, "clickhouses": 8443, "postgresql": 5432, "postgres": 5432}
PASSWORD_VARIABLES = {"clickhouse": "CLICKHOUSE_PASSWORD", "postgres": "PGPASSWORD"}
OUR_OPTIONS = {"clickhouse": ("work_schema", "folder"), "postgres": ("work_schema", "schema")}
DEFAULT_WORK_SCHEMA = "stellar_completeness"
SCHEMES = "A database URL must start with postgresql://, clickhouse:// or clickhouses://."

# Schema names are written into SQL and into dbt profiles, which are templates.
PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,62}")
OTHER_URL = re.compile(r"((rpc\+)?https?|s3|gs|file)://", re.IGNORECASE)
SECRET_OPTION = re.compile(r"(password|passwd|pwd|secret|scram_\w+_key|[?&;\s]\w*token)\s*=", re.IGNORECASE)
CONNECTION_STRING = re.compile(
    r"[\w+.-]{2}:/|^\s*[jo]dbc:|:.*@|(^|[\s;])(host|hostaddr|dbname|database|user|service|server)\s*=",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class ServerUrl:
    engine: str
    is_secure: bool
    # On Postgres, these four are as far as the URL gives them, and `host` may be a list.
    host: str
    port: int
    user: str
    database: str
    options: dict[str, str]  # all that follows the question mark
    libpq_parameters: dict[str, str] = field(default_factory=dict)

    @property
    def schema(self) -> str:
        """The schema (on ClickHouse, database) of the tables that are read."""
        return self.database if self.engine == "clickhouse" else self.options.get("schema", "public")

    @property
    def work_schema(self) -> str:
        return self.options.get("work_schema", DEFAULT_WORK_SCHEMA)

    @property
    def address(self) -> str:
        """Names the server, database and role for a reader."""
        given = self.libpq_parameters
        port = given.get("port", "") if self.engine == "postgres" else self.port
        place = f"{self.user}@{self.host}:{port}".removeprefix("@").removesuffix(":")
        route = urlencode({name: given[name] for name in ("service", "hostaddr") if name in given})
        return f"{place}/{self.database}?{route}".removesuffix("?")

    @property
    def connection_key(self) -> str:
        """Equal only for URLs that connect to the same place in the same way."""
        parameters = self.libpq_parameters if self.engine == "postgres" else {"address": self.address}
        return f"{self.engine}{'s' * self.is_secure}:{urlencode(sorted(parameters.items()))}"


def is_database(text: str) -> bool:
    scheme, separator, _ = text.partition("://")
    return bool(separator) and scheme in DEFAULT_PORTS


def refuse_secrets(text: str) -> None:
    """Let through only a sound database URL, a URL of files or of an RPC server, or what can be a path."""
    if is_database(text):
        parse_url(text)
    elif OTHER_URL.match(text) or os.path.exists(text):  # noqa: PTH110 (Path.exists can raise, with the text)
        return
    elif CONNECTION_STRING.search(text) or SECRET_OPTION.search(unquote(text)):
        raise UserError(
            f"A value looks like a connection string, and is not shown as it may hold a password. {SCHEMES} "
            "Its password goes in the environment. Give a SQLite or DuckDB file by its path."
        )


def parse_url(text: str) -> ServerUrl:
    if not is_database(text):
        raise UserError(SCHEMES)
    scheme, _, rest = text.partition("://")
    engine = "clickhouse" if scheme.startswith("clickhouse") else "postgres"
    form = f"{scheme}://USER@HOST[:PORT]/DATABASE"
    # An option's value may hold an @, as the names of some cloud roles do.
    before_options = re.sub(r"(/[^/?]*)\?\w+=.*", r"\1", rest)
    if re.search(r"(?is)(:|%3a).*@", before_options) or SECRET_OPTION.search(unquote(text)):
        raise UserError(
            f"The {scheme}:// URL holds a password, which would end up in logs and reports. "
            f"Write it as {form} and set {PASSWORD_VARIABLES[engine]} in the environment."
        )
    if re.search(r"[{}]", unquote(text)) or re.search(r"\s", text):
        raise UserError(f"Write the {scheme}:// URL as {form}, with no spaces or braces.")
    try:
        url = _postgres_url(text) if engine == "postgres" else _clickhouse_url(text, scheme, form)
    except ValueError:
        raise UserError(f"The {scheme}:// URL cannot be read. Write it as {form}.") from None
    if not (PLAIN_NAME.fullmatch(url.schema) and PLAIN_NAME.fullmatch(url.work_schema)):
        raise UserError(f"Schema names in the {scheme}:// URL may hold only letters, digits and underscores.")
    if url.work_schema == url.schema and "folder" not in url.options:
        raise UserError(
            f"The schema {url.schema} is only read. Name another for this tool's tables: ?work_schema=NAME."
        )
    return url


def _clickhouse_url(text: str, scheme: str, form: str) -> ServerUrl:
    parts = urlsplit(text)
    url = ServerUrl(
        engine="clickhouse",
        is_secure=scheme == "clickhouses",
        host=parts.hostname or "",
        port=parts.port or DEFAULT_PORTS[scheme],
        user=unquote(parts.username or ""),
        database=unquote(parts.path.removeprefix("/")),
        options=dict(parse_qsl(parts.query, strict_parsing=True)),
    )
    if not (url.user and url.host and url.database):
        raise UserError(f"Write the {scheme}:// URL as {form}.")
    if not set(url.options) <= set(OUR_OPTIONS["clickhouse"]):
        raise UserError(
            f"A {scheme}:// URL takes only these options: {', '.join(OUR_OPTIONS['clickhouse'])}."
        )
    return url


def _postgres_url(text: str) -> ServerUrl:
    try:
        from psycopg import ProgrammingError
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        raise UserError(
            "The postgres drivers are absent: pip install 'stellar-completeness[postgres]'."
        ) from None
    place, _, query = text.partition("?")
    pairs = [pair for pair in query.split("&") if pair]
    theirs = [pair for pair in pairs if unquote(pair.partition("=")[0]) not in OUR_OPTIONS["postgres"]]
    try:
        given = {name: str(value) for name, value in conninfo_to_dict(f"{place}?{'&'.join(theirs)}").items()}
    except ProgrammingError as error:
        if "invalid URI query parameter" in str(error):
            raise UserError(
                "A Postgres URL takes only these options: schema, work_schema and libpq's."
            ) from None
        raise ValueError from None
    port = given.get("port", "")
    if not re.fullmatch(r"[0-9,]*", port) or "password" in given:
        raise ValueError
    return ServerUrl(
        engine="postgres",
        is_secure=False,
        host=given.get("host", ""),
        port=int(port.partition(",")[0] or DEFAULT_PORTS["postgres"]),
        user=given.get("user", ""),
        database=given.get("dbname", ""),
        options={unquote(name): unquote(value) for name, value in (pair.split("=") for pair in pairs)},
        libpq_parameters=given,
    )
