"""Events that make a row only together, and events of no protocol."""

from fixtures.values import ALICE, TOKEN_A, TOKEN_B, string
from protocols.case import Case, row

TRADE = row("trade", base_asset=TOKEN_A, base_amount=30, quote_asset=TOKEN_B, quote_amount=20, taker=ALICE)
SWAP = {"amount_0_in": 30, "amount_1_in": 0, "amount_0_out": 0, "amount_1_out": 20, "to": ALICE}
SYNC = {"new_reserve_0": 500, "new_reserve_1": 400}
PAIR = string("SoroswapPair")

SOLD = {"sender": ALICE, "sell_token": TOKEN_A, "offer_amount": 30, "actual received amount": 29}
BOUGHT = {"buy_token": TOKEN_B, "return_amount": 20, "spread_amount": 1, "referral_fee_amount": 0}
PROVIDED = {"sender": ALICE, "token_a": TOKEN_A, "token_a-amount": 1, "token_b": TOKEN_B, "token_b-amount": 2}
WITHDRAWN = {"sender": ALICE, "shares_amount": 3, "return_amount_a": 1, "return_amount_b": 2}
LIQUIDITY = row("liquidity", sender=ALICE, amount_a=1, amount_b=2)
STAKE, STAKED = (
    {"user": ALICE, "token": TOKEN_A, "amount": 3},
    row("stake", user_address=ALICE, token=TOKEN_A),
)

HI = "AAAADwAAAAJoaQAA"
RAW = {"topic_0": HI, "topics": HI, "topics_xdr": "AAAAEAAAAAEAAAABAAAADwAAAAJoaQAA", "value": "AAAAAQ=="}
RAW |= {"topic_0_json": '"hi"', "topics_json": '["hi"]', "value_json": "null"}


def phoenix(action, fields, stated):
    events = [([string(action), string(field)], value) for field, value in fields.items()]
    return Case("phoenix", "pool", events, [stated | {"event_name": action}])


CASES = [
    Case("soroswap", "pool", [([PAIR, "swap"], SWAP), ([PAIR, "sync"], SYNC)], [TRADE], [TOKEN_A, TOKEN_B]),
    phoenix("swap", SOLD | BOUGHT, TRADE),
    phoenix("provide_liquidity", PROVIDED, LIQUIDITY | {"token_a": TOKEN_A, "token_b": TOKEN_B}),
    phoenix("withdraw_liquidity", WITHDRAWN, LIQUIDITY | {"shares_amount": "3"}),
    phoenix("bond", STAKE, STAKED | {"amount": "3"}),
    phoenix("unbond", STAKE, STAKED | {"amount": "3"}),
    phoenix("withdraw_rewards", {"user": ALICE, "reward_token": TOKEN_A}, STAKED),
    Case("contract_events", "contract", [(["hi"], None)], [row("event", **RAW)]),
]
