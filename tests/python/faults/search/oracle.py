"""What a run must say of a source, from the damage that was done and the scope that was declared."""

from collections import Counter

from faults.expectations import (
    ANY_EVENT_READER,
    ASSET_READERS,
    LakeFault,
    about,
    check_findings,
    faults_of_loss,
    lake_faults_in,
)
from faults.search.damages import LAKE_TABLES
from faults.search.histories import CHILDREN, stated_rows
from faults.stage import FIRST, TOKEN_SOURCES

ROW_KINDS = ("missing_row", "surplus_row", "changed_row")
WITHOUT_GATE = ("sdex", "band", "soroswap-router")
EVERYWHERE = 2 * FIRST


def ledgers_of(found):
    return set(range(found["first_ledger"], found["last_ledger"] + 1))


class Oracle:
    """`required` findings must be reported. In `murky` ledgers the run has no means to know what is right."""

    def __init__(self, orders, source):
        self.orders, self.source, self.data, self.history = orders, source, orders.data, orders.history
        self.genesis, self.tip = orders.genesis(source), orders.tip
        self.is_judged = self.genesis <= self.tip and not orders.is_lacking(source)
        self.is_blind = source in CHILDREN and not orders.knows_children
        self.window = set(range(orders.projected_from(source), self.tip + 1) if orders.has_served else ())
        self.unsound, self.murky, self.forged, self.limit = set(), set(), set(), None
        self.faults = {
            span for fault in self._lake_faults() if source in fault.readers for span in self._seen(fault)
        }
        self.required = [
            it for it in self.history.unknown_shapes[source] if self.genesis <= it["first_ledger"] <= self.tip
        ]
        self.doubted = self._doubted_ledgers()
        for wanted in [*self.data.findings[source], *self._of_strays()]:
            if self._is_in_scope(wanted):
                self.required.append(wanted)
        # Where a run may not see every event, it calls no row surplus, and then no ledger that has more rows.
        self.murky |= {
            it["first_ledger"] for it in self.required if it["kind"] == "surplus_row"
        } & self.doubted
        self.required = [it for it in self.required if it["first_ledger"] not in self.murky]

    def totals(self):
        """The counts of the faults that a run could be told to accept."""
        totals = Counter()
        for it in self.required:
            if it["kind"] in ROW_KINDS:
                is_repeat = it["kind"] == "surplus_row" and it.get("expected") == "1"
                totals[self.source, it["target"], it["kind"]] += int(it["served"]) - 1 if is_repeat else 1
        for kind, first, last in sorted(self.faults):
            if kind == "missing_ledger":
                totals[self.source, None, kind] += last - first + 1
        return totals if self.is_judged else {}

    def check(self, verdict):
        (row,) = (row for row in verdict.sources if row["source"] == self.source)
        found = [it for it in verdict.findings if it["source"] == self.source]
        if not self.is_judged:
            is_above = self.genesis > self.tip and self.orders.settings.get("to_ledger") == self.tip
            assert (row["status"], found) == ("not_applicable" if is_above else "unverified", [])
            assert row["is_passing"] == is_above
            return
        assert (row["genesis_ledger"], row["tip_ledger"]) == (self.genesis, self.tip)
        assert lake_faults_in(found) == self.faults
        totals, allowed = self.totals(), self.orders.allowed
        is_excused = (
            all(count <= allowed.get(key, 0) for key, count in totals.items())
            and all(it["kind"] in ROW_KINDS for it in self.required)
            and all(kind == "missing_ledger" for kind, _, _ in self.faults)
            and not self.limit
            and (bool(self.window) or not self.orders.has_served)
        )
        assert is_excused or not row["is_passing"], "damage has passed"
        if self.is_blind:
            return
        others = self._check_findings([it for it in found if it["claim"] != "substrate"])
        assert row["is_passing"] or not is_excused or others, row["detail"]
        self._check_watermarks(row, found)
        self._check_evidence(row)

    def _lake_faults(self):
        orders, data = self.orders, self.data
        yield from (fault for fault in self.history.stage.lake_faults if self._is_linked(fault.first))
        yield LakeFault("missing_ledger", data.last + 1, EVERYWHERE)
        if orders.wrong or orders.archive == "other":
            is_above = orders.right and orders.right < orders.wrong
            first, last = (
                (orders.right + 1, EVERYWHERE) if is_above else (0, (orders.right or EVERYWHERE) - 1)
            )
            yield LakeFault("anchor_mismatch", first, last)
        for what, first, last, tx in data.harms:
            # The ingest log is read with the served side, from the first ledger that is read whole.
            has_log = orders.has_served and first >= orders.first_read
            faults = []
            if what in LAKE_TABLES:
                faults = list(
                    faults_of_loss(what, first, orders.lake_format, orders.has_proof, any(tx.events))
                )
                if orders.lake_format == "ledgers" and what != "operations":
                    by_log = faults.pop(0)
                    yield from [by_log] * has_log
            elif what == "miscount":
                yield from [LakeFault("census_mismatch", first, last, ANY_EVENT_READER)] * has_log
            elif what == "forgery":
                self.forged.add(first)
                faults = [LakeFault("hash_mismatch", first, last, ANY_EVENT_READER)] * orders.has_proof
            else:
                faults = [
                    LakeFault("missing_ledger" if what == "hole" else "conflicting_ledger", first, last)
                ]
            if any(self.source in fault.readers for fault in faults):
                self.unsound |= set(range(first, last + 1))
            elif not orders.has_proof and (what == "forgery" or (tx and orders.lake_format == "ledgers")):
                self.murky.add(first)
            yield from faults
        self.unsound |= set(range(data.last + 1, self.tip + 1))

    def _is_linked(self, ledger):
        """Whether the run reads both this ledger and the one before it."""
        return ledger <= self.data.last and (ledger > self.orders.first_read or not self.orders.is_remote)

    def _seen(self, fault):
        if fault.last >= self.genesis and fault.first <= self.tip:
            yield fault.kind, max(fault.first, self.genesis), min(fault.last, self.tip)
        elif (
            fault.first <= FIRST <= fault.last and self.source in CHILDREN and self.orders.sees_announcements
        ):
            yield fault.kind, FIRST, FIRST

    def _doubted_ledgers(self):
        """From the first to the last in which the run may miss events of the source."""
        ledgers = []
        if self.source == self.history.stray_source and self.orders.stray == "unknown":
            ledgers = [
                it for it in self.history.stray_ledgers if self.genesis <= it <= min(self.tip, self.data.last)
            ]
            self.limit = min(ledgers, default=None)
            self.murky |= set(ledgers)
        elif self.source in ASSET_READERS and self.orders.lake_format == "stellarindex":
            ledgers = [harm.first for harm in self.data.harms if harm.what in LAKE_TABLES]
        return set(range(min(ledgers), max(ledgers) + 1)) if ledgers else set()

    def _of_strays(self):
        way, is_served = self.orders.stray, self.data.serves_strays
        for row in self.data.stray_rows if self.source == self.history.stray_source else ():
            if way == "swapped" and is_served:
                yield from (about("changed_row", row, column_name=it) for it in ("base_asset", "quote_asset"))
            elif way != "unknown" and is_served == (way == "excluded"):
                yield about("surplus_row" if is_served else "missing_row", row)

    def _is_in_scope(self, wanted):
        if wanted["first_ledger"] is None:
            return self.orders.has_served
        is_compared = (wanted["target"], wanted.get("column_name")) not in self.orders.ignored
        return is_compared and wanted["first_ledger"] in self.window - self.unsound

    def _check_findings(self, found):
        """Returns the findings that were neither required nor forbidden."""
        of_scope = [it for it in found if it["kind"] in ("before_genesis", "no_evidence")]
        self._check_scope({it["kind"] for it in of_scope})
        ranges = [it for it in found if it["kind"] in ROW_KINDS and it["row_key"] is None]
        assert not ranges or self.orders.settings["detail_ledgers"] < 1000
        summed = {(it["target"], ledger) for it in ranges for ledger in ledgers_of(it)}
        differing = {(it.get("target"), it["first_ledger"]) for it in self.required}
        assert {ledger for _, ledger in summed - differing} <= self.murky

        def is_free(it):
            free = self.murky | (self.forged if it["claim"] == "recognition" else set())
            return it in of_scope or (it["first_ledger"] is not None and ledgers_of(it) <= free)

        listed = [it for it in self.required if (it.get("target"), it["first_ledger"]) not in summed]
        check_findings([it for it in found if it not in ranges and not is_free(it)], listed)
        return [it for it in found if is_free(it)] or {ledger for _, ledger in summed} & self.murky

    def _check_scope(self, kinds):
        orders, history, source = self.orders, self.history, self.source
        harmed = {n for it in self.data.harms for n in range(it.first, it.last + 1)} | set(
            history.stray_ledgers
        )
        own = [it.origin for it in stated_rows(history.deployment) if it.origin.source == source]
        own = [it for it in own if it.ledger not in harmed and it.ledger <= self.data.last]
        calls = {tx.hash for it in history.deployment.ledgers for tx in it.transactions if tx.tx.is_soroban}
        has_gate = source not in (*WITHOUT_GATE, *history.tables)
        if has_gate and any(
            orders.first_read <= it.ledger < self.genesis and it.tx_hash in calls for it in own
        ):
            assert "before_genesis" in kinds
        elif not has_gate or orders.first_read >= self.genesis:
            assert "before_genesis" not in kinds

        declared = orders.settings["genesis"].get(source)
        claims_all = self.genesis == declared and (has_gate or min(self.window, default=0) == declared)
        if not claims_all or any(self.genesis <= it.ledger <= self.tip for it in own):
            assert "no_evidence" not in kinds
        elif source not in (*TOKEN_SOURCES, "contract_events", *history.tables) and not self.faults:
            assert "no_evidence" in kinds or any(
                self.genesis <= it <= self.tip for it in history.active[source]
            )

    def _check_watermarks(self, row, found):
        def watermark(findings):
            pins = [max(it["first_ledger"] or 0, self.genesis) for it in findings]
            return min([*pins, self.limit or EVERYWHERE, self.tip + 1]) - 1

        assert row["lake_watermark_ledger"] == watermark(it for it in found if it["claim"] != "projection")
        assert row["watermark_ledger"] == (watermark(found) if self.window else self.genesis - 1)
        is_complete = bool(self.window) and not found and not self.limit
        assert row["status"] == ("incomplete" if found else "complete" if is_complete else "unverified")
        assert (row["complete"], row["coverage_pct"] == 1) == (is_complete, is_complete)

    def _check_evidence(self, row):
        orders = self.orders
        is_anchored = (orders.right or 0) >= self.tip or orders.archive == "own"
        is_sound = orders.has_proof and all(kind == "anchor_mismatch" for kind, _, _ in self.faults)
        assert row["evidence"] != "anchored" or (is_anchored and not self.faults)
        assert row["evidence"] not in ("hashed", "anchored") or is_sound
        if is_sound and self.source not in (*ASSET_READERS, "token_transfers", "redstone"):
            assert row["evidence"] in ("hashed", "anchored")
