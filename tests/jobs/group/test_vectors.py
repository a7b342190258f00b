"""When the recogniser runs, and on which box."""

import pytest

from tests.jobs.albums import faces, portrait, save, scanned, together
from tisc_desktop.faces.recogniser import Recogniser
from tisc_desktop.geometry import Box
from tisc_desktop.jobs import models
from tisc_desktop.jobs.draw_face import draw_face
from tisc_desktop.jobs.group import group
from tisc_desktop.jobs.update import update
from tisc_desktop.library import catalog, decisions, history, queries, vectors
from tisc_desktop.library.database import Library


@pytest.fixture
def boxes(monkeypatch):
    """Each box that the recogniser is given."""
    seen, vector = [], Recogniser.vector
    monkeypatch.setattr(
        Recogniser, "vector", lambda self, picture, box: seen.append(box) or vector(self, picture, box)
    )
    return seen


@pytest.fixture
def album(library, tmp_path, boxes):
    for number in (0, 5, 10, 1, 6, 11):
        save(tmp_path / "photos" / f"{number}.jpg", portrait(number))
    scanned(library, tmp_path / "photos")
    group(library)
    return library


def test_each_face_is_described_once_from_its_green_box(album, boxes):
    update(album), group(album)
    assert boxes == [face.green for face in faces(album)] != [face.start for face in faces(album)]


def test_a_box_set_by_hand_or_taken_back_gives_a_new_vector_at_the_next_update(album, boxes):
    face = faces(album)[0]
    by_hand = face.green._replace(angle=0.5)
    decisions.set_green_box(album, face.id, by_hand)
    boxes.clear()
    assert update(album).group
    history.undo(album)
    assert update(album).group and not update(album).group
    assert boxes == [pytest.approx(by_hand, abs=1e-4), faces(album)[0].green]


@pytest.mark.parametrize("stage", ["Describing faces", "Grouping faces"])
def test_a_face_drawn_during_grouping_is_aligned_and_described(library, tmp_path, stage):
    save(tmp_path / "photos" / "pair.jpg", together(0, 1))
    scanned(library, tmp_path / "photos")
    drawn = []

    def draw(step):
        if step.stage == stage and not drawn:
            with Library(library.path) as window:
                drawn.append(draw_face(window, faces(window)[0].photo_id, Box(120, 150, 50, 50)))

    group(library, progress=draw)
    assert queries.faces(library, drawn)[0].alignment_error is not None
    assert vectors.lacking(library, models.in_use(library).recogniser.embedding_name) == []
    assert not catalog.grouping_due(library)
