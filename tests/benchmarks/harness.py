"""What a benchmark row is given, and how it reports.

A row is a function in a module of `rows`:

    @row("digits", quick=True)
    def digits(run: Run) -> None:
        '''The first line is the row's heading.'''
        folder = run.data("mnist")
        scores = [accuracy(folder, seed) for seed in run.seeds]
        run.report("Accuracy", scores, unit="%", paper="87.5%", target=at_least(87.5), floor=at_least(75))

A target is what we aim for, and missing it is only reported. A floor guards against regressions in quick
mode, where breaking it fails the command.
"""

import importlib.util
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tests.benchmarks import datasets

REPORTING_SEEDS = (101, 102, 103, 104, 105)
TUNING_SEEDS = (1, 2, 3, 4, 5)


class Absent(Exception):
    """The row lacks its data, models or an optional package."""


@dataclass(frozen=True)
class Bound:
    sign: str
    limit: float

    def holds(self, value: float) -> bool:
        if math.isclose(value, self.limit):
            return True
        return value > self.limit if self.sign == "≥" else value < self.limit


def at_least(limit: float) -> Bound:
    return Bound("≥", limit)


def at_most(limit: float) -> Bound:
    return Bound("≤", limit)


def mean_and_spread(values: float | Sequence[float], digits: int = 1) -> str:
    """The mean, and the sample standard deviation if there are several values."""
    array = np.atleast_1d(np.asarray(values, float))
    spread = f" ± {array.std(ddof=1):.{digits}f}" if len(array) > 1 else ""
    return f"{array.mean():.{digits}f}{spread}"


def markdown_table(header: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    every = [header, ["---"] * len(header), *lines]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in every)


@dataclass
class Run:
    """One row's inputs, and what it has reported so far."""

    data_folder: Path
    model_folder: Path | None
    quick: bool
    seeds: Sequence[int]  # One for each draw.
    out: Path  # For figures.
    cache: Path  # Outlives the command, so key what you put there by its inputs.
    scratch: Path  # Empty, and deleted after the row.
    part: datasets.Part = "report"  # Whose photos to use: `--tuning` gives the other people.
    broken_floors: list[str] = field(default_factory=list)
    _results: list[list[str]] = field(default_factory=list)
    _blocks: list[str] = field(default_factory=list)

    def data(self, name: str) -> Path:
        """A data set's folder. Without it the row is skipped."""
        path = self.data_folder / name
        if not path.exists():
            raise Absent(f"there is no {path}")
        return path

    def lfw(self) -> dict[str, list[Path]]:
        """The photos of this run's half of LFW's people."""
        return datasets.lfw_people(self.data("lfw"), self.part)

    def models(self) -> Path:
        """The model folder. Without it the row is skipped."""
        if self.model_folder is None or not self.model_folder.is_dir():
            raise Absent("it needs a model folder (--models)")
        return self.model_folder

    def require(self, *packages: str) -> None:
        """Skip the row unless these optional packages are installed."""
        for package in packages:
            if importlib.util.find_spec(package) is None:
                raise Absent(f"it needs the package {package} (the `benchmarks` extra)")

    def report(
        self,
        label: str,
        values: float | Sequence[float],
        *,
        unit: str = "",
        digits: int = 1,
        paper: str = "",
        target: Bound | None = None,
        floor: Bound | None = None,
    ) -> None:
        """Add a line to the row's results. The mean of `values`, one for each draw, is what is judged."""
        mean = float(np.mean(values))
        measured = mean_and_spread(values, digits) + unit
        bound = floor if self.quick else target
        wanted, verdict = "", ""
        if bound:
            wanted, verdict = f"{bound.sign} {bound.limit:g}{unit}", "met"
            if not bound.holds(mean):
                verdict = "**missed**"
                if self.quick:
                    self.broken_floors.append(f"{label}: {measured}, not {wanted}")
        self._results.append([label, measured, str(np.size(values)), paper, wanted, verdict])

    def table(self, header: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
        """Add a table that isn't judged, such as a comparison with baselines."""
        self._blocks.append(markdown_table(header, lines))

    def note(self, text: str) -> None:
        self._blocks.append(text)

    def markdown(self) -> str:
        header = ["", "measured", "draws", "paper", "floor" if self.quick else "target", "result"]
        used = [column for column in range(len(header)) if any(line[column] for line in self._results)]
        lines = [[line[column] for column in used] for line in (header, *self._results)]
        results = [markdown_table(lines[0], lines[1:])] if self._results else []
        return "\n\n".join(results + self._blocks)


@dataclass(frozen=True)
class Row:
    name: str
    function: Callable[[Run], None]
    quick: bool

    @property
    def heading(self) -> str:
        return (self.function.__doc__ or self.name).strip().splitlines()[0].rstrip(".")


ROWS: dict[str, Row] = {}


def row(name: str, *, quick: bool = False) -> Callable[[Callable[[Run], None]], Callable[[Run], None]]:
    """Register a row. With `quick` it is part of quick mode, where it should shrink to a few seconds."""

    def register(function: Callable[[Run], None]) -> Callable[[Run], None]:
        if name in ROWS:
            raise ValueError(f"Two rows are called {name}.")
        ROWS[name] = Row(name, function, quick)
        return function

    return register
