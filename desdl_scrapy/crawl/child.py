"""A run in a child process. Its arguments come on standard input, where `ps` does not show them."""

import json
import sys
from pathlib import Path

from desdl_scrapy.crawl.launch import run_script
from desdl_scrapy.errors import DesdlError

if __name__ == "__main__":
    script, *rest = json.load(sys.stdin)
    try:
        sys.exit(run_script(Path(script), *rest))
    except DesdlError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
