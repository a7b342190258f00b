"""Write the confirmed faces of named people to sidecars, where other photo programs find them."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tisc_desktop.errors import UserError
from tisc_desktop.library import copies, queries, search
from tisc_desktop.library.database import Library
from tisc_desktop.photos import tags
from tisc_desktop.photos.decode import read_header
from tisc_desktop.photos.failures import UnreadablePhoto
from tisc_desktop.photos.fingerprint import content_hash
from tisc_desktop.photos.formats import PHOTO_SUFFIXES
from tisc_desktop.photos.tags import writing
from tisc_desktop.photos.tags.xmp import Canvas
from tisc_desktop.progress import Progress, Step, silent
from tisc_desktop.records import Face, FaceState, FaceTag, Photo
from tisc_desktop.wording import counted

_BATCH = 500


@dataclass(frozen=True)
class TagReport:
    written: int
    unchanged: int
    problems: list[tuple[Path, str]]

    @property
    def summary(self) -> str:
        if not (self.written or self.unchanged):
            return "No tags were written: only confirmed faces of named people are, and there are none yet."
        parts = [f"Wrote face tags to {counted(self.written, 'sidecar')}."]
        if self.unchanged:
            parts.append(f"Already up to date: {self.unchanged:,}.")
        if self.problems:
            parts.append(f"Skipped {counted(len(self.problems), 'photo')}.")
        return " ".join(parts)


def write_tags(library: Library, progress: Progress = silent) -> TagReport:
    names = {group.id: group.label for group in queries.groups(library) if group.named}
    shared_stems = functools.lru_cache(maxsize=64)(_shared_stems)
    written, unchanged, problems = 0, 0, []
    for photo, path, faces in _files(library, progress):
        tagged = {
            face.id: FaceTag(face.box, names[face.group_id])
            for face in faces
            if face.state is FaceState.CONFIRMED and face.group_id in names
        }
        try:
            if not (tagged or any(sidecar.exists() for sidecar in tags.sidecars(path))):
                continue
            if not path.exists():
                raise UserError("The photo is offline, or was moved since the last scan.")
            if content_hash(path) != photo.content_hash:
                raise UserError("The photo was changed since the last scan.")
            canvas = Canvas(photo.width, photo.height, read_header(path).orientation)
            sidecar = writing.sidecar_for(path, shared_stems(path.parent))
            withdrawn = [face.box for face in faces if face.id not in tagged]
            if writing.write(sidecar, canvas, list(tagged.values()), withdrawn):
                written += 1
            elif tagged:
                unchanged += 1
        except (UserError, OSError) as error:
            if tagged:
                problems.append((path, _cause(error)))
    if problems and not (written or unchanged):
        raise UserError("No tags could be written. {}: {}".format(*problems[0]))
    return TagReport(written, unchanged, problems)


def _files(library: Library, progress: Progress) -> Iterator[tuple[Photo, Path, list[Face]]]:
    """Each copy of each photo that has faces. A RAW beside a JPEG is left out: its frame differs."""
    photo_ids = search.photo_ids(library, search.PhotoFilter())
    for first in range(0, len(photo_ids), _BATCH):
        batch = photo_ids[first : first + _BATCH]
        faces = defaultdict(list)
        with library.snapshot():
            ids = [face_id for photo_id in batch for face_id in search.face_ids_in_photo(library, photo_id)]
            for face in queries.faces(library, ids):
                faces[face.photo_id].append(face)
            photos, files = queries.photos(library, batch), copies.of_photos(library, batch)
        for done, photo_id in enumerate(batch, start=first):
            progress(Step("Writing face tags", done, len(photo_ids)))
            for copy in files.get(photo_id, ()):
                if faces[photo_id] and not copy.companion:
                    yield photos[photo_id], copy.path, faces[photo_id]


def _shared_stems(folder: Path) -> set[str]:
    stems = Counter(path.stem for path in folder.iterdir() if path.suffix.lower() in PHOTO_SUFFIXES)
    return {stem for stem, count in stems.items() if count > 1}


def _cause(error: UserError | OSError) -> str:
    if isinstance(error, OSError):
        return f"Its sidecar can't be written: {error.strerror or error}."
    return error.cause if isinstance(error, UnreadablePhoto) else str(error)
