"""A field for a name that offers the people who exist."""

from PySide6.QtCore import QEvent, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCompleter, QLineEdit, QStyledItemDelegate, QWidget

from tisc_desktop.library.decisions import LONGEST_NAME
from tisc_desktop.ui import theme
from tisc_desktop.ui.session import Session

_EDITING_KEYS = (
    QKeySequence.StandardKey.Copy,
    QKeySequence.StandardKey.Cut,
    QKeySequence.StandardKey.Paste,
    QKeySequence.StandardKey.SelectAll,
)


class NameEdit(QLineEdit):
    entered = Signal(str, bool)  # The text, and whether it was picked from the list of people.
    abandoned = Signal()

    def __init__(self, session: Session, parent: QWidget | None = None, *, drop_down: bool = False) -> None:
        super().__init__(parent, maxLength=LONGEST_NAME, placeholderText="Type a name")
        self.setAccessibleName("Name")
        self._session = session
        self._names = QStringListModel(self)
        self.people = QCompleter(self._names, self)
        self.people.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.people.setFilterMode(Qt.MatchFlag.MatchContains)
        self.people.setWidget(self)
        if popup := self.people.popup():
            popup.setProperty("role", "offers")
            popup.setItemDelegate(QStyledItemDelegate(popup))  # The completer's own ignores the style sheet.
        self.people.activated[str].connect(self._pick)  # type: ignore[index]
        self.textEdited.connect(self._offer)
        if drop_down:
            action = self.addAction(theme.icon("down"), QLineEdit.ActionPosition.TrailingPosition)
            action.setToolTip("Choose a person")
            action.triggered.connect(lambda: self._offer("", everyone=True))

    def _offer(self, text: str, *, everyone: bool = False) -> None:
        self._names.setStringList([person.label for person in self._session.summary.people])
        self.people.setCompletionPrefix(text.strip())
        if text.strip() or everyone:
            self.people.complete()
        elif popup := self.people.popup():
            popup.hide()

    def _pick(self, name: str) -> None:
        self.setText(name)
        self.entered.emit(name, True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.people.popup()
        offering = popup is not None and popup.isVisible()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if popup is not None and offering:
                if popup.currentIndex().isValid():
                    event.ignore()  # The completer takes it.
                    return
                popup.hide()
            self.entered.emit(self.text(), False)
        elif event.key() == Qt.Key.Key_Escape and not offering:
            self.abandoned.emit()
        elif event.key() == Qt.Key.Key_Down and not offering:
            self._offer(self.text(), everyone=True)
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            if event.key() == Qt.Key.Key_Escape:
                event.accept()
                return True
            # Review happens with this field in focus, so it must not swallow Undo, Export and the like.
            control = event.modifiers() & (
                Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
            )
            letter = Qt.Key.Key_A <= event.key() <= Qt.Key.Key_Z
            edits = any(map(event.matches, _EDITING_KEYS)) or (
                self.isModified() and bool(self.text()) and event.matches(QKeySequence.StandardKey.Undo)
            )
            if control == Qt.KeyboardModifier.ControlModifier and letter and not edits:
                event.ignore()
                return True
        return super().event(event)
