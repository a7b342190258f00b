"""Photos in the order of their dates, cut into months or years."""

from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from tisc_desktop.library import search
from tisc_desktop.library.database import Library


class Section(NamedTuple):
    period: str  # '2019-06'; '2019' if the month is unknown or isn't asked for; empty for the undated.
    first: int  # Its first photo's place in the timeline.
    photos: int


@dataclass(frozen=True)
class Timeline:
    photo_ids: list[int] = field(
        default_factory=list
    )  # A video is here once, as its first frame that matches.
    aspects: list[float] = field(default_factory=list)  # Width over height.
    sections: list[Section] = field(default_factory=list)
    videos: int = 0


def load(
    library: Library, wanted: search.PhotoFilter, *, newest_first: bool = True, by_year: bool = False
) -> Timeline:
    """The undated come last in either order."""
    conditions, values = search.photo_conditions(library, wanted)
    period = (
        "substr(taken_at, 1, 4)" if by_year else "substr(taken_at, 1, iif(taken_precision = 'year', 4, 7))"
    )
    direction = "DESC" if newest_first else "ASC"
    # SQLite takes the bare `id` from the row that holds the minimum.
    rows = library.rows(
        f"""SELECT coalesce({period}, '') AS period, id, 1.0 * width / height, min(time) FROM photos
            WHERE {" AND ".join(conditions)} GROUP BY coalesce(-video_id, id)
            ORDER BY taken_at IS NULL, period {direction}, taken_at {direction}, id""",
        values,
    )
    sections, first = [], 0
    for period, members in groupby(rows, itemgetter(0)):
        sections.append(Section(period, first, sum(1 for _ in members)))
        first += sections[-1].photos
    videos = sum(row[3] is not None for row in rows)
    return Timeline([row[1] for row in rows], [row[2] for row in rows], sections, videos)
