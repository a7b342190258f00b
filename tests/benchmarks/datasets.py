"""Read the public data sets, and take seeded draws from them."""

import gzip
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

WELL_KNOWN_PHOTOS = 35  # The paper draws from the 24 people of LFW who have this many.

Part = Literal["tuning", "report"]


def people(folder: Path, pattern: str = "*.jpg") -> dict[str, list[Path]]:
    """The photos of each person, in a data set with a folder for each."""
    return {
        person.name: sorted(person.glob(pattern)) for person in sorted(folder.iterdir()) if person.is_dir()
    }


def lfw_people(folder: Path, part: Part) -> dict[str, list[Path]]:
    """Half of LFW's people. Ranked by their number of photos they alternate, so the halves are alike."""
    everyone = people(folder)
    ranked = sorted(everyone, key=lambda person: (-len(everyone[person]), person))
    return {person: everyone[person] for person in sorted(ranked[part == "report" :: 2])}


def half(photos_by_person: Mapping[str, list[Path]], part: Part) -> dict[str, list[Path]]:
    """For sets whose people have equally many photos: the first half tunes, and the second is reported."""
    everyone = sorted(photos_by_person.items())
    middle = len(everyone) // 2
    return dict(everyone[middle:] if part == "report" else everyone[:middle])


def frontal_lights(folder: Path) -> dict[str, list[Path]]:
    """Each person of Extended Yale B under their 20 most frontal lights, which the file names give."""

    def off_axis(photo: Path) -> float:
        return math.hypot(*map(int, re.findall(r"[AE]([+-]\d+)", photo.stem)))

    everyone = people(folder, "*_P00A[+-]???E[+-]??.???")
    return {person: sorted(sorted(photos, key=off_axis)[:20]) for person, photos in everyone.items()}


def draw(photos_by_person: Mapping[str, list[Path]], count: int, each: int, seed: int) -> list[Path]:
    """`each` photos of `count` people, shuffled. A photo's label is the name of its folder."""
    random = np.random.default_rng([seed, count, each])
    enough = [photos for photos in photos_by_person.values() if len(photos) >= each]
    chosen = [
        enough[person][photo]
        for person in random.choice(len(enough), count, replace=False)
        for photo in random.choice(len(enough[person]), each, replace=False)
    ]
    return [chosen[index] for index in random.permutation(len(chosen))]


def labels_of(photos: list[Path]) -> np.ndarray:
    return np.unique([photo.parent.name for photo in photos], return_inverse=True)[1]


def grey(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.asarray(image.convert("L"))


def digits(folder: Path, each: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """`each` MNIST test digits of every class, shuffled, and their labels."""
    images = _idx(folder / "t10k-images-idx3-ubyte.gz", header=16).reshape(-1, 28, 28)
    labels = _idx(folder / "t10k-labels-idx1-ubyte.gz", header=8)
    random = np.random.default_rng(seed)
    chosen = [random.choice(np.flatnonzero(labels == digit), each, replace=False) for digit in range(10)]
    order = random.permutation(np.concatenate(chosen))
    return images[order], labels[order].astype(int)


def _idx(path: Path, header: int) -> np.ndarray:
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header)
