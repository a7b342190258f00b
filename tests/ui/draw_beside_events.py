"""Draws thumbnails on two threads while the main one makes and drops Qt objects. It hangs on a deadlock."""

import sys
import threading

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from tisc_desktop.faces.patches import cut_patch
from tisc_desktop.faces.picture import Picture
from tisc_desktop.geometry import GreenBox
from tisc_desktop.ui import rendering


class Listener:
    def hear(self):
        pass


def main():
    application = QApplication([])
    sys.setswitchinterval(0.0005)  # So that the threads meet often.
    box = GreenBox(50, 50, 40, 0)
    patch = cut_patch(Picture(np.zeros((100, 100, 3), np.uint8), np.eye(2, 3)), box)
    arguments = [(None, patch)] * 1000, lambda _: box, 16
    threads = [threading.Thread(target=rendering.average_face, args=arguments) for _ in range(2)]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads):
        # Qt picks its locks by address, so it takes many objects to meet the one that a thread wants.
        timers, listener = [QTimer() for _ in range(200)], Listener()
        for timer in timers:
            timer.timeout.connect(listener.hear)
        del listener  # Qt undoes each connection under its lock, and calls into Python meanwhile.
        application.processEvents()


if __name__ == "__main__":
    main()
