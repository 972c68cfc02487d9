"""The report, as a browser shows it."""

import re
import shlex
import shutil
import subprocess

import pytest

from faults.kinds import DUCKDB
from fixtures.chain import Chain, write_ledgers
from fixtures.damage import drop
from fixtures.deployment import deploy
from fixtures.operations import Atom, Trade
from fixtures.scenarios.soroswap import PAIR
from operating.browser import CHROMIUM, chromium
from operating.indexer import (
    CHANGED,
    DROPPED,
    FIRST,
    HEALTHY_TIP,
    LOST,
    MARKED,
    MARKUP,
    REPEATED,
    TIP,
    query,
    settings,
)
from operating.serving import client_of
from stellar_completeness.report import audit, repairs, sources
from stellar_completeness.runs.runner import verify
from usage.running import cli

pytestmark = [
    pytest.mark.xdist_group("operating"),
    pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH. On Debian: apt-get install chromium"),
]
needs_pdftotext = pytest.mark.skipif(
    not shutil.which("pdftotext"), reason="no pdftotext on PATH. On Debian: apt-get install poppler-utils"
)
# Every other ledger has lost both its trades.
HOLES = range(FIRST, FIRST + 90, 2)
CLIPPED = """() => [...document.querySelectorAll('body *')].filter(element => {
    const box = element.getBoundingClientRect(), isBlock = element.clientWidth > 0;
    const overflows = getComputedStyle(element).overflowY != 'visible'
        && element.scrollHeight > element.clientHeight + 1;
    return box.right > innerWidth || isBlock && (element.scrollWidth > element.clientWidth + 1 || overflows);
}).map(element => element.outerHTML.slice(0, 100))"""


@pytest.fixture(scope="module")
def holed(tmp_path_factory):
    """The work folder of a run with 45 repairs and 90 findings, and the hashes of their transactions."""
    folder, chain = tmp_path_factory.mktemp("holed"), Chain(FIRST)
    for number in range(90):
        chain.close(Trade([Atom(number + 1, 7)]), Trade([Atom(7, number + 1)]))
    deployment = deploy(chain)
    drop(deployment, *(row for row in deployment.rows("sdex") if row.origin.ledger in HOLES))
    verify(settings(**DUCKDB.install(deployment, folder, None), sources=["sdex"]), folder / "work")
    return folder / "work", [tx.hash for ledger in HOLES for tx in chain[ledger].transactions]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    """Opens a work folder's report. It may ask for nothing but itself, and log nothing."""
    file, events = tmp_path / "report.html", []
    with browser.new_page(offline=True) as page:
        page.on("request", lambda request: request.url == file.as_uri() or events.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda found: events.append(found))

        def show(workdir, *flags):
            assert cli("report", "--out", file, "--workdir", workdir, *flags).exit_code == 0
            page.goto(file.as_uri())
            return page

        yield show
    assert events == []


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")


def printed(page):
    """The text on paper, without the spaces and breaks that depend on where lines end."""
    text = subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=page.pdf(format="A4"))
    return squeezed(re.sub(r"Page \d+ of \d+", "", text.decode()))


def squeezed(text):
    return "".join(text.split())


def ledgers_drawn(page, source, claim, state):
    """The ledgers whose middle lies under a stretch of that state, by the boxes that the browser laid out."""
    lane = page.locator(f"#source-{source} svg.{claim}")
    whole = lane.bounding_box()
    boxes = [stretch.bounding_box() for stretch in lane.locator(f".{state}").all()]
    middles = {
        n: whole["x"] + whole["width"] * (n - FIRST + 0.5) / (TIP - FIRST + 1) for n in range(FIRST, TIP + 1)
    }
    return [n for n, x in middles.items() if any(box["x"] <= x <= box["x"] + box["width"] for box in boxes)]


def test_a_healthy_report(indexer, show):
    page = show(indexer.healthy_work)
    claim = f"All 4 sources are complete in ledgers {FIRST} to {HEALTHY_TIP}, on hashed evidence"
    assert page.inner_text("header.good h1") == claim
    assert "Earlier ledgers were not checked" in page.inner_text("header")
    assert page.locator(".source .evidence").all_inner_texts() == ["hashed"] * 4
    assert page.locator(".bar rect").count() == page.locator(".bar rect.proved").count() == 12
    assert page.locator("#repairs, #moved-back, #earlier, #changed, .findings").count() == 0


def test_a_green_report_claims_only_what_was_compared(omitting, show):
    page = show(omitting)
    claim = f"Both sources are complete in ledgers {FIRST + 5} to {FIRST + 16}, on counted evidence"
    assert page.inner_text("header.good h1") == claim
    assert page.inner_text("#evidence") == "The weakest is counted, for sep41_transfers."
    assert page.inner_text("#compared").startswith("12 rows of the chain with 12 served rows")
    assert page.inner_text("#left-out").splitlines() == [
        f"sdex: the rows of ledgers {FIRST} to {FIRST + 4}.",
        "Served rows outside a source's filters or contracts: 1 for sdex.",
        "Rows of the chain that a write filter leaves out: 2 for sdex.",
        "Events of contracts that are not watched: 39 for sep41_transfers.",
    ]
    assert re.fullmatch(
        f"{FIRST + 16}, from the ingest log.*settle: 3 newer ledgers.", page.inner_text("#tip")
    )
    line = page.inner_text("#source-sdex .compared")
    assert f"in ledgers {FIRST + 5} to {FIRST + 16}. Not compared: 1 served row outside" in line


def test_a_narrower_run_shows_what_is_still_open_and_that_its_inputs_changed(narrowed, indexer, show):
    page = show(narrowed)
    assert page.inner_text("header.bad h1") == "12 earlier findings are still open"
    assert page.locator("header.good, .source .pill.good").count() == 0
    unfold(page)
    assert page.locator("#earlier .pill").all_inner_texts() == ["failing"] * 4
    assert page.locator("#earlier tbody tr", has_text="found in run 2").count() == 12
    assert f"--source sdex --from {DROPPED[0]} --to {LOST[1]}" in page.inner_text("#repairs")

    change = f"the served side changed from {indexer.places['served']} to {narrowed.parent}/export 2026-08-06"
    assert change in page.inner_text("#changed")
    runs = page.locator("#source-sdex .history tbody tr").all_inner_texts()
    assert [(text[0], change in text) for text in runs] == [("3", True), ("2", False), ("1", False)]


def test_a_damaged_report_shows_where_each_claim_fails(indexer, show):
    page = show(indexer.work)
    assert page.inner_text("h1") == "All 4 sources are incomplete"
    lost = list(range(LOST[0], LOST[1] + 1))
    assert ledgers_drawn(page, "sdex", "substrate", "failed") == lost
    assert ledgers_drawn(page, "sdex", "projection", "failed") == sorted([*DROPPED, CHANGED, FIRST + 30])
    assert ledgers_drawn(page, "sdex", "projection", "proved") == list(range(FIRST, DROPPED[0]))
    assert ledgers_drawn(page, "sdex", "projection", "unchecked") == lost
    assert ledgers_drawn(page, "soroswap", "recognition", "failed") == [MARKED]
    assert ledgers_drawn(page, "soroswap", "substrate", "proved") == list(range(FIRST, LOST[0]))

    page.click("#source-sdex > summary")
    page.click("#source-sdex .changed_row > summary")
    cells = page.locator("#source-sdex .changed_row td").all_inner_texts()
    assert (cells[0], cells[2:]) == (str(CHANGED), ["1000", "1001"])
    assert "quote_amount" in cells[1] and indexer.deployment.ledger(CHANGED).transactions[0].hash in cells[1]
    assert "rozo, sdex" in page.inner_text("#moved-back")

    unfold(page)
    assert "incomplete, moved back" in page.inner_text("#source-sdex .history")
    assert "no claim of coverage" in page.inner_text("#feeds")
    assert "differ in 6 ledgers" in page.inner_text("#hubble")
    contracts = page.locator("#source-soroswap .contracts li")
    assert page.inner_text("#source-soroswap .contracts summary") == f"{contracts.count()} contracts"
    assert f"{PAIR} pool: announced at ledger {FIRST}" in contracts.all_inner_texts()


def test_the_repair_plan_gives_commands_that_work(indexer, show, tmp_path):
    page = show(indexer.work)
    assert f"{DROPPED[0]} to {CHANGED}, {DROPPED[3]}, {REPEATED}\t6 ledgers" in page.inner_text(".reproject")
    load, explain, repair = (shlex.split(text)[1:] for text in page.locator("#repairs pre").all_inner_texts())
    assert repair == ["repair", "--out", "repair", "--workdir", str(indexer.work)]
    assert explain == ["explain", str(MARKED), "--source", "soroswap", "--workdir", str(indexer.work)]

    ledgers = write_ledgers(indexer.deployment.ledgers, tmp_path / "ledgers")
    copies = {
        "LEDGERS": ledgers,
        indexer.places["lake"]: shutil.copytree(indexer.places["lake"], tmp_path / "l"),
    }
    loaded = cli(*(copies.get(word, word) for word in load))
    assert (loaded.exit_code, loaded.stdout.startswith("Loaded 3 ledgers"), loaded.stderr) == (0, True, "")


def test_the_audit_section_has_the_stored_sql_and_both_selects_side_by_side(indexer, show, tmp_path):
    work = indexer.copy_of_work(tmp_path)
    compiled = {path.stem: path.read_text().strip() for path in work.glob("target/compiled/*/models/*/*.sql")}
    shutil.rmtree(work / "target")
    page = show(work)
    unfold(page)
    for claim, model in (
        ("substrate", "lake_faults"),
        ("recognition", "owned_contracts"),
        ("projection", "expected_rows"),
    ):
        assert compiled[f"int_completeness__{model}"] in page.locator(f"#sql-{claim} pre").all_text_contents()

    trades = page.locator("#selects details", has_text="sdex in sdex_trades")
    expected, served = (trades.locator(f".{side} pre") for side in ("expected", "served"))
    assert "op_index * 1024" in expected.inner_text() and "'sdex'" in served.inner_text()
    assert all("as base_amount" in side.inner_text() for side in (expected, served))
    left, right = expected.bounding_box(), served.bounding_box()
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]
    assert page.locator("#selects details").count() == page.locator(".scope tbody tr").count()

    assert f"from_ledger: {FIRST}" in page.inner_text("#inputs") and "sdex_trades:" in page.inner_text(
        "#layout"
    )
    ((secret,),) = query(work, "select secret from completeness.int_completeness__secret")
    assert secret not in page.content()
    assert len(page.content()) < 1_000_000


def test_markup_stays_text(indexer, show):
    page = show(indexer.work)
    unfold(page)
    topic, cell, reason = (
        "#source-soroswap .unrecognized_shape",
        "#source-rozo .changed_row",
        "#source-sdex .accepted",
    )
    for place in (topic, cell, reason, "#backlog", "#feeds"):
        assert MARKUP in page.inner_text(place), place
    assert page.locator("img, script").count() == 0
    assert page.title().startswith("All 4 sources")


def test_findings_past_the_cap_are_counted_and_drawn(indexer, show):
    page = show(indexer.work, "--max-findings", 1)
    unfold(page)
    assert page.locator("#source-sdex .missing_row tbody tr").count() == 1
    assert "Showing 1 of 4" in page.inner_text("#source-sdex .missing_row")
    assert DROPPED[-1] in ledgers_drawn(page, "sdex", "projection", "failed")


def test_every_other_cap_says_what_it_leaves_out(indexer, show, monkeypatch):
    monkeypatch.setattr(repairs, "RANGES_PER_TABLE", 1)
    monkeypatch.setattr(sources, "LISTED_CONTRACTS", 2)
    monkeypatch.setattr(audit, "LONGEST_STATEMENT", 100)
    page = show(indexer.work)
    unfold(page)
    assert "and 2 more ranges, in completeness_repairs\t6 ledgers" in page.inner_text(".reproject")
    assert "Showing the first 2." in page.inner_text("#source-soroswap .contracts")
    assert "too long to show" in page.inner_text("#selects")


@pytest.mark.parametrize("width", [390, 1280])
def test_nothing_is_clipped_or_scrolls_within_the_page(indexer, narrowed, omitting, holed, show, width):
    for work in (indexer.work, narrowed, omitting, holed[0]):
        page = show(work)
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("document.querySelectorAll('details:not(#models *)').forEach(it => it.open = true)")
        assert page.evaluate(CLIPPED) == []
    assert page.inner_text("h1") == "sdex is incomplete"
    assert re.findall(r"\d{8}", page.inner_text(".reproject tbody")) == list(map(str, HOLES))


@needs_pdftotext
def test_paper_holds_every_repair_and_finding_though_none_was_opened(holed, show):
    work, hashes = holed
    paper = printed(show(work))
    assert ",".join(map(str, HOLES)) + "45ledgers" in paper
    assert [tx_hash for tx_hash in hashes if tx_hash not in paper] == []
    assert squeezed("Showing 3 of 90") in printed(show(work, "--max-findings", 3))


@needs_pdftotext
def test_paper_holds_the_scope_and_marks_what_it_leaves_out(indexer, show):
    page = show(indexer.work)
    paper = printed(page)
    for text in (PAIR, "new_reserve_1", "derive_generation", "Not selected.", f"from_ledger: {FIRST}"):
        assert squeezed(text) in paper, text
    for title in (
        "The layout",
        "compared for each table",
        "as it ran",
        "Watermark history 2 runs",
        "List them",
    ):
        assert squeezed(f"{title} (not printed") in paper, title

    page.click("#selects > summary")
    page.click("text=sdex in sdex_trades")
    paper = printed(page)
    for select in page.locator("#selects details[open] pre").all_inner_texts():
        assert squeezed(select) in paper
    assert squeezed("rozo in rozo_events (not printed") in paper


def test_it_holds_the_runs_record(indexer, show, tmp_path):
    page = show(indexer.work)
    with page.expect_download() as download:
        page.click("text=this run's record")
    cli("record", "--out", tmp_path / "run.json", "--workdir", indexer.work)
    assert download.value.path().read_text() == (tmp_path / "run.json").read_text()


def test_a_lake_alone_is_never_called_complete_rows(indexer, show, tmp_path):
    verify(settings(lake=indexer.places["lake"], to_ledger=HEALTHY_TIP), tmp_path / "work")
    page = show(tmp_path / "work")
    assert page.inner_text("header.good h1").startswith("The lake is complete for 4 sources in ledgers")
    assert page.inner_text("#compared").startswith("No rows.")
    assert page.locator(".projection rect").count() == page.locator(".projection rect.unchecked").count() == 4
    client = client_of(tmp_path / "work")
    data = client.get("/v1/coverage").json()["data"]
    assert (data["complete_sources"], data["lake_complete_sources"]) == (0, 4)
    assert client.get("/v1/findings?claim=projection").status_code == 404


def test_a_run_that_fails_for_its_evidence_is_red(indexer, show, tmp_path):
    window = {"sources": ["sdex"], "to_ledger": FIRST + 11, "require_evidence": "anchored"}
    verify(settings(**indexer.places, **window), tmp_path / "work")
    page = show(tmp_path / "work")
    assert page.inner_text("header.bad h1") == "sdex lacks the required evidence"
    assert page.inner_text("#evidence") == "The weakest is hashed. This run requires anchored."
    assert page.inner_text(".source .pill.bad") == "weak evidence"
    data = client_of(tmp_path / "work").get("/v1/coverage").json()["data"]
    assert (data["failing_sources"], data["sources"][0]["required_evidence"]) == (["sdex"], "anchored")
