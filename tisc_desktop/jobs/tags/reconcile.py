"""Apply what a file's metadata says to its photo in the library."""

from tisc_desktop.faces.detection import Detection, main_face
from tisc_desktop.faces.matching import pair_up, same_face
from tisc_desktop.geometry import GreenBox
from tisc_desktop.library import catalog, face_store
from tisc_desktop.library.database import Library
from tisc_desktop.library.imported_names import import_once
from tisc_desktop.photos.metadata import Metadata
from tisc_desktop.records import FacesMode, FaceTag, Folder


def expected_faces(library: Library, metadata: Metadata) -> list[FaceTag]:
    """The regions that must become faces, even where the detector sees none."""
    return list(metadata.tags)


def reconcile(
    library: Library, photo_id: int, folder: Folder, below: str, metadata: Metadata, folder_name: str | None
) -> None:
    """Call in a transaction, after the photo's faces and this file's row are saved."""
    if not (metadata.tags or folder_name):
        return
    faces = [face for face in face_store.faces_of(library, photo_id) if face.in_view]
    forgotten = face_store.forgotten_boxes(library, photo_id)
    wanted = [tag for tag in metadata.tags if not any(same_face(tag.box, box) for box in forgotten)]
    pairs = pair_up([tag.box for tag in wanted], [face.box for face in faces])
    if folder.faces_mode == FacesMode.WHOLE and len(wanted) == len(faces) == 1:
        pairs = {0: 0}
    names = [(index, wanted[tag].name, True) for tag, index in pairs.items()]
    # If the main face was forgotten, its name must not pass to a bystander.
    candidates = [
        *(Detection(face.box, face.start, face.confidence, face.landmarks) for face in faces),
        *(Detection(box, GreenBox.around(box)) for box in forgotten),
    ]
    main = main_face(candidates, *metadata.size)
    if main is not None and main < len(faces):
        names.append((main, folder_name, False))
    for index, name, confirmed in names:
        if name and import_once(library, faces[index].id, name, confirmed=confirmed):
            catalog.set_grouping_due(library, True)
