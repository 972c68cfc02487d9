"""One decoder of each family: the SQL that takes its inputs from a StellarIndex lake, and what to total."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    mix: str
    udf: str
    inputs: str
    row_kind: str
    amount: str
    texts: tuple[str, ...]


TOPICS = "list_transform(topics_xdr, lambda topic: from_base64(topic))"
TRADE = "trade", "base_amount", ("base_asset", "quote_asset")


def _events(source: str, role: str, condition: str) -> str:
    return f"""select '{source}' as source, '{role}' as role, {TOPICS} as topics_xdr,
        from_base64(data_xdr) as data_xdr from contract_events where {condition}"""


def _groups(source: str, condition: str) -> str:
    return f"""select '{source}' as source, 'pool' as role, contract_id,
        contract_id || ',' || contract_id as tokens,
        list(event_index::bigint order by event_index) as event_indexes,
        list(list_reduce({TOPICS}, lambda left_part, topic: left_part || topic) order by event_index)
            as topics_xdr,
        list(from_base64(data_xdr) order by event_index) as data_xdr,
        ''::blob as call_xdr, []::blob[] as changed_keys_xdr
        from contract_events where {condition} group by tx_hash, contract_id"""


FAMILIES = {
    "sep41_transfers": Family(
        "busy",
        "decode_events",
        _events("sep41_transfers", "token", "topic_0_sym = 'transfer'"),
        "transfer",
        "amount",
        ("from_address", "to_address"),
    ),
    "aquarius": Family(
        "swaps", "decode_events", _events("aquarius", "pool", "topic_0_sym = 'trade'"), *TRADE
    ),
    "soroswap": Family("swaps", "decode_event_groups", _groups("soroswap", "topic_0_sym = ''"), *TRADE),
    "plugin": Family("swaps", "decode_event_groups", _groups("plugin", "topic_0_sym = 'trade'"), *TRADE),
    "soroswap-router": Family(
        "swaps",
        "decode_calls",
        """select 'soroswap-router' as source,
            'CAG5LRYQ5JVEUI5TEID72EYOVX44TTUJT5BQR2J6J77FH65PCCFAJDDH' as contract_id,
            from_base64(body_xdr) as body_xdr
        from operations where tx_hash in (select tx_hash from contract_events where topic_0_sym = '')""",
        "swap",
        "amount_in",
        ("path", "recipient"),
    ),
}
