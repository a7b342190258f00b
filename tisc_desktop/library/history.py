"""Undo and redo. Each decision stores the rows that it changed, so both survive a restart."""

import itertools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from tisc_desktop.library.database import Library, id_list

# What a decision's row can refer to that may be erased later, by the names of such columns.
_SUBJECTS = {"face_id": "faces", "other_face_id": "faces", "photo_id": "photos"}
_EVENTS = {"INSERT": (None, "NEW"), "UPDATE": ("OLD", "NEW"), "DELETE": ("OLD", None)}


@dataclass(frozen=True)
class HistoryEntry:
    id: int
    label: str
    made_at: datetime
    undone: bool


def decision_tables(library: Library) -> list[str]:
    return library.column("SELECT name FROM decision_tables")


@contextmanager
def record(library: Library, label: str) -> Iterator[None]:
    """Save the block as one decision. Inside another, it becomes part of that one.

    Inside it, use upserts rather than `OR REPLACE`, whose deletions no trigger sees.
    """
    with library.transaction():
        if library.value("SELECT 1 FROM sqlite_temp_schema WHERE name GLOB 'journal_*'"):
            yield
            return
        entry_id = library.value("INSERT INTO history (label) VALUES (?) RETURNING id", (label,))
        journals = list(itertools.product(decision_tables(library), _EVENTS))
        for table, event in journals:
            library.execute(_journal_trigger(library, table, event, entry_id))
        yield
        for table, event in journals:
            library.execute(f"DROP TRIGGER temp.journal_{table}_{event}")
        library.execute("DELETE FROM history_rows WHERE entry_id = ? AND before IS after", (entry_id,))
        if library.value("SELECT 1 FROM history_rows WHERE entry_id = ? LIMIT 1", (entry_id,)):
            library.execute("DELETE FROM history WHERE undone")
        else:
            library.execute("DELETE FROM history WHERE id = ?", (entry_id,))


def _journal_trigger(library: Library, table: str, event: str, entry_id: int) -> str:
    columns = library.column("SELECT name FROM pragma_table_info(?)", (table,))
    before, after = (
        "json_object({})".format(", ".join(f"'{name}', {row}.{name}" for name in columns)) if row else "NULL"
        for row in _EVENTS[event]
    )
    return f"""
        CREATE TEMP TRIGGER journal_{table}_{event} AFTER {event} ON main.{table} BEGIN
            INSERT INTO history_rows (entry_id, table_name, before, after)
            VALUES ({entry_id}, '{table}', {before}, {after});
        END"""


def entries(library: Library) -> list[HistoryEntry]:
    """Oldest first; the undone ones are at the end."""
    return [
        HistoryEntry(entry_id, label, datetime.fromisoformat(made_at).replace(tzinfo=UTC), bool(undone))
        for entry_id, label, made_at, undone in library.rows(
            "SELECT id, label, made_at, undone FROM history ORDER BY id"
        )
    ]


def undo(library: Library) -> str | None:
    """Take back the latest decision and return its label, or None if there is none."""
    return _replay(library, backwards=True)


def redo(library: Library) -> str | None:
    """Make the latest undone decision again and return its label, or None if there is none."""
    return _replay(library, backwards=False)


def go_to(library: Library, entry_id: int) -> None:
    """Undo or redo until this entry is the latest that stands. With 0, undo everything."""
    with library.transaction():
        for entry in entries(library):
            if entry.undone and entry.id <= entry_id:
                redo(library)
            elif not entry.undone and entry.id > entry_id:
                undo(library)


def _replay(library: Library, *, backwards: bool) -> str | None:
    order = "DESC" if backwards else "ASC"
    with library.transaction():
        found = library.rows(
            f"SELECT id, label FROM history WHERE undone != ? ORDER BY id {order} LIMIT 1", (backwards,)
        )
        if not found:
            return None
        entry_id, label = found[0]
        keys = {
            table: library.column("SELECT name FROM pragma_table_info(?) WHERE pk", (table,))
            for table in decision_tables(library)
        }
        for table, before, after in library.rows(
            f"SELECT table_name, before, after FROM history_rows WHERE entry_id = ? ORDER BY id {order}",
            (entry_id,),
        ):
            leaving, arriving = (after, before) if backwards else (before, after)
            key = json.loads(leaving or arriving)
            match = " AND ".join(f"{name} = :{name}" for name in keys[table])
            library.execute(f"DELETE FROM {table} WHERE {match}", key)
            if arriving or (table == "names" and _holds_imported_faces(library, key["group_id"])):
                _put_back(library, table, json.loads(arriving or leaving))
        library.execute("UPDATE history SET undone = ? WHERE id = ?", (backwards, entry_id))
    return str(label)


def _holds_imported_faces(library: Library, group_id: int) -> bool:
    """A scan may have filed tagged faces under the name since, and they must not lose it."""
    return bool(
        library.value(
            """SELECT 1 FROM assignments WHERE group_id = ? AND imported AND face_id NOT IN (
                   SELECT json_extract(after, '$.face_id') FROM history_rows
                   WHERE table_name = 'assignments' AND after IS NOT NULL
               ) LIMIT 1""",
            (group_id,),
        )
    )


def _put_back(library: Library, table: str, row: dict[str, Any]) -> None:
    for column in _SUBJECTS.keys() & row.keys():
        there = f"SELECT 1 FROM {_SUBJECTS[column]} WHERE id = ?"
        if row[column] is not None and not library.value(there, (row[column],)):
            return
    if table == "names":
        # A scan may have imported the same name for someone else in the meantime.
        candidates = itertools.chain([row["name"]], (f"{row['name']} ({n})" for n in itertools.count(2)))
        row["name"] = next(
            name for name in candidates if not library.value("SELECT 1 FROM names WHERE name = ?", (name,))
        )
    columns = ", ".join(f'"{name}"' for name in row)
    library.execute(f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(row))})", [*row.values()])


def erase_mentions(library: Library, face_ids: list[int], group_ids: list[int], photo_ids: list[int]) -> None:
    """Drop every entry that touched these faces, groups or photos. What those decided still stands."""
    library.execute(
        """DELETE FROM history WHERE id IN (
               SELECT entry_id FROM history_rows, json_each(json_array(json(before), json(after))) AS side
               WHERE json_extract(side.value, '$.face_id') IN (SELECT value FROM json_each(:faces))
                  OR json_extract(side.value, '$.other_face_id') IN (SELECT value FROM json_each(:faces))
                  OR json_extract(side.value, '$.photo_id') IN (SELECT value FROM json_each(:photos))
                  OR json_extract(side.value, '$.group_id') IN (SELECT value FROM json_each(:groups))
                  OR json_extract(side.value, '$.into_id') IN (SELECT value FROM json_each(:groups)))""",
        {"faces": id_list(face_ids), "groups": id_list(group_ids), "photos": id_list(photo_ids)},
    )
