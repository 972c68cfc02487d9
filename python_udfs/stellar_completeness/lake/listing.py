"""Lists local files once, so that whatever is later read can be shown to be what was listed."""

import os
import stat
from collections.abc import Callable, Iterator
from typing import NamedTuple

from stellar_completeness.errors import UserError


class File(NamedTuple):
    """An edit can keep a file's size and mtime, but not its ctime."""

    path: str
    size: int
    stamp: tuple[int, int, int]  # inode, mtime and ctime

    @property
    def name(self) -> str:
        return self.path.rpartition(os.sep)[2]

    @property
    def change_key(self) -> str:
        return ":".join(map(str, (self.size, *self.stamp)))

    def check(self, descriptor: int) -> None:
        """Call this after reading, with the file still open."""
        if _file(self.path, os.fstat(descriptor)) != self:
            raise self.changed()

    def changed(self) -> "Changed":
        return Changed(f"{self.path} changed or vanished after it was listed. Run the command again.")


class Changed(UserError):
    """Its message names the file."""


def list_files(place: str | os.PathLike[str], is_wanted: Callable[[str], bool] = bool) -> Iterator[File]:
    """A file, or those under a folder with wanted names, not hidden ones, in no order. Links are followed."""
    pending, seen = [os.fspath(place)], set()
    while pending:
        path = pending.pop()
        try:
            status = os.stat(path)  # noqa: PTH116
            if stat.S_ISREG(status.st_mode):
                yield _file(path, status)
            elif not stat.S_ISDIR(status.st_mode):
                raise UserError(f"{path} is not a regular file or a folder.")
            elif (folder := (status.st_dev, status.st_ino)) not in seen:
                seen.add(folder)
                with os.scandir(path) as entries:
                    pending += (
                        entry.path for entry in entries if entry.name[0] != "." and is_wanted(entry.name)
                    )
        except OSError as error:
            raise UserError(f"Cannot list {path}: {error.strerror}.") from None


def _file(path: str, status: os.stat_result) -> File:
    return File(path, status.st_size, (status.st_ino, status.st_mtime_ns, status.st_ctime_ns))
