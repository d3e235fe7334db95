"""The page's routes, and the headers of every response."""

import asyncio
from collections.abc import Collection

from aiohttp import ETag, web

from assay.domain.limits import MB
from assay_analytics.web import files
from assay_analytics.web.api import MAX_BODY_MB, Api, accepts_gzip
from assay_analytics.web.visitors import Admit

_HEADERS = {
    "Content-Security-Policy": files.POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Server": "Assay",
    "X-Content-Type-Options": "nosniff",
}


def application(admit: Admit, hosts: Collection[str] = ()) -> web.Application:
    """`hosts` are the names under which it may be reached without a token, besides localhost."""
    api = Api(admit, hosts)

    async def close(_: web.Application) -> None:
        api.close()

    app = web.Application(client_max_size=MAX_BODY_MB * MB)
    app.add_routes([web.route("*", "/api/{name}", api.handle), web.get("/{path:.*}", _file)])
    app.on_response_prepare.append(_add_headers)
    app.on_cleanup.append(close)
    return app


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


async def _file(request: web.Request) -> web.Response:
    file = await asyncio.to_thread(files.find, request.match_info["path"])
    if file is None:
        return web.Response(status=404, text="There is no such file. The page is at /, and calls go to /api/NAME.\n")
    # A browser asks each time whether its copy still holds, so an upgrade never mixes old and new modules.
    response = web.Response(headers={"Cache-Control": "no-cache", "Vary": "Accept-Encoding"})
    response.etag = ETag(file.etag, is_weak=True)
    if any(tag.value == file.etag for tag in request.if_none_match or ()):
        response.set_status(304)
        return response
    response.content_type, response.charset = file.content_type, "utf-8"
    if accepts_gzip(request):
        response.body, response.headers["Content-Encoding"] = file.gzipped, "gzip"
    else:
        response.body = file.body
    return response
