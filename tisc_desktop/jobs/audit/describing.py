"""Give faces their vectors without grouping them."""

from tisc_desktop.jobs import models, saved_options
from tisc_desktop.jobs.align import align
from tisc_desktop.jobs.describe import describe
from tisc_desktop.library import face_table
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress


def describe_new_faces(library: Library, progress: Progress) -> None:
    if not library.read_only and face_table.any_undescribed(library):
        options = saved_options.read(library)
        with library.exclusive_job():
            align(library, transform=options.transform, lam=options.lam, seed=options.seed, progress=progress)
            describe(library, models.in_use(library).recogniser, options.seed, progress)
