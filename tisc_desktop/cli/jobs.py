"""The commands that run long jobs. Each imports its job only when it runs, which keeps the others quick."""

import os
import tempfile
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from tisc_desktop.cli.terminal import Terminal
from tisc_desktop.errors import UserError
from tisc_desktop.export.options import ExportOptions
from tisc_desktop.faces import model_folder
from tisc_desktop.jobs import models as model_jobs
from tisc_desktop.library import queries
from tisc_desktop.library.database import Library
from tisc_desktop.records import FacesMode


def run(request: Namespace, terminal: Terminal) -> None:
    from tisc_desktop.jobs.export import check_destination

    _check_folders(request)
    check_destination(request.out, request.folders, terminal.progress)
    with ExitStack() as stack:
        path = request.library or Path(
            stack.enter_context(tempfile.TemporaryDirectory(prefix="tisc-")), "run.tisc"
        )
        library = stack.enter_context(Library(path, create=True))
        stack.enter_context(library.exclusive_job())
        if known := [folder.path for folder in queries.folders(library)]:
            check_destination(request.out, known, terminal.progress)
        library.back_up_if_due(terminal.progress)
        _add_folders(library, request)
        if request.align == "landmarks":
            _check_landmarks(library)
        _scan(library, request, terminal, need_faces=True)
        # Names can come from the scan, so this is the first moment to know them.
        options = _export_options(library, request)
        if options.include == "named" and not any(group.named for group in queries.groups(library)):
            raise UserError("Nothing was exported: nobody has been named yet.")
        _group(library, request, terminal)
        _export(library, request.out, options, terminal)


def scan(request: Namespace, terminal: Terminal) -> None:
    _check_folders(request)
    with Library(request.library, create=True) as library, library.exclusive_job():
        library.back_up_if_due(terminal.progress)
        _add_folders(library, request)
        _scan(library, request, terminal, need_faces=False)


def group(request: Namespace, terminal: Terminal) -> None:
    with Library(request.library) as library, library.exclusive_job():
        library.back_up_if_due(terminal.progress)
        _group(library, request, terminal)


def export(request: Namespace, terminal: Terminal) -> None:
    with Library(request.library) as library:
        _export(library, request.out, _export_options(library, request), terminal)


def write_tags(request: Namespace, terminal: Terminal) -> None:
    from tisc_desktop.jobs.tags.write import write_tags as job

    with Library(request.library) as library:
        report = job(library, terminal.progress)
    terminal.skipped(report.problems)
    terminal.say(report.summary)


def models(request: Namespace, terminal: Terminal) -> None:
    if request.action == "download":
        model_jobs.download(terminal.progress)
        terminal.say(f"The models are in {model_folder.download_folder()}.")
        return
    files = model_folder.locate(model_folder.AUTO)
    megabytes = round(model_jobs.DOWNLOAD_BYTES / 1e6)
    automatic = (
        f"{files.description}, in {files.detector.parent}"
        if files
        else f"The same, until “tisc models download” has fetched YuNet and SFace ({megabytes} MB)"
    )
    terminal.show([f"none  {model_folder.BUILT_IN}", f"auto  {automatic}"])


def _check_folders(request: Namespace) -> None:
    """A slip of the keyboard shouldn't leave a new, empty library behind."""
    if request.models:
        model_folder.locate(os.path.expanduser(request.models))  # noqa: PTH111
    known = set()
    if request.library and os.path.lexists(request.library):
        with Library(request.library, create=True) as library:
            known = {folder.path for folder in queries.folders(library)}
    for folder in request.folders:
        # A folder of the library that is gone is only offline.
        if not os.path.isdir(folder) and Path(os.path.realpath(folder)) not in known:  # noqa: PTH112
            is_file = os.path.isfile(folder)  # noqa: PTH113
            raise UserError(
                f"{folder} is a file, not a folder." if is_file else f"There is no folder at {folder}."
            )


def _add_folders(library: Library, request: Namespace) -> None:
    from tisc_desktop.jobs.scan import add_folder

    if request.models:
        model_jobs.choose(library, request.models)
    known = {folder.path: folder for folder in queries.folders(library)}
    for path in filter(Path.is_dir, request.folders):
        old = known.get(path.resolve())
        mode, names = (old.faces_mode, old.names_from_folders) if old else (FacesMode.ALL, False)
        names = names if request.names_from_folders is None else request.names_from_folders
        add_folder(library, path, faces_mode=FacesMode(request.faces or mode), names_from_folders=names)


def _check_landmarks(library: Library) -> None:
    from tisc_desktop.jobs.export.choice import NO_LANDMARKS

    whole = all(folder.faces_mode is FacesMode.WHOLE for folder in queries.folders(library))
    if whole or model_jobs.describe(library) == model_folder.BUILT_IN:
        raise UserError(NO_LANDMARKS)


def _scan(library: Library, request: Namespace, terminal: Terminal, *, need_faces: bool) -> None:
    from tisc_desktop.jobs.scan import scan as job

    report = job(library, fetch_cloud_files=request.fetch_cloud_files, progress=terminal.progress)
    offline = [(folder, "The folder is offline.") for folder in report.offline]
    terminal.skipped(report.problems + offline)
    if need_faces and not report.faces:
        raise UserError(report.summary)
    terminal.say(f"{report.summary} Models: {model_jobs.describe(library)}.")


def _group(library: Library, request: Namespace, terminal: Terminal) -> None:
    from tisc_desktop.jobs.group import group as job

    terminal.say(job(library, request.group_options, terminal.progress).summary)


def _export_options(library: Library, request: Namespace) -> ExportOptions:
    chosen = tuple(queries.group_labelled(library, name).id for name in request.persons or ())
    return replace(request.export_options, group_ids=chosen or None)


def _export(library: Library, out: Path, options: ExportOptions, terminal: Terminal) -> None:
    from tisc_desktop.jobs.export import export as job

    report = job(library, out, options, terminal.progress)
    terminal.skipped(report.problems)
    terminal.say(report.summary)
