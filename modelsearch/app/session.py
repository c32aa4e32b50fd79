"""Joining a browser tab to its state. After each action, only the regions that changed are sent."""

import asyncio
import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from htmltools import HTML
from shiny import Inputs, Outputs, Session, reactive, render

from modelsearch import limits
from modelsearch.app.actions import ACTIONS, upload
from modelsearch.app.jobs import Job, message_of
from modelsearch.app.tab import Tab
from modelsearch.app.views.frame import progress_of, regions_of
from modelsearch.app.views.widgets import Regions

_POLL_SECONDS, _GLANCE_SECONDS = 0.05, 0.08


class Tabs:
    """A new tab starts as `first`. One that is reloaded or duplicated starts as the tab in its address."""

    def __init__(self, first: Tab) -> None:
        self._first = first
        self._known: dict[str, Tab] = {}

    def serve(self, inputs: Inputs, outputs: Outputs, session: Session) -> None:
        with reactive.isolate():
            earlier = parse_qs(session.clientdata.url_search().lstrip("?")).get("tab", [""])[0]
        tab = self._known[name := secrets.token_hex(8)] = self._known.get(earlier, self._first).fork()
        page, bar, busy = _Screen(outputs), _Screen(outputs), asyncio.Event()
        pending: list[Job[Any]] = []
        changes, endings, ticks = (reactive.value(object()) for _ in range(3))

        def act(change: Callable[[], None]) -> None:
            tab.notice, earlier = "", tab.study
            try:
                change()
            except Exception as error:
                tab.notice = message_of(error)
            # A new study is usually ready at once, and nothing then flickers.
            if tab.study and tab.study is not earlier:
                tab.study.wait(_GLANCE_SECONDS)
            changes.set(object())

        @reactive.effect
        async def _named() -> None:
            await session.send_custom_message("tab", {"name": name, "limit": limits.MAX_FILE_BYTES})

        @reactive.effect
        @reactive.event(inputs.action)
        def _acted() -> None:
            for event in inputs.action():
                act(partial(ACTIONS[event["action"]], tab, event["subject"], event["values"]))

        @reactive.effect
        @reactive.event(inputs.upload)
        def _uploaded() -> None:
            file = inputs.upload()[0]
            act(lambda: upload(tab, Path(file["datapath"]), file["name"]))

        @reactive.effect
        def _drawn() -> None:
            changes(), endings()
            tab.settle()
            pending[:] = [job for job in tab.jobs() if not job.done or job is tab.running]
            page.show(regions_of(tab))
            if pending:
                busy.set()

        @reactive.effect(priority=-1)
        def _progressed() -> None:
            changes(), endings(), ticks()
            bar.show(progress_of(tab))

        async def _watch() -> None:
            """Only the progress is drawn until a job ends, so that the work is not slowed."""
            while await busy.wait():
                await asyncio.sleep(_POLL_SECONDS)
                async with reactive.lock():
                    if not pending:
                        busy.clear()
                    (endings if any(job.done for job in pending) else ticks).set(object())
                    await reactive.flush()

        watcher = asyncio.create_task(_watch())

        @session.on_ended
        def _ended() -> None:
            watcher.cancel()

        @reactive.effect(priority=-1)
        @reactive.event(changes)
        async def _heard() -> None:
            await session.send_custom_message("heard", {})


class _Screen:
    """One of Shiny's outputs for each region."""

    def __init__(self, outputs: Outputs) -> None:
        self._outputs = outputs
        self._contents: dict[str, reactive.Value[HTML]] = {}
        self._shown: dict[str, Any] = {}

    def show(self, regions: Regions) -> None:
        shown = {}
        for name, (key, html) in regions.items():
            if name not in self._contents:
                self._add(name)
            shown[name] = self._shown.get(name, key) if key is Regions.KEPT else key
            if name not in self._shown or self._shown[name] != shown[name]:
                self._contents[name].set(HTML(html))
        self._shown = shown

    def _add(self, name: str) -> None:
        content = self._contents[name] = reactive.value(HTML(""))

        @self._outputs(id=name, suspend_when_hidden=False)
        @render.ui
        def _region() -> HTML:
            return content()
