"""The fixed cost of the dbt project, against dbt's own."""

from collections.abc import Iterator

from benchmarks.bench import PROGRAM, Bench
from benchmarks.measure import middle, run
from benchmarks.rows import Row, at_most

TRIVIAL_PROJECT = {
    "dbt_project.yml": "{name: trivial, profile: trivial, flags: {send_anonymous_usage_stats: false}}",
    "profiles.yml": "trivial: {target: local, outputs: {local: {type: duckdb, path: trivial.duckdb}}}",
    "models/one.sql": "select 1 as one",
}


def make_build(bench: Bench) -> Iterator[Row]:
    trivial = bench.fresh("trivial")
    (trivial / "models").mkdir(parents=True)
    for name, content in TRIVIAL_PROJECT.items():
        (trivial / name).write_text(content)
    ours, theirs = [], []
    for _ in range(1 + bench.repeats):
        ours.append(run(["make", "build"], bench.cores))
        theirs.append(run([PROGRAM.with_name("dbt"), "build"], bench.cores, folder=trivial))
    yield at_most("`make build`, second run", middle(ours[1:]), "one trivial model", middle(theirs[1:]), 2.5)
