"""The report, as a browser shows it."""

import pytest

from operating.browser import CHROMIUM, chromium
from operating.indexer import CHANGED, DROPPED, FIRST, HEALTHY_TIP, LOST, MARKED, MARKUP, TIP, settings
from operating.serving import client_of
from stellar_completeness.runs.runner import verify
from usage.running import cli

pytestmark = [
    pytest.mark.xdist_group("operating"),
    pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH. On Debian: apt-get install chromium"),
]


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
    assert page.inner_text("h1") == "All 4 sources are complete"
    assert f"{FIRST} to {HEALTHY_TIP}" in page.inner_text("header")
    assert "Earlier ledgers were not checked" in page.inner_text("header")
    assert page.locator(".source .evidence").all_inner_texts() == ["hashed"] * 4
    assert page.locator(".bar rect").count() == page.locator(".bar rect.proved").count() == 12
    assert page.locator("#repairs, #moved-back, .findings").count() == 0


def test_a_damaged_report_shows_where_each_claim_fails(indexer, show):
    page = show(indexer.work)
    assert page.inner_text("h1") == "4 of 4 sources are incomplete"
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
    assert f"{LOST[0]} to {LOST[1]}" in page.inner_text("#repairs tbody tr")
    assert f"{DROPPED[0]} to {CHANGED}, {DROPPED[3]}, {FIRST + 30}\t6" in page.inner_text("#repairs")

    unfold(page)
    assert "incomplete, moved back" in page.inner_text("#source-sdex .history")
    assert "no claim of coverage" in page.inner_text("#feeds")
    assert "differ in 6 ledgers" in page.inner_text("#hubble")
    for claim, model in {
        "substrate": "lake_faults",
        "recognition": "event_shapes",
        "projection": "expected_digests",
    }.items():
        (compiled,) = indexer.work.glob(f"target/compiled/*/models/{claim}/{model}.sql")
        assert compiled.read_text().strip() in page.locator(f"#sql-{claim} pre").all_text_contents()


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
    assert page.title().startswith("4 of 4 sources")


def test_findings_past_the_cap_are_counted_and_drawn(indexer, show):
    page = show(indexer.work, "--max-findings", 1)
    unfold(page)
    assert page.locator("#source-sdex .missing_row tbody tr").count() == 1
    assert "Showing 1 of 4" in page.inner_text("#source-sdex .missing_row")
    assert DROPPED[-1] in ledgers_drawn(page, "sdex", "projection", "failed")


def test_it_fits_a_phone(indexer, show):
    page = show(indexer.work)
    page.set_viewport_size({"width": 380, "height": 700})
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_its_record_reproduces_the_findings(indexer, show, tmp_path):
    page = show(indexer.work)
    with page.expect_download() as download:
        page.click("text=this run's record")
    places = (f"--{name}={place}" for name, place in indexer.places.items())
    result = cli("rerun", download.value.path(), *places, "--workdir", tmp_path / "rerun")
    assert (result.exit_code, "12 finding(s)" in result.stdout) == (0, True)


def test_a_lake_alone_is_never_called_complete_rows(indexer, show, tmp_path):
    verify(settings(lake=indexer.places["lake"], to_ledger=HEALTHY_TIP), tmp_path / "work")
    page = show(tmp_path / "work")
    assert page.inner_text("h1") == "The lake is complete for 4 sources"
    assert page.locator(".projection rect").count() == page.locator(".projection rect.unchecked").count() == 4
    data = client_of(tmp_path / "work").get("/v1/coverage").json()["data"]
    assert (data["complete_sources"], data["lake_complete_sources"]) == (0, 4)
