"""The ClickHouse engine of chdb behind ClickHouse's HTTP interface, for stock clients and adapters.

Usage: python chdb_front.py FOLDER PORT PASSWORD. Prints a line when it is ready, then serves until stdin
closes.
"""

import base64
import os
import re
import sys
from collections import OrderedDict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from urllib.parse import parse_qsl, urlsplit

import chdb

FOLDER, PORT, PASSWORD = sys.argv[1:]
MAX_SESSIONS = 32
HTTP_PARAMETERS = {
    "client_protocol_version",
    "database",
    "enable_http_compression",
    "http_headers_progress_interval_ms",
    "query",
    "query_id",
    "send_progress_in_http_headers",
    "session_id",
    "wait_end_of_query",
}


class Session:
    def __init__(self):
        self.connection = chdb.connect(f"{FOLDER}/data?config-file={FOLDER}/config.xml")
        self.settings = {}

    def run(self, sql, parameters):
        if "database" in parameters:
            self.connection.query(f"use `{parameters['database']}`")
        for name, value in parameters.items():
            if name not in HTTP_PARAMETERS and self.settings.get(name) != value:
                self.connection.query(f"set {name} = '{value}'")
                self.settings[name] = value
        named_format = re.search(r"\sFORMAT (\w+)\s*$", sql[-80:])
        return self.connection.query(sql, named_format[1] if named_format else "TabSeparated").bytes()


sessions, sessions_lock = OrderedDict(), Lock()


def session(name):
    with sessions_lock:
        sessions[name] = sessions.pop(name, None) or Session()
        if len(sessions) > MAX_SESSIONS:
            sessions.popitem(last=False)
        return sessions[name]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        parameters = dict(parse_qsl(urlsplit(self.path).query))
        sql = parameters.get("query", "") + self.rfile.read(int(self.headers["Content-Length"])).decode()
        credentials = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        if credentials.partition(":")[2] != PASSWORD:
            return self.reply(403, b"Code: 516. DB::Exception: Authentication failed: password is incorrect.")
        try:
            return self.reply(200, session(parameters.get("session_id")).run(sql, parameters))
        except RuntimeError as error:
            return self.reply(500, str(error).encode())

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if status != 200 and (code := re.match(rb"Code: (\d+)", body)):
            self.send_header("X-ClickHouse-Exception-Code", code[1].decode())
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


# The engine stops when its last connection closes.
keep_alive = Session()
server = ThreadingHTTPServer(("127.0.0.1", int(PORT)), Handler)
Thread(target=server.serve_forever, daemon=True).start()
print("ready", flush=True)
sys.stdin.read()
os._exit(0)
