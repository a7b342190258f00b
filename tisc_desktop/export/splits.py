"""A train, validation and test split that doesn't move when the library grows."""

import bisect
import hashlib
import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence

from tisc_desktop.export.options import SPLITS, ExportOptions
from tisc_desktop.records import Face

_GOLDEN_RATIO = (5**0.5 - 1) / 2


def assign(
    faces: Sequence[Face],
    content_hashes: Mapping[int, str],
    originals: Mapping[int, Sequence[int]],
    options: ExportOptions,
) -> dict[int, str]:
    """The split of each face, by id. `originals` gives the earlier faces that a face repeats.

    A face depends on earlier ones alone. One that would put near-duplicates in two splits gets none.
    """
    assert options.split is not None
    limits = [limit / sum(options.split) for limit in itertools.accumulate(options.split)]
    by_photo = defaultdict(list)
    for face in sorted(faces, key=lambda face: face.id):
        by_photo[face.photo_id].append(face)

    splits: dict[int, str] = {}
    of_photo: dict[int, str] = {}
    for face in sorted(faces, key=lambda face: face.id):
        if options.split_by == "person" and face.group_id is not None:
            # Steps of the golden ratio keep the shares close even for a few people, where draws would not.
            place = (_draw(options.split_seed, "") + face.group_id * _GOLDEN_RATIO) % 1
            split = SPLITS[bisect.bisect(limits, place)]
        elif face.photo_id in of_photo:
            split = of_photo[face.photo_id]
        else:
            repeated = (one for mate in by_photo[face.photo_id] for one in originals.get(mate.id, ()))
            drawn = SPLITS[bisect.bisect(limits, _draw(options.split_seed, content_hashes[face.photo_id]))]
            split = of_photo[face.photo_id] = next((splits[one] for one in repeated if one in splits), drawn)
        if all(splits.get(original, split) == split for original in originals.get(face.id, ())):
            splits[face.id] = split
    return splits


def _draw(seed: int, key: str) -> float:
    """From 0 up to 1, the same on every machine."""
    return int.from_bytes(hashlib.sha256(f"{seed}:{key}".encode()).digest()[:6]) / 2**48
