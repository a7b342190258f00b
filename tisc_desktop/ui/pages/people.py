"""The wall of people: the home page once someone has a name."""

from tisc_desktop.library import wall
from tisc_desktop.library.wall import Shelf
from tisc_desktop.records import Group
from tisc_desktop.ui import actions, widgets
from tisc_desktop.ui.context import Context, Place, View
from tisc_desktop.ui.pages.page import MARGINS, Page, inset
from tisc_desktop.ui.widgets.portraits import Portraits
from tisc_desktop.ui.widgets.timeline.layout import Section
from tisc_desktop.wording import counted

# Each shelf's heading, and the size of its portraits.
_SHELVES = {Shelf.FAVOURITE: ("Favourites", 1.3), None: ("Everyone else", 1.0), Shelf.HIDDEN: ("Hidden", 0.8)}


def _details(person: Group) -> tuple[int, str]:
    return person.cover_face_id, counted(person.faces, "face")


class PeoplePage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.subtitle = widgets.ElidedLabel(role="muted")
        self.wall = Portraits(context, "People", _details, hearts=True)
        self.wall.setAcceptDrops(True)
        self.unnamed = widgets.link("", context.actions["go_who"].trigger)
        self.hidden = widgets.link("", self.refresh)
        self.hidden.setCheckable(True)
        heading = widgets.row(
            widgets.label("People", "title"),
            self.subtitle,
            self.unnamed,
            self.hidden,
            *self.buttons("show_photos", "slideshow", "movie"),
            self.more_button("Person actions", actions.GROUP_MENU),
            self.zoom_slider(),
            spacing=10,
            margins=MARGINS,
        )
        self.arrange(heading, inset(self.wall))
        self.setFocusProxy(self.wall)
        self.wall.selection_changed.connect(self.situation_changed)
        self.wall.opened.connect(lambda group_id: context.go.emit(Place(View.GROUP, (group_id,))))
        self.wall.heart_clicked.connect(self._toggle_favourite)
        self.offer_menu(self.wall, actions.GROUP_MENU)

    def refresh(self) -> None:
        summary = self.context.session.summary
        hidden = len(summary.on_shelf(Shelf.HIDDEN))
        # A small family gets larger portraits, which fill the page.
        visible = len(summary.people) - hidden
        least = 1.6 if visible <= 8 else 1.3 if visible <= 15 else 0
        shown: list[Group] = []
        sections, spoken = [], []
        for shelf, (title, scale) in _SHELVES.items():
            people = sorted(summary.on_shelf(shelf), key=lambda person: -person.faces)
            if people and (shelf != Shelf.HIDDEN or self.hidden.isChecked()):
                sections.append(
                    Section(
                        len(shown),
                        len(people),
                        title if shelf or shown else "",
                        scale=scale if shelf == Shelf.HIDDEN else max(scale, least),
                    )
                )
                shown += people
                spoken += [", ".join(filter(None, [one.label, _details(one)[1], shelf])) for one in people]
        self.wall.empty_text = (
            "Everyone is hidden."
            if hidden
            else "The people that you name appear here. Start with Who Is This?"
        )
        self.wall.show_sections([person.id for person in shown], sections, spoken=spoken)
        self.subtitle.setText(counted(visible, "person", "people"))
        self.unnamed.setText(f"Name {counted(len(summary.unnamed), 'Group')}")
        self.unnamed.setVisible(bool(summary.unnamed))
        self.hidden.setText(f"Show {hidden:,} Hidden")
        self.hidden.setVisible(bool(hidden))

    def _toggle_favourite(self, group_id: int) -> None:
        shelf = (
            None if self.context.session.summary.shelves.get(group_id) == Shelf.FAVOURITE else Shelf.FAVOURITE
        )
        self.context.session.decide(lambda library: wall.shelve(library, [group_id], shelf))

    def selected_groups(self) -> list[int]:
        return self.wall.selected()
