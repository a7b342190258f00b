"""Add and remove the library's folders."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tisc_desktop.library import erase, queries
from tisc_desktop.library.database import Library
from tisc_desktop.records import FacesMode, Folder
from tisc_desktop.ui import widgets
from tisc_desktop.ui.commands import models, updates
from tisc_desktop.ui.commands.command import Scope, command, has_folders
from tisc_desktop.ui.dialogs.folders import AddFolderDialog, FoldersDialog


@command("&Add Folder…", "Ctrl+Shift+O", icon="add-folder")
def add_folder(scope: Scope) -> None:
    scope.choose_folder("Add Folder", lambda path: add(scope, [path]))


@command("Add Folder with Op&tions…")
def add_data_set(scope: Scope) -> None:
    scope.choose_folder(
        "Add Folder", lambda path: AddFolderDialog(scope.parent, path, partial(add, scope, [path]))
    )


@command("&Folders…", "", has_folders, "folder")
def folders(scope: Scope) -> None:
    FoldersDialog(scope.parent, scope.context, partial(_remove, scope))


def add(scope: Scope, paths: Sequence[Path], mode: FacesMode | None = None, names: bool = False) -> None:
    """Without a mode, a folder that is there already keeps its options."""

    def save(path: Path, library: Library) -> None:
        from tisc_desktop.jobs import scan

        if mode is not None or path.resolve() not in [folder.path for folder in queries.folders(library)]:
            scan.add_folder(library, path, faces_mode=mode or FacesMode.ALL, names_from_folders=names)

    def read(_: None) -> None:
        updates.update(scope)
        models.offer_once(scope)

    def save_all() -> None:
        for path in paths:
            scope.session.decide(partial(save, path), read)

    scope.libraries.with_own_library(save_all)


def _remove(scope: Scope, folder: Folder) -> None:
    scope.erase(
        f"Remove “{widgets.shown_path(folder.path.name)}”?",
        "Remove",
        partial(erase.folder_warning, folder_id=folder.id),
        partial(erase.remove_folder, folder_id=folder.id),
    )
