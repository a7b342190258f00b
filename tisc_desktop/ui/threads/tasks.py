"""The jobs as the window's threads call them.

Each imports its job when it runs: the window must appear before OpenCV, SciPy and the rest have loaded.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from tisc_desktop.export.options import ExportOptions
from tisc_desktop.jobs.options import GroupOptions
from tisc_desktop.library import queries
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress
from tisc_desktop.records import FacesMode
from tisc_desktop.ui.session import GROUP_OPTIONS

if TYPE_CHECKING:
    from tisc_desktop.jobs.update import UpdateReport


def add_folder(library: Library, path: Path, faces_mode: FacesMode | None, names_from_folders: bool) -> None:
    from tisc_desktop.jobs import scan

    if faces_mode is not None or path.resolve() not in [folder.path for folder in queries.folders(library)]:
        scan.add_folder(
            library, path, faces_mode=faces_mode or FacesMode.ALL, names_from_folders=names_from_folders
        )


def update(library: Library, progress: Progress, *, fetch_cloud_files: bool = False) -> "UpdateReport":
    from tisc_desktop.jobs import update

    options = GroupOptions(**library.setting(GROUP_OPTIONS, {}))
    return update.update(library, options, fetch_cloud_files=fetch_cloud_files, progress=progress)


def group(library: Library, options: GroupOptions, progress: Progress) -> str:
    from tisc_desktop.jobs import group

    return group.group(library, options, progress).summary


def export(library: Library, progress: Progress, *, folder: Path, options: ExportOptions) -> str:
    from tisc_desktop.jobs import export

    return export.export(library, folder, options, progress).summary


def copy_photos(library: Library, photo_ids: list[int], folder: Path, progress: Progress) -> str:
    from tisc_desktop.jobs import copy_photos

    return copy_photos.copy_photos(library, photo_ids, folder, progress).summary


def write_tags(library: Library, progress: Progress) -> str:
    from tisc_desktop.jobs.tags import write

    return write.write_tags(library, progress).summary


def fill_with_sample(library: Library, progress: Progress) -> None:
    from tisc_desktop import sample
    from tisc_desktop.jobs import models, scan

    folder = library.path.with_name("Synthetic sample")
    folder.mkdir(exist_ok=True)
    sample.draw_album(folder, progress)
    models.choose(library, "none")  # A recogniser knows real faces, not drawn ones.
    scan.add_folder(library, folder)
