"""Buckets, web servers and RPC: an absent object is a hole, and a failed request never is."""

import threading
import time

import pytest
from werkzeug import Response

from fixtures.chain import PUBNET, TESTNET
from servers.ledger_sources import S3, FakeRpc, Server, cut_short, data_lake, serving
from staging.harness import Staged, expected, payments, request, staged, varied
from stellar_completeness.errors import UserError
from stellar_completeness.lake.remote import download
from stellar_completeness.lake.remote.address import Address
from stellar_completeness.staging import from_meta
from stellar_completeness.staging.batches import stage
from stellar_completeness.staging.stores import open_ledgers

CHAIN, WHOLE = payments(24, first=1000), [(1000, 1023)]
KEY = "key-0123456789"


def asks_for(ledger):
    return lambda request: f"--{ledger}.xdr" in request.path


def without(objects, ledger):
    return {key: body for key, body in objects.items() if f"--{ledger}.xdr" not in key}


@pytest.fixture
def serve():
    """Starts a web server over some objects."""
    with Server(None).running() as server:

        def start(objects, **habits):
            server.application, server.lake = serving(objects, f"/{KEY}/", **habits), f"{server.url}/{KEY}"
            return server

        yield start


@pytest.fixture
def rpc():
    metas = {ledger.sequence: ledger.meta.to_xdr_bytes() for ledger in CHAIN.ledgers}
    with Server(FakeRpc(PUBNET, metas)).running() as server:
        yield f"rpc+{server.url}/{KEY}"


def test_a_bucket_stages_as_files_do(monkeypatch):
    chain = varied()
    with S3().running() as s3:
        for name in ("AWS_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_METADATA_ENDPOINT"):
            monkeypatch.setenv(name, s3.url)
        s3.create("staged", data_lake(chain), prefix="pubnet/")
        staged("s3://staged/pubnet/", [(chain.first - 2, 2**32 - 1)]).assert_holds(expected(chain.ledgers))


def test_rpc_stages_as_files_do_and_a_ledger_past_retention_is_an_error(rpc):
    staged(rpc, [(1000, 1002), (1005, 1030)]).assert_holds(expected(CHAIN.ledgers[:3] + CHAIN.ledgers[5:]))
    with pytest.raises(UserError, match="oldest ledger: 1000"):
        staged(rpc, [(999, 1002)])


def test_a_remote_place_says_what_it_is_and_shows_no_secret(serve, rpc):
    web = serve(data_lake(CHAIN))
    for url in (f"{web.lake}?token=t0ps3cr3t", rpc):
        ledgers = open_ledgers(url, None)
        assert (ledgers.format, ledgers.is_remote, ledgers.passphrase) == ("ledgers", True, PUBNET)
        assert ledgers.last_ledger(1000) == 1023
        assert len(ledgers.pieces()) == 1
        assert not any(secret in f"{ledgers.name} {ledgers.pieces()}" for secret in (KEY, "t0ps3cr3t"))
        times = [1000 * CHAIN[ledger].close_time for ledger in (1000, 1010)]
        assert [ledgers.closed_at(ledger) for ledger in (999, 1000, 1010)] == [None, *times]
        assert ledgers.last_closed_before(times[0]) is None
        assert ledgers.last_closed_before(times[1]) == 1009
        with pytest.raises(UserError, match="'pubnet', not 'testnet'"):
            open_ledgers(url, TESTNET)


@pytest.mark.parametrize(
    "location",
    [
        "https:/me:s3cr3t@127.0.0.1/x",
        "127.0.0.1/x?key=s3cr3t",
        "lake.invalid/s3cr3t",
        "http://s3cr3t:1/x@127.0.0.1",
    ],
)
def test_a_mistyped_url_is_not_repeated(location):
    with pytest.raises(UserError, match="URL") as refusal:
        Address(location)
    assert "s3cr3t" not in str(refusal.value)


def test_a_batch_object_is_fetched_once_for_all_its_spans(serve):
    web = serve(data_lake(CHAIN, per_batch=8))
    assert staged(web.lake, [(1001, 1001), (1003, 1003), (1007, 1008)]).ledgers == [1001, 1003, 1007, 1008]
    assert len(web.requests) == 3


@pytest.mark.parametrize("ending", ["", "/", "/?token=x"])
@pytest.mark.parametrize("habits", [{}, {"absent": 403}, {"is_chunked": True, "absent": 403}], ids=str)
def test_an_absent_object_is_a_hole_whatever_the_hosts_habits(serve, habits, ending):
    web = serve(without(data_lake(CHAIN), 1010), **habits)
    ledgers = open_ledgers(web.lake + ending, None)
    assert ledgers.last_ledger(1020) == 1023
    found = Staged(stage(ledgers, [(1009, 1011), (1023, 1024)], request()))
    assert (found.ledgers, found.faults) == ([1009, 1011, 1023], set())


@pytest.mark.parametrize("is_chunked", [False, True])
@pytest.mark.parametrize(
    "failure", [Response(status=500), Response(status=403), cut_short, Response("<html>")]
)
def test_a_lasting_failure_is_an_error_and_a_passing_one_is_retried(serve, failure, is_chunked):
    web = serve(data_lake(CHAIN), is_chunked=is_chunked)
    web.fail(100, failure, when=asks_for(1010))
    with pytest.raises(UserError, match="Ledger 1010") as refusal:
        staged(web.lake, [(1009, 1011)])
    assert KEY not in str(refusal.value)
    if failure is cut_short or failure.status_code == 500:
        web.fail(1, failure, when=asks_for(1010))
        assert staged(web.lake, [(1009, 1011)]).ledgers == [1009, 1010, 1011]


def test_access_that_ends_or_never_began_is_no_hole_on_a_host_that_refuses_absent_keys(serve):
    web = serve(data_lake(CHAIN), absent=403)
    ledgers = open_ledgers(web.lake, None)
    web.fail(1, Response(status=403))
    with pytest.raises(UserError, match="403"):
        list(stage(ledgers, [(1000, 1000)], request()))
    web.fail(1000, Response(status=403))
    with pytest.raises(UserError, match="403"):
        list(stage(ledgers, WHOLE, request()))
    with pytest.raises(UserError, match="403 to every request"):
        staged(web.lake, WHOLE)


def test_an_object_of_other_ledgers_is_an_error(serve):
    objects = data_lake(CHAIN)
    first, second = sorted(objects)[1:3]
    web = serve(objects | {first: objects[second]})
    with pytest.raises(UserError, match="does not belong there"):
        staged(web.lake, WHOLE)


def test_objects_too_large_to_fetch_ahead_are_fetched_one_at_a_time(serve, rpc, monkeypatch):
    monkeypatch.setattr(download, "MAX_OBJECT_BYTES", 20_000)
    for location in (serve(data_lake(CHAIN)).lake, rpc):
        assert staged(location, [(1000, 1003)]).ledgers == [1000, 1001, 1002, 1003]


def test_closing_does_not_wait_for_a_slow_request(serve, monkeypatch):
    monkeypatch.setattr(from_meta, "_TASK_BYTES", 1)
    chain, released = payments(60, first=1000), threading.Event()
    web = serve(data_lake(chain))
    web.fault = lambda request: released.wait(30) and None if asks_for(1059)(request) else None
    coming = stage(open_ledgers(web.lake, None), [(1000, 1059)], request(batch_rows=200))
    next(coming)
    started = time.monotonic()
    coming.close()
    released.set()
    assert time.monotonic() - started < 10
