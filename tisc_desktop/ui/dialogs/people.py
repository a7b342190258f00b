"""Choose who some faces or groups belong to, and preview an automatic split."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QLineEdit, QListView, QStyle, QWidget

from tisc_desktop.library.decisions import LONGEST_NAME
from tisc_desktop.records import clean_name
from tisc_desktop.ui import theme, thumbnails, widgets
from tisc_desktop.ui.context import Context
from tisc_desktop.ui.dialogs.dialog import Dialog
from tisc_desktop.ui.rendering import Look
from tisc_desktop.ui.widgets.grids import FaceGrid
from tisc_desktop.ui.widgets.lists import KeyedList
from tisc_desktop.ui.widgets.sidebar import searchable
from tisc_desktop.wording import counted

Target = int | str  # A group, or the name of a new person.
_COVER = 40


class _Targets(KeyedList[Target]):
    def __init__(self, context: Context) -> None:
        super().__init__("People and groups")
        self._context = context
        self.setSelectionMode(QListView.SelectionMode.SingleSelection)
        context.thumbnails.arrived.connect(self.viewport().update)

    def cell_size(self) -> QSize:
        return QSize(100, _COVER + 8)

    def paint_cell(self, painter: QPainter, rect: QRect, key: Target, state: QStyle.StateFlag) -> None:
        self.paint_highlight(painter, rect, key, state)
        cover, text = QRect(rect.x() + 6, rect.y() + 4, _COVER, _COVER), rect.adjusted(_COVER + 16, 0, -10, 0)
        if isinstance(key, str):
            theme.icon("ungrouped").paint(painter, cover.adjusted(8, 8, -8, -8))
            self.paint_text(painter, text, f"New person “{key}”", "accent")
        elif group := self._context.session.summary.groups.get(key):
            picture = self._context.thumbnails.face(
                group.cover_face_id, Look.ALIGNED, _COVER, self.devicePixelRatioF()
            )
            thumbnails.paint(painter, cover, picture, _COVER / 2)
            self.paint_text(painter, text.adjusted(0, 0, -50, 0), group.label)
            self.paint_text(painter, text, f"{group.faces:,}", "muted", Qt.AlignmentFlag.AlignRight)


class ChoosePersonDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        context: Context,
        title: str,
        verb: str,
        then: Callable[[Target], object],
        *,
        without: Collection[int] = (),
        only: Collection[int] | None = None,
    ) -> None:
        super().__init__(parent, title, verb)
        groups = context.session.summary.groups.values()
        self._labels = {group.label for group in groups}
        self._groups = [one for one in groups if one.id not in without and (only is None or one.id in only)]
        self.name = QLineEdit(placeholderText="Search, or type a new name", maxLength=LONGEST_NAME)
        self.name.setAccessibleName("Name")
        self.name.installEventFilter(self)
        self.list = _Targets(context)
        self.list.empty_text = "Type a name."
        self.list.selection_changed.connect(lambda: self.ok.setEnabled(bool(self.list.selected())))
        self.list.opened.connect(self.accept)
        self.name.textChanged.connect(self._search)
        self.accepted.connect(lambda: then(self.list.selected()[0]))
        self.ok.setEnabled(False)
        self._search("")
        self.present(widgets.label(title, "title", wrap=True), self.name, self.list, height=480)
        self.name.setFocus()

    def _search(self, text: str) -> None:
        name = clean_name(text)
        query = searchable(name)
        found = [group for group in self._groups if query in searchable(group.label)]
        found.sort(key=lambda group: (group.label != name, not searchable(group.label).startswith(query)))
        new = [name] if name and name not in self._labels else []
        keys: list[Target] = [*(group.id for group in found), *new]
        self.list.show_keys(keys, [*(group.label for group in found), *new])
        self.list.select(keys[:1])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if pressed and isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.list.keyPressEvent(event)
            return True
        return False


class SplitDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        context: Context,
        label: str,
        halves: tuple[list[int], list[int]],
        then: Callable[[list[int]], object],
    ) -> None:
        super().__init__(parent, "Split", "Split")
        self._label = label
        self.grids = (
            FaceGrid(context, "Faces that stay", side=88),
            FaceGrid(context, "Faces that leave", side=88),
        )
        self._titles = (widgets.ElidedLabel(role="strong"), widgets.ElidedLabel(role="strong"))
        for grid in self.grids:
            grid.opened.connect(self._change_sides)
        self.add_button("Move Selected Across", self._change_sides)
        self.add_button("Swap Sides", lambda: self._show(self.grids[1].keys, self.grids[0].keys))
        self._show(*halves)
        self.accepted.connect(lambda: then(self.grids[1].keys))
        cards = (
            widgets.panel(widgets.column(title, grid, margins=(10, 8)), "card")
            for title, grid in zip(self._titles, self.grids, strict=True)
        )
        hint = widgets.label("Double-click a face to send it to the other side.", "muted")
        self.present(widgets.row(*cards, spacing=12), hint, width=900, height=560)
        self.ok.setFocus()

    def _show(self, staying: list[int], leaving: list[int]) -> None:
        for grid, face_ids in zip(self.grids, (staying, leaving), strict=True):
            grid.clearSelection()
            grid.show_keys(face_ids)
        self._titles[0].setText(f"{self._label} keeps {counted(len(staying), 'face')}")
        self._titles[1].setText(f"A new group takes {counted(len(leaving), 'face')}")
        self.ok.setEnabled(bool(staying and leaving))

    def _change_sides(self) -> None:
        left, right = self.grids
        moving = {*left.selected(), *right.selected()}
        self._show(
            right.selected() + [face_id for face_id in left.keys if face_id not in moving],
            left.selected() + [face_id for face_id in right.keys if face_id not in moving],
        )
