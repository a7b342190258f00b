"""Short ways to build widgets. They all show text as text: Qt would otherwise read a name as markup."""

import html
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from tisc_desktop.ui import theme

Number = TypeVar("Number", bound=QAbstractSpinBox)

STRETCH = None
Item = QWidget | QLayout | None


def literal(text: str) -> str:
    """For menus and buttons, where `&` marks a shortcut."""
    return text.replace("&", "&&")


def tooltip(text: str) -> str:
    return f"<p style='white-space: pre'>{html.escape(text)}</p>"


def shown_path(path: Path | str) -> str:
    """A path as text, even when its name isn't valid in the file system's encoding."""
    return os.fsencode(path).decode("utf-8", "replace")


def label(text: str = "", role: str = "", *, wrap: bool = False, centred: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    if centred:
        made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made


class ElidedLabel(QLabel):
    """One line that gives way to its neighbours, however long a name or path it holds."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, room.width())
        with QPainter(self) as painter:
            painter.drawText(room, self.alignment(), text)


def button(text: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setProperty("role", role)
    made.clicked.connect(lambda: on_click())
    return made


def link(text: str, on_click: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    made.setText(text)
    made.setProperty("role", "link")
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.clicked.connect(lambda: on_click())
    return made


def action_button(action: QAction, *, icon_only: bool = False) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setAccessibleName(action.iconText())
    made.setIconSize(QSize(18, 18))
    if not icon_only:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def picture(icon_name: str, side: int) -> QLabel:
    made = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
    made.setPixmap(theme.icon(icon_name).pixmap(side, side))
    return made


def choice(name: str, options: Iterable[tuple[str, object]], current: object = None) -> QComboBox:
    made = QComboBox()
    made.setAccessibleName(name)
    for text, value in options:
        made.addItem(text, value)
    made.setCurrentIndex(max(0, made.findData(current)))
    return made


def optional(field: Number, unset: str) -> Number:
    """A number field whose lowest value means that none is given."""
    field.setSpecialValueText(unset)
    return field


def slider(name: str, lowest: int, highest: int, value: int) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setRange(lowest, highest)
    made.setValue(value)
    made.setAccessibleName(name)
    made.setToolTip(name)
    return made


def row(*items: Item, spacing: int = 8, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margins)


def column(*items: Item, spacing: int = 8, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margins)


def _filled(layout: QBoxLayout, items: Iterable[Item], spacing: int, margins: tuple[int, int]) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins, *margins)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QWidget):
            layout.addWidget(item, 1 if isinstance(item, ElidedLabel) and _is_row(layout) else 0)
        else:
            layout.addLayout(item)
    return layout


def _is_row(layout: QBoxLayout) -> bool:
    return layout.direction() == QBoxLayout.Direction.LeftToRight


def styled(widget: QWidget, role: str, layout: QLayout) -> None:
    widget.setProperty("role", role)
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    widget.setLayout(layout)


def panel(layout: QLayout, role: str = "") -> QWidget:
    made = QWidget()
    styled(made, role, layout)
    return made


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()


def menu_button(name: str, icon_name: str, menu: QMenu, *, with_text: bool = False) -> QToolButton:
    made = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setToolTip(name)
    made.setText(name)
    made.setAccessibleName(name)
    made.setIcon(theme.icon(icon_name))
    made.setIconSize(QSize(18, 18))
    made.setMenu(menu)
    if with_text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def strictness_slider(strictness: float) -> QSlider:
    made = slider("Strictness", 0, 100, round(100 * strictness))
    made.setSingleStep(5)
    made.setToolTip("Stricter splits people more often; looser mixes them more often.\nYour decisions stay.")
    return made
