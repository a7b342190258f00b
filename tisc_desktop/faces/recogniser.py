"""An ArcFace-style network that turns a face into a vector, and the JSON file that says how to feed it."""

import hashlib
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import cv2
import numpy as np

from tisc_desktop.errors import UserError
from tisc_desktop.faces.network import Network
from tisc_desktop.faces.patches import open_patch
from tisc_desktop.faces.picture import Picture
from tisc_desktop.geometry import ARCFACE_POINTS, FACE_POINTS, GreenBox
from tisc_desktop.records import Patch
from tisc_engine.transforms import compose

_SIDE = 112
_CROP_TO_FACE = np.linalg.lstsq(np.column_stack([ARCFACE_POINTS, np.ones(5)]), FACE_POINTS)[0].T
_EXAMPLE = '{"channels": "rgb", "mean": 127.5, "std": 127.5, "pair_threshold": 0.35}'


class Preprocessing(NamedTuple):
    channels: str
    mean: float
    std: float
    pair_threshold: float  # The cosine above which two faces are taken for one person.

    @classmethod
    def read(cls, path: Path) -> Self:
        def refusal(cause: str) -> UserError:
            return UserError(f"{path} {cause}. It says how to feed the recogniser, like this: {_EXAMPLE}")

        try:
            values = json.loads(path.read_bytes())
        except FileNotFoundError:
            raise refusal("is missing") from None
        except OSError as error:
            raise refusal(f"can't be read: {error.strerror}") from error
        except (ValueError, RecursionError) as error:
            raise refusal(f"is not valid JSON: {error}") from error
        if not isinstance(values, dict):
            raise refusal("is not a JSON object")
        channels = str(values.get("channels")).lower()
        if channels not in ("rgb", "bgr"):
            raise refusal('needs "channels" to be "rgb" or "bgr"')
        limits = {
            "mean": (-math.inf, math.inf, "a number"),
            "std": (0, math.inf, "a number above 0"),
            "pair_threshold": (0, 1, "a number between 0 and 1"),
        }
        for key, (low, high, wanted) in limits.items():
            if type(values.get(key)) not in (int, float) or not low < values[key] < high:
                raise refusal(f'needs "{key}" to be {wanted}')
        return cls(channels, *(float(values[key]) for key in limits))


class Recogniser:
    def __init__(self, path: Path, preprocessing: Preprocessing) -> None:
        self._network = Network(path)
        self._preprocessing = preprocessing
        self.pair_threshold = preprocessing.pair_threshold
        # The threshold is left out: it changes no vector.
        identity = hashlib.sha256(f"{self._network.digest}{preprocessing[:3]}".encode())
        self.name = f"recogniser-{identity.hexdigest()[:12]}"
        wanted = (
            f"A recogniser takes one {_SIDE}×{_SIDE} colour image (1×3×{_SIDE}×{_SIDE}) and gives one vector."
        )
        try:
            output = self._run(np.full((_SIDE, _SIDE, 3), 100, np.uint8))
        except Exception as error:
            raise UserError(f"The model {path} takes {self._network.input_shapes}. {wanted}") from error
        if np.squeeze(output).ndim != 1 or not np.isfinite(output).all():
            raise UserError(f"The model {path} gives no usable vector. {wanted}")
        self._dimensions = output.size

    def vector(self, picture: Picture, start: GreenBox) -> np.ndarray:
        """The face's vector: float32, of unit length."""
        vector = self._run(self.crop(picture, start)).ravel().astype(np.float32)
        return vector / max(float(np.linalg.norm(vector)), 1e-12)

    def vectors(self, patches: Sequence[Patch], boxes: Sequence[GreenBox]) -> np.ndarray:
        """One row for each stored face, from its patch and its start or green box."""
        rows = [self.vector(open_patch(patch), box) for patch, box in zip(patches, boxes, strict=True)]
        return np.array(rows, np.float32).reshape(-1, self._dimensions)

    @staticmethod
    def crop(picture: Picture, start: GreenBox) -> np.ndarray:
        """ArcFace's five-point crop, on black like the crops that such networks learn from."""
        return picture.warp(compose(start.matrix, _CROP_TO_FACE), (_SIDE, _SIDE), cv2.BORDER_CONSTANT)

    def _run(self, crop: np.ndarray) -> np.ndarray:
        planes = crop.transpose(2, 0, 1)[:: 1 if self._preprocessing.channels == "rgb" else -1]
        return self._network.run(
            (planes.astype(np.float32) - self._preprocessing.mean) / self._preprocessing.std
        )[0]
