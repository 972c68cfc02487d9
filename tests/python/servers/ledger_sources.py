"""Places to load ledgers from: an S3 server (moto), a folder over HTTP, and a stand-in for Stellar RPC."""

import json
import struct
from base64 import b64encode
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Thread

import zstandard
from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server


class QuietHandler(WSGIRequestHandler):
    def log(self, *arguments):
        pass


class Server:
    """Runs a WSGI application. `fault(request)` may answer in its place, and `requests` lists what came."""

    def __init__(self, application):
        self.application = application
        self.reset()

    def reset(self):
        self.requests = []
        self.fault = lambda request: None

    def fail(self, times, response, when=lambda request: True):
        """Give this response to the first `times` requests that `when` accepts."""
        left = iter(range(times))
        self.fault = lambda request: response if when(request) and next(left, None) is not None else None

    def __call__(self, environ, start_response):
        request = Request(environ)
        self.requests.append(request)
        return (self.fault(request) or self.application)(environ, start_response)

    @contextmanager
    def running(self):
        server = make_server("127.0.0.1", 0, self, threaded=True, request_handler=QuietHandler)
        self.url = f"http://127.0.0.1:{server.port}"
        Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield self
        finally:
            server.shutdown()
            server.server_close()


def cut_short(environ, start_response):
    """A response whose connection closes before the promised bytes have come."""
    start_response("200 OK", [("Content-Length", "5000"), ("Connection", "close")])
    return [b"{"]


def serving(objects, prefix="/", absent=404, is_chunked=False):
    """A web server with no listing, over a mapping of keys to contents."""

    @Request.application
    def application(request):
        if (content := objects.get(request.path.removeprefix(prefix))) is None:
            return Response(status=absent)
        return Response(iter([content[:9], content[9:]]) if is_chunked else content)

    return application


def metas_of(chain):
    return {ledger.sequence: ledger.meta.to_xdr_bytes() for ledger in chain.ledgers}


def data_lake(chain, *options, **named):
    return data_lake_of(metas_of(chain), chain.passphrase, *options, **named)


def data_lake_of(metas, passphrase, per_batch=1, per_partition=8, extension="zst", has_config=True):
    """The objects that Galexie would write for these ledgers."""

    def name(first, size):
        return f"{2**32 - 1 - first:08X}--{first}" + (f"-{first + size - 1}" if size > 1 else "")

    batches, objects = {}, {}
    for sequence in metas:
        batches.setdefault(sequence // per_batch * per_batch, []).append(sequence)
    for first, held in batches.items():
        batch = struct.pack(">3I", held[0], held[-1], len(held)) + b"".join(map(metas.get, held))
        size = per_batch * per_partition
        folder = f"{name(first // size * size, size)}/" if per_partition > 1 else ""
        objects[f"{folder}{name(first, per_batch)}.xdr.{extension}"] = zstandard.compress(batch)
    if has_config:
        config = {"networkPassphrase": passphrase, "version": "0.2.0", "compression": "zstd"}
        config |= {"ledgersPerBatch": per_batch, "batchesPerPartition": per_partition}
        objects[".config.json"] = json.dumps(config).encode()
    return objects


class S3(Server):
    def __init__(self):
        from moto.server import create_backend_app

        super().__init__(create_backend_app("s3"))

    def create(self, bucket, objects, prefix="", acl="public-read"):
        client = self.application.test_client()
        headers = {"Authorization": "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/s3/aws4_request"}
        headers |= {"x-amz-acl": acl}
        for path, content in {"": b"", **{f"/{prefix}{key}": body for key, body in objects.items()}}.items():
            assert client.put(f"/{bucket}{path}", data=content, headers=headers).status_code == 200


@dataclass
class FakeRpc:
    """Answers as stellar-rpc does. `metas` maps each ledger in its retention window to a LedgerCloseMeta."""

    passphrase: str
    metas: dict[int, bytes] = field(default_factory=dict)
    longest_page: int = 200

    def __call__(self, environ, start_response):
        call = environ["werkzeug.request"].get_json()
        return getattr(self, call["method"])(**call.get("params", {}))(environ, start_response)

    def getNetwork(self):
        return rpc_result({"passphrase": self.passphrase, "protocolVersion": 25})

    def getLatestLedger(self):
        return rpc_result({"id": "00" * 32, "protocolVersion": 25, "sequence": max(self.metas)})

    def getLedgers(self, startLedger, pagination):
        oldest, latest = min(self.metas), max(self.metas)
        if not oldest <= startLedger <= latest:
            window = f"the oldest ledger: {oldest} and the latest ledger: {latest} for this rpc instance"
            return rpc_error(-32600, f"start ledger ({startLedger}) must be between {window}")
        page = range(startLedger, latest + 1)[: min(pagination["limit"], self.longest_page)]
        ledgers = [{"sequence": n, "metadataXdr": b64encode(self.metas[n]).decode()} for n in page]
        return rpc_result(
            {"ledgers": ledgers, "latestLedger": latest, "oldestLedger": oldest, "cursor": str(page[-1])}
        )


def rpc_result(result):
    return Response(json.dumps({"jsonrpc": "2.0", "id": 1, "result": result}))


def rpc_error(code, message):
    return Response(json.dumps({"jsonrpc": "2.0", "id": 1, "error": {"code": code, "message": message}}))
