"""`mlc app`"""

import argparse
import os
import runpy
import socket
import sys
from pathlib import Path

from mlc_core.errors import WorkbenchError
from mlc_core.runs.background import start_worker_early


def run(arguments: argparse.Namespace) -> None:
    """Become `streamlit run app.py`; the app reads its own settings and guards itself."""
    package = Path(__file__).parents[1]
    installed = package / "webapp" / "app.py"
    script = installed if installed.exists() else package.parent / "app.py"
    _refuse_if_unavailable(arguments.host, arguments.port)

    sys.argv = ["streamlit", "run", str(script), "--server.address", arguments.host]
    if arguments.port is not None:
        sys.argv += ["--server.port", str(arguments.port)]
    if arguments.host != "127.0.0.1":
        shown = socket.gethostname() if arguments.host in ("0.0.0.0", "::") else arguments.host
        sys.argv += ["--browser.serverAddress", shown]
    if arguments.scheduler:
        os.environ["MLC_SCHEDULER"] = arguments.scheduler
    # Otherwise OpenBLAS's idle threads spin for a tenth of a second whenever it loads or is used.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    start_worker_early()
    runpy.run_module("streamlit", run_name="__main__")


def _refuse_if_unavailable(host: str, port: int | None) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port or 0), family=family).close()
    except (OSError, OverflowError) as error:
        place = host if port is None else f"{host}, port {port}"
        cause = str(getattr(error, "strerror", None) or error).split(" (")[0].rstrip(".")
        raise WorkbenchError(f"The app cannot listen on {place}: {cause}.") from None
