"""A URL that may hold a secret, and the form of it that is safe to show."""

import os
import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit
from urllib.request import url2pathname

from stellar_completeness.errors import UserError

LONGEST_MESSAGE = 300
# Path segments and query values shorter than this are words such as "v1" or "pubnet", not keys.
SHORTEST_KEY = 8

# A mistyped URL, or one with no scheme. No message repeats it, since it may hold a secret anywhere.
_LIKE_A_URL = re.compile(r"^\s*[\w+]{2,}:|^\w[\w-]*(\.[\w-]+)*\.[a-z]{2,}/|[@?]|password=", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class Address:
    url: str

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            # A `/`, `?` or `#` in a password ends the host early, and would be shown as one.
            is_valid = parts.port is None or "@" not in self.url.partition(parts.netloc)[2]
        except ValueError:
            is_valid = False
        if not is_valid:
            raise UserError("A URL has an invalid host or port. Percent-encode any password in it.")
        if not self.scheme and _LIKE_A_URL.search(self.url) and not os.path.lexists(self.url):
            raise UserError("A location is neither a file nor a URL of the form SCHEME://HOST/PATH.")

    @property
    def scheme(self) -> str:
        return urlsplit(self.url).scheme if "://" in self.url else ""

    @property
    def path(self) -> str | None:
        """The local file or folder, if it names one."""
        if self.scheme == "file":
            return url2pathname(urlsplit(self.url).path)
        return None if self.scheme else self.url

    def __repr__(self) -> str:
        """Providers put keys in the user, path or query of an HTTP URL, so only its host is shown."""
        if self.scheme in ("", "file"):
            return self.url
        parts = urlsplit(self.url)
        path = parts.path if self.scheme in ("s3", "gs") else ""
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"

    def scrub(self, message: object) -> str:
        """A library's or a server's message as one printable line, without this URL's secrets."""
        text = re.sub(r"(https?|s3|gs)://\S+", lambda _: str(self), str(message))
        for secret in self._secrets():
            text = text.replace(secret, "***").replace(unquote(secret), "***")
        words = "".join(letter if letter.isprintable() else " " for letter in text).split()
        return " ".join(words)[:LONGEST_MESSAGE]

    def _secrets(self) -> list[str]:
        if self.scheme in ("", "file"):
            return []
        parts = urlsplit(self.url)
        path = "" if self.scheme in ("s3", "gs") else parts.path
        keys = [*path.split("/"), *(value for _, value in parse_qsl(parts.query))]
        whole = [parts.query, parts.password or parts.username]
        return [secret for secret in whole if secret] + [key for key in keys if len(key) >= SHORTEST_KEY]
