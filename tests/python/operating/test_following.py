"""`--last`, `--since` and `--follow`."""

import json
import signal
import subprocess
import time
from contextlib import contextmanager
from queue import Queue
from threading import Thread

import pytest
from werkzeug import Response

from fixtures.chain import PUBNET, Chain, write_ledgers
from fixtures.operations import Atom, Trade
from operating.serving import client_of, metrics_of, started
from repair.databases import Sqlite
from servers.ledger_sources import FakeRpc, Server
from usage.running import cli, verify_json

FIRST = 64_000_000
LAYOUT = "tables: {fills: {source: sdex, key: tx, columns: {tx: tx_hash, sold: base_amount}}}"


class Network:
    """A chain with one trade in each ledger, and an indexer of it."""

    def __init__(self, folder, length, first=FIRST):
        self.chain, self.rpc, self.database = Chain(first), FakeRpc(PUBNET), Sqlite(folder)
        self.database.execute("create table fills (ledger integer, tx text, sold integer)")
        (folder / "layout.yml").write_text(LAYOUT)
        self.flags = ["--served", self.database.place, "--layout", folder / "layout.yml"]
        self.indexed_count = 0
        self.close(length)

    def close(self, count, lag=0):
        closed = [self.chain.close(Trade([Atom(self.chain.last + 1, 1)])) for _ in range(count)]
        due = self.chain.ledgers[self.indexed_count : len(self.chain.ledgers) - lag]
        rows = [{"ledger": it.sequence, "tx": it.transactions[0].hash, "sold": it.sequence} for it in due]
        self.database.insert("fills", rows)
        self.indexed_count += len(due)
        self.rpc.metas = self.rpc.metas | {it.sequence: it.meta.to_xdr_bytes() for it in closed}


class Follower:
    def __init__(self, process):
        self.process, self.lines = process, Queue()
        Thread(target=lambda: [*map(self.lines.put, process.stdout), self.lines.put("")], daemon=True).start()

    def until(self, is_awaited, is_allowed=lambda sdex: True):
        """The first verdict on sdex, with its findings, or the first message, that is awaited."""
        for _ in range(8):
            line = self.lines.get(timeout=120)
            if not line.startswith("{"):
                assert line, "It has ended."
                if isinstance(is_awaited, str) and is_awaited in line:
                    return line
                continue
            printed = json.loads(line)
            sdex = next(row for row in printed["sources"] if row["source"] == "sdex") | {
                "findings": printed["findings"]
            }
            assert is_allowed(sdex), sdex
            if callable(is_awaited) and is_awaited(sdex):
                return sdex
        raise AssertionError("It never came.")

    def stop(self, number):
        self.process.send_signal(number)
        status = self.process.wait(60)
        assert "Traceback" not in "".join(iter(self.lines.get, ""))
        return status


@contextmanager
def follow(work, *flags):
    arguments = ["verify", "--follow", "--json", "--workdir", work, *flags]
    with started(*arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        yield Follower(process)


def is_green(sdex):
    return sdex["status"] == "complete"


def test_beside_a_live_indexer_through_a_loss_a_repair_and_outages(tmp_path):
    network, work = Network(tmp_path, 20), tmp_path / "work"
    api = client_of(work)
    with (
        Server(network.rpc).running() as server,
        follow(
            work,
            "--lake",
            f"rpc+{server.url}",
            *network.flags,
            "--last",
            10,
            "--settle-ledgers",
            3,
            "--retries",
            0,
        ) as follower,
    ):
        first = follower.until(is_green, is_green)
        assert (first["genesis_ledger"], first["tip_ledger"]) == (FIRST + 7, FIRST + 16)

        network.database.execute(f"delete from fills where ledger = {FIRST + 19}")
        network.close(2, lag=1)
        follower.until(lambda sdex: sdex["tip_ledger"] == FIRST + 18, is_green)
        network.close(3, lag=3)
        red = follower.until(lambda sdex: not is_green(sdex))
        assert [(row["kind"], row["first_ledger"]) for row in red["findings"]] == [
            ("missing_row", FIRST + 19)
        ]
        assert metrics_of(api)["failing", "sdex"] == 1

        assert cli("repair", "--out", tmp_path / "out", "--workdir", work).exit_code == 0
        network.database.apply(tmp_path / "out" / "repair.sql")
        assert follower.until(is_green)["open_finding_count"] == 0

        server.fault = lambda request: Response(status=503)
        follower.until("No verdict, and trying again: getNetwork failed", is_green)
        away = network.database.place.rename(tmp_path / "away")
        server.reset()
        follower.until("served.sqlite", is_green)
        away.rename(network.database.place)
        network.close(5, lag=2)
        follower.until(lambda sdex: sdex["tip_ledger"] == FIRST + 26, is_green)

        (served,) = api.get("/v1/coverage").json()["data"]["sources"]
        assert (served["watermark_ledger"], metrics_of(api)["failing", "sdex"]) == (FIRST + 26, 0)
        assert follower.stop(signal.SIGTERM) == 0


def test_new_files_are_noticed_and_the_window_moves_by_ranges(tmp_path):
    network = Network(tmp_path, 8, FIRST - 8)
    lake = write_ledgers(network.chain.ledgers, tmp_path / "ledgers")
    with follow(tmp_path / "work", "--lake", lake, *network.flags, "--last", 3, "--to", "lake") as follower:
        assert follower.until(is_green, is_green)["genesis_ledger"] == FIRST - 3
        network.close(5)
        network.database.execute(f"update fills set sold = 1 where ledger = {FIRST + 4}")
        write_ledgers(network.chain.ledgers[8:], tmp_path / "new").rename(lake / "new")
        moved = follower.until(lambda sdex: sdex["tip_ledger"] == FIRST + 4)
        assert (moved["genesis_ledger"], moved["watermark_ledger"]) == (FIRST, FIRST + 3)
        assert follower.stop(signal.SIGINT) == 1


def test_since_chooses_the_window_and_an_empty_one_proves_nothing(tmp_path, monkeypatch):
    network = Network(tmp_path, 30)
    monkeypatch.setattr(time, "time", lambda: network.chain[FIRST + 29].close_time + 3600.0)
    with Server(network.rpc).running() as server:
        run = ["--lake", f"rpc+{server.url}", *network.flags, "--since"]
        status, sources, _ = verify_json(tmp_path, *run, "1h 1m")
        assert (status, sources["sdex"]["genesis_ledger"], sources["sdex"]["watermark_ledger"]) == (
            0,
            FIRST + 17,
            FIRST + 29,
        )
        too_long, empty = (cli("verify", *run, length, "--workdir", tmp_path) for length in ("2h", "30m"))
    assert (too_long.exit_code, "holds no ledger from before" in too_long.stderr) == (2, True)
    assert (empty.exit_code, "nothing was checked" in empty.stdout) == (1, True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--follow", "--to", 5], "takes no --to"),
        (["--follow", "--lake", "absent"], "absent"),
        (["--last", 5, "--since", "2h"], "Give one of them"),
        (["--since", "soon"], "no length of time"),
    ],
)
def test_mistakes_end_it_at_once(flags, message, tmp_path):
    result = cli("verify", "--lake", tmp_path, "--workdir", tmp_path / "work", *flags)
    assert (result.exit_code, message in result.stderr) == (2, True)
