"""The face that stands for a person, at the head of their page."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tisc_desktop.ui import thumbnails
from tisc_desktop.ui.context import Context

_SIDE = 72


class Cover(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._thumbnails = context.thumbnails
        self.face_id: int | None = None
        self.setFixedSize(_SIDE, _SIDE)
        self.setAccessibleName("Cover")
        self.setToolTip("To change the cover, select a face and press K.")
        context.thumbnails.arrived.connect(self.update)

    def show_face(self, face_id: int) -> None:
        self.face_id = face_id
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.face_id is not None:
            portrait = self._thumbnails.portrait(self.face_id, _SIDE, self.devicePixelRatioF())
            with QPainter(self) as painter:
                thumbnails.paint(painter, self.rect(), portrait, _SIDE / 2)
