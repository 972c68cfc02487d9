"""Band's reference contract. It emits no events, so its prices are read from the relayers' calls."""

from stellar_completeness.decoders import Source, address, call, each, seconds, symbol, u64

UPDATE = [each([symbol("symbol"), u64("price")])], seconds("priced_at"), u64("request_id")

BAND = Source(
    "band",
    "Prices relayed to the Band oracle.",
    [call("relay", address("relayer"), *UPDATE, rows="price"), call("force_relay", *UPDATE, rows="price")],
    genesis=50_842_736,
    default_role="oracle",
)
