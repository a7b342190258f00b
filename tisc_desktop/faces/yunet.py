"""YuNet (Wu, Peng and Yu, 2023), a small network that also gives five landmarks."""

import math
from pathlib import Path

import cv2
import numpy as np

from tisc_desktop.errors import UserError
from tisc_desktop.faces.detection import Detection, covered
from tisc_desktop.faces.network import Network
from tisc_desktop.faces.picture import Picture, box_at
from tisc_desktop.faces.search import Detector, Plan
from tisc_desktop.geometry import GreenBox

_STRIDES = (8, 16, 32)
_OUTPUTS = [f"{kind}_{stride}" for stride in _STRIDES for kind in ("cls", "obj", "bbox", "kps")]
_PROPOSED = 0.4
_FACE_PIXELS, _CROP_SIDE = 64, 128
_MIDDLE = box_at((_CROP_SIDE - 1) / 2, (_CROP_SIDE - 1) / 2, _FACE_PIXELS, _FACE_PIXELS)


def _any_size(model: bytes) -> bytes:
    """Replace the declared 640×640 input by two named sizes that are as long in Protocol Buffers.

    The network is convolutional, so only that declaration stops ONNX Runtime from running it at any size,
    which it does twice as fast as OpenCV.
    """
    return model.replace(b"\x0a\x03\x08\x80\x05" * 2, b"\x0a\x03\x12\x01h\x0a\x03\x12\x01w", 1)


class YuNet(Detector):
    plan = Plan(
        close_up_side=200,
        main_side=1000,
        turned_side=480,
        tilts=(),
        smallest_face=12,
        accepted=0.75,
        sure=0.88,
    )

    def __init__(self, path: Path) -> None:
        self._network = Network(path, _any_size)
        self.name = f"yunet-{self._network.digest[:12]}"
        try:
            self._detect(np.zeros((64, 96, 3), np.uint8))
        except Exception as error:
            raise UserError(f"The model {path} is not a YuNet face detector of 2023.") from error

    def prepare(self, picture: Picture) -> Picture:
        return picture

    def sweep(self, pixels: np.ndarray, *, close_up: bool) -> list[Detection]:
        rows, columns = pixels.shape[:2]
        return self._detect(cv2.copyMakeBorder(pixels, 0, -rows % 32, 0, -columns % 32, cv2.BORDER_CONSTANT))

    def inspect(self, picture: Picture, candidate: Detection) -> Detection | None:
        """The landmarks of a leaning face come out too upright, so a doubtful face is tried at other angles."""
        size = math.sqrt(candidate.box.width * candidate.box.height)
        square = GreenBox(*candidate.box.centre, size, candidate.start.angle)
        best = self._look(picture, square)
        if not best or best.confidence < self.plan.sure:
            leans = [square._replace(angle=square.angle + math.radians(lean)) for lean in (-60, 60)]
            looks = filter(None, [best, *(self._look(picture, lean) for lean in leans)])
            best = max(looks, key=lambda look: look.confidence, default=None)
            if best and abs(math.remainder(best.start.angle - square.angle, math.tau)) > math.radians(15):
                best = self._look(picture, square._replace(angle=best.start.angle))
        return best

    def _look(self, picture: Picture, square: GreenBox) -> Detection | None:
        crop = picture.face(square, _FACE_PIXELS, _CROP_SIDE)
        face = next((one for one in self._detect(crop.pixels) if covered(one.box, _MIDDLE) > 0.6), None)
        return face.mapped(crop.to_photo) if face else None

    def _detect(self, pixels: np.ndarray) -> list[Detection]:
        """The faces in an RGB image whose sides are multiples of 32, the most confident first."""
        outputs = self._network.run(pixels.transpose(2, 0, 1)[::-1], _OUTPUTS)
        levels = []
        for index, stride in enumerate(_STRIDES):
            classes, objects, boxes, points = (output[0] for output in outputs[4 * index : 4 * index + 4])
            squared = classes[:, 0] * objects[:, 0]
            cells = np.flatnonzero(squared > _PROPOSED**2)
            if len(cells):
                corner = np.stack(np.divmod(cells, pixels.shape[1] // stride)[::-1], axis=1)
                sizes = np.exp(boxes[cells, 2:]) * stride
                origins = (corner + boxes[cells, :2]) * stride - sizes / 2
                landmarks = (np.tile(corner, 5) + points[cells]) * stride
                levels.append(np.column_stack([np.sqrt(squared[cells]), origins, sizes, landmarks]))
        if not levels:
            return []
        rows = np.concatenate(levels)
        kept = cv2.dnn.NMSBoxes(rows[:, 1:5].tolist(), rows[:, 0].tolist(), 0, 0.3)
        return [_detection(rows[index]) for index in kept]


def _detection(row: np.ndarray) -> Detection:
    confidence, x, y, width, height = row[:5].tolist()
    landmarks = row[5:].reshape(5, 2)
    box = box_at(x + (width - 1) / 2, y + (height - 1) / 2, width, height)
    return Detection(box, GreenBox.from_landmarks(landmarks), min(confidence, 1.0), landmarks)
