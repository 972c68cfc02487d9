from random import Random

import numpy as np
import pyarrow as pa
import pytest
from stellar_sdk import scval, xdr

from oracles.random_xdr import FUZZ_INPUTS, FUZZ_SEED, corrupt, generate, parsed, word
from stellar_completeness.xdr import problems, schema
from stellar_completeness.xdr.buffers import binary_parts, bytes_view
from stellar_completeness.xdr.columns import locate
from stellar_completeness.xdr.columns import problems as problems_of
from stellar_completeness.xdr.program import compile_program
from stellar_completeness.xdr.walker import skip, walk, walk_whole

VOID, VECTOR_OF_ONE = word(1), word(16) + word(1) + word(1)
FUZZED = ("SCVal", "ContractEvent", "OperationResult", "Operation", "LedgerEntryChange", "TransactionResult")


def error_of(type_name, data):
    return locate(pa.array([data]), type_name).errors[0]


def disagreements(type_name, values):
    """Each value is walked in a buffer of its own, where bounds checks are tightest, and in a column."""
    program, marks = compile_program(type_name, (type_name,)), np.empty((4096, 3), np.int32)
    errors = [min(walk_whole(program, bytes_view(value), 0, len(value), marks, 0)[0], 0) for value in values]
    assert locate(pa.array(values, pa.binary()), type_name, (type_name,)).errors.tolist() == errors
    return [
        (type_name, value.hex())
        for value, error in zip(values, errors, strict=True)
        if (error == 0) != (parsed(type_name, value) is not None)
    ]


def found(type_name, data, *marks):
    column = pa.array([b"", data])[1:]
    buffer = binary_parts(column)[1]
    return [
        (marks[mark], buffer[start:end].tobytes())
        for mark, start, end in locate(column, type_name, marks).marks
    ]


def test_the_schema_has_every_class_of_the_sdk():
    classes = {name for name, value in vars(xdr).items() if hasattr(value, "from_xdr_bytes")}
    assert set(schema.type_names()) == classes


def test_every_enum_has_the_members_that_the_sdk_has():
    enums = {name: value for name, value in vars(xdr).items() if hasattr(value, "__members__")}
    assert len(enums) > 50
    for name, enum in enums.items():
        assert schema.enum_values(name) == {member: int(value) for member, value in enum.__members__.items()}


def test_generated_and_corrupted_values_of_every_type_are_judged_as_the_sdk_does():
    random = Random(FUZZ_SEED)
    for name in schema.type_names():
        values = [generate(random, name, budget=3) for _ in range(6)]
        assert all(parsed(name, value) is not None for value in values), name
        assert not disagreements(name, values + [corrupt(random, value) for value in values])


@pytest.mark.parametrize("type_name", FUZZED)
def test_fuzzed_values_are_judged_as_the_sdk_does(type_name):
    random = Random(f"{FUZZ_SEED} {type_name}")
    for _ in range(0, FUZZ_INPUTS, 500 * len(FUZZED)):
        seeds = [generate(random, type_name, budget=4) for _ in range(50)]
        once = [corrupt(random, seed) for seed in seeds * 8]
        twice = [corrupt(random, value) for value in once[:100]]
        assert not disagreements(type_name, once + twice)


def test_no_prefix_of_a_value_is_read_past_its_end():
    random, program = Random(FUZZ_SEED), compile_program("TransactionEnvelope")
    for _ in range(20):
        data = bytes_view(generate(random, "TransactionEnvelope"))
        assert {skip(program, data, 0, end) for end in range(len(data))} == {problems.TRUNCATED}
        assert skip(program, data, 0, len(data)) == len(data)


@pytest.mark.parametrize(("start", "end"), [(-4, 4), (0, 8), (4, 0)])
def test_bounds_outside_the_buffer_are_refused(start, end):
    assert skip(compile_program("SCVal"), bytes_view(VOID), start, end) == problems.TRUNCATED


@pytest.mark.parametrize(
    ("data", "error"),
    [
        (b"", problems.TRUNCATED),
        (word(16) + word(1) + word(2**32 - 1), problems.TRUNCATED),
        (word(13) + word(2**32 - 1), problems.TRUNCATED),
        (VOID + b"\0", problems.TRAILING),
        (word(15) + word(33) + bytes(36), problems.TOO_LONG),
        (word(15) + word(1) + b"a\0\0\1", problems.BAD_PADDING),
        (word(0) + word(2), problems.BAD_FLAG),
        (word(16) + word(2), problems.BAD_FLAG),
        (VECTOR_OF_ONE * 513 + VOID, problems.TOO_DEEP),
        (VECTOR_OF_ONE * 1_000_000 + VOID, problems.TOO_DEEP),
    ],
    ids=lambda value: value if isinstance(value, int) else value[:12].hex(),
)
def test_each_kind_of_malformed_value_has_its_own_error(data, error):
    assert error_of("SCVal", data) == error
    assert problems.describe(error).startswith("The XDR")


def test_a_value_at_the_depth_limit_is_valid_even_with_marks_at_each_level():
    assert error_of("SCVal", VECTOR_OF_ONE * 512 + VOID) == 0
    assert len(found("SCVal", VECTOR_OF_ONE * 512 + VOID, "SCVal", "SCVal.vec")) == 1025


@pytest.mark.parametrize(
    ("type_name", "data", "culprit"),
    [
        ("SCVal", word(18) + word(9), "SCAddress has no arm 9."),
        ("Operation", word(0) + word(77), "OperationBody has no arm 77."),
        ("PaymentResult", word(-50), "PaymentResult has no arm -50."),
        ("TransactionEnvelope", word(1), "TransactionEnvelope has no arm 1."),
    ],
)
def test_an_unknown_arm_is_named_with_advice_to_upgrade(type_name, data, culprit):
    message = problems_of(pa.array([data]), type_name)[0].as_py()
    assert culprit in message
    assert "upgrade stellar-sdk" in message


def test_a_bad_row_does_not_affect_its_neighbours():
    column = pa.array([b"junk", VOID, VECTOR_OF_ONE, None, VOID])[1:]
    assert problems_of(column, "SCVal").is_valid().to_pylist() == [False, True, False, False]
    assert locate(column, "SCVal", ("SCVal",)).offsets.tolist() == [0, 1, 1, 1, 2]


def test_marks_find_types_fields_and_items_with_outer_values_first():
    seven, name = scval.to_uint32(7), scval.to_symbol("name")
    inner = scval.to_vec([seven])
    event = xdr.ContractEventV0([name, inner], seven).to_xdr_bytes()
    assert found(
        "ContractEventV0", event, "ContractEventV0.topics[]", "SCSymbol", "ContractEventV0.data"
    ) == [
        ("ContractEventV0.topics[]", name.to_xdr_bytes()),
        ("SCSymbol", name.sym.to_xdr_bytes()),
        ("ContractEventV0.topics[]", inner.to_xdr_bytes()),
        ("ContractEventV0.data", seven.to_xdr_bytes()),
    ]


def test_a_prefixed_mark_is_noted_only_inside_that_field():
    price = xdr.Price(xdr.Int32(3), xdr.Int32(4)).to_xdr_bytes()
    assert found("Price", price, "Price.d/Int32") == [("Price.d/Int32", word(4))]


def test_a_mark_that_the_type_cannot_hold_is_a_programming_error():
    with pytest.raises(ValueError, match="SCVal holds no ClaimAtom"):
        compile_program("SCVal", ("ClaimAtom",))


def test_too_little_room_for_marks_is_an_error_and_writes_no_further():
    room = np.full((3, 3), -7, np.int32)
    data = bytes_view(VECTOR_OF_ONE * 2 + VOID)
    assert walk(compile_program("SCVal", ("SCVal",)), data, 0, len(data), room[:2], 0) == (
        problems.MARKS_FULL,
        0,
    )
    assert room[2].tolist() == [-7, -7, -7]
