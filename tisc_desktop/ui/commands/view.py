"""Move between pages, and choose how they look."""

from functools import partial

from PySide6.QtWidgets import QMenu

from tisc_desktop.ui import theme
from tisc_desktop.ui.commands.command import (
    Command,
    Condition,
    Scope,
    Submenu,
    command,
    has_faces,
    has_folders,
    in_photo,
)
from tisc_desktop.ui.context import Place, View


def go(view: View, label: str, shortcut: str, when: Condition = has_faces) -> Command:
    return Command(f"go_{view}", label, lambda scope: scope.pages.go(Place(view)), shortcut, when)


go_who = go(View.WHO, "&Who Is This?", "Ctrl+1")
go_same = go(View.SAME, "&Same Person?", "Ctrl+2")
go_needs_review = go(View.NEEDS_REVIEW, "&Needs Review", "Ctrl+3")
go_overview = go(View.OVERVIEW, "&Overview", "Ctrl+4")
go_photos = go(View.PHOTOS, "All &Photos", "Ctrl+5", has_folders)
go_ungrouped = go(View.UNGROUPED, "&Ungrouped", "Ctrl+6")
go_ignored = go(View.IGNORED, "&Ignored", "Ctrl+7", has_folders)

aligned = Command("aligned", "&Aligned Crops", None, "A", has_faces, "aligned")
filter_bar = Command("filter", "&Filter", None, "Ctrl+L", lambda now: now.summary.photos, "filter")


@command("&Search People", "Ctrl+F", has_faces, "search")
def search(scope: Scope) -> None:
    scope.sidebar.search.setFocus()
    scope.sidebar.search.selectAll()


@command("Next Group", "Ctrl+PgDown; ]", lambda now: now.summary.groups, repeats=True)
def next_group(scope: Scope) -> None:
    scope.pages.step_group(1)


@command("Previous Group", "Ctrl+PgUp; [", lambda now: now.summary.groups, repeats=True)
def previous_group(scope: Scope) -> None:
    scope.pages.step_group(-1)


@command("&Back", "Esc", lambda now: now.can_go_back, "back")
def back(scope: Scope) -> None:
    if scope.context.actions["draw"].isChecked():
        scope.context.actions["draw"].setChecked(False)
    else:
        scope.pages.back()


@command("Switch Between Sidebar and Page", "F6")
def switch_pane(scope: Scope) -> None:
    (scope.page if scope.sidebar.list.hasFocus() else scope.sidebar.list).setFocus()


@command("Zoom In", "Ctrl++; Ctrl+=", repeats=True)
def zoom_in(scope: Scope) -> None:
    scope.page.zoom(1)


@command("Zoom Out", "Ctrl+-", repeats=True)
def zoom_out(scope: Scope) -> None:
    scope.page.zoom(-1)


@command("Fit Photo", "Ctrl+0", in_photo)
def zoom_fit(scope: Scope) -> None:
    scope.page.zoom_to_fit()


def _list_appearances(scope: Scope, menu: QMenu) -> None:
    def choose(name: str) -> None:
        scope.context.settings.setValue("appearance", name)
        theme.apply(name)

    for name in theme.APPEARANCES:
        action = menu.addAction(name.capitalize(), partial(choose, name))
        action.setCheckable(True)
        action.setChecked(name == scope.context.text("appearance", "system"))


appearance = Submenu("App&earance", _list_appearances)
