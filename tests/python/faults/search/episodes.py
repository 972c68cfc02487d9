"""A few runs in one work folder, each of which is checked."""

import shutil
from collections import Counter
from contextlib import suppress
from itertools import count
from random import Random
from types import SimpleNamespace

from faults.expectations import differences
from faults.running import before_each_statement
from faults.search.damages import Damaged, draw_harms
from faults.search.histories import STRAY, History
from faults.search.oracle import Oracle
from faults.search.orders import Orders
from faults.search.places import Place
from faults.stage import FIRST
from fixtures.archive import archive_files
from fixtures.chain import Chain
from fixtures.deployment import register
from fixtures.folders import write_files
from fixtures.values import TOKEN_A, TOKEN_B
from stellar_completeness.errors import UserError
from stellar_completeness.runs.runner import open_store, verify

STEPS = 5
OF_EARLIER_RUNS = {"run_id", "run_number", "computed_at", "projection_evidenced_at", "open_finding_count"}
OF_EARLIER_RUNS |= {"has_moved_back", "previous_watermark_ledger", "previous_lake_watermark_ledger"}


class Killed(Exception):
    pass


class Episode:
    """`tally` counts what was run and checked. With a `kind` of deployment, that is the only place."""

    def __init__(self, seed, folder, bucket, kind=None, fixture=None):
        self.random, self.folder, self.bucket, self.tally = Random(seed), folder, bucket, Counter()
        self.kind, self.fixture = kind, fixture
        self.at = self.history = self.place = self.data = self.orders = self.in_bucket = None

    def play(self):
        for step in range(STEPS):
            self._change_something()
            oracles = [Oracle(self.orders, source) for source in self.orders.sources]
            self.orders.accept({key: total for oracle in oracles for key, total in oracle.totals().items()})
            settings = self._installed()
            if not self.kind and self.random.random() < 0.3:
                self._end_early(settings)
                if self.random.random() < 0.3 and step < STEPS - 1:
                    continue
            verdict = self._verify(settings, "work")
            for oracle in oracles:
                self.at = f"step {step}, {oracle.source}, {self.place}"
                oracle.check(verdict)
                self.tally.update(
                    {"sources judged": oracle.is_judged, "faults": len(oracle.required) + len(oracle.faults)}
                )
            if self._has_earlier_parts(settings, verdict.sources[0]["run_id"]):
                self.tally["runs beside kept results"] += 1
                if step == STEPS - 1 or self.random.random() < 0.4:
                    self._compare_with_a_fresh_run(settings, verdict)

    def _change_something(self):
        random, history = self.random, self.history
        if not history or random.random() < 0.08:
            self.history, self.data, self.in_bucket = History(random), None, None
        if self.kind:
            self.place = SimpleNamespace(lake=self.kind.name, lake_format=self.kind.lake_format)
        elif not self.place or random.random() < 0.12:
            self.place, self.data = Place.draw(random), None
        end, before, is_remote = self.history.deployment.last, self.data, self.place.lake == "bucket"
        last = before.last if before else end - random.choice([0, 10, 25])
        last = min(end, last + random.choice([0, 0, 0, 0, 1, 12]))
        if is_remote and self.in_bucket:
            # What was kept of a bucket is taken as unchanged, so it only grows and has holes filled.
            last, harms = max(last, self.in_bucket.last), self.in_bucket.harms
            harms = [harm for harm in harms if harm.what != "hole" or random.random() < 0.6]
        elif before and random.random() < 0.7:
            harms = before.harms
        else:
            harms = draw_harms(random, self.history, last, can_conflict=not is_remote)
        self.data = Damaged(random, self.history, last, harms)
        self.in_bucket = self.data if is_remote else self.in_bucket
        self.orders = Orders(random, self.data, self.place, self.orders)

    def _installed(self):
        orders, held, source = self.orders, self.data.deployment, self.history.stray_source
        if source and orders.stray == "in the indexer":
            register(held, source, STRAY, (TOKEN_A, TOKEN_B))
        if self.kind:
            places = self.kind.install(held, self.folder, self.fixture)
        else:
            places = self.place.install(held, self.folder, self.bucket, self.random)
        if orders.archive:
            other = Chain(FIRST, name="other")
            other.idle(128 * (orders.archive == "other"))
            files = archive_files(other if other.ledgers else self.history.stage.chain, has_state=False)
            within = (
                self.fixture("clickhouse").lakes
                if self.kind and "clickhouse" in self.kind.name
                else self.folder
            )
            places["archive"] = str(write_files(files, within / "archive"))
        return orders.settings | places | ({} if orders.has_served else {"served": None})

    def _verify(self, settings, workdir):
        self.at = f"{workdir}, {self.place}"
        self.tally["verify runs"] += 1
        return verify(settings, self.folder / workdir)

    def _has_earlier_parts(self, settings, run_id):
        store = open_store(settings["lake"], self.folder / "work")
        return store.query(
            f"select 1 from {store.schema}.int_completeness__kept_parts where run_id <> '{run_id}'"
        )

    def _end_early(self, settings):
        """No statement gets through after some point, most often one while facts are dropped or written."""
        text = self.random.choice(["", "delete from", "insert into", "insert into", "stellar_next_batch"])
        allowed, seen, ended = self.random.randrange(150 if not text else 8), count(), []

        def die(sql):
            if ended or (text in sql and next(seen) == allowed):
                ended.append(sql)
                raise Killed

        with before_each_statement(die), suppress(UserError):
            verify(settings, self.folder / "work")
        self.tally["runs cut short" if ended else "unchecked runs"] += 1

    def _compare_with_a_fresh_run(self, settings, verdict):
        shutil.rmtree(self.folder / "fresh", ignore_errors=True)
        apart = {
            "lake": settings["lake"].replace("work_schema=", f"work_schema=fresh{self.tally['verify runs']}_")
        }
        fresh = self._verify(settings | apart, "fresh")
        assert differences(verdict.sources, fresh.sources, OF_EARLIER_RUNS) == []
        assert differences(verdict.findings, fresh.findings, OF_EARLIER_RUNS) == []
        self.tally["of those compared with a fresh run"] += 1
