"""What is read is what was listed, and a path or a name changes nothing."""

import json
import os
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fixtures.chain import PUBNET, TESTNET, write_ledgers
from staging.harness import EVERY_LEDGER, FIRST, expected, loaded, payments, request, staged
from stellar_completeness.errors import UserError
from stellar_completeness.lake import inputs
from stellar_completeness.staging.batches import stage
from stellar_completeness.staging.stores import open_ledgers

CHAIN = payments(6, first=FIRST - 2)


def opened(folder, passphrase=None):
    return open_ledgers(str(folder), passphrase)


def newest_file(folder):
    return max(folder.glob("transactions/*/*"), default=None) or min(folder.iterdir())


def test_a_lake_and_files_say_what_they_are(tmp_path):
    lake = opened(loaded(CHAIN.ledgers, tmp_path / "lake", last=FIRST + 9))
    files = opened(write_ledgers(CHAIN.ledgers, tmp_path / "files").as_uri(), PUBNET)
    assert [
        (one.format, one.name, one.is_remote, one.passphrase, one.loaded_to) for one in (lake, files)
    ] == [
        ("parquet", str(tmp_path / "lake"), False, PUBNET, FIRST + 9),
        ("ledgers", str(tmp_path / "files"), False, None, None),
    ]


def test_another_network_is_refused_by_name(tmp_path):
    (write_ledgers(CHAIN.ledgers, tmp_path / "in/pubnet") / ".config.json").write_text(
        json.dumps({"networkPassphrase": PUBNET})
    )
    for folder in (tmp_path / "in", loaded(CHAIN.ledgers, tmp_path / "lake")):
        with pytest.raises(UserError, match="'pubnet', not 'testnet'"):
            opened(folder, TESTNET)
        with pytest.raises(UserError, match="'pubnet', not 'testnet'"):
            staged(folder, passphrase=TESTNET)


def test_an_empty_folder_holds_nothing_and_an_absent_one_is_an_error(tmp_path):
    empty = opened(tmp_path)
    assert (empty.pieces(), empty.last_ledger(None), empty.last_closed_before(2**60)) == ([], None, None)
    with pytest.raises(UserError, match=r"Cannot list .*typo"):
        opened(tmp_path / "typo")


def test_ledgers_are_found_by_time_around_holes(kept):
    held = [ledger for ledger in payments(12).ledgers if ledger.sequence - FIRST not in (3, 4, 5, 10)]
    ledgers = opened(kept(held))
    assert (ledgers.last_ledger(None), ledgers.closed_at(FIRST + 4)) == (FIRST + 11, None)
    for before, ledger in zip([None, *held], held, strict=False):
        assert ledgers.closed_at(ledger.sequence) == 1000 * ledger.close_time
        assert ledgers.last_closed_before(1000 * ledger.close_time) == (before and before.sequence)
    assert ledgers.last_closed_before(2**60) == FIRST + 11


def test_an_edit_that_keeps_size_and_mtime_changes_only_its_own_piece(kept):
    folder = kept(CHAIN.ledgers)
    before, path = opened(folder).pieces(), newest_file(folder)
    assert {piece[:2] for piece in before} == {(FIRST - 2, FIRST - 1), (FIRST, FIRST + 3)}
    assert opened(folder).pieces() == before
    rewrite(path)
    assert [piece[:2] for piece in set(opened(folder).pieces()) - set(before)] == [(FIRST, FIRST + 3)]


def rewrite(path):
    status = path.stat()
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        path.write_bytes(path.read_bytes())
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("change", [rewrite, os.unlink, lambda path: path.write_bytes(b"")])
@pytest.mark.parametrize("read_whole", [0, 2**20])
def test_a_file_that_changes_after_the_listing_is_an_error(kept, change, read_whole, monkeypatch):
    monkeypatch.setattr(inputs, "_READ_WHOLE", read_whole)
    ledgers = opened(folder := kept(CHAIN.ledgers))
    ledgers.pieces()
    change(path := newest_file(folder))
    with pytest.raises(UserError, match=f"{path.name} changed or vanished"):
        list(stage(ledgers, EVERY_LEDGER, request()))


def test_a_file_that_comes_after_the_listing_is_not_read(tmp_path):
    ledgers = opened(loaded(CHAIN.ledgers[:3], tmp_path))
    loaded(CHAIN.ledgers, tmp_path)
    [batch] = stage(ledgers, EVERY_LEDGER, request())
    assert len(batch.tables["ledgers"]) == 3


def test_odd_folders_above_and_links_below_change_nothing(kept, tmp_path):
    folder = tmp_path / "ledger_sequence=7" / r"a\b?*[c]"
    shutil.copytree(kept(CHAIN.ledgers), folder)
    moved = shutil.move(path := newest_file(folder), tmp_path / "elsewhere")
    path.symlink_to(moved)
    (path.parent / "loop").symlink_to(path.parent)
    staged(folder).assert_holds(expected(CHAIN.ledgers))
    before = opened(folder).pieces()
    rewrite(moved)
    assert opened(folder).pieces() != before
    moved.unlink()
    with pytest.raises(UserError, match="Cannot list"):
        opened(folder)


def test_a_parquet_files_ledgers_do_not_come_from_its_name_or_folder(tmp_path):
    path = newest_file(loaded(CHAIN.ledgers, tmp_path))
    path.rename(tmp_path / "transactions/ledger_range=0/0000000005-0000000006.parquet")
    staged(tmp_path, [(FIRST + 1, FIRST + 2)]).assert_holds(expected(CHAIN.ledgers[3:5]))
    assert min(piece[0] for piece in opened(tmp_path).pieces()) == FIRST - 2


def test_a_ledger_file_that_belies_its_name_is_an_error(tmp_path):
    first, second = sorted(write_ledgers(CHAIN.ledgers[:2], tmp_path).iterdir())
    first.replace(second)
    with pytest.raises(UserError, match=f"{second.name}: It holds ledger {FIRST - 1}, which does not belong"):
        staged(tmp_path)


def with_false_statistics(table, path):
    pq.write_table(table, path, compression="none", use_dictionary=False)
    content, last = path.read_bytes(), (FIRST + 3).to_bytes(8, "little")
    footer = len(content) - int.from_bytes(content[-8:-4], "little")
    path.write_bytes(content[:footer] + content[footer:].replace(last, FIRST.to_bytes(8, "little")))


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda table, path: path.write_bytes(path.read_bytes()[:-9]), "magic bytes"),
        (lambda table, path: pq.write_table(table.drop_columns("result_xdr"), path), "no column result_xdr"),
        (
            lambda table, path: pq.write_table(table.set_column(1, "tx_index", pa.array([0.4] * 4)), path),
            "trunc",
        ),
        (with_false_statistics, "than its statistics say"),
    ],
)
def test_a_damaged_parquet_file_is_named(tmp_path, write, cause):
    path = newest_file(loaded(CHAIN.ledgers, tmp_path))
    write(pq.ParquetFile(path).read(), path)
    with pytest.raises(UserError, match=f"{path.name} is damaged .*{cause}"):
        staged(tmp_path)


def test_a_table_whose_folder_is_gone_has_lost_its_rows(tmp_path):
    shutil.rmtree(loaded(CHAIN.ledgers[2:3], tmp_path) / "contract_events")
    assert staged(tmp_path).faults == {(FIRST, "census of contract_events")}
