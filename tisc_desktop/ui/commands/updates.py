"""What the commands that start a job do: add, scan, group, erase, export and the models."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QFileDialog

from tisc_desktop.errors import Cancelled, UserError
from tisc_desktop.export.options import ExportOptions
from tisc_desktop.jobs import models
from tisc_desktop.jobs.options import GroupOptions
from tisc_desktop.library import erase, search
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress
from tisc_desktop.records import FacesMode, Folder
from tisc_desktop.ui import file_manager, widgets
from tisc_desktop.ui.context import Place, View
from tisc_desktop.ui.dialogs.dialog import Question, ask
from tisc_desktop.ui.dialogs.export import ExportDialog
from tisc_desktop.ui.dialogs.folders import AddFolderDialog, FoldersDialog
from tisc_desktop.ui.dialogs.models import BENEFIT, DOWNLOAD_SIZE, ModelsDialog
from tisc_desktop.ui.dialogs.run_options import RunOptionsDialog
from tisc_desktop.ui.session import GROUP_OPTIONS
from tisc_desktop.ui.threads import tasks
from tisc_desktop.ui.threads.worker import Job, Worker, on_library
from tisc_desktop.wording import counted

if TYPE_CHECKING:
    from tisc_desktop.jobs.update import UpdateReport
    from tisc_desktop.ui.window import Window

_BUILT_IN = "Using the built-in method, which splits a person into more groups; “Same Person?” joins them."


class JobCommands:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._context, self._session, self._notices = window.context, window.context.session, window.notices
        window.pages.overview.strictness_chosen.connect(
            lambda strictness: self.group(replace(self._options, people=None, strictness=strictness))
        )

    def handlers(self) -> dict[str, Callable[[], object]]:
        return {
            "add_folder": partial(self._choose_folder, lambda path: self.add_folders([path])),
            "add_data_set": partial(self._choose_folder, self._ask_how_to_add),
            "folders": lambda: FoldersDialog(self._window, self._context, self._remove_folder),
            "rescan": self.update,
            "group": lambda: RunOptionsDialog(self._window, self._options, self.group),
            "models": lambda: ModelsDialog(
                self._window, self._session.summary.models_choice, self._switch_models
            ),
            "cancel": self._cancel,
            "forget": self._forget,
            "export": lambda: ExportDialog(
                self._window,
                self._context,
                [group.id for group in self._window.situation().groups],
                self.export,
            ),
            "copy_photos": self._copy_photos,
            "write_tags": self._write_tags,
        }

    @property
    def _options(self) -> GroupOptions:
        return GroupOptions(**self._session.summary.group_options)

    def _run(
        self,
        worker: Worker,
        title: str,
        work: Callable[[Library, Progress], Any],
        then: Callable[[Any], object] | None = None,
        **more: Any,
    ) -> None:
        if self._session.path is not None:
            worker.add(Job(title, on_library(self._session.path, work), then, **more))

    def _cancel(self) -> None:
        for worker in self._context.workers:
            worker.cancel()

    def _choose_folder(self, then: Callable[[Path], object], title: str = "Add Folder") -> None:
        start = self._context.text("last_folder", str(Path.home()))
        if chosen := QFileDialog.getExistingDirectory(self._window, title, start):
            self._context.settings.setValue("last_folder", chosen)
            then(Path(chosen))

    def _ask_how_to_add(self, path: Path) -> None:
        AddFolderDialog(self._window, path, partial(self.add_folders, [path]))

    def add_folders(self, paths: Sequence[Path], mode: FacesMode | None = None, names: bool = False) -> None:
        """Without a mode, a folder that is there already keeps its options."""

        def add() -> None:
            for path in paths:
                work = partial(tasks.add_folder, path=path, faces_mode=mode, names_from_folders=names)
                self._session.decide(work, lambda _: self._offer_models_then_update())

        self._window.libraries.with_own_library(add)

    def _offer_models_then_update(self) -> None:
        def decline() -> None:
            self._notices.post(
                "models", _BUILT_IN, ("Get Better Models…", self._context.actions["models"].trigger)
            )

        self.update()
        wanted = self._session.summary.models_choice == "auto" and not models.downloaded()
        if wanted and not self._context.number("models_offered", 0):
            self._context.settings.setValue("models_offered", 1)
            offer = Question(
                self._window, "Get better results?", BENEFIT, f"Download ({DOWNLOAD_SIZE})", no="Not Now"
            )
            offer.accepted.connect(partial(self._switch_models, "auto"))
            offer.rejected.connect(decline)

    def _switch_models(self, choice: str) -> None:
        def switch(library: Library, progress: Progress) -> None:
            if choice == "auto" and not models.downloaded():
                models.download(progress)
            models.choose(library, choice)

        def carry_on(error: Exception) -> None:
            if not isinstance(error, UserError | Cancelled):
                self._session.failed.emit(error)
                return
            cause = str(error) or "The download was cancelled."
            self._notices.post("models", f"{cause} Still in use: {self._session.summary.models}.")

        self._notices.withdraw("models")
        self._run(
            self._context.library_worker,
            "Getting the models",
            switch,
            lambda _: self.update(),
            otherwise=carry_on,
        )

    def update(self, *, fetch_cloud_files: bool = False, quietly: bool = False) -> None:
        """Scan for new photos and group their faces."""

        def stopped(error: Exception) -> None:
            if isinstance(error, Cancelled):
                self._notices.post(
                    "run", "Stopped. What was found so far is kept.", ("Carry On", self.update)
                )
            else:
                self._session.failed.emit(error)

        self._notices.withdraw("run")
        self._run(
            self._context.library_worker,
            "Looking for photos",
            partial(tasks.update, fetch_cloud_files=fetch_cloud_files),
            partial(self._report_update, quietly),
            otherwise=stopped,
            resumable=True,
        )

    def _report_update(self, quietly: bool, report: "UpdateReport") -> None:
        if report.scan.changed or not quietly:
            self._context.said.emit(report.summary)
        if report.scan.problems and report.scan.changed:
            text = f"{counted(len(report.scan.problems), 'file')} couldn't be read."
            self._notices.post(
                "problems", text, ("Show", lambda: self._context.go.emit(Place(View.PROBLEMS)))
            )
        self._notices.withdraw("cloud")
        if report.scan.cloud_only:
            text = f"Skipped {counted(report.scan.cloud_only, 'photo')} that only your cloud storage holds."
            self._notices.post("cloud", text, ("Fetch Them", partial(self.update, fetch_cloud_files=True)))

    def group(self, options: GroupOptions) -> None:
        def run(library: Library, progress: Progress) -> str:
            summary = tasks.group(library, options, progress)
            # Kept only once they have worked, or options that are refused would fail every later scan.
            library.set_setting(GROUP_OPTIONS, asdict(options))
            return summary

        self._run(self._context.library_worker, "Grouping", run, self._context.said.emit)

    def _erase(
        self, title: str, yes: str, warning: Callable[[Library], str], work: Callable[[Library], None]
    ) -> None:
        def start() -> None:
            self._run(self._context.library_worker, "Erasing", lambda library, _: work(library))

        self._session.main.ask(warning, lambda text: ask(self._window, title, text, yes, start, grave=True))

    def _remove_folder(self, folder: Folder) -> None:
        self._erase(
            f"Remove “{widgets.shown_path(folder.path.name)}”?",
            "Remove",
            partial(erase.folder_warning, folder_id=folder.id),
            partial(erase.remove_folder, folder_id=folder.id),
        )

    def _forget(self) -> None:
        group = self._window.situation().groups[0]
        self._erase(
            f"Forget {group.label}?",
            "Forget",
            partial(erase.person_warning, group_id=group.id),
            partial(erase.forget_person, group_id=group.id),
        )

    def _write_files(self, title: str, work: Callable[[Library, Progress], str], folder: Path | None) -> None:
        offer = None if folder is None else ("Open Folder", partial(file_manager.open_folder, folder))
        self._notices.withdraw("files")
        self._run(
            self._context.file_worker,
            title,
            work,
            lambda summary: self._notices.post("files", summary, offer),
        )

    def export(self, folder: Path, options: ExportOptions) -> None:
        self._write_files("Exporting", partial(tasks.export, folder=folder, options=options), folder)

    def _copy_photos(self) -> None:
        groups, photos = self._window.situation().groups, self._window.pages.photos.grid
        selected = photos.selected()
        shown = (
            (selected if len(selected) > 1 else photos.keys)
            if self._window.pages.place.view == View.PHOTOS
            else None
        )

        def copy(folder: Path, library: Library, progress: Progress) -> str:
            of_groups = (
                search.photo_ids(library, search.PhotoFilter(together=(group.id,))) for group in groups
            )
            photo_ids = shown if shown is not None else sorted(set().union(*of_groups))
            return tasks.copy_photos(library, photo_ids, folder, progress)

        self._choose_folder(
            lambda folder: self._write_files("Copying", partial(copy, folder), folder), "Copy Photos To"
        )

    def _write_tags(self) -> None:
        confirmed = sum(person.confirmed for person in self._session.summary.people)
        text = (
            f"This writes the names of {counted(confirmed, 'confirmed face')} to .xmp files beside "
            "the photos, where digiKam, Immich and others read them. Other faces are left out.\n\n"
            "The photos aren't changed, and what other programs put in those files stays."
        )
        write = partial(self._write_files, "Writing names", tasks.write_tags, None)
        ask(self._window, "Write names to sidecars?", text, "Write", write)
