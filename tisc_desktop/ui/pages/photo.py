"""The photo view: the canvas, the photo's faces beside it, and the way to the next photo."""

import numpy as np
from PySide6.QtGui import QImage

from tisc_desktop.errors import UserError
from tisc_desktop.geometry import Box, GreenBox
from tisc_desktop.library import decisions, queries, search
from tisc_desktop.library.database import Library
from tisc_desktop.records import Face, Photo
from tisc_desktop.ui import actions, rendering, theme, widgets
from tisc_desktop.ui.context import Context, Place, View
from tisc_desktop.ui.pages.canvas import Layer, PhotoCanvas
from tisc_desktop.ui.pages.page import Page
from tisc_desktop.ui.rendering import Look
from tisc_desktop.ui.widgets.grids import FaceGrid, caption_of
from tisc_desktop.ui.widgets.name_edit import NameEdit

_LARGEST_SIDE = 8192
_HINTS = (
    "Scroll to zoom, drag to pan, ← → for other photos. Click a face to name it or fix its box.",
    "Drag the green box to move it, a corner to resize it, or the top handle to turn it.",
    "Drag a box around the face, from brows to chin. Return puts one in the middle.",
)


def _contents(library: Library, photo_id: int) -> tuple[Photo | None, list[Face], list[Layer]]:
    ids = search.face_ids_in_photo(library, photo_id)
    patches = [(rendering.patch_image(one), one.to_photo) for one in queries.patches(library, ids).values()]
    return queries.photos(library, [photo_id]).get(photo_id), queries.faces(library, ids), patches


def _decoded(photo: Photo, longest_side: int) -> Layer | str:
    from tisc_desktop.photos.decode import decode

    try:
        decoded = decode(photo.path, longest_side=longest_side)
    except UserError as error:
        return str(error)
    image = rendering.to_qimage(decoded.pixels).convertToFormat(QImage.Format.Format_RGB32)
    return image, np.asarray(decoded.to_photo)


class PhotoPage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.photo: Photo | None = None
        self._wanted_photo = 0
        self._wanted_face: int | None = None
        self._decoded_side = 0
        self._trouble = ""
        self.title = widgets.ElidedLabel(role="strong")
        self._position = widgets.label(role="muted")
        self.hint = widgets.ElidedLabel(role="muted")
        self.canvas = PhotoCanvas(lambda face: caption_of(face, context))
        self.grid = self.watch(
            FaceGrid(context, "Faces in this photo", side=96, captions=True, look=Look.ALIGNED)
        )
        self.name = NameEdit(context.session, drop_down=True)
        self.name.setPlaceholderText("Name this face")
        self.previous, self.next = (
            widgets.link("", lambda: self.step(-1)),
            widgets.link("", lambda: self.step(1)),
        )
        for button, name, icon in (
            (self.previous, "Previous photo", "left"),
            (self.next, "Next photo", "right"),
        ):
            button.setIcon(theme.icon(icon))
            button.setAccessibleName(name)
            button.setToolTip(name)
        tools = widgets.row(
            *self.buttons("confirm", "reject", "ignore", "similar", icon_only=True),
            widgets.STRETCH,
            self.more_button("Face actions", actions.FACE_MENU),
            spacing=2,
        )
        side = widgets.panel(widgets.column(self.name, tools, self.grid, margins=(8, 8)), "sidebar")
        side.setFixedWidth(240)
        middle = widgets.row(self.canvas, side, spacing=0)
        self.arrange(
            widgets.row(
                *self.buttons("back"),
                self.title,
                self.previous,
                self._position,
                self.next,
                *self.buttons("draw", "reset_box"),
                *self.buttons("reveal", icon_only=True),
                margins=(8, 6),
            ),
            middle,
            widgets.panel(widgets.row(self.hint, margins=(14, 6)), "bar"),
        )
        self.setFocusProxy(self.canvas)
        self.offer_menu(self.canvas, (*actions.FACE_MENU, "draw", "reset_box"))
        self.canvas.face_chosen.connect(lambda face_id: self.grid.select([face_id] if face_id else []))
        self.canvas.stepped.connect(self.step)
        self.canvas.zoomed.connect(self._decode)
        self.canvas.box_set.connect(self._set_box)
        self.canvas.box_drawn.connect(self._draw_face)
        self.grid.selection_changed.connect(self._follow_selection)
        self.name.entered.connect(self._name_faces)
        self.name.abandoned.connect(self.canvas.setFocus)
        context.actions["draw"].toggled.connect(self._follow_selection)

    def enter(self, place: Place) -> None:
        self.photo, self._wanted_photo, self._wanted_face = None, place.photo_id or 0, place.face_id
        self.canvas.start(1, 1)
        self.context.actions["draw"].setChecked(False)
        super().enter(place)

    def step(self, by: int) -> None:
        at = self.place.ids.index(self._wanted_photo) + by
        if 0 <= at < len(self.place.ids):
            self.canvas.save_box()
            self._wanted_photo = self.place.ids[at]
            self.refresh()

    def refresh(self) -> None:
        photo_id, photos = self._wanted_photo, self.place.ids
        at = photos.index(photo_id)
        self._position.setText(f"{at + 1:,} of {len(photos):,}")
        self.previous.setEnabled(at > 0)
        self.next.setEnabled(at + 1 < len(photos))
        self.context.session.main.ask(lambda library: _contents(library, photo_id), self._show, key=self)

    def _show(self, contents: tuple[Photo | None, list[Face], list[Layer]]) -> None:
        photo, faces, patches = contents
        if photo is None:
            self.context.go.emit(Place(View.PHOTOS))
            return
        if photo != self.photo:
            self.photo, self._decoded_side, self._trouble = photo, 0, ""
            self.canvas.start(photo.width, photo.height)
            self.canvas.layers = patches  # They show at once, and stay if the drive is unplugged.
            self.grid.show_keys([])
            self.title.setText(
                " · ".join(filter(None, [widgets.shown_path(photo.path.name), photo.taken_at]))
            )
            self.title.setToolTip(widgets.tooltip(widgets.shown_path(photo.path)))
            self._decode()
        self.canvas.show_faces(faces)
        self.grid.empty_text = "No faces were found. Draw one with D."
        self.grid.show_keys([face.id for face in faces])
        if self._wanted_face in self.grid.keys:
            self.grid.select([self._wanted_face])
        self._wanted_face = None
        self._follow_selection()

    def _decode(self) -> None:
        """Only as many pixels as the zoom shows, in doubling steps."""
        photo = self.photo
        if photo is None:
            return
        longest = max(photo.width, photo.height)
        needed = min(round(longest * self.canvas.scale * self.devicePixelRatioF()), longest, _LARGEST_SIDE)
        if needed > self._decoded_side:
            side = self._decoded_side = min(max(needed, 2 * self._decoded_side), longest, _LARGEST_SIDE)
            self.context.session.photos.ask(
                lambda library: _decoded(photo, side),
                lambda layer: self._show_picture(photo, layer),
                key=self,
            )

    def _show_picture(self, photo: Photo, layer: Layer | str) -> None:
        if photo != self.photo:
            return
        if isinstance(layer, str):
            self._trouble = f"Only the stored faces can be shown. {layer}"
        else:
            self.canvas.layers = [layer]
        self._follow_selection()

    def _follow_selection(self) -> None:
        selected = self.grid.selected()
        self.canvas.choose(selected[0] if len(selected) == 1 else None)
        self.canvas.drawing = self.context.actions["draw"].isChecked()
        self.canvas.update()
        self.name.setEnabled(bool(selected))
        self.hint.setText(self._trouble or _HINTS[2 if self.canvas.drawing else len(selected) == 1])
        self.situation_changed.emit()

    def _set_box(self, face_id: int, box: GreenBox) -> None:
        self.context.session.decide(lambda library: decisions.set_green_box(library, face_id, box))

    def _draw_face(self, box: Box) -> None:
        def draw(library: Library) -> int:
            from tisc_desktop.jobs.draw_face import draw_face

            return draw_face(library, photo_id, box)

        def choose(face_id: int) -> None:
            self._wanted_face = face_id

        photo_id = self._wanted_photo
        self.context.actions["draw"].setChecked(False)
        self.context.session.decide(draw, choose)

    def _name_faces(self, name: str) -> None:
        faces = self.grid.selected()
        if faces and name.strip():
            self.context.session.decide(lambda library: decisions.name_faces(library, faces, name))
        self.name.clear()
        self.canvas.setFocus()

    def save_pending(self) -> None:
        self.canvas.save_box()

    def zoom(self, direction: int) -> None:
        self.canvas.zoom_by(1.5**direction)

    def zoom_to_fit(self) -> None:
        self.canvas.fit()

    def selected_faces(self) -> list[int]:
        return self.grid.selected()

    def selected_photo(self) -> int | None:
        return None if self.photo is None else self.photo.id
