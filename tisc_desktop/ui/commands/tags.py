"""Hand names to other photo programs."""

from functools import partial

from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress
from tisc_desktop.ui.commands.command import Scope, command
from tisc_desktop.ui.dialogs.dialog import ask
from tisc_desktop.wording import counted


@command("&Write Names to Sidecars…", "", lambda now: now.summary.people)
def write_tags(scope: Scope) -> None:
    def write(library: Library, progress: Progress) -> str:
        from tisc_desktop.jobs.tags.write import write_tags as job

        return job(library, progress).summary

    confirmed = sum(person.confirmed for person in scope.session.summary.people)
    text = (
        f"This writes the names of {counted(confirmed, 'confirmed face')} to .xmp files beside "
        "the photos, where digiKam, Immich and others read them. Other faces are left out.\n\n"
        "The photos aren't changed, and what other programs put in those files stays."
    )
    start = partial(scope.write_files, "Writing names", write, None)
    ask(scope.parent, "Write names to sidecars?", text, "Write", start)
