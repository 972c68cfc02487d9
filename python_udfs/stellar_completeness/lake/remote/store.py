"""Objects in a folder, in a bucket or behind HTTP."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import url2pathname

from obstore.exceptions import BaseError
from obstore.store import GCSStore, HTTPStore, LocalStore, S3Store

from stellar_completeness.errors import UserError
from stellar_completeness.lake.inputs import MAX_OBJECT_BYTES
from stellar_completeness.lake.remote.address import Address
from stellar_completeness.lake.remote.retry import RETRIES, Passing, retrying

if TYPE_CHECKING:
    from obstore.store import ClientConfig, GCSCredential, RetryConfig, S3Config

LISTED_KEYS = 1000
# S3 answers only in a bucket's own region, and the public data lake is not in the default one.
S3_REGIONS = {"aws-public-blockchain": "us-east-2"}


class Store:
    """Tells an absent object (None) from a failure to read it (UserError)."""

    def __init__(self, address: Address, retries: int = RETRIES, is_signed: bool = False) -> None:
        self.address, self._retries = address, retries
        self.can_list = address.scheme not in ("http", "https")
        with self._explained("open"):
            self._objects = _connect(address, retries, is_signed)

    def read(self, key: str) -> bytes | None:
        with self._explained(f"read {key} from"):
            return retrying(self._retries)(self._read, key)

    def has(self, key: str) -> bool:
        with self._explained(f"look for {key} in"):
            try:
                self._objects.head(key)
            except FileNotFoundError:
                return False
            return True

    def first_keys(self) -> list[str]:
        """The first keys in name order: one request, however many objects there are."""
        if isinstance(self._objects, LocalStore):
            return list(islice(_files_by_name(Path(self._objects.prefix or "")), LISTED_KEYS))
        with self._explained("list"):
            pages = self._objects.list(chunk_size=LISTED_KEYS)
            return [item["path"] for item in next(iter(pages), [])]

    def _read(self, key: str) -> bytes | None:
        try:
            response = self._objects.get(key)
        except FileNotFoundError:
            return None
        if response.meta["size"] > MAX_OBJECT_BYTES:
            raise UserError(f"{key} in {self.address} is above the limit of {MAX_OBJECT_BYTES} bytes.")
        try:
            return bytes(response.bytes())
        except BaseError as error:
            # obstore retries requests, but a body that breaks off only if it has an ETag.
            raise Passing(error) from None

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError, ValueError) as error:
            cause = str(error).partition("Debug source:")[0]
            raise UserError(f"Cannot {action} {self.address}: {self.address.scrub(cause)}") from None


def _connect(address: Address, retries: int, is_signed: bool) -> GCSStore | HTTPStore | LocalStore | S3Store:
    retry: RetryConfig = {"max_retries": retries}
    client: ClientConfig = {"allow_http": True, "read_timeout": "30s", "timeout": "10m"}
    parts = urlsplit(address.url)
    match address.scheme:
        case "":
            return LocalStore(address.url)
        case "file":
            return LocalStore(url2pathname(parts.path))
        case "http" | "https":
            if parts.username:
                login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
                client["default_headers"] = {"Authorization": f"Basic {b64encode(login).decode()}"}
            return HTTPStore(address.url, client_options=client, retry_config=retry)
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


def _no_credential() -> "GCSCredential":
    return {"token": "", "expires_at": None}


def _files_by_name(folder: Path, prefix: str = "") -> Iterator[str]:
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            yield from _files_by_name(path, f"{prefix}{path.name}/")
        else:
            yield prefix + path.name
