"""Copy original photos, unchanged, to a folder."""

import filecmp
import itertools
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tisc_desktop.errors import UserError
from tisc_desktop.export.folder import explained
from tisc_desktop.library import copies
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress, Step, silent
from tisc_desktop.wording import counted

_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class CopyReport:
    out: Path
    copied: int
    already_there: int
    problems: list[tuple[Path, str]]

    @property
    def summary(self) -> str:
        parts = [f"Copied {counted(self.copied, 'photo')} to {self.out}."]
        if self.already_there:
            parts.append(f"Already there: {self.already_there:,}.")
        if self.problems:
            parts.append(f"Skipped {counted(len(self.problems), 'photo')} that can't be read.")
        return " ".join(parts)


def copy_photos(
    library: Library, photo_ids: Sequence[int], out: Path, progress: Progress = silent
) -> CopyReport:
    """Each photo once, with the RAW file beside it. Nothing in `out` is replaced."""
    files = copies.of_photos(library, photo_ids)
    copied, already_there = 0, 0
    problems: list[tuple[Path, str]] = []

    def report() -> None:
        progress(Step("Copying photos", copied + already_there + len(problems), len(files)))

    with explained(out):
        out.mkdir(parents=True, exist_ok=True)
        for found in files.values():
            report()
            readable = [copy for copy in found if os.access(copy.path, os.R_OK)]
            main = next((copy.path for copy in readable if not copy.companion), None)
            if main is None:
                problems.append((found[0].path, "The photo is offline, was moved, or may not be read."))
                continue
            raws = {copy.path.suffix: copy.path for copy in readable if copy.companion}
            missing = _missing_copies([main, *raws.values()], out)
            for source, target in missing:
                _copy(source, target, report)
            copied += bool(missing)
            already_there += not missing
    if problems and not (copied or already_there):
        raise UserError("Nothing was copied. {}: {}".format(*problems[0]))
    return CopyReport(out, copied, already_there, problems)


def _missing_copies(sources: list[Path], out: Path) -> list[tuple[Path, Path]]:
    """Under the first name that is free or already theirs. A JPEG and its RAW keep one stem."""
    for number in itertools.count(1):
        stem = sources[0].stem + (f" ({number})" if number > 1 else "")
        pairs = [(source, out / (stem + source.suffix)) for source in sources]
        taken = [pair for pair in pairs if os.path.lexists(pair[1])]
        if all(target.is_file() and filecmp.cmp(source, target, shallow=False) for source, target in taken):
            break
    return [pair for pair in pairs if pair not in taken]


def _copy(source: Path, target: Path, report: Callable[[], None]) -> None:
    partial = target.with_name(f".tisc-{os.getpid()}.unfinished")
    try:
        with source.open("rb") as reader, partial.open("wb") as writer:
            while chunk := reader.read(_CHUNK_BYTES):
                writer.write(chunk)
                report()
        times = source.stat()
        with suppress(OSError):  # Some network drives keep their own dates.
            os.utime(partial, ns=(times.st_atime_ns, times.st_mtime_ns))
        partial.rename(target)
    finally:
        partial.unlink(missing_ok=True)
