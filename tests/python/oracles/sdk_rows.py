"""The rows of the ledger's own sources, worked out from stellar-sdk's objects.

Each function takes a LedgerCloseMeta and the network's passphrase, and gives dicts with no null cells. A row
has its source's columns, and those that say where it is. `integer` columns and arrays are text.
"""

import json
import re
from base64 import b32encode, b64encode
from binascii import crc_hqx
from datetime import datetime, timedelta
from hashlib import sha256
from itertools import takewhile
from typing import NamedTuple

from stellar_sdk import Asset, StrKey, scval, xdr

from oracles.sdk_lake import _envelopes, _hash, claim_atoms, inner_transaction, operation_results

ACCOUNT_FLAGS = {1: "auth_required", 2: "auth_revocable", 4: "auth_immutable", 8: "auth_clawback_enabled"}
TRUST_FLAGS = {1: "authorized", 2: "authorized_to_maintain_liabilities", 4: "clawback_enabled"}
NATIVE = Asset.native().to_xdr_object()


class Applied(NamedTuple):
    """`events` are those of a successful call, and None for any other transaction."""

    place: dict
    envelope: xdr.TransactionEnvelope
    result: xdr.TransactionResult
    events: list | None

    @property
    def is_successful(self):
        return self.result.result.code.name in ("txSUCCESS", "txFEE_BUMP_INNER_SUCCESS")

    @property
    def tx(self):
        return inner_transaction(self.envelope)

    @property
    def source(self):
        if self.envelope.v0:
            return xdr.MuxedAccount(xdr.CryptoKeyType.KEY_TYPE_ED25519, self.tx.source_account_ed25519)
        return self.tx.source_account

    def operations(self):
        """Each operation's place, body, source and result."""
        results = operation_results(self.result) or [None] * len(self.tx.operations)
        for index, (operation, result) in enumerate(zip(self.tx.operations, results, strict=True)):
            yield (
                self.place | {"op_index": index},
                operation.body,
                operation.source_account or self.source,
                result,
            )


def header_of(meta):
    return (meta.v0 or meta.v1 or meta.v2).ledger_header.header


def applied_in(meta, passphrase):
    ledger = meta.v0 or meta.v1 or meta.v2
    envelopes = {_hash(envelope, passphrase): envelope for envelope in _envelopes(ledger.tx_set)}
    for index, step in enumerate(ledger.tx_processing):
        tx_hash, changes = step.result.transaction_hash.hash, step.tx_apply_processing
        place = _ledger_place(header_of(meta)) | {"tx_hash": tx_hash.hex(), "tx_index": index}
        applied = Applied(place, envelopes[tx_hash], step.result.result, None)
        if applied.is_successful and applied.tx.operations[0].body.invoke_host_function_op:
            holder = changes.v4.operations[0] if changes.v4 else changes.v3.soroban_meta
            applied = applied._replace(events=holder.events)
        yield applied


def ledgers(meta, passphrase):
    header, applied = header_of(meta), list(applied_in(meta, passphrase))
    value, succeeded = header.scp_value, [each for each in applied if each.is_successful]
    signed = (value.ext.signed_ms_value or value.ext).lc_value_signature
    row = {
        "ledger_hash": sha256(header.to_xdr_bytes()).hexdigest(),
        "previous_hash": header.previous_ledger_hash.hash.hex(),
        "tx_set_hash": value.tx_set_hash.hash.hex(),
        "result_set_hash": header.tx_set_result_hash.hash.hex(),
        "bucket_list_hash": header.bucket_list_hash.hash.hex(),
        "protocol_version": header.ledger_version.uint32,
        "inflation_sequence": header.inflation_seq.uint32,
        "id_pool": str(header.id_pool.uint64),
        **_numbers(header, "total_coins", "fee_pool", "base_fee", "base_reserve", "max_tx_set_size"),
        "node_id": signed and _strkey("G", signed.node_id.node_id.ed25519.uint256),
        "signature": signed and signed.signature.signature.hex(),
        "header_xdr": header.to_xdr(),
        "transaction_count": len(applied),
        "successful_transaction_count": len(succeeded),
        "failed_transaction_count": len(applied) - len(succeeded),
        "operation_count": sum(len(each.tx.operations) for each in applied),
        "successful_operation_count": sum(len(each.tx.operations) for each in succeeded),
    }
    return [_filled(_ledger_place(header) | row)]


def transactions(meta, passphrase):
    return [row for applied in applied_in(meta, passphrase) for row in transaction_rows(applied, passphrase)]


def operations(meta, passphrase):
    return [row for applied in applied_in(meta, passphrase) for row in operation_rows(applied, passphrase)]


def payments(meta, passphrase):
    return [row for applied in applied_in(meta, passphrase) for row in payment_rows(applied, passphrase)]


def sdex(meta, passphrase):
    return [
        place | {"operation_source": _account("", source)[""]} | row
        for applied in applied_in(meta, passphrase)
        if applied.is_successful
        for place, _, source, result in applied.operations()
        for row in trade_rows(result)
    ]


def transaction_rows(applied, passphrase):
    envelope, tx, outcome = applied.envelope, applied.tx, applied.result.result
    row = {
        **_account("account", applied.source),
        "sequence_number": _number(tx.seq_num),
        "max_fee": tx.fee.uint32,
        "fee_charged": applied.result.fee_charged.int64,
        "operation_count": len(tx.operations),
        "is_successful": applied.is_successful,
        "result_code": _code(outcome.code),
        "signatures": _signatures(envelope.v0 or envelope.v1 or envelope.fee_bump),
        **_memo(tx.memo),
        "envelope_xdr": envelope.to_xdr(),
        "result_xdr": applied.result.to_xdr(),
    }
    v2 = None if envelope.v0 else tx.cond.v2
    if bounds := (tx if envelope.v0 else v2 or tx.cond).time_bounds:
        row |= {"min_time": str(_number(bounds.min_time)), "max_time": str(_number(bounds.max_time))}
    if v2:
        row |= _numbers(v2.ledger_bounds, "min_ledger", "max_ledger") if v2.ledger_bounds else {}
        row |= _numbers(v2, min_sequence_number="min_seq_num", min_sequence_ledger_gap="min_seq_ledger_gap")
        row |= {"min_sequence_age": str(_number(v2.min_seq_age))}
        row |= {"extra_signers": ",".join(map(_signer, v2.extra_signers))}
    if envelope.fee_bump:
        bump = envelope.fee_bump.tx
        row |= _account("fee_account", bump.fee_source)
        row |= {"fee_bump_max_fee": bump.fee.int64, "inner_signatures": _signatures(bump.inner_tx.v1)}
    if inner := outcome.inner_result_pair:
        row |= {
            "inner_hash": inner.transaction_hash.hash.hex(),
            "inner_result_code": _code(inner.result.result.code),
        }
    if soroban := getattr(tx.ext, "soroban_data", None):
        row |= _numbers(soroban, "resource_fee")
        row |= _numbers(soroban.resources, "instructions", "disk_read_bytes", "write_bytes")
        if archived := soroban.ext.resource_ext:
            row["archived_entries"] = ",".join(
                str(entry.uint32) for entry in archived.archived_soroban_entries
            )
    return [_filled(applied.place | row)]


def operation_rows(applied, passphrase):
    sponsors = {}
    for place, body, source, result in applied.operations():
        outcome = _arm(result.tr) if result and result.tr else None
        row = {
            "operation_type": body.type.name.lower(),
            "type_number": body.type.value,
            **_account("operation_source", source),
            "is_successful": applied.is_successful,
            "result_code": result and _code(result.code),
            "inner_result_code": outcome and outcome.code.name.lower(),
            **_operation_fields(body, source, outcome if applied.is_successful else None),
        }
        if "sponsored_account" in row:
            sponsors[row["sponsored_account"]] = _account("sponsor", source)
        if applied.is_successful and body.type.name == "END_SPONSORING_FUTURE_RESERVES":
            row |= sponsors.get(row["operation_source"], {})
        if "parameters" in row:
            changes = map(_balance_change, _movements(applied.events or [], passphrase))
            row["asset_balance_changes"] = _json(list(changes))
        if soroban := getattr(applied.tx.ext, "soroban_data", None):
            read, written = soroban.resources.footprint.read_only, soroban.resources.footprint.read_write
            row["footprint_hashes"] = ",".join(
                sha256(key.to_xdr_bytes()).hexdigest() for key in read + written
            )
            owners = (key.contract_data.contract for key in written + read if key.contract_data)
            row["footprint_contract"] = next(
                (_party(owner)[0] for owner in owners if owner.contract_id), None
            )
        yield _filled(place | row)


def payment_rows(applied, passphrase):
    if not applied.is_successful:
        return
    inner = applied.result.result.inner_result_pair
    for place, body, source, result in applied.operations():
        shared = {
            "operation_type": body.type.name.lower(),
            "operation_source": _account("", source)[""],
            **_memo(applied.tx.memo),
            "inner_hash": inner and inner.transaction_hash.hash.hex(),
        }
        if body.invoke_host_function_op:
            paid = _call_payments(applied.events, passphrase)
        else:
            paid = _classic_payments(body, source, _arm(result.tr))
        for index, row in enumerate(paid):
            spent = {
                f"source_{name}": cell for name, cell in row.items() if name.startswith(("asset", "amount"))
            }
            yield _filled(place | {"item_index": index} | shared | spent | row)


def trade_rows(result):
    left = getattr(getattr(_arm(result.tr), "success", None), "offer", None) if result.tr else None
    before = []
    for index, atom in enumerate(claim_atoms(result)):
        if not (atom.amount_sold.int64 or atom.amount_bought.int64):
            continue
        row = {
            "item_index": index,
            **_asset("base_asset", atom.asset_sold),
            **_asset("quote_asset", atom.asset_bought),
            **_numbers(atom, base_amount="amount_sold", quote_amount="amount_bought"),
            "taker_offer_id": left and left.offer and left.offer.offer_id.int64,
            "is_pool": isinstance(atom, xdr.ClaimLiquidityAtom),
            "result_type": result.tr.type.name.lower(),
            "offers_before": before.count(False),
            "pools_before": before.count(True),
        }
        codes = (row.get(name, "native") for name in ("base_asset_code", "quote_asset_code"))
        row["has_plain_codes"] = all(code.isalnum() for code in codes)
        if row["is_pool"]:
            pool = _pool(atom.liquidity_pool_id.pool_id.hash)
            row |= {"maker": pool["pool_id"], "pool_address": pool["pool_address"]}
        else:
            key = getattr(atom, "seller_ed25519", None) or atom.seller_id.account_id.ed25519
            row |= {"maker": _strkey("G", key.uint256), "offer_id": atom.offer_id.int64}
        before.append(row["is_pool"])
        yield _filled(row)


def _operation_fields(body, source, outcome):
    """`outcome` is the operation's own result, if its transaction succeeded."""
    op = _arm(body)
    match body.type.name.lower():
        case "create_account":
            return _account("destination", op.destination) | _numbers(op, amount="starting_balance")
        case "payment":
            return (
                _account("destination", op.destination) | _asset("asset", op.asset) | _numbers(op, "amount")
            )
        case "path_payment_strict_receive":
            spent = outcome and _first_hop(outcome.success)
            return (
                _path(op)
                | _numbers(op, amount="dest_amount", source_max="send_max")
                | {"source_amount": spent}
            )
        case "path_payment_strict_send":
            limits = _numbers(op, source_amount="send_amount", destination_min="dest_min")
            return _path(op) | limits | {"amount": outcome and outcome.success.last.amount.int64}
        case "manage_sell_offer":
            return _offer(op) | _numbers(op, "amount", "offer_id")
        case "manage_buy_offer":
            return _offer(op) | _numbers(op, "offer_id", amount="buy_amount")
        case "create_passive_sell_offer":
            return _offer(op) | _numbers(op, "amount")
        case "set_options":
            return {
                "inflation_destination": op.inflation_dest and _account("", op.inflation_dest)[""],
                **_flags(op, ACCOUNT_FLAGS),
                **_numbers(
                    op, "master_weight", "low_threshold", "high_threshold", medium_threshold="med_threshold"
                ),
                "home_domain": op.home_domain and _text(op.home_domain.string32),
                "signer_key": op.signer and _signer(op.signer.key),
                "signer_weight": op.signer and op.signer.weight.uint32,
            }
        case "change_trust":
            pool = op.line.liquidity_pool and _pool(sha256(op.line.liquidity_pool.to_xdr_bytes()).digest())
            return _asset("asset", op.line) | (pool or {}) | _numbers(op, trust_limit="limit")
        case "allow_trust":
            issuer = bytes(4) + source.to_xdr_bytes()[-32:]
            asset = xdr.Asset.from_xdr_bytes(op.asset.to_xdr_bytes() + issuer)
            return (
                {"trustor": _account("", op.trustor)[""]} | _asset("asset", asset) | _numbers(op, "authorize")
            )
        case "account_merge":
            return _account("destination", op) | {"amount": outcome and outcome.source_account_balance.int64}
        case "manage_data":
            value = op.data_value and op.data_value.data_value.hex()
            return {"data_name": _text(op.data_name.string64), "data_value": value}
        case "bump_sequence":
            return _numbers(op, "bump_to")
        case "create_claimable_balance":
            claimants = [
                {
                    "destination": _account("", each.v0.destination)[""],
                    "predicate": _predicate(each.v0.predicate),
                }
                for each in op.claimants
            ]
            return (
                _asset("asset", op.asset)
                | _numbers(op, "amount")
                | {"claimants": _json(claimants), "claimant_count": len(claimants)}
            )
        case "claim_claimable_balance" | "clawback_claimable_balance":
            return _balance(op.balance_id)
        case "begin_sponsoring_future_reserves":
            return {"sponsored_account": _account("", op.sponsored_id)[""]}
        case "revoke_sponsorship":
            return _revoked(op)
        case "clawback":
            return _account("holder", op.from_) | _asset("asset", op.asset) | _numbers(op, "amount")
        case "set_trust_line_flags":
            return (
                {"trustor": _account("", op.trustor)[""]}
                | _asset("asset", op.asset)
                | _flags(op, TRUST_FLAGS)
            )
        case "liquidity_pool_deposit":
            prices = _price("min_price", op.min_price) | _price("max_price", op.max_price)
            return (
                _pool(op.liquidity_pool_id.pool_id.hash)
                | _numbers(op, "max_amount_a", "max_amount_b")
                | prices
            )
        case "liquidity_pool_withdraw":
            return _pool(op.liquidity_pool_id.pool_id.hash) | _numbers(
                op, "amount", "min_amount_a", "min_amount_b"
            )
        case "invoke_host_function":
            return _host_function(op.host_function)
        case "extend_footprint_ttl":
            return _numbers(op, "extend_to")
    return {}


def _path(op):
    hops = [{key: cell for key, cell in _asset("asset", hop).items() if key != "asset"} for hop in op.path]
    assets = _asset("asset", op.dest_asset) | _asset("source_asset", op.send_asset)
    return _account("destination", op.destination) | assets | {"path": _json(hops)}


def _first_hop(success):
    atoms = [_arm(atom) for atom in success.offers]
    first_hop = takewhile(lambda atom: atom.asset_bought == atoms[0].asset_bought, atoms)
    return sum(atom.amount_bought.int64 for atom in first_hop) if atoms else success.last.amount.int64


def _offer(op):
    return _asset("selling_asset", op.selling) | _asset("buying_asset", op.buying) | _price("price", op.price)


def _price(name, price):
    return {f"{name}_n": price.n.int32, f"{name}_d": price.d.int32}


def _flags(op, names):
    row = {}
    for verb, mask in (("set", op.set_flags), ("clear", op.clear_flags)):
        if mask:
            bits = [bit for bit in names if mask.uint32 & bit]
            row |= {
                f"{verb}_flags": ",".join(map(str, bits)),
                f"{verb}_flag_names": ",".join(map(names.get, bits)),
            }
    return row


def _predicate(predicate):
    match predicate.type.name.removeprefix("CLAIM_PREDICATE_").lower():
        case "unconditional":
            return {"unconditional": True}
        case "and" | "or" as word:
            return {word: [_predicate(part) for part in _arm(predicate)]}
        case "not":
            return {"not": predicate.not_predicate and _predicate(predicate.not_predicate)}
        case "before_relative_time":
            return {"rel_before": str(predicate.rel_before.int64)}
    # The calendar repeats every 400 years, which takes it past Python's last year.
    cycles, seconds = divmod(predicate.abs_before.int64, 146_097 * 86_400)
    moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    year = moment.year + 400 * cycles
    date = f"{'+' if year > 9999 else ''}{year}{moment:-%m-%dT%H:%M:%SZ}"
    return {"abs_before": date, "abs_before_epoch": str(predicate.abs_before.int64)}


def _revoked(op):
    if op.signer:
        account = _account("", op.signer.account_id)[""]
        return {
            "revoked_type": "signer",
            "revoked_account": account,
            "signer_key": _signer(op.signer.signer_key),
        }
    key, row = op.ledger_key, {"revoked_type": op.ledger_key.type.name.lower()}
    if owned := key.account or key.trust_line or key.data:
        row["revoked_account"] = _account("", owned.account_id)[""]
    if key.offer:
        row |= {
            "revoked_account": _account("", key.offer.seller_id)[""],
            "offer_id": key.offer.offer_id.int64,
        }
    if key.trust_line:
        row |= _asset("asset", key.trust_line.asset)
    if (
        pooled := key.liquidity_pool or (key.trust_line and key.trust_line.asset)
    ) and pooled.liquidity_pool_id:
        row |= _pool(pooled.liquidity_pool_id.pool_id.hash)
    if key.data:
        row["data_name"] = _text(key.data.data_name.string64)
    return row | (_balance(key.claimable_balance.balance_id) if key.claimable_balance else {})


def _host_function(function):
    row, values = {"host_function": function.type.name.removeprefix("HOST_FUNCTION_TYPE_").lower()}, None
    if call := function.invoke_contract:
        row |= {"called_contract": _party(call.contract_address)[0]}
        row |= {"function_name": _text(call.function_name.sc_symbol)}
        contract = xdr.SCVal(xdr.SCValType.SCV_ADDRESS, address=call.contract_address)
        values = [contract, xdr.SCVal(xdr.SCValType.SCV_SYMBOL, sym=call.function_name), *call.args]
    if created := function.create_contract or function.create_contract_v2:
        values, preimage = getattr(created, "constructor_args", None), created.contract_id_preimage
        if deployed := preimage.from_address:
            row |= {
                "deployer": _party(deployed.address)[0],
                "salt": str(int.from_bytes(deployed.salt.uint256)),
            }
        else:
            row |= _asset("asset", preimage.from_asset)
    if values is not None:
        row["parameters"] = _json([{"type": _value_type(value), "value": value.to_xdr()} for value in values])
        row["parameters_xdr"] = ",".join(value.to_xdr() for value in values)
    return row


def _value_type(value):
    name = value.type.name.removeprefix("SCV_").title().replace("_", "")
    short = {"Bool": "B", "String": "Str", "Symbol": "Sym", "ContractInstance": "Instance"}
    return (short | {"LedgerKeyNonce": "NonceKey", "Void": "", "LedgerKeyContractInstance": ""}).get(
        name, name
    )


def _classic_payments(body, source, outcome):
    if body.type.name == "INFLATION":
        paid = [(_account("", payout.destination)[""], payout.amount.int64) for payout in outcome.payouts]
        return [{"to_address": to, **_asset("asset", NATIVE), "amount": str(amount)} for to, amount in paid]
    fields = _operation_fields(body, source, outcome)
    if "destination" not in fields:
        return []
    row = {} if "asset" in fields else _asset("asset", NATIVE)
    if "source_asset" in fields:
        row |= {"source_asset_code": None, "source_asset_issuer": None}
    row |= {name: str(cell) for name, cell in fields.items() if re.match("(source_)?(asset|amount)", name)}
    for side, account in (("from", source), ("to", body.destination or _arm(body).destination)):
        row |= _account(side, account)
        row[f"{side}_address"] = row.pop(side)
    return [row]


def _call_payments(events, passphrase):
    transfers = 0
    for index, name, sender, receiver, asset, amount, muxed_id in _movements(events, passphrase):
        row = {"event_index": index, "event_type": name, "transfers_before": transfers}
        row |= _asset("asset", asset) | {"amount": str(amount)}
        issuer = row.get("asset_issuer")
        row["from_address"], from_id = sender or (issuer if name == "mint" else None, None)
        row["to_address"], _ = receiver or (issuer if name == "burn" else None, None)
        if from_id is not None:
            row |= {"from_muxed": _muxed(row["from_address"], from_id), "from_muxed_id": str(from_id)}
        if isinstance(muxed_id, int) and receiver:
            row["to_muxed"] = _muxed(row["to_address"], muxed_id)
        yield row | {"to_muxed_id": None if muxed_id is None else str(muxed_id)}
        transfers += name == "transfer"


def _movements(events, passphrase):
    for index, event in enumerate(events):
        topics, data = event.body.v0.topics, event.body.v0.data
        asset = _own_asset(event, passphrase)
        name = asset and topics[0].sym.sc_symbol.decode()
        if name not in ("transfer", "mint", "burn", "clawback"):
            continue
        parties = [_party(topic.address) for topic in topics[1:-1]]
        sender = parties[0] if name == "transfer" else None if name == "mint" else parties[-1]
        receiver = parties[-1] if name in ("transfer", "mint") else None
        fields = scval.from_struct(data) if data.map else {"amount": data}
        given = fields.get("to_muxed_id", scval.to_void())
        muxed_id = _number(given.u64)
        if given.str or given.bytes:
            muxed_id = _text(given.str.sc_string) if given.str else given.bytes.sc_bytes.hex()
        if receiver and receiver[1] is not None:
            muxed_id = receiver[1]
        yield index, name, sender, receiver, asset, scval.from_int128(fields["amount"]), muxed_id


def _own_asset(event, passphrase):
    topics = event.body.v0.topics
    if not (event.type.name == "CONTRACT" and event.contract_id and topics and topics[-1].str):
        return None
    try:
        label = topics[-1].str.sc_string.decode()
        asset = (
            Asset.native() if label == "native" else Asset(label.partition(":")[0], label.partition(":")[2])
        )
    except ValueError:
        return None
    is_own = asset.contract_id(passphrase) == StrKey.encode_contract(event.contract_id.contract_id.hash)
    return asset.to_xdr_object() if is_own else None


def _balance_change(movement):
    _, name, sender, receiver, asset, amount, muxed_id = movement
    change = {
        "type": name,
        "from": sender and sender[0],
        "to": receiver and receiver[0],
        "amount": f"{amount // 10**7}.{amount % 10**7:07}",
        "destination_muxed_id": str(muxed_id) if isinstance(muxed_id, int) else None,
    }
    return _filled(change | _asset("asset", asset) | {"asset": None})


def _ledger_place(header):
    timed = header.scp_value.ext.signed_ms_value or header.scp_value.ext.proposed_ms_value
    closed_at = _number(timed.close_time_ms) if timed else 1000 * _number(header.scp_value.close_time)
    return {"ledger_sequence": header.ledger_seq.uint32, "closed_at": closed_at}


def _memo(memo):
    digest = memo.hash or memo.ret_hash
    digest = digest and digest.hash.hex()
    text = _text(memo.text) if memo.text is not None else str(memo.id.uint64) if memo.id else digest
    return {"memo_type": memo.type.name.removeprefix("MEMO_").lower(), "memo": text, "memo_hash": digest}


def _account(name, account):
    """Of a MuxedAccount or an AccountID."""
    base = _strkey("G", account.to_xdr_bytes()[-32:])
    if muxed := getattr(account, "med25519", None):
        return {
            name: base,
            f"{name}_muxed": _muxed(base, muxed.id.uint64),
            f"{name}_muxed_id": str(muxed.id.uint64),
        }
    return {name: base}


def _party(address):
    """An SCAddress's base strkey, and its muxed id if it has one."""
    muxed, key = address.muxed_account or address.muxed_contract, address.to_xdr_bytes()[-32:]
    if address.claimable_balance_id:
        return StrKey.encode_claimable_balance(b"\0" + key), None
    letter = "L" if address.liquidity_pool_id else "G" if address.account_id or address.muxed_account else "C"
    return _strkey(letter, key), muxed and muxed.id.uint64


def _muxed(base, muxed_id):
    if base.startswith("C"):
        return _strkey("W", StrKey.decode_contract(base) + muxed_id.to_bytes(8))
    return StrKey.encode_med25519_public_key(StrKey.decode_ed25519_public_key(base) + muxed_id.to_bytes(8))


def _signer(key):
    return _strkey("GTXP"[key.type.value], _arm(key).to_xdr_bytes())


def _strkey(letter, payload):
    versioned = bytes([(ord(letter) - ord("A")) * 8]) + payload
    return b32encode(versioned + crc_hqx(versioned, 0).to_bytes(2, "little")).decode().rstrip("=")


def _asset(name, asset):
    if not (issued := asset.alpha_num4 or asset.alpha_num12):
        return (
            {f"{name}_type": "liquidity_pool_shares"}
            if asset.type.value
            else {name: "native", f"{name}_type": "native"}
        )
    letters = issued.asset_code.to_xdr_bytes().rstrip(b"\0")
    code = "".join(chr(byte) if 32 <= byte < 127 and byte != 92 else f"\\x{byte:02x}" for byte in letters)
    issuer, kind = _account("", issued.issuer)[""], asset.type.name.removeprefix("ASSET_TYPE_").lower()
    return {name: f"{code}-{issuer}", f"{name}_type": kind, f"{name}_code": code, f"{name}_issuer": issuer}


def _pool(pool_id):
    return {"pool_id": pool_id.hex(), "pool_address": StrKey.encode_liquidity_pool(pool_id)}


def _balance(balance_id):
    address = StrKey.encode_claimable_balance(b"\0" + balance_id.v0.hash)
    return {"balance_id": balance_id.to_xdr_bytes().hex(), "balance_address": address}


def _signatures(envelope):
    return ",".join(b64encode(each.signature.signature).decode() for each in envelope.signatures)


def _text(raw):
    """Each byte that is no part of an ordinary character becomes U+10FF00 and that byte."""
    text = ""
    while raw:
        found = (raw[:size].decode(errors="ignore") for size in (1, 2, 3, 4))
        character = next((each for each in found if each and raw.startswith(each.encode())), "\0")
        is_ordinary = 0 < ord(character) < 0x10FF00
        text += character if is_ordinary else chr(0x10FF00 + raw[0])
        raw = raw[len(character.encode()) if is_ordinary else 1 :]
    return text


def _json(value):
    """As jsonb spells it, with shorter keys first."""

    def ordered(pairs):
        return dict(sorted(pairs, key=lambda pair: (len(pair[0]), pair[0])))

    return json.dumps(json.loads(json.dumps(value), object_pairs_hook=ordered))


def _code(code):
    return f"{code.name[:2]}_{code.name[2:]}".lower()


def _arm(union):
    return next((value for value in list(vars(union).values())[1:] if value is not None), None)


def _number(wrapped):
    while wrapped is not None and not isinstance(wrapped, int):
        (wrapped,) = vars(wrapped).values()
    return wrapped


def _numbers(struct, *same, **renamed):
    return {
        name: _number(getattr(struct, field))
        for name, field in (dict(zip(same, same, strict=True)) | renamed).items()
    }


def _filled(row):
    return {name: cell for name, cell in row.items() if cell is not None}
