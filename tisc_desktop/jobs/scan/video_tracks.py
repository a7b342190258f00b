"""Save the faces that were followed through a stretch of a video, around what the user has decided there."""

from dataclasses import replace

from tisc_desktop.faces.matching import pair_up, same_face
from tisc_desktop.geometry import Box
from tisc_desktop.jobs.scan.video_reading import FollowedFace, Stretch, View
from tisc_desktop.library import catalog, face_store, videos
from tisc_desktop.library.database import Library

_FORGOTTEN_MARGIN = (
    0.45  # In seconds, just short of one sample: an earlier scan may have sampled other frames.
)


def save(library: Library, video_id: int, stretch: Stretch) -> None:
    decided: list[tuple[int, float, Box]] = []
    forgotten: list[tuple[float, Box]] = []
    for frame in videos.frames(library, video_id, stretch.after, None if stretch.finished else stretch.until):
        face_store.retire_undecided(library, frame.photo_id)
        faces = face_store.faces_of(library, frame.photo_id)
        decided += [(face.id, frame.time, face.box) for face in faces if face.in_view]
        forgotten += [(frame.time, box) for box in face_store.forgotten_boxes(library, frame.photo_id)]
    taken: set[int] = set()
    for face in stretch.faces:
        times = face.path[0][0], face.path[-1][0]
        track_id = videos.save_track(library, face.track_id, video_id, times, face.last_box, face.main)
        face_ids = [face_id for face_id, time, box in decided if _passes(face, time, box, 0)]
        if not any(_passes(face, time, box, _FORGOTTEN_MARGIN) for time, box in forgotten):
            face_ids += [_save_view(library, video_id, view, taken) for view in face.views]
        taken.update(face_ids)
        videos.put_on_track(library, face_ids, track_id)
    videos.advance(library, video_id, stretch.until, stretch.finished, stretch.problem)
    catalog.set_grouping_due(library, True)


def _passes(face: FollowedFace, time: float, box: Box, margin: float) -> bool:
    """`margin` reaches beyond the ends of the track, where a cut may have put someone else in its place."""
    _, there = min(face.path, key=lambda step: abs(step[0] - time))
    return face.path[0][0] - margin <= time <= face.path[-1][0] + margin and same_face(there, box)


def _save_view(library: Library, video_id: int, view: View, taken: set[int]) -> int:
    photo_id = videos.frame_at(library, video_id, view.time, view.size)
    # A face that this scan has just saved may overlap this one, and is someone else.
    faces = [one for one in face_store.faces_of(library, photo_id) if one.id not in taken]
    paired = pair_up([view.face.box], [one.box for one in faces])
    stored = faces[paired[0]] if paired else None
    face = replace(view.face, earlier=(stored.id, stored.start)) if stored else view.face
    return face_store.save_face(library, photo_id, face)
