"""The files that couldn't be read, each with its cause."""

from pathlib import Path

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle

from tisc_desktop.ui import file_manager, widgets
from tisc_desktop.ui.context import Context
from tisc_desktop.ui.pages.page import MARGINS, Page, inset
from tisc_desktop.ui.widgets.lists import KeyedList
from tisc_desktop.wording import counted

Problem = tuple[Path, str]


class _ProblemList(KeyedList[Problem]):
    def cell_size(self) -> QSize:
        return QSize(100, 2 * self.fontMetrics().height() + 16)

    def paint_cell(self, painter: QPainter, rect: QRect, key: Problem, state: QStyle.StateFlag) -> None:
        self.paint_highlight(painter, rect, key, state)
        line = QRect(rect.x() + 6, rect.y() + 7, rect.width() - 12, painter.fontMetrics().height())
        self.paint_text(painter, line, f"{widgets.shown_path(key[0].name)}: {key[1]}")
        self.paint_text(
            painter, line.translated(0, line.height() + 2), widgets.shown_path(key[0].parent), "muted"
        )


class ProblemsPage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._subtitle = widgets.ElidedLabel(role="muted")
        self.list = _ProblemList("Files that couldn't be read")
        self.list.empty_text = "Every file could be read."
        self.list.opened.connect(lambda problem: file_manager.reveal(problem[0]))
        heading = widgets.row(widgets.label("Problems", "title"), self._subtitle, spacing=10, margins=MARGINS)
        self.arrange(heading, inset(self.list))
        self.setFocusProxy(self.list)

    def refresh(self) -> None:
        problems = self.context.session.summary.problems
        self.list.show_keys(
            problems, [f"{widgets.shown_path(path.name)}: {cause}" for path, cause in problems]
        )
        self._subtitle.setText(
            f"{counted(len(problems), 'file')} skipped, each until it changes. Double-click to find one."
        )
