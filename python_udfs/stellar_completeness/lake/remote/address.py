"""A URL that may hold a secret, and the form of it that is safe to show."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from stellar_completeness.errors import UserError

LONGEST_MESSAGE = 300
# Path segments and query values shorter than this are words such as "v1" or "pubnet", not keys.
SHORTEST_KEY = 8


@dataclass(frozen=True, repr=False)
class Address:
    url: str

    def __post_init__(self) -> None:
        try:
            _ = urlsplit(self.url).port
        except ValueError:
            raise UserError("A URL has an invalid host or port. Percent-encode any password in it.") from None

    @property
    def scheme(self) -> str:
        return urlsplit(self.url).scheme if "://" in self.url else ""

    def __repr__(self) -> str:
        """Providers put keys in the user, path or query of an HTTP URL, so only its host is shown."""
        if self.scheme in ("", "file"):
            return self.url
        parts = urlsplit(self.url)
        path = parts.path if self.scheme in ("s3", "gs") else ""
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"

    def scrub(self, message: object) -> str:
        """A library's or a server's message as one printable line, without this URL's secrets."""
        text = re.sub(r"https?://\S+", lambda _: str(self), str(message))
        for secret in self._secrets():
            text = text.replace(secret, "***").replace(unquote(secret), "***")
        words = "".join(letter if letter.isprintable() else " " for letter in text).split()
        return " ".join(words)[:LONGEST_MESSAGE]

    def _secrets(self) -> list[str]:
        if self.scheme not in ("http", "https"):
            return []
        parts = urlsplit(self.url)
        keys = [*parts.path.split("/"), *(value for _, value in parse_qsl(parts.query))]
        whole = [parts.query, parts.password or parts.username]
        return [secret for secret in whole if secret] + [key for key in keys if len(key) >= SHORTEST_KEY]
