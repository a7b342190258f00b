"""The commands that list or decide what is in a library."""

import json
import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tisc_desktop.cli.terminal import Terminal
from tisc_desktop.errors import UserError
from tisc_desktop.library import backups as library_backups
from tisc_desktop.library import decisions, erase, queries, search
from tisc_desktop.library import history as library_history
from tisc_desktop.library import restore as library_restore
from tisc_desktop.library.database import Library
from tisc_desktop.records import clean_name
from tisc_desktop.wording import counted


@contextmanager
def _editing(request: Namespace, terminal: Terminal) -> Iterator[Library]:
    """One transaction, so that a label means the same group from its look-up to the decision."""
    with Library(request.library) as library:
        library.back_up_if_due(terminal.progress)
        with library.transaction():
            yield library


def people(request: Namespace, terminal: Terminal) -> None:
    with Library(request.library) as library:
        groups = queries.groups(library)
    if request.json:
        terminal.show([json.dumps([{"name": g.label, "named": g.named, "faces": g.faces} for g in groups])])
    elif groups:
        terminal.show(f"{group.faces:7}  {group.label}" for group in groups)
    else:
        terminal.say("There are no people or groups yet.")


def rename(request: Namespace, terminal: Terminal) -> None:
    with _editing(request, terminal) as library:
        group = queries.group_labelled(library, request.old)
        try:
            decisions.name_group(library, group.id, request.new)
        except decisions.NameTaken as taken:
            raise UserError(f"“{taken.name}” already exists. To join the two, use “tisc merge”.") from None
    terminal.say(f"“{group.label}” is now “{clean_name(request.new)}”.")


def merge(request: Namespace, terminal: Terminal) -> None:
    with _editing(request, terminal) as library:
        groups = list(dict.fromkeys(queries.group_labelled(library, name) for name in request.names))
        into = next(
            (group for group in queries.groups(library) if group.label == clean_name(request.into)), None
        )
        if groups == [into]:
            raise UserError(f"“{groups[0].label}” can't be merged into itself.")
        into_id = (into or groups[0]).id
        decisions.merge(library, [group.id for group in groups], into_id, None if into else request.into)
        merged = next(group for group in queries.groups(library) if group.id == into_id)
    terminal.say(f"“{merged.label}” now has {counted(merged.faces, 'face')}.")


def confirm(request: Namespace, terminal: Terminal) -> None:
    with _editing(request, terminal) as library:
        group_ids = sorted({queries.group_labelled(library, name).id for name in request.names})
        face_ids = [
            one for group_id in group_ids for one in search.face_ids(library, search.Selection(group_id))
        ]
        decisions.confirm(library, face_ids)
    terminal.say(f"Confirmed {counted(len(face_ids), 'face')}.")


def undo(request: Namespace, terminal: Terminal) -> None:
    with _editing(request, terminal) as library:
        label = library_history.undo(library)
    if label is None:
        raise UserError("There is nothing to undo.")
    terminal.say(f"Undone: {label}")


def redo(request: Namespace, terminal: Terminal) -> None:
    with _editing(request, terminal) as library:
        label = library_history.redo(library)
    if label is None:
        raise UserError("There is nothing to redo.")
    terminal.say(f"Redone: {label}")


def history(request: Namespace, terminal: Terminal) -> None:
    with Library(request.library) as library:
        entries = library_history.entries(library)
    terminal.show(
        f"{entry.made_at.astimezone():%Y-%m-%d %H:%M}  {entry.label}{' (undone)' * entry.undone}"
        for entry in entries
    )


def problems(request: Namespace, terminal: Terminal) -> None:
    with Library(request.library) as library:
        terminal.show(f"{path}: {cause}" for path, cause in queries.problems(library))


def forget(request: Namespace, terminal: Terminal) -> None:
    # No backup is taken here: it would keep what the user wants gone.
    with Library(request.library) as library, library.exclusive_job():
        group = queries.group_labelled(library, request.name)
        terminal.warn(erase.person_warning(library, group.id))
        if not request.yes:
            terminal.agree(f"Forget “{group.label}”?")
        erase.forget_person(library, group.id)
    terminal.say(f"“{group.label}” was erased.")


def remove_folder(request: Namespace, terminal: Terminal) -> None:
    with Library(request.library) as library, library.exclusive_job():
        known = {folder.path: folder.id for folder in queries.folders(library)}
        path = Path(os.path.realpath(request.folder))
        if path not in known:
            has = ", ".join(map(str, known)) or "none"
            raise UserError(f"{path} is not a folder of the library, which has {has}.")
        terminal.warn(erase.folder_warning(library, known[path]))
        if not request.yes:
            terminal.agree(f"Remove {path}?")
        erase.remove_folder(library, known[path])
    terminal.say(f"{path} was removed from the library.")


def backups(request: Namespace, terminal: Terminal) -> None:
    # The library isn't opened, since it may be the damage that brings the user here.
    found = library_backups.available(request.library.resolve())
    terminal.show(f"{backup.taken_at.astimezone():%Y-%m-%d %H:%M}  {backup.path}" for backup in found)
    if not found:
        terminal.say(f"There are no backups of {request.library}.")


def restore(request: Namespace, terminal: Terminal) -> None:
    library_restore.restore(request.library.resolve(), request.backup)
    terminal.say(f"{request.library} was restored from {request.backup}.")
