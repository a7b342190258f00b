"""Bring a library up to date with its folders."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tisc_desktop.errors import UserError
from tisc_desktop.jobs import models as model_jobs
from tisc_desktop.jobs.scan.plan import make_plan
from tisc_desktop.library import catalog, queries
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress, Step, silent
from tisc_desktop.records import FacesMode
from tisc_desktop.wording import counted


@dataclass(frozen=True)
class ScanReport:
    photos: int  # This and `faces` count the whole library.
    faces: int
    examined: int  # The photos that were new or changed.
    problems: list[tuple[Path, str]]
    cloud_only: int
    offline: list[Path]
    changed: bool

    @property
    def summary(self) -> str:
        if not self.photos:
            sentences = ["No photos were found."]
        elif not self.faces:
            sentences = [f"No faces were found in {counted(self.photos, 'photo')}."]
        else:
            news = f" ({self.examined:,} new or changed)" if 0 < self.examined < self.photos else ""
            sentences = [f"{counted(self.faces, 'face')} in {counted(self.photos, 'photo')}{news}."]
        if self.problems:
            sentences.append(f"{counted(len(self.problems), 'file')} couldn't be read.")
        if self.cloud_only:
            sentences.append(f"{counted(self.cloud_only, 'photo is', 'photos are')} only in the cloud.")
        if self.offline:
            sentences.append(f"{counted(len(self.offline), 'folder is', 'folders are')} offline.")
        return " ".join(sentences)


def add_folder(
    library: Library, path: Path, *, faces_mode: FacesMode = FacesMode.ALL, names_from_folders: bool = False
) -> int:
    """Add a folder, or change the options of one that is there. The next scan reads it."""
    try:
        folder = Path(path).expanduser().resolve(strict=True)
    except (FileNotFoundError, NotADirectoryError, RuntimeError):
        raise UserError(f"There is no folder at {path}.") from None
    except OSError as error:
        raise UserError(f"The folder {path} can't be opened: {error.strerror}.") from error
    if not folder.is_dir():
        raise UserError(f"{path} is a file. Add the folder that holds it.")
    return catalog.add_folder(library, folder, FacesMode(faces_mode), names_from_folders)


def scan(
    library: Library,
    *,
    fetch_cloud_files: bool = False,
    progress: Progress = silent,
    after_saving: Callable[[int, int], None] = lambda examined, left: None,
) -> ScanReport:
    """`after_saving` runs between transactions, with the number of photos examined and of files left."""
    reported_at = 0.0

    def tick() -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > 0.1:
            reported_at = time.monotonic()
            progress(Step("Looking for photos"))

    with library.exclusive_job():
        tick()
        models = model_jobs.in_use(library)
        plan = make_plan(library, models.key, fetch_cloud_files, tick)
        examined, changed = 0, plan.changed
        if plan.entries:
            from tisc_desktop.jobs.scan.reader import Reader

            reader = Reader(library, models, progress, after_saving)
            reader.read(plan.entries)
            examined, changed = reader.examined, changed or reader.changed
        changed = bool(catalog.settle(library)) or changed
        problems = plan.problems + queries.problems(library)
        return ScanReport(
            *catalog.totals(library), examined, problems, plan.cloud_only, plan.offline, changed
        )
