"""Thumbnails made on demand, off the window's thread, and kept in a bounded cache."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QBrush, QImage, QPainter, QPixmap, QTransform

from tisc_desktop.errors import UserError
from tisc_desktop.library import queries, search
from tisc_desktop.library.database import Library
from tisc_desktop.records import Face, Photo
from tisc_desktop.ui import rendering, theme
from tisc_desktop.ui.rendering import Look
from tisc_desktop.ui.session import Session
from tisc_desktop.ui.threads.query_thread import QueryThread

CACHE_BYTES = 128 << 20
_ENTRY_BYTES = 2048  # A generous guess at the record beside each picture.

_Made = tuple[QImage, Face | Photo | None]


@dataclass
class Thumbnail:
    pixmap: QPixmap
    record: Face | Photo | None
    generation: int

    @property
    def bytes(self) -> int:
        return self.pixmap.width() * self.pixmap.height() * 4 + _ENTRY_BYTES


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._cache: OrderedDict[Hashable, Thumbnail] = OrderedDict()
        self.bytes = 0
        self._generation = 0
        self._announce = QTimer(self, singleShot=True, interval=25)
        self._announce.timeout.connect(self.arrived)
        self._missed: dict[Hashable, tuple[QueryThread, int, Callable[[Library], _Made]]] = {}
        self._after_painting = QTimer(self, singleShot=True, interval=0)
        self._after_painting.timeout.connect(self._order_missed)
        session.opened.connect(self._forget)
        session.changed.connect(self._age)

    def face(self, face_id: int, look: Look, side: int, ratio: float) -> Thumbnail | None:
        """What the cache holds now, which may be a moment out of date. `arrived` follows a miss."""
        pixels = round(side * ratio)
        line_width = (1.5 if side < 150 else 2) * ratio
        return self._get(
            self._session.faces,
            (face_id, look, pixels),
            self._generation,
            lambda library: _face(library, face_id, look, pixels, line_width),
        )

    def photo(self, photo_id: int, side: int, ratio: float) -> Thumbnail | None:
        # Decoding is slow, so sizes go in steps, and only a folder's return makes these stale.
        pixels = -(-round(side * ratio) // 128) * 128
        offline = hash(tuple(folder.offline for folder in self._session.summary.folders))
        return self._get(
            self._session.photos,
            (photo_id, pixels),
            offline,
            lambda library: _photo(library, photo_id, pixels),
        )

    def _get(
        self, thread: QueryThread, key: Hashable, generation: int, make: Callable[[Library], _Made]
    ) -> Thumbnail | None:
        found = self._cache.get(key)
        if found is not None:
            self._cache.move_to_end(key)
        if (found is None or found.generation != generation) and not thread.has(key):
            self._missed[key] = (thread, generation, make)
            self._after_painting.start()
        return found

    def _order_missed(self) -> None:
        """The threads serve the newest first, so scrolling skips ahead; reversed, a view fills downwards."""
        while self._missed:
            key, (thread, generation, make) = self._missed.popitem()
            thread.ask(
                make,
                partial(self._keep, key, generation),
                otherwise=partial(self._give_up, key, generation),
                key=key,
            )

    def _keep(self, key: Hashable, generation: int, made: _Made) -> None:
        if key in self._cache:
            self.bytes -= self._cache.pop(key).bytes
        self._cache[key] = Thumbnail(QPixmap.fromImage(made[0]), made[1], generation)
        self.bytes += self._cache[key].bytes
        while self.bytes > CACHE_BYTES:
            self.bytes -= self._cache.popitem(last=False)[1].bytes
        if not self._announce.isActive():
            self._announce.start()

    def _give_up(self, key: Hashable, generation: int, error: Exception) -> None:
        self._keep(key, generation, (QImage(), None))  # Or every repaint would try again.
        self._session.failed.emit(error)

    def _age(self) -> None:
        self._generation += 1
        self._announce.start()

    def _forget(self) -> None:
        self._cache.clear()
        self._missed.clear()
        self.bytes = 0


def paint(painter: QPainter, rect: QRect, thumbnail: Thumbnail | None, radius: float) -> None:
    """Fill a rounded square with a thumbnail, or with a placeholder until there is one."""
    brush = QBrush(theme.colour("hover"))
    if thumbnail is not None and not thumbnail.pixmap.isNull():
        brush = QBrush(thumbnail.pixmap)
        scale = rect.width() / thumbnail.pixmap.width()
        brush.setTransform(QTransform(scale, 0, 0, scale, rect.x(), rect.y()))
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(brush)
    painter.drawRoundedRect(rect, radius, radius)


def _face(library: Library, face_id: int, look: Look, side: int, line_width: float) -> _Made:
    patch = queries.patches(library, [face_id]).get(face_id)
    faces = queries.faces(library, [face_id])
    if patch is None or not faces:
        return QImage(), None
    return rendering.face_thumbnail(faces[0], patch, look, side, line_width), faces[0]


def _photo(library: Library, photo_id: int, side: int) -> _Made:
    from tisc_desktop.photos.decode import decode

    photo = queries.photos(library, [photo_id]).get(photo_id)
    if photo is None:
        return QImage(), None
    try:
        longest = min(4 * side, side * max(photo.width, photo.height) // min(photo.width, photo.height))
        image = rendering.to_qimage(decode(photo.path, longest_side=longest).pixels)
    except UserError:
        # With the drive unplugged, a stored face stands in for its photo.
        faces = search.face_ids_in_photo(library, photo_id)
        return (_face(library, faces[0], Look.ALIGNED, side, 0)[0] if faces else QImage()), photo
    square = min(image.width(), image.height())
    # Heads are nearer the top of an upright photo than the bottom.
    image = image.copy((image.width() - square) // 2, (image.height() - square) // 4, square, square)
    return image.scaled(side, side, mode=Qt.TransformationMode.SmoothTransformation), photo
