"""Open, find and copy photos, and edit their boxes."""

from functools import partial
from pathlib import Path

from tisc_desktop.library import decisions, queries, search
from tisc_desktop.library.database import Library
from tisc_desktop.progress import Progress
from tisc_desktop.records import Photo
from tisc_desktop.ui import file_manager
from tisc_desktop.ui.commands.command import Command, Scope, command, in_photo
from tisc_desktop.ui.context import Place, View


@command("&Copy Photos…", "Ctrl+Shift+C", lambda now: now.groups or now.view == View.PHOTOS)
def copy_photos(scope: Scope) -> None:
    group_ids, selected = scope.now.group_ids, scope.page.selected_photos()
    shown = selected if len(selected) > 1 else scope.page.shown_photos()
    in_grid = scope.now.view == View.PHOTOS

    def copy(folder: Path, library: Library, progress: Progress) -> str:
        from tisc_desktop.jobs.copy_photos import copy_photos as job

        of_groups = (search.photo_ids(library, search.PhotoFilter(together=(one,))) for one in group_ids)
        return job(library, shown if in_grid else sorted(set().union(*of_groups)), folder, progress).summary

    scope.choose_folder(
        "Copy Photos To", lambda folder: scope.write_files("Copying", partial(copy, folder), folder)
    )


@command("Show &Photos", "Ctrl+P", lambda now: now.groups, "photos")
def show_photos(scope: Scope) -> None:
    scope.pages.go(Place(View.PHOTOS, tuple(scope.now.group_ids)))


@command("&Open Photo", "P", lambda now: now.has_photo and not in_photo(now))
def open_photo(scope: Scope) -> None:
    if (photo_id := scope.page.selected_photo()) is not None:
        scope.pages.go(Place(View.PHOTO, tuple(scope.page.shown_photos()), photo_id))
        return
    face_id, shown = scope.page.selected_faces()[0], scope.page.shown_faces()

    def show(found: tuple[list[int], list[int]]) -> None:
        if found[1]:
            scope.pages.go(Place(View.PHOTO, tuple(found[0]), found[1][0], face_id))

    scope.session.main.ask(
        lambda library: (search.photo_ids_of(library, shown), search.photo_ids_of(library, [face_id])),
        show,
        key="open photo",
    )


@command("Show in File Manager", "Ctrl+R", lambda now: now.has_photo, "folder")
def reveal(scope: Scope) -> None:
    def show(photos: dict[int, Photo]) -> None:
        for photo in photos.values():
            file_manager.reveal(photo.path)

    photo_id, faces = scope.page.selected_photo(), scope.page.selected_faces()[:1]
    scope.session.main.ask(
        lambda library: queries.photos(
            library, [photo_id] if photo_id else search.photo_ids_of(library, faces)
        ),
        show,
    )


draw = Command("draw", "&Draw a Face", None, "D", in_photo, "draw")


@command("Reset Green &Box", "B", lambda now: in_photo(now) and now.faces, "undo")
def reset_box(scope: Scope) -> None:
    scope.page.save_pending()
    faces = scope.page.selected_faces()
    scope.session.decide(lambda library: decisions.reset_green_boxes(library, faces))
