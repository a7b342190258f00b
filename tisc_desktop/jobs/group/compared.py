"""A library's vectors as the last grouping compared them, for those who only read."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from tisc_desktop.jobs.describe.space import Space
from tisc_desktop.library import vectors
from tisc_desktop.library.database import Library


@dataclass(frozen=True)
class Compared:
    face_ids: np.ndarray  # The visible faces that have a vector, in rising order.
    vectors: np.ndarray  # float32, of unit length, or zeros for a blank picture.
    scale: float  # The cosine from which a face joins a group at the default strictness.
    built_in: bool


def compared(library: Library) -> Compared | None:
    """None before the first grouping."""
    with library.snapshot():
        space = Space.last_used(library)
        if space is None:
            return None
        face_ids, rows = vectors.load(library, space.model)
    return Compared(face_ids, rows, space.thresholds(len(rows)).join, space.built_in)


def revision(library: Library) -> Hashable:
    """It changes when a vector or the scale does, but not when faces are only hidden or shown."""
    return Space.last_used(library), vectors.revision(library)
