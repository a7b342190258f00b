import shutil

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from tests.ui.driver import Driver


@pytest.fixture
def start(qtbot, monkeypatch):
    """Starts the window as `tisc-desktop ARGUMENTS` would. No thread or window may outlive the test."""
    drivers = []

    def start_window(*arguments):
        drivers.append(Driver(qtbot, monkeypatch, [str(argument) for argument in arguments]))
        return drivers[-1]

    yield start_window
    for driver in drivers:
        driver.close()
        assert driver.unexpected == []
        assert not any(thread.isRunning() for thread in driver.threads)
        driver.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()] == []


@pytest.fixture
def album_path(grouped_sample, tmp_path):
    return shutil.copy(grouped_sample, tmp_path / "album.tisc")


@pytest.fixture
def app(start, album_path):
    """The window on the sample album: six unnamed groups of 15, 13, 12, 11, 10 and 9 faces."""
    return start("--library", album_path)
