"""Claim atoms among stellar-sdk's objects."""

from collections.abc import Iterator
from typing import Any


def trades(result: Any) -> Iterator[Any]:
    """The atoms of one successful OperationResult that moved something."""
    outcome = result.tr
    offer = outcome.manage_sell_offer_result or outcome.manage_buy_offer_result
    offer = offer or outcome.create_passive_sell_offer_result
    path = outcome.path_payment_strict_send_result or outcome.path_payment_strict_receive_result
    for claim in offer.success.offers_claimed if offer else path.success.offers if path else []:
        atom = claim.order_book or claim.liquidity_pool or claim.v0
        if atom.amount_sold.int64 or atom.amount_bought.int64:
            yield atom
