import sys

from tests.benchmarks.command import main, registered_rows

if __name__ == "__main__":
    sys.exit(main(registered_rows()))
