"""Every command of the window in one table: its menu, label, shortcut, and when it is enabled."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from tisc_desktop.records import Group
from tisc_desktop.ui import theme
from tisc_desktop.ui.context import View
from tisc_desktop.ui.session import Summary


@dataclass(frozen=True)
class Situation:
    view: View
    summary: Summary
    faces: list[int]  # The selected ones.
    groups: list[Group]  # The selected ones, or the one that is open.
    has_photo: bool
    has_question: bool
    can_go_back: bool
    busy: bool

    @property
    def one_group(self) -> bool:
        return len(self.groups) == 1

    @property
    def faces_may_be_grouped(self) -> bool:
        return bool(self.faces) and self.view not in (View.UNGROUPED, View.IGNORED)


@dataclass(frozen=True)
class Command:
    key: str
    label: str
    shortcut: str = ""  # Several are separated by "; ".
    when: Callable[[Situation], object] = lambda now: True
    icon: str = ""
    checkable: bool = False


@dataclass(frozen=True)
class Submenu:
    key: str
    label: str


def _has_faces(now: Situation) -> bool:
    return now.summary.faces > 0


def _in_photo(now: Situation) -> bool:
    return now.view == View.PHOTO


def _asks(view: View) -> Callable[[Situation], bool]:
    return lambda now: now.view == view and now.has_question


MENUS: dict[str, list[Command | Submenu | None]] = {
    "&File": [
        Command("add_folder", "&Add Folder…", "Ctrl+Shift+O", icon="add-folder"),
        Command("add_data_set", "Add Folder with Op&tions…"),
        Command("folders", "&Folders…", "", lambda now: now.summary.folders, "folder"),
        Command("rescan", "Re&scan", "F5", lambda now: now.summary.folders),
        None,
        Command("export", "&Export Faces…", "Ctrl+E", _has_faces, "export"),
        Command(
            "copy_photos", "&Copy Photos…", "Ctrl+Shift+C", lambda now: now.groups or now.view == View.PHOTOS
        ),
        Command("write_tags", "&Write Names to Sidecars…", "", lambda now: now.summary.people),
        None,
        Command("new_library", "&New Library…", "Ctrl+N"),
        Command("open_library", "&Open Library…", "Ctrl+O"),
        Submenu("recent", "Open &Recent"),
        Command("backups", "Restore a &Backup…"),
        Command("sample", "Try the Sam&ple Album"),
        None,
        Command("quit", "&Quit", "Ctrl+Q"),
    ],
    "&Edit": [
        Command("undo", "&Undo", "Ctrl+Z", lambda now: now.summary.undo_label, "undo"),
        Command("redo", "&Redo", "Ctrl+Shift+Z; Ctrl+Y", lambda now: now.summary.redo_label, "redo"),
        Command("history", "&History…", "Ctrl+Shift+H", lambda now: now.summary.entries, "history"),
        None,
        Command("search", "&Search People", "Ctrl+F", _has_faces, "search"),
    ],
    "&People": [
        Command("group", "&Group Faces…", "Ctrl+G", _has_faces, "group"),
        Command("models", "Face &Models…"),
        Command("cancel", "Cance&l the Running Job", "Ctrl+.", lambda now: now.busy),
        None,
        Command("rename", "&Rename", "F2", lambda now: now.one_group),
        Command("merge", "M&erge…", "Ctrl+M", lambda now: now.groups, "same"),
        Command("split", "&Split…", "Ctrl+T", lambda now: now.one_group and now.groups[0].faces > 1),
        Command("show_photos", "Show &Photos", "Ctrl+P", lambda now: now.groups, "photos"),
        Command("ignore_group", "&Ignore Group", "Ctrl+I", lambda now: now.groups, "ignored"),
        Command("forget", "&Forget Person…", "", lambda now: now.one_group),
        None,
        Command("skip_group", "S&kip This Group", "Ctrl+K", _asks(View.WHO)),
        Command("yes", "Same Person: &Yes", "Y", _asks(View.SAME)),
        Command("no", "Same Person: &No", "N", _asks(View.SAME)),
        Command("skip_pair", "Same Person: Skip", "S", _asks(View.SAME)),
    ],
    "F&aces": [
        Command("confirm", "&Confirm", "C", lambda now: now.faces_may_be_grouped, "confirm"),
        Command("reject", "&Reject", "X; Del; Backspace", lambda now: now.faces_may_be_grouped, "reject"),
        Command(
            "confirm_all", "Confirm &All", "Shift+C", lambda now: now.view in (View.GROUP, View.NEEDS_REVIEW)
        ),
        Command(
            "reject_suggested",
            "Reject All Su&ggested",
            "Shift+X",
            lambda now: (
                now.view == View.NEEDS_REVIEW
                or (now.view == View.GROUP and now.one_group and now.groups[0].named)
            ),
        ),
        None,
        Command("move", "&Move To…", "M", lambda now: now.faces, "move"),
        Command("new_group", "&New Group", "G", lambda now: now.faces, "group"),
        Command("similar", "Find &Similar", "F", lambda now: len(now.faces) == 1, "search"),
        None,
        Command("ignore", "&Ignore", "I", lambda now: now.faces and now.view != View.IGNORED, "ignored"),
        Command("not_a_face", "Not a &Face", "Shift+I", lambda now: now.faces),
        Command(
            "restore",
            "R&estore",
            "R",
            lambda now: now.faces and now.view in (View.IGNORED, View.PHOTO),
            "undo",
        ),
        None,
        Command("open_photo", "&Open Photo", "P", lambda now: now.has_photo and not _in_photo(now)),
        Command("reveal", "Show in File Manager", "Ctrl+R", lambda now: now.has_photo, "folder"),
        Command("draw", "&Draw a Face", "D", _in_photo, "draw", checkable=True),
        Command("reset_box", "Reset Green &Box", "B", lambda now: _in_photo(now) and now.faces, "undo"),
    ],
    "&View": [
        Command("go_who", "&Who Is This?", "Ctrl+1", _has_faces),
        Command("go_same", "&Same Person?", "Ctrl+2", _has_faces),
        Command("go_needs_review", "&Needs Review", "Ctrl+3", _has_faces),
        Command("go_overview", "&Overview", "Ctrl+4", _has_faces),
        Command("go_photos", "All &Photos", "Ctrl+5", lambda now: now.summary.folders),
        Command("go_ungrouped", "&Ungrouped", "Ctrl+6", _has_faces),
        Command("go_ignored", "&Ignored", "Ctrl+7", lambda now: now.summary.folders),
        Command("next_group", "Next Group", "Ctrl+PgDown; ]", lambda now: now.summary.groups),
        Command("previous_group", "Previous Group", "Ctrl+PgUp; [", lambda now: now.summary.groups),
        Command("back", "&Back", "Esc", lambda now: now.can_go_back, "back"),
        Command("switch_pane", "Switch Between Sidebar and Page", "F6"),
        None,
        Command("aligned", "&Aligned Crops", "A", _has_faces, "aligned", checkable=True),
        Command("filter", "&Filter", "Ctrl+L", lambda now: now.summary.photos, "filter", checkable=True),
        Command("zoom_in", "Zoom In", "Ctrl++; Ctrl+="),
        Command("zoom_out", "Zoom Out", "Ctrl+-"),
        Command("zoom_fit", "Fit Photo", "Ctrl+0", _in_photo),
        None,
        Submenu("appearance", "App&earance"),
    ],
    "&Help": [
        Command("guide", "&Guide", "F1"),
        Command("shortcuts", "&Keyboard Shortcuts", "Ctrl+/"),
        Command("log_folder", "Open &Log Folder"),
        Command("about", "&About TISC Desktop"),
    ],
}
COMMANDS = [entry for entries in MENUS.values() for entry in entries if isinstance(entry, Command)]

FACE_MENU = (
    "confirm", "reject", None, "move", "new_group", "similar", None, "ignore", "not_a_face", "restore", None,
    "open_photo", "reveal",
)  # fmt: skip
GROUP_MENU = ("rename", "merge", "split", None, "show_photos", "copy_photos", None, "ignore_group", "forget")


def create(parent: QWidget) -> dict[str, QAction]:
    made = {}
    for command in COMMANDS:
        action = made[command.key] = QAction(command.label, parent, checkable=command.checkable)
        action.setShortcuts(QKeySequence.listFromString(command.shortcut) if command.shortcut else [])
        # Or a key held a moment too long would answer several questions.
        action.setAutoRepeat(command.key.startswith(("zoom", "next", "previous")))
        action.setIconText(action.iconText().removesuffix("…"))
        if command.shortcut:
            action.setToolTip(f"{action.iconText()} ({keys_of(action)})")
        if command.icon:
            action.setIcon(theme.icon(command.icon))
            action.setIconVisibleInMenu(False)
    return made


def keys_of(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


def fill(menu: QMenu, actions: dict[str, QAction], keys: tuple[str | None, ...]) -> QMenu:
    for key in keys:
        if key is None:
            menu.addSeparator()
        else:
            menu.addAction(actions[key])
    return menu


def pop_up(widget: QWidget, point: QPoint, actions: dict[str, QAction], keys: tuple[str | None, ...]) -> None:
    menu = fill(QMenu(widget), actions, keys)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.popup(widget.mapToGlobal(point))
