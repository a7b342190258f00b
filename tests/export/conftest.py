import pytest

from tests.export.album import Album


@pytest.fixture
def album(library, tmp_path):
    return Album(library, tmp_path / "photos")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
