"""The addresses that the page uses. None of them takes a file's name from the request."""

import asyncio
import tempfile
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from elan_strokes.core.errors import StrokesError
from elan_strokes.documents.stroke_table import STROKE_COLUMNS, stroke_row, write_table
from elan_strokes.pipeline.detection import Detection
from elan_strokes.review import messages
from elan_strokes.review.footage import Footage
from elan_strokes.review.guard import guard
from elan_strokes.review.handover import Destination, as_detection, finish
from elan_strokes.review.journal import StaleError
from elan_strokes.review.session import Session
from elan_strokes.review.tier_review import TierReview

_WAIT_SECONDS = 20
# Not from the mimetypes module, which on Windows follows the registry and can call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


class Server:
    def __init__(self, session: Session, footage: Footage, destination: Destination) -> None:
        self._session, self._footage, self._destination = session, footage, destination
        self.finished: Detection | None = None

    def application(self, secret: str) -> web.Application:
        application = web.Application(middlewares=[guard(secret), _explain])
        gets = {"state": self._state, "clip": self._clip, "motion": self._motion, "table": self._table}
        gets |= {"report": self._report, "apex": self._apex}
        posts = {"decide": self._decide, "undo": self._step, "redo": self._step, "open": self._open}
        posts |= {"setup": self._set_up, "rest": self._rest, "finish": self._finish}
        for method, handlers in (("GET", {**_page_files(), **gets}), ("POST", posts)):
            for name, handler in handlers.items():
                application.router.add_route(method, f"/{secret}/{name}", handler)
        return application

    async def _state(self, request: web.Request) -> web.Response:
        """With `after`, it waits for a later version."""
        await self._session.wait_for_news(int(request.query.get("after", -1)), _WAIT_SECONDS)
        first = next(iter(self._session.tiers), None)
        return self._told(self._asked_for(request) if "tier" in request.query else first)

    async def _clip(self, request: web.Request) -> web.Response:
        body = await self._footage.clip(self._session.background.recording, messages.read_span(request.query))
        return web.Response(body=body, content_type="application/octet-stream")

    async def _motion(self, request: web.Request) -> web.Response:
        span = messages.read_span(request.query)
        return web.json_response(messages.motion(self._asked_for(request).fit, span, self._footage))

    async def _apex(self, request: web.Request) -> web.Response:
        fit, span = self._asked_for(request).fit, messages.read_span(request.query)
        return web.json_response(await asyncio.to_thread(fit.apex_of, span))

    async def _decide(self, request: web.Request) -> web.Response:
        given, tier = await self._posted(request)
        tier.decide(int(given["revision"]), *messages.read_decision(given["decision"]))
        return self._changed(tier)

    async def _step(self, request: web.Request) -> web.Response:
        given, tier = await self._posted(request)
        touched = tier.step(int(given["revision"]), back=request.path.endswith("undo"))
        return self._changed(tier, touched=messages.times(touched))

    async def _open(self, request: web.Request) -> web.Response:
        return self._changed(await self._session.reopen(int((await request.json())["tier"])))

    async def _set_up(self, request: web.Request) -> web.Response:
        given, tier = await self._posted(request)
        settings = {name: str(given["settings"][name]) for name in messages.CHOICES}
        return self._changed(
            await self._session.set_up(tier, settings, int(given["person"]), anew=given["anew"])
        )

    async def _rest(self, request: web.Request) -> web.Response:
        _, tier = await self._posted(request)
        tier.choose({"with_rest": True}, tier.fit)
        return self._changed(tier)

    async def _finish(self, request: web.Request) -> web.Response:
        given = await request.json()
        names = {int(review): str(name) for review, name in given["names"].items()}
        self.finished = await finish(
            self._session, self._destination, names, marks=given["marks"], reviewed=given["reviewed"]
        )
        self._session.ending = "Finished", self._destination.afterwards
        return self._changed(None)

    async def _table(self, request: web.Request) -> web.Response:
        detection = await as_detection(self._session, self._session.tiers)
        rows = list(map(stroke_row, detection.strokes))
        return await _download(lambda path: write_table(path, STROKE_COLUMNS, rows))

    async def _report(self, request: web.Request) -> web.Response:
        from elan_strokes.report.report_page import write_report

        if self._session.background.share < 1:
            raise StrokesError("The report needs all of the video to be read: ask again when it is.")
        detection = await as_detection(self._session, [self._asked_for(request)], estimate=True)
        return await _download(lambda path: write_report(detection, path))

    def _asked_for(self, request: web.Request) -> TierReview:
        return self._session.tier(int(request.query["tier"]))

    async def _posted(self, request: web.Request) -> tuple[messages.Json, TierReview]:
        given = await request.json()
        if self._session.ending:
            raise StrokesError("The review is over: start it again to go on.")
        return given, self._session.tier(int(given["tier"]))

    def _changed(self, tier: TierReview | None, **more: object) -> web.Response:
        self._session.announce()
        return self._told(tier, **more)

    def _told(self, tier: TierReview | None, **more: object) -> web.Response:
        return web.json_response(messages.state(self._session, tier, self._footage, self._destination) | more)


@web.middleware
async def _explain(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except StrokesError as error:
        sentence = str(error).encode(errors="replace")  # a file's name need not be valid Unicode
        return web.Response(status=409 if isinstance(error, StaleError) else 400, body=sentence)
    except web.HTTPException:
        raise
    except Exception as error:
        request.app.logger.exception("A request failed")
        return web.Response(
            status=500, text=f"A fault ({error!a}): reload the page. Your decisions are saved."
        )


def _page_files() -> dict[str, Handler]:
    def serving(content: bytes, kind: str) -> Handler:
        async def handler(_: web.Request) -> web.Response:
            return web.Response(body=content, content_type=kind, charset="utf-8")

        return handler

    folders = {"": files("elan_strokes.review") / "static", "page_parts/": files("elan_strokes.page_parts")}
    return {
        prefix + file.name.removesuffix("index.html"): serving(file.read_bytes(), kind)
        for prefix, folder in folders.items()
        for file in folder.iterdir()
        if (kind := _TYPES.get(Path(file.name).suffix))
    }


async def _download(write: Callable[[Path], None]) -> web.Response:
    with tempfile.TemporaryDirectory() as folder:
        await asyncio.to_thread(write, Path(folder, "download"))
        return web.Response(
            body=Path(folder, "download").read_bytes(), content_type="application/octet-stream"
        )
