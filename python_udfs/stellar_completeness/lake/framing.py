"""Finds the LedgerCloseMeta values in an input, by its content and not by its name."""

import binascii
import json
import re
import struct
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import zstandard

from stellar_completeness.errors import UserError
from stellar_completeness.lake.extract import Extractor
from stellar_completeness.lake.inputs import MAX_OBJECT_BYTES, too_large
from stellar_completeness.xdr.buffers import Bytes, bytes_view
from stellar_completeness.xdr.problems import TRAILING, describe

MAX_BATCH_LEDGERS = 100_000
# Parsed, a value can take thirty times the room of its text.
_MAX_JSON_VALUES = 10 * MAX_BATCH_LEDGERS

_ZSTD_MAGIC, _GZIP_MAGIC = b"\x28\xb5\x2f\xfd", b"\x1f\x8b"

# zstandard's reader is the fastest, but is silent about a frame that is cut short. Such a frame
# swallows the next one, so we append a frame and look for its content.
_END = b"end" * 32
_END_FRAME = zstandard.compress(_END)

# Bare meta starts with its version, and base64 meta with that word's zeros.
_META_START, _BASE64_START, _JSON_START = b"\0\0\0", b"AAAA", b"{"


class Reader:
    """Feeds inputs to an extractor, through one buffer that it reuses. Each thread needs its own."""

    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor
        self._zstd = zstandard.ZstdDecompressor()
        self._buffer = np.empty(4 * 2**20, np.uint8)

    def read(self, content: bytes) -> int:
        """Add every ledger in `content` to the extractor. Returns its size without compression."""
        data = self._decompressed(content)
        head = data[:256].tobytes()
        if sequences := _batch_range(head):
            self._read_batch(data, sequences)
        elif head.startswith(_META_START):
            self._read_meta(data)
        elif head.lstrip().startswith(_BASE64_START):
            self._read_base64("Line", _lines(data))
        elif head.lstrip().startswith(_JSON_START):
            self._read_base64("Entry", enumerate(_rpc_metas(data), 1))
        else:
            raise UserError(
                "It is not a Galexie batch, LedgerCloseMeta (binary, or base64 lines) or getLedgers result."
            )
        return len(data)

    def _decompressed(self, content: bytes) -> Bytes:
        if len(content) > MAX_OBJECT_BYTES:
            raise too_large()
        try:
            if content.startswith(_ZSTD_MAGIC):
                data = self._drain(self._zstd.stream_reader(content + _END_FRAME, read_across_frames=True))
                if data[-len(_END) :].tobytes() != _END:
                    raise UserError("It does not decompress: it ends in the middle of a zstd frame.")
                return data[: -len(_END)]
            if content.startswith(_GZIP_MAGIC):
                return self._drain(pa.CompressedInputStream(pa.BufferReader(content), "gzip"))
        except (zstandard.ZstdError, OSError) as error:
            raise UserError(f"It does not decompress: {error}.") from error
        return bytes_view(content)

    def _drain(self, stream: Any) -> Bytes:
        used = 0
        while size := stream.readinto(self._buffer[used:]):
            used += size
            if used > MAX_OBJECT_BYTES:
                raise too_large()
            if used == len(self._buffer):
                self._buffer.resize(min(2 * used, MAX_OBJECT_BYTES + 1), refcheck=False)
        return bytes_view(self._buffer[:used])

    def _read_batch(self, data: Bytes, sequences: range) -> None:
        if len(sequences) > MAX_BATCH_LEDGERS:
            raise UserError(
                f"It is a batch of {len(sequences):,} ledgers. The limit is {MAX_BATCH_LEDGERS:,}."
            )
        position = 12
        for expected in sequences:
            sequence, position = self.extractor.add(data, position)
            if sequence != expected:
                raise UserError(f"The batch holds ledger {sequence} in the place of ledger {expected}.")
        if position != len(data):
            raise UserError(describe(TRAILING))

    def _read_meta(self, data: Bytes) -> None:
        if self.extractor.add(data, 0)[1] != len(data):
            raise UserError(describe(TRAILING))

    def _read_base64(self, unit: str, texts: Iterable[tuple[int, bytes | str]]) -> None:
        for number, text in texts:
            try:
                self._read_meta(bytes_view(binascii.a2b_base64(text, strict_mode=True)))
            except ValueError as error:
                raise UserError(f"{unit} {number} is not base64: {error}.") from error
            except UserError as error:
                raise type(error)(f"{unit} {number}: {error}") from error


def _batch_range(head: bytes) -> range:
    """The ledgers that a LedgerCloseMetaBatch announces.

    Bare meta starts with its version and then a tag of 0 or 1, which cannot announce a ledger after 1.
    """
    first, last, count = struct.unpack(">III", head[:12].ljust(12, b"\0"))
    sequences = range(first, last + 1)
    if first and count == len(sequences):
        return sequences
    if 2 <= first <= last and count < len(sequences) <= MAX_BATCH_LEDGERS:
        raise UserError(f"It is a batch of ledgers {first} to {last}, but holds {count}.")
    return range(0)


def _lines(data: Bytes) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank, with their numbers."""
    number = 1
    for match in re.finditer(rb"(\s*+)(\S*)", data.data):
        number += match[1].count(b"\n")
        if match[2]:
            yield number, match[2]


def _rpc_metas(data: Bytes) -> list[str]:
    """From a getLedgers response, or from its `result` alone."""
    text = data.tobytes()
    if sum(map(text.count, b"{[,")) > _MAX_JSON_VALUES:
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
