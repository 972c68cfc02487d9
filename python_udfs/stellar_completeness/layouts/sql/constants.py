"""Refuses text that no value could equal. In a filter, such a slip would leave rows out without a word."""

import re

from stellar_completeness.chain.strkeys import is_strkey
from stellar_completeness.layouts.sql.parsing import Refusal
from stellar_completeness.layouts.sql.values import Value

_LIKE_A_STRKEY = re.compile(r"(?:^|[-:])([GCM][A-D][A-Z2-7]{50,70})$")
_FORMS = {
    "address": (r"[GCMLB][A-Z2-7]{55,68}", "an address"),
    "asset": (r"native|.*-G[A-Z2-7]{55}", "an asset, which is written native or CODE-ISSUER"),
    "hash": (r"[0-9a-f]{64}", "a hash, which is 64 hex digits in lower case"),
}


def require_possible(tested: Value, other: Value) -> None:
    if not (isinstance(text := other.constant, str) and text):
        return
    if (found := _LIKE_A_STRKEY.search(text)) and not is_strkey(found[1]):
        raise Refusal(f"{found[1]!r} fails its checksum, so it has a wrong letter")
    pattern, wanted = _FORMS.get(tested.type or "", (".*", ""))
    if not re.fullmatch(pattern, text, re.DOTALL):
        raise Refusal(f"{text[:80]!r} is not {wanted}")
    if text[0] == "M" and tested.type == "address" and tested.sql in ("from_address", "to_address"):
        raise Refusal(f"{tested.sql} is never a muxed account. Use its base account, which starts with G")
