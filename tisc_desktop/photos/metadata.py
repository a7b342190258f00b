"""All that a file and its neighbours say about a picture: who is in it, and when it was taken."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tisc_desktop.photos import tags
from tisc_desktop.photos.decode import Header
from tisc_desktop.photos.formats import PHOTO_SUFFIXES, split_suffix
from tisc_desktop.records import FaceTag

# Part of every file's stamp. Raising it has all files read again, without detecting again.
VERSION = 1


class Beside(NamedTuple):
    """The files in a picture's folder that bear on it, by name."""

    sidecars: tuple[str, ...] = ()  # The preferred kind first.
    takeout: str | None = None
    picasa: str | None = None
    namesakes: tuple[str, ...] = ()  # Other pictures that may own its `IMG.xmp`.
    original: str | None = None  # For one of Takeout's edited versions, the picture that it was made from.

    @property
    def stamped(self) -> list[str]:
        """When one of these changes, comes or goes, the picture's metadata has to be read again."""
        return [*self.sidecars, *filter(None, (self.takeout, self.picasa))]


@dataclass(frozen=True)
class Metadata:
    size: tuple[int, int]  # Upright. (0, 0) for a video.
    tags: tuple[FaceTag, ...] = ()
    from_camera: bool = False  # The file itself says when it was taken.


def files_beside(names: Iterable[str], pictures: Iterable[str]) -> dict[str, Beside]:
    """Given the names of all the files in a folder, and those of its photos and videos. Opens nothing."""
    by_lower = {name.lower(): name for name in names}
    return {
        name: Beside(
            tuple(
                by_lower[wanted]
                for base in (name, split_suffix(name)[0])
                if (wanted := f"{base.lower()}.xmp") in by_lower
            )
        )
        for name in pictures
    }


def read_metadata(path: Path, header: Header | None, beside: Beside | None = None) -> Metadata:
    """`header` is None for a video. Without `beside`, the folder is listed. Bad metadata never raises."""
    if header is None or split_suffix(path.name)[1] not in PHOTO_SUFFIXES:
        return Metadata((0, 0))
    found = tags.read_tags(path, width=header.width, height=header.height, orientation=header.orientation)
    return Metadata((header.width, header.height), tuple(found))
