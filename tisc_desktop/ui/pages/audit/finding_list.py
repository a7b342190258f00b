"""The list of open findings."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStyle

from tisc_desktop.jobs.audit.findings import Finding
from tisc_desktop.ui.pages.audit.wording import wording
from tisc_desktop.ui.widgets.lists import KeyedList


class FindingList(KeyedList[Finding]):
    def __init__(self) -> None:
        super().__init__("Findings")
        self.setSelectionMode(QListView.SelectionMode.SingleSelection)

    def cell_size(self) -> QSize:
        return QSize(100, 2 * self.fontMetrics().height() + 12)

    def paint_cell(self, painter: QPainter, rect: QRect, key: Finding, state: QStyle.StateFlag) -> None:
        self.paint_highlight(painter, rect.adjusted(0, 1, -2, -1), key, state)
        words, height = wording(key), self.fontMetrics().height()
        line = QRect(rect.x() + 8, rect.y() + 6, rect.width() - 16, height)
        self.paint_text(painter, line, words.subject, "text", Qt.AlignmentFlag.AlignLeft)
        self.paint_text(painter, line.translated(0, height), words.kind, "muted", Qt.AlignmentFlag.AlignLeft)
