"""The guide, the shortcuts, the log and About."""

from tisc_desktop.ui import crashes, file_manager
from tisc_desktop.ui.commands.command import Scope, command
from tisc_desktop.ui.dialogs import help


@command("&Guide", "F1")
def guide(scope: Scope) -> None:
    help.show_guide(scope.parent)


@command("&Keyboard Shortcuts", "Ctrl+/")
def shortcuts(scope: Scope) -> None:
    help.show_shortcuts(scope.parent)


@command("Open &Log Folder")
def log_folder(scope: Scope) -> None:
    file_manager.open_folder(crashes.log_folder())


@command("&About TISC Desktop")
def about(scope: Scope) -> None:
    help.show_about(scope.parent)
