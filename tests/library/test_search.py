from datetime import date
from pathlib import Path

import pytest

from tests.library.builder import add_face, add_folder, add_photo, propose
from tisc_desktop.library import decisions, queries, search
from tisc_desktop.library.search import Order, PhotoFilter, Selection


@pytest.fixture
def album(library):
    home, work = add_folder(library, "/home"), add_folder(library, "/work")
    for folder, name, taken_at, groups in (
        (home, "100%_é/a.jpg", "2021-06-30 23:59:59", (1, 2)),
        (home, "100%_é too/b.jpg", None, (1,)),
        (home, "100ab é/c.jpg", "2019-01-01 00:00:00", (2,)),
        (work, "d.jpg", "2021-07-01 00:00:00", (1, 2)),
    ):
        photo_id = add_photo(library, folder, name, taken_at)
        for group_id in groups:
            add_face(library, photo_id, group_id)
    return library


@pytest.mark.parametrize(
    ("wanted", "photo_ids"),
    [
        (PhotoFilter(), [3, 1, 4, 2]),
        (PhotoFilter(under=Path("/home")), [3, 1, 2]),
        (PhotoFilter(under=Path("/home/100%_é")), [1]),
        (PhotoFilter(under=Path("/elsewhere")), []),
        (PhotoFilter(first_day=date(2019, 1, 1), last_day=date(2021, 6, 30)), [3, 1]),
        (PhotoFilter(together=(1,)), [1, 4, 2]),
        (PhotoFilter(together=(1, 2)), [1, 4]),
        (PhotoFilter(under=Path("/work"), together=(1, 2)), [4]),
    ],
)
def test_photos_are_found_by_folder_date_and_people(album, wanted, photo_ids):
    assert search.photo_ids(album, wanted) == photo_ids


def test_faces_sort_by_date_with_the_undated_last(album):
    assert search.face_ids(album, Selection(1, order=Order.DATE)) == [1, 5, 3]


def test_suggested_and_flagged_faces_of_people_need_review(album):
    decisions.name_group(album, 1, "Anna")
    propose(album, [4], 1)
    album.execute("INSERT INTO flags VALUES (3, 1), (5, 1)")
    decisions.confirm(album, [5])
    assert search.face_ids(album, Selection(needs_review=True)) == [3, 4]
    assert [group.to_review for group in queries.groups(album)] == [2, 0]
