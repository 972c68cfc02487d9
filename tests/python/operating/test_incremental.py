"""An incremental run equals a full refresh, whatever happened since the last run.

INCREMENTAL_SEEDS (a list), INCREMENTAL_ROUNDS and INCREMENTAL_KINDS (names in faults.kinds) widen the search.
A server keeps the decoders that were installed in it, so there they stay the same.
"""

import os
import random

import pytest

from faults import kinds
from fixtures.chain import Chain
from fixtures.damage import drop, lose, lose_ledgers, overwrite, repeat
from fixtures.deployment import deploy, register
from fixtures.operations import emit
from fixtures.scenarios import open_sources, play_round, soroswap
from fixtures.scenarios.bridges import ROZO
from fixtures.values import TOKEN_A, TOKEN_B, contract, i128
from operating.indexer import FIRST, outcome
from stellar_completeness.decoders.catalogue import PLUGINS_VARIABLE
from stellar_completeness.results.location import Location
from stellar_completeness.results.reader import Results
from stellar_completeness.runs.runner import verify

SEEDS = [int(seed) for seed in os.environ.get("INCREMENTAL_SEEDS", "1").split()]
ROUNDS = int(os.environ.get("INCREMENTAL_ROUNDS", "1"))
KINDS = [getattr(kinds, name.upper()) for name in os.environ.get("INCREMENTAL_KINDS", "duckdb").split()]

PLAYERS = ["rozo", "sdex", "soroswap"]
UNANNOUNCED = contract("a pair that no factory announced")
# A second reading of Rozo's events. Its versions differ in a value alone, so no SQL changes with them.
PLUGIN = """
from stellar_completeness.decoders import Source, event, i128

EVENTS = [
    event("payment_event", body={{"amount": i128}}, rows="event", constants={{"event_type": "{}"}}),
    event("flush_event", body={{"amount": i128}}, rows="event", constants={{"event_type": "flush"}}),
]
PAYMENTS = Source("payouts", "", EVENTS, genesis=60_000_000)
"""
COLUMNS = {name: name for name in ("tx_hash", "event_index", "event_type", "amount")}
LAYOUT = {
    "extends": "stellarindex",
    "sources": {"payouts": {"contracts": [ROZO]}},
    "tables": {"payouts": {"table": "rozo_events", "source": "payouts", "columns": COLUMNS}},
}
BUILT_IN_DECODERS = {"layout": "stellarindex", "sources": PLAYERS}


class World:
    """Each method named in CHANGES is one thing that can happen between two runs."""

    def __init__(self, seed, plugin):
        self.random, self.plugin = random.Random(seed), plugin
        self.chain = Chain(FIRST)
        open_sources(self.chain, PLAYERS)
        self.healthy = deploy(self.chain)
        self.damages, self.registration, self.event_type = [], "admitted", None
        for _ in range(4):
            self.append()
        self.change_the_decoder()
        self.edit_the_lake()

    def append(self):
        held = len(self.chain.ledgers)
        play_round(self.chain, PLAYERS, self.random.randrange(10**9), length=self.random.randint(2, 6))
        self.chain.close(emit(soroswap.swap(5, 7, pair=UNANNOUNCED), soroswap.sync(UNANNOUNCED)))
        self.chain.idle(self.random.randint(8, 20))
        self.healthy.ingest(self.chain.ledgers[held:])

    def edit_the_lake(self):
        at = self.random.choice(self.healthy.rows("rozo")).origin
        edits = [
            lambda held: lose_ledgers(held, at.ledger),
            lambda held: lose(held, "contract_events", at.ledger, tx_hash=at.tx_hash),
            lambda held: overwrite(held, "contract_events", at.ledger, "data_xdr", i128(1).to_xdr_bytes()),
        ]
        self.damages.append(self.random.choice(edits))

    def edit_a_served_row(self):
        source, place = self.random.choice(["sdex", "soroswap"]), self.random.randrange(12)
        edit = self.random.choice([drop, repeat, lambda _, row: row.update(base_amount=3)])
        self.damages.append(lambda held: edit(held, held.rows(source, "trades")[place]))

    def repair(self):
        del self.damages[:1]

    def change_the_registry(self):
        others = {"admitted", "tokens_swapped", "excluded", "in_the_indexer", "unknown"} - {self.registration}
        # Two ways of admitting the pair would be no change.
        others -= (
            {"admitted", "in_the_indexer"} if self.registration in ("admitted", "in_the_indexer") else set()
        )
        self.registration = self.random.choice(sorted(others))

    def change_the_decoder(self):
        self.event_type = "transfer" if self.event_type == "payment" else "payment"
        self.plugin.write_text(PLUGIN.format(self.event_type))

    def install(self, kind, folder, fixture):
        deployment = self.healthy.copy()
        for damage in self.damages:
            damage(deployment)
        pair = {"source": "soroswap", "contract_id": UNANNOUNCED, "token_0": TOKEN_A, "token_1": TOKEN_B}
        if self.registration == "in_the_indexer":
            register(deployment, "soroswap", UNANNOUNCED, (TOKEN_A, TOKEN_B))
        registries = {
            "admitted": [pair],
            "tokens_swapped": [pair | {"token_0": TOKEN_B, "token_1": TOKEN_A}],
            "excluded": [pair | {"is_excluded": True}],
        }
        return kind.install(deployment, folder, fixture) | {
            "registry": registries.get(self.registration),
            "sources": ["payouts", "sdex", "soroswap"],
            "layout": LAYOUT,
            "from_ledger": FIRST,
            "range_size": 20,
        }


CHANGES = ["append", "edit_the_lake", "repair", "change_the_registry", "change_the_decoder"]


def reused_ranges(workdir):
    return {model: counts["reused"] for model, counts in Results(Location(workdir)).reuse.items()}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_each_incremental_verdict_equals_a_full_refresh(
    kind, seed, tmp_path, tmp_path_factory, monkeypatch, request
):
    monkeypatch.setenv(PLUGINS_VARIABLE, str(tmp_path / "payments.py"))
    world = World(seed, tmp_path / "payments.py")
    kept, fresh = tmp_path / "kept", tmp_path / "fresh"
    folder = tmp_path_factory.mktemp("incremental")

    def install():
        settings = world.install(kind, folder, request.getfixturevalue) | {"hash_proof": seed % 2 == 0}
        return settings | (BUILT_IN_DECODERS if "://" in settings["lake"] else {})

    first = install()
    changes = [
        name for name in CHANGES if name != "change_the_decoder" or "payouts" in first["sources"]
    ] * ROUNDS
    last, unseen = outcome(verify(first, kept)), 0
    for change in world.random.sample(changes, len(changes)):
        also = world.random.choice([None, None, "append", "edit_a_served_row", "edit_a_served_row"])
        for name in filter(None, (change, also)):
            getattr(world, name)()
        settings = install()
        incremental = outcome(verify(settings, kept))
        apart = {"lake": settings["lake"].replace("work_schema=", "work_schema=fresh_")}
        assert incremental == outcome(verify(settings | apart, fresh, full_refresh=True)), (change, also)

        assert not any(reused_ranges(fresh).values())
        may_reuse = change != "change_the_decoder" and kind is not kinds.POSTGRES
        assert (reused_ranges(kept)["spans"] > 0) == may_reuse, (change, also)
        unseen += incremental == last
        last = incremental
    assert unseen <= ROUNDS, "too few of the changes showed in a verdict"
