"""A small indexer. Each of its tables has the style of a public Stellar indexer's."""

from base64 import b64encode
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from stellar_sdk import StrKey

from drafting.chain_reader import account, asset, javascript, plain
from drafting.stores import Json, Wide

USDC = "CCW67TSZV3SSS2HXMBQ5JFGCKJNXKZM7UQUWUZPUTHXSTZLEO7SJMI75"
ROUTER = "CBQDHNBFBZYE4MKPWBSJOPIYLW4SFSXAXUTSXJN76GNKYVYPCKWC6QUK"
PHOENIX_POOL = "CBHCRSVX3ZZ7EGTSYMKPEFGZNWRVCSESQR3UABET4MIW52N4EVU6BIZX"
VAULT = "CCA2ZJP5BVRXYTQH4FAGHCAUMRYCXVC4CRYC2NXHWMR7TIVX36U7F5HR"
ORACLE = "CA526Y2NQWGWVVQ7RFFPGAZMU66PSYJ3UC2MTVAV4ZU7OM5BOPHDXUSG"
STYLES = {}


@dataclass(frozen=True)
class Style:
    rows: object
    source: str
    changed: str  # a column to damage
    unrelated: tuple  # the columns that do not come from the chain, or that no decoder gives


def style(name, source, changed, unrelated=()):
    def register(rows):
        STYLES[name] = Style(rows, source, changed, tuple(unrelated))

    return register


def units(stroops):
    return Decimal(stroops).scaleb(-7)


def written_at(ledger, number):
    return ledger.time + timedelta(seconds=2, milliseconds=number % 997)


def asset_type(code):
    return f"credit_alphanum{4 if len(code) <= 4 else 12}" if code else "native"


def amount_of(event):
    moved = plain(event.data)
    return moved["amount"] if isinstance(moved, dict) else moved


@style("events", "contract_events", "topic2", ["event_data"])
def stellar_rpc(chain):
    """Every event, in bytes. Only the id holds the ledger."""
    for event in chain.events:
        topics = [topic.to_xdr_bytes() for topic in event.topics] + [None] * 4
        yield {
            **{"id": event.id, "contract_id": event.key, "event_type": event.whole.type.value},
            "event_data": b"\0\0\0\1" + event.whole.to_xdr_bytes(),
            **{"ledger_close_time": event.ledger.second, "transaction_hash": event.tx.hash},
            **{f"topic{number + 1}": topics[number] for number in range(4)},
        }


@style("SorobanEvent", "contract_events", "data", ["id", "createdAt"])
def prisma_poller(chain):
    """A few contracts' events, as the JavaScript SDK's JSON."""
    watched = (event for event in chain.events if event.contract in (ROUTER, PHOENIX_POOL, VAULT, ORACLE))
    for number, event in enumerate(watched, 1):
        yield {
            **{"id": number, "txHash": event.tx.hash.hex(), "contractId": event.contract},
            **{"ledger": event.ledger.sequence, "topicSignature": event.name},
            **{"topics": Json([*map(javascript, event.topics)]), "data": Json(javascript(event.data))},
            "createdAt": written_at(event.ledger, number),
        }


@style("json_events", "contract_events", "value_json")
def get_events_as_json(chain):
    """What `getEvents` gives with `xdrFormat: json`, which is SEP-51."""
    for event in (event for event in chain.events if event.contract in (USDC, ROUTER)):
        yield {
            **{
                "paging_token": event.id,
                "type": "contract",
                "ledger_closed_at": f"{event.ledger.time:%FT%TZ}",
            },
            **{"contract_id": event.contract, "tx_hash": event.tx.hash.hex()},
            "topic_json": Json([topic.to_json_dict() for topic in event.topics]),
            "value_json": Json(event.data.to_json_dict()),
        }


@style("transactions", "transactions", "fee_charged", ["ingested_at"])
def wallet_backend_transactions(chain):
    for tx in chain.transactions:
        yield {
            **{"hash": tx.hash, "to_id": tx.id, "result_xdr": tx.result.to_xdr_bytes()},
            **{
                "fee_charged": tx.result.fee_charged.int64,
                "status": "SUCCESS" if tx.is_successful else "FAILED",
            },
            **{"ledger_number": tx.ledger.sequence, "ledger_created_at": tx.ledger.time},
            "ingested_at": written_at(tx.ledger, tx.number),
        }


@style("operations", "operations", "source_account")
def wallet_backend_operations(chain):
    """Of successful transactions only."""
    for op in (op for op in chain.operations if op.outcome):
        yield {
            **{"id": op.id, "tx_hash": op.tx.hash.hex(), "operation_type": op.body.type.name},
            "source_account": b"\x30" + StrKey.decode_ed25519_public_key(op.account),
            "ledger_created_at": op.ledger.time,
        }


@style("transfers", "token_transfers", "value")
def subquery_transfers(chain):
    for event in (event for event in chain.events if (event.contract, event.name) == (USDC, "transfer")):
        yield {
            **{"id": event.id, "ledger": event.ledger.sequence, "date": event.ledger.time, "contract": USDC},
            **{
                "from_id": plain(event.topics[1]),
                "to_id": plain(event.topics[2]),
                "value": Wide(amount_of(event)),
            },
        }


@style("payments", "payments", "amount")
def horizon_payment_stream(chain):
    for op, receiver, (code, issuer), amount in chain.payments():
        yield {
            **{"paging_token": str(op.id), "type": op.body.type.name.lower()},
            **{"transaction_hash": op.tx.hash.hex(), "from": op.account, "to": receiver},
            **{"asset_type": asset_type(code), "asset_code": code, "asset_issuer": issuer},
            "amount": f"{units(amount):.7f}",
        }


@style("deposits", "payments", "amount", ["user_id"])
def exchange_deposits(chain):
    """What one account received from others. Only a time in milliseconds tells the ledger."""
    payments = [it for it in chain.payments() if it[0].body.payment_op]
    ((wallet, _),) = Counter(receiver for op, receiver, *_ in payments if receiver != op.account).most_common(
        1
    )
    for number, (op, receiver, (code, _), amount) in enumerate(payments):
        if receiver == wallet:
            yield {
                **{"user_id": 1000 + number % 7, "tx_hash": op.tx.hash.hex().upper(), "sender": op.account},
                **{
                    "currency": code or "XLM",
                    "amount": units(amount),
                    "received_at": op.ledger.second * 1000,
                },
            }


@style("trades", "sdex", "counter_amount", ["price"])
def horizon_api_trades(chain):
    for op, order, atom in chain.trades():
        sold, bought = atom.amount_sold.int64, atom.amount_bought.int64
        if sold and bought:
            yield {
                **{"id": f"{op.id}-{order}", "ledger_close_time": op.ledger.time},
                "trade_type": "liquidity_pool" if hasattr(atom, "liquidity_pool_id") else "orderbook",
                "base_asset": ":".join(filter(None, asset(atom.asset_sold))) or "native",
                "counter_asset": ":".join(filter(None, asset(atom.asset_bought))) or "native",
                **{"base_amount": sold / 10**7, "counter_amount": bought / 10**7, "price": bought / sold},
                "counter_account": op.account,
            }


@style("ledgers", "ledgers", "fee_pool")
def warehouse_ledgers(chain):
    for ledger in chain.ledgers:
        header = ledger.header
        yield {
            **{"sequence": ledger.sequence, "close_time": ledger.time, "hash": ledger.entry.hash.hash.hex()},
            **{
                "previous_ledger_hash": header.previous_ledger_hash.hash.hex(),
                "base_fee": header.base_fee.uint32,
            },
            **{"fee_pool": header.fee_pool.int64, "total_coins": header.total_coins.int64},
            "successful_transaction_count": sum(tx.is_successful for tx in ledger.transactions),
        }


@style("pair_swaps", "contract_events", "amount0In")
def soroswap_swaps(chain):
    """Keys of one event's Map."""
    for event in chain.events:
        if [*map(plain, event.topics)] == ["SoroswapPair", "swap"]:
            swap = plain(event.data)
            yield {
                **{"pair": event.contract, "block_height": event.ledger.sequence, "trader": swap["to"]},
                **{"amount0In": Wide(swap["amount_0_in"]), "amount1Out": Wide(swap["amount_1_out"])},
            }


@style("amm_swaps", "aquarius", "amount_out")
def aquarius_swaps(chain):
    for event in (event for event in chain.events if event.name == "trade"):
        amounts = plain(event.data)
        yield {
            **{
                "id": f"{event.tx.hash.hex()}:{event.index}",
                "ledger": event.ledger.sequence,
                "pool": event.contract,
            },
            **{"token_in": plain(event.topics[1]), "token_out": plain(event.topics[2])},
            **{"amount_in": str(amounts[0]), "amount_out": str(amounts[1])},
        }


@style("goldsky_transactions", "transactions", "max_fee", ["event_count", "ledger_hash", "_gs_op"])
def goldsky_transactions(chain):
    for tx in chain.transactions:
        bump, memo, cond = tx.envelope.fee_bump, tx.body.memo, tx.body.cond
        bounds = cond.time_bounds or (cond.v2 and cond.v2.time_bounds)
        yield {
            **{"transaction_hash": tx.hash.hex(), "account": tx.account, "max_fee": tx.body.fee.uint32},
            **{"account_sequence": tx.body.seq_num.sequence_number.int64, "successful": tx.is_successful},
            **{
                "fee_account": bump and account(bump.tx.fee_source),
                "new_max_fee": bump and bump.tx.fee.int64,
            },
            "memo_type": memo.type.name.removeprefix("MEMO_").lower(),
            "memo": memo.text.decode()
            if memo.text
            else str(memo.id.uint64)
            if memo.id
            else memo.hash and memo.hash.hash.hex(),
            "time_bounds_lower": bounds and bounds.min_time.time_point.uint64,
            **{
                "operation_count": len(tx.body.operations),
                "transaction_result_code": tx.result.result.code.name,
            },
            "event_count": sum(len(op.events) for op in tx.step.tx_apply_processing.v4.operations),
            **{"ledger_sequence": tx.ledger.sequence, "ledger_hash": tx.ledger.entry.hash.hash.hex()},
            **{"ledger_closed_at": tx.ledger.time, "_gs_op": "i"},
        }


@style("goldsky_transfers", "contract_events", "amount", ["id.3", "asset_code", "transaction_account"])
def goldsky_transfers(chain):
    for event in chain.events:
        if event.name in ("burn", "clawback", "fee", "mint", "transfer"):
            parties = [plain(topic) for topic in event.topics[1:] if topic.address] + [None]
            name = plain(event.topics[-1]) if event.topics[-1].str else None
            yield {
                "id": f"{event.ledger.sequence}-{event.tx.hash.hex()}-{event.id[-4:]}",
                **{
                    "transfer_type": event.name,
                    "sender": parties[0],
                    "recipient": parties[1],
                    "asset_raw": name,
                },
                "asset_code": name and name.partition(":")[0].replace("native", "XLM"),
                **{"amount": Wide(amount_of(event)), "contract_id": event.contract},
                "topics": Json([topic.to_json_dict() for topic in event.topics]),
                **{"data": Json(event.data.to_json_dict()), "transaction_hash": event.tx.hash.hex()},
                **{"transaction_account": event.tx.account, "transaction_successful": event.tx.is_successful},
                **{"transaction_index": event.tx.number - 1, "ledger_sequence": event.ledger.sequence},
            }


@style("event_payloads", "contract_events", "payload", ["id"])
def whole_responses(chain):
    """Each event as RPC answered, in one column."""
    for number, event in enumerate(
        event for event in chain.events if event.contract in (ROUTER, PHOENIX_POOL)
    ):
        answer = {"id": event.id, "ledger": event.ledger.sequence, "txHash": event.tx.hash.hex()}
        answer |= {"topic": [topic.to_xdr() for topic in event.topics], "value": event.data.to_xdr()}
        yield {"id": number, "contract_id": event.contract, "event_type": event.name, "payload": Json(answer)}


@style("burns", "contract_events", "amount")
def zephyr_burns(chain):
    """Values as the bytes of their XDR, and a time in seconds."""
    for event in (
        event for event in chain.events if event.name == "burn" and event.contract.startswith("CB23")
    ):
        yield {
            **{"tx hash": b64encode(event.tx.hash).decode(), "timestamp": event.ledger.second},
            **{"holder": event.topics[1].to_xdr_bytes(), "amount": event.data.to_xdr_bytes()},
        }


@style("dex_swaps", "aquarius", "amount_in")
def swaps_of_two_protocols(chain):
    for event in chain.events:
        if event.name == "trade":
            protocol, (sold, bought, _) = "aquarius", plain(event.data)
        elif [*map(plain, event.topics)] == ["SoroswapPair", "swap"]:
            protocol, swap = "soroswap", plain(event.data)
            sold, bought = (swap[f"amount_0_{way}"] + swap[f"amount_1_{way}"] for way in ("in", "out"))
        else:
            continue
        yield {
            **{"protocol": protocol, "pool": event.contract, "tx": f"0x{event.tx.hash.hex()}"},
            **{
                "amount_in": units(sold),
                "amount_out": units(bought),
                "block_time": event.ledger.second * 10**6,
            },
        }


@style("wallet_history", "payments", "asset", ["direction", "counterparty"])
def wallet_history(chain):
    """One account's payments, in and out."""
    payments = [it for it in chain.payments() if it[0].account != it[1]]
    senders, receivers = Counter(it[0].account for it in payments), Counter(it[1] for it in payments)
    ((wallet, _),) = (senders & receivers).most_common(1)
    for event in (event for event in chain.events if event.name == "transfer"):
        _, sender, receiver, name, *_ = *map(plain, event.topics), None
        if wallet in (sender, receiver):
            yield {
                **{
                    "operation": event.tx.id + event.op_index + 1,
                    "direction": "in" if receiver == wallet else "out",
                },
                **{"counterparty": sender if receiver == wallet else receiver},
                **{"asset": name.replace("native", "XLM"), "amount": amount_of(event) / 10**7},
            }


@style("offers", "operations", "amount", ["price"])
def offer_operations(chain):
    for op in (op for op in chain.operations if op.outcome):
        if offer := op.body.manage_sell_offer_op:
            yield {
                **{"date": f"{op.ledger.time:%Y-%m-%d %H:%M:%S}", "seller": op.account, "op": op.index + 1},
                **{"selling": asset(offer.selling)[0] or "XLM", "buying": asset(offer.buying)[0] or "XLM"},
                **{"amount": units(offer.amount.int64), "offer_id": offer.offer_id.int64},
                **{"price_n": offer.price.n.int32, "price_d": offer.price.d.int32},
                "price": offer.price.n.int32 / offer.price.d.int32,
            }
