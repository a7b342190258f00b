"""A grid of photos: all of them, one person's, or those in which chosen people appear together."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from tisc_desktop.library import search
from tisc_desktop.ui import theme, widgets
from tisc_desktop.ui.context import Context, Place, View
from tisc_desktop.ui.pages.filters import FilterBar
from tisc_desktop.ui.pages.page import MARGINS, Page, inset
from tisc_desktop.ui.widgets.grids import PhotoGrid
from tisc_desktop.wording import counted


class PhotosPage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._title = widgets.label(role="title")
        self.subtitle = widgets.ElidedLabel(role="muted")
        self.chips = widgets.row(spacing=6)
        self.people = QMenu(self)
        self.people.setStyleSheet("QMenu { menu-scrollable: 1; }")
        self.people.aboutToShow.connect(self._list_people)
        self.filters = FilterBar(context, for_faces=False)
        self.grid = PhotoGrid(context, "Photos", captions=True)
        self._with = widgets.menu_button("With Person", "ungrouped", self.people, with_text=True)
        self.arrange(
            widgets.row(
                self._title,
                self.chips,
                self._with,
                self.subtitle,
                *self.buttons("copy_photos", "filter"),
                self.zoom_slider(),
                spacing=10,
                margins=MARGINS,
            ),
            self.filters,
            inset(self.grid),
        )
        self.setFocusProxy(self.grid)
        self.filters.changed.connect(self.refresh)
        self.grid.selection_changed.connect(self.situation_changed)
        self.grid.opened.connect(lambda: context.actions["open_photo"].trigger())
        self.offer_menu(self.grid, ("open_photo", "reveal", "copy_photos"))

    def refresh(self) -> None:
        groups = self.context.session.summary.groups
        together = tuple(group_id for group_id in self.place.ids if group_id in groups)
        self._title.setText("Photos of" if together else "All Photos")
        self._with.setVisible(bool(self.context.session.summary.people))
        widgets.clear(self.chips)
        for group_id in together:
            chip = widgets.link(widgets.literal(groups[group_id].label), partial(self._toggle, group_id))
            chip.setProperty("role", "chip")
            chip.setIcon(theme.icon("reject"))
            chip.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            chip.setMaximumWidth(190)
            self.chips.addWidget(chip)
        wanted = self.filters.wanted(together)
        self.context.session.main.ask(lambda library: search.photo_ids(library, wanted), self._show, key=self)

    def _show(self, photo_ids: list[int]) -> None:
        self.grid.empty_text = "No photos match."
        self.grid.show_keys(photo_ids)
        self.subtitle.setText(counted(len(photo_ids), "photo"))

    def _list_people(self) -> None:
        self.people.clear()
        for person in self.context.session.summary.people:
            if person.id not in self.place.ids:
                self.people.addAction(widgets.literal(person.label), partial(self._toggle, person.id))

    def _toggle(self, group_id: int) -> None:
        ids = self.place.ids
        others = tuple(one for one in ids if one != group_id)
        self.context.go.emit(Place(View.PHOTOS, others if group_id in ids else (*ids, group_id)))

    def selected_photos(self) -> list[int]:
        return self.grid.selected()

    def shown_photos(self) -> list[int]:
        return list(self.grid.keys)

    def selected_photo(self) -> int | None:
        return next(iter(self.grid.selected()), None)
