"""Tables out, and decisions back in."""

import csv
import json

import numpy as np
import pandas
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tisc_desktop import UserError, open_library
from tisc_desktop.jobs.tables import cells, rows
from tisc_desktop.library import history, vectors

ODD_NAMES = [
    "=1+1",
    "-Bo",
    "@SUM(A1)",
    "'=x",
    "'t Hart",
    "007",
    "1-2",
    "May 5",
    "TRUE",
    'Zoë, "李"; x',
    "nan",
]


@pytest.fixture
def five(album):
    """1 is Anna's and confirmed, 2 and 3 are in Group 2, 4 is ungrouped, and 5 is suggested for Anna."""
    album.add("Anna")
    album.propose([album.add(), album.add()])
    album.add()
    album.propose([album.add()], 1)


def places(api):
    return [(row["person"], row["state"]) for row in api.faces()]


def table(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_three_formats_hold_the_same_rows(album, api, five, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "_PAGE", 2)
    monkeypatch.setattr("tisc_desktop.library.face_table.any_undescribed", lambda library: False)
    vectors.save(album.library, "model", [1, 2, 3, 5], np.eye(4))
    album.library.execute("UPDATE photos SET taken_at = '1987-01-01 00:00:00', taken_precision = 'year'")
    for suffix in ("csv", "jsonl", "parquet"):
        assert api.write_faces(tmp_path / f"faces.{suffix}", vectors=True).faces == 5
    lines = [json.loads(line) for line in (tmp_path / "faces.jsonl").read_text().splitlines()]
    assert [line.pop("vector") for line in lines] == [*np.eye(4)[:3].tolist(), None, [0, 0, 0, 1]]
    assert lines == api.faces()
    assert lines[1] | {"source": ""} == {
        **{"face_id": 2, "source": "", "time": None, "taken_at": "1987", "person": "Group 2"},
        **{"state": "suggested", "flagged": False, "box": [40, 30, 36, 36], "green_box": [57.5, 47.5, 36, 0]},
        **{"landmarks": None, "quality": 1, "sharpness": 1, "alignment_error": None, "yaw": None},
    }
    assert api.vectors().tolist() == np.insert(np.eye(4), 3, 0, axis=0).tolist()
    as_csv, as_parquet = (
        pandas.read_csv(tmp_path / "faces.csv"),
        pandas.read_parquet(tmp_path / "faces.parquet"),
    )
    for frame in (as_csv, as_parquet):
        assert list(frame) == [*lines[0], "vector"]
        assert frame.source.tolist() == [str(path) for path in album.paths.values()]
        assert frame.flagged.dtype == bool
    assert json.loads(as_csv.vector[4]) == as_parquet.vector[4].tolist() == [0, 0, 0, 1]


def test_a_table_that_is_cut_short_leaves_the_earlier_one(album, five, tmp_path):
    (tmp_path / "tables").mkdir()
    earlier = table(tmp_path / "tables", "mine")
    with (
        open_library(album.library.path, progress=lambda step: 1 / 0) as api,
        pytest.raises(ZeroDivisionError),
    ):
        api.write_faces(earlier)
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["mine"]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_odd_names_come_back_unchanged(album, api, tmp_path, suffix):
    for name in ODD_NAMES:
        album.add(name)
    path = tmp_path / f"faces.{suffix}"
    api.write_faces(path)
    assert api.apply(path).summary == "The table changes nothing."
    api.merge(*ODD_NAMES, into="Everyone")
    api.apply(path)
    assert [person for person, _ in places(api)] == ODD_NAMES
    if suffix == "csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            assert not any(row["person"][0] in "=+-@" for row in csv.DictReader(file))


@given(st.text("'=-1a ./"))
@example("''=x")
def test_guarding_can_be_taken_back(text):
    assert cells.unguarded(cells.guarded(text)) == text


def test_an_edited_table_is_one_decision_and_can_be_applied_twice(album, api, five):
    before, frame = places(api), pandas.DataFrame(api.faces())
    frame.loc[0, "state"] = "ignored"
    frame.loc[1, "state"] = "confirmed"
    frame.loc[2, "person"] = "Anna"
    frame.loc[3, "person"] = "Ben"
    frame.loc[4, "person"] = None
    assert "New: “Ben”" in api.apply(frame).summary
    after = places(api)
    assert after == [
        (None, "ignored"),
        *((name, "confirmed") for name in ("Group 2", "Anna", "Ben")),
        (None, "ungrouped"),
    ]
    assert (api.apply(frame).faces, places(api)) == (0, after)
    assert len(history.entries(album.library)) == 1
    api.undo()
    assert places(api) == before


def test_two_groups_can_swap_all_their_faces(album, api):
    first, second = (album.propose([album.add()]) for _ in range(2))
    api.apply([{"face_id": 1, "person": f"Group {second}"}, {"face_id": 2, "person": f"Group {first}"}])
    assert [person["faces"] for person in api.people()] == [1, 1]
    assert places(api)[0] == (f"Group {second}", "confirmed")


@pytest.mark.parametrize(
    "content",
    [
        "face_id,person\n2,Zoë\n",
        '\ufeff"Face ID";"Person";"box"\r\n2,0;"Zoë";"[1, 2]"\r\n;;\r\n',
        "sep=\t\nMy faces\n\nperson\tnote\tface_id\n Zoe\u0308 \tx\t2.0",
        "face_id, state, person\r2, Confirmed, Zoë\r2, confirmed, Zoë",
        "face_id,person,note\n2,Zoë,".encode() + b"caf\xe9",
    ],
)
def test_tables_as_spreadsheets_save_them(api, five, tmp_path, content):
    assert api.apply(table(tmp_path, content)).faces == 1
    assert places(api)[1] == ("Zoë", "confirmed")


def test_numbered_people_survive_the_loss_of_their_zeros(album, api, tmp_path):
    for name in ("001", "002", "002"):
        album.add(name)
    assert api.apply(table(tmp_path, "face_id,person\n1,1\n2,2\n3,1\n")).faces == 1
    assert [person for person, _ in places(api)] == ["001", "002", "001"]


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        (b"9,Ben,,", "no face 9"),
        (b"1.234,Ben,,", "whole number"),
        (b"3,Ben,done,", "state must be"),
        (b"3,Zo\xeb,,", "CSV UTF-8"),
        (b"3,#NAME?,,", "spreadsheet's error"),
        (b"3,Group 9,,", "no “Group 9”"),
        (b"2,Cleo,,", "row 2 too"),
        (b"4,,confirmed,", "needs a person"),
        (b"3,Ben,,other.jpg", "not in other.jpg"),
        (b"3,Doe, Jo,,x", "more cells"),
        (b'3,"Ben,,\n4,Cleo,,', "quotation mark"),
        (b"3," + b"x" * 201, "at most 200"),
    ],
)
def test_a_bad_row_is_named_and_nothing_changes(api, five, tmp_path, last, cause):
    before = places(api)
    with pytest.raises(UserError, match=f"^Row 4: .*{cause}"):
        api.apply(table(tmp_path, b"face_id,person,state,source\n2,Ben,,\n\n" + last))
    assert places(api) == before


def test_what_is_no_table_is_refused_with_the_cause(tisc, album, tmp_path):
    for content, cause in (
        ("face_id,person".encode("utf-16"), "CSV UTF-8"),
        (b"", "header"),
        (b"a,b\n", "header"),
    ):
        assert cause in tisc("apply", table(tmp_path, content), "--library", album.library.path, code=1).err
    assert "workbook" in tisc("apply", "faces.xlsx", "--library", album.library.path, code=1).err
    tisc("faces", "--out", tmp_path / "faces.txt", "--library", album.library.path, code=2)
