"""The bundle's `tisc-desktop`."""

import os
import sys

from tisc_desktop.ui.app import main

# The bundle has pointed this at its own libraries, which would break the file manager that the window opens.
if sys.platform == "linux":
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")

sys.exit(main())
