"""Serve a folder over HTTP on the loopback address, with a delay before each answer. Prints its URL.

Usage: python -m benchmarks.programs.slow_bucket FOLDER SECONDS
"""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            method, target, _ = (await reader.readuntil(b"\r\n\r\n")).decode().split(" ", 2)
            await asyncio.sleep(float(sys.argv[2]))
            file = Path(sys.argv[1], target.replace("..", "").lstrip("/"))
            body = file.read_bytes() if (is_there := file.is_file()) else b""
            head = (
                f"HTTP/1.1 {'200 OK' if is_there else '404 Not Found'}\r\nContent-Length: {len(body)}\r\n\r\n"
            )
            writer.write(head.encode() + (body if method == "GET" else b""))
    writer.close()


async def main() -> None:
    server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=1024)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
