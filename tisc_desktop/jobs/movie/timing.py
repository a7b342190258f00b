"""Which photos show at each moment of a movie. The preview and the file both follow this."""

from tisc_desktop.jobs.movie.options import PARAMETERS


def duration(photos: int, seconds: float) -> float:
    return photos * seconds + PARAMETERS.last_seconds


def moment(time: float, photos: int, seconds: float) -> tuple[int, float]:
    """The photo that shows, and how far the next has dissolved over it, from 0 to 1."""
    index, share = divmod(time / seconds, 1)
    if index >= photos - 1:
        return photos - 1, 0.0
    progress = max(0.0, 1 - (1 - share) / PARAMETERS.dissolve_share)
    return int(index), progress * progress * (3 - 2 * progress)
