"""The files that a link downloads, written by the code that writes them for the command line."""

import shutil
import tempfile
from pathlib import Path
from urllib.parse import quote

import pandas as pd
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from modelsearch.app.jobs import message_of
from modelsearch.app.pages import label_of
from modelsearch.app.runs import Desk, Run
from modelsearch.errors import ModelSearchError
from modelsearch.messages import worded
from modelsearch.report.predictions import save_predictions, table_format
from modelsearch.storage.files import model_json


def download(desk: Desk, request: Request) -> Response:
    key, ending = request.path_params["key"], request.query_params.get("format", "")
    try:
        with tempfile.TemporaryDirectory() as folder:
            name, content = _file(desk, key, ending, request.query_params.get("report") or None, Path(folder))
    except Exception as error:
        return PlainTextResponse(worded(message_of(error), label_of), 400)
    disposition = f"attachment; filename*=utf-8''{quote(name, safe='')}"
    return Response(
        content, media_type="application/octet-stream", headers={"content-disposition": disposition}
    )


def _file(desk: Desk, key: str, ending: str, version: str | None, folder: Path) -> tuple[str, bytes]:
    thing = desk.offers.get(key)
    if thing is None:
        raise ModelSearchError("That file is from an earlier start of the app. Run it again.")
    if isinstance(thing, pd.DataFrame):
        file = folder / f"predictions.{table_format(None, ending)}"
        return file.name, save_predictions(thing, "", file, file.suffix[1:]).read_bytes()
    if isinstance(thing, Run):
        assert thing.model is not None
        # It then finds its rows if it is kept beside the table.
        return "model.json", model_json(thing.model, thing.source.path.parent).encode()
    saved = thing.save(folder / "report", "html" if ending == "zip" else ending, version)
    file = (
        Path(shutil.make_archive(str(saved), "zip", saved)) if ending == "zip" else saved / f"report.{ending}"
    )
    return f"{thing.folder_name}.{ending}", file.read_bytes()
