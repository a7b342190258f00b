"""The jobs as the window's threads call them.

Each imports its job when it runs: the window must appear before OpenCV, SciPy and the rest have loaded.
"""

from typing import TYPE_CHECKING

from tisc_desktop.jobs import saved_options
from tisc_desktop.jobs.options import GroupOptions
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress

if TYPE_CHECKING:
    from tisc_desktop.jobs.update import UpdateReport


def update(library: Library, progress: Progress, *, fetch_cloud_files: bool = False) -> "UpdateReport":
    from tisc_desktop.jobs import update

    return update.update(library, fetch_cloud_files=fetch_cloud_files, progress=progress)


def group(library: Library, progress: Progress, *, options: GroupOptions) -> str:
    return saved_options.group_and_save(library, options, progress, in_window=True).summary


def fill_with_sample(library: Library, progress: Progress) -> None:
    from tisc_desktop import sample
    from tisc_desktop.jobs import models, scan

    folder = library.path.with_name("Synthetic sample")
    folder.mkdir(exist_ok=True)
    sample.draw_album(folder, progress)
    models.choose(library, "none")  # A recogniser knows real faces, not drawn ones.
    scan.add_folder(library, folder)
