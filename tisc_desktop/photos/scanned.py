"""Decode a photo of the library in this very process, which a decoder that crashes would end."""

from tisc_desktop.photos.decode import Decoded, decode
from tisc_desktop.photos.failures import FATAL_CAUSES, UnreadablePhoto
from tisc_desktop.records import Photo


def decode_scanned(photo: Photo, longest_side: int | None = None) -> Decoded:
    """A file that has cost a scan its worker is refused."""
    if photo.problem in FATAL_CAUSES:
        raise UnreadablePhoto(photo.path, photo.problem)
    return decode(photo.path, longest_side=longest_side, time=photo.time)
