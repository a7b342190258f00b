"""Where each cell and heading goes. Full lines fill the width, and short sections share a line."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

CHAPTER_HEIGHT = 46
HEADING_HEIGHT = 30
_BETWEEN_SECTIONS = 16
_BELOW_SECTION = 6

Rect = tuple[int, int, int, int]


@dataclass(frozen=True)
class Section:
    first: int
    count: int
    title: str = ""
    note: str = ""
    chapter: str = ""  # A larger heading, shown where it changes.
    mark: str = ""  # What the scrubber calls this part.
    scale: float = 1


class Run(NamedTuple):
    """Cells of one section that stand side by side."""

    first: int
    end: int
    left: int
    top: int
    height: float  # Of the pictures.
    section: Section


class Heading(NamedTuple):
    left: int
    top: int
    section: Section
    is_chapter: bool


class Layout:
    def __init__(
        self,
        sections: Sequence[Section] = (),
        aspects: Sequence[float] | None = None,
        *,
        width: int = 1,
        height: int = 1,
        gap: int = 0,
        caption: int = 0,
        heading_width: Callable[[Section], int] | None = None,
    ) -> None:
        """Without `aspects` the pictures are equal squares. Without `heading_width` no line is shared."""
        self._gap, self._caption = gap, caption
        count = sum(section.count for section in sections)
        self._sums: Sequence[float] = range(count + 1) if aspects is None else [0, *accumulate(aspects)]
        self.runs: list[Run] = []
        self.headings: list[Heading] = []
        self.height = 0
        chapter, free_from = "", width
        for section in sections:
            usual, room = height * section.scale, width
            if aspects is None:
                columns = max(1, round(width / (usual + 2 * gap)))
                usual, room = width // columns - 2 * gap, width // columns * columns
            if section.chapter != chapter:
                chapter, free_from = section.chapter, width
                if chapter:
                    self.headings.append(Heading(0, self.height, section, True))
                self.height += CHAPTER_HEIGHT if chapter else _BETWEEN_SECTIONS
            end = section.first + section.count
            needed = round(self._width(section.first, end, usual))
            needed = max(needed, heading_width(section)) if heading_width else width
            if free_from + needed <= width:
                top = self.runs[-1].top
                self.headings.append(Heading(free_from, top - HEADING_HEIGHT, section, False))
                self.runs.append(Run(section.first, end, free_from, top, usual, section))
                free_from += needed + _BETWEEN_SECTIONS
                continue
            if section.title:
                self.headings.append(Heading(0, self.height, section, False))
                self.height += HEADING_HEIGHT
            self._break_into_lines(section, usual, room)
            self.height += _BELOW_SECTION
            free_from = needed + _BETWEEN_SECTIONS

    def _width(self, first: int, end: int, height: float) -> float:
        return (self._sums[end] - self._sums[first]) * height + 2 * self._gap * (end - first)

    def _break_into_lines(self, section: Section, usual: float, room: int) -> None:
        sums, padding = self._sums, 2 * self._gap
        first, last = section.first, section.first + section.count
        while first < last:
            end, filled = first, 0.0
            while end < last:
                cell = (sums[end + 1] - sums[end]) * usual + padding
                if filled + cell / 2 > room and end > first:
                    break
                end, filled = end + 1, filled + cell
            fitted = (room - padding * (end - first)) / (sums[end] - sums[first])
            # A last line keeps the usual height, and so does a picture that is alone before a panorama.
            height = max(1, min(fitted, usual if end == last else 1.5 * usual))
            self.runs.append(Run(first, end, 0, self.height, height, section))
            self.height += round(height) + padding + self._caption
            first = end

    def run_of(self, cell: int) -> Run:
        return self.runs[bisect_right(self.runs, cell, key=attrgetter("first")) - 1]

    def rect(self, cell: int, run: Run | None = None) -> Rect:
        run = run or self.run_of(cell)
        left, right = (round(self._width(run.first, end, run.height)) for end in (cell, cell + 1))
        return run.left + left, run.top, right - left, round(run.height) + 2 * self._gap + self._caption

    def runs_between(self, top: int, bottom: int) -> list[Run]:
        """From the line that `top` is in or after, or else the first line."""
        if not self.runs:
            return []
        key = attrgetter("top")
        line = self.runs[max(0, bisect_right(self.runs, top, key=key) - 1)].top
        return self.runs[
            bisect_left(self.runs, line, key=key) : bisect_right(self.runs, max(bottom, line), key=key)
        ]

    def headings_between(self, top: int, bottom: int) -> list[Heading]:
        key = attrgetter("top")
        first = bisect_left(self.headings, top - CHAPTER_HEIGHT, key=key)
        return self.headings[first : bisect_right(self.headings, bottom, key=key)]

    def nearest(self, x: int, y: int) -> int:
        """The cell at a point, or else the one before it."""
        cells = [(cell, run) for run in self.runs_between(y, y) for cell in range(run.first, run.end)]
        return max((cell for cell, run in cells if self.rect(cell, run)[0] <= x), default=cells[0][0])

    def neighbour(self, cell: int, down: bool) -> int:
        """The cell below or above, or this one if there is none."""
        left, top, width, _ = self.rect(cell)
        beyond = bisect_right(self.runs, top, key=attrgetter("top"))
        if down and beyond == len(self.runs):
            return cell
        return self.nearest(left + width // 2, self.runs[beyond].top if down else top - 1)
