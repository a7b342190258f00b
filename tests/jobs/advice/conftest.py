import pytest

from tests.jobs.planted import Planted


@pytest.fixture
def album(library, monkeypatch):
    return Planted(library, monkeypatch)
