"""Replace an earlier export with a new one, touching no file that we didn't write.

New files wait in a work folder until all are there, and then take their places by renames alone.
Replacing the marker completes the export. Until then the renames can be taken back: at once after a failure,
and by the next export after a kill.
"""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from tisc_desktop.errors import UserError
from tisc_desktop.export import MARKER, names
from tisc_desktop.progress import Progress, Step

WORK = ".tisc-unfinished"
_WORK_FILE = re.compile(r"[0-9a-f]{32}\.(?:new|old)")
_JOURNAL = "moves.json"


def is_export(out: Path) -> bool:
    return (out / MARKER).exists() or (out / WORK).exists()


@contextmanager
def explained(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"The folder {out} can't be written: {error.strerror or error}.") from error


@contextmanager
def opened(out: Path) -> Iterator["ExportFolder"]:
    """Whatever the block doesn't publish is discarded, with the folders that were made for it."""
    with explained(out):
        work = out / WORK
        made = [folder for folder in (out, *out.parents) if not folder.exists()]
        if out.exists() and not out.is_dir():
            raise UserError(f"{out} is a file. Choose a folder to export to.")
        if work.is_symlink():
            raise _in_the_way(work)
        try:
            work.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(work / "lock", timeout=0):
                _settle(out)
                try:
                    yield ExportFolder(out)
                finally:
                    _settle(out)
                    with suppress(OSError):  # Windows keeps a held lock; filelock removes it there.
                        (work / "lock").unlink()
        except filelock.Timeout:
            raise UserError(
                f"Another export is being written to {out}. Wait until it has finished."
            ) from None
        finally:
            for folder in (work, *made):
                with suppress(OSError):
                    folder.rmdir()


class ExportFolder:
    def __init__(self, out: Path) -> None:
        self._out = out
        self._earlier = _read_seals(out / MARKER)
        self._intact: dict[str, str] = {}  # Files of the earlier export that are as we left them.
        self._new: dict[str, str] = {}

    def inspect(self, progress: Progress) -> list[Path]:
        """Learn which files are still ours, and return those that someone has changed."""
        changed = []
        for done, (path, seal) in enumerate(self._earlier.items()):
            progress(Step("Checking the earlier export", done, len(self._earlier)))
            if _holds(self._out, path, seal):
                self._intact[path] = seal
            elif os.path.lexists(self._out / path):
                changed.append(self._out / path)
        return changed

    def earlier_faces(self) -> set[int]:
        found = (names.OUR_PATH.fullmatch(path) for path in self._intact)
        return {int(match["face"]) for match in found if match and match["face"]}

    def claim(self, paths: Collection[str]) -> None:
        """Refuse if something that isn't ours lies where these files would go."""
        for folder in {parent for path in paths for parent in Path(path).parents[:-1]}:
            place = self._out / folder
            if place.is_symlink() or (place.exists() and not place.is_dir()):
                raise _in_the_way(place)
        # Where the disk ignores case, a file of ours can answer to another spelling.
        ours = {names.folded(path): path for path in self._intact}
        for path in paths:
            place, twin = self._out / path, ours.get(names.folded(path))
            if path in self._intact or not os.path.lexists(place):
                continue
            if not (twin and place.exists() and place.samefile(self._out / twin)):
                raise _in_the_way(place)

    def write(self, path: str, content: bytes) -> None:
        self._new[path] = _seal(content)
        if self._intact.get(path) != self._new[path]:
            (self._out / _waiting(path, "new")).write_bytes(content)

    def publish(self) -> None:
        self.claim(self._new)
        moves = self._moves()
        marker = {
            "about": "The files that TISC Desktop wrote here.",
            "files": dict(sorted(self._new.items())),
        }
        (self._out / _waiting(MARKER, "new")).write_bytes(json.dumps(marker, indent=0).encode())
        (self._out / WORK / _JOURNAL).write_bytes(json.dumps(moves).encode())
        for source, target in moves:
            _move(self._out, source, target)
        (self._out / _waiting(MARKER, "new")).replace(self._out / MARKER)

    def _moves(self) -> list[tuple[str, str]]:
        """In an order that leaves every file of the manifest in place for as long as it can be."""
        # The user may have worked on a file while the export ran.
        leaving = {
            path
            for path, seal in self._intact.items()
            if self._new.get(path) != seal and os.path.lexists(self._out / path)
        }
        for path in leaving:
            if not _holds(self._out, path, self._intact[path]):
                raise _in_the_way(self._out / path)
        arriving = [path for path, seal in self._new.items() if self._intact.get(path) != seal]
        spellings = set(map(names.folded, arriving))
        respelt = {path for path in leaving - self._new.keys() if names.folded(path) in spellings}
        moves = [(path, _waiting(path, "old")) for path in sorted(respelt)]
        for path in sorted(arriving, key=lambda path: (path.endswith(names.MANIFEST), path in leaving)):
            if path in leaving:
                moves.append((path, _waiting(path, "old")))
            moves.append((_waiting(path, "new"), path))
        stale = sorted(
            leaving - respelt - self._new.keys(), key=lambda path: not path.endswith(names.MANIFEST)
        )
        return moves + [(path, _waiting(path, "old")) for path in stale]


def _settle(out: Path) -> None:
    """Take back the renames of an export that didn't complete, and empty the work folder."""
    journal = out / WORK / _JOURNAL
    if (out / _waiting(MARKER, "new")).exists():
        arrivals = _read_seals(out / _waiting(MARKER, "new"))
        for source, target in reversed(_read_moves(journal)):
            arrived = target in arrivals and source == _waiting(target, "new")
            left = names.OUR_PATH.fullmatch(source) and target == _waiting(source, "old")
            if os.path.lexists(out / source):
                if arrived:
                    _prune(out, target)
            elif (arrived and _holds(out, target, arrivals[target])) or (left and (out / target).is_file()):
                _move(out, target, source)
    journal.unlink(missing_ok=True)
    for file in (out / WORK).iterdir():
        if _WORK_FILE.fullmatch(file.name):
            file.unlink()


def _move(out: Path, source: str, target: str) -> None:
    (out / target).parent.mkdir(parents=True, exist_ok=True)
    (out / source).rename(out / target)
    if target.startswith(WORK):
        _prune(out, source)


def _prune(out: Path, path: str) -> None:
    """An empty folder would count as a person."""
    with suppress(OSError):
        for folder in Path(path).parents[:-1]:
            (out / folder).rmdir()


def _waiting(path: str, age: str) -> str:
    """A name in the work folder. With no picture's suffix, it is passed over by scans and data loaders."""
    return f"{WORK}/{hashlib.sha256(path.encode(errors='replace')).hexdigest()[:32]}.{age}"


def _seal(content: bytes) -> str:
    """Not the plain hash, so that a line added to the marker can't make a user's file look like ours."""
    return hashlib.sha256(b"Written by TISC Desktop\0" + content).hexdigest()[:32]


def _holds(out: Path, path: str, seal: str) -> bool:
    linked = any((out / part).is_symlink() for part in (Path(path), *Path(path).parents[:-1]))
    return not linked and (out / path).is_file() and _seal((out / path).read_bytes()) == seal


def _read_seals(marker: Path) -> dict[str, str]:
    if not os.path.lexists(marker):
        return {}
    try:
        files = json.loads(marker.read_bytes())["files"]
        return {path: seal for path, seal in files.items() if names.OUR_PATH.fullmatch(path)}
    except (ValueError, LookupError, TypeError, AttributeError):
        if marker.name != MARKER:
            return {}  # Cut short by a kill, before any rename.
        raise UserError(
            f"{marker} is damaged, so the earlier export can't be replaced. Choose another folder."
        ) from None


def _read_moves(journal: Path) -> list[tuple[str, str]]:
    try:
        return [(str(source), str(target)) for source, target in json.loads(journal.read_bytes())]
    except (FileNotFoundError, ValueError, TypeError):
        return []  # Cut short by a kill, before any rename.


def _in_the_way(path: Path) -> UserError:
    return UserError(
        f"{path} is in the way, and TISC didn't write it as it is now. Move it, or choose another folder."
    )
