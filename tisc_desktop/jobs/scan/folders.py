"""Add a folder to a library, and change how it is scanned."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tisc_desktop.errors import UserError
from tisc_desktop.library import catalog, folder_options, queries
from tisc_desktop.library.database import Library
from tisc_desktop.library.folder_options import FolderOptions
from tisc_desktop.photos.exclusions import as_stored
from tisc_desktop.records import FacesMode, Folder

_FILES_ASKED = 200


def add_folder(
    library: Library,
    path: Path,
    *,
    faces_mode: FacesMode | None = None,
    names_from_folders: bool | None = None,
    names_depth: int | None = None,
    videos: bool | None = None,
    frames_per_second: float | None = None,
    exclude: Iterable[str] = (),
    include: Iterable[str] = (),
) -> int:
    """Add a folder, or change the options of one that is there, even offline. The next scan reads it.

    An option left at None stays as the folder had it, also under an earlier name.
    `exclude` adds patterns to those that it has, and `include` takes some away.
    """
    given: dict[str, Any] = {
        "faces_mode": faces_mode and FacesMode(faces_mode),
        "names_from_folders": names_from_folders,
        "names_depth": names_depth,
        "videos": videos,
        "frames_per_second": frames_per_second,
    }
    root, options = _root(library, path), options_for(library, path, FolderOptions())
    dropped = {stored for pattern in include for stored in (pattern, as_stored(root, pattern))}
    excluded = (*(one for one in options.excluded if one not in dropped), *exclude)
    chosen = {key: value for key, value in given.items() if value is not None}
    return set_options(library, root, replace(options, excluded=excluded, **chosen))


def options_for(library: Library, path: Path, defaults: FolderOptions) -> FolderOptions:
    """Those of this folder, or of the one that it was before it was renamed, or else the defaults."""
    root, folders = _root(library, path), queries.folders(library)
    same = [folder for folder in folders if folder.path == root]
    same = same or [folder for folder in folders if _has_moved(library, folder, root)]
    return folder_options.read(library)[same[0].id] if same else defaults


def set_options(library: Library, path: Path, options: FolderOptions) -> int:
    """Add the folder if it is new. Returns its id."""
    root = _root(library, path)
    excluded = tuple(dict.fromkeys(as_stored(root, pattern) for pattern in options.excluded if pattern))
    with library.transaction():
        folder_id = catalog.add_folder(library, root)
        folder_options.save(library, folder_id, replace(options, excluded=excluded))
    return folder_id


def _root(library: Library, path: Path) -> Path:
    real = Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 - this never raises
    return real if real in [folder.path for folder in queries.folders(library)] else _existing_folder(path)


def _existing_folder(path: Path) -> Path:
    try:
        folder = Path(path).expanduser().resolve(strict=True)
    except (FileNotFoundError, NotADirectoryError, RuntimeError):
        raise UserError(f"There is no folder at {path}.") from None
    except OSError as error:
        raise UserError(f"The folder {path} can't be opened: {error.strerror}.") from error
    if not folder.is_dir():
        raise UserError(f"{path} is a file. Add the folder that holds it.")
    return folder


def _has_moved(library: Library, folder: Folder, to: Path) -> bool:
    """Whether it has vanished, and at least half of its files are in the other place."""
    if os.path.lexists(folder.path):
        return False
    files = list(catalog.files(library, folder.id))
    asked = files[:: len(files) // _FILES_ASKED + 1]
    return bool(asked) and 2 * sum(os.path.lexists(to / below) for below in asked) >= len(asked)
