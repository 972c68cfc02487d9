"""Calls to the Soroswap router. Each names one exact amount; the other is the caller's limit, not a fill."""

from stellar_completeness.decoders import Source, address, call, i128, joined, u64

SOLD, BOUGHT = i128("amount_in"), i128("amount_out")
ROUTE = [joined(address("path"), at_least=2)], address("recipient"), u64("deadline")

SOROSWAP_ROUTER = Source(
    "soroswap-router",
    "Swaps asked of the Soroswap router, directly or through another contract.",
    [
        call("swap_exact_tokens_for_tokens", SOLD, BOUGHT, *ROUTE, rows="swap"),
        call("swap_tokens_for_exact_tokens", BOUGHT, SOLD, *ROUTE, rows="swap"),
    ],
    genesis=50_746_272,
    default_role="router",
)
