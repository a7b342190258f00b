"""A job that the whole window has to wait for."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QProgressBar, QWidget

from tisc_desktop.progress import Progress, Step
from tisc_desktop.ui import widgets
from tisc_desktop.ui.dialogs.dialog import Dialog
from tisc_desktop.ui.threads.worker import Job, Worker


class WaitingDialog(Dialog):
    """Runs `work` on an idle worker. `then` gets its result, or its error, which may be `Cancelled`."""

    def __init__(
        self,
        parent: QWidget,
        worker: Worker,
        title: str,
        text: str,
        work: Callable[[Progress], Any],
        then: Callable[[Any], object],
    ) -> None:
        super().__init__(parent, title)
        self._worker, self._then = worker, then
        self.cancel.setText("Cancel")
        self.stage = widgets.label("", "muted")
        self.bar = QProgressBar(textVisible=False, maximum=0)
        self.bar.setAccessibleName(title)
        worker.stepped.connect(self._show_step)
        self.present(widgets.label(title, "title"), widgets.label(text, wrap=True), self.bar, self.stage)
        worker.add(Job(title, work, self._finish, self._finish))

    def reject(self) -> None:
        if self._worker.busy:
            self._worker.cancel()
        else:
            super().reject()

    def _show_step(self, step: Step) -> None:
        self.stage.setText(step.stage)
        self.bar.setMaximum(step.total)
        self.bar.setValue(step.done)

    def _finish(self, outcome: object) -> None:
        self.accept()
        self._then(outcome)
