"""How a job tells its caller where it is."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class Step:
    stage: str  # Shown as it is, such as "Finding faces".
    done: int = 0
    total: int = 0  # 0 while it is unknown.
    average_face: np.ndarray | None = None  # Grey uint8, during alignment.
    objective: float | None = None


# Jobs call this at least twice a second, on their own thread: it cancels them by raising `Cancelled`.
Progress = Callable[[Step], None]


def silent(step: Step) -> None:
    """The progress callback of a caller that doesn't watch."""
