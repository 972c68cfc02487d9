"""One process of a ClickHouse UDF pool: Arrow blocks in on stdin, results out on stdout."""

import json
import sys
from contextlib import redirect_stdout
from io import BufferedReader
from typing import BinaryIO, cast

import pyarrow as pa

from stellar_completeness.engines.hosting import installed_udf


def main() -> None:
    environment, name, signature, _revision = sys.argv[1:]
    requests, replies = cast(BufferedReader, sys.stdin.buffer), sys.stdout.buffer
    # A plug-in that prints must not write into the replies.
    with redirect_stdout(sys.stderr):
        while requests.peek(1):
            block = pa.ipc.open_stream(requests).read_all()
            try:
                _reply(replies, installed_udf(name, signature, json.loads(environment))(*block.columns))
            except Exception as error:
                print(f"{type(error).__name__}: {error}", flush=True)
                # Given no reply at all, ClickHouse reports only an empty stream and drops our message.
                _reply(replies, pa.array([], pa.null()))
                sys.exit(1)


def _reply(replies: BinaryIO, result: pa.Array) -> None:
    # ClickHouse stops reading at the last row, so an end-of-stream marker would open the next reply.
    batch = pa.record_batch({"result": result})
    replies.write(batch.schema.serialize())
    replies.write(batch.serialize())
    replies.flush()


if __name__ == "__main__":
    main()
