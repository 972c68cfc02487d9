"""The API, in this process and as a program."""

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
