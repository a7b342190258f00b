"""Keywords that say who is in a photo, without a box."""

from typing import NamedTuple
from xml.dom.minidom import Document

from tisc_desktop.photos.tags import xmp
from tisc_desktop.records import clean_name

PLAIN, PERSON = "dc:subject", "Iptc4xmpExt:PersonInImage"
# The lists of paths, each with its separator, and a look-alike for a name that holds it.
_PATHS = {"lr:hierarchicalSubject": ("|", "¦"), "digiKam:TagsList": ("/", "∕")}
FIELDS = (PLAIN, *_PATHS, PERSON)
_PEOPLE = {
    *("people", "person", "persons", "faces", "personen", "personnes", "persone", "personas", "pessoas"),
    *("personer", "mensen", "osoby", "люди", "人物"),
}


class Keyword(NamedTuple):
    field: str
    name: str  # The last part of a path.
    is_person: bool  # Else it may as well be a place or a thing.


def read(document: Document) -> list[Keyword]:
    found = (parsed(field, xmp.content(item)) for field in FIELDS for item in xmp.entries(document, field))
    return [keyword for keyword in found if keyword.name]


def parsed(field: str, text: str) -> Keyword:
    if field not in _PATHS:
        return Keyword(field, clean_name(text), field == PERSON)
    separator, look_alike = _PATHS[field]
    *above, name = map(clean_name, text.split(separator))
    return Keyword(field, name.replace(look_alike, separator), any(part.lower() in _PEOPLE for part in above))


def written(field: str, name: str) -> str:
    return f"People{_PATHS[field][0]}{name.replace(*_PATHS[field])}" if field in _PATHS else name
