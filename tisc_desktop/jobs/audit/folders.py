"""What a photo's folder says: which name, about which face."""

from tisc_desktop.faces.detection import Detection, main_face
from tisc_desktop.geometry import GreenBox
from tisc_desktop.library import audit, face_store, folder_options, queries
from tisc_desktop.library.audit import PhotoFile
from tisc_desktop.library.database import Library


class FolderNames:
    def __init__(self, library: Library) -> None:
        self._flat = audit.flat_folders(library)
        self._options = folder_options.read(library)

    def of(self, file: PhotoFile) -> str | None:
        folder = file.folder
        depth = self._options[folder.id].names_depth
        return folder_options.folder_label(folder.path.name, file.below, depth, flat=folder.id in self._flat)


def main_face_id(library: Library, photo_id: int) -> int | None:
    """The face that a scan gives the folder's name. None if there is none, or it was forgotten."""
    faces = [face for face in face_store.faces_of(library, photo_id) if face.in_view]
    candidates = [
        *(Detection(face.box, face.start, face.confidence, face.landmarks) for face in faces),
        *(Detection(box, GreenBox.around(box)) for box in face_store.forgotten_boxes(library, photo_id)),
    ]
    photo = queries.photos(library, [photo_id])[photo_id]
    main = main_face(candidates, photo.width, photo.height)
    return faces[main].id if main is not None and main < len(faces) else None
