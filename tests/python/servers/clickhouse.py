"""A ClickHouse engine in a process of its own, with the UDFs installed."""

import os
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import clickhouse_connect

from stellar_completeness.engines.clickhouse_udfs import write_udfs

PASSWORD = "clickhouse-test-secret"

CONFIG = """<clickhouse>
    <user_scripts_path>{folder}/udfs/</user_scripts_path>
    <user_defined_executable_functions_config>{folder}/udfs/*_function.xml</user_defined_executable_functions_config>
    <users_config>{folder}/config.xml</users_config>
    <access_control_path>{folder}/access/</access_control_path>
    <profiles><default/></profiles>
    <users><default>
        <no_password/>
        <profile>default</profile>
        <access_management>1</access_management>
    </default></users>
</clickhouse>
"""


@dataclass(frozen=True)
class ClickHouse:
    folder: Path
    port: int
    process: subprocess.Popen
    # For each lake database, table and partition, a digest of the rows that were put there.
    partitions: dict = field(default_factory=dict)

    @property
    def lakes(self):
        return self.folder / "lakes"

    def url(self, database, **options):
        query = "&".join(f"{name}={value}" for name, value in options.items())
        return f"clickhouse://default@127.0.0.1:{self.port}/{database}?{query}".rstrip("?")

    def execute(self, *statements):
        """Run statements under the engine's default settings, and return the rows of the last."""
        client = clickhouse_connect.get_client(host="127.0.0.1", port=self.port, password=PASSWORD)
        with closing(client):
            return [client.query(statement).result_rows for statement in statements][-1]

    def install_udfs(self, hosting):
        write_udfs(self.folder / "udfs", self.folder / "udfs", hosting)
        self.execute("system reload functions")


@contextmanager
def running_clickhouse(folder, environment=None):
    (folder / "udfs").mkdir()
    (folder / "config.xml").write_text(CONFIG.format(folder=folder))
    with subprocess.Popen(
        [sys.executable, "-P", Path(__file__).with_name("chdb_front.py"), folder, PASSWORD],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=folder,
        env={**os.environ, **(environment or {})},
    ) as process:
        yield ClickHouse(folder, int(process.stdout.readline()), process)
