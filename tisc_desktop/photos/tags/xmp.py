"""Face regions in an XMP document.

The document is edited as XML, so whatever else it holds is saved exactly as it was understood.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple
from xml.dom.minidom import Document, Element, Text

import numpy as np

from tisc_desktop.geometry import Box
from tisc_desktop.records import FaceTag, clean_name

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "tisc": "urn:tisc-desktop:xmp:1/",
}
MWG_NAME, MICROSOFT_NAME = "mwg-rs:Name", "MPReg:PersonDisplayName"

# For each EXIF orientation, from the stored image to the upright one, about their centres.
_TURNS = {
    1: ((1, 0), (0, 1)),
    2: ((-1, 0), (0, 1)),
    3: ((-1, 0), (0, -1)),
    4: ((1, 0), (0, -1)),
    5: ((0, 1), (1, 0)),
    6: ((0, -1), (1, 0)),
    7: ((0, -1), (-1, 0)),
    8: ((0, 1), (-1, 0)),
}


class Area(NamedTuple):
    """A region's centre and size, as fractions of the stored image."""

    x: float
    y: float
    w: float
    h: float


class Canvas(NamedTuple):
    """A photo's upright size, and the EXIF orientation of its stored image."""

    width: int
    height: int
    orientation: int

    @property
    def _turn(self) -> np.ndarray:
        return np.array(_TURNS.get(self.orientation, _TURNS[1]))

    @property
    def stored_size(self) -> list[int]:
        return list((abs(self._turn) @ (self.width, self.height)).tolist())

    def box(self, area: Area) -> Box | None:
        """The part of an area that lies in the photo."""
        if not all(map(math.isfinite, area)):
            return None
        centre = self._turn @ (area.x - 0.5, area.y - 0.5) + 0.5
        half = abs(self._turn) @ (area.w / 2, area.h / 2)
        first, last = np.clip([centre - half, centre + half], 0, 1) * (self.width, self.height)
        return Box(*first.tolist(), *(last - first).tolist()) if (last > first).all() else None

    def area(self, box: Box) -> Area:
        corners = np.array([(box.x, box.y), (box.x + box.width, box.y + box.height)])
        first, last = np.clip(corners / (self.width, self.height), 0, 1)
        centre = self._turn.T @ ((first + last) / 2 - 0.5) + 0.5
        return Area(*centre.tolist(), *(abs(self._turn) @ (last - first)).tolist())


class Region(NamedTuple):
    item: Element
    tag: FaceTag


def mwg_regions(document: Document, canvas: Canvas) -> Iterator[Region]:
    for item in _items(document, "mwg-rs:RegionList"):
        area = child(item, "mwg-rs:Area")
        if area is not None and text(item, "mwg-rs:Type").casefold() == "face":
            numbers = _four_numbers([text(area, f"stArea:{field}") for field in Area._fields])
            if box := canvas.box(Area(*numbers)):
                yield Region(item, FaceTag(box, clean_name(text(item, MWG_NAME)) or None))


def microsoft_regions(document: Document, canvas: Canvas) -> Iterator[Region]:
    for item in _items(document, "MPRI:Regions"):
        left, top, width, height = _four_numbers(text(item, "MPReg:Rectangle").split(","))
        if box := canvas.box(Area(left + width / 2, top + height / 2, width, height)):
            yield Region(item, FaceTag(box, clean_name(text(item, MICROSOFT_NAME)) or None))


def _four_numbers(texts: list[str]) -> tuple[float, float, float, float]:
    try:
        first, second, third, fourth = map(float, texts)
    except ValueError:
        return math.nan, math.nan, math.nan, math.nan
    return first, second, third, fourth


def expanded(name: str) -> tuple[str, str]:
    prefix, local = name.split(":")
    return NAMESPACES[prefix], local


def find_all(parent: Document | Element, name: str) -> list[Element]:
    return list(parent.getElementsByTagNameNS(*expanded(name)))


def _items(document: Document, list_name: str) -> list[Element]:
    return [
        item
        for holder in find_all(document, list_name)
        for array in _elements(holder)
        for item in _elements(array)
    ]


def _elements(parent: Element) -> list[Element]:
    return [node for node in parent.childNodes if isinstance(node, Element)]


def _direct(parent: Element, name: str) -> Element | None:
    wanted = expanded(name)
    return next((node for node in _elements(parent) if (node.namespaceURI, node.localName) == wanted), None)


def fields_of(struct: Element) -> Element:
    """RDF puts a struct's fields on its own element, or on a Description inside it."""
    return _direct(struct, "rdf:Description") or struct


def child(struct: Element, name: str) -> Element | None:
    return _direct(fields_of(struct), name)


def text(struct: Element, name: str) -> str:
    """A simple field, which is either an element or an attribute. Empty when it is missing."""
    field = child(struct, name)
    if field is None:
        return fields_of(struct).getAttributeNS(*expanded(name)).strip()
    return "".join(node.data for node in field.childNodes if isinstance(node, Text)).strip()
