import json
import time

import pytest
from werkzeug import Response

from servers.ledger_sources import FakeRpc, Server, cut_short, rpc_error, rpc_result
from stellar_completeness.lake.holdings import held_ranges


@pytest.fixture
def rpc(chain):
    metas = {ledger.sequence: ledger.meta.to_xdr_bytes() for ledger in chain.ledgers}
    with Server(FakeRpc(chain.passphrase, metas)).running() as server:
        server.rpc_url = f"rpc+{server.url}/key-0123456789?token=t0ps3cr3t"
        yield server


def page_from(ledger):
    return lambda request: request.json.get("params", {}).get("startLedger") == ledger


@pytest.mark.parametrize("longest_page", [200, 3])
def test_a_range_is_read_in_pages_however_short(rpc, load, held, longest_page):
    rpc.application.longest_page = longest_page
    load(rpc.rpc_url, "--from", 985, "--to", 1019)
    assert held() == list(range(985, 1020))


def test_a_lake_follows_the_latest_ledger(rpc, load, held):
    later = {number: rpc.application.metas.pop(number) for number in range(1020, 1024)}
    load(rpc.rpc_url, "--last", 3)
    rpc.application.metas.update(later)
    load(rpc.rpc_url)
    assert held() == list(range(1017, 1024))


def test_ledgers_that_have_not_closed_are_a_hole_or_an_error(rpc, load):
    assert "above the newest ledger" in load(rpc.rpc_url, "--from", 1024, status=2)
    assert "Holes: 1024-1030." in load(rpc.rpc_url, "--from", 1022, "--to", 1030)


def test_a_ledger_past_retention_is_an_error_that_names_the_window(rpc, load, lake):
    output = load(rpc.rpc_url, "--from", 980, "--to", 989, status=2)
    assert "between the oldest ledger: 984 and the latest ledger: 1023" in output
    assert sum(map(page_from(980), rpc.requests)) == 1
    assert not (lake / "lake.json").exists()


@pytest.mark.parametrize(
    "failure",
    [
        Response(status=503),
        cut_short,
        rpc_error(-32001, "request exceeded processing limit threshold"),
        rpc_error(-32098, "rpc queue for getLedgers surpassed queue limit of 1000 requests"),
    ],
)
def test_a_passing_failure_is_retried(rpc, load, held, failure):
    rpc.fail(2, failure, when=page_from(1014))
    load(rpc.rpc_url, "--last", 20)
    assert held() == list(range(1004, 1024))
    assert sum(map(page_from(1014), rpc.requests)) == 3


def test_a_rate_limit_is_waited_out(rpc, load):
    times = []

    def limit_the_first_page(request):
        if page_from(1023)(request):
            times.append(time.monotonic())
        return Response(status=429, headers={"Retry-After": "1"}) if len(times) == 1 else None

    rpc.fault = limit_the_first_page
    load(rpc.rpc_url, "--last", 1)
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (Response(status=502), "HTTP 502"),
        (Response(status=401), "HTTP 401"),
        (rpc_error(-32600, "key-0123456789 and t0ps3cr3t have expired\x1b[2J"), "have expired"),
        (Response("<html>"), "does not answer getLedgers"),
        (Response("[]"), "does not answer getLedgers"),
        (rpc_result({"ledgers": []}), "other ledgers, or none"),
        (rpc_result({"ledgers": [{"sequence": 1015, "metadataXdr": ""}]}), "other ledgers, or none"),
        (rpc_result({"ledgers": [{"sequence": 1014, "metadataXdr": "?"}]}), "bad page"),
    ],
)
def test_a_lasting_failure_is_an_error_that_keeps_the_pages_before_it(rpc, load, held, failure, cause):
    rpc.fail(100, failure, when=page_from(1014))
    output = load(rpc.rpc_url, "--last", 20, "--retries", 1, status=2)
    assert cause in output
    assert not any(text in output for text in ("Holes", "key-0123456789", "t0ps3cr3t", "\x1b"))
    assert held() == list(range(1004, 1014))


def test_a_server_that_is_gone_is_named_without_its_secrets(load):
    with Server(None).running() as gone:
        pass
    output = load(f"rpc+{gone.url}/key-0123456789?a=b", "--last", 1, "--retries", 0, status=2)
    assert f"getNetwork failed at {gone.url}:" in output
    assert "key-0123456789" not in output
    assert "a=b" not in output


def test_a_server_of_another_network_is_refused(rpc, load):
    assert "network 'pubnet', not 'testnet'" in load(
        rpc.rpc_url, "--last", 1, "--network", "testnet", status=2
    )


def test_a_real_servers_page_is_loaded(realdata, rpc, load, lake):
    page = json.loads((realdata / "ledger-meta/testnet/rpc/getLedgers-result.json").read_text())
    rpc.application.passphrase = "Test SDF Network ; September 2015"
    rpc.application.metas[36234] = b""
    rpc.fail(1, rpc_result(page), when=page_from(36233))
    load(rpc.rpc_url, "--last", 2, "--network", "testnet")
    assert held_ranges(lake) == [(36233, 36234)]
