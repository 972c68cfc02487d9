"""Unpack every file of a folder, and do nothing with it.

Usage: python -m benchmarks.programs.bare_zstd FOLDER
"""

import json
import sys
from pathlib import Path

import zstandard

if __name__ == "__main__":
    unpacker, room = zstandard.ZstdDecompressor(), bytearray(2**24)
    files = list(Path(sys.argv[1]).rglob("*.zst"))
    size = sum(unpacker.stream_reader(file.read_bytes()).readinto(room) for file in files)
    print(json.dumps({"ledgers": len(files), "bytes": size}))
