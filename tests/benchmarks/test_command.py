import pytest

from tests.benchmarks.command import main, registered_rows
from tests.benchmarks.harness import REPORTING_SEEDS, TUNING_SEEDS, Row, at_least, at_most


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.delenv("TISC_REQUIRE_SHARED", raising=False)
    monkeypatch.chdir(tmp_path)

    def run(*functions, options=()):
        rows = {function.__name__: Row(function.__name__, function, quick=True) for function in functions}
        return main(rows, [str(tmp_path), "--out", str(tmp_path), *options])

    return run


def poor(run):
    run.report("Accuracy", [60, 70], unit="%", paper="64%", target=at_least(90), floor=at_least(80))


def good(run):
    run.report("Spread", 4.0, target=at_most(4), floor=at_most(6))


def hungry(run):
    run.data("nowhere")


def test_a_missed_target_is_printed_and_saved_but_is_no_failure(command, tmp_path, capsys):
    assert command(poor, good) == 0
    line = "| Accuracy | 65.0 ± 7.1% | 2 | 64% | ≥ 90% | **missed** |"
    printed = capsys.readouterr().out
    assert line in printed
    assert "| Spread | 4.0 | 1 | ≤ 4 | met |" in printed
    assert line in (tmp_path / "poor.md").read_text(encoding="utf-8")


def test_quick_mode_fails_below_a_floor(command, capsys):
    assert command(good, options=["--quick"]) == 0
    assert command(poor, good, options=["--quick"]) == 1
    assert "poor: Accuracy: 65.0 ± 7.1%, not ≥ 80%" in capsys.readouterr().err


@pytest.mark.parametrize("bound", [at_least(1), at_most(1)])
def test_a_figure_that_is_not_a_number_meets_nothing(bound):
    assert not bound.holds(float("nan"))


def test_absent_data_is_skipped_unless_it_is_required(command, monkeypatch, capsys):
    assert command(hungry, options=["--quick"]) == 0
    assert "Skipped: there is no" in capsys.readouterr().out
    monkeypatch.setenv("TISC_REQUIRE_SHARED", "1")
    assert command(hungry, options=["--quick"]) == 1


def test_a_row_that_raises_fails_the_command_after_the_others_have_run(command, tmp_path):
    def broken(run):
        raise RuntimeError

    assert command(broken, good) == 1
    assert "met" in (tmp_path / "good.md").read_text(encoding="utf-8")


def test_tuning_never_sees_a_reporting_draw(command):
    seen = []

    def watched(run):
        seen.extend(run.seeds)

    command(watched, options=["--tuning"])
    assert seen == list(TUNING_SEEDS)
    assert not set(seen) & set(REPORTING_SEEDS)


def test_every_row_has_a_heading():
    assert [name for name, row in registered_rows().items() if not row.function.__doc__] == []
