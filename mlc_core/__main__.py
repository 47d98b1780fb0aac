"""`python -m mlc_core` is `mlc`."""

import sys

from mlc_core.cli import main

sys.exit(main())
