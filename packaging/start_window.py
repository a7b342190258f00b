"""The bundle's `tisc-desktop`."""

import multiprocessing
import os
import sys

from tisc_desktop.ui.app import main

multiprocessing.freeze_support()  # Or a process that a library starts would open a second window.

# The bundle has pointed this at its own libraries, which would break the file manager that the window opens.
if sys.platform == "linux":
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")

sys.exit(main())
