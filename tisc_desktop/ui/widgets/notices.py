"""Messages that don't interrupt: strips above the page."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from tisc_desktop.ui import theme, widgets


class Notices(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._layout = widgets.column(spacing=1)
        self.setLayout(self._layout)
        self._strips: dict[str, QWidget] = {}
        self.texts: dict[str, str] = {}

    def post(
        self,
        topic: str,
        text: str,
        offer: tuple[str, Callable[[], object]] | None = None,
        extra: QWidget | None = None,
    ) -> None:
        """Replaces the earlier message on the same topic. `extra` follows the text."""
        self.withdraw(topic)
        line = widgets.row(widgets.label(text, wrap=True), margins=(16, 5))
        line.setStretch(0, 1)
        if extra is not None:
            line.addWidget(extra)
        if offer is not None:
            line.addWidget(widgets.link(offer[0], offer[1]))
        close = widgets.link("", lambda: self.withdraw(topic))
        close.setIcon(theme.icon("reject"))
        close.setAccessibleName("Dismiss")
        line.addWidget(close)
        self._strips[topic], self.texts[topic] = widgets.panel(line, "notice"), text
        self._layout.addWidget(self._strips[topic])

    def withdraw(self, topic: str) -> None:
        if topic in self._strips:
            del self.texts[topic]
            strip = self._strips.pop(topic)
            strip.hide()
            strip.deleteLater()

    def withdraw_all(self) -> None:
        for topic in list(self._strips):
            self.withdraw(topic)
