"""Put names into a photo's sidecar as MWG regions, and keep whatever else it holds."""

import os
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path
from xml.dom import XMLNS_NAMESPACE, minidom
from xml.dom.minidom import Document, Element

from tisc_desktop.errors import UserError
from tisc_desktop.geometry import Box
from tisc_desktop.photos import tags
from tisc_desktop.photos.tags import xmp
from tisc_desktop.photos.tags.xmp import NAMESPACES, Canvas, Region
from tisc_desktop.records import FaceTag

_EMPTY = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}"></rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>"""
_OURS = "tisc:AddedBy"


def sidecar_for(photo: Path, shared_stems: Collection[str]) -> Path:
    """The sidecar that is in use, since a second one would hide it from other programs.

    `IMG.xmp` is left alone where it may belong to another `IMG.*`.
    """
    candidates = tags.sidecars(photo)
    own = [path for path in candidates if path.stem == photo.name or photo.stem not in shared_stems]
    return next((path for path in own if path.exists()), candidates[0])


def write(sidecar: Path, canvas: Canvas, named: Sequence[FaceTag], withdrawn: Sequence[Box]) -> bool:
    """Name these faces, and remove our own regions from the `withdrawn` ones. True if the file changed."""
    content = sidecar.read_bytes() if sidecar.exists() else b""
    try:
        document = minidom.parseString(content if content.strip() else _EMPTY.encode())
        root = xmp.find_all(document, "rdf:RDF")[0]
    except tags.XML_ERRORS:
        raise UserError("The sidecar is not valid XMP, so it was left as it is.") from None
    before = document.toxml()

    regions = list(xmp.mwg_regions(document, canvas))
    # Every face takes part, so that a neighbour's region isn't claimed for a named face.
    boxes = [*(tag.box for tag in named), *withdrawn]
    found = _matched(boxes, regions)
    microsoft = _matched(boxes, list(xmp.microsoft_regions(document, canvas)))
    for index, tag in enumerate(named):
        if index in found:
            _rename(found[index], xmp.MWG_NAME, tag)
        else:
            _add_region(_region_list(root, canvas), canvas, tag)
        if index in microsoft:
            _rename(microsoft[index], xmp.MICROSOFT_NAME, tag)
    for index, region in found.items():
        extensions = xmp.child(region.item, "mwg-rs:Extensions")
        if index >= len(named) and extensions and xmp.text(extensions, _OURS) and region.item.parentNode:
            region.item.parentNode.removeChild(region.item)
    if named:
        _region_list(root, canvas)

    if document.toxml() == before:
        return False
    _replace(sidecar, "\n".join(node.toxml() for node in document.childNodes).encode() + b"\n")
    return True


def _matched(boxes: Sequence[Box], regions: list[Region]) -> dict[int, Region]:
    """The region on each box that has one, the closest pairs first."""
    pairs = [
        (index, region)
        for index, box in enumerate(boxes)
        for region in regions
        if tags.same_face(box, region.tag.box)
    ]
    found: dict[int, Region] = {}
    for index, region in sorted(pairs, key=lambda pair: -boxes[pair[0]].overlap(pair[1].tag.box)):
        if index not in found and region not in found.values():
            found[index] = region
    return found


def _rename(region: Region, field: str, tag: FaceTag) -> None:
    if region.tag.name != _xml_name(tag):
        fields = xmp.fields_of(region.item)
        if old := xmp.child(fields, field):
            fields.removeChild(old)
        if fields.hasAttributeNS(*xmp.expanded(field)):
            fields.removeAttributeNS(*xmp.expanded(field))
        _add(_open_struct(region.item), field, _xml_name(tag))


def _region_list(root: Element, canvas: Canvas) -> Element:
    """The array of regions, with whatever it lacks around it. Immich skips regions without dimensions."""
    regions = next(iter(xmp.find_all(root, "mwg-rs:Regions")), None)
    if regions is None:
        # All the descriptions of a document must be about the same thing.
        others = xmp.find_all(root, "rdf:Description")
        about = others[0].getAttributeNS(*xmp.expanded("rdf:about")) if others else ""
        description = _add(root, "rdf:Description")
        description.setAttributeNS(NAMESPACES["rdf"], "rdf:about", about)
        regions = _add(description, "mwg-rs:Regions")
    if not xmp.child(regions, "mwg-rs:AppliedToDimensions"):
        width, height = canvas.stored_size
        _add_struct(
            _open_struct(regions), "mwg-rs:AppliedToDimensions", "stDim", w=width, h=height, unit="pixel"
        )
    holder = xmp.child(regions, "mwg-rs:RegionList") or _add(_open_struct(regions), "mwg-rs:RegionList")
    return xmp.child(holder, "rdf:Bag") or xmp.child(holder, "rdf:Seq") or _add(holder, "rdf:Bag")


def _add_region(array: Element, canvas: Canvas, tag: FaceTag) -> None:
    item = _add_struct(array, "rdf:li", "mwg-rs", Name=_xml_name(tag), Type="Face")
    area = {key: f"{value:.6f}" for key, value in canvas.area(tag.box)._asdict().items()}
    _add_struct(item, "mwg-rs:Area", "stArea", **area, unit="normalized")
    _add(_open_struct(_add(item, "mwg-rs:Extensions")), _OURS, "TISC Desktop")


def _xml_name(tag: FaceTag) -> str:
    return (tag.name or "").translate({0xFFFE: None, 0xFFFF: None})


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


def _replace(sidecar: Path, content: bytes) -> None:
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
