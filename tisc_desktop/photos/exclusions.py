"""Patterns for the files and folders that a user wants left out."""

import fnmatch
import glob
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path


class Exclusions:
    """A pattern with a '/' before its end is a path from the added folder. Any other is a name, anywhere."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [
            (
                pattern,
                "/" in pattern.rstrip("/"),
                re.compile(fnmatch.translate(_composed(pattern).strip("/")), re.IGNORECASE),
            )
            for pattern in patterns
        ]

    def matching(self, below: str) -> str | None:
        """The first pattern that excludes this file or folder."""
        for pattern, anchored, expression in self._patterns:
            if expression.match(_composed(below if anchored else below.rpartition("/")[2])):
                return pattern
        return None


def pattern_for(below: str) -> str:
    """The pattern that matches just this path."""
    return f"/{glob.escape(below)}"


def as_stored(root: Path, pattern: str) -> str:
    """A pattern as the user gave it, which may be the full path of something in the folder."""
    path = Path(pattern).expanduser() if pattern.startswith("~/") else Path(pattern)
    if path.is_absolute() and (real := path.resolve()) != root and real.is_relative_to(root):
        below = real.relative_to(root).as_posix()
        return pattern_for(below) if real.exists() else f"/{below}"
    text = Path(pattern).as_posix()
    return f"/{text}" if pattern.startswith("./") else text


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)  # macOS may store accents apart from their letters.
