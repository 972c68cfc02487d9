"""The places in ledger meta that the loader reads, and the number by which the walker notes each."""

from functools import cache

from stellar_completeness.xdr.envelopes import SIGNED_PARTS
from stellar_completeness.xdr.program import Program, compile_program

(
    HEADER,
    SEQUENCE,
    ENVELOPE,
    SIGNED_PART,
    OPERATIONS,
    RESULT_PAIR,
    AMOUNT_SOLD,
    CALL_RESULT,
    META,
    OPERATION_META,
    STATE_BEFORE,
    STATE_AFTER,
    DATA_KEY,
    DATA_VALUE,
    EVENT_CONTRACT,
    TOPIC,
    EVENT_DATA,
    RETURN_VALUE,
    FEE_EVENTS,
) = range(19)

_EVENT_LISTS = ("SorobanTransactionMeta.events", "OperationMetaV2.events", "TransactionEvent.event")

_PLACES = {
    HEADER: ["LedgerHeader"],
    SEQUENCE: ["LedgerHeader.ledgerSeq"],
    ENVELOPE: ["TransactionEnvelope"],
    SIGNED_PART: [SIGNED_PARTS],
    OPERATIONS: ["TransactionV0.operations", "Transaction.operations"],
    RESULT_PAIR: ["TransactionResultPair"],
    AMOUNT_SOLD: [
        f"{atom}.amountSold" for atom in ("ClaimOfferAtomV0", "ClaimOfferAtom", "ClaimLiquidityAtom")
    ],
    CALL_RESULT: ["InvokeHostFunctionResult"],
    META: ["TransactionMeta"],
    OPERATION_META: ["OperationMeta", "OperationMetaV2"],
    STATE_BEFORE: [f"LedgerEntryChange.{arm}/ContractDataEntry.contract" for arm in ("state", "restored")],
    STATE_AFTER: [f"LedgerEntryChange.{arm}/ContractDataEntry.contract" for arm in ("created", "updated")],
    DATA_KEY: ["ContractDataEntry.key"],
    DATA_VALUE: ["ContractDataEntry.val"],
    EVENT_CONTRACT: [f"{events}/ContractEvent.contractID" for events in _EVENT_LISTS],
    TOPIC: [f"{events}/ContractEventV0.topics[]" for events in _EVENT_LISTS],
    EVENT_DATA: [f"{events}/ContractEventV0.data" for events in _EVENT_LISTS],
    RETURN_VALUE: ["SorobanTransactionMeta.returnValue", "SorobanTransactionMetaV2.returnValue/SCVal"],
    FEE_EVENTS: ["TransactionMetaV4.events"],
}


@cache
def ledger_program() -> Program:
    return compile_program(
        "LedgerCloseMeta", tuple(" ".join(places) for _, places in sorted(_PLACES.items()))
    )
