"""Export aligned faces."""

from functools import partial
from pathlib import Path

from tisc_desktop.export.options import ExportOptions
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress
from tisc_desktop.ui.commands.command import Scope, command, has_faces
from tisc_desktop.ui.dialogs.export import ExportDialog


@command("&Export Faces…", "Ctrl+E", has_faces, "export")
def export(scope: Scope) -> None:
    ExportDialog(scope.parent, scope.context, scope.now.group_ids, partial(export_to, scope))


def export_to(scope: Scope, folder: Path, options: ExportOptions) -> None:
    def write(library: Library, progress: Progress) -> str:
        from tisc_desktop.jobs import export as job

        return job.export(library, folder, options, progress).summary

    scope.write_files("Exporting", write, folder)
