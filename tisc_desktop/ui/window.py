"""The main window: it lays out the parts and keeps the actions in step with what is selected."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QPoint, QSize, Qt
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QMenu, QSplitter, QToolButton

from tisc_desktop.ui import actions, crashes, file_manager, theme, widgets
from tisc_desktop.ui.actions import Situation
from tisc_desktop.ui.commands.jobs import JobCommands
from tisc_desktop.ui.commands.libraries import LibraryCommands
from tisc_desktop.ui.commands.review import ReviewCommands
from tisc_desktop.ui.context import Context, Place, View
from tisc_desktop.ui.dialogs import help
from tisc_desktop.ui.navigator import Navigator
from tisc_desktop.ui.widgets.activity import Activity
from tisc_desktop.ui.widgets.notices import Notices
from tisc_desktop.ui.widgets.sidebar import PLACES, Sidebar
from tisc_desktop.ui.widgets.status import StatusBar

_TOOLBAR = ("add_folder", "group", "export", None, "undo", "redo", "history")
_ZOOM_STEP = 16


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.context = context = Context(actions.create(self))
        self._apply_appearance()
        self.setWindowIcon(theme.icon("app"))
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.sidebar, self.notices, self.pages = Sidebar(context), Notices(), Navigator(context)
        self.activities = [Activity(worker) for worker in context.workers]
        self.status = StatusBar(context)
        self.reporter = crashes.Reporter(self)
        self.review, self.jobs, self.libraries = (
            ReviewCommands(self),
            JobCommands(self),
            LibraryCommands(self),
        )
        self._build_menus()
        self._build_toolbar()
        self._lay_out()
        self._connect()
        self._follow_place()

    def _build_menus(self) -> None:
        submenus = {}
        for title, entries in actions.MENUS.items():
            menu = self.menuBar().addMenu(title)
            for entry in entries:
                if entry is None:
                    menu.addSeparator()
                elif isinstance(entry, actions.Submenu):
                    submenus[entry.key] = menu.addMenu(entry.label)
                else:
                    menu.addAction(self.context.actions[entry.key])
        self.recent_menu = submenus["recent"]
        self.recent_menu.aboutToShow.connect(partial(self.libraries.list_recent, self.recent_menu))
        self.appearances = QActionGroup(self)
        for appearance in theme.APPEARANCES:
            action = submenus["appearance"].addAction(
                appearance.capitalize(), partial(self._choose_appearance, appearance)
            )
            action.setCheckable(True)
            action.setChecked(appearance == self.context.text("appearance", "system"))
            self.appearances.addAction(action)

    def _build_toolbar(self) -> None:
        toolbar = self.addToolBar("Main")
        toolbar.setMovable(False)
        toolbar.setIconSize(QSize(18, 18))
        for key in _TOOLBAR:
            if key is None:
                toolbar.addSeparator()
                continue
            button = widgets.action_button(
                self.context.actions[key], icon_only=key in ("undo", "redo", "history")
            )
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            toolbar.addWidget(button)
            if key == "add_folder":
                button.setMenu(
                    actions.fill(QMenu(button), self.context.actions, ("add_data_set", "folders", "rescan"))
                )
                button.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)

    def _lay_out(self) -> None:
        middle = widgets.column(self.notices, self.pages, *self.activities, spacing=0)
        middle.setStretch(1, 1)
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._splitter.addWidget(self.sidebar)
        self._splitter.addWidget(widgets.panel(middle))
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes([250, 1000])
        self.setCentralWidget(self._splitter)
        self.setStatusBar(self.status)
        self.resize(QSize(1280, 820).boundedTo(self.screen().availableSize() - QSize(16, 40)))
        self.restoreGeometry(QByteArray.fromHex(self.context.text("geometry").encode()))
        self._splitter.restoreState(QByteArray.fromHex(self.context.text("splitter").encode()))

    def _connect(self) -> None:
        context = self.context
        handlers = (
            self._handlers() | self.review.handlers() | self.jobs.handlers() | self.libraries.handlers()
        )
        for key, action in context.actions.items():
            if not action.isCheckable():
                action.triggered.connect(lambda _=False, handler=handlers[key]: handler())
        for source in (context.session, *context.workers):
            source.failed.connect(self.reporter.report)
        for worker in context.workers:
            worker.busy_changed.connect(self._follow_jobs)
        context.session.changed.connect(self._follow_library)
        self.pages.moved.connect(self._follow_place)
        self.pages.situation_changed.connect(self._enable_actions)
        self.sidebar.list.selection_changed.connect(self._enable_actions)
        self.sidebar.list.chosen.connect(self._choose_place)
        self.sidebar.list.customContextMenuRequested.connect(self._offer_group_menu)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_appearance)

    def _handlers(self) -> dict[str, Callable[[], object]]:
        return {f"go_{view}": partial(self.pages.go, Place(view)) for view in PLACES} | {
            "quit": self.close,
            "search": self._search,
            "next_group": partial(self.pages.step_group, 1),
            "previous_group": partial(self.pages.step_group, -1),
            "back": self._back,
            "switch_pane": lambda: (
                self.pages.page if self.sidebar.list.hasFocus() else self.sidebar.list
            ).setFocus(),
            "zoom_in": partial(self._zoom, 1),
            "zoom_out": partial(self._zoom, -1),
            "zoom_fit": self.pages.photo.canvas.fit,
            "guide": partial(help.show_guide, self),
            "shortcuts": partial(help.show_shortcuts, self, self.context.actions),
            "log_folder": lambda: file_manager.open_folder(crashes.log_folder()),
            "about": partial(help.show_about, self),
        }

    def situation(self) -> Situation:
        page, summary = self.pages.page, self.context.session.summary
        in_sidebar = self.sidebar.list.selected_groups()
        group_ids = in_sidebar if len(in_sidebar) > 1 else page.selected_groups()
        faces = page.selected_faces()
        return Situation(
            view=self.pages.place.view,
            summary=summary,
            faces=faces,
            groups=[summary.groups[group_id] for group_id in group_ids if group_id in summary.groups],
            has_photo=bool(faces) or page.selected_photo() is not None,
            has_question=page.has_question(),
            can_go_back=self.pages.can_go_back,
            busy=any(worker.busy for worker in self.context.workers),
        )

    def _enable_actions(self) -> None:
        now = self.situation()
        for command in actions.COMMANDS:
            self.context.actions[command.key].setEnabled(bool(command.when(now)))

    def _follow_library(self) -> None:
        summary, path = self.context.session.summary, self.context.session.path
        name = "" if path is None else f"{widgets.shown_path(path.stem)} – ".replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}TISC Desktop")
        for key, verb, label in (
            ("undo", "&Undo", summary.undo_label),
            ("redo", "&Redo", summary.redo_label),
        ):
            action = self.context.actions[key]
            shortened = self.fontMetrics().elidedText(label or "", Qt.TextElideMode.ElideMiddle, 320)
            action.setText(f"{verb} {widgets.literal(shortened)}".strip())
            action.setToolTip(widgets.tooltip(f"{verb[1:]} {label or ''} ({actions.keys_of(action)})"))
        self._show_parts()

    def _follow_place(self) -> None:
        base = self.pages.base
        self.sidebar.list.highlight(base.ids[0] if base.view == View.GROUP else base.view)
        self._show_parts()

    def _follow_jobs(self) -> None:
        self.context.session.refresh()
        self._show_parts()

    def _show_parts(self) -> None:
        welcoming = self.pages.place.view == View.WELCOME
        summary, (library_worker, file_worker) = self.context.session.summary, self.context.workers
        self.sidebar.setVisible(not welcoming or (bool(summary.folders) and not library_worker.busy))
        self.activities[0].setVisible(library_worker.busy and not welcoming)
        self.activities[1].setVisible(file_worker.busy)
        self._enable_actions()

    def _choose_place(self, place: Place) -> None:
        if place != self.pages.place:
            # Arrow keys walk the sidebar, but a click on a question means to answer it.
            clicked = bool(QGuiApplication.mouseButtons() & Qt.MouseButton.LeftButton)
            self.pages.go(place, take_focus=clicked and place.view == View.WHO)

    def _offer_group_menu(self, point: QPoint) -> None:
        if self.sidebar.list.selected_groups():
            actions.pop_up(self.sidebar.list, point, self.context.actions, actions.GROUP_MENU)

    def _search(self) -> None:
        self.sidebar.search.setFocus()
        self.sidebar.search.selectAll()

    def _back(self) -> None:
        if self.context.actions["draw"].isChecked():
            self.context.actions["draw"].setChecked(False)
        else:
            self.pages.back()

    def _zoom(self, direction: int) -> None:
        if self.pages.place.view == View.PHOTO:
            self.pages.photo.canvas.zoom_by(1.5**direction)
        else:
            self.context.set_zoom(self.context.zoom + direction * _ZOOM_STEP)

    def _choose_appearance(self, appearance: str) -> None:
        self.context.settings.setValue("appearance", appearance)
        self._apply_appearance()

    def _apply_appearance(self) -> None:
        theme.apply(self.context.text("appearance", "system"))

    def take(self, paths: list[Path]) -> None:
        """Open a library or add folders, as dropped on the window or on the app's icon."""
        if len(paths) == 1 and paths[0].suffix.lower() == ".tisc":
            self.libraries.open(paths[0])
        elif folders := [path for path in paths if not path.is_file()]:
            self.jobs.add_folders(folders)
        elif paths:
            text = "Photos are added by folder, so that new ones are found too."
            offer = f"Add “{widgets.literal(widgets.shown_path(paths[0].parent.name))}”"
            self.notices.post("drop", text, (offer, partial(self.jobs.add_folders, [paths[0].parent])))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_paths(event.mimeData()):
            _accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        _accept_as_copy(event)
        self.take(_local_paths(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.isVisible():
            self.context.settings.setValue("geometry", bytes(self.saveGeometry().data()).hex())
            self.context.settings.setValue("splitter", bytes(self._splitter.saveState().data()).hex())
        if any(worker.busy for worker in self.context.workers):
            event.ignore()
            self.setEnabled(False)
            self.libraries.when_idle(self.close)
        else:
            self.libraries.close()
            self.context.settings.sync()


def _local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def _accept_as_copy(event: QDropEvent) -> None:
    # Told of a move, a file manager would delete what was dragged.
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()
