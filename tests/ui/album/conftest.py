import shutil

import pytest

from tisc_desktop.library import decisions
from tisc_desktop.library.database import Library

NAMES = ("Anna", "Ben", "Carl", "Dora")  # Of the groups 1 to 4.


@pytest.fixture
def family(start, album_path):
    """The window on the sample album, with four of its six people named."""
    with Library(album_path) as library:
        for group_id, name in enumerate(NAMES, start=1):
            decisions.name_group(library, group_id, name)
    return start("--library", album_path)


@pytest.fixture
def copy_sample(grouped_sample, tmp_path):
    """Copies the sample's photos with these numbers to a folder that a test may change, and returns that."""

    def copy(numbers, below=""):
        (tmp_path / "album" / below).mkdir(parents=True, exist_ok=True)
        for number in numbers:
            shutil.copy(
                grouped_sample.with_name("photos") / f"synthetic-{number:02}.jpg", tmp_path / "album" / below
            )
        return tmp_path / "album"

    return copy
