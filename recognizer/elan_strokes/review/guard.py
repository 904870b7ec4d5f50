"""Who may talk to the server: only the page that it gave out, in a browser on this computer."""

import secrets

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

HOST = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src blob: data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    # Frames of the recording must not stay behind in the browser's cache.
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def new_secret() -> str:
    return secrets.token_urlsafe(24)


def guard(secret: str) -> Middleware:
    """The secret opens every path. A cookie would be sent to the computer's other ports too."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        own = f"{HOST}:{(request.get_extra_info('sockname') or (HOST, 0))[1]}"
        given = request.raw_path.removeprefix("/").partition("/")[0]
        if (
            request.headers.get("Host") != own
            or request.headers.get("Origin", f"http://{own}") != f"http://{own}"
            or not secrets.compare_digest(given.encode(errors="replace"), secret.encode())
        ):
            raise web.HTTPForbidden(text="This address is not valid: use the one that the review last gave.")
        response = await handler(request)
        response.headers.update(_HEADERS)
        return response

    return check
