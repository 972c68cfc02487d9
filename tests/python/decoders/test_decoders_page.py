"""Runs the examples of docs/decoders.md as they stand on the page."""

import re
import shlex
from importlib import import_module
from math import ceil
from pathlib import Path
from statistics import median

import pytest

from decoders.harness import decode, decode_group
from fixtures.values import i128, struct, symbol
from stellar_completeness import decoders
from stellar_completeness.decoders import protocols
from stellar_completeness.decoders.catalogue import PLUGINS_VARIABLE
from usage.running import ROOT, code_blocks, verify_json

PAGE = "docs/decoders.md"
GUIDE, ONE_EVENT, SEVERAL_EVENTS = code_blocks(PAGE, "python")


@pytest.fixture
def follow_the_guide(tmp_path, monkeypatch):
    (layout,), (command,) = code_blocks(PAGE, "yaml"), code_blocks(PAGE, "sh")
    monkeypatch.chdir(tmp_path)
    # `--plugin` sets it for the whole process.
    monkeypatch.setenv(PLUGINS_VARIABLE, "")
    (tmp_path / "seeds").symlink_to(ROOT / "seeds")
    (tmp_path / "bridge.yml").write_text(layout)

    def run(plugin):
        (tmp_path / "bridge.py").write_text(plugin)
        return verify_json(tmp_path / "work", *shlex.split(command)[2:])

    return run


def test_the_guide_adds_a_protocol_in_thirty_lines(follow_the_guide):
    assert len(GUIDE.splitlines()) <= 30
    status, sources, findings = follow_the_guide(GUIDE)
    assert (status, sources["bridge"]["status"], findings) == (0, "complete", [])

    # In the same work folder, so nothing that the first decoder gave may be reused.
    status, _, findings = follow_the_guide(re.sub(r".*flush_event.*\n", "", GUIDE))
    assert status == 1
    assert [(row["kind"], row["first_ledger"]) for row in findings] == [("unrecognized_shape", 64_000_008)]


def test_the_function_of_one_event_gives_its_row(plugin):
    plugin(ONE_EVENT)
    body = struct(amount=i128(10), fee=i128(3))
    assert decode("shop", "contract", [symbol("paid")], body) == [{"kind": "payment", "net": "7"}]


def test_the_function_of_an_operation_pairs_its_events_or_makes_them_undecodable(plugin):
    plugin(SEVERAL_EVENTS)
    events = [([symbol("sent")], i128(5)), ([symbol("received")], i128(8))]
    assert decode_group("desk", "contract", events) == [{"kind": "swap", "paid": "5", "got": "8"}]
    assert "raised ValueError" in decode_group("desk", "contract", events[:1])[0]["problem"]


def test_the_page_names_every_pattern():
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", (ROOT / PAGE).read_text()))))
    assert {name for name in decoders.__all__ if name.islower()} - words == set()


def test_a_typical_built_in_decoder_takes_at_most_thirty_lines_for_five_events():
    lines_for_five = []
    for path in Path(protocols.__file__).parent.glob("[a-z]*.py"):
        module = import_module(f"{protocols.__name__}.{path.stem}")
        sources = [value for value in vars(module).values() if isinstance(value, decoders.Source)]
        if events := sum(len(source.declarations) for source in sources[:1]):
            lines_for_five.append(len(path.read_text().splitlines()) / ceil(events / 5))
    assert len(lines_for_five) > 15
    assert median(lines_for_five) <= 30
