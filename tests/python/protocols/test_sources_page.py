import json
import re

from protocols.decoding import catalogue
from stellar_completeness.layouts.reader import BUILT_IN, read_layout
from usage.running import ROOT, cli


def test_the_page_and_the_command_list_the_same_sources():
    cells = re.findall(r"^\| (`[^|]*`) \|", (ROOT / "docs/sources.md").read_text(), re.MULTILINE)
    names = sorted(re.findall(r"`(\S+?)`", " ".join(cells)))

    assert [row["source"] for row in json.loads(cli("sources", "--json").stdout)] == names
    assert [line.split()[0] for line in cli("sources").stdout.splitlines()[1:]] == names


def test_a_built_in_layout_compares_every_kind_of_row():
    tables = [table for name in BUILT_IN for table in read_layout(name).tables.values()]
    kinds = {name: list(source.row_kinds) for name, source in catalogue().items()}
    compared = {(name, table.rows or kinds[name][0]) for table in tables for name in table.source}

    assert compared == {(name, kind) for name in kinds for kind in kinds[name]}
