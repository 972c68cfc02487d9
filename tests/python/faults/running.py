"""Runs the command line in this process, and lets things happen in the middle of a run."""

import json
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

import duckdb
from click.testing import CliRunner
from dbt.adapters.sql import SQLConnectionManager

from faults.stage import FIRST
from fixtures.chain import Chain
from fixtures.operations import Atom, Trade, emit
from fixtures.scenarios.bridges import rozo_payment
from stellar_completeness.cli import main


@dataclass
class Outcome:
    status: int
    sources: dict
    findings: list
    error: str

    def places(self, source):
        """The kind and the ledgers of each finding, with FIRST as 0."""
        return sorted(
            (row["kind"], row["first_ledger"] - FIRST, row["last_ledger"] - FIRST)
            for row in self.findings
            if row["source"] == source
        )


def command(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def judge(workdir, *arguments, **options):
    """`verify`, with a flag for each option. A list repeats its flag."""
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            arguments += (f"--{name.strip('_').replace('_', '-')}", value)
    result = command("verify", *arguments, "--workdir", workdir, "--json")
    printed = json.loads(result.stdout or '{"sources": [], "findings": []}')
    sources = {row["source"]: row for row in printed["sources"]}
    return Outcome(result.exit_code, sources, printed["findings"], result.stderr)


def stored(workdir, sql):
    with duckdb.connect(workdir / "verdicts.duckdb") as connection:
        return connection.execute(f"use verdicts.completeness; {sql}").fetchall()


def busy_chain(length, first=FIRST, **options):
    """Each ledger has one trade and one payment through Rozo."""
    chain = Chain(first, **options)
    for number in range(1, length + 1):
        chain.close(Trade([Atom(number, 1000)]), emit(rozo_payment(number)))
    return chain


@contextmanager
def before_each_statement(action):
    """`action(sql)` runs whenever dbt is about to send a statement."""
    send = SQLConnectionManager.add_query

    def send_after_action(self, sql, *arguments, **options):
        action(sql)
        return send(self, sql, *arguments, **options)

    with patch.object(SQLConnectionManager, "add_query", send_after_action):
        yield


@contextmanager
def meanwhile(text, action):
    """`action()` runs once, just before the first statement that holds this text."""
    waiting = [action]
    with before_each_statement(lambda sql: waiting and text in sql and waiting.pop()()):
        yield
    assert not waiting, f"no statement held {text}"
