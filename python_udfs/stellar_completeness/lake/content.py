"""Gives any input as plain XDR, a buffer at a time. Its format is told by its content, not its name."""

import binascii
import io
import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from types import SimpleNamespace
from typing import Any

import pyarrow as pa
import zstandard

from stellar_completeness.errors import UserError
from stellar_completeness.lake.inputs import MAX_OBJECT_BYTES, Buffer, Source
from stellar_completeness.lake.workers import claim_room
from stellar_completeness.xdr.buffers import Bytes, bytes_view, room

# In a stream, stellar-core writes each ledger after its length, with this bit set.
RECORD_MARK = 2**31

_BUFFER_BYTES = 4 * 2**20
_WORKER_BYTES = 16 * 2**20
# Parsed, a value can take thirty times the room of its text.
_MAX_JSON_VALUES = 1_000_000
_LINES_AT_ONCE = 10_000

_ZSTD_MAGIC, _GZIP_MAGIC = b"\x28\xb5\x2f\xfd", b"\x1f\x8b"
# zstandard's reader is the fastest, but is silent about a frame that is cut short. Such a frame
# swallows the next one, so we append a frame and look for its content.
_END = b"end" * 32
_END_FRAME = zstandard.compress(_END)
# A new decompressor would fault in a new window of several megabytes for each file.
_idle_decompressors: list[zstandard.ZstdDecompressor] = []

# Meta starts with its version, so its base64 starts with that word's zeros.
_TEXT_START = re.compile(rb"\s*(AAAA|\{)")


class Content:
    """`data` is a buffer of the input from position `offset` on. `is_last` if nothing follows it."""

    def __init__(self, stream: Any, decompressor: zstandard.ZstdDecompressor | None = None) -> None:
        self._stream, self._decompressor = stream, decompressor
        self._ending = _END if decompressor else b""
        self._buffer, self._used = room(_BUFFER_BYTES), 0
        self.is_seekable = isinstance(stream, io.FileIO | io.BytesIO)
        self.is_text = isinstance(stream, _Pieces)
        self.offset, self.is_last = 0, False
        self.advance(0)

    def advance(self, count: int) -> None:
        """Drop `count` bytes, and read more."""
        rest, self.offset = self._buffer[count : self._used], self.offset + count
        if len(rest) == len(self._buffer):
            self._buffer = _larger(len(rest))
        self._buffer[: len(rest)], self._used = rest, len(rest)
        try:
            while self._used < len(self._buffer) and not self.is_last:
                size = self._stream.readinto(self._buffer[self._used :])
                self._used, self.is_last = self._used + size, not size
        except (zstandard.ZstdError, OSError) as error:
            raise UserError(f"It cannot be read or does not decompress: {error}.") from error
        self.data: Bytes = bytes_view(self._buffer[: max(self._used - len(self._ending), 0)])
        if self.is_last and self._decompressor:
            if self._buffer[len(self.data) : self._used].tobytes() != _END:
                raise UserError("It does not decompress: it ends in the middle of a zstd frame.")
            _idle_decompressors.append(self._decompressor)
            self._decompressor = None

    def skip_to(self, offset: int) -> None:
        if self.is_seekable and offset > self.offset + self._used:
            self._used, self.offset = 0, self._stream.seek(offset)
            self.advance(0)
        while self.offset < offset and len(self.data):
            self.advance(min(offset - self.offset, len(self.data)))


def open_content(source: Source) -> Content:
    if not isinstance(source, Buffer | io.FileIO):
        return _zstd_content(source)
    stream = source if isinstance(source, io.FileIO) else io.BytesIO(source)
    magic = stream.read(4)
    stream.seek(0)
    if magic == _ZSTD_MAGIC:
        content = _zstd_content([source])
    elif magic.startswith(_GZIP_MAGIC):
        content = Content(pa.CompressedInputStream(stream, "gzip"))
    else:
        content = Content(stream)
    if text := _TEXT_START.match(content.data[:256].tobytes()):
        entries = _json_entries(content) if text[1] == b"{" else _lines(content)
        return Content(_Pieces(with_record_marks(_decoded(entries))))
    return content


def with_record_marks(metas: Iterable[bytes]) -> Iterator[bytes]:
    for meta in metas:
        yield from ((RECORD_MARK | len(meta)).to_bytes(4), meta)


def _zstd_content(sources: Iterable[Buffer | io.FileIO]) -> Content:
    try:
        decompressor = _idle_decompressors.pop()
    except IndexError:
        decompressor = zstandard.ZstdDecompressor()
    each = (iter(partial(one.read, 2**20), b"") if isinstance(one, io.FileIO) else [one] for one in sources)
    pieces = chain(chain.from_iterable(each), [_END_FRAME])
    frames: Any = SimpleNamespace(read=lambda size: next(pieces, b""))
    return Content(decompressor.stream_reader(frames, read_across_frames=True), decompressor)


class _Pieces:
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._piece = filter(None, pieces), memoryview(b"")

    def readinto(self, buffer: Any) -> int:
        piece = self._piece or memoryview(next(self._pieces, b""))
        size = min(len(piece), len(buffer))
        memoryview(buffer)[:size], self._piece = piece[:size], piece[size:]
        return size


def _larger(size: int) -> Bytes:
    if size > MAX_OBJECT_BYTES:
        raise UserError(f"It holds a ledger, line or JSON document of over {MAX_OBJECT_BYTES // 2**20} MiB.")
    if size >= _WORKER_BYTES:
        claim_room()
    return room(MAX_OBJECT_BYTES + 2 * len(_END) if 4 * size >= MAX_OBJECT_BYTES else 4 * size)


def _decoded(entries: Iterable[bytes | str]) -> Iterator[bytes]:
    for number, text in enumerate(entries, 1):
        try:
            yield binascii.a2b_base64(text, strict_mode=True)
        except ValueError as error:
            raise UserError(f"Entry {number} is not base64: {error}.") from error


def _lines(content: Content) -> Iterator[bytes]:
    while len(content.data):
        text = content.data.tobytes()
        lines = text.split(None, _LINES_AT_ONCE)
        has_more = len(lines) > _LINES_AT_ONCE or not (content.is_last or text[-1:].isspace())
        used = len(text) - (len(lines.pop()) if has_more else 0)
        del text
        yield from lines
        content.advance(used)


def _json_entries(content: Content) -> list[str]:
    """From a getLedgers response, or from its `result` alone."""
    while not content.is_last:
        content.advance(0)
    text = str(content.data.data, "latin-1")
    if sum(map(text.count, "{[,")) > _MAX_JSON_VALUES:
        raise UserError(
            f"It is JSON with over {_MAX_JSON_VALUES:,} values, so it is no getLedgers result in XDR."
        )
    try:
        response = json.loads(text)
        metas = [ledger["metadataXdr"] for ledger in response.get("result", response)["ledgers"]]
    except (ValueError, RecursionError) as error:
        raise UserError(f"It is not valid JSON: {error}.") from error
    except (KeyError, TypeError):
        metas = [None]
    if not all(isinstance(meta, str) for meta in metas):
        raise UserError("It is JSON, but not a getLedgers result with a metadataXdr for each ledger.")
    return metas
