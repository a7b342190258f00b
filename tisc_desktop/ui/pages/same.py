"""Same person? Likely merges one at a time, the one that settles most faces first."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedLayout, QWidget

from tisc_desktop.library import decisions
from tisc_desktop.library.database import Library
from tisc_desktop.ui import actions, widgets
from tisc_desktop.ui.context import Context, Place
from tisc_desktop.ui.pages.page import MARGINS, Page
from tisc_desktop.ui.widgets import STRETCH
from tisc_desktop.ui.widgets.grids import FaceGrid
from tisc_desktop.wording import counted

if TYPE_CHECKING:
    from tisc_desktop.jobs.advice import MergeSuggestion


class _AllAtOnce(FaceGrid):
    """As large as they can be without scrolling."""

    def columns(self, room: int) -> int:
        fitting = (
            count for count in range(2, 6) if -(-len(self.keys) // count) * (room // count) <= self.height()
        )
        return next(fitting, 6)


class _Side(QWidget):
    def __init__(self, context: Context, name: str) -> None:
        super().__init__()
        self._context = context
        self.title = widgets.ElidedLabel(role="title")
        self._count = widgets.label(role="muted")
        self.grid = _AllAtOnce(context, name)
        heading = widgets.row(self.title, self._count, margins=(6, 0))
        widgets.styled(self, "card", widgets.column(heading, self.grid, margins=(8, 8)))

    def show_side(self, group_id: int | None, face_ids: list[int]) -> None:
        group = self._context.session.summary.groups.get(group_id or 0)
        self.title.setText("Ungrouped" if group is None else group.label)
        self._count.setText(counted(len(face_ids) if group is None else group.faces, "face"))
        self.grid.clearSelection()
        self.grid.show_keys(face_ids)
        self.grid.fit_cells()


class SamePage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.question: MergeSuggestion | None = None
        self._skipped: list[MergeSuggestion] = []
        self._answering = False
        self.sides = (_Side(context, "First side"), _Side(context, "Second side"))
        for side, other in (self.sides, self.sides[::-1]):
            self.watch(side.grid).pressed.connect(other.grid.clearSelection)
        self.yes, self.no, self.skip_button = (
            widgets.button(
                f"{text}  ({actions.keys_of(context.actions[key])})", context.actions[key].trigger, role
            )
            for key, text, role in (
                ("yes", "Yes, Merge", "primary"),
                ("no", "No", ""),
                ("skip_pair", "Skip", ""),
            )
        )
        for button in (self.yes, self.no, self.skip_button):
            button.setMinimumSize(140, 38)
        question = widgets.column(
            widgets.row(widgets.label("Same person?", "title"), STRETCH, *self.buttons("aligned")),
            widgets.row(*self.sides, spacing=14),
            widgets.row(STRETCH, self.yes, self.no, self.skip_button, STRETCH, spacing=12),
            spacing=10,
            margins=MARGINS,
        )
        self.message = widgets.label(role="title", centred=True)
        self._again = widgets.button("Show Skipped Pairs", self._unskip)
        waiting = widgets.column(
            STRETCH,
            widgets.picture("same", 56),
            self.message,
            widgets.row(STRETCH, self._again, STRETCH),
            STRETCH,
            spacing=14,
        )
        self._faces = QStackedLayout()
        self._faces.addWidget(widgets.panel(waiting))
        self._faces.addWidget(widgets.panel(question))
        self.arrange(self._faces)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.sides[1].grid.selection_changed.connect(self._word_yes)
        context.session.rewound.connect(self._drop_question)
        context.session.decided.connect(self._drop_question)
        context.session.opened.connect(self._skipped.clear)

    def enter(self, place: Place) -> None:
        self._show([])
        self.message.setText("Comparing the groups…")
        self._again.hide()
        super().enter(place)

    def refresh(self) -> None:
        if self._answering or self._still_stands():
            return  # The question must not change under a finger that is about to answer it.
        self.question = None
        skipped = tuple(self._skipped)
        self.context.session.advise(
            lambda advisor: advisor.merge_suggestions(1, skipped), self._show, key="same"
        )

    def _still_stands(self) -> bool:
        question, groups = self.question, self.context.session.summary.groups
        return question is not None and all(
            group_id is None or group_id in groups for group_id in (question.group_id, question.other_id)
        )

    def _show(self, suggestions: "list[MergeSuggestion]") -> None:
        self.question = question = next(iter(suggestions), None)
        self._faces.setCurrentIndex(int(question is not None))
        self.message.setText("No more likely pairs")
        self._again.setVisible(bool(self._skipped))
        if question is not None:
            self.sides[0].show_side(question.group_id, list(question.face_ids))
            self.sides[1].show_side(question.other_id, list(question.other_face_ids))
        self._word_yes()
        self.situation_changed.emit()

    def _picked(self) -> list[int]:
        """Ungrouped faces needn't all be one person, so an answer is about the selected ones, if any."""
        loose = self.question is not None and self.question.other_id is None
        return self.sides[1].grid.selected() if loose else []

    def _word_yes(self) -> None:
        text = "Yes, Merge"
        if self.question is not None and self.question.other_id is None:
            text = f"Yes, Add {len(self._picked())} Selected" if self._picked() else "Yes, Add"
        self.yes.setText(f"{text}  ({actions.keys_of(self.context.actions['yes'])})")

    def answer(self, same: bool) -> None:
        question = self.question
        if question is None:
            return
        ours, theirs = list(question.face_ids), self._picked() or list(question.other_face_ids)

        def record(library: Library) -> None:
            if not same:
                decisions.separate(library, ours, theirs)
            elif question.other_id is None:
                decisions.move(library, theirs, question.group_id)
            else:
                decisions.merge(library, [question.other_id], question.group_id)

        def carry_on(outcome: object) -> None:
            self._answering = False
            self.refresh()
            if isinstance(outcome, Exception):
                self.context.session.failed.emit(outcome)

        self.question, self._answering = None, True
        self.context.session.decide(record, carry_on, carry_on)

    def skip(self) -> None:
        if self.question is not None:
            self._skipped.append(self.question)
            self._drop_question()

    def _unskip(self) -> None:
        self._skipped.clear()
        self._drop_question()

    def _drop_question(self) -> None:
        self.question = None
        if self.isVisible():
            self.refresh()

    def has_question(self) -> bool:
        return self.question is not None

    def selected_faces(self) -> list[int]:
        return [face_id for side in self.sides for face_id in side.grid.selected()]

    def shown_faces(self) -> list[int]:
        return [face_id for side in self.sides for face_id in side.grid.keys]
