"""The page's routes."""

import asyncio
from typing import Any

import orjson
from aiohttp import web
from google.protobuf.json_format import ParseDict
from google.protobuf.message_factory import GetMessageClass

from assay import to_plain
from assay.client.calling import Call, rpcs
from assay.client.statuses import status_of
from assay.errors import AssayError
from assay.pages import assets
from assay.pages.dossier import dossier

PAGE = """<!doctype html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Assay</title><link rel="icon" href="data:,"><link rel="stylesheet" href="assay.css">
<script type="importmap">{"imports": {"assay/": "./static/"}}</script>
<script type="module" src="static/app.js"></script></head><body></body></html>
"""


def application(call: Call) -> web.Application:
    def answer(name: str, fields: dict[str, Any]) -> Any:
        if name == "dossier":
            return dossier(call, fields["run"], fields.get("grading") or "")
        return to_plain(call(name, ParseDict(fields, GetMessageClass(rpcs()[name].input_type)())))

    async def api(request: web.Request) -> web.Response:
        try:
            body = await asyncio.to_thread(answer, request.match_info["name"], await request.json())
        except AssayError as error:
            body = {"error": {"code": status_of(error).name, "message": str(error)}}
        return web.Response(body=orjson.dumps(body), content_type="application/json")

    async def page(_: web.Request) -> web.Response:
        return web.Response(text=PAGE, content_type="text/html")

    async def styles(_: web.Request) -> web.Response:
        return web.Response(text=assets.styles(), content_type="text/css")

    async def plotly(_: web.Request) -> web.FileResponse:
        return web.FileResponse(assets.plotly_script())

    app = web.Application()
    app.add_routes([web.get("/", page), web.get("/assay.css", styles), web.get("/plotly.js", plotly)])
    app.add_routes([web.post("/api/{name}", api), web.static("/static", assets.STATIC)])
    return app
