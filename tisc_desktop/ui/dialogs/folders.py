"""Add a folder with options; see and remove the folders of a library."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QListWidget, QWidget

from tisc_desktop.records import FacesMode, Folder
from tisc_desktop.ui import widgets
from tisc_desktop.ui.context import Context
from tisc_desktop.ui.dialogs.dialog import Dialog, form

_MODES = {
    FacesMode.ALL: "All faces in each photo",
    FacesMode.MAIN: "The main face of each photo",
    FacesMode.WHOLE: "Whole images: they are crops already",
}


class AddFolderDialog(Dialog):
    def __init__(self, parent: QWidget, path: Path, then: Callable[[FacesMode, bool], object]) -> None:
        super().__init__(parent, "Add Folder", "Add")
        self.mode = widgets.choice("Use", [(text, str(mode)) for mode, text in _MODES.items()])
        self.names = QCheckBox("Each subfolder is named after its person")
        self.accepted.connect(lambda: then(FacesMode(self.mode.currentData()), self.names.isChecked()))
        self.present(
            widgets.ElidedLabel(widgets.shown_path(path), "strong"),
            form(("Use", self.mode)),
            self.names,
            widgets.label(
                "A folder's name labels only the main face. "
                "Faces that don't look like their label go to Needs Review.",
                "muted",
                wrap=True,
            ),
        )


class FoldersDialog(Dialog):
    def __init__(self, parent: QWidget, context: Context, remove: Callable[[Folder], object]) -> None:
        super().__init__(parent, "Folders")
        self._session, self._remove = context.session, remove
        self._folders: list[Folder] = []
        self.list = QListWidget()
        self.list.setAccessibleName("Folders")
        self.add_button("Add…", context.actions["add_folder"].trigger)
        self.remove = self.add_button("Remove…", self._remove_current)
        self.add_button("Rescan", context.actions["rescan"].trigger)
        context.session.changed.connect(self._refresh)
        self._refresh()
        self.present(self.list, width=600, height=340)

    def _refresh(self) -> None:
        if self._folders != self._session.summary.folders:
            self._folders = self._session.summary.folders
            self.list.clear()
            for folder in self._folders:
                notes = [_MODES[folder.faces_mode]] + ["names from folders"] * folder.names_from_folders
                notes += ["offline: its faces can still be reviewed"] * folder.offline
                self.list.addItem(f"{widgets.shown_path(folder.path)}\n{' · '.join(notes)}")
            self.list.setCurrentRow(0)
        self.remove.setEnabled(bool(self._folders))

    def _remove_current(self) -> None:
        folder = self._folders[self.list.currentRow()]
        self.accept()
        self._remove(folder)
