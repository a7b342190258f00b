"""The model whose vectors are in use, and its thresholds. docs/grouping.md gives the reasons."""

import math
from dataclasses import asdict, dataclass
from typing import Self

from tisc_desktop.jobs.options import DEFAULT_STRICTNESS
from tisc_desktop.library.database import Library
from tisc_engine.merging import Thresholds

POOR_QUALITY = 0.3
_SETTING = "vector space"
_PAIR_THRESHOLD_UNITS = 3.1  # One pair of strangers in 1,000 lies beyond so many standard deviations.
_ORDINARY_FACES = 5000
_STRANGERS_COHESION, _ONE_PERSON_COHESION = 0.68, 0.76


@dataclass(frozen=True)
class Space:
    """A recogniser has a pair threshold. A built-in `Basis` has a spread and a cohesion."""

    model: str
    pair_threshold: float = 0.0
    spread: float = 0.0
    cohesion: float = 0.0

    @classmethod
    def last_used(cls, library: Library) -> Self | None:
        stored = library.setting(_SETTING)
        return None if stored is None else cls(**stored)

    def remember(self, library: Library) -> None:
        if self != self.last_used(library):
            library.set_setting(_SETTING, asdict(self))

    @property
    def built_in(self) -> bool:
        return not self.pair_threshold

    @property
    def unit(self) -> float:
        """The standard deviation of the cosine between strangers."""
        return self.spread or self.pair_threshold / _PAIR_THRESHOLD_UNITS

    def thresholds(self, faces: int, strictness: float | None = None) -> Thresholds:
        lean = 0.0 if strictness is None else strictness - DEFAULT_STRICTNESS
        # The closest of n strangers lies about √(2 ln n) standard deviations out.
        crowding = math.sqrt(math.log(max(faces, _ORDINARY_FACES), _ORDINARY_FACES))
        if not self.built_in:
            # As a power of the distance from 1, so that no threshold passes 1.
            join, found = (
                1 - (1 - self.pair_threshold) ** (power * crowding * 2.5**lean) for power in (1.42, 1.46)
            )
            return Thresholds(join, found, copy=max(0.88, (1 + found) / 2))
        # Centring takes out what the faces share. The fewer the people, the more of that was who they are.
        familiarity = (self.cohesion - _STRANGERS_COHESION) / (_ONE_PERSON_COHESION - _STRANGERS_COHESION)
        units = (
            4.1 * crowding
            + 4 * lean
            - 4 * min(max(familiarity, 0), 1)
            - 0.35 * math.log1p(100 / max(faces, 1))
        )
        return Thresholds(units * self.spread, (units + 2.5) * self.spread, copy=0.85, leniency=self.spread)
