from itertools import count

import pyarrow.dataset as ds
import pytest
from click.testing import CliRunner

from fixtures.chain import Chain
from fixtures.operations import Payment
from servers.ledger_sources import S3
from stellar_completeness.cli import main

BUCKET_NUMBERS = count()


@pytest.fixture(scope="session")
def chain():
    """Ledgers 984 to 1023, which cross a file boundary of our lake."""
    chain = Chain(first=984)
    for amount in range(1, 41):
        chain.close(Payment(amount))
    return chain


@pytest.fixture(scope="session")
def s3_server():
    with S3().running() as server:
        yield server


@pytest.fixture
def s3(s3_server, monkeypatch):
    """The server stands in for S3 and for GCS, whose XML API is the same. Nothing can get past it."""
    s3_server.reset()
    for name in ("AWS_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "GOOGLE_BASE_URL", "HTTPS_PROXY"):
        monkeypatch.setenv(name, s3_server.url)
    monkeypatch.setenv("AWS_METADATA_ENDPOINT", s3_server.url)
    return s3_server


@pytest.fixture
def bucket():
    return f"bucket{next(BUCKET_NUMBERS)}"


@pytest.fixture
def lake(tmp_path):
    return tmp_path / "lake"


@pytest.fixture
def load(lake):
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, ["load", "--lake", str(lake), *map(str, arguments)])
        assert result.exit_code == status, (result.output, result.exception)
        return result.output

    return run


@pytest.fixture
def held(lake, chain):
    """The lake's ledger numbers, once it is known that each has the chain's hash and its one transaction."""

    def read(source=chain):
        ledgers, transactions = (
            ds.dataset(lake / table).to_table().sort_by("ledger_sequence")
            for table in ("ledgers", "transactions")
        )
        numbers = ledgers["ledger_sequence"].to_pylist()
        assert ledgers["ledger_hash"].to_pylist() == [source[number].hash for number in numbers]
        expected = [tx.hash for number in numbers for tx in source[number].transactions]
        assert [tx_hash.hex() for tx_hash in transactions["tx_hash"].to_pylist()] == expected
        return numbers

    return read
