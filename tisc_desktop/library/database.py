"""Open a library file, and run transactions on it."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

import filelock

from tisc_desktop.errors import UserError
from tisc_desktop.library import backups, schema
from tisc_desktop.library.failures import damaged, explained
from tisc_desktop.progress import Progress, Step, silent

Parameters = Sequence[Any] | Mapping[str, Any]

# Another writer holds the file for a second or two at most; this leaves room for a slow disk.
_WAIT_FOR_WRITER_SECONDS = 60


def id_list(ids: Iterable[int]) -> str:
    """Any number of ids as one parameter, for `IN (SELECT value FROM json_each(?))`."""
    return json.dumps([int(one) for one in ids])


class Library:
    """One connection to a library. Each thread opens its own."""

    def __init__(self, path: Path, *, create: bool = False, read_only: bool = False) -> None:
        self.path = Path(path).expanduser().resolve()
        self._job_lock = filelock.FileLock(f"{self.path}.lock", timeout=0, mode=0o600)
        with explained(self.path):
            if create and not self.path.exists():
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self.path.touch(mode=0o600)
            if not self.path.is_file():
                raise UserError(f"There is no library at {self.path}.")
            writable = os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)
            self.read_only = read_only or not writable
            self._connection = self._connect()
            try:
                self._prepare(create)
            except BaseException:
                self._connection.close()
                raise

    def _connect(self) -> sqlite3.Connection:
        mode = "rw"
        if self.read_only:
            # Without `immutable`, SQLite would have to create its log beside the file in order to read it.
            mode = "ro" if Path(f"{self.path}-wal").exists() else "ro&immutable=1"
        return sqlite3.connect(
            f"{self.path.as_uri()}?mode={mode}",
            uri=True,
            timeout=_WAIT_FOR_WRITER_SECONDS,
            isolation_level=None,
        )

    def _prepare(self, create: bool) -> None:
        version, current = self.value("PRAGMA user_version"), len(schema.MIGRATIONS)
        application = self.value("PRAGMA application_id")
        blank = not (version or application or self.value("SELECT count(*) FROM sqlite_schema"))
        # SQLite takes a file of one byte for an empty database.
        blank = blank and self.path.stat().st_size != 1
        if application != schema.APPLICATION_ID and not (blank and create):
            raise UserError(f"{self.path} is not a TISC library.")
        if version > current:
            raise UserError(f"{self.path} was saved by a newer version of TISC Desktop. Update to open it.")
        if blank:
            self.path.chmod(0o600)
            self.execute("PRAGMA journal_mode = WAL")
        elif version < current:
            backups.take(self._connection, self.path, reason=f"version-{version}")
        for number, step in enumerate(schema.MIGRATIONS[version:], start=version + 1):
            self._connection.executescript(f"BEGIN IMMEDIATE;{step()};PRAGMA user_version = {number};COMMIT")
        for pragma in (
            "foreign_keys = ON",
            "secure_delete = ON",
            "synchronous = FULL",
            "temp_store = MEMORY",
        ):
            self.execute(f"PRAGMA {pragma}")

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def execute(self, sql: str, parameters: Parameters = ()) -> int:
        """Run one statement, and return how many rows it changed."""
        with explained(self.path):
            return self._connection.execute(sql, parameters).rowcount

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        with explained(self.path):
            self._connection.executemany(sql, rows)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        with explained(self.path):
            return self._connection.execute(sql, parameters).fetchall()

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None. With `RETURNING id`, the id of a new row."""
        return next(iter(self.column(sql, parameters)), None)

    def transaction(self) -> AbstractContextManager[None]:
        """All of the block is saved, or none of it. An inner block joins the outer one."""
        return self._within("BEGIN IMMEDIATE")

    def snapshot(self) -> AbstractContextManager[None]:
        """Every query in the block sees the library as it was at the first."""
        return self._within("BEGIN")

    @contextmanager
    def _within(self, begin: str) -> Iterator[None]:
        if self._connection.in_transaction:
            yield
            return
        self.execute(begin)
        try:
            yield
            self.execute("COMMIT")
        except BaseException:
            self._connection.rollback()
            raise

    @contextmanager
    def exclusive_job(self) -> Iterator[None]:
        """Keep out other scans, runs and erasures. Reading and deciding go on. It may be nested."""
        if self.read_only:
            raise UserError(f"The library {self.path} is read-only.")
        with explained(self.path):
            try:
                self._job_lock.acquire()
            except filelock.Timeout:
                raise UserError(
                    f"Another window or command is working on {self.path}. Try again when it has finished."
                ) from None
        try:
            yield
        finally:
            self._job_lock.release()

    def setting(self, key: str, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM settings WHERE key = ?", (key,))
        return default if stored is None else json.loads(stored)

    def set_setting(self, key: str, value: Any) -> None:
        self.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (key, json.dumps(value)))

    def outside_changes(self) -> int:
        """A number that changes whenever another connection has saved something."""
        return int(self.value("PRAGMA data_version"))

    def back_up_if_due(self, progress: Progress = silent) -> None:
        if not self.read_only and backups.is_due(self.path) and self.value("SELECT 1 FROM faces LIMIT 1"):
            # Or copies of a damaged file would push out the good ones.
            self.check_whole(progress)
            with explained(self.path):
                backups.take(self._connection, self.path, progress=progress)

    def check_whole(self, progress: Progress = silent) -> None:
        tables = self.column("SELECT name FROM sqlite_schema WHERE type = 'table'")
        for done, table in enumerate(tables):
            progress(Step("Checking the library", done, len(tables)))
            if self.value(f'PRAGMA quick_check("{table}")') != "ok":
                raise damaged(self.path)

    def replace_with(self, source: "Library") -> None:
        """Take on another library's content in one transaction, after a backup of this one's."""
        with explained(self.path):
            backups.take(self._connection, self.path, reason="before-restore", spare=source.path)
            source._connection.backup(self._connection)
