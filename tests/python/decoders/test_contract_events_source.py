"""The decoder-free source. Each expected JSON text is what the JavaScript SDK 15.1 prints for that value."""

import pytest
from stellar_sdk import scval, xdr

from decoders.harness import decode, run
from fixtures.values import (
    ALICE,
    VOID,
    address,
    binary,
    boolean,
    i32,
    i128,
    string,
    struct,
    symbol,
    u32,
    u64,
    u128,
    u256,
    vec,
)


def mapping(*entries):
    return xdr.SCVal(xdr.SCValType.SCV_MAP, map=xdr.SCMap([xdr.SCMapEntry(*entry) for entry in entries]))


def error(kind, **code):
    return xdr.SCVal(xdr.SCValType.SCV_ERROR, error=xdr.SCError(xdr.SCErrorType[kind], **code))


JSON_CASES = [
    (VOID, "null"),
    (vec(boolean(True), boolean(False)), "[true,false]"),
    (vec(u32(2**32 - 1), i32(-(2**31)), u32(0)), "[4294967295,-2147483648,0]"),
    (vec(u64(1), scval.to_int64(-1), scval.to_timepoint(2), scval.to_duration(3)), '["1","-1","2","3"]'),
    (vec(i128(-(2**127)), u128(2**128 - 1)), f'["{-(2**127)}","{2**128 - 1}"]'),
    (vec(u256(2**256 - 1), scval.to_int256(-(2**255))), f'["{2**256 - 1}","{-(2**255)}"]'),
    (binary(b""), '{"type":"Buffer","data":[]}'),
    (binary(bytes([0, 9, 10, 99, 100, 255])), '{"type":"Buffer","data":[0,9,10,99,100,255]}'),
    (vec(string(""), symbol("a_B"), address(ALICE)), f'["","a_B","{ALICE}"]'),
    (string('a"b\\c\n\0\x1f\x7f é😀'), '"a\\"b\\\\c\\n\\u0000\\u001f\x7f é😀"'),
    (string(b"\xef\xbb\xbfa\xff\xe2\x82"), '"a\ufffd\ufffd"'),
    (vec(vec(), mapping(), vec(vec(u32(1)), u32(2))), "[[],{},[[1],2]]"),
    (vec(xdr.SCVal(xdr.SCValType.SCV_VEC), xdr.SCVal(xdr.SCValType.SCV_MAP)), "[[],{}]"),
    (struct(a=struct(b=vec(VOID)), c=i128(1)), '{"a":{"b":[null]},"c":"1"}'),
    (mapping((address(ALICE), u32(1))), f'{{"{ALICE}":1}}'),
    (mapping((i32(-1), VOID), (i32(2), VOID)), '{"2":null,"-1":null}'),
    (mapping((string("10"), u32(1)), (string("9"), u32(2))), '{"9":2,"10":1}'),
    (mapping((string("a"), u32(1)), (symbol("a"), u32(2))), '{"a":2}'),
    (mapping((VOID, u32(1)), (vec(symbol("Pool"), VOID, u64(7)), u32(2))), '{"null":1,"Pool,,7":2}'),
    (mapping((binary(b"ab"), u32(1)), (struct(), u32(2))), '{"ab":1,"[object Object]":2}'),
    (error("SCE_CONTRACT", contract_code=xdr.Uint32(7)), '{"type":"contract","code":7}'),
    (
        error("SCE_AUTH", code=xdr.SCErrorCode.SCEC_INVALID_ACTION),
        '{"type":"system","code":6,"value":"scecInvalidAction"}',
    ),
]


@pytest.mark.parametrize(("value", "text"), JSON_CASES, ids=[ascii(text)[1:40] for _, text in JSON_CASES])
def test_value_is_given_as_xdr_and_as_the_javascript_sdks_json(value, text):
    (row,) = decode("contract_events", "contract", [symbol("x"), value], value)
    assert (row["value_json"], row["topic_1_json"], row["topics_json"]) == (text, text, f'["x",{text}]')
    assert row["value"] == row["topic_1"] == value.to_xdr()


@pytest.mark.parametrize("count", range(7))
def test_event_with_any_number_of_topics_gives_one_row(count):
    topics = [u32(number) for number in range(count)]
    expected = {"kind": "event", "value": "AAAAAQ==", "value_json": "null"}
    expected["topics_json"] = str(list(range(count))).replace(" ", "")
    expected["topics_xdr"] = vec(*topics).to_xdr()
    expected |= {"topics": ",".join(topic.to_xdr() for topic in topics)} if topics else {}
    for number, topic in enumerate(topics[:4]):
        expected |= {f"topic_{number}": topic.to_xdr(), f"topic_{number}_json": str(number)}
    assert decode("contract_events", "contract", topics, VOID) == [expected]


def test_only_the_columns_asked_for_are_filled():
    rows = decode("contract_events:value,topic_0_json", "contract", [symbol("x")], u32(1))
    assert rows == [{"kind": "event", "topic_0_json": '"x"', "value": u32(1).to_xdr()}]


@pytest.mark.parametrize(("leaf", "text"), [(u32(1), "1"), (string("é"), '"é"')])
def test_deepest_valid_nesting_is_written(leaf, text):
    body = bytes.fromhex("00000010 00000001 00000001") * 500 + leaf.to_xdr_bytes()
    (row,) = decode("contract_events", "contract", [], body)
    assert row["value_json"] == "[" * 500 + text + "]" * 500


def test_batch_whose_text_far_outgrows_its_xdr_is_written_whole():
    bodies = [binary(bytes([255]) * 4000), string("é" * 9)] * 40
    count = len(bodies)
    topics = [[body.to_xdr_bytes()] * 4 for body in bodies]
    decoded = run(
        "decode_events", ["contract_events"] * count, ["contract"] * count, topics, [row[0] for row in topics]
    )
    buffer = '{"type":"Buffer","data":[' + ",".join(["255"] * 4000) + "]}"
    assert [rows[0]["field_values"][-1] for rows in decoded] == [buffer, '"ééééééééé"'] * 40
