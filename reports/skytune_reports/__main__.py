"""Usage: python -m skytune_reports DIR... > report.html"""

import sqlite3
import sys
from pathlib import Path

from .page import render


def main(arguments: list[str]) -> int:
    if not arguments:
        print(__doc__, file=sys.stderr)
        return 2
    try:
        page = render([Path(folder) for folder in arguments])
    except (OSError, ValueError, sqlite3.Error) as error:
        print(error, file=sys.stderr)
        return 2
    sys.stdout.buffer.write(page.encode(errors="replace"))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
