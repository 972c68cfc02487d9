"""The `operations` source."""

from functools import cache

import numpy as np
import pyarrow as pa

from stellar_completeness.chain.assets import ED25519
from stellar_completeness.decoders.ledger import cells, details, soroban
from stellar_completeness.decoders.ledger.applied import (
    ASSETS_DELIVERED,
    ASSETS_SENT,
    DESTINATIONS,
    PATH_PAYMENTS,
    TYPES,
    Operations,
    Transactions,
)
from stellar_completeness.decoders.ledger.cells import address, first_of, hexadecimal, int64, only, raw
from stellar_completeness.decoders.ledger.rows import Makers, assemble, row_type
from stellar_completeness.decoders.ledger.values import ABSENT, Numbers, Values, each, resolved
from stellar_completeness.decoders.protocols.ledger import OPERATION
from stellar_completeness.xdr.buffers import Bytes, number_array
from stellar_completeness.xdr.jit import jit
from stellar_completeness.xdr.schema import Named, Union, enum_values
from stellar_completeness.xdr.words import same_bytes

_OFFERS = "manageSellOfferOp manageBuyOfferOp createPassiveSellOfferOp"
_REVOKED = "revokeSponsorshipOp.ledgerKey"
_BALANCES = each(
    f"claimClaimableBalanceOp clawbackClaimableBalanceOp {_REVOKED}.claimableBalance", "balanceID"
)

_ASSETS = " ".join(
    [
        f"changeTrustOp.line {ASSETS_DELIVERED}",
        each(f"createClaimableBalanceOp clawbackOp setTrustLineFlagsOp {_REVOKED}.trustLine", "asset"),
        each(soroban.PREIMAGES, "fromAsset"),
    ]
)
_AMOUNTS = " ".join(
    [
        "createAccountOp.startingBalance pathPaymentStrictReceiveOp.destAmount manageBuyOfferOp.buyAmount",
        each("paymentOp manageSellOfferOp createPassiveSellOfferOp createClaimableBalanceOp", "amount"),
        each("clawbackOp liquidityPoolWithdrawOp", "amount"),
    ]
)
_POOLS = each(
    f"liquidityPoolDepositOp liquidityPoolWithdrawOp {_REVOKED}.liquidityPool {_REVOKED}.trustLine.asset",
    "liquidityPoolID",
)
_REVOKED_ACCOUNTS = f"{_REVOKED}.offer.sellerID " + each(
    f"{_REVOKED}.account {_REVOKED}.trustLine {_REVOKED}.data revokeSponsorshipOp.signer", "accountID"
)

_FIELDS: cells.Table = {
    "source_max": (int64, "pathPaymentStrictReceiveOp.sendMax"),
    "destination_min": (int64, "pathPaymentStrictSendOp.destMin"),
    "path": (details.path, each(PATH_PAYMENTS, "path")),
    "offer_id": (int64, each(f"manageSellOfferOp manageBuyOfferOp {_REVOKED}.offer", "offerID")),
    "price_n": (int64, each(_OFFERS, "price.n")),
    "price_d": (int64, each(_OFFERS, "price.d")),
    "inflation_destination": (address, "setOptionsOp.inflationDest"),
    "master_weight": (int64, "setOptionsOp.masterWeight"),
    "low_threshold": (int64, "setOptionsOp.lowThreshold"),
    "medium_threshold": (int64, "setOptionsOp.medThreshold"),
    "high_threshold": (int64, "setOptionsOp.highThreshold"),
    "home_domain": (cells.string, "setOptionsOp.homeDomain"),
    "signer_key": (cells.signer, "setOptionsOp.signer.key revokeSponsorshipOp.signer.signerKey"),
    "signer_weight": (int64, "setOptionsOp.signer.weight"),
    "bump_to": (int64, "bumpSequenceOp.bumpTo"),
    "data_name": (cells.string, f"manageDataOp.dataName {_REVOKED}.data.dataName"),
    "data_value": (hexadecimal, "manageDataOp.dataValue"),
    "trustor": (address, "allowTrustOp.trustor setTrustLineFlagsOp.trustor"),
    "trust_limit": (int64, "changeTrustOp.limit"),
    "authorize": (int64, "allowTrustOp.authorize"),
    "claimants": (details.claimants, "createClaimableBalanceOp.claimants"),
    "claimant_count": (cells.count, "createClaimableBalanceOp.claimants"),
    "balance_id": (hexadecimal, _BALANCES),
    "balance_address": (cells.strkey("B"), each(_BALANCES, "v0")),
    "sponsored_account": (address, "beginSponsoringFutureReservesOp.sponsoredID"),
    "revoked_account": (address, _REVOKED_ACCOUNTS),
    "max_amount_a": (int64, "liquidityPoolDepositOp.maxAmountA"),
    "max_amount_b": (int64, "liquidityPoolDepositOp.maxAmountB"),
    "min_amount_a": (int64, "liquidityPoolWithdrawOp.minAmountA"),
    "min_amount_b": (int64, "liquidityPoolWithdrawOp.minAmountB"),
    "min_price_n": (int64, "liquidityPoolDepositOp.minPrice.n"),
    "min_price_d": (int64, "liquidityPoolDepositOp.minPrice.d"),
    "max_price_n": (int64, "liquidityPoolDepositOp.maxPrice.n"),
    "max_price_d": (int64, "liquidityPoolDepositOp.maxPrice.d"),
}

_ROW = row_type(OPERATION)
_ACCOUNT_FLAGS = ("auth_required", "auth_revocable", "auth_immutable", "auth_clawback_enabled")
_TRUST_FLAGS = ("authorized", "authorized_to_maintain_liabilities", "clawback_enabled")
_BITS = ("1", "2", "4", "8")
_MOST_CODES = 64


def decode_operations(
    columns: pa.Array,
    passphrase: pa.Array,
    envelope_xdr: pa.Array,
    result_xdr: pa.Array,
    events_xdr: pa.Array,
) -> pa.Array:
    transactions = Transactions(envelope_xdr, result_xdr)
    operations = Operations(transactions)
    bodies, sources = operations.bodies, cache(operations.sources)

    def allowed_assets() -> Values:
        """`allow_trust` names only a code, whose issuer is the operation's source."""
        codes = bodies["allowTrustOp.asset"]
        keys = cells.key_of(sources().where(codes.is_present))
        return Values.of(cells.spliced(raw(codes), ED25519, raw(keys)), "Asset")

    def pools(render: cells.Render) -> pa.Array:
        return first_of(
            render(bodies[_POOLS]), render(cells.digest(bodies["changeTrustOp.line.liquidityPool"]))
        )

    def flags(field: str, of_account: tuple[str, ...], of_trust: tuple[str, ...]) -> pa.Array:
        account, trust = bodies[f"setOptionsOp.{field}"], bodies[f"setTrustLineFlagsOp.{field}"]
        return first_of(_flag_lists(account, of_account), _flag_lists(trust, of_trust))

    makers: Makers = {
        "op_index": lambda: number_array(operations.indexes),
        "operation_type": lambda: cells.named("OperationType")(bodies),
        "type_number": lambda: number_array(bodies.tags),
        **cells.account_columns("operation_source", sources),
        "is_successful": lambda: number_array(operations.is_successful),
        "result_code": lambda: cells.named("OperationResultCode")(operations.results),
        "inner_result_code": lambda: _inner_codes(operations.results["tr"]),
        **cells.fields(bodies, _FIELDS),
        **cells.account_columns("destination", lambda: bodies[DESTINATIONS]),
        **cells.account_columns("holder", lambda: bodies["clawbackOp.from_"]),
        **cells.account_columns("sponsor", lambda: _sponsors(operations, sources())),
        **cells.asset_columns("asset", lambda: bodies[_ASSETS], allowed_assets),
        **cells.asset_columns("source_asset", lambda: bodies[ASSETS_SENT]),
        **cells.asset_columns("selling_asset", lambda: bodies[each(_OFFERS, "selling")]),
        **cells.asset_columns("buying_asset", lambda: bodies[each(_OFFERS, "buying")]),
        "amount": lambda: first_of(int64(bodies[_AMOUNTS]), int64(operations.delivered())),
        "source_amount": operations.spent,
        "set_flags": lambda: flags("setFlags", _BITS, _BITS[:3]),
        "clear_flags": lambda: flags("clearFlags", _BITS, _BITS[:3]),
        "set_flag_names": lambda: flags("setFlags", _ACCOUNT_FLAGS, _TRUST_FLAGS),
        "clear_flag_names": lambda: flags("clearFlags", _ACCOUNT_FLAGS, _TRUST_FLAGS),
        "revoked_type": lambda: first_of(
            cells.named("LedgerEntryType")(bodies[_REVOKED]),
            only(bodies["revokeSponsorshipOp.signer"].is_present, "signer"),
        ),
        "pool_id": lambda: pools(hexadecimal),
        "pool_address": lambda: pools(cells.strkey("L")),
        **soroban.columns(operations, passphrase, events_xdr),
    }
    return assemble(_ROW, columns, makers, operations.offsets, transactions.problems)


def _flag_lists(masks: Values, names: tuple[str, ...]) -> pa.Array:
    count = 1 << len(names)
    lists = [",".join(name for bit, name in enumerate(names) if mask >> bit & 1) for mask in range(count)]
    return pa.array(lists).take(number_array(masks.tags % count, masks.is_present))


def _inner_codes(results: Values) -> pa.Array:
    rows = _MOST_CODES * results.tags - results.arms("Int32").tags
    return _code_names().take(number_array(rows, results.is_present))


@cache
def _code_names() -> pa.Array:
    """Each type of result has codes of its own, which count down from 0."""
    union = resolved(Named("OperationResultTr"))
    assert isinstance(union, Union)
    names = {
        _MOST_CODES * tag - code: name.lower()
        for tag, arm in union.arms
        if isinstance(arm.type, Named)
        for name, code in enum_values(f"{arm.type.name}Code").items()
    }
    return pa.array(map(names.get, range(max(names) + 1)), pa.string())


def _sponsors(operations: Operations, sources: Values) -> Values:
    """For each end of a sponsoring, the source of the operation that began it."""
    is_end = operations.is_successful & (operations.bodies.tags == TYPES["end_sponsoring_future_reserves"])
    sponsored = cells.key_of(operations.bodies["beginSponsoringFutureReservesOp.sponsoredID"])
    begins = np.full(len(is_end), ABSENT)
    ending = cells.key_of(sources.where(is_end))
    _find_begins(sources.data, sponsored.at, ending.at, operations.indexes, begins)
    return sources.take(begins)


@jit
def _find_begins(data: Bytes, sponsored: Numbers, ending: Numbers, indexes: Numbers, begins: Numbers) -> None:
    for row, key in enumerate(ending):
        for earlier in range(row - indexes[row], row if key >= 0 else 0):
            if sponsored[earlier] >= 0 and same_bytes(data, sponsored[earlier], data, key, 32):
                begins[row] = earlier
