"""StellarIndex's lake has no hashes, so only decoding can show that a stored result is damaged."""

from base64 import b64decode, b64encode

from fixtures.chain import Chain
from fixtures.damage import drop
from fixtures.deployment import deploy
from fixtures.folders import write_served, write_stellarindex_lake
from fixtures.operations import Atom, Trade
from stellar_completeness.runs.runner import verify

LEDGER = 64_000_000
ATOM_COUNT = slice(12, 16)


def test_11_an_offers_atom_count_is_zeroed_and_its_trade_is_not_served(tmp_path):
    chain = Chain(first=LEDGER)
    chain.close(Trade([Atom(5, 7)]))
    deployment = deploy(chain)
    (row,) = deployment.lake["operation_results"].rows
    result = bytearray(b64decode(row["result_xdr"]))
    assert int.from_bytes(result[ATOM_COUNT]) == 1
    result[ATOM_COUNT] = bytes(4)
    row["result_xdr"] = b64encode(result).decode()
    drop(deployment, *deployment.rows("sdex"))

    settings = {
        "lake": write_stellarindex_lake(deployment, tmp_path / "lake"),
        "served": write_served(deployment, tmp_path / "served", "parquet"),
        "sources": ["sdex"],
        "from_ledger": LEDGER,
        "to_ledger": LEDGER,
    }
    verdict = verify(settings, tmp_path / "work")

    assert [(found["kind"], found["first_ledger"]) for found in verdict.findings] == [("undecodable", LEDGER)]
    assert not verdict.passes
