import json
import re
from pathlib import Path

import yaml

from faults.cases import BUILDS
from protocols.decoding import catalogue
from stellar_completeness.layouts.reader import read_layout
from stellar_completeness.layouts.targets import bind_targets
from usage.running import cli

PAGE = (Path(__file__).parents[3] / "docs" / "sources.md").read_text()
FIRST_HARMLESS_CASE = 31


def targets(layout):
    return bind_targets(read_layout(layout), {name: source.row_kinds for name, source in catalogue().items()})


def test_the_page_gives_every_sources_genesis_and_tables():
    lines = re.findall(r"^\| `(\S+)` \| ([\d,]+) \|.*\|(.*)\|$", PAGE, re.MULTILINE)
    geneses = {name: int(genesis.replace(",", "")) for name, genesis, _ in lines}
    tables = {
        (name, kind, table)
        for name, _, cell in lines
        for kind, *served in (re.findall(r"`(\w+)`", part) for part in cell.split(";"))
        for table in served
    }

    assert geneses == {name: source.genesis for name, source in catalogue().items()}
    assert tables == {(target.source, target.row_kind, target.table) for target in targets("stellarindex")}


def test_the_command_lists_the_22_protocols_of_the_page_and_contract_events():
    names = sorted(re.findall(r"^\| `(\S+)` \| [\d,]+ \|", PAGE, re.MULTILINE))

    assert len(set(names) - {"contract_events"}) == 22
    assert [row["source"] for row in json.loads(cli("sources", "--json").stdout)] == names
    assert [line.split()[0] for line in cli("sources").stdout.splitlines()[1:]] == names


def test_every_source_has_a_fault_case_that_damages_it():
    damaged = {case.source for build in BUILDS for case in build.cases if case.number < FIRST_HARMLESS_CASE}

    assert damaged == set(catalogue())


def test_every_kind_of_row_is_compared_with_a_stellarindex_table():
    kinds = {(name, kind) for name, source in catalogue().items() for kind in source.row_kinds}
    compared = {(target.source, target.row_kind) for target in targets("stellarindex")}

    assert kinds - compared == {("contract_events", "event")}


def test_the_pages_layouts_are_valid():
    older, hubble = (yaml.safe_load(text) for text in re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL))

    assert len(targets(older)) == len(targets("stellarindex")) - 1
    assert [target.source for target in targets(hubble)] == ["sdex", "contract_events"]
