"""The search for false verdicts.

It plays one episode for each seed from FAULT_SEED on, until FAULT_RUNS verdicts have been checked.
FAULT_KIND names a kind of deployment to use instead of files.
To repeat a failure, give its seed and FAULT_RUNS=1.
"""

import os
import shutil
import traceback
from collections import Counter
from itertools import count

from faults.kinds import KINDS
from faults.search.episodes import Episode
from servers.ledger_sources import Server, serving

FIRST_SEED = int(os.environ.get("FAULT_SEED", 1))
RUNS = int(os.environ.get("FAULT_RUNS", 5))
KIND = {kind.name: kind for kind in KINDS}[name] if (name := os.environ.get("FAULT_KIND")) else None


def test_each_verdict_names_the_damage_in_its_scope_and_equals_a_fresh_one(request, tmp_path_factory, capsys):
    tally, failures, objects = Counter(), {}, {}
    with Server(serving(objects)).running() as server:
        for seed in count(FIRST_SEED):
            server.reset()
            folder = tmp_path_factory.mktemp(f"search_{seed}_")
            episode = Episode(seed, folder, (server, objects), KIND, request.getfixturevalue)
            try:
                episode.play()
                shutil.rmtree(folder)
            except Exception:
                failures[seed] = f"Seed {seed}, {episode.at}\n{traceback.format_exc(-2)}"
            tally += episode.tally
            if tally["verify runs"] >= RUNS or len(failures) >= 10:
                break
    with capsys.disabled():
        print(
            f"\nSeeds {FIRST_SEED} to {seed}:", ", ".join(f"{total} {what}" for what, total in tally.items())
        )
    assert not failures, "\n".join(failures.values())
