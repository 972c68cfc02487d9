import pytest

from stellar_completeness.decoders.catalogue import PLUGINS_VARIABLE


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Write a plug-in file and name it to the UDFs. Everything a protocol's file can import is in scope."""

    def install(text):
        path = tmp_path / "plugin.py"
        path.write_text(f"from stellar_completeness.decoders import *\n{text}\n")
        monkeypatch.setenv(PLUGINS_VARIABLE, str(path))
        return str(path)

    return install
