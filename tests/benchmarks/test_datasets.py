"""Settings are chosen on other people than are reported."""

from tests.benchmarks import datasets


def test_the_halves_of_lfw_share_nobody_and_are_alike(tmp_path):
    for name, photos in zip("abcdefg", (1, 6, 2, 5, 1, 3, 4), strict=True):
        (tmp_path / name).mkdir()
        for number in range(photos):
            (tmp_path / name / f"{number}.jpg").touch()
    tuning, report = (datasets.lfw_people(tmp_path, part) for part in ("tuning", "report"))
    assert {name: len(photos) for name, photos in tuning.items()} == {"b": 6, "g": 4, "c": 2, "e": 1}
    assert {name: len(photos) for name, photos in report.items()} == {"d": 5, "f": 3, "a": 1}


def test_other_sets_tune_on_their_first_half():
    everyone = {f"{number:03}": [] for number in range(70, 0, -1)}
    assert list(map(int, datasets.half(everyone, "tuning"))) == list(range(1, 36))
    assert list(map(int, datasets.half(everyone, "report"))) == list(range(36, 71))
