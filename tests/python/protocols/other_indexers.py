"""The tables that Horizon and Hubble would hold for a generated chain."""

import json
from datetime import UTC, datetime
from fractions import Fraction

from fixtures.operations import Trade
from fixtures.tables import Table

OFFER_ID = 7  # of every generated offer
TYPES = {bool: "boolean", int: "bigint", float: "double precision", str: "text", datetime: "timestamp"}


def operation_id(ledger, tx_index, op_index):
    return ledger.sequence << 32 | (tx_index + 1) << 12 | op_index + 1


def trades(chain):
    """Each atom that moved anything, with its taker and the columns that both indexers share."""
    for ledger in chain.ledgers:
        for tx_index, applied in enumerate(ledger.transactions):
            for op_index, operation in enumerate(applied.tx.operations if applied.tx.is_successful else ()):
                for order, atom in enumerate(operation.atoms if isinstance(operation, Trade) else ()):
                    shared = {
                        "history_operation_id": operation_id(ledger, tx_index, op_index),
                        "order": order,
                        "ledger_closed_at": datetime.fromtimestamp(ledger.close_time, UTC),
                        "trade_type": 2 if atom.kind == "liquidity_pool" else 1,
                    }
                    if atom.amount_sold or atom.amount_bought:
                        yield atom, applied.tx.actor(operation), shared


def asset_columns(text):
    code, _, issuer = ("" if text == "native" else text).partition("-")
    kind = f"credit_alphanum{4 if len(code) <= 4 else 12}" if code else "native"
    return {"asset_type": kind, "asset_code": code, "asset_issuer": issuer}


def horizon_tables(chain):
    assets, accounts, pools, rows = {}, {}, {}, []

    def id_in(known, value):
        return known.setdefault(value, len(known) + 1)

    for atom, taker, shared in trades(chain):
        is_pool = atom.kind == "liquidity_pool"
        seller = {
            "asset_id": id_in(assets, atom.sold),
            "amount": atom.amount_sold,
            "account_id": None if is_pool else id_in(accounts, atom.maker),
            "liquidity_pool_id": id_in(pools, atom.maker) if is_pool else None,
            "offer_id": None if is_pool else OFFER_ID,
        }
        buyer = {
            "asset_id": id_in(assets, atom.bought),
            "amount": atom.amount_bought,
            "account_id": id_in(accounts, taker),
            "liquidity_pool_id": None,
            "offer_id": 1 << 62 | shared["history_operation_id"],
        }
        base, counter = sorted((seller, buyer), key=lambda side: side["asset_id"])
        sides = _prefixed("base", base) | _prefixed("counter", counter)
        rows.append(shared | sides | {"base_is_seller": base is seller})
    return {
        "history_trades": _table(rows),
        "history_assets": _table([{"id": number, **asset_columns(text)} for text, number in assets.items()]),
        "history_accounts": _table([{"id": number, "address": text} for text, number in accounts.items()]),
        "history_liquidity_pools": _table(
            [{"id": number, "liquidity_pool_id": text} for text, number in pools.items()]
        ),
    }


def hubble_tables(chain):
    return {
        "history_trades": _table([_hubble_trade(*trade) for trade in trades(chain)]),
        "history_contract_events": _table(
            [row for ledger in chain.ledgers for row in _hubble_events(ledger)]
        ),
    }


def _hubble_trade(atom, taker, shared):
    is_pool = atom.kind == "liquidity_pool"
    seller = asset_columns(atom.sold) | {
        "amount": float(Fraction(atom.amount_sold, 10**7)),
        "account_address": "" if is_pool else atom.maker,
        "liquidity_pool_id": atom.maker if is_pool else None,
        "offer_id": None if is_pool else OFFER_ID,
    }
    buyer = asset_columns(atom.bought) | {
        "amount": float(Fraction(atom.amount_bought, 10**7)),
        "account_address": taker,
        "offer_id": 1 << 62 | shared["history_operation_id"],
    }
    return shared | _prefixed("selling", seller) | _prefixed("buying", buyer)


def _hubble_events(ledger):
    """Every event of every contract, and a diagnostic copy of it that belongs to no operation."""
    for tx_index, applied in enumerate(ledger.transactions):
        for op_index, events in enumerate(applied.events):
            for event in events:
                row = {
                    "ledger_sequence": ledger.sequence,
                    "closed_at": datetime.fromtimestamp(ledger.close_time, UTC),
                    "transaction_hash": applied.hash,
                    "contract_id": event.contract,
                    "type": event.type.value,
                    "topics": json.dumps([topic.to_xdr() for topic in event.topics]),
                    "data": json.dumps(event.data.to_xdr()),
                }
                yield row | {"operation_id": operation_id(ledger, tx_index, op_index)}
                yield row | {"operation_id": None}


def _prefixed(prefix, values):
    return {f"{prefix}_{name}": value for name, value in values.items()}


def _table(rows):
    """A column that holds only nulls is an id."""
    seen = {name: TYPES[type(value)] for row in rows for name, value in row.items() if value is not None}
    return Table(dict.fromkeys(rows[0], "bigint") | seen, (next(iter(seen)),), rows)
