"""A throwaway PostgreSQL server that asks for passwords."""

import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg

from servers.ports import free_port
from stellar_completeness.engines.postgres_udfs import default_python_path, install_udfs
from stellar_completeness.settings.urls import parse_url

# Every role has this password.
PASSWORD = "postgres-test-secret"
HOW_TO_GET = "no PostgreSQL with PL/Python. On Debian 12: apt-get install postgresql postgresql-plpython3-15"

SETTINGS = """
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
fsync = off
synchronous_commit = off
full_page_writes = off
wal_level = minimal
max_wal_senders = 0
autovacuum = off
# Not the defaults, so that nothing passes by relying on them.
timezone = 'Asia/Kathmandu'
bytea_output = 'escape'
"""


def find_programs():
    """The folder of the newest server that has PL/Python, or None."""
    on_path = [Path(found).resolve() for found in [shutil.which("initdb")] if found]
    for initdb in on_path + sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True):
        shared = subprocess.check_output([initdb.with_name("pg_config"), "--sharedir"], text=True).strip()
        if Path(shared, "extension", "plpython3u.control").exists():
            return initdb.parent
    return None


@dataclass(frozen=True)
class Postgres:
    folder: Path
    port: int

    def url(self, database="postgres", user="postgres", **options):
        query = "&".join(f"{name}={value}" for name, value in options.items())
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}?{query}".rstrip("?")

    def connect(self, database="postgres"):
        return psycopg.connect(self.url(database), password=PASSWORD, autocommit=True)

    def execute(self, *statements, database="postgres"):
        """Run statements as the superuser, and return the rows of the last."""
        with self.connect(database) as connection:
            cursor = [connection.execute(statement) for statement in statements][-1]
            return cursor.fetchall() if cursor.description else None

    def install_udfs(self, hosting, database="postgres", roles=()):
        install_udfs(parse_url(self.url(database)), hosting, self.python_path(), roles)

    def as_its_user(self, *command):
        subprocess.run(command, check=True, **_as_server_user())

    def python_path(self):
        return [self._readable(folder, number) for number, folder in enumerate(default_python_path())]

    def _readable(self, folder, number):
        """A checkout under /root is closed to the server's user, who then gets a copy."""
        if subprocess.run(["test", "-r", folder], **_as_server_user()).returncode == 0:
            return folder
        copy = self.folder / f"python-{number}"
        if not copy.exists():
            shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("chdb*", "dbt*", "duckdb*", "mypy*"))
        return copy


@contextmanager
def running_postgres(programs):
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="stellar-postgres-") as name:
        folder, port = Path(name), free_port()
        (folder / "password").write_text(PASSWORD)
        if user := _as_server_user():
            for path in (folder, folder / "password"):
                os.chown(path, user["user"], user["group"])

        def run(program, *arguments):
            environment = {"HOME": name, "PATH": os.defpath, "LANG": "C.UTF-8"}
            command = [programs / program, "--pgdata", folder / "data", *arguments]
            subprocess.run(
                command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL, **user
            )

        run(
            "initdb", "--username=postgres", "--auth=md5", "--pwfile=password", "--no-sync", "--encoding=UTF8"
        )
        with (folder / "data" / "postgresql.conf").open("a") as configuration:
            configuration.write(f"{SETTINGS}port = {port}\n")
        run("pg_ctl", "start", "--log=server.log")
        try:
            yield Postgres(folder, port)
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def _as_server_user():
    """Postgres refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
