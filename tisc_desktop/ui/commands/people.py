"""What the commands about faces and groups do."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tisc_desktop.library import decisions, history, queries, search
from tisc_desktop.library.database import Library
from tisc_desktop.library.decisions import NameTaken
from tisc_desktop.records import FaceState, Photo
from tisc_desktop.ui import file_manager
from tisc_desktop.ui.context import Place, View
from tisc_desktop.ui.dialogs.dialog import ask, tell
from tisc_desktop.ui.dialogs.history import HistoryDialog
from tisc_desktop.ui.dialogs.people import ChoosePersonDialog, SplitDialog, Target
from tisc_desktop.ui.widgets.lists import FACES
from tisc_desktop.wording import counted

if TYPE_CHECKING:
    from tisc_desktop.ui.window import Window


class ReviewCommands:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._context, self._session, self._pages = window.context, window.context.session, window.pages
        for renamed in (window.sidebar.list.renamed, self._pages.faces.renamed, self._pages.who.named):
            renamed.connect(self.give_name)
        for target in (window.sidebar.list, self._pages.overview.rows):
            target.dropped.connect(self._take_drop)

    def handlers(self) -> dict[str, Callable[[], object]]:
        return {
            "undo": partial(self._rewind, history.undo, "Undone"),
            "redo": partial(self._rewind, history.redo, "Redone"),
            "history": lambda: HistoryDialog(self._window, self._session, self._go_to),
            "rename": self._rename,
            "merge": self._merge_selected,
            "split": self._split,
            "show_photos": lambda: self._pages.go(Place(View.PHOTOS, tuple(self._groups))),
            "ignore_group": self._ignore_groups,
            "skip_group": self._pages.who.skip,
            "yes": partial(self._pages.same.answer, True),
            "no": partial(self._pages.same.answer, False),
            "skip_pair": self._pages.same.skip,
            "confirm": self._confirm,
            "reject": partial(self._on_faces, decisions.reject),
            "confirm_all": self._confirm_all,
            "reject_suggested": self._reject_suggested,
            "move": self._move,
            "new_group": partial(self._on_faces, decisions.split_off),
            "similar": lambda: self._pages.go(Place(View.SIMILAR, (self._faces[0],))),
            "ignore": partial(self._on_faces, decisions.ignore),
            "not_a_face": partial(self._on_faces, decisions.mark_not_a_face),
            "restore": partial(self._on_faces, decisions.restore),
            "open_photo": self._open_photo,
            "reveal": self._reveal,
            "reset_box": self._reset_box,
        }

    @property
    def _faces(self) -> list[int]:
        return self._pages.page.selected_faces()

    @property
    def _groups(self) -> list[int]:
        return [group.id for group in self._window.situation().groups]

    def _on_faces(self, decide: Callable[[Library, Sequence[int]], object]) -> None:
        faces = self._faces
        self._session.decide(lambda library: decide(library, faces))

    def _rewind(self, replay: Callable[[Library], str | None], verb: str) -> None:
        def report(label: str | None) -> None:
            self._session.rewound.emit()
            if label is not None:
                self._context.said.emit(f"{verb}: {label}")

        self._pages.photo.canvas.save_box()
        self._session.decide(replay, report)

    def _go_to(self, entry_id: int) -> None:
        self._rewind(lambda library: history.go_to(library, entry_id), "")

    def _rename(self) -> None:
        group_id, places = self._groups[0], self._window.sidebar.list
        if self._pages.place.view == View.WHO and not places.hasFocus():
            self._pages.who.name.setFocus()
        elif self._pages.place.view == View.GROUP and not places.hasFocus():
            self._pages.faces.edit_name()
        else:
            self._window.sidebar.search.clear()
            places.highlight(group_id)
            places.scrollTo(places.index_of(group_id))
            places.edit(places.index_of(group_id))

    def give_name(self, group_id: int, name: str, merge_without_asking: bool) -> None:
        def offer_merge(error: Exception) -> None:
            if not isinstance(error, NameTaken):
                self._session.failed.emit(error)
                return
            merge = partial(self.merge, [group_id], error.group_id)
            if merge_without_asking:
                merge()
            else:
                text = f"“{error.name}” already exists. Are these the same person? You can undo a merge."
                ask(self._window, "Merge them?", text, "Merge", merge)

        self._session.decide(
            lambda library: decisions.name_group(library, group_id, name), otherwise=offer_merge
        )

    def merge(self, group_ids: list[int], target: Target) -> None:
        into, name = (group_ids[0], target) if isinstance(target, str) else (target, None)
        was_open = self._pages.place.view == View.GROUP and self._pages.place.ids[0] in (*group_ids, into)

        def follow(_: None) -> None:
            if was_open:
                self._pages.go(Place(View.GROUP, (into,)))

        self._session.decide(lambda library: decisions.merge(library, group_ids, into, name), follow)

    def _merge_selected(self) -> None:
        groups = self._window.situation().groups
        ids, named = [group.id for group in groups], [group.id for group in groups if group.named]
        choose = partial(
            ChoosePersonDialog, self._window, self._context, verb="Merge", then=partial(self.merge, ids)
        )
        if len(groups) == 1:
            choose(title=f"Merge {groups[0].label} into…", without=ids)
        elif len(named) > 1:
            choose(title="Which name stays?", only=named)
        else:
            self.merge(ids, named[0] if named else max(groups, key=lambda group: group.faces).id)

    def _take_drop(self, kind: str, ids: list[int], group_id: int) -> None:
        if kind == FACES:
            self._session.decide(lambda library: decisions.move(library, ids, group_id))
        elif ids != [group_id]:
            self.merge(ids, group_id)

    def _split(self) -> None:
        group = self._window.situation().groups[0]

        def split(leaving: list[int]) -> None:
            self._session.decide(lambda library: decisions.split_off(library, leaving, confirmed=False))

        def preview(halves: tuple[list[int], list[int]]) -> None:
            if all(halves):
                SplitDialog(self._window, self._context, group.label, halves, split)
            else:
                tell(
                    self._window,
                    "Nothing to split",
                    "Select the faces that don't belong, and choose New Group.",
                )

        self._session.advise(lambda advisor: advisor.split(group.id), preview, key="split")

    def _ignore_groups(self) -> None:
        groups = self._groups
        self._session.decide(lambda library: decisions.ignore_groups(library, groups))

    def _confirm(self) -> None:
        self._on_faces(decisions.confirm)
        if self._pages.place.view == View.GROUP:
            self._pages.faces.grid.advance()

    def _confirm_all(self) -> None:
        """Those in view only: a face that a run has just added is one that the user hasn't seen."""
        shown = self._pages.page.shown_faces()
        self._session.decide(lambda library: decisions.confirm(library, shown))

    def _reject_suggested(self) -> None:
        shown = set(self._pages.page.shown_faces())

        def reject(library: Library) -> None:
            suggested = search.face_ids(library, search.Selection(states=(FaceState.SUGGESTED,)))
            decisions.reject(library, sorted(shown.intersection(suggested)))

        self._session.decide(reject)

    def _move(self) -> None:
        faces = self._faces

        def move(target: Target) -> None:
            self._session.decide(
                lambda library: (
                    decisions.name_faces(library, faces, target)
                    if isinstance(target, str)
                    else decisions.move(library, faces, target)
                )
            )

        title = f"Move {counted(len(faces), 'face')} to…"
        ChoosePersonDialog(
            self._window, self._context, title, "Move", move, without=self._pages.page.selected_groups()
        )

    def _open_photo(self) -> None:
        if (photo_id := self._pages.page.selected_photo()) is not None:
            self._pages.go(Place(View.PHOTO, tuple(self._pages.photos.grid.keys), photo_id))
            return
        face_id, shown = self._faces[0], self._pages.page.shown_faces()

        def show(found: tuple[list[int], list[int]]) -> None:
            if found[1]:
                self._pages.go(Place(View.PHOTO, tuple(found[0]), found[1][0], face_id))

        self._session.main.ask(
            lambda library: (search.photo_ids_of(library, shown), search.photo_ids_of(library, [face_id])),
            show,
            key="open photo",
        )

    def _reveal(self) -> None:
        def reveal(photos: dict[int, Photo]) -> None:
            for photo in photos.values():
                file_manager.reveal(photo.path)

        photo_id, faces = self._pages.page.selected_photo(), self._faces[:1]
        self._session.main.ask(
            lambda library: queries.photos(
                library, [photo_id] if photo_id else search.photo_ids_of(library, faces)
            ),
            reveal,
        )

    def _reset_box(self) -> None:
        self._pages.photo.canvas.save_box()
        self._on_faces(decisions.reset_green_boxes)
