"""Choose what finds and recognises faces."""

from collections.abc import Callable

from PySide6.QtWidgets import QFileDialog, QRadioButton, QWidget

from tisc_desktop.jobs import models
from tisc_desktop.ui import widgets
from tisc_desktop.ui.dialogs.dialog import Dialog

DOWNLOAD_SIZE = f"{models.DOWNLOAD_BYTES / 1e6:.0f} MB"
BENEFIT = (
    "YuNet and SFace find more faces, find them several times faster, and are far better at telling people "
    "apart. They come from huggingface.co, once; nothing of yours is sent."
)


class ModelsDialog(Dialog):
    def __init__(self, parent: QWidget, choice: str, then: Callable[[str], object]) -> None:
        super().__init__(parent, "Face Models", "Use")
        state = "already here" if models.downloaded() else f"a {DOWNLOAD_SIZE} download"
        self.standard = QRadioButton(f"YuNet and SFace ({state})")
        self.built_in = QRadioButton("Built in: Viola–Jones and TISC's own descriptor")
        self.own = QRadioButton("A model folder of my own")
        self.folder = widgets.ElidedLabel("" if choice in ("auto", "none") else choice, "muted")
        in_use = "none" if choice == "auto" and not models.downloaded() else choice
        {"auto": self.standard, "none": self.built_in}.get(in_use, self.own).setChecked(True)
        self.own.clicked.connect(lambda: None if self.folder.text() else self._browse())
        self.accepted.connect(
            lambda: then(
                "auto"
                if self.standard.isChecked()
                else self.folder.text()
                if self.own.isChecked()
                else "none"
            )
        )
        self.present(
            self.standard,
            widgets.label(BENEFIT, "muted", wrap=True),
            self.built_in,
            widgets.row(self.own, self.folder, widgets.button("Choose…", self._browse)),
            widgets.label(
                "Changing models reads the photos again. Every decision stays.", "muted", wrap=True
            ),
            width=520,
        )

    def _browse(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Model Folder", self.folder.text()):
            self.folder.setText(chosen)
        (self.own if self.folder.text() else self.built_in).setChecked(True)
