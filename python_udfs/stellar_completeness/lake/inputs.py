"""What `load` reads: named objects, and the local files that provide them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from stellar_completeness.chain.networks import name_of
from stellar_completeness.errors import UserError

MAX_OBJECT_BYTES = 512 * 2**20

# A Galexie file or partition: 0xFFFFFFFF less its first ledger, then the ledgers that it holds (SEP-54).
_GALEXIE_NAME = re.compile(r"[0-9A-F]{8}--(\d+)(?:-(\d+))?(?:\.xdr.*)?")


class RawObject(NamedTuple):
    """A file or response in any format that `load` reads. `fetch` is called once, in a worker thread."""

    name: str
    fetch: Callable[[], bytes]


def too_large() -> UserError:
    return UserError(
        f"It holds more than {MAX_OBJECT_BYTES // 2**20} MiB, the limit for one input. Split it."
    )


def local_objects(
    paths: Iterable[Path], passphrase: str, first: int | None = None, last: int | None = None
) -> Iterator[RawObject]:
    """The files in `paths`, oldest first as far as their names tell, without hidden ones in folders."""
    for path in sorted(paths, key=_order):
        if match := _GALEXIE_NAME.fullmatch(path.name):
            lowest, highest = int(match[1]), int(match[2] or match[1])
            if highest < (first or 0) or lowest > (last or lowest):
                continue
        if path.is_dir():
            _check_network(path / ".config.json", passphrase)
            children = (child for child in path.iterdir() if not child.name.startswith("."))
            yield from local_objects(children, passphrase, first, last)
        else:
            yield RawObject(str(path), partial(_read, path))


def _order(path: Path) -> list[str]:
    """Numbers in names sort by value. Galexie's prefix is dropped, since it puts the newest first."""
    name = re.sub(r"[0-9A-F]{8}--", "", str(path))
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)]


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise UserError("It is not a regular file or a folder.")
    if path.stat().st_size > MAX_OBJECT_BYTES:
        raise too_large()
    return path.read_bytes()


def _check_network(config: Path, passphrase: str) -> None:
    """Ledgers without transactions do not show their network, but Galexie's config does."""
    if not config.is_file():
        return
    try:
        stated = json.loads(config.read_bytes()).get("networkPassphrase") or passphrase
    except (ValueError, AttributeError, RecursionError):
        raise UserError(f"{config} is not a JSON object.") from None
    if stated != passphrase:
        raise UserError(f"{config} says {name_of(stated)}, not {name_of(passphrase)}. Set --network.")
