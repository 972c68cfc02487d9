"""No event of a released version of a protocol's contracts may pin its source."""

from stellar_sdk import xdr

from faults.running import judge
from faults.stage import FIRST
from fixtures.chain import PUBNET, Chain
from fixtures.lake_rows import load_ledgers
from fixtures.operations import Event, emit
from fixtures.values import contract, symbol, vec
from protocols.cases import ALL_CASES

UPGRADE = [symbol("executable_update"), vec(symbol("Wasm")), vec(symbol("Wasm"))]


def test_75_every_event_of_every_version_and_an_upgrade_are_recognised(tmp_path):
    """The rows that each gives are tested beside its case."""
    chain, cases = (
        Chain(FIRST),
        [case for case in ALL_CASES if case.events and case.source != "token_transfers"],
    )
    owners = {(case.source, case.role): contract(f"{case.source} {case.role}") for case in cases}
    chain.close(*(emit(*(Event(owners[it.source, it.role], *event) for event in it.events)) for it in cases))
    chain.close(
        *(emit(Event(it, UPGRADE, vec(), type=xdr.ContractEventType.SYSTEM)) for it in owners.values())
    )
    lines = [f"{source},{role},{owner}" for (source, role), owner in owners.items()]
    (registry := tmp_path / "registry.csv").write_text("\n".join(["source,role,contract_id", *lines]))

    lake, sources = load_ledgers(chain.ledgers, tmp_path / "lake", PUBNET), sorted({it for it, _ in owners})
    outcome = judge(tmp_path / "work", lake=lake, registry=registry, source=sources, from_=FIRST)
    assert [row["detail"] for row in outcome.findings] == []
    assert (outcome.status, len(cases) > 100) == (0, True), outcome.error
