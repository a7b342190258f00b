"""Scan for new photos, group faces, and say what came of it."""

from functools import partial
from typing import TYPE_CHECKING

from tisc_desktop.errors import Cancelled
from tisc_desktop.jobs.options import GroupOptions
from tisc_desktop.ui.commands.command import Scope, command, has_faces, has_folders
from tisc_desktop.ui.context import Place, View
from tisc_desktop.ui.dialogs.run_options import RunOptionsDialog
from tisc_desktop.ui.threads import tasks
from tisc_desktop.wording import counted

if TYPE_CHECKING:
    from tisc_desktop.jobs.update import UpdateReport


@command("Re&scan", "F5", has_folders)
def rescan(scope: Scope) -> None:
    update(scope)


@command("&Group Faces…", "Ctrl+G", has_faces, "group")
def group(scope: Scope) -> None:
    RunOptionsDialog(scope.parent, scope.session.summary.group_options, partial(group_with, scope))


@command("Cance&l the Running Job", "Ctrl+.", lambda now: now.busy)
def cancel(scope: Scope) -> None:
    for worker in scope.context.workers:
        worker.cancel()


def group_with(scope: Scope, options: GroupOptions) -> None:
    work = partial(tasks.group, options=options)
    scope.run(scope.context.library_worker, "Grouping", work, scope.context.said.emit)


def update(scope: Scope, quietly: bool = False, *, fetch_cloud_files: bool = False) -> None:
    """Scan for new photos and group their faces."""

    def stopped(error: Exception) -> None:
        if isinstance(error, Cancelled):
            offer = ("Carry On", partial(update, scope))
            scope.notices.post("run", "Stopped. What was found so far is kept.", offer)
        else:
            scope.session.failed.emit(error)

    scope.notices.withdraw("run")
    scope.run(
        scope.context.library_worker,
        "Looking for photos",
        partial(tasks.update, fetch_cloud_files=fetch_cloud_files),
        partial(_report, scope, quietly),
        otherwise=stopped,
        resumable=True,
    )


def _report(scope: Scope, quietly: bool, report: "UpdateReport") -> None:
    if report.scan.changed or not quietly:
        scope.context.said.emit(report.summary)
    if report.scan.problems and report.scan.changed:
        text = f"{counted(len(report.scan.problems), 'file')} couldn't be read."
        scope.notices.post("problems", text, ("Show", lambda: scope.pages.go(Place(View.PROBLEMS))))
    scope.notices.withdraw("cloud")
    if report.scan.cloud_only:
        text = f"Skipped {counted(report.scan.cloud_only, 'photo')} that only your cloud storage holds."
        scope.notices.post("cloud", text, ("Fetch Them", lambda: update(scope, fetch_cloud_files=True)))
