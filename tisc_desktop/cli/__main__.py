import sys

from tisc_desktop.cli import main

sys.exit(main())
