from random import Random

import numpy as np
import pytest
from stellar_sdk import Address, Asset, Keypair, StrKey, scval, xdr

from oracles.random_xdr import generate, word
from stellar_completeness.xdr.buffers import bytes_view
from stellar_completeness.xdr.text import (
    CONTRACT,
    MAX_TEXT,
    read_strkey,
    write_address,
    write_asset,
    write_hex,
    write_integer,
)

ISSUER = Keypair.from_raw_ed25519_seed(bytes(32)).public_key


def written(writer, data, *arguments):
    """The text of a value that is not at the start of its buffer, appended to other text."""
    out = np.full(3 + max(MAX_TEXT, 2 * len(data)), ord("#"), np.uint8)
    text = out[: writer(bytes_view(b"junk" + data), 4, *arguments, out, 3)].tobytes().decode()
    assert text.startswith("###")
    return text[3:]


@pytest.mark.parametrize("bits", [32, 64, 128, 256])
@pytest.mark.parametrize("kind", ["int", "uint"])
def test_integers_are_exact_at_every_size(kind, bits):
    random = Random(bits)
    low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1)) if kind == "int" else (0, 2**bits)
    edges = [base**power + step for base in (2, 10) for power in range(257) for step in (-1, 0, 1)]
    sizes = [*edges, *(random.getrandbits(random.randint(1, bits)) for _ in range(300))]
    numbers = [number for size in sizes for number in (size, -size) if low <= number < high]
    for number in numbers:
        data = getattr(scval, f"to_{kind}{bits}")(number).to_xdr_bytes()[4:]
        assert written(write_integer, data, len(data), kind == "int") == str(number)


def test_every_kind_of_address_has_the_strkey_that_the_sdk_gives():
    random = Random(1)
    addresses = [xdr.SCAddress.from_xdr_bytes(generate(random, "SCAddress")) for _ in range(300)]
    assert {address.type for address in addresses} == set(xdr.SCAddressType)
    for address in addresses:
        assert written(write_address, address.to_xdr_bytes()) == Address.from_xdr_sc_address(address).address


def test_assets_are_native_or_code_and_issuer():
    codes = ["A", "USDC", "yUSDC", "ABCDEFGHIJ12"]
    assets = [Asset.native(), *(Asset(code, ISSUER) for code in codes)]
    expected = ["native", *(f"{code}-{ISSUER}" for code in codes)]
    assert [written(write_asset, asset.to_xdr_object().to_xdr_bytes()) for asset in assets] == expected


@pytest.mark.parametrize(
    ("code", "text"),
    [(b"A\0B\0", r"A\x00B"), (b"\\x\0\0", r"\x5cx"), (b"\xff" * 12, r"\xff" * 12), (bytes(4), "")],
)
def test_an_asset_code_that_is_not_printable_is_escaped(code, text):
    data = (
        word(1 if len(code) == 4 else 2)
        + code
        + Keypair.from_public_key(ISSUER).xdr_account_id().to_xdr_bytes()
    )
    assert written(write_asset, data) == f"{text}-{ISSUER}"


def test_bytes_are_lower_case_hex():
    values = [b"", bytes(range(256))]
    assert [written(write_hex, value, len(value)) for value in values] == [value.hex() for value in values]


def test_a_strkey_is_read_only_in_its_one_spelling():
    def read(text):
        data, out = bytes_view(text.encode()), np.zeros(32, np.uint8)
        return out.tobytes() if read_strkey(CONTRACT, data, 0, len(data), out, 0) else None

    for key in (bytes(32), b"\xff" * 32, bytes(range(32))):
        text = StrKey.encode_contract(key)
        assert read(text) == key
        wrong = [text[:at] + "AB"[text[at] == "A"] + text[at + 1 :] for at in range(56)]
        wrong += [text.lower(), text[:-1], f"{text}A", "", "é" * 28, StrKey.encode_ed25519_public_key(key)]
        assert {read(text) for text in wrong} == {None}
