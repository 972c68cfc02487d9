"""A small deployment that has been verified once, for tests that then disturb its servers."""

from dataclasses import dataclass, field
from pathlib import Path

import pytest

from faults import kinds
from faults.stage import FIRST
from fixtures.chain import Chain
from fixtures.deployment import Deployment, deploy
from fixtures.operations import Atom, Trade, emit
from fixtures.scenarios.bridges import rozo_payment
from stellar_completeness.errors import UserError
from stellar_completeness.runs.runner import Verdict, open_store, verify

AWKWARD = """it's "{{ 7 * 7 }}" {% if %} {x:String} %s $1 $postgres$ \\' -- /* é"""
LAST = FIRST + 59
# On one pytest-xdist worker, which has the sites.
SHARING_SITES = pytest.mark.xdist_group("sites")


def on(*chosen):
    """Runs a test on the site of each of these kinds."""
    parameters = [pytest.param(kind, id=kind.name, marks=kind.marks) for kind in chosen]
    return pytest.mark.parametrize("site", parameters, indirect=True)


ON_POSTGRES, ON_CLICKHOUSE = on(kinds.POSTGRES), on(kinds.CLICKHOUSE_WITH_POSTGRES)
ON_BOTH_SERVERS = on(kinds.POSTGRES, kinds.CLICKHOUSE_WITH_POSTGRES)
ON_EVERY_ENGINE = on(kinds.DUCKDB_WITH_POSTGRES, kinds.POSTGRES, kinds.CLICKHOUSE_WITH_POSTGRES)


@dataclass
class Site:
    folder: Path
    deployment: Deployment
    settings: dict
    first_verdict: Verdict = field(init=False)

    @property
    def schema(self):
        """Of the lake and of the served tables."""
        return self.folder.name

    @property
    def work_schema(self):
        return self.store.schema

    @property
    def served_database(self):
        return "lake" if self.settings["lake"].startswith("postgresql") else "served"

    @property
    def store(self):
        return open_store(self.settings["lake"], self.folder / "work")

    def verify(self, **settings):
        return verify(self.settings | settings, self.folder / "work")

    def published(self):
        tables = ("completeness_snapshots", "completeness_findings")
        return [
            sorted(self.store.query(f"select * from {self.work_schema}.{table}"), key=repr)
            for table in tables
        ]

    def refusal(self, **settings):
        """The message of a run that must give no verdict, and leave the last one as it is."""
        before = self.published()
        with pytest.raises(UserError) as refused:
            self.verify(**settings)
        assert self.published() == before
        assert all(before)
        return str(refused.value)


def new_site(kind, folder, fixture):
    """Three ranges of ledgers. The trades are whole, and the one Rozo payment has the wrong memo."""
    chain = Chain(first=FIRST)
    chain.close(emit(rozo_payment(5, memo=AWKWARD)))
    while chain.last < LAST:
        chain.close(Trade([Atom(3, 4)]))
    deployment = deploy(chain)
    deployment.rows("rozo")[0]["memo"] = AWKWARD[::-1]
    deployment.served["trades"].rows.append(deployment.rows("sdex")[0] | {"source": AWKWARD})
    acceptance = {"source": "rozo", "table": "rozo_events", "kind": "changed_row", "count": 1}
    acceptance |= {"first_ledger": FIRST, "last_ledger": FIRST, "reason": AWKWARD, "expires": "2999-01-01"}
    settings = {
        "sources": ["rozo", "sdex"],
        "from_ledger": FIRST,
        "range_size": 20,
        "layout": {"name": AWKWARD, "extends": "stellarindex"},
        "accepted_findings": [acceptance],
    }
    site = Site(folder, deployment, settings | kind.install(deployment, folder, fixture))
    site.first_verdict = site.verify()
    return site


def snapshot(verdict, source):
    return next(row for row in verdict.sources if row["source"] == source)


def places(verdict, source):
    return [(row["kind"], row["first_ledger"]) for row in verdict.findings if row["source"] == source]
