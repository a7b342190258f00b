"""The bar that narrows a grid by folder, date and need of review."""

from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QDate, Signal
from PySide6.QtWidgets import QCheckBox, QDateEdit, QFileDialog, QMenu, QWidget

from tisc_desktop.library.search import PhotoFilter
from tisc_desktop.ui import widgets
from tisc_desktop.ui.context import Context
from tisc_desktop.ui.pages.page import MARGINS


class FilterBar(QWidget):
    """It filters only while it is shown, so nothing is ever hidden for a reason that can't be seen."""

    changed = Signal()

    def __init__(self, context: Context, *, for_faces: bool) -> None:
        super().__init__()
        self._context = context
        self._under: Path | None = None
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._list_folders)
        self.folder = widgets.menu_button("All folders", "folder", self._menu, with_text=True)
        self.folder.setMaximumWidth(260)
        self.dated = QCheckBox("Taken from")
        today = QDate.currentDate()
        self.first, self.last = QDateEdit(today.addYears(-1)), QDateEdit(today)
        for field, name in ((self.first, "First day"), (self.last, "Last day")):
            field.setCalendarPopup(True)
            field.setDisplayFormat("yyyy-MM-dd")
            field.setAccessibleName(name)
            field.setEnabled(False)
            field.dateChanged.connect(self.changed)
            self.dated.toggled.connect(field.setEnabled)
        self.review = QCheckBox("Needs review")
        self.setLayout(
            widgets.row(
                self.folder,
                self.dated,
                self.first,
                widgets.label("to"),
                self.last,
                self.review,
                widgets.STRETCH,
                spacing=10,
                margins=(MARGINS[0], 4),
            )
        )
        self.review.setVisible(for_faces)
        self.hide()
        for box in (self.dated, self.review, context.actions["filter"]):
            box.toggled.connect(self.changed)
        context.actions["filter"].toggled.connect(self.setVisible)
        context.session.opened.connect(lambda: self.choose_folder(None))

    @property
    def needs_review(self) -> bool:
        return self._on and self.review.isChecked()

    @property
    def _on(self) -> bool:
        return self._context.actions["filter"].isChecked()

    def wanted(self, together: tuple[int, ...] = ()) -> PhotoFilter:
        if not self._on:
            return PhotoFilter(together=together)
        first, last = (
            date(day.year(), day.month(), day.day()) if self.dated.isChecked() else None
            for day in (self.first.date(), self.last.date())
        )
        return PhotoFilter(self._under, first, last, together)

    def choose_folder(self, path: Path | None) -> None:
        self._under = path
        self.folder.setText(
            "All folders" if path is None else widgets.literal(widgets.shown_path(path.name or path))
        )
        self.changed.emit()

    def _list_folders(self) -> None:
        self._menu.clear()
        self._menu.addAction("All folders", lambda: self.choose_folder(None))
        for folder in self._context.session.summary.folders:
            text = widgets.literal(widgets.shown_path(folder.path))
            self._menu.addAction(text, partial(self.choose_folder, folder.path))
        self._menu.addSeparator()
        self._menu.addAction("A Folder Inside These…", self._browse)

    def _browse(self) -> None:
        start = self._under or next(
            (folder.path for folder in self._context.session.summary.folders), Path.home()
        )
        if chosen := QFileDialog.getExistingDirectory(self, "Show Only This Folder", str(start)):
            self.choose_folder(Path(chosen).resolve())
