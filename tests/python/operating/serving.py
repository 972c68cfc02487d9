"""The API, in this process and as a program."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families
from starlette.testclient import TestClient

from stellar_completeness.api.app import make_app
from stellar_completeness.results.location import Location

PROGRAM = Path(sys.executable).with_name("stellar-completeness")


def client_of(workdir):
    return TestClient(make_app(Location(workdir), ["testserver"]))


def metrics_of(client):
    """By name without its prefix, followed by the label values."""
    families = text_string_to_metric_families(client.get("/metrics").raise_for_status().text)
    return {
        (sample.name.removeprefix("stellar_completeness_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


@contextmanager
def started(*arguments, **options):
    with subprocess.Popen([PROGRAM, *map(str, arguments)], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving(workdir, *arguments):
    with started("serve", "--port", 0, "--workdir", workdir, *arguments, stdout=subprocess.PIPE) as process:
        url = process.stdout.readline().split()[-1]
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            yield client


def open_findings(client, query=""):
    """The run, source, kind and ledger of each, over pages of two."""
    found, cursor = [], ""
    while cursor is not None:
        answer = client.get(f"/v1/findings?limit=2&{query}{cursor}").raise_for_status().json()
        assert len(answer["data"]) <= 2
        found += [
            (row["found_in_run"], row["source"], row["kind"], row["first_ledger"]) for row in answer["data"]
        ]
        cursor = answer["pagination"]["next"] and f"&cursor={answer['pagination']['next']}"
    return found


def headline_of(client):
    """Its colour and its text."""
    page = client.get("/").raise_for_status().text
    return re.search(r'<header class="(\w+)">.*?<h1>(.*?)</h1>', page, re.DOTALL).groups()
