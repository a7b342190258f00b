"""How to copy photos, asked once it is known how many they are."""

import threading
from collections.abc import Callable

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QCheckBox, QWidget

from tisc_desktop.errors import Cancelled
from tisc_desktop.jobs.copy_photos import CopyOptions, Original, originals
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Step
from tisc_desktop.ui import widgets
from tisc_desktop.ui.context import Context
from tisc_desktop.ui.dialogs.dialog import Dialog, form
from tisc_desktop.wording import counted

_SIZES = (
    ("As they are", 0),
    ("Large, for printing (3,000 pixels)", 3000),
    ("Medium, for screens (2,000 pixels)", 2000),
    ("Small, for mail (1,000 pixels)", 1000),
)


class CopyDialog(Dialog):
    def __init__(
        self, parent: QWidget, context: Context, photo_ids: list[int], then: Callable[[CopyOptions], object]
    ) -> None:
        super().__init__(parent, "Copy Photos", "Copy…")
        self._context = context
        self.count = widgets.label(f"Copy {counted(len(photo_ids), 'photo')}", "title")
        self.details = widgets.label("Looking for the files…", "muted", wrap=True)
        self.side = widgets.choice("Size", _SIZES, context.number("copy_side", 0))
        self.without_location = QCheckBox("Leave out &location data")
        self.without_location.setChecked(bool(context.number("copy_without_location", 0)))
        self.zipped = QCheckBox("Put them in one &zip file")
        self.fetch = QCheckBox("&Download what only the cloud holds, rather than leave it out", self)
        self.fetch.hide()
        note = "Smaller copies, and those without a location, are JPEGs. Your originals stay as they are."
        self.accepted.connect(lambda: then(self._chosen()))
        self.present(
            self.count,
            self.details,
            form(("Size", self.side)),
            self.without_location,
            self.zipped,
            self.fetch,
            widgets.label(note, "muted", wrap=True),
        )
        self.side.setFocus()
        closed = threading.Event()
        self.finished.connect(lambda: closed.set())

        def stop_if_closed(step: Step) -> None:
            if closed.is_set():
                raise Cancelled

        def look(library: Library) -> tuple[list[Original], str]:
            from tisc_desktop.photos.cloud import only_in_cloud

            found = originals(library, photo_ids, stop_if_closed)
            remote = only_in_cloud(path for one in found for path in one.in_cloud)
            return found, remote.warning if remote else ""

        context.session.photos.ask(
            look,
            lambda found: None if closed.is_set() else self._show(*found),
            otherwise=lambda error: None if closed.is_set() else context.session.failed.emit(error),
        )

    def _show(self, found: list[Original], cloud_warning: str) -> None:
        videos = sum(one.photo.time is not None for one in found)
        kinds = [(len(found) - videos, "photo"), (videos, "video")]
        self.count.setText(f"Copy {' and '.join(counted(*kind) for kind in kinds if kind[0]) or 'nothing'}")
        size = QLocale.c().formattedDataSize(
            sum(one.bytes for one in found), 1, QLocale.DataSizeFormat.DataSizeSIFormat
        )
        parts = [f"The originals take {size}."]
        if absent := sum(not one.files for one in found):
            parts.append(f"{counted(absent, 'file')} can't be reached now, and will be left out.")
        self.details.setText(" ".join([*parts, cloud_warning]))
        self.fetch.setVisible(bool(cloud_warning))
        self.resize(self.size().expandedTo(self.sizeHint()))

    def _chosen(self) -> CopyOptions:
        side, without_location = self.side.currentData(), self.without_location.isChecked()
        self._context.settings.setValue("copy_side", side)
        self._context.settings.setValue("copy_without_location", int(without_location))
        return CopyOptions(side or None, without_location, self.zipped.isChecked(), self.fetch.isChecked())
