"""Starting the server, and clearing away its files when it stops."""

import os
import socket
import tempfile
import warnings
import webbrowser
from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Thread

import uvicorn
from shiny import App
from starlette.applications import Starlette
from starlette.routing import Mount, Route

from modelsearch.app.downloads import download
from modelsearch.app.guard import HOST, Guard
from modelsearch.app.runs import Desk, Source, warm_up
from modelsearch.app.session import Tabs
from modelsearch.app.tab import Tab
from modelsearch.errors import ModelSearchError
from modelsearch.options import opt

_STATIC = Path(__file__).with_name("static")


def serve(file: Path | None, port: int, announce: Callable[[str], None], *, browser: bool) -> None:
    """Until it is interrupted. Port 0 is any free one."""
    if file and not file.is_file():
        raise ModelSearchError(f"There is no file {file}. Check the name and the folder.")
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise ModelSearchError(
            f"Cannot listen on port {port}: {reason}. Give another as {opt.port}."
        ) from None
    with listener, tempfile.TemporaryDirectory(prefix="modelsearch-", ignore_cleanup_errors=True) as folder:
        tempfile.tempdir = folder  # For all this process's temporary files, Shiny's too.
        first, port = Tab(Desk()), listener.getsockname()[1]
        if file:
            first.open(Source(file.resolve()))
        page = App(_STATIC / "index.html", Tabs(first).serve, static_assets={"/static": _STATIC})
        routes = [Route("/files/{key}", partial(download, first.desk)), Mount("/", page)]
        guard = Guard(Starlette(routes=routes), port)
        announce(f"http://{HOST}:{port}/?token={guard.token}")
        if browser:
            Thread(
                target=webbrowser.open, args=[f"http://{HOST}:{port}/?token={guard.launch}"], daemon=True
            ).start()
        warm_up("normal")
        warnings.filterwarnings("ignore", module="joblib")  # It remarks on every search that is cancelled.
        config = uvicorn.Config(
            guard,
            log_level="error",
            lifespan="off",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
            ws_per_message_deflate=False,
            ws_ping_interval=None,
        )
        uvicorn.Server(config).run([listener])
