from random import Random

import pyarrow as pa
import pytest
from stellar_sdk import Address, Asset, Keypair, scval, xdr

from oracles.random_xdr import generate, word
from stellar_completeness.xdr.columns import render

ISSUER = Keypair.from_raw_ed25519_seed(bytes(32)).public_key


def rendered(type_name, values):
    texts = render(pa.array([value.to_xdr_bytes() for value in values]), type_name)
    texts.validate(full=True)
    return texts.to_pylist()


@pytest.mark.parametrize("bits", [32, 64, 128, 256])
@pytest.mark.parametrize("kind", ["int", "uint"])
def test_integers_are_exact_at_every_size(kind, bits):
    random = Random(bits)
    low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1)) if kind == "int" else (0, 2**bits)
    edges = [base**power + step for base in (2, 10) for power in range(257) for step in (-1, 0, 1)]
    sizes = [*edges, *(random.getrandbits(random.randint(1, bits)) for _ in range(300))]
    numbers = [number for size in sizes for number in (size, -size) if low <= number < high]
    assert rendered("SCVal", map(getattr(scval, f"to_{kind}{bits}"), numbers)) == [*map(str, numbers)]


def test_every_kind_of_address_has_the_strkey_that_the_sdk_gives():
    random = Random(1)
    addresses = [xdr.SCAddress.from_xdr_bytes(generate(random, "SCAddress")) for _ in range(300)]
    assert {address.type for address in addresses} == set(xdr.SCAddressType)
    assert rendered("SCAddress", addresses) == [Address.from_xdr_sc_address(one).address for one in addresses]


def test_assets_are_native_or_code_and_issuer():
    codes = ["A", "USDC", "yUSDC", "ABCDEFGHIJ12"]
    assets = [Asset.native(), *(Asset(code, ISSUER) for code in codes)]
    expected = ["native", *(f"{code}-{ISSUER}" for code in codes)]
    assert rendered("Asset", [asset.to_xdr_object() for asset in assets]) == expected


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
    assert render(pa.array([data]), "Asset").to_pylist() == [f"{text}-{ISSUER}"]


def test_bytes_are_lower_case_hex():
    values = [b"", bytes(range(256))]
    assert rendered("SCVal", map(scval.to_bytes, values)) == [value.hex() for value in values]


def test_other_values_and_bad_or_null_rows_have_no_text():
    seven = scval.to_uint32(7)
    rows = [b"", scval.to_vec([seven]).to_xdr_bytes(), b"junk", None, seven.to_xdr_bytes()]
    assert render(pa.array(rows)[1:], "SCVal").to_pylist() == [None, None, None, "7"]
