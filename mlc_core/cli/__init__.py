"""The `mlc` command. Each command's module is imported only when it runs, so help is instant."""

import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence

from mlc_core.cli.parser import parse
from mlc_core.errors import WorkbenchError

REFUSED, INTERRUPTED = 2, 130


def main(words: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label that the terminal cannot show is no reason to lose the result.
        sys.stdout.reconfigure(errors="replace")
    # Loading the libraries makes many objects and little garbage.
    gc.set_threshold(50_000)
    try:
        arguments = parse(sys.argv[1:] if words is None else words)
        importlib.import_module(f"mlc_core.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except WorkbenchError as refusal:
        from mlc_core.cli.output import tell

        tell(str(refusal))
        return REFUSED
    except MemoryError:
        print("The computer ran out of memory; use less data or lower a setting.", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has had enough, as `head` does; keep the final flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
