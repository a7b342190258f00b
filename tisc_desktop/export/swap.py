"""Replace a whole export in one step, by exchanging its folder with a twin made of hard links."""

import ctypes
import os
import shutil
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path

from tisc_desktop.export import MARKER, written_files
from tisc_desktop.export.written_files import LOCK, WORK

_EXCHANGE = 2  # The flag has this value on both systems.
_FROM_CURRENT_FOLDER = -100


def twin_of(out: Path) -> Path:
    return out.parent / f".{out.name[:50]}-{written_files.seal(os.fsencode(out.name))[:8]}{WORK}"


def swap(out: Path, ours: Collection[str], sources: Mapping[str, str], tick: Callable[[], None]) -> bool:
    """Make `out` hold just these files, each given with its present path there.

    False, with `out` as it was, where that would move a user's files or the system can't do it.
    """
    if sys.platform == "win32" or not _holds_only(out, ours):
        return False
    twin = twin_of(out)
    try:
        if Path.cwd().is_relative_to(out):
            return False
        twin.mkdir()
        shutil.copystat(out, twin)
        os.chown(twin, out.stat().st_uid, out.stat().st_gid)
        # The marker goes first, so that whatever a kill leaves here can be told for ours.
        os.link(out / sources[MARKER], twin / MARKER)
        links = {path: source for path, source in {**sources, LOCK: LOCK}.items() if path != MARKER}
        for folder in sorted({folder for path in links for folder in written_files.folders_of(path)}):
            (twin / folder).mkdir()
        for path, source in links.items():
            tick()
            os.link(f"{out}/{source}", f"{twin}/{path}")
    except OSError:
        return False
    return _holds_only(out, ours) and _exchange(out, twin)


def clear_twin(out: Path) -> None:
    """It holds a part of the new export, or, after the exchange, the earlier one."""
    twin = twin_of(out)
    if twin.is_symlink() or not os.path.isdir(twin):  # noqa: PTH112 - its name may be too long to ask about
        return
    with suppress(OSError):
        for path, sealed in (written_files.read(twin / MARKER) or {}).items():
            if written_files.holds(twin, path, sealed):
                (twin / path).unlink()
        written_files.discard_waiting(twin)
        for path in (LOCK, MARKER):
            (twin / path).unlink(missing_ok=True)
        for folder, _, _ in os.walk(twin, topdown=False):
            Path(folder).rmdir()


def _holds_only(out: Path, ours: Collection[str]) -> bool:
    known = {MARKER, WORK, *ours, *(folder for path in ours for folder in written_files.folders_of(path))}
    for folder, folders, files in os.walk(out):
        below = Path(folder).relative_to(out).as_posix()
        prefix = "" if below == "." else f"{below}/"
        if below != WORK and not known.issuperset(prefix + name for name in folders + files):
            return False
    return True


def _exchange(one: Path, other: Path) -> bool:
    """Python has no name for this call."""
    system, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
    if hasattr(system, "renameat2"):
        return bool(
            system.renameat2(_FROM_CURRENT_FOLDER, first, _FROM_CURRENT_FOLDER, second, _EXCHANGE) == 0
        )
    return hasattr(system, "renamex_np") and system.renamex_np(first, second, _EXCHANGE) == 0
