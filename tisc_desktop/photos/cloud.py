"""Files that only cloud storage holds, so that opening one would download it."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tisc_desktop.photos import discovery
from tisc_desktop.wording import counted


class CloudFiles(NamedTuple):
    paths: list[Path]
    size: int  # In bytes.

    def __bool__(self) -> bool:
        return bool(self.paths)

    @property
    def warning(self) -> str:
        amount = f"{self.size / 1e9:.1f} GB" if self.size >= 1e9 else f"{max(self.size / 1e6, 1):.0f} MB"
        files = counted(len(self.paths), "file is", "files are")
        return f"{files} only in your cloud storage, and would have to be downloaded ({amount})."


def only_in_cloud(paths: Iterable[Path]) -> CloudFiles:
    """Those of the files that a job must ask about before it opens them. This opens none."""
    sizes = {}
    for path in dict.fromkeys(paths):
        try:
            stat = path.stat()
        except OSError:  # The job itself reports what is offline.
            continue
        if discovery.is_placeholder(stat):
            sizes[path] = stat.st_size
    return CloudFiles(list(sizes), sum(sizes.values()))
