"""Ledgers from the `getLedgers` method of a Stellar RPC server."""

import json
from base64 import b64decode
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeVar

import requests
from pydantic import BaseModel, Field

from stellar_completeness.errors import UserError
from stellar_completeness.lake.content import with_record_marks
from stellar_completeness.lake.inputs import MAX_OBJECT_BYTES
from stellar_completeness.lake.remote.address import Address
from stellar_completeness.lake.remote.http import ask
from stellar_completeness.lake.remote.retry import RETRIES, Passing, TooLarge, retrying

# A busy ledger is over a megabyte of base64, and a server abandons a request after a few seconds.
PAGE_LEDGERS = 10
CONNECTIONS = 4
# JSON-RPC's codes for a request that is at fault, which is also how a ledger past retention is refused.
# Any other code is the server's own trouble: a full queue, a time limit, a rate limit.
REFUSALS = (-32700, -32600, -32601, -32602)

Result = TypeVar("Result", bound=BaseModel)


class Network(BaseModel):
    passphrase: str


class LatestLedger(BaseModel):
    sequence: int


class Ledger(BaseModel):
    sequence: int
    meta: str = Field(alias="metadataXdr")


class Page(BaseModel):
    ledgers: list[Ledger]
    oldest: int = Field(default=0, alias="oldestLedger")


class Rpc:
    connections = CONNECTIONS

    def __init__(self, address: Address, retries: int = RETRIES) -> None:
        self.address, self._retries = address, retries
        self._session = requests.Session()
        self.passphrase: str | None = self._call("getNetwork", Network).passphrase

    def newest(self, known: int | None) -> int:
        return self._latest

    def oldest(self) -> int:
        return self._oldest

    def available(self, wanted: range) -> range:
        return range(wanted.start, min(wanted.stop, self._latest + 1))

    def requests(self, wanted: range) -> Iterator[range]:
        return (wanted[start : start + PAGE_LEDGERS] for start in range(0, len(wanted), PAGE_LEDGERS))

    def fetch(self, ledgers: range, limit: int) -> bytes:
        """Pages go by `startLedger`, not by cursor, so that several can be under way at once."""
        metas: list[bytes] = []
        while rest := ledgers[len(metas) :]:
            page = self._page(rest, limit - sum(map(len, metas))).ledgers[: len(rest)]
            try:
                if not page or [ledger.sequence for ledger in page] != list(rest[: len(page)]):
                    raise ValueError("it holds other ledgers, or none")
                metas += (b64decode(ledger.meta, validate=True) for ledger in page)
            except ValueError as error:
                raise UserError(f"{self.address} gave a bad page from ledger {rest.start}: {error}") from None
        return b"".join(with_record_marks(metas))

    def has(self, ledger: int) -> bool:
        return ledger == self._latest or self._oldest <= ledger < self._latest

    def _page(self, ledgers: range, limit: int) -> Page:
        request = {"startLedger": ledgers.start, "pagination": {"limit": len(ledgers)}}
        return self._call("getLedgers", Page, request, limit)

    @cached_property
    def _oldest(self) -> int:
        return self._page(range(self._latest, self._latest + 1), MAX_OBJECT_BYTES).oldest

    @cached_property
    def _latest(self) -> int:
        return self._call("getLatestLedger", LatestLedger).sequence

    def _call(
        self,
        method: str,
        result: type[Result],
        parameters: dict[str, Any] | None = None,
        limit: int = MAX_OBJECT_BYTES,
    ) -> Result:
        request = {"jsonrpc": "2.0", "id": 1, "method": method} | (
            {"params": parameters} if parameters else {}
        )
        try:
            return result.model_validate(retrying(self._retries)(self._post, request, limit))
        except (OSError, UserError) as error:
            kind = TooLarge if isinstance(error, TooLarge) else UserError
            raise kind(f"{method} failed at {self.address}: {self.address.scrub(error)}") from None
        except (ValueError, LookupError, TypeError, RecursionError):
            raise UserError(f"{self.address} does not answer {method} as Stellar RPC does.") from None

    def _post(self, request: dict[str, Any], limit: int) -> Any:
        answer = json.loads(ask(self._session, "POST", self.address.url, limit, request))
        if "error" not in answer:
            return answer["result"]
        raise (UserError if answer["error"]["code"] in REFUSALS else Passing)(answer["error"]["message"])
