"""The project under plain dbt, in a copy of the checkout."""

import json
import re
import shutil

import duckdb
import pytest

from faults.disable_checks import RULES, model_path
from stellar_completeness.commands.verify import command as verify_command
from stellar_completeness.engines.duckdb_plugin import register_udfs
from stellar_completeness.settings.variables import Settings
from usage.dbt_commands import Dbt, compiled_sql, long_lines
from usage.running import DBT, ROOT, code_blocks, run

pytestmark = pytest.mark.xdist_group("plain_dbt")
JUDGING = ("substrate", "recognition", "projection", "verdict")
# These read the batch that is staged, which a run does not keep.
OF_A_BATCH = ("decoded_rows", "expected_rows", "expected_details")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The project, after `make build` on the damaged fixtures. It fails, and still publishes."""
    folder = tmp_path_factory.mktemp("project")
    for name in ("macros", "models", "seeds", "unit_tests"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copytree(ROOT / "tests", folder / "tests", ignore=shutil.ignore_patterns("python"))
    for name in ("dbt_project.yml", "profiles.yml", ".dbtignore"):
        shutil.copy(ROOT / name, folder)
    build = ("build", "--quiet", "--exclude-resource-type", "unit_test", "--vars", "{damaged: true}")
    (folder / "printed.txt").write_text(run(DBT, *build, cwd=folder, status=1))
    return folder


@pytest.fixture(scope="module")
def later(project, tmp_path_factory):
    """Later commands, which leave the first build's files alone."""
    folder = tmp_path_factory.mktemp("later")
    profile = (project / "profiles.yml").read_text()
    (folder / "profiles.yml").write_text(re.sub(r"\w+\.duckdb\b(?!_)", str(folder / "demo.duckdb"), profile))
    shutil.copy(project / "demo.duckdb", folder)
    return Dbt(folder, "demo", project)


def test_the_damaged_fixtures_print_what_the_readme_shows(project):
    printed = (project / "printed.txt").read_text().splitlines()
    (shown,) = code_blocks("README.md", "text")

    assert [line for line in shown.splitlines() if line not in printed] == []


def test_the_compiled_sql_of_each_judging_model_runs_as_it_stands_and_gives_its_table(project):
    nodes = json.loads((project / "target/manifest.json").read_text())["nodes"].values()
    judging = [node for node in nodes if node["resource_type"] == "model" and node["fqn"][1] in JUDGING]
    texts, repeated = compiled_sql(project), {}

    with duckdb.connect(project / "demo.duckdb", read_only=True) as database:
        register_udfs(database)
        for node in (node for node in judging if not node["name"].endswith(OF_A_BATCH)):
            rows = database.sql(texts[node["name"]]).to_arrow_table().to_pylist()
            if node["config"]["materialized"] != "history":
                stored = database.sql(f"from {node['relation_name']}").to_arrow_table().to_pylist()
                values = [sorted(repr([*row.values()]) for row in side) for side in (rows, stored)]
                assert values[0] == values[1], node["name"]
            repeated[node["name"]] = rows

    assert "missing_row" in [row["kind"] for row in repeated["int_completeness__findings"]]


def test_each_compiled_model_opens_with_what_its_rows_prove_and_holds_only_the_chosen_sources(project):
    texts = {path.stem: compiled_sql(project)[path.stem] for path in (ROOT / "models").glob("*/*.sql")}

    assert [name for name, sql in texts.items() if not re.match(r"-- [A-Z]", sql)] == []
    assert long_lines(project) == []
    assert set(re.findall(r"-- (\S+) in \w+: the rows that", "".join(texts.values()))) == {"sdex", "soroswap"}
    assert [name for name, sql in texts.items() if re.search(r"blend_\w+_rows|aquarius_liquidity", sql)] == []


def test_the_docs_draw_both_sides_through_to_the_verdict_and_describe_all_that_is_published(later):
    assert later("docs generate", damaged=True) == {}
    manifest, catalog = (
        json.loads((later.folder / f"target/{it}.json").read_text()) for it in ("manifest", "catalog")
    )

    above = ["model.stellar_completeness.completeness_snapshots"]
    for name in above:
        above += [parent for parent in manifest["parent_map"][name] if parent not in above]
    assert set(manifest["sources"]) - set(above) == {"source.stellar_completeness.served.feeds"}
    assert {source["source_name"] for source in manifest["sources"].values()} == {"lake", "served"}
    assert len(manifest["unit_tests"]) >= 20

    models = {key: node for key, node in manifest["nodes"].items() if node["resource_type"] == "model"}
    assert [key for key, model in models.items() if not model["description"]] == []
    published = [key for key in catalog["nodes"] if "__" not in key]
    assert len(published) >= 10
    for key in published:
        described = {name for name, column in models[key]["columns"].items() if column["description"]}
        assert described == set(catalog["nodes"][key]["columns"]), key


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        (
            {"lake": "seeds/fixtures/lake", "serverd": "x"},
            "There is no var 'serverd'. Did you mean 'served'?",
        ),
        ({"lakes": "seeds/fixtures/lake"}, "There is no var 'lakes'. Did you mean 'lake'?"),
        ({"completeness": {"lakes": "x"}}, "unknown key 'lakes'. Did you mean 'lake'?"),
        ({"completeness": "lake"}, "The var `completeness` is a mapping"),
    ],
)
def test_68_a_mistyped_var_gives_no_verdict(later, variables, message):
    (failure,) = later("run", **variables).values()

    assert message in failure


def test_67_no_verdict_comes_from_leftovers(later, project):
    is_current = ("test", "--select", "verdict_is_current")
    assert later(*is_current, damaged=True) == {}

    assert later(*is_current, damaged=True, to_ledger=64_000_005)
    assert (
        "A verdict needs every model above it"
        in later("run", "--select", "snapshot_history")["snapshot_history"]
    )
    assert later("run", "--select", "+int_completeness__run", damaged=True) == {}
    assert list(later(*is_current, damaged=True)) == ["verdict_is_current"]

    assert (later("run", damaged=True), later(*is_current, damaged=True)) == ({}, {})
    next(project.glob("seeds/fixtures/lake/transactions/*=64000000/*.parquet")).unlink()
    assert list(later(*is_current, damaged=True)) == ["verdict_is_current"]


def test_another_target_reads_neither_the_fixtures_nor_the_unit_tests(later, project):
    local = Dbt(later.folder, "local", project)

    assert "Name the lake" in local("run")["int_completeness__secret"]
    assert local.manifest.unit_tests == {}


def test_the_manual_gives_every_var_with_its_flag():
    rows = re.findall(r"(?m)^\| `(\w+)` \|(?: `(--[\w-]+))?", (ROOT / "docs/dbt.md").read_text())
    flags = {option.name: option.opts + option.secondary_opts for option in verify_command.params}
    flags["is_following"] = flags["follow"]

    assert sorted(name for name, _ in rows) == sorted(Settings.model_fields)
    assert [name for name, flag in rows if flag not in flags.get(name, [""])] == []


def test_each_rule_that_can_be_disabled_is_still_in_its_model():
    assert [
        name for name, (model, sql, _) in RULES.items() if sql not in model_path(ROOT, model).read_text()
    ] == []
