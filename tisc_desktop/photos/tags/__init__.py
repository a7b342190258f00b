"""Read the face regions that other programs left in a photo and its sidecars."""

import functools
import logging
import threading
from collections.abc import Iterator
from pathlib import Path
from xml.dom import minidom
from xml.parsers.expat import ExpatError

from tisc_desktop.geometry import Box
from tisc_desktop.photos.tags.xmp import Canvas, microsoft_regions, mwg_regions
from tisc_desktop.records import FaceTag

# Programs draw boxes of quite different sizes around one face.
_SAME_FACE_OVERLAP = 0.25
# What the XML parser raises for bad markup, and for an encoding that it doesn't know.
XML_ERRORS = (ExpatError, LookupError, ValueError)

# Exiv2's XMP parser keeps its namespaces in one table for all threads.
_exiv2_lock = threading.Lock()
_log = logging.getLogger(__name__)


@functools.cache
def initialise() -> None:
    """Call before any thread reads tags."""
    import exiv2

    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
    exiv2.XmpParser.initialize()


def sidecars(path: Path) -> list[Path]:
    """Where a photo's sidecars may be, the preferred kind first."""
    return [path.with_name(base + suffix) for base in (path.name, path.stem) for suffix in (".xmp", ".XMP")]


def same_face(box: Box, other: Box) -> bool:
    return box.overlap(other) >= _SAME_FACE_OVERLAP


def read_tags(path: Path, *, width: int, height: int, orientation: int) -> list[FaceTag]:
    """The tagged faces of a photo of this upright size, each once. Unreadable metadata holds none.

    A sidecar's own orientation plays no part: regions lie on the stored image, and so turn with its pixels.
    """
    canvas = Canvas(width, height, orientation)
    tags: list[FaceTag] = []
    for document in _documents(path):
        for regions in (mwg_regions, microsoft_regions):
            tags = _joined(tags, [region.tag for region in regions(document, canvas)])
    return tags


def _joined(preferred: list[FaceTag], others: list[FaceTag]) -> list[FaceTag]:
    """Add what a less trusted source knows besides."""
    joined, names = list(preferred), {tag.name for tag in preferred if tag.name}
    for tag in others:
        if tag.name in names:
            continue
        twin = next((index for index, old in enumerate(preferred) if same_face(old.box, tag.box)), None)
        if twin is None:
            joined.append(tag)
        elif joined[twin].name is None:
            joined[twin] = FaceTag(joined[twin].box, tag.name)
    return joined


def _documents(path: Path) -> Iterator[minidom.Document]:
    for source in [*sidecars(path), path]:
        try:
            if source.is_file() and (packet := _embedded(path) if source == path else source.read_bytes()):
                yield minidom.parseString(packet)
        except (OSError, *XML_ERRORS) as error:
            _log.info("Face tags of %s can't be read: %s", source, error)


def _embedded(path: Path) -> bytes:
    """The photo's own XMP packet, if it may hold regions."""
    import exiv2

    content = path.read_bytes()
    with _exiv2_lock:
        initialise()
        try:
            image = exiv2.ImageFactory.open(content)
            image.readMetadata()
            # Some formats keep the packet in an EXIF tag, where only its parsed form is to be had.
            packet = image.xmpPacket() or exiv2.XmpParser.encode(image.xmpData())[1]
        except (exiv2.Exiv2Error, RuntimeError, OverflowError):
            return b""
    return packet.rstrip("\0").encode(errors="replace") if "Region" in packet else b""
