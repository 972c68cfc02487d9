import pytest

from stellar_completeness.chain.text import lossless


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        ("café \N{ROCKET}\n".encode(), "café \N{ROCKET}\n"),
        (b"a\0b", "a\U0010ff00b"),
        (b"\xe2\x82!", "\U0010ffe2\U0010ff82!"),
        (b"\xed\xb2\x80", "\U0010ffed\U0010ffb2\U0010ff80"),
        ("\U0010ff00".encode(), "\U0010fff4\U0010ff8f\U0010ffbc\U0010ff80"),
        ("\U0010feff".encode(), "\U0010feff"),
    ],
    ids=["valid", "nul", "cut short", "surrogate", "genuine escape", "just below the escapes"],
)
def test_free_bytes_become_text_without_loss(raw, text):
    assert lossless(raw) == text
