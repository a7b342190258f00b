"""Every command of the window, in the order of its menus."""

from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from tisc_desktop.ui import theme
from tisc_desktop.ui.actions import keys_of
from tisc_desktop.ui.commands import (
    export,
    faces,
    folders,
    forgetting,
    help,
    history,
    libraries,
    models,
    people,
    photos,
    tags,
    updates,
    view,
)
from tisc_desktop.ui.commands.command import Command, Scope, Submenu

# A line is a section.
MENUS: dict[str, list[list[Command | Submenu]]] = {
    "&File": [
        [folders.add_folder, folders.add_data_set, folders.folders, updates.rescan],
        [export.export, photos.copy_photos, tags.write_tags],
        [
            libraries.new_library,
            libraries.open_library,
            libraries.recent,
            libraries.backups,
            libraries.sample,
        ],
        [libraries.quit],
    ],
    "&Edit": [
        [history.undo, history.redo, history.history],
        [view.search],
    ],
    "&People": [
        [updates.group, models.models, updates.cancel],
        [people.rename, people.merge, people.split, photos.show_photos, people.ignore_group],
        [forgetting.forget, forgetting.absent_people],
        [people.skip_group, people.yes, people.no, people.skip_pair],
    ],
    "F&aces": [
        [faces.confirm, faces.reject, faces.confirm_all, faces.reject_suggested],
        [faces.move, faces.new_group, faces.similar],
        [faces.ignore, faces.not_a_face, faces.restore],
        [photos.open_photo, photos.reveal, photos.draw, photos.reset_box],
    ],
    "&View": [
        [view.go_who, view.go_same, view.go_needs_review, view.go_overview],
        [view.go_photos, view.go_ungrouped, view.go_ignored],
        [view.next_group, view.previous_group, view.back, view.switch_pane],
        [view.aligned, view.filter_bar, view.zoom_in, view.zoom_out, view.zoom_fit],
        [view.appearance],
    ],
    "&Help": [[help.guide, help.shortcuts, help.log_folder, help.about]],
}
COMMANDS = [
    entry for menu in MENUS.values() for section in menu for entry in section if isinstance(entry, Command)
]


def create_actions(parent: QWidget) -> dict[str, QAction]:
    made = {}
    for command in COMMANDS:
        action = made[command.key] = QAction(command.label, parent, checkable=command.handler is None)
        action.setShortcuts(QKeySequence.listFromString(command.shortcut) if command.shortcut else [])
        action.setAutoRepeat(command.repeats)
        action.setIconText(action.iconText().removesuffix("…"))
        if command.shortcut:
            action.setToolTip(f"{action.iconText()} ({keys_of(action)})")
        if command.icon:
            action.setIcon(theme.icon(command.icon))
            action.setIconVisibleInMenu(False)
    return made


def build(scope: Scope) -> dict[Submenu, QMenu]:
    """Fill the menu bar, and join each action to its handler."""
    submenus = {}
    for title, sections in MENUS.items():
        menu = scope.parent.menuBar().addMenu(title)
        for section in sections:
            if not menu.isEmpty():
                menu.addSeparator()
            for entry in section:
                if isinstance(entry, Submenu):
                    submenus[entry] = menu.addMenu(entry.label)
                    submenus[entry].aboutToShow.connect(partial(_refill, scope, entry, submenus[entry]))
                    continue
                action = scope.context.actions[entry.key]
                menu.addAction(action)
                if entry.handler is not None:
                    action.triggered.connect(lambda _=False, handler=entry.handler: handler(scope))
    return submenus


def _refill(scope: Scope, submenu: Submenu, menu: QMenu) -> None:
    menu.clear()
    submenu.fill(scope, menu)
