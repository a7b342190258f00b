"""Find where one shot of a video ends and the next begins."""

from collections import deque

import av
import numpy as np
from av.video.reformatter import VideoReformatter

_THUMBNAIL = (32, 18)
_REMEMBERED_FRAMES = 15
# In grey levels from one frame to the next. A false cut only splits a track, while a missed one may join two
# people, so these lean towards cutting.
_LEAST_CHANGE, _SURE_CHANGE = 6.0, 35.0
_TIMES_THE_USUAL = 3.0


class CutFinder:
    """Movement changes every frame a little. A cut changes one far more than those around it."""

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()
        self._previous: np.ndarray | None = None
        self._changes: deque[float] = deque(maxlen=_REMEMBERED_FRAMES)
        self._largest = 0.0

    def see(self, frame: av.VideoFrame) -> None:
        small = self._reformatter.reformat(frame, *_THUMBNAIL, "gray", interpolation="AREA", threads=1)
        grey = small.to_ndarray().astype(np.float32)
        if self._previous is not None:
            self._changes.append(float(np.std(grey - self._previous)))
            self._largest = max(self._largest, self._changes[-1])
        self._previous = grey

    def take(self) -> bool:
        """Whether there was a cut since the last call."""
        largest, self._largest = self._largest, 0.0
        # Not the median: a video that repeats its frames doesn't change at all half the time.
        usual = float(np.quantile(self._changes, 0.75, method="lower")) if len(self._changes) > 1 else 0.0
        return largest > min(_LEAST_CHANGE + _TIMES_THE_USUAL * usual, _SURE_CHANGE)
