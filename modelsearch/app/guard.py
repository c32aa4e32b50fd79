"""Only the browser that was given the token, on a page of this server, is answered."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from modelsearch import limits

HOST = "127.0.0.1"
_NO_TOKEN = "Open the whole address that modelsearch app printed, with its token."


class Guard:
    """The `launch` token works once, since other users of the machine can read a browser's command line."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.token, self.launch = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
        self._app, self._cookie = app, f"modelsearch-{port}"
        self._hosts = [f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        if refusal := self._refusal(request):
            reply = PlainTextResponse(*refusal) if scope["type"] == "http" else WebSocketClose()
            return await reply(scope, receive, send)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers(request))
            await send(message)

        await self._app(scope, receive, with_headers)

    def _refusal(self, request: HTTPConnection) -> tuple[str, int] | None:
        host, headers = request.headers.get("host"), request.headers
        if host not in self._hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            return "This server answers only its own page.", 403
        given = request.query_params.get("token", "")
        if _same(given, self.launch):
            self.launch = secrets.token_urlsafe(32)
        elif not (_same(given, self.token) or _same(request.cookies.get(self._cookie, ""), self.token)):
            return _NO_TOKEN, 403
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > limits.MAX_FILE_BYTES:
            return f"An upload must state its size, which may be {limits.MAX_FILE_BYTES // 10**6:,} MB.", 413
        return None

    def _headers(self, request: HTTPConnection) -> dict[str, str]:
        sources = f"img-src 'self' data:; style-src 'self' 'unsafe-inline'; connect-src 'self' ws://{request.url.netloc}"
        return {
            "set-cookie": f"{self._cookie}={self.token}; HttpOnly; SameSite=Lax; Path=/",
            "content-security-policy": f"default-src 'self'; {sources}; form-action 'self'; frame-ancestors 'none'",
            "cross-origin-resource-policy": "same-origin",
            "referrer-policy": "same-origin",
            "x-content-type-options": "nosniff",
            "cache-control": "no-store",
        }


def _same(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), token.encode())
