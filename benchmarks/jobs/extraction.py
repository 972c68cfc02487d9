"""Trades and events out of ledger meta, on one core."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import zstandard

from benchmarks.bench import Bench
from benchmarks.measure import Command, Skipped, Timing, middle, python_module, require_same, run
from benchmarks.peers.toolchains import go_peer, rust_peer
from benchmarks.rows import Row, faster, note
from benchmarks.workload.generate import Workload, staged

OURS = python_module("programs.extract")
BATCH_HEADER_SIZE = 12
# stellar-sdk needs about a third of a second for each ledger.
SDK_LEDGERS = 10


def extract(bench: Bench) -> Iterator[Row]:
    made = bench.workload(bench.small)
    job = f"Extract trades and events, {made.ledger_count:,} ledgers, one core"
    frames, few_frames = _frames(made, made.ledger_count), _frames(made, SDK_LEDGERS)
    run([*OURS, few_frames], cores=1)
    ours = _runs(bench, [*OURS, frames])
    peers: dict[str, Callable[[], Command]] = {
        "Go, zero-copy views": lambda: [go_peer(bench.builds), "extract-views"],
        "Go, full decode": lambda: [go_peer(bench.builds), "extract-decode"],
        "Rust, stellar-xdr": lambda: [rust_peer(bench.builds)],
    }
    for peer, command in peers.items():
        try:
            theirs = _runs(bench, [*command(), frames])
        except Skipped as reason:
            yield note(job, f"{peer} skipped: {reason}")
            continue
        require_same(peer, ours[0].counts, theirs[0].counts)
        yield faster(f"{job}, the loop alone", _inner(ours), peer, _inner(theirs), None)

    sdk = run([*python_module("peers.sdk_extract"), few_frames], cores=1)
    few = _runs(bench, [*OURS, few_frames])
    require_same("stellar-sdk", few[0].counts, sdk.counts)
    yield faster(
        f"The same, {SDK_LEDGERS} ledgers, the loop alone", _inner(few), "stellar-sdk", sdk.inner, None
    )


def _runs(bench: Bench, command: Command) -> list[Timing]:
    return [run(command, cores=1) for _ in range(bench.repeats)]


def _inner(timings: list[Timing]) -> Timing:
    return middle([timing.inner for timing in timings])


def _frames(made: Workload, count: int) -> Path:
    folder = made.folder / f"frames-{count}"
    if not folder.exists():
        with staged(folder) as draft, (draft / "ledgers").open("wb") as frames:
            for file in sorted(made.galexie.rglob("*.zst"), reverse=True)[:count]:
                with zstandard.open(file, "rb") as batch:
                    meta = batch.read()[BATCH_HEADER_SIZE:]
                frames.write(len(meta).to_bytes(4, "big") + meta)
    # Mapping a file that is not in the page cache would time the disk.
    with (folder / "ledgers").open("rb") as written:
        for _ in iter(partial(written.read, 1 << 20), b""):
            pass
    return folder / "ledgers"
