"""Edit the regions and people keywords of a sidecar, and keep whatever else it holds."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Self
from xml.dom import XMLNS_NAMESPACE
from xml.dom.minidom import Attr, Document, Element, Text

from tisc_desktop.errors import UserError
from tisc_desktop.photos.dates import DateSource, fields
from tisc_desktop.photos.tags import embedded, keywords, xmp
from tisc_desktop.photos.tags.regions import Area, Canvas
from tisc_desktop.photos.tags.xmp import NAMESPACES

_EMPTY = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}"></rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()
# These speak of the photo's file. In a sidecar they would be wrong, at the latest once the photo is turned.
_NOT_COPIED = ("tiff:Orientation", "xmpNote:HasExtendedXMP")


class Sidecar:
    """Regions are numbered as they were read."""

    def __init__(self, content: bytes, canvas: Canvas) -> None:
        self._document, self._canvas = xmp.parse(content), canvas
        roots = xmp.find_all(self._document, "rdf:RDF")
        self._root = roots[0] if roots else _add(xmp.elements(self._document)[0], "rdf:RDF")
        self._items = [items for _, items in xmp.faces(self._document, canvas)]

    @classmethod
    def started_from(cls, photo: Path, canvas: Canvas) -> Self:
        """With the photo's own metadata, since digiKam reads a sidecar in place of that."""
        content = photo.read_bytes()
        inside = embedded.read(content, fields.KEYS)
        try:
            sidecar = cls(inside.packet, canvas)
        except ValueError:
            sidecar = cls(_EMPTY, canvas)
        with suppress(ValueError):
            sidecar._take_what_is_new(xmp.parse(embedded.older_forms_as_xmp(content)))
        for description in xmp.descriptions(sidecar._document):
            for field in (*_NOT_COPIED, xmp.COPIED_DATES):
                _remove(description, field)
        sidecar._copy_dates(inside.fields)
        return sidecar

    def _take_what_is_new(self, other: Document) -> None:
        mine = xmp.descriptions(self._document)
        held = {(node.namespaceURI, node.localName) for one in mine for node in _properties(one)}
        for description in xmp.descriptions(other):
            if new := [
                one for one in _properties(description) if (one.namespaceURI, one.localName) not in held
            ]:
                added = _add_description(self._root)
                for node in description.attributes.values():
                    if node.namespaceURI == XMLNS_NAMESPACE or any(node is one for one in new):
                        added.setAttributeNS(node.namespaceURI, node.name, node.value)
                for element in (one for one in new if isinstance(one, Element)):
                    added.appendChild(self._document.importNode(element, deep=True))

    def _copy_dates(self, inside: dict[str, str]) -> None:
        """Other programs prefer any date in a sidecar, so it needs the best. All are noted as copies."""
        original, date = fields.SIDECAR_PROPERTIES[0], fields.of_photo(inside)
        if date and date.source == DateSource.ORIGINAL and not xmp.value(self._document, original):
            length = {"year": 4, "month": 7, "day": 10}.get(date.precision)
            _add(_add_description(self._root), original, date.taken_at[:length].replace(" ", "T"))
        values = {field: xmp.value(self._document, field) for field in fields.SIDECAR_PROPERTIES}
        if copied := [f"{field}={text}" for field, text in values.items() if text]:
            _add(_add_description(self._root), xmp.COPIED_DATES, ";".join(copied))

    def rename(self, number: int, name: str | None) -> None:
        for item in self._items[number]:
            _set(item.element, item.name_field, name)

    def move(self, number: int, area: Area) -> None:
        for item in self._items[number]:
            if item.name_field == xmp.MWG_NAME:
                _set_area(item.element, area)
            else:
                corner = area.x - area.w / 2, area.y - area.h / 2
                _set(item.element, "MPReg:Rectangle", ", ".join(f"{n:.6f}" for n in (*corner, *area[2:])))
        self._correct_dimensions()

    def _correct_dimensions(self) -> None:
        """After an edit of the photo. Regions in pixels depend on the old ones, so they change unit first."""
        for item in (item for items in self._items for item in items):
            area = xmp.child(item.element, "mwg-rs:Area")
            if area and xmp.text(area, "stArea:unit").casefold().startswith("pixel"):
                _set_area(item.element, item.region.area)
        for regions in xmp.find_all(self._root, "mwg-rs:Regions"):
            _remove(regions, "mwg-rs:AppliedToDimensions")
            _region_list(self._root, self._canvas)

    def remove(self, number: int) -> None:
        for item in self._items[number]:
            _detach(item.element)

    def add(self, area: Area, name: str) -> None:
        item = _add_struct(_region_list(self._root, self._canvas), "rdf:li", "mwg-rs", Name=name, Type="Face")
        _set_area(item, area)
        _add(_open_struct(_add(item, "mwg-rs:Extensions")), xmp.ADDED_BY, "TISC Desktop")

    def offer_to_immich(self, number: int, area: Area, name: str) -> None:
        """Immich reads only MWG's form, and only with dimensions."""
        array = _region_list(self._root, self._canvas)
        if all(item.name_field != xmp.MWG_NAME for item in self._items[number]):
            _set_area(_add_struct(array, "rdf:li", "mwg-rs", Name=name, Type="Face"), area)

    def keywords(self) -> set[tuple[str, str]]:
        """Each as its field and the name."""
        return {(keyword.field, keyword.name) for keyword in keywords.read(self._document)}

    def add_keyword(self, field: str, name: str) -> None:
        holders = (xmp.child(description, field) for description in xmp.descriptions(self._document))
        holder = next(filter(None, holders), None) or _add(_add_description(self._root), field)
        if not xmp.elements(holder):
            # A list of one may be plain text, in the element or in an attribute.
            alone = xmp.value(self._document, field)
            for description in xmp.descriptions(self._document):
                if description.hasAttributeNS(*xmp.expanded(field)):
                    description.removeAttributeNS(*xmp.expanded(field))
            del holder.childNodes[:]
            array = _add(holder, "rdf:Seq" if field == "digiKam:TagsList" else "rdf:Bag")
            if alone:
                _add(array, "rdf:li", alone)
        _add(xmp.elements(holder)[0], "rdf:li", keywords.written(field, name))

    def remove_keyword(self, field: str, name: str) -> None:
        for item in xmp.entries(self._document, field):
            if xmp.content(item) == keywords.written(field, name):
                _detach(item)

    def content(self) -> bytes:
        return "\n".join(node.toxml() for node in self._document.childNodes).encode() + b"\n"


def _region_list(root: Element, canvas: Canvas) -> Element:
    """The array of regions, with whatever it lacks around it. Immich skips regions without dimensions."""
    regions = next(iter(xmp.find_all(root, "mwg-rs:Regions")), None)
    if regions is None:
        regions = _add(_add_description(root), "mwg-rs:Regions")
    if not xmp.child(regions, "mwg-rs:AppliedToDimensions"):
        width, height = canvas.stored_size
        _add_struct(
            _open_struct(regions), "mwg-rs:AppliedToDimensions", "stDim", w=width, h=height, unit="pixel"
        )
    holder = xmp.child(regions, "mwg-rs:RegionList") or _add(_open_struct(regions), "mwg-rs:RegionList")
    return xmp.child(holder, "rdf:Bag") or xmp.child(holder, "rdf:Seq") or _add(holder, "rdf:Bag")


def _set_area(item: Element, area: Area) -> None:
    _remove(item, "mwg-rs:Area")
    numbers = {key: f"{number:.6f}" for key, number in area._asdict().items()}
    _add_struct(_open_struct(item), "mwg-rs:Area", "stArea", **numbers, unit="normalized")


def _set(struct: Element, field: str, text: str | None) -> None:
    _remove(struct, field)
    if text is not None:
        _add(_open_struct(struct), field, text)


def _remove(struct: Element, field: str) -> None:
    fields = xmp.fields_of(struct)
    if old := xmp.child(fields, field):
        _detach(old)
    if fields.hasAttributeNS(*xmp.expanded(field)):
        fields.removeAttributeNS(*xmp.expanded(field))


def _detach(element: Element) -> None:
    if isinstance(parent := element.parentNode, Element):
        if isinstance(gap := element.previousSibling, Text) and not gap.data.strip():
            parent.removeChild(gap)
        parent.removeChild(element)


def _add_description(root: Element) -> Element:
    """All the descriptions of a document must be about the same thing."""
    others = xmp.elements(root)
    about = others[0].getAttributeNS(*xmp.expanded("rdf:about")) if others else ""
    description = _add(root, "rdf:Description")
    description.setAttributeNS(NAMESPACES["rdf"], "rdf:about", about)
    return description


def _properties(description: Element) -> list[Element | Attr]:
    about_it = (XMLNS_NAMESPACE, NAMESPACES["rdf"])
    attributes = [node for node in description.attributes.values() if node.namespaceURI not in about_it]
    return [*attributes, *xmp.elements(description)]


def _add_struct(parent: Element, name: str, prefix: str, **fields: object) -> Element:
    struct = _open_struct(_add(parent, name))
    _declare(struct, prefix)
    for field, value in fields.items():
        _add(struct, f"{prefix}:{field}", str(value))
    return struct


def _open_struct(struct: Element) -> Element:
    """The element to which a field can be added. A struct made of attributes can't have child elements."""
    fields = xmp.fields_of(struct)
    if fields is struct and not struct.hasAttributeNS(*xmp.expanded("rdf:parseType")):
        attributes = [node for node in struct.attributes.values() if node.namespaceURI != XMLNS_NAMESPACE]
        if attributes:
            fields = _add(struct, "rdf:Description")
            for node in attributes:
                fields.setAttributeNS(node.namespaceURI, node.name, node.value)
                struct.removeAttribute(node.name)
        else:
            _declare(struct, "rdf")
            struct.setAttributeNS(NAMESPACES["rdf"], "rdf:parseType", "Resource")
    return fields


def _add(parent: Element, name: str, text: str | None = None) -> Element:
    document = parent.ownerDocument
    assert isinstance(document, Document)
    element = document.createElementNS(xmp.expanded(name)[0], name)
    parent.appendChild(document.createTextNode("\n"))
    parent.appendChild(element)
    _declare(element, name.partition(":")[0])
    if text is not None:
        element.appendChild(document.createTextNode(text))
    return element


def _declare(element: Element, prefix: str) -> None:
    scope: object = element
    while isinstance(scope, Element) and not scope.hasAttribute(f"xmlns:{prefix}"):
        scope = scope.parentNode
    if not isinstance(scope, Element) or scope.getAttribute(f"xmlns:{prefix}") != NAMESPACES[prefix]:
        element.setAttributeNS(XMLNS_NAMESPACE, f"xmlns:{prefix}", NAMESPACES[prefix])


def replace(sidecar: Path, content: bytes) -> None:
    sidecar = sidecar.resolve()
    if sidecar.exists() and not os.access(sidecar, os.W_OK):
        raise UserError("The sidecar is read-only.")
    partial = sidecar.with_name(f".tisc-{os.getpid()}.unfinished")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if sidecar.exists():
            shutil.copymode(sidecar, partial)
        partial.replace(sidecar)
    finally:
        partial.unlink(missing_ok=True)
