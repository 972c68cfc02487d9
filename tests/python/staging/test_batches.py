"""Batches cover their spans, and hold each row once however the ledgers are cut, copied and ordered."""

import base64
import gzip
import shutil
import threading
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard

from fixtures.chain import Chain, write_ledgers
from fixtures.folders import write_files
from fixtures.operations import Payment, emit
from fixtures.values import TOKEN_A, TOKEN_B
from oracles.sdk_lake import read_lake
from servers.ledger_sources import data_lake
from staging.harness import (
    FIRST,
    PAID,
    SYNCED,
    as_bag,
    edit_lake,
    expected,
    loaded,
    payments,
    request,
    staged,
    varied,
)
from stellar_completeness.lake import content, extract, inputs, parts
from stellar_completeness.staging import batches, file_index, from_lake, from_meta
from stellar_completeness.staging.stores import open_ledgers

CHAIN, VARIED = payments(40), varied()
METAS = [ledger.meta.to_xdr_bytes() for ledger in CHAIN.ledgers]


@pytest.fixture(params=["large", "small"])
def sizes(request, monkeypatch):
    """Small ones put a seam of a buffer, row group, task or step beside nearly every ledger."""
    if request.param == "small":
        for module, name, size in (
            (content, "_BUFFER_BYTES", 3000),
            (inputs, "_READ_WHOLE", 100),
            (extract, "FULL_BYTES", 2500),
            (extract, "_CELLS", 8),
            (parts, "_ROW_GROUP_BYTES", 1),
            (file_index, "_RUN_BYTES", 5000),
            (from_meta, "_TASK_BYTES", 1500),
            (from_lake, "_TASK_BYTES", 7000),
        ):
            monkeypatch.setattr(module, name, size)


def each(spans):
    return [ledger for first, last in spans for ledger in range(first, last + 1)]


@pytest.mark.parametrize("batch_rows", [1, 50, 10**6])
def test_batches_cover_the_spans_in_order_with_their_holes(kept, sizes, batch_rows):
    held = [ledger for ledger in CHAIN.ledgers if ledger.sequence % 10 not in (0, 5, 6)]
    spans = [
        (FIRST + low, FIRST + high) for low, high in [(-9, -5), (-1, 3), (5, 6), (7, 7), (9, 33), (38, 70)]
    ]
    found = staged(kept(held), spans, batch_rows=batch_rows)
    found.assert_holds(expected([ledger for ledger in held if ledger.sequence in each(spans)]))
    assert [ledger for batch in found.batches for ledger in each(batch.spans)] == each(spans)
    for batch in found.batches:
        for table in batch.tables.values():
            assert set(table["ledger_sequence"].to_pylist()) <= set(each(batch.spans))
        assert sum(map(len, batch.tables.values())) <= batch_rows or len(batch.tables["ledgers"]) == 1
    assert (len(found.batches) == 1) == (batch_rows == 10**6)


def test_spans_with_no_ledger_still_come_back(kept):
    ledgers, spans = open_ledgers(str(kept(CHAIN.ledgers[:1])), None), [(0, 5), (FIRST + 1, 2**33)]
    [batch] = batches.stage(ledgers, spans, request())
    assert (batch.spans, sum(map(len, batch.tables.values()))) == (spans, 0)
    assert list(batches.stage(ledgers, [], request())) == []
    with pytest.raises(ValueError, match="ascending"):
        batches.stage(ledgers, spans[::-1], request())


def test_a_batch_is_bounded_in_bytes_too(tmp_path, monkeypatch):
    monkeypatch.setattr(from_meta, "_TASK_BYTES", 1)
    monkeypatch.setattr(batches, "BATCH_BYTES", 20_000)
    found = staged(write_ledgers(CHAIN.ledgers, tmp_path))
    assert len(found.batches) > 3
    for batch in found.batches:
        assert sum(table.nbytes for table in batch.tables.values()) < 22_000
        assert {table[0].num_chunks for table in batch.tables.values()} <= {0, 1}


def test_closing_stops_the_threads(kept, sizes):
    ledgers, before = open_ledgers(str(kept(CHAIN.ledgers)), None), set(threading.enumerate())
    coming = batches.stage(ledgers, [(FIRST, CHAIN.last)], request(batch_rows=1))
    next(coming)
    assert set(threading.enumerate()) - before
    coming.close()
    assert not set(threading.enumerate()) - before


def marked(metas):
    return b"".join((2**31 + len(meta)).to_bytes(4) + meta for meta in metas)


def lines(metas):
    return b"\n".join(map(base64.b64encode, metas))


@pytest.mark.parametrize("compress", [bytes, gzip.compress, zstandard.compress])
@pytest.mark.parametrize("frame", [b"".join, marked, lines])
def test_streams_may_overlap_and_be_in_any_order(tmp_path, sizes, frame, compress):
    streams = {"a": METAS[20:] + METAS[8:25], "b": METAS[:12:2], "c": METAS[9::-1]}
    files = {name: compress(frame(metas)) for name, metas in streams.items()}
    write_files(files | data_lake(payments(16), per_batch=8), tmp_path)
    staged(tmp_path).assert_holds(expected(CHAIN.ledgers))
    spans = [(FIRST + 3, FIRST + 3), (FIRST + 22, FIRST + 30)]
    assert staged(tmp_path, spans).ledgers == each(spans)


def test_copies_in_a_lake_are_dropped_whatever_their_files_and_order(tmp_path, sizes):
    lake, random = loaded(VARIED.ledgers, tmp_path), Random(1)
    for name, table in read_lake(lake).items():
        rows = table.to_pylist() * 2
        random.shuffle(rows)
        copy = pa.Table.from_pylist(rows, table.schema)
        pq.write_table(
            copy, lake / name / "copy.parquet", row_group_size=7, write_statistics=name == "ledgers"
        )
    staged(lake).assert_holds(expected(VARIED.ledgers))


def test_a_ledger_in_two_versions_has_a_row_for_each_and_nothing_else(kept, sizes):
    fork = payments(2, name="fork").ledgers[1]
    folder = kept(CHAIN.ledgers[:3])
    for name in ("fork", "fork again"):
        other = kept([fork])
        for path in [*other.glob("*.zst"), *other.glob("*/*/*")]:
            target = folder / path.relative_to(other).parent / name / path.name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target)
    found = staged(folder)
    assert found.faults == {(FIRST + 1, "conflict of ledgers")}
    versions = found.column("ledgers", "ledger_hash", ledger_sequence=FIRST + 1)
    assert sorted(versions) == sorted([fork.hash.hex(), CHAIN[FIRST + 1].hash.hex()])
    assert set(found.column("events", "ledger_sequence")) == {FIRST, FIRST + 2}


@pytest.mark.parametrize(
    ("table", "change"),
    [
        ("ledgers", {"event_count": 0}),
        ("ledgers", {"fee_event_count": 0}),
        ("transactions", {"return_value_xdr": b""}),
        ("contract_events", {"data_xdr": None}),
        ("contract_events", {"topics_xdr": [b"".join(topic.to_xdr_bytes() for topic in PAID.topics)]}),
        ("fee_events", {"contract_id": TOKEN_A}),
    ],
)
def test_a_row_in_two_versions_is_a_conflict_and_is_staged_once(tmp_path, table, change):
    edit_lake(loaded([Chain().close(emit(PAID))], tmp_path), table, lambda row: [row, row | change])
    found = staged(tmp_path, has_hash_proof=False)
    assert found.faults == {(FIRST, f"conflict of {table}")}
    assert len(found.tables["events"]) == (0 if table == "ledgers" else 2)


def test_two_files_with_one_header_and_other_events_are_a_conflict(tmp_path):
    ledger = Chain().close(emit(PAID))
    write_ledgers([ledger], tmp_path / "a")
    ledger.transactions[0].meta.v4.operations[0].events[0] = SYNCED.to_xdr()
    write_ledgers([ledger], tmp_path / "b")
    assert (FIRST, "conflict of contract_events") in staged(tmp_path).faults


def announcing():
    chain = Chain()
    for event in (PAID, SYNCED, PAID, PAID, SYNCED, PAID):
        chain.close(emit(event), Payment())
    return chain


def test_below_the_factories_bound_only_their_ledgers_are_staged_whole(kept, sizes):
    chain = announcing()
    found = staged(kept(chain.ledgers), factories_below=FIRST + 5, factories=frozenset([TOKEN_B]))
    whole = expected([chain.ledgers[index] for index in (1, 4, 5)])
    for name, rows in (whole | {"ledgers": expected(chain.ledgers)["ledgers"]}).items():
        assert as_bag(found.rows(name)) == as_bag(rows)
    assert found.faults == set()
    assert found.column("hashes", "ledger_sequence", subject="header") == found.ledgers
    for subject in ("results", "call"):
        assert found.column("hashes", "ledger_sequence", subject=subject) == [FIRST + 1, FIRST + 4, FIRST + 5]
    assert set(found.column("census", "ledger_sequence")) == {FIRST + 1, FIRST + 4, FIRST + 5}


def test_a_forged_announcement_below_the_bound_fails_its_hash(kept):
    chain = announcing()
    chain.ledgers[2].transactions[0].meta.v4.operations[0].events[0] = SYNCED.to_xdr()
    found = staged(kept(chain.ledgers), factories_below=FIRST + 5, factories=frozenset([TOKEN_B]))
    assert found.faults == {(FIRST + 2, "call")}


def test_bare_headers_open_no_other_table_of_a_lake(tmp_path):
    loaded(CHAIN.ledgers, tmp_path)
    for path in tmp_path.glob("[!l]*/*/*"):
        path.write_bytes(b"torn")
    assert len(staged(tmp_path, factories_below=2**32).ledgers) == 40
