import io
import json
import re
import subprocess
import sys
import time
from threading import Barrier, Event

import pytest
from werkzeug import Response

from fixtures.chain import TESTNET, Chain
from fixtures.folders import write_files
from servers.ledger_sources import Server, cut_short, data_lake, serving
from stellar_completeness.lake.holdings import held_ranges
from stellar_completeness.lake.remote import download as downloading
from stellar_completeness.lake.remote.keys import KeyLayout
from stellar_completeness.lake.remote.sources import open_source


def between(first, last):
    return list(range(first, last + 1))


def without(objects, *ledgers):
    return {key: body for key, body in objects.items() if not any(f"--{n}.xdr" in key for n in ledgers)}


def asks_for(ledger):
    return lambda request: f"--{ledger}.xdr" in request.path


@pytest.fixture
def objects(chain):
    return data_lake(chain)


@pytest.fixture
def web(objects):
    with Server(serving(objects, "/key-0123456789/")).running() as server:
        server.lake_url = f"{server.url}/key-0123456789"
        yield server


@pytest.fixture(params=["s3", "gs", "http", "file"])
def publish(request, s3, bucket, tmp_path):
    """Puts objects in one kind of store, and gives their URL."""
    served = {}

    def put(objects):
        if request.param == "file":
            return write_files(objects, tmp_path / "data lake").as_uri()
        if request.param == "http":
            served.update(objects)
            return web.url
        s3.create(bucket, objects, prefix="v1/pubnet/")
        return f"{request.param}://{bucket}/v1/pubnet"

    with Server(serving(served)).running() as web:
        yield put


@pytest.mark.parametrize(
    ("layout", "ledger", "stem"),
    [
        (KeyLayout(2, 8), 19, "FFFFFFEF--16-31/FFFFFFED--18-19"),
        (KeyLayout(1, 1), 2, "FFFFFFFD--2"),
        (KeyLayout(), 53312000, "FCD285FF--53312000-53375999/FCD285FF--53312000"),
        (KeyLayout(64, 1), 5, "FFFFFFFF--0-63"),
        (KeyLayout(64, 1), 5, "FFFFFFFD--2-63"),
    ],
)
def test_keys_are_those_of_the_specification(layout, ledger, stem):
    assert stem in layout.stems(ledger)


def test_the_newest_ledgers_are_loaded_from_every_kind_of_store(publish, load, held):
    chain = Chain(first=2)
    chain.idle(22)
    assert "Loaded 21 ledgers" in load(publish(data_lake(chain, per_batch=4, per_partition=2)), "--last", 21)
    assert held(chain) == between(3, 23)


def test_an_absent_object_is_a_hole_in_every_kind_of_store(objects, publish, load, held, lake):
    output = load(publish(without(objects, 997, 998, 1001)), "--from", 996, "--to", 1002)
    assert "lacks 3 of the ledgers from 996 to 1002. Holes: 997-998, 1001." in output
    assert held() == [996, 999, 1000, 1002]


@pytest.mark.parametrize(
    "layout",
    [
        {"per_batch": 4, "per_partition": 2},
        {"per_batch": 4, "per_partition": 1, "has_config": False},
        {"extension": "zstd", "has_config": False},
    ],
)
def test_the_layout_of_a_bucket_comes_from_its_config_or_its_newest_key(
    chain, s3, bucket, load, held, layout
):
    s3.create(bucket, data_lake(chain, **layout))
    load(f"s3://{bucket}", "--from", 1013)
    assert held() == between(1013, 1023)


def test_a_range_costs_one_listing_and_one_request_a_ledger(objects, s3, bucket, load, monkeypatch):
    s3.create(bucket, objects)
    s3.reset()
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "unused")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "unused")
    output = load(f"s3://{bucket}", "--from", 1020, "--to", 4_000_000_000)
    assert "Holes: 1024-4000000000." in output
    assert sorted("list-type" in request.args for request in s3.requests) == [False] * 5 + [True]
    assert not any("Authorization" in request.headers for request in s3.requests)


def test_google_credentials_are_not_opened_by_default(objects, s3, bucket, load, held, monkeypatch, tmp_path):
    s3.create(bucket, objects)
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "absent.json"))
    load(f"gs://{bucket}", "--last", 1)
    assert held() == [1023]


def test_a_private_bucket_needs_signed(objects, s3, bucket, load, held, monkeypatch):
    s3.create(bucket, objects, acl="private")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "tester")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "tester")
    assert "403" in load(f"s3://{bucket}", "--last", 2, status=2)
    load(f"s3://{bucket}", "--last", 2, "--signed")
    assert held() == [1022, 1023]


def test_with_no_range_a_lake_is_continued_to_the_tip(objects, publish, load, held, lake):
    url = publish(objects)
    assert "say where to start" in load(url, status=2)
    load(url, "--from", 1010, "--to", 1015)
    assert "Loaded 8 ledgers" in load(url)
    assert "Nothing to load" in load(url)
    assert held() == between(1010, 1023)
    assert json.loads((lake / "lake.json").read_text())["loaded_to"] == 1023


def test_a_plain_folder_takes_last_too(objects, load, held, tmp_path):
    load(write_files(objects, tmp_path / "galexie"), "--last", 3)
    assert held() == between(1021, 1023)


def test_over_http_the_tip_is_found_beyond_a_hole(objects, web, load, held):
    for key in set(objects) - set(without(objects, *between(1016, 1018))):
        del objects[key]
    assert "Holes: 1016-1018." in load(web.lake_url, "--from", 1000)
    assert held()[-1] == 1023


def test_over_http_a_lake_that_starts_late_needs_a_ledger_to_search_from(web, load):
    assert "give a --from" in load(web.lake_url, "--last", 1, status=2)


def test_over_http_a_lake_with_no_config_needs_its_layout(objects, web, load, held, lake):
    del objects[".config.json"]
    assert "--key-layout" in load(web.lake_url, "--from", 990, "--to", 993, status=2)
    assert not lake.exists()
    load(web.lake_url, "--from", 990, "--to", 993, "--key-layout", "1,8")
    assert held() == between(990, 993)


def test_a_rerun_fetches_only_what_is_missing_unless_told_to_replace(web, load, held):
    load(web.lake_url, "--from", 990, "--to", 993)
    web.reset()
    assert "it already held 4" in load(web.lake_url, "--from", 989, "--to", 994)
    assert len(web.requests) == 3
    assert "Loaded 6 ledgers" in load(web.lake_url, "--from", 989, "--to", 994, "--replace")
    assert held() == between(989, 994)


@pytest.mark.parametrize("failure", [Response(status=503), Response(status=429), cut_short])
def test_a_passing_failure_is_retried(objects, s3, bucket, load, held, failure):
    s3.create(bucket, objects)
    s3.fail(2, failure, when=asks_for(1021))
    assert "Holes" not in load(f"s3://{bucket}", "--last", 4)
    assert held() == between(1020, 1023)
    assert sum(map(asks_for(1021), s3.requests)) == 3


@pytest.mark.parametrize(
    "failure", [Response(status=500), Response(status=403), cut_short, Response("<html>")]
)
def test_a_lasting_failure_is_an_error_that_keeps_the_ledgers_before_it(
    objects, s3, bucket, load, held, failure
):
    s3.create(bucket, objects)
    s3.fail(100, failure, when=asks_for(1021))
    output = load(f"s3://{bucket}", "--last", 6, "--retries", 1, status=2)
    assert "Ledger 1021" in output
    assert "Holes" not in output
    assert held() == between(1018, 1020)
    s3.reset()
    load(f"s3://{bucket}", "--last", 6)
    assert held() == between(1018, 1023)


def test_a_server_that_is_gone_is_an_error(load, lake):
    with Server(serving({})).running() as gone:
        pass
    assert f"Cannot read .config.json from {gone.url}" in load(
        gone.url, "--last", 1, "--retries", 0, status=2
    )
    assert not lake.exists()


@pytest.mark.parametrize(("place", "cause"), [("absent", "NoSuchBucket"), ("{}/typo", "holds no SEP-54")])
def test_a_wrong_bucket_or_prefix_is_an_error_and_not_a_hole(objects, s3, bucket, load, place, cause):
    s3.create(bucket, objects)
    assert cause in load(f"s3://{place.format(bucket)}", "--from", 990, "--to", 991, status=2)


def test_a_data_lake_of_another_network_is_refused_by_its_config_or_its_ledgers(objects, web, load, lake):
    arguments = (web.lake_url, "--from", 990, "--to", 991, "--network", TESTNET, "--key-layout", "1,8")
    assert "network 'pubnet', not 'testnet'" in load(*arguments, status=2)
    del objects[".config.json"]
    assert "pubnet" in load(*arguments, status=2)
    assert not (lake / "lake.json").exists()


@pytest.mark.parametrize("config", [b"<html>", b'{"ledgersPerBatch": 0, "batchesPerPartition": 1}', b"[]"])
def test_a_bad_config_is_named(objects, web, load, config):
    objects[".config.json"] = config
    assert "is not that of a data lake" in load(web.lake_url, "--last", 1, status=2)


def test_an_object_above_the_size_limit_is_refused(web, load, monkeypatch):
    monkeypatch.setattr(downloading, "MAX_OBJECT_BYTES", 200)
    assert "above the limit" in load(web.lake_url, "--from", 990, "--to", 990, status=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--last", 2, "--from", 990], "not both"),
        (["--from", 991, "--to", 990], "is above --to"),
        (["--last", 1, "other"], "loaded alone"),
        (["--last", 1, "--key-layout", "0,1"], "such as 1,64000"),
    ],
)
def test_options_that_do_not_fit_together_are_refused(web, load, arguments, cause):
    assert cause in load(web.lake_url, *arguments, status=2)


def test_secrets_in_the_url_are_sent_but_never_shown(web, load, lake):
    url = web.lake_url.replace("//", "//me:pass%2Fword@") + "?token=t0ps3cr3t"
    outputs = load(url, "--from", 990, "--to", 990)
    assert {(r.authorization.password, r.args["token"]) for r in web.requests} == {("pass/word", "t0ps3cr3t")}
    web.fault = lambda request: Response(f"{request.full_path} {request.authorization.password}", 500)
    outputs += load(url, "--last", 1, "--retries", 0, status=2)
    outputs += load(url.replace("%2F", "/"), "--last", 1, status=2)
    assert "500" in outputs
    for secret in ("key-0123456789", "pass/word", "pass%2Fword", "t0ps3cr3t"):
        assert secret not in outputs + (lake / "lake.json").read_text()


def test_requests_run_at_once_but_only_so_far_ahead_of_the_reader(web):
    source, together = open_source(web.lake_url, 0, False, None), Barrier(4, timeout=20)
    source.connections = 4
    web.reset()

    def wait_for_the_others(request):
        together.wait()

    web.fault = wait_for_the_others
    objects = downloading.download(source, [range(984, 1024)])
    assert next(objects).name == "Ledger 984"
    time.sleep(0.2)
    objects.close()
    assert len(web.requests) == 8


def test_a_terminal_is_shown_the_size_and_the_time_left(web, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    for _ in downloading.download(open_source(web.lake_url, 0, False, None), [range(990, 994)]):
        time.sleep(0.11)
    assert re.search(r"/4 \[\d\d:\d\d<\d\d:\d\d, .*B of about [\d.]+kB", terminal.getvalue())


def test_a_load_killed_midway_resumes(s3, bucket, load, held, lake):
    chain, released = Chain(first=992), Event()
    chain.idle(608)
    s3.create(bucket, data_lake(chain, per_batch=8))
    s3.fault = lambda request: (
        Response(status=500) if "--1592-" in request.path and released.wait(120) else None
    )
    arguments = [f"s3://{bucket}", "--from", "992", "--to", "1599"]
    program = "from stellar_completeness.cli import main; main()"
    with subprocess.Popen([sys.executable, "-c", program, "load", "--lake", lake, *arguments]) as process:
        while process.poll() is None and not held_ranges(lake):
            time.sleep(0.02)
        process.kill()
    released.set()
    assert process.returncode == -9
    assert held(chain) == between(992, 999)
    s3.reset()
    assert "Loaded 600 ledgers" in load(*arguments)
    assert held(chain) == between(992, 1599)
    assert not any("--992-999" in request.path for request in s3.requests)
