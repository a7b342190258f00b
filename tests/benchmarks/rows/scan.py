"""How quick a scan is."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from tests.benchmarks.harness import Run, at_least, at_most, row
from tisc_desktop.faces.model_folder import locate
from tisc_desktop.faces.models import load
from tisc_desktop.jobs.models import choose
from tisc_desktop.jobs.scan import add_folder, scan
from tisc_desktop.jobs.scan.pool import core_count
from tisc_desktop.jobs.scan.reading import PhotoRequest, read_file
from tisc_desktop.library.database import Library

TWELVE_MEGAPIXELS = (4000, 3000)
EACH_KIND = 15
# What a photo of each kind is made from, how much of the frame's width that fills, and its quarter turns.
KINDS = {
    "groups": ("groups", 1.0, 0),
    "distant groups": ("groups", 0.4, 0),
    "portraits": ("lfw", 0.5, 0),
    "close-ups": ("lfw", 1.6, 0),
    "sideways portraits": ("lfw", 0.5, 1),
}


@contextmanager
def one_thread() -> Iterator[None]:
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    yield
    cv2.setNumThreads(threads)


def sample(run: Run, name: str, count: int) -> list[Path]:
    paths = sorted(path for path in run.data(name).rglob("*.*") if path.suffix != ".txt")
    order = np.random.default_rng(run.seeds[0]).permutation(len(paths))
    return [paths[index] for index in order[:count]]


def make_album(run: Run) -> dict[str, list[Path]]:
    """Enlarged photos with a sensor's grain, so that they take as long to decode as real ones."""
    grain = np.random.default_rng(0).integers(0, 10, (*TWELVE_MEGAPIXELS[::-1], 3), np.uint8)
    album: dict[str, list[Path]] = {kind: [] for kind in KINDS}
    (run.scratch / "album").mkdir()
    for kind, (source, share, turns) in KINDS.items():
        for number, path in enumerate(sample(run, source, EACH_KIND)):
            with Image.open(path) as image:
                pixels = np.asarray(image.convert("RGB"))
            middle = np.array(pixels.shape[1::-1]) / 2
            matrix = cv2.getRotationMatrix2D(
                middle, 90 * turns, share * TWELVE_MEGAPIXELS[0] / pixels.shape[1]
            )
            matrix[:, 2] += np.array(TWELVE_MEGAPIXELS) / 2 - middle
            photo = cv2.warpAffine(pixels, matrix, TWELVE_MEGAPIXELS, borderValue=(110, 120, 130))
            album[kind].append(run.scratch / "album" / f"{number:02} {kind}.jpg")
            Image.fromarray(cv2.add(photo, grain)).save(album[kind][-1], quality=93)
    return album


def plain_pipeline(folder: Path) -> Callable[[Path], int]:
    """A full decode, and one pass of OpenCV's YuNet at 1,280 pixels with our threshold."""
    models = load(str(folder))
    yunet = cv2.FaceDetectorYN.create(
        str(locate(str(folder)).detector), "", (1280, 960), models.detector.plan.accepted
    )

    def count_faces(path: Path) -> int:
        with Image.open(path) as image:
            pixels = np.asarray(image)
        small = cv2.resize(pixels, (1280, 960), interpolation=cv2.INTER_AREA)
        found = yunet.detect(cv2.cvtColor(small, cv2.COLOR_RGB2BGR))[1]
        return 0 if found is None else len(found)

    return count_faces


def timed(function: Callable, *arguments: object, clock: Callable[[], float] = time.perf_counter) -> tuple:
    started = clock()
    result = function(*arguments)
    return clock() - started, result


cpu_timed = partial(timed, clock=time.process_time)


@row("scan")
def scan_speed(run: Run) -> None:
    """Scanning 12-megapixel JPEGs, with models."""
    models, plain = load(str(run.models())), plain_pipeline(run.models())
    album = make_album(run)
    paths = sorted(path for some in album.values() for path in some)

    def ours(path: Path) -> int:
        return len(read_file(PhotoRequest(path, str(run.models()))).found.faces)

    with one_thread():
        for warm_up in (ours, plain):
            warm_up(paths[0])
        by_kind = {
            kind: np.sum([cpu_timed(ours, path) + cpu_timed(plain, path) for path in some], axis=0)
            for kind, some in album.items()
        }
    our_seconds, our_faces, plain_seconds, plain_faces = np.sum(list(by_kind.values()), axis=0)
    speed_ups, rescans = [], []
    for repeat in range(min(len(run.seeds), 3)):
        with one_thread():
            loop_seconds, _ = timed(lambda: [ours(path) for path in paths])
        with Library(run.scratch / f"{repeat}.tisc", create=True) as library:
            choose(library, run.models())
            add_folder(library, run.scratch / "album")
            (first, report), (again, _) = timed(scan, library), timed(scan, library)
        assert report.faces == our_faces
        speed_ups.append(loop_seconds / first)
        rescans.append(100 * again / first)
    label = f"Scan on {core_count()} cores, against the per-photo function in a one-thread loop"
    run.report(label, speed_ups, unit="×", digits=2, target=at_least(1.7))
    run.report("Photos a second, in the last of those scans", len(paths) / first)
    label = "That function, against the plain pipeline"
    run.report(f"{label}: time", our_seconds / plain_seconds, unit="×", digits=2, target=at_most(1))
    run.report(f"{label}: further faces", our_faces - plain_faces, digits=0, target=at_least(1))
    run.report("Rescan, against the first scan", rescans, unit="%", digits=2, target=at_most(2))
    run.table(
        ["photos", "ours: ms a photo", "ours: faces", "plain: ms a photo", "plain: faces"],
        [
            [f"{EACH_KIND} {kind}", *map(round, totals * ((1000 / EACH_KIND, 1) * 2))]
            for kind, totals in by_kind.items()
        ],
    )
    megabytes = np.mean([path.stat().st_size for path in paths]) / 1e6
    run.note(
        f"The photos are enlarged from `groups` and `lfw`, with added grain, and average {megabytes:.1f} MB. "
        f"The plain pipeline: {plain_pipeline.__doc__} Models: {models.description}."
    )
