"""Write the table of faces as CSV, JSON Lines or Parquet, a page at a time."""

import csv
import json
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

from tisc_desktop.errors import UserError
from tisc_desktop.jobs.tables import cells, rows
from tisc_desktop.jobs.tables.rows import FaceRow
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress

SUFFIXES = (".csv", ".jsonl", ".parquet")


def check_destination(out: Path) -> None:
    if out.suffix.lower() not in SUFFIXES:
        raise UserError(f"The table's name must end in .csv, .jsonl or .parquet, unlike {out.name!r}.")
    if out.suffix.lower() == ".parquet":
        pyarrow()


def write_faces(library: Library, out: Path, progress: Progress, model: str | None = None) -> int:
    """Returns the number of rows. An earlier file is replaced only by a whole new one."""
    check_destination(out)
    write = {".csv": _csv, ".jsonl": _json_lines, ".parquet": _parquet}[out.suffix.lower()]
    written = 0

    def pages() -> Iterator[list[FaceRow]]:
        nonlocal written
        for page in rows.pages(library, progress, model):
            written += len(page)
            yield page

    try:
        out = out.resolve()
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".tisc-", dir=out.parent) as work, library.snapshot():
            write(Path(work, "table"), rows.columns(vectors=model is not None), pages())
            Path(work, "table").replace(out)
    except OSError as error:
        raise UserError(f"{out} can't be written: {error.strerror or error}.") from error
    return written


def pyarrow() -> ModuleType:
    try:
        import pyarrow.parquet
    except ImportError:
        raise UserError("Parquet needs the package pyarrow. Install it, or use .csv or .jsonl.") from None
    return pyarrow


def _csv(path: Path, columns: list[str], pages: Iterable[list[FaceRow]]) -> None:
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        for page in pages:
            writer.writerows([_cell(*field) for field in row.items()] for row in page)


def _cell(column: str, value: object) -> object:
    if column == "person" and isinstance(value, str):
        return cells.guarded(value)
    return json.dumps(value) if isinstance(value, list | bool) else value


def _json_lines(path: Path, columns: list[str], pages: Iterable[list[FaceRow]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for page in pages:
            file.writelines(f"{json.dumps(row)}\n" for row in page)


def _parquet(path: Path, columns: list[str], pages: Iterable[list[FaceRow]]) -> None:
    arrow = pyarrow()
    number, text = arrow.float64(), arrow.string()
    types = {
        **dict.fromkeys(("source", "taken_at", "person", "state"), text),
        **dict.fromkeys(("box", "green_box"), arrow.list_(number)),
        "face_id": arrow.int64(),
        "flagged": arrow.bool_(),
        "landmarks": arrow.list_(arrow.list_(number)),
        "vector": arrow.list_(arrow.float32()),
    }
    schema = arrow.schema([(column, types.get(column, number)) for column in columns])
    with path.open("wb") as file, arrow.parquet.ParquetWriter(file, schema) as writer:
        for page in pages:
            writer.write_table(arrow.Table.from_pylist(page, schema))
