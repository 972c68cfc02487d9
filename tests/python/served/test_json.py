"""JSON lines and arrays, with numbers that a float would change."""

import gzip

import duckdb
import pytest

from served.reading import rows, write
from stellar_completeness.errors import UserError
from stellar_completeness.served import json_files
from stellar_completeness.served.files import open_files

NESTED = f'{{"a":[1.10,{2**200},1e2,null,true],"b":"é \\"1\\""}}'
LINE = f'{{"Amount": {2**200 + 1}, "price": 0.12345678901234567890123, "details": {NESTED}, "ok": true}}'
KINDS = {"amount": "wide_integer", "price": "decimal", "details": "json", "ok": None}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("trades.jsonl", f"{LINE}\n{LINE}"),
        ("trades.ndjson.gz", gzip.compress(f"\ufeff{LINE}\r\n\r\n{LINE}\r\n".encode())),
        ("trades.json", f" [\n{LINE} ,\n  {LINE}\n]\n"),
    ],
    ids=["lines", "compressed, from Windows", "array"],
)
def test_every_digit_is_kept(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(json_files, "CHUNK_CHARACTERS", 7)
    row = (2**200 + 1, "0.12345678901234567890123", NESTED, True)

    assert rows(write(tmp_path, {name: content}), KINDS) == [row, row]


def test_a_key_that_first_appears_late_is_found_and_read(tmp_path):
    files = open_files(write(tmp_path, {"trades.jsonl": '{"id": 1}\n' * 3000 + '{"id": 2, "Memo": ""}\n'}))

    assert list(files.columns("trades", {"id", "memo", "never"})) == ["id", "Memo"]
    assert files.has_optional_keys("trades")
    assert rows(tmp_path, {"memo": "string", "never": "text"})[-2:] == [(None, None), ("", None)]


@pytest.mark.parametrize("content", ["", "[ ]"])
def test_a_file_with_no_rows_lacks_no_column(tmp_path, content):
    assert list(open_files(write(tmp_path, {"trades.json": content})).columns("trades", {"id"})) == ["id"]
    assert rows(tmp_path, {"id": "integer"}) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"id": 1}\n\n{"id": 1, "id": 2}', "line 3: the key 'id' is there twice"),
        ('{"id": 1, "other": {"a": 1, "a": 2}}', "line 1: the key 'a' is there twice"),
        ('{"id": 1}\n' * 3000 + '{"id":\n{"id": 3}', "line 3001: Expecting value"),
        ('{"id": 1}{"id": 2}', "line 1: more follows"),
        ('{"id": 1}\nnull', "line 2: it is not an object"),
        ('{"id": 1}\n{"ID": 2}', "both the keys 'ID' and 'id'"),
        ('[{"id": 1}, {"id": 2}', "item 3: the array is not closed"),
        ('[{"id": 1}, {"id"', "item 2: Expecting"),
        ('[{"id": 1}]\n[{"id": 2}]', "more follows it"),
        ('{"id": 9007199254740993.5}', "column id: '9007199254740993.5' is not a whole number"),
        ('{"id": "\\ud800"}', "key id: a string is not Unicode"),
        (b'{"id": "\xe9"}', "not UTF-8"),
    ],
    ids=lambda given: repr(given[-24:]),
)
def test_a_malformed_file_is_refused_with_the_place(tmp_path, content, cause):
    with pytest.raises(UserError, match=rf"trades\.json.*{cause}"):
        rows(write(tmp_path, {"trades.json": content}), {"id": "integer"})


def test_a_sample_is_text_and_a_select_needs_no_udf(tmp_path):
    files = open_files(
        write(tmp_path, {"cursors.jsonl": '{"lastLedger": 7}\n{"lastLedger": 8, "at": [1.0]}'})
    )

    assert files.sample("cursors", 5) == [{"lastLedger": "7", "at": None}, {"lastLedger": "8", "at": "[1.0]"}]
    assert duckdb.connect().sql(files.select("cursors", {"lastledger": "integer"})).fetchall() == [(7,), (8,)]
    assert files.select("cursors", {"lastledger": "decimal"}) is None
