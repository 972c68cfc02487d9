"""StellarIndex renames, replaces or drops some values. The rules are SQL, so each engine runs them."""

from dataclasses import replace

import pytest

from faults.kinds import CLICKHOUSE, DUCKDB, POSTGRES
from fixtures.chain import Chain
from fixtures.deployment import deploy
from fixtures.operations import Call, Event, emit
from fixtures.scenarios.common import at, curated, rows_of
from fixtures.scenarios.oracles import BAND, REDSTONE, price_row, reflector_update
from fixtures.values import ALICE, BOB, TOKEN_A, string, u64, u256
from protocols.case import scval
from stellar_completeness.runs.runner import verify

LAST_U64, HOUR, DAY = 2**64 - 1, 3_600, 86_400
SOURCES = ["band", "blend_emitter", "redstone", "reflector-fx", "sorocredit"]
EARN_USDC = "CCL3WITWFFXIHV2I52ECV5DPIEOFSTU3PBPR53ILPLF2IP5KHECXRUTY"

# Each RedStone feed and its price, with the asset, quote and price that are served.
FEEDS = [
    ("MXNe", 1_740_000_000, "crypto:MXNe", "fiat:USD", 5_747_126),
    ("EUROC/EUR", 5, "crypto:EUROC", "fiat:EUR", 5),
    ("SolvBTC_FUNDAMENTAL", 5, "crypto:SolvBTC_FUNDAMENTAL", "crypto:BTC", 5),
    ("SolvBTC.BBN_FUNDAMENTAL", 5, "crypto:SolvBTC.BBN_FUNDAMENTAL", "crypto:SolvBTC", 5),
    ("SolvBTC.BBN_FUNDAMENTAL/USD", 5, "crypto:SolvBTC.BBN_FUNDAMENTAL_USD", "fiat:USD", 5),
    ("iBENJI_ETHEREUM_FUNDAMENTAL", 5, "rwa:iBENJI", "fiat:USD", 5),
    ("deJAAA_FUNDAMENTAL/USD", 5, "rwa:deJAAA", "fiat:USD", 5),
    ("earnUSDC_FUNDAMENTAL", 5, EARN_USDC, "fiat:USD", 5),
    ("BTC", 0, None, None, None),
    ("NEW/EUR", 2**256 - 1, "raw:NEW/EUR", "fiat:EUR", 2**256 - 1),
]


def event(contract, topics, body, rows=()):
    return Event(contract, [scval(topic) for topic in topics], scval(body), rows)


def redstone(now, *feeds):
    entries = [{"price": u256(price), "package_timestamp": u64(now * 1000)} for _, price, *_ in feeds]
    rows = [
        price_row("redstone", position, asset, served, 8, now, quote)
        for position, (_, _, asset, quote, served) in enumerate(feeds)
        if asset
    ]
    arguments = [scval(value) for value in (ALICE, [string(feed) for feed, *_ in feeds], b"")]
    update = event(REDSTONE, ["REDSTONE"], {"updater": ALICE, "updated_feeds": entries}, rows)
    return Call(REDSTONE, "write_prices", arguments, [update])


def reflector(milliseconds, served_at):
    update = reflector_update("reflector-fx", {"fiat:VES": 1, "fiat:EUR": -1, "rwa:XAU": 2}, served_at)
    return emit(replace(update, topics=[*update.topics[:2], u64(milliseconds)]))


def band(function, seconds, served_at=None):
    caller = [ALICE] if function == "relay" else []
    arguments = [scval(value) for value in (*caller, [["BTC", u64(5)]], u64(seconds), u64(1))]
    return Call(
        BAND,
        function,
        arguments,
        rows=[price_row("band", 0, "crypto:BTC", 5, 9, served_at)] if served_at else [],
    )


def sorocredit(now):
    [main], row = curated("sorocredit", "main"), rows_of("sorocredit")
    ids = {"collateral_contract": TOKEN_A, "position_uuid": "p"}
    unprefixed = row("credit_positions", position_name="p", owner=BOB, **ids)
    timeless = row("credit_statements", statement_uuid="s", amount=5, statement_time=at(now), **ids)
    return emit(
        event(main, ["NewCollateralContract", TOKEN_A], [string("p"), BOB], [unprefixed]),
        event(
            main, ["StatementPublished", string("s"), string("p")], [5, TOKEN_A, u64(LAST_U64)], [timeless]
        ),
    )


def edge_cases(now):
    yield redstone(now, *FEEDS)
    yield redstone(now, ("MXNe", 4 * 10**15, "crypto:MXNe", "fiat:USD", 3))  # 2.5 rounds up
    yield redstone(now, ("MXNe", 2**200, None, None, None))  # its inverse rounds to zero

    yield reflector(10**12, 10**9)
    yield reflector((now + DAY) * 1000, now + DAY)
    for milliseconds in (0, 10**12 - 1, (now + DAY) * 1000 + 1, LAST_U64):
        yield reflector(milliseconds, now)

    yield band("relay", now + HOUR - 1, now + HOUR - 1)
    for seconds in (10**9 - 1, now + HOUR, LAST_U64):
        yield band("relay", seconds)
        yield band("force_relay", seconds, now)

    yield sorocredit(now)
    cancelled = {"new_backstop": TOKEN_A, "new_backstop_token": TOKEN_A, "unlock_time": u64(now)}
    yield emit(event(*curated("blend_emitter", "emitter"), ["del_swap"], cancelled))


@pytest.mark.parametrize(
    "kind", [pytest.param(kind, id=kind.name, marks=kind.marks) for kind in (DUCKDB, CLICKHOUSE, POSTGRES)]
)
def test_rows_at_the_edge_of_every_rule_are_complete(kind, request, tmp_path_factory):
    chain, folder = Chain(), tmp_path_factory.mktemp(f"{kind.name}_rules")
    chain.close(*edge_cases(chain.next_close_time))
    scope = {"sources": SOURCES, "from_ledger": chain.first, "to_ledger": chain.last, "network": "pubnet"}
    deployment = deploy(chain)
    if kind is CLICKHOUSE:
        # Its tables are otherwise given Int256, which cannot hold the largest price.
        prices = deployment.served["oracle_updates"]
        prices.columns = prices.columns | {"price": "text"}
        for row in prices.rows:
            row["price"] = str(row["price"])

    verdict = verify(scope | kind.install(deployment, folder, request.getfixturevalue), folder / "work")

    assert verdict.findings == [], verdict.text
    assert [row["source"] for row in verdict.sources if row["status"] == "complete"] == SOURCES
