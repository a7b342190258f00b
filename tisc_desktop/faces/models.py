"""The detector and the recogniser that work together."""

from dataclasses import dataclass
from functools import lru_cache

from tisc_desktop.faces.model_folder import BUILT_IN, SFACE, ModelFiles, locate
from tisc_desktop.faces.recogniser import Feeding, Recogniser
from tisc_desktop.faces.search import Detector
from tisc_desktop.faces.viola_jones import ViolaJones
from tisc_desktop.faces.yunet import YuNet

_SFACE_FEEDING = Feeding("rgb", mean=0.0, std=1.0, pair_threshold=0.363)


@dataclass(frozen=True)
class Models:
    detector: Detector
    recogniser: Recogniser | None
    description: str

    @property
    def key(self) -> str:
        """Photos are scanned again when this changes."""
        return f"{self.detector.name}+{self.recogniser.name}" if self.recogniser else self.detector.name


_BUILT_IN = Models(ViolaJones(), None, BUILT_IN)


def load(choice: str) -> Models:
    """The models for "auto", "none" or a folder. They are kept until their files change."""
    files = locate(str(choice))
    if files is None:
        return _BUILT_IN
    feeding = None
    if files.recogniser:
        notes = files.recogniser.with_suffix(".json")
        known = files.recogniser.name == SFACE.file_name and not notes.exists()
        feeding = _SFACE_FEEDING if known else Feeding.read(notes)
    stats = [path.stat() for path in files if path and path.exists()]
    return _load(files, feeding, tuple((stat.st_size, stat.st_mtime_ns) for stat in stats))


@lru_cache(maxsize=1)
def _load(files: ModelFiles, feeding: Feeding | None, _stamps: object) -> Models:
    recogniser = Recogniser(files.recogniser, feeding) if files.recogniser and feeding else None
    return Models(YuNet(files.detector), recogniser, files.description)
