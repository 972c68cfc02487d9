"""Objects in a folder, in a bucket or behind HTTP."""

import time
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote_to_bytes, urlsplit

from obstore.exceptions import BaseError, PermissionDeniedError
from obstore.store import GCSStore, HTTPStore, LocalStore, S3Store

from stellar_completeness.errors import UserError
from stellar_completeness.lake.inputs import MAX_OBJECT_BYTES, Buffer
from stellar_completeness.lake.remote.address import Address
from stellar_completeness.lake.remote.retry import LONGEST_WAIT_SECONDS, RETRIES, Passing, TooLarge, retrying

if TYPE_CHECKING:
    from obstore.store import ClientConfig, GCSCredential, RetryConfig, S3Config
    from requests import Session

LISTED_KEYS = 1000
# S3 answers only in a bucket's own region, and the public data lake is not in the default one.
S3_REGIONS = {"aws-public-blockchain": "us-east-2"}

_ABSENT_KEY = "FFFFFFFF--0.absent.xdr.zst"
_REFUSALS = (PermissionDeniedError, PermissionError)


class Store:
    """Tells an absent object (None) from a failure to read it (UserError)."""

    def __init__(self, address: Address, retries: int = RETRIES, is_signed: bool = False) -> None:
        self.address, self._retries = address, retries
        self.can_list = address.scheme not in ("http", "https")
        self.witness: str | None = None  # the key of an object that could be read
        self._is_chunked = False
        with self._explained("open"):
            self._objects = _connect(address, retries, is_signed)

    def read(self, key: str) -> bytes | None:
        content = self.fetch(key, MAX_OBJECT_BYTES)
        return None if content is None else bytes(content)

    def fetch(self, key: str, limit: int) -> Buffer | None:
        with self._explained(f"read {key} from"):
            return self._unless_absent(key, limit)

    def has(self, key: str) -> bool:
        with self._explained(f"look for {key} in"):
            return self._unless_absent(key, None) is not None

    def refuses_absent_keys(self) -> bool:
        """A web server that may not be listed often answers 403 for what it lacks."""
        return not self.can_list and self._is_refused(_ABSENT_KEY)

    def first_keys(self) -> list[str]:
        """The first keys in name order: one request, however many objects there are."""
        if isinstance(self._objects, LocalStore):
            return list(islice(_files_by_name(Path(self._objects.prefix or "")), LISTED_KEYS))
        with self._explained("list"):
            pages = self._objects.list(chunk_size=LISTED_KEYS)
            return [item["path"] for item in next(iter(pages), [])]

    def _unless_absent(self, key: str, limit: int | None) -> Buffer | None:
        try:
            content = self._request(key, limit)
        except FileNotFoundError:
            return None
        except _REFUSALS:
            # It means "absent" only if a key that cannot exist gets it too, our access has not ended, and the
            # refusal does not pass.
            is_absent = self.refuses_absent_keys() and not (self.witness and self._is_refused(self.witness))
            if not (is_absent and self._is_refused(key)):
                raise
            return None
        self.witness = key
        return content

    def _is_refused(self, key: str) -> bool:
        try:
            self._request(key, None)
        except (FileNotFoundError, *_REFUSALS) as error:
            return isinstance(error, _REFUSALS)
        return False

    def _request(self, key: str, limit: int | None) -> Buffer:
        """Without a limit, only the headers are asked for."""
        try:
            return self._attempt(key, limit)
        except Passing as error:
            if not self._retries:
                raise
            time.sleep(min(error.seconds, LONGEST_WAIT_SECONDS))
        # Only now, since setting up for retries costs as much as a request.
        return retrying(self._retries - 1)(self._attempt, key, limit)

    def _attempt(self, key: str, limit: int | None) -> Buffer:
        if self._is_chunked:
            return self._attempt_slowly(key, limit)
        try:
            if limit is None:
                self._objects.head(key)
                return b""
            response = self._objects.get(key)
        except BaseError as error:
            if self.can_list or "Content-Length" not in str(error):
                raise
            self._is_chunked = True
            return self._attempt_slowly(key, limit)
        if response.range[1] > limit:
            raise TooLarge(f"it is above the limit of {limit} bytes")
        try:
            return memoryview(response.bytes())
        except BaseError as error:
            # obstore retries requests, but a body that breaks off only if it has an ETag.
            raise Passing(error) from None

    def _attempt_slowly(self, key: str, limit: int | None) -> Buffer:
        """obstore refuses a reply that does not state its length."""
        from stellar_completeness.lake.remote.http import ask

        url = _url_with(self.address, f"/{key}")
        return ask(self._session, "HEAD" if limit is None else "GET", url, limit or 0)

    @cached_property
    def _session(self) -> "Session":
        from stellar_completeness.lake.remote.http import new_session

        return new_session()

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError, ValueError, TooLarge) as error:
            cause = str(error).partition("Debug source:")[0]
            kind = TooLarge if isinstance(error, TooLarge) else UserError
            raise kind(f"Cannot {action} {self.address}: {self.address.scrub(cause)}") from None


def _connect(address: Address, retries: int, is_signed: bool) -> GCSStore | HTTPStore | LocalStore | S3Store:
    retry: RetryConfig = {"max_retries": retries}
    client: ClientConfig = {"allow_http": True, "read_timeout": "30s", "timeout": "10m"}
    parts = urlsplit(address.url)
    match address.scheme:
        case "" | "file":
            return LocalStore(address.path)
        case "http" | "https":
            if parts.username:
                login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
                client["default_headers"] = {"Authorization": f"Basic {b64encode(login).decode()}"}
            return HTTPStore(_url_with(address, ""), client_options=client, retry_config=retry)
        case "gs":
            return GCSStore.from_url(
                address.url,
                skip_signature=not is_signed,
                # With no provider, the user's gcloud credentials are opened even for unsigned requests.
                credential_provider=None if is_signed else _no_credential,
                client_options=client,
                retry_config=retry,
            )
        case "s3":
            config: S3Config = {"skip_signature": not is_signed}
            if parts.netloc in S3_REGIONS:
                config["region"] = S3_REGIONS[parts.netloc]
            return S3Store.from_url(address.url, config=config, client_options=client, retry_config=retry)
    raise UserError(f"Cannot read {address}: use a folder, or a file, s3, gs, http or https URL.")


def _url_with(address: Address, ending: str) -> str:
    parts = urlsplit(address.url)
    return parts._replace(path=parts.path.rstrip("/") + ending).geturl()


def _no_credential() -> "GCSCredential":
    return {"token": "", "expires_at": None}


def _files_by_name(folder: Path, prefix: str = "") -> Iterator[str]:
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            yield from _files_by_name(path, f"{prefix}{path.name}/")
        else:
            yield prefix + path.name
