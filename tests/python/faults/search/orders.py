"""What a run is told, drawn at random, and the scope that this declares."""

from faults.search.damages import TIMED_TABLES
from faults.search.histories import CHILDREN, STRAY
from faults.stage import FIRST
from fixtures import ledger_tables
from fixtures.scenarios.watched import LAYOUT
from fixtures.values import TOKEN_A, TOKEN_B

TOKENS = {"token_0": TOKEN_A, "token_1": TOKEN_B}


class Orders:
    """`settings` has no places yet. A run that is `like` an earlier one changes only some of them."""

    def __init__(self, random, data, place, like=None):
        self.random, self.data, self.history, self.like = random, data, data.history, like
        self.is_remote, self.lake_format = place.lake == "bucket", place.lake_format
        self.lost = {
            n for it in data.harms if it.what in ("hole", "rival") for n in range(it.first, it.last + 1)
        }
        self.drawn, self.settings = {}, {}
        sources = self.history.sources
        self.sources = self._kept(
            "sources", random.choice([sources, sources, random.sample(sources, 2)]), 0.7
        )
        self.has_served = random.random() < 0.9
        self.settings |= {
            "sources": self.sources,
            "range_size": self._kept("range_size", random.choice([5, 16, 16, 25, 1000]), 0.9),
            "batch_rows": random.choice([1200, 3000, 10**6, 10**6]),
            "hash_proof": self._kept("hash_proof", random.random() < 0.75, 0.9),
            "detail_ledgers": random.choice([1, 2, 1000]),
        }
        self.has_proof = self.settings["hash_proof"] and self.lake_format != "stellarindex"
        self._draw_bounds()
        self._draw_layout()
        self._draw_registry()
        self._draw_anchors()

    def genesis(self, source):
        return max(self.settings["genesis"].get(source, 0), self.start)

    def projected_from(self, source):
        return max(self.genesis(source), self.settings["projected_from"].get(source, 0))

    def is_lacking(self, source):
        """StellarIndex's lake has neither whole transactions nor every event."""
        return self.lake_format == "stellarindex" and source in self.history.tables

    def _kept(self, name, value, chance):
        is_kept = self.like and self.like.history is self.history and self.random.random() < chance
        self.drawn[name] = self.like.drawn[name] if is_kept else value
        return self.drawn[name]

    def _draw_bounds(self):
        random, last, settings = self.random, self.data.last, self.settings

        def early():
            return FIRST + random.choice([0, 1, random.randrange(40), random.randrange(40)])

        start = self._kept("start", random.choice([None, early(), early()]), 0.6)
        raised = {it: early() for it in self.history.sources if random.random() < 0.15}
        late = {it: early() + random.randrange(15) for it in self.history.sources if random.random() < 0.2}
        raised, settings["projected_from"] = (
            self._kept("genesis", raised, 0.7),
            self._kept("window", late, 0.7),
        )
        settings["genesis"] = ({} if start else dict.fromkeys(self.history.sources, FIRST)) | raised

        ends = [
            "given",
            "given",
            "beyond",
            *(["witnessed", "lake", "settled"] if self.has_served else ["lake"]),
        ]
        # A bucket that cannot be listed is searched from a ledger that it holds.
        end = random.choice(
            ends[:3] if self.is_remote and (not start or start in self.lost | {last + 1}) else ends
        )
        self.tip = {
            "given": last - random.choice([0, 0, 1, 7, 20]),
            "beyond": last + 3,
            "settled": last - 4,
        }.get(end, last)
        self.start = min(start or 0, self.tip)
        if end in ("given", "beyond", "lake"):
            settings["to_ledger"] = "lake" if end == "lake" else self.tip
        if end == "settled":
            settings["settle_ledgers"] = 4
        if start and random.random() < 0.25 and (end in ends[:3] or not self.is_remote):
            settings["last_ledgers"] = self.tip - self.start + 1
        elif start:
            settings["from_ledger"] = self.start
        declared = [settings["genesis"].get(it, 0) for it in self.sources if not self.is_lacking(it)]
        if isinstance(settings.get("to_ledger"), int):
            declared = [it for it in declared if it <= self.tip]
        self.lowest = max(self.start, min(declared, default=self.tip + 1))
        # Events from here on are read, whatever a source's genesis.
        self.first_read = self.lowest if self.is_remote else self.start

    def _draw_layout(self):
        random, history = self.random, self.history
        timed = [
            name for name in TIMED_TABLES if random.random() < (0.8 if name == "chain_payments" else 0.3)
        ]
        timed = self._kept("timed", timed, 0.7)
        tables = {name: ledger_tables.layout_entry(source) for source, name in history.tables.items()}
        ignored = {(name, [*entry["columns"]][-1]) for name, entry in tables.items() if random.random() < 0.3}
        self.ignored = self._kept("ignored", ignored, 0.6)
        for name, column in self.ignored:
            del tables[name]["columns"][column]
        for name in (name for name in timed if name in tables or not name.startswith("chain_")):
            tables[name] = tables.get(name, {}) | {"closed_at": TIMED_TABLES[name]}
        if history.takes_all_events:
            layout = {
                "extends": "stellarindex",
                "sources": {"contract_events": {"contracts": "all"}},
                "tables": {},
            }
        else:
            layout = LAYOUT
        self.settings["layout"] = layout | {"tables": layout["tables"] | tables}

    def _draw_registry(self):
        """`stray` is what is known of the pool that no factory announced."""
        random, source, entries = self.random, self.history.stray_source, []
        ways = [
            "admitted",
            "admitted",
            "in the indexer",
            "excluded",
            "unknown",
            *["swapped"] * (source == "soroswap"),
        ]
        self.stray = self._kept("stray", random.choice(ways), 0.4)
        if self.stray == "in the indexer" and not self.has_served:
            self.stray = "unknown"
        if source and self.stray in ("admitted", "excluded", "swapped"):
            tokens = dict(zip(TOKENS, [TOKEN_B, TOKEN_A], strict=True)) if self.stray == "swapped" else TOKENS
            entries.append(
                {"source": source, "contract_id": STRAY, "is_excluded": self.stray == "excluded", **tokens}
            )
        self.sees_announcements = not self.is_remote or self.first_read <= FIRST
        lists_children = random.random() < (0.1 if self.sees_announcements else 0.7)
        self.knows_children = self.sees_announcements or lists_children
        for source in (it for it in self.history.sources if it in CHILDREN and lists_children):
            has_tokens = source in ("soroswap", "sushiswap_v3")
            entries.append(
                {"source": source, "contract_id": CHILDREN[source]} | (TOKENS if has_tokens else {})
            )
        self.settings["registry"] = entries

    def _draw_anchors(self):
        """At most one right and one wrong hash, or else the archive of this chain or of another."""
        random, data = self.random, self.data
        breaks = [fault.first for fault in self.history.stage.lake_faults]
        highest = min([data.last, *(it - 1 for it in breaks if it > self.tip)])
        held = [it for it in range(max(self.lowest, FIRST), highest + 1) if it not in self.lost]
        self.right = self.wrong = self.archive = None
        if len(held) > 1 and random.random() < 0.4:
            right, wrong = random.sample(held, 2)
            self.right = random.choice([None, right, held[-1]])
            self.wrong = wrong if wrong != self.right and random.random() < 0.4 else None
        elif held and held[0] <= self.tip and random.random() < 0.15:
            is_linear = not breaks and all(harm.what != "rival" for harm in data.harms)
            self.archive = random.choice(["other", *["own"] * 3 * is_linear])
        hashes = {
            self.right: self.right and data.deployment.ledger(self.right).hash.hex(),
            self.wrong: "ab" * 32,
        }
        self.settings["trusted_hashes"] = [f"{ledger}:{text}" for ledger, text in hashes.items() if ledger]

    def accept(self, totals):
        """Accept most of these counts of faults, by source, table and kind. Some fall just short."""
        self.allowed = {}
        if self.random.random() < 0.5:
            shares = {
                key: self.random.choice([0, 0, 0, 0, 50, 50, -1, -count]) for key, count in totals.items()
            }
            self.allowed = {key: totals[key] + more for key, more in shares.items() if totals[key] + more > 0}
            shared = {
                "first_ledger": FIRST,
                "last_ledger": 2 * FIRST,
                "reason": "Known.",
                "expires": "2999-01-01",
            }
            self.settings["fail_on"] = "new"
            self.settings["accepted_findings"] = [
                {"source": source, "table": table, "kind": kind, "count": count, **shared}
                for (source, table, kind), count in self.allowed.items()
            ]
