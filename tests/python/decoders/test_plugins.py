import os
import subprocess
import sys

import pytest
from stellar_sdk import scval, xdr

from decoders.harness import POOL, decode, decode_group, is_recognized, named, raw, run
from fixtures.operations import Call
from fixtures.values import ALICE, VOID, address, binary, i128, string, struct, symbol, u32, vec
from stellar_completeness.decoders.catalogue import load_catalogue
from stellar_completeness.decoders.fingerprint import fingerprint
from stellar_completeness.errors import UserError

COLUMNS = {
    "t": "text",
    "i": "integer",
    "w": "wide_integer",
    "b": "boolean",
    "h": "hex",
    "a": "array",
    "j": "json",
}


@pytest.fixture
def function(plugin):
    """Install a source whose function, of one expression, takes every event."""
    return lambda expression: plugin(
        f'S = Source("s", "", [event(..., decode=lambda e: {expression})], makes={{"r": {COLUMNS}}})'
    )


def test_function_is_given_python_values_and_the_xdr(function):
    function('[Row("r", t=repr((e.topics, e.value)), h=b"|".join([*e.topics_xdr, e.value_xdr]))]')
    topics = [string("é"), address(ALICE)]
    entry = xdr.SCMapEntry(vec(u32(1)), scval.to_bool(True))
    keyed_by_vec = xdr.SCVal(xdr.SCValType.SCV_MAP, map=xdr.SCMap([entry]))
    body = struct(a=vec(i128(-(2**100)), VOID, binary(b"x")), m=keyed_by_vec)
    (row,) = decode("s", "contract", topics, body)
    assert row["t"] == repr((["é", ALICE], {"a": [-(2**100), None, b"x"], "m": {(1,): True}}))
    assert row["h"] == b"|".join(map(raw, [*topics, body])).hex()


def test_functions_rows_are_numbered_and_written_by_column_type(function):
    function('[Row("r", t="a\\0", i=-1, w=2**256 - 1, b=False), Row("r", a=["x", 2], j={"k": [None]})]')
    assert decode("s", "contract", [], VOID) == [
        {"kind": "r", "t": "a\U0010ff00", "i": "-1", "w": str(2**256 - 1), "b": "false"},
        {"kind": "r", "item": 1, "a": "x,2", "j": '{"k":[null]}'},
    ]


@pytest.mark.parametrize(
    ("expression", "complaint"),
    [
        ("1 // 0", "raised ZeroDivisionError"),
        ("(Row('r', i=1 // n) for n in (1, 0))", "raised ZeroDivisionError"),
        ("__import__('sys').exit('stop')", "raised SystemExit: stop"),
        ("[{'i': 1}]", "gave a dict where a Row belongs"),
        ("{}.keys", "raised TypeError"),
        ("False", "raised TypeError"),
        ("[Row('other')]", "gave a row of kind 'other'"),
        ("[Row('r', x=1)]", "gave r a column 'x'"),
        ("[Row('r', i=1.0)]", "gave column i the float 1.0, which is no integer"),
        ("[Row('r', i=True)]", "which is no integer"),
        ("[Row('r', i=2**127)]", "which is no integer"),
        ("[Row('r', t='\\ud800')]", "raised UnicodeEncodeError"),
    ],
)
def test_function_that_raises_or_gives_a_bad_row_makes_the_event_undecodable(function, expression, complaint):
    function(expression)
    (row,) = decode("s", "contract", [], VOID)
    assert list(row) == ["problem"]
    assert complaint in row["problem"]


def test_function_takes_only_the_shapes_it_declares_and_shares_a_batch(plugin):
    plugin(
        'S = Source("s", "", [event("x", decode=lambda e: [Row("r", n=e.value)] if e.value else None)],'
        ' makes={"r": {"n": "integer"}})'
    )
    sources, names = ["s", "s", "aquarius", "s"], ["x", "y", "kill_swap", "x"]
    topics, bodies = [[raw(symbol(name))] for name in names], [raw(u32(n)) for n in (7, 7, 7, 0)]
    decoded = run("decode_events", sources, ["contract", "contract", "pool", "contract"], topics, bodies)
    switch = {"kind": "kill_switch", "event_name": "kill_swap"}
    assert list(map(named, sources, decoded)) == [[{"kind": "r", "n": "7"}], [], [switch], []]
    assert not is_recognized("s", "contract", [symbol("y")], u32(7))


WITH_CALL = """
def describe(operation):
    (record,) = operation.records
    yield record.row("r", t=repr((record.values, operation.call, operation.changed_keys)))

BODY = [u32("n"), boolean("b"), binary("h"), optional(u32("o")), joined(u32("a"))]
EVENTS = [event("x", body=BODY, record="x")]
S = Source("s", "", EVENTS, combine=describe, makes={"r": {"t": "text"}}, needs_call=True)
"""
RECORDED = [([symbol("x")], vec(u32(1), scval.to_bool(False), binary(b"z")))]


def test_group_function_is_given_typed_records_the_call_and_the_changed_keys(plugin):
    plugin(WITH_CALL)
    call = Call(POOL, "write", [vec(string("BTC")), binary(b"p")]).body()
    (row,) = decode_group("s", "contract", RECORDED, indexes=[4], call=call, keys=[string("BTC")])
    values = {"event_name": "x", "n": 1, "b": False, "h": b"z", "o": None, "a": []}
    called = f"Call(contract_id='{POOL}', function='write', arguments=[['BTC'], b'p'])"
    assert row == {"kind": "r", "at": 4, "t": f"({values}, {called}, ['BTC'])"}


@pytest.mark.parametrize("damage", [{"call": b"\0\0\0\x18"}, {"keys": [b"\0\0\0\x0e"]}])
def test_group_whose_call_or_keys_are_malformed_is_a_problem(plugin, damage):
    plugin(WITH_CALL)
    rows = decode_group("s", "contract", RECORDED, indexes=[4], **damage)
    assert rows == [{"at": 4, "problem": "The XDR ends in the middle of a value."}]


def test_calls_can_feed_a_group_function(plugin):
    total = 'lambda o: [Row("r", n=sum(record["n"] + record["is_top_level"] for record in o.records))]'
    plugin(
        f'S = Source("s", "", [call("f", each(u32("n")), record="x")], combine={total},'
        ' makes={"r": {"n": "integer"}})'
    )
    (rows,) = run("decode_calls", ["s"], [POOL], [raw(Call(POOL, "f", [u32(10), u32(20)]).body())])
    assert named("s", rows) == [{"kind": "r", "n": "32"}]


def declared(*declarations, options=""):
    return f'S = Source("s", "", [{", ".join(declarations)}], {options})'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("def broken(:", "SyntaxError"),
        ("import no_such_module", "line 2 failed to load: ModuleNotFoundError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("x = 1", "defines no source"),
        ('S = Source("soroswap")', "soroswap, which exists already"),
        ('S = Source("it\'s")', "must be lower-case letters"),
        ('S = Source("s", [event("e")])', "description"),
        (declared('"swap"'), "must each come from event"),
        (declared("event(7)"), "7 is not a pattern"),
        (declared("event('e', body={1: u32})"), "keys"),
        (declared("event('e', body=anything('a'))"), "no single value"),
        (declared("event('e', body=each(u32))"), "belong in a list"),
        (declared("event(..., 'e')"), "must come last"),
        (declared("event(optional(u32), u32)"), "only optional elements may follow"),
        (declared("event(joined([each(u32)]))"), "cannot be nested"),
        (declared("event(u32('a b'), rows='r')"), "'a b' cannot name a row kind or column"),
        (declared("event(u32('tx_hash'), rows='r')"), "cannot have a column tx_hash"),
        (declared("event(u32('a'), body=u32('a'), rows='r')"), "column a is filled twice"),
        (
            declared("event(u32('a'), rows='r')", "event(address('a'), rows='r')"),
            "as both integer and address",
        ),
        (declared("event('e', rows='announcement')"), "reserved"),
        (declared("event('e', rows='r', record='r')"), "only one of"),
        (declared("event('e', rows='r', constants={'a': 1})"), "constants"),
        (declared("event('e', announces=Child('pool'))"), "must name columns of its event"),
        (declared("event('e', record='r')"), "needs both record="),
        (declared("event('e', decode=print)"), "in makes="),
        (declared("event('e')", "call('f')"), "either events or calls"),
        (declared(options="makes={'r': {'a': 'float'}}"), "has type 'float'"),
        (declared(options="needs_call=True"), "no combine="),
        (declared(options="genesis='5'"), "genesis"),
        (declared(options="contracts={'CABC': 'contract'}"), "'CABC' is not a contract id"),
        (declared(options=f"contracts={{'{POOL[:-1]}A': 'contract'}}"), "is not a contract id"),
        (declared(options=f"contracts=['{POOL}']"), "must map each contract id to its role"),
        (declared(options=f"contracts={{'{POOL}': 'pool'}}"), "has no role 'pool'"),
    ],
)
def test_broken_plugin_is_one_error_that_names_the_file_and_the_cause(plugin, text, cause):
    path = plugin(text)
    with pytest.raises(UserError, match=cause) as raised:
        load_catalogue([path])
    assert path in str(raised.value)


def test_plugin_file_that_is_absent_is_named(tmp_path):
    with pytest.raises(UserError, match=r"Cannot read plug-in .*gone\.py: No such file"):
        load_catalogue([str(tmp_path / "gone.py")])


def test_source_that_the_udfs_were_not_told_of_is_an_error_rather_than_no_rows():
    with pytest.raises(UserError, match="No decoder is named 's'"):
        run("decode_events", ["s"], ["contract"], [[]], [raw(VOID)])


def test_edited_plugin_changes_the_fingerprint_and_the_rows(plugin):
    seen = {fingerprint()}
    for kind in ("a", "b"):
        seen.add(fingerprint([plugin(declared(f"event(rows='{kind}')"))]))
        assert decode("s", "contract", [], VOID) == [{"kind": kind}]
    assert len(seen) == 3


def test_entry_point_is_found_and_recognition_loads_without_numba_or_the_sdk(tmp_path):
    (tmp_path / "mine.py").write_text('from stellar_completeness.decoders import Source\nS = Source("mine")')
    (metadata := tmp_path / "mine-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[stellar_completeness.sources]\nmine = mine:S\n")
    script = (
        "import sys, stellar_completeness.decoders.recognition;"
        "from stellar_completeness.decoders.catalogue import *;"
        "from stellar_completeness.decoders.fingerprint import *;"
        "print('mine' in load_catalogue(), {'numba', 'stellar_sdk'} & sys.modules.keys(), fingerprint())"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split()
    assert printed[:2] == ["True", "set()"]
    assert printed[2] != fingerprint()
