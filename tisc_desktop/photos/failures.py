"""Turn the ways in which a photo can fail into plain messages."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tisc_desktop.errors import Cancelled, UserError

NO_MEMORY = "There was not enough memory to read it. The next scan tries again."
CRASHED = "Reading it crashed the decoder."
HUNG = "Its decoder never finished."
TOOK_THE_MEMORY = "Its decoder took too much memory."
FATAL_CAUSES = (CRASHED, HUNG, TOOK_THE_MEMORY)  # Only a worker process may open such a file.

# How OpenCV, libheif, LibRaw and ONNX Runtime say it, each with an exception of its own.
_MEMORY_WORDS = re.compile(r"(insufficient|out of) memory|failed to allocate|bad_alloc|allocation", re.I)


class UnreadablePhoto(UserError):
    def __init__(self, path: Path, cause: str, *, lasting: bool = True) -> None:
        super().__init__(f"{path} can't be read. {cause}")
        self.cause = cause
        self.lasting = lasting  # The fault is in the file itself, rather than in the computer.


def passing_cause(error: Exception) -> str | None:
    """The cause of an error that says nothing about the file's content."""
    if isinstance(error, OSError) and error.strerror and error.errno != errno.ENOMEM:
        return f"{error.strerror}."
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return NO_MEMORY
    if isinstance(error, ImportError):
        return f"Its decoder can't be loaded ({error})."
    return NO_MEMORY if _MEMORY_WORDS.search(str(error)) else None


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (UserError, Cancelled):
        raise
    except Exception as error:  # Decoders raise almost any type on a damaged file.
        if cause := passing_cause(error):
            raise UnreadablePhoto(path, cause, lasting=False) from error
        detail = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        raise UnreadablePhoto(path, f"The file is damaged or cut short ({detail}).") from error
