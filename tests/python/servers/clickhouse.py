"""A ClickHouse engine in a process of its own, with the UDFs installed.

For another release, `pip install --no-deps --target DIR chdb-core==RELEASE`, and name that folder in
STELLAR_COMPLETENESS_CHDB.
"""

import os
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import clickhouse_connect

from servers.ports import free_port
from stellar_completeness.engines.clickhouse_udfs import FUNCTIONS_FILE, write_udfs

PASSWORD = "clickhouse-test-secret"
SECONDS = count(1_800_000_000)

# The cluster's one shard has this server's own address, so the engine reads it without connecting.
CONFIG = """<clickhouse>
    <tcp_port>{port}</tcp_port>
    <remote_servers><one_shard><shard>
        <replica><host>127.0.0.1</host><port>{port}</port></replica>
    </shard></one_shard></remote_servers>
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


@dataclass
class ClickHouse:
    folder: Path
    port: int
    environment: dict
    process: subprocess.Popen = field(init=False)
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
        self.reload_udfs()

    def reload_udfs(self):
        # ClickHouse reads the file again only if its time differs by a whole second.
        os.utime(self.folder / "udfs" / FUNCTIONS_FILE, (0, next(SECONDS)))
        self.execute("system reload functions")

    def start(self):
        front = Path(__file__).with_name("chdb_front.py")
        environment = os.environ | self.environment
        if other := environment.get("STELLAR_COMPLETENESS_CHDB"):
            assert Path(other, "chdb").is_dir(), f"{other} holds no chdb"
            folders = [str(Path(other).resolve()), *filter(None, [environment.get("PYTHONPATH")])]
            environment["PYTHONPATH"] = os.pathsep.join(folders)
        self.process = subprocess.Popen(
            [sys.executable, "-P", front, self.folder, str(self.port), PASSWORD],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self.folder,
            env=environment,
        )
        assert self.process.stdout.readline(), "ClickHouse did not start"

    def stop(self):
        with self.process:
            self.process.stdin.close()


@contextmanager
def running_clickhouse(folder, environment=None):
    (folder / "udfs").mkdir()
    server = ClickHouse(folder, free_port(), environment or {})
    (folder / "config.xml").write_text(CONFIG.format(folder=folder, port=server.port))
    server.start()
    try:
        yield server
    finally:
        server.stop()
