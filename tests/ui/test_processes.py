"""The window's jobs in real worker processes."""

import pytest
from PySide6.QtWidgets import QMenu

from tests.jobs.albums import save, together
from tisc_desktop.jobs import group
from tisc_desktop.jobs.export import rendering
from tisc_desktop.jobs.scan import rounds
from tisc_desktop.jobs.workers import whole_job
from tisc_desktop.ui.commands import updates


@pytest.mark.usefixtures("processes")
def test_scan_grouping_and_export_run_outside_the_window(start, qtbot, tmp_path, monkeypatch):
    for module, name in ((rounds, "read_file"), (group, "group"), (rendering, "_render")):
        monkeypatch.setattr(module, name, None)
    for number in range(4):
        save(tmp_path / "photos" / f"{number}.jpg", together(5 * number))
    app = start(tmp_path / "photos", "--models", "none", "--library", tmp_path / "a.tisc")
    assert app.session.summary.photos == 4
    assert app.sizes
    app.press("Ctrl+1", "Ctrl+E")
    app.enter(str(tmp_path / "out"))
    assert len((tmp_path / "out/metadata.jsonl").read_text().splitlines()) == sum(app.sizes.values())


def test_the_menu_limits_the_cores_of_the_next_job(app, monkeypatch):
    limits, real = [], whole_job.run
    monkeypatch.setattr(updates, "core_count", lambda: 8)
    monkeypatch.setattr(whole_job, "run", lambda *given: limits.append(given[2].jobs) or real(*given))
    [menu] = [menu for menu in app.window.findChildren(QMenu) if menu.title() == updates.cores.label]
    menu.aboutToShow.emit()
    assert [action.text() for action in menu.actions()][1:] == [f"At Most {n}" for n in (1, 2, 4, 6)]
    menu.actions()[2].trigger()
    app.press("F5")
    menu.aboutToShow.emit()
    assert (limits, [action.isChecked() for action in menu.actions()].index(True)) == ([2], 2)
