"""Run an ONNX file."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tisc_desktop.errors import UserError

# ONNX Runtime reads this as it is imported, and otherwise stores a device id and reports to its maker.
# An import rule in pyproject.toml keeps every other module from importing it first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


class Network:
    """One image in, arrays out. It uses its caller's thread alone, and threads may share it."""

    def __init__(self, path: Path, adapt: Callable[[bytes], bytes] = bytes) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # Windows' event tracing, which the variable doesn't govern.
        try:
            content = path.read_bytes()
        except OSError as error:
            raise UserError(f"The model {path} can't be read: {error.strerror}.") from error
        self.digest = hashlib.sha256(content).hexdigest()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # A plan of the memory is kept for each input size, and photos come in many.
        options.enable_mem_pattern = False
        try:
            self._session = onnxruntime.InferenceSession(adapt(content), options, ["CPUExecutionProvider"])
        except Exception as error:  # Its error types have no common base.
            raise UserError(f"The model {path} is damaged, or is not an ONNX file.") from error
        self._inputs = self._session.get_inputs()

    def run(self, image: np.ndarray, outputs: list[str] | None = None) -> list[np.ndarray]:
        """`image` has the shape (3, rows, columns)."""
        batch = np.ascontiguousarray(image[None], dtype=np.float32)
        return self._session.run(outputs, {self._inputs[0].name: batch})

    @property
    def input_shapes(self) -> str:
        return " and ".join("×".join(map(str, one.shape)) for one in self._inputs)
