import os

import pytest
from hypothesis import settings

from tisc_desktop.library.database import Library

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees the user's own library, settings or models."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TISC_HOME", str(home))
    return home


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "test.tisc", create=True) as opened:
        yield opened
