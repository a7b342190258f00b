"""Take decisions from an edited table: one history entry, all or nothing."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import PureWindowsPath

from tisc_desktop.jobs.tables import cells
from tisc_desktop.jobs.tables.reading import Row
from tisc_desktop.library import copies, decisions, face_table, history, queries, search
from tisc_desktop.library.database import Library
from tisc_desktop.records import Face, FaceState
from tisc_desktop.wording import counted

_LABEL = re.compile(r"Group \d+′*")
_NAMES_SHOWN = 5


class _Action(Enum):
    NOTHING = auto()
    UNCLEAR = auto()
    MOVE = auto()
    CONFIRM = auto()
    TAKE_OUT = auto()
    IGNORE = auto()
    NOT_A_FACE = auto()


_DONE = {
    _Action.MOVE: "moved",
    _Action.CONFIRM: "confirmed",
    _Action.TAKE_OUT: "made ungrouped",
    _Action.IGNORE: "ignored",
    _Action.NOT_A_FACE: "marked as not a face",
}


@dataclass
class Applied:
    counts: dict[str, int] = field(default_factory=dict)  # Of faces, by what was done to them.
    new_people: list[str] = field(default_factory=list)
    unclear_rows: list[int] = field(default_factory=list)

    @property
    def faces(self) -> int:
        return sum(self.counts.values())

    @property
    def summary(self) -> str:
        done = ", ".join(f"{count:,} {what}" for what, count in self.counts.items())
        sentences = [
            f"Changed {counted(self.faces, 'face')}: {done}." if done else "The table changes nothing."
        ]
        if new := self.new_people:
            more = f" and {len(new) - _NAMES_SHOWN:,} more" if len(new) > _NAMES_SHOWN else ""
            sentences.append(f"New: {', '.join(f'“{name}”' for name in new[:_NAMES_SHOWN])}{more}.")
        if rows := self.unclear_rows:
            sentences.append(
                f"Passed over {counted(len(rows), 'row')} whose person and state don't agree on a change, "
                f"such as row {rows[0]}."
            )
        return " ".join(sentences)


class _People:
    """Who the names in a table are."""

    def __init__(self, library: Library) -> None:
        groups = queries.groups(library)
        self.named = {group.id for group in groups if group.named}
        self.labels: dict[int | None, str] = {group.id: group.label for group in groups}
        self.ids = {label: group_id for group_id, label in self.labels.items() if group_id is not None}
        self._numbered = defaultdict(list)
        for label in self.ids:
            if label.isdigit():
                self._numbered[cells.same_number(label)].append(label)

    def meant(self, row: Row, face: Face) -> str:
        """A spreadsheet saves the name 007 as 7."""
        name, number = row.person, cells.same_number(row.person)
        alike = self._numbered.get(number, []) if number and (name == number or not name.isdigit()) else []
        if len(alike) > 1 and self.labels.get(face.group_id) != name:
            raise row.error(
                f"{name} may stand for “{alike[0]}” or “{alike[1]}”, since spreadsheets drop leading zeros. "
                "Rename one of them."
            )
        name = alike[0] if len(alike) == 1 else name
        if len(name) > decisions.LONGEST_NAME:
            raise row.error(f"A name can have at most {decisions.LONGEST_NAME} characters.")
        return name


def apply(library: Library, rows: list[Row]) -> Applied:
    """Every row is checked before anything changes."""
    with library.transaction():
        people, applied = _People(library), Applied()
        faces = {face.id: face for face in queries.faces(library, {row.face_id for row in rows})}
        plan: dict[int, tuple[_Action, str, Row]] = {}
        for row in rows:
            if (face := faces.get(row.face_id)) is None:
                raise row.error(f"The library has no face {row.face_id}, or its photo is missing.")
            name = people.meant(row, face)
            action = _action(library, row, face, name, people)
            earlier = plan.setdefault(face.id, (action, name, row))
            if earlier[:2] != (action, name):
                raise row.error(f"Face {face.id} is in row {earlier[2].number} too, with another decision.")
            if action is _Action.UNCLEAR:
                applied.unclear_rows.append(row.number)
            elif action is not _Action.NOTHING:
                _check_source(library, row, face)

        chosen: defaultdict[_Action, list[int]] = defaultdict(list)
        moves = defaultdict(list)
        for face_id, (action, name, _) in plan.items():
            chosen[action].append(face_id)
            if action is _Action.MOVE:
                moves[name].append(face_id)
        applied.counts = {done: len(chosen[action]) for action, done in _DONE.items() if chosen[action]}
        applied.new_people = [name for name in moves if name not in people.ids]

        with history.record(library, f"Apply a table to {counted(applied.faces, 'face')}"):
            decisions.confirm(library, chosen[_Action.CONFIRM])
            _move(library, moves, people)
            decisions.restore(library, chosen[_Action.TAKE_OUT])
            decisions.reject(library, chosen[_Action.TAKE_OUT])
            decisions.ignore(library, chosen[_Action.IGNORE])
            decisions.mark_not_a_face(library, chosen[_Action.NOT_A_FACE])
    return applied


def _move(library: Library, moves: dict[str, list[int]], people: _People) -> None:
    for name, face_ids in moves.items():
        group_id = people.ids.get(name)
        if group_id is None:
            decisions.name_faces(library, face_ids, name)
        elif group_id in people.named or search.face_ids(library, search.Selection(group_id), limit=1):
            decisions.move(library, face_ids, group_id)
        else:  # An unnamed group ends with its last face, which an earlier move took.
            decisions.split_off(library, face_ids)


def _action(library: Library, row: Row, face: Face, name: str, people: _People) -> _Action:
    """What the row asks for. Asking again, with the same table, changes nothing more."""
    state = _state(row)
    current = people.labels.get(face.group_id, "")
    if state in search.SET_ASIDE:
        if state is face.state:
            return _Action.UNCLEAR if name else _Action.NOTHING
        return _Action.IGNORE if state is FaceState.IGNORED else _Action.NOT_A_FACE
    if name and name != current:
        if name not in people.ids and _LABEL.fullmatch(name):
            raise row.error(f"There is no “{name}” any more. Write the table again, or give a name.")
        taken_out = name in people.ids and face_table.was_rejected(library, face.id, people.ids[name])
        return _Action.UNCLEAR if taken_out and state is FaceState.UNGROUPED else _Action.MOVE
    if state is FaceState.CONFIRMED:
        cleared = "person" in row.cells and not name and "source" in row.cells
        if not current or cleared:
            raise row.error("A confirmed face needs a person. Give one, or set the state to ungrouped.")
        return _Action.NOTHING if face.state is FaceState.CONFIRMED else _Action.CONFIRM
    if state is FaceState.UNGROUPED:
        if name and face.state is FaceState.CONFIRMED:
            return _Action.UNCLEAR  # As after this very row gave an ungrouped face its name.
        return _Action.NOTHING if face.state is FaceState.UNGROUPED else _Action.TAKE_OUT
    if current and not name and "person" in row.cells:
        return _Action.TAKE_OUT if state else _Action.UNCLEAR
    return _Action.NOTHING


def _state(row: Row) -> FaceState | None:
    cell = row.cells.get("state", "")
    try:
        return FaceState("_".join(cell.lower().replace("-", " ").split())) if cell else None
    except ValueError:
        raise row.error(f"The state must be one of {', '.join(FaceState)}, not {cell!r}.") from None


def _check_source(library: Library, row: Row, face: Face) -> None:
    """A table of another library has the same ids for other faces."""
    source = row.cells.get("source", "")
    files = [copy.path for copy in copies.of_photos(library, [face.photo_id]).get(face.photo_id, [])]
    names = {PureWindowsPath(file.name).name.lower() for file in files}
    comparable = source and source.isascii() and all(file.name.isascii() for file in files)
    if comparable and files and PureWindowsPath(source).name.lower() not in names:
        raise row.error(
            f"Face {face.id} is in {files[0].name}, not in {source}. "
            "If the photo was only renamed, delete the column source."
        )
