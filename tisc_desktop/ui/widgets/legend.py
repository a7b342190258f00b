"""What the boxes and badges on the faces mean."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tisc_desktop.ui import rendering, widgets

_BADGES = {
    "confirmed": "Confirmed",
    "unconfirmed": "Unconfirmed",
    "suggested": "Suggested",
    "flagged": "Looks wrong",
}


class _Swatch(QWidget):
    def __init__(self, pen: QPen) -> None:
        super().__init__()
        self._pen = pen
        self.setFixedSize(16, 16)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(self._pen)
            painter.drawRect(QRectF(2, 2, 12, 12))


def _legend(entries: list[tuple[QWidget, str]]) -> QWidget:
    parts = [part for sign, meaning in entries for part in (sign, widgets.label(f"{meaning}  ", "muted"))]
    return widgets.panel(widgets.row(*parts, spacing=4))


def of_boxes() -> QWidget:
    red, green = QPen(rendering.RED, 2, Qt.PenStyle.DotLine), QPen(rendering.GREEN.darker(120), 2)
    made = _legend([(_Swatch(red), "Face as found"), (_Swatch(green), "After alignment")])
    made.setToolTip("Alignment moves and turns each box until the faces line up. Press A to see the result.")
    return made


def of_badges() -> QWidget:
    return _legend([(widgets.picture(f"badge-{badge}", 14), meaning) for badge, meaning in _BADGES.items()])
