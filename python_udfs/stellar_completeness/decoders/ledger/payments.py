"""The `payments` source: what the operations of successful transactions deliver."""

from functools import cache

import numpy as np
import pyarrow as pa

from stellar_completeness.chain.assets import NATIVE
from stellar_completeness.decoders.ledger import cells
from stellar_completeness.decoders.ledger.applied import (
    ASSETS_DELIVERED,
    ASSETS_SENT,
    DESTINATIONS,
    TYPES,
    Operations,
    Transactions,
    memo_columns,
)
from stellar_completeness.decoders.ledger.cells import address, first_of, muxed_address, unsigned
from stellar_completeness.decoders.ledger.movements import BURN, MINT, TRANSFER, Movements
from stellar_completeness.decoders.ledger.rows import Makers, assemble, row_type
from stellar_completeness.decoders.ledger.values import ABSENT, Values, note, offsets_of, places
from stellar_completeness.decoders.protocols.ledger import PAYMENT
from stellar_completeness.xdr.buffers import Flags, bytes_view, number_array

_ROW = row_type(PAYMENT)
_STATED_AMOUNTS = "createAccountOp.startingBalance paymentOp.amount pathPaymentStrictReceiveOp.destAmount"
_NEWEST_TYPE = TYPES["restore_footprint"]
_NEWER_TYPE = (
    "The transaction has an operation that is newer than this decoder. Upgrade stellar-completeness."
)
_OTHER_RESULT = "The transaction succeeded, but has a payment whose result is not its success."


def decode_payments(
    columns: pa.Array,
    passphrase: pa.Array,
    envelope_xdr: pa.Array,
    result_xdr: pa.Array,
    events_xdr: pa.Array,
) -> pa.Array:
    """A mint is a payment from the issuer and a burn is one to the issuer, as they are outside contracts.

    So the parties are the same whether or not backfill has rewritten the issuer's transfers.
    """
    transactions = Transactions(envelope_xdr, result_xdr)
    operations = Operations(transactions)
    moved = Movements(operations, passphrase, events_xdr)
    payouts = operations.effects["inflationResult.payouts"].items()
    destinations = operations.bodies[DESTINATIONS].where(operations.is_successful)
    _check_results(operations, destinations.is_present)

    # A row is an operation with a destination, a payout or a movement. `paying` is its operation.
    offsets = offsets_of(destinations.is_present + payouts.counts + np.diff(moved.offsets))
    paying, items = places(offsets)
    inputs = operations.owners[paying]
    direct = np.where(destinations.is_present[paying], paying, ABSENT)
    payout, movement = (
        np.where(items < np.diff(starts)[paying], starts[paying] + items, ABSENT)
        for starts in (payouts.offsets, moved.offsets)
    )
    bodies, paid = operations.bodies.take(direct), payouts.values.take(payout)
    receivers = destinations.take(direct)
    senders = cache(lambda: operations.sources().take(direct))

    def of_calls(column: pa.Array) -> pa.Array:
        return column.take(number_array(movement, movement >= 0))

    def party(classic: Values, in_calls: Values, kind_with_issuer: int) -> pa.Array:
        issuers = moved.assets["alphaNum4.issuer alphaNum12.issuer"].where(moved.kinds == kind_with_issuer)
        return first_of(address(classic), of_calls(first_of(address(in_calls), address(issuers))))

    def asset_columns(name: str, paths: str) -> Makers:
        native = Values(bytes_view(NATIVE), "Asset", np.zeros_like(paying))
        return cells.asset_columns(
            name, lambda: bodies[paths], lambda: moved.assets.take(movement), lambda: native
        )

    @cache
    def amounts() -> pa.Array:
        classic = (
            cells.signed(bodies[_STATED_AMOUNTS]),
            cells.signed(operations.delivered().take(direct) | paid["amount"]),
        )
        return first_of(*classic, cells.signed(moved.amounts.take(movement)))

    def transfers_before() -> pa.Array:
        counted = offsets_of(moved.kinds == TRANSFER).astype(np.int64)
        return of_calls(number_array(counted[:-1] - counted[moved.offsets[places(moved.offsets)[0]]]))

    makers: Makers = {
        "op_index": lambda: number_array(operations.indexes[paying]),
        "event_index": lambda: of_calls(number_array(moved.event_indexes)),
        "item_index": lambda: number_array(items),
        "operation_type": lambda: cells.named("OperationType")(operations.bodies.take(paying)),
        "event_type": lambda: of_calls(moved.types()),
        "operation_source": lambda: address(operations.sources().take(paying)),
        "from_address": lambda: party(senders(), moved.senders, MINT),
        "from_muxed": lambda: first_of(muxed_address(senders()), of_calls(muxed_address(moved.senders))),
        "from_muxed_id": lambda: first_of(
            unsigned(cells.muxed_id_of(senders())), of_calls(unsigned(cells.muxed_id_of(moved.senders)))
        ),
        "to_address": lambda: first_of(party(receivers, moved.receivers, BURN), address(paid["destination"])),
        "to_muxed": lambda: first_of(
            muxed_address(receivers), of_calls(muxed_address(moved.receivers, moved.muxed_ids))
        ),
        "to_muxed_id": lambda: first_of(
            unsigned(cells.muxed_id_of(receivers)), of_calls(moved.muxed_id_texts())
        ),
        **asset_columns("asset", ASSETS_DELIVERED),
        "amount": amounts,
        **asset_columns("source_asset", f"{ASSETS_SENT} paymentOp.asset"),
        "source_amount": lambda: first_of(operations.spent().take(paying).cast(pa.string()), amounts()),
        **memo_columns(lambda: transactions.field("memo").take(inputs)),
        "inner_hash": lambda: cells.hexadecimal(transactions.inner_hashes().take(inputs)),
        "transfers_before": transfers_before,
    }
    return assemble(_ROW, columns, makers, offsets[operations.offsets], transactions.problems)


def _check_results(operations: Operations, has_destination: Flags) -> None:
    problems, types, effects = operations.transactions.problems, operations.bodies.tags, operations.effects
    note(problems, operations.owners[operations.is_successful & (types > _NEWEST_TYPE)], _NEWER_TYPE)
    may_pay = has_destination | (operations.is_successful & (types == TYPES["inflation"]))
    is_success = effects.is_present & (effects.tags == types) & (effects.arms("Int32").tags == 0)
    note(problems, operations.owners[may_pay & ~is_success], _OTHER_RESULT)
