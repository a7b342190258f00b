"""Turn the ways in which a photo can fail into plain messages."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tisc_desktop.errors import UserError


class UnreadablePhoto(UserError):
    def __init__(self, path: Path, cause: str, *, lasting: bool = True) -> None:
        super().__init__(f"{path} can't be read. {cause}")
        self.cause = cause
        self.lasting = lasting  # The fault is in the file itself, rather than in its drive or permissions.


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except MemoryError as error:
        raise UnreadablePhoto(path, "There is not enough memory to decode it.", lasting=False) from error
    except Exception as error:  # Decoders raise almost any type on a damaged file.
        if isinstance(error, OSError) and error.strerror:
            raise UnreadablePhoto(path, f"{error.strerror}.", lasting=False) from error
        detail = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        raise UnreadablePhoto(path, f"The file is damaged or cut short ({detail}).") from error
