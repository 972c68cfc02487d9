"""The routes of `serve`."""

import socket
from datetime import datetime

import pytest

from fixtures.chain import Chain
from operating.indexer import (
    CHANGED,
    DROPPED,
    FINDINGS,
    FIRST,
    HEALTHY_TIP,
    MARKED,
    MARKUP,
    SOURCES,
    TIP,
    ago,
)
from operating.serving import client_of, metrics_of, open_findings, serving
from usage.running import cli

pytestmark = pytest.mark.xdist_group("operating")

# As StellarIndex's API names them.
ALWAYS = {
    *("source", "complete", "lake_complete", "substrate_ok", "recognition_ok", "projection_ok"),
    *("genesis_ledger", "watermark_ledger", "tip_ledger", "projection_evidenced_at", "coverage_pct"),
    "computed_at",
}
FLAGS = {"stale", "reduced_redundancy", "triangulated", "divergence_warning", "divergence_checked"}


@pytest.fixture(scope="module")
def client(indexer):
    return client_of(indexer.work)


def test_coverage_of_a_healthy_indexer(indexer):
    answer = client_of(indexer.healthy_work).get("/v1/coverage").json()
    data = answer["data"]
    assert set(answer["flags"]) == FLAGS
    assert datetime.fromisoformat(answer["as_of"]) >= ago(minutes=1)
    assert [row["source"] for row in data["sources"]] == SOURCES
    for row in data["sources"]:
        assert set(row) > ALWAYS and "first_problem_ledger" not in row
        assert (row["complete"], row["coverage_pct"], row["watermark_ledger"]) == (True, 1, HEALTHY_TIP)
        assert datetime.fromisoformat(row["projection_evidenced_at"]).utcoffset() is not None
    assert (data["complete_sources"], data["lake_complete_sources"], data["network"]) == (4, 4, "pubnet")
    assert "blend" in [row["source"] for row in data["unverified_sources"] if row["reason"]]
    assert data["total_sources"] == 4 + len(data["unverified_sources"])
    assert (data["lagging_sources"], data["usd_volume_pricing"]) == ([], None)


def test_coverage_of_a_damaged_indexer(client):
    data = client.get("/v1/coverage").json()["data"]
    sdex = data["sources"][SOURCES.index("sdex")]
    assert (sdex["complete"], sdex["projection_evidenced_at"]) == (False, None)
    assert (sdex["watermark_ledger"], sdex["first_problem_ledger"]) == (DROPPED[0] - 1, DROPPED[0])
    assert sdex["coverage_pct"] == pytest.approx(11 / 59)
    assert (data["complete_sources"], data["lake_complete_sources"]) == (0, 0)
    backlog = data["recognition"]
    assert (backlog["all_shapes_recognized"], backlog["tip_ledger"]) == (False, TIP)
    assert FIRST <= backlog["earliest_ledger"] <= MARKED and backlog["unrecognized_contracts"] >= 1


def test_a_verdict_says_what_was_compared_and_what_was_left_out(omitting):
    client = client_of(omitting)
    data, metrics = client.get("/v1/coverage").json()["data"], metrics_of(client)
    sdex, tokens = data["sources"]
    for field, gauge, value in [
        ("genesis_ledger", "genesis_ledger", FIRST),
        ("projection_verified_from", "compared_from_ledger", FIRST + 5),
        ("expected_row_count", "expected_rows", 12),
        ("served_row_count", "served_rows", 12),
        ("expected_left_out_count", "expected_rows_left_out", 2),
        ("served_left_out_count", "served_rows_left_out", 1),
    ]:
        assert sdex[field] == metrics[gauge, "sdex"] == value, field
    assert tokens["ungated_event_count"] == metrics["events_left_out", "sep41_transfers"] == 2 * (17 + 2) + 1
    assert (metrics["evidence_level", "sdex"], sdex["evidence"]) == (3, "hashed")

    closed_at = Chain(FIRST + 16).next_close_time
    assert datetime.fromisoformat(data["tip"].pop("closed_at")).timestamp() == closed_at
    assert data["tip"] == {"ledger": FIRST + 16, "source": "census", "settle_count": 3}
    assert (metrics["settle_ledgers",], metrics["tip_source", "census"]) == (3, 1)
    assert metrics["tip_timestamp_seconds",] == closed_at

    answer = client.get(f"/v1/findings?source=sdex&from_ledger={FIRST + 2}").json()
    checked = {"first_ledger": FIRST + 2, "last_ledger": FIRST + 16, "compared_from_ledger": FIRST + 5}
    assert (answer["data"], answer["checked"]) == ([], [{"source": "sdex", "status": "complete", **checked}])


def test_paging_gives_each_finding_once_and_never_mixes_runs(indexer, client):
    assert open_findings(client) == [(2, *finding) for finding in FINDINGS]
    cursor = client.get("/v1/findings?limit=1").json()["pagination"]["next"]
    stale = client_of(indexer.healthy_work).get(f"/v1/findings?cursor={cursor}")
    assert (stale.status_code, "Start again" in stale.json()["detail"]) == (409, True)


def test_a_finding_names_its_row_by_the_served_key(indexer, client):
    (finding,) = client.get("/v1/findings?source=sdex&kind=changed_row").json()["data"]
    assert (
        finding["row_key"] == f"tx_hash={indexer.deployment.ledger(CHANGED).transactions[0].hash}, op_index=0"
    )


@pytest.mark.parametrize(
    ("query", "ledgers"),
    [
        ("source=sdex&kind=missing_row", DROPPED),
        ("claim=recognition", [MARKED]),
        (f"source=rozo&source=soroswap&to_ledger={MARKED}", [FIRST + 2, MARKED]),
        ("kind=changed_row&kind=unrecognized_shape", [FIRST + 2, CHANGED, MARKED]),
        ("source=comet&claim=recognition&claim=projection", []),
        (f"from_ledger={CHANGED}&to_ledger={DROPPED[3]}", [CHANGED, DROPPED[3]]),
    ],
)
def test_findings_are_filtered(client, query, ledgers):
    assert [row["first_ledger"] for row in client.get(f"/v1/findings?{query}").json()["data"]] == ledgers


@pytest.mark.parametrize(
    "query",
    [
        *("limit=0", "limit=1001", "source=sdx", "source=a'b", "kind=x", "cursor=1", "page=2", "to_ledger=x"),
        *("source=", "source=sdx&source=sdex", "from_ledger=9&to_ledger=8", "to_ledger=9&to_ledger=8"),
    ],
)
def test_a_mistaken_query_is_refused_by_name(client, query):
    answer = client.get(f"/v1/findings?{query}")
    assert answer.status_code == 400
    assert query.partition("=")[0] in answer.json()["detail"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("source=blend", "Not selected"),
        ("source=blend&source=sdex", "Not selected"),
        ("source=contract_events", "No contract is watched"),
        (f"to_ledger={FIRST - 1}", "checked none of this"),
        (f"from_ledger={FIRST + 17}", "checked none of this"),
        (f"source=sdex&claim=projection&to_ledger={FIRST + 4}", "did not check this for sdex"),
        (f"source=sdex&kind=missing_row&to_ledger={FIRST + 4}", "did not check this for sdex"),
    ],
)
def test_what_was_not_checked_never_reads_as_clean(omitting, query, cause):
    answer = client_of(omitting).get(f"/v1/findings?{query}")
    assert (answer.status_code, cause in answer.json()["detail"]) == (404, True)


def test_metrics(client):
    metrics = metrics_of(client)
    assert {key[1] for key in metrics if key[0] == "incomplete"} == set(SOURCES)
    names = (
        "incomplete",
        "failing",
        "findings",
        "accepted_findings",
        "watermark_moved_back",
        "recognition_ok",
    )
    assert [metrics[name, "sdex"] for name in names] == [1, 1, 7, 1, 1, 1]
    assert metrics["recognition_ok", "soroswap"] == 0
    assert metrics["watermark_lag_ledgers", "sdex"] == TIP + 100 - (DROPPED[0] - 1)
    assert (metrics["feed_stale", "trades", MARKUP], metrics["feed_stale", "trades", "living"]) == (1, 0)


def test_results_that_cannot_be_read_are_no_answer(indexer, tmp_path):
    work = indexer.copy_of_work(tmp_path)
    (work / "verdicts.duckdb.verdict.parquet").write_bytes(b"half a file")
    client = client_of(work)
    for route in ("/v1/coverage", "/v1/findings", "/metrics"):
        answer = client.get(route)
        assert (answer.status_code, "cannot be read" in answer.json()["detail"]) == (503, True)
    for page in (client.get("/"), client.get("/v1/coverage", headers={"accept": "text/html,*/*"})):
        assert (page.status_code, page.headers["content-type"]) == (503, "text/html; charset=utf-8")
        assert "<h1>The verdict cannot be read</h1>" in page.text and str(work) in page.text


def test_the_server_is_on_loopback_and_answers_only_to_its_names(indexer):
    with serving(indexer.work, "--allow-host", "status.example") as client:
        assert client.base_url.host == "127.0.0.1"
        names = ("localhost", "status.example", "other.example")
        assert [client.get("/", headers={"host": name}).status_code for name in names] == [200, 200, 400]


def test_a_port_in_use_is_one_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1])
    assert (result.exit_code, "Cannot listen on 127.0.0.1" in result.stderr) == (2, True)
