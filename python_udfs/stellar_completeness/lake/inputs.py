"""What ledger meta is read from: named objects, and the local files that provide them."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from stellar_completeness.chain.networks import check_network
from stellar_completeness.errors import UserError
from stellar_completeness.lake.listing import File, list_files

# The most of one input that is ever in memory: a ledger, a line, a JSON document or a downloaded object.
MAX_OBJECT_BYTES = 256 * 2**20
CONFIG_FILE = ".config.json"

_READ_WHOLE = 2**20
# A Galexie file or partition: 0xFFFFFFFF less its first ledger, then the ledgers that it holds (SEP-54).
_GALEXIE_NAME = re.compile(r"[0-9A-F]{8}--(\d{1,10})(?:-(\d{1,10}))?(?:\.xdr.*)?")


Buffer = bytes | memoryview
# Content, an open file, or several of those that are compressed with zstd and are to be read as one.
Source = Buffer | io.FileIO | Iterator[Any]


class RawObject(NamedTuple):
    """A file or response in any format that `load` reads. `fetch` is called in another thread."""

    name: str
    fetch: Callable[[], Source]


class _Stream(io.FileIO):
    def __init__(self, file: File) -> None:
        self._file = file
        try:
            super().__init__(file.path)
        except FileNotFoundError:
            raise file.changed() from None

    def __del__(self) -> None:
        """Whoever reads it may stop anywhere."""
        self.close()

    def read(self, size: int | None = -1) -> bytes:
        content = super().read(size)
        self._file.check(self.fileno())
        return content

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer)
        self._file.check(self.fileno())
        return size or 0


def file_object(file: File) -> RawObject:
    return RawObject(file.path, partial(_open, file))


def local_objects(
    paths: Iterable[Path], passphrase: str, first: int | None = None, last: int | None = None
) -> Iterator[RawObject]:
    """The files in `paths`, oldest first as far as their names tell, without hidden ones in folders."""

    def is_wanted(name: str) -> bool:
        named = named_ledgers(name)
        return not named or (named[-1] >= (first or 0) and named[0] <= (last or named[0]))

    for path in sorted((path for path in paths if is_wanted(path.name)), key=lambda path: _order(str(path))):
        files = sorted(list_files(path, is_wanted), key=lambda file: _order(file.path))
        check_network(stated_network(path, files), passphrase, path)
        yield from map(file_object, files)


def named_ledgers(name: str) -> range:
    """Empty if the name does not tell."""
    match = _GALEXIE_NAME.fullmatch(name)
    return range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)


def stated_network(root: Path, files: list[File]) -> str | None:
    """Ledgers without transactions do not show their network, but Galexie's config does."""
    folders = {root, *map(Path, {file.path.removesuffix(file.name) for file in files})}
    folders |= {above for folder in folders for above in folder.parents if above.is_relative_to(root)}
    stated = None
    for config in sorted(folder / CONFIG_FILE for folder in folders if folder.is_relative_to(root)):
        if config.is_file():
            try:
                found = json.loads(config.read_bytes()).get("networkPassphrase")
            except (ValueError, AttributeError, RecursionError):
                raise UserError(f"{config} is not a JSON object.") from None
            check_network(found, stated, config.parent)
            stated = found or stated
    return stated


def _order(path: str) -> str:
    """Numbers in names sort by value. Galexie's prefix is dropped, since it puts the newest first."""
    return re.sub(r"[0-9A-F]{8}--|(\d+)", lambda match: match[1].zfill(20) if match[1] else "", path)


def _open(file: File) -> bytes | io.FileIO:
    stream = _Stream(file)
    if file.size > _READ_WHOLE:
        return stream
    with stream:
        content = stream.read(file.size)
        return content if len(content) == file.size else content + stream.read()
