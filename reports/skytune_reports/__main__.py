"""Usage: python -m skytune_reports DIR"""

import sqlite3
import sys
from pathlib import Path

from .page import write_report


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print(__doc__, file=sys.stderr)
        return 2
    try:
        write_report(Path(arguments[0]))
    except (OSError, ValueError, sqlite3.Error) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
