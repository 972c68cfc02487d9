import re
from pathlib import Path

import yaml

from protocols.decoding import catalogue
from stellar_completeness.layouts.reader import read_layout
from stellar_completeness.layouts.targets import bind_targets

PAGE = (Path(__file__).parents[3] / "docs" / "sources.md").read_text()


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


def test_every_kind_of_row_is_compared_with_a_stellarindex_table():
    kinds = {(name, kind) for name, source in catalogue().items() for kind in source.row_kinds}
    compared = {(target.source, target.row_kind) for target in targets("stellarindex")}

    assert kinds - compared == {("contract_events", "event")}


def test_the_pages_layouts_are_valid():
    older, hubble = (yaml.safe_load(text) for text in re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL))

    assert len(targets(older)) == len(targets("stellarindex")) - 1
    assert [target.source for target in targets(hubble)] == ["sdex", "contract_events"]
