"""The token events of pools and vaults that are their own share token. None gives a row."""

from fixtures.values import ALICE, BOB, string, u32
from protocols.case import emitter

TOKEN_EVENTS = [
    (["transfer", ALICE, BOB, string("SHARE")], 5),
    (["approve", ALICE, BOB], [5, u32(9)]),
    (["burn", ALICE], 5),
    *(([name, *admin, BOB], 5) for name in ("mint", "clawback") for admin in ([ALICE], [])),
    *((["set_admin", *admin], BOB) for admin in ([ALICE], [])),
    *((["set_authorized", *admin, BOB], True) for admin in ([ALICE], [])),
]
ISSUERS = {"comet": "pool", "defindex": "vault", "upshift": "vault"}

CASES = [emitter(source, role)(*event) for source, role in ISSUERS.items() for event in TOKEN_EVENTS]
