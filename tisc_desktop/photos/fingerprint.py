"""Know a photo by its content, wherever it lies."""

import hashlib
from pathlib import Path

from tisc_desktop.photos.failures import explained


def content_hash(path: Path) -> str:
    """The SHA-256 of the file, in hex."""
    with explained(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
