"""The bundle's `tisc`."""

import multiprocessing
import sys

from tisc_desktop.cli import main
from tisc_desktop.jobs.workers import serving
from tisc_desktop.jobs.workers.messages import FROZEN_FLAG

# The bundle has no other interpreter for its worker processes, or for those that a library starts.
multiprocessing.freeze_support()
if sys.argv[1:] == [FROZEN_FLAG]:
    serving.main()

sys.exit(main())
