"""`metadata.jsonl`, and the record of an export's settings."""

import dataclasses
import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import cv2
import numpy as np
import PIL

from tisc_desktop import __version__
from tisc_desktop.export import crops, names
from tisc_desktop.export.options import ExportOptions
from tisc_desktop.records import Face, FaceState, Photo

FORMAT_VERSION = 1
_OPTIONAL_FIELDS = ("person", "landmarks", "alignment_error")

Line = dict[str, Any]


@dataclass(frozen=True)
class ManifestEntry:
    """One exported image."""

    face: Face
    photo: Photo
    source: PurePath
    person: str | None
    split: str  # Empty without splits.
    file_name: str  # Below the split's folder.
    transform: np.ndarray

    @property
    def path(self) -> str:
        return _in_split(self.split, self.file_name)


def paths(entries: Sequence[ManifestEntry]) -> set[str]:
    """Of the images and their manifests."""
    return {path for entry in entries for path in (entry.path, _in_split(entry.split, names.MANIFEST))}


def manifests(
    lines: Mapping[str, list[Line]], tick: Callable[[], None]
) -> tuple[dict[str, bytes], list[str]]:
    """Each split's manifest by its path, and the fields that had to be emptied.

    `datasets` takes a field's type from each manifest's first lines, and refuses splits that differ. So full
    lines come first, and a field that one split never has is null in all.
    """
    filled = {
        field: {any(line[field] is not None for line in split) for split in lines.values()}
        for field in _OPTIONAL_FIELDS[1:]
    }
    emptied = {field: None for field, answers in filled.items() if len(answers) > 1}
    files = {}
    for split, split_lines in lines.items():
        split_lines.sort(
            key=lambda line: (*(line[field] is None for field in _OPTIONAL_FIELDS), line["file_name"])
        )
        text = bytearray()
        for line in split_lines:
            tick()
            text += f"{json.dumps(line | emptied)}\n".encode()
        files[_in_split(split, names.MANIFEST)] = bytes(text)
    return files, list(emptied)


def line(entry: ManifestEntry, options: ExportOptions) -> Line:
    face, photo = entry.face, entry.photo
    source = entry.source.as_posix() if options.relative_sources else entry.source
    return {
        "file_name": entry.file_name,
        # A byte that isn't text can't be written to JSON in a form that every reader accepts.
        "source": os.fsencode(source).decode(errors="backslashreplace"),
        "person": entry.person,
        "box": _rounded(face.box, 3),
        "transform": _rounded(entry.transform, 9),
        "face_id": face.id,
        "source_sha256": photo.content_hash,
        "confirmed": face.state is FaceState.CONFIRMED,
        "landmarks": _rounded(face.landmarks, 3),
        "quality": _rounded(face.quality, 4),
        "sharpness": _rounded(face.sharpness, 4),
        "alignment_error": _rounded(face.alignment_error, 4),
        "padding": _rounded(crops.padding_share(entry.transform, options.side, photo.width, photo.height), 4),
    }


def settings(options: ExportOptions) -> bytes:
    record = {
        "format_version": FORMAT_VERSION,
        "options": dataclasses.asdict(options) | {"size": options.side},
        "versions": {
            "tisc-desktop": __version__,
            "numpy": np.__version__,
            "opencv": cv2.__version__,
            "pillow": PIL.__version__,
        },
    }
    return f"{json.dumps(record, indent=2)}\n".encode()


def _in_split(split: str, path: str) -> str:
    return f"{split}/{path}" if split else path


def _rounded(numbers: Sequence[float] | np.ndarray | float | None, digits: int) -> Any:
    return None if numbers is None else np.asarray(numbers, float).round(digits).tolist()
