"""The walker's errors: negative numbers that cross numba functions cheaply, and their sentences."""

from stellar_completeness.xdr.schema import type_name

MAX_DEPTH = 512

TRUNCATED = -1
TRAILING = -2
TOO_DEEP = -3
TOO_LONG = -4
BAD_PADDING = -5
BAD_FLAG = -6
MARKS_FULL = -7

# An unknown arm is -(type number << TYPE_SHIFT | the tag as an unsigned word).
TYPE_SHIFT = 32

_SENTENCES = {
    TRUNCATED: "The XDR ends in the middle of a value.",
    TRAILING: "The XDR has bytes left over after its value.",
    TOO_DEEP: f"The XDR is nested more than {MAX_DEPTH} levels deep.",
    TOO_LONG: "The XDR holds a string or list that is longer than its type allows.",
    BAD_PADDING: "The XDR has padding that is not zero.",
    BAD_FLAG: "The XDR has a boolean or presence flag that is neither 0 nor 1.",
    MARKS_FULL: "The XDR holds more values than there was room to note.",
}


def describe(error: int) -> str:
    if error in _SENTENCES:
        return _SENTENCES[error]
    number, word = divmod(-int(error), 1 << TYPE_SHIFT)
    tag = word - 2**32 if word >= 2**31 else word
    return (
        f"The XDR type {type_name(number)} has no arm {tag}. "
        "If the data comes from a newer protocol, upgrade stellar-sdk."
    )
