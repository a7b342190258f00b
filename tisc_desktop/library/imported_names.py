"""Import each name from a tag or a folder once, so that what the user does with it afterwards stands."""

from tisc_desktop.library import decisions
from tisc_desktop.library.database import Library
from tisc_desktop.records import clean_name


def import_once(library: Library, face_id: int, name: str, *, confirmed: bool) -> bool:
    """Returns whether the name was news."""
    name = clean_name(name)
    values = {"face": face_id, "confirmed": confirmed, "name": name}
    before = library.value(
        "SELECT name FROM imported_names WHERE face_id = :face AND confirmed = :confirmed", values
    )
    if not name or name == before:
        return False
    if before is not None:
        # The source corrected itself. An assignment that the user has touched is no longer marked imported.
        library.execute(
            """DELETE FROM assignments
               WHERE face_id = :face AND imported AND (state = 'confirmed') = :confirmed""",
            values,
        )
    values["current"] = current = _current_name(library, name)
    decisions.import_name(library, face_id, current, confirmed=confirmed)
    library.execute(
        """INSERT OR REPLACE INTO imported_names
           VALUES (:face, :confirmed, :name, (SELECT group_id FROM names WHERE name = :current))""",
        values,
    )
    return True


def _current_name(library: Library, name: str) -> str:
    """What the user now calls the person who was imported under this name, after renames and merges."""
    return library.value(
        """SELECT coalesce(
               (SELECT name FROM names WHERE name = :name),
               (SELECT names.name FROM imported_names LEFT JOIN merges USING (group_id)
                JOIN names ON names.group_id = coalesce(into_id, imported_names.group_id)
                WHERE imported_names.name = :name LIMIT 1),
               :name)""",
        {"name": name},
    )
