"""Access control, so that only the user who started the app can use it.

Every request, socket and download passes through here.
"""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from symfrp.app.loading import loaded

_FORM_ALLOWANCE = 10_000
"""The bytes that a browser wraps an uploaded file in."""
_NO_TOKEN = "Open the whole address that symfrp app printed, with its token."
_HEADERS = {"X-Frame-Options": "SAMEORIGIN", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}
_OWN_CONTENT = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"


class Guard:
    """Middleware that refuses a request with another Host or origin, or with neither the token nor its cookie."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self.app, self.token = app, token
        self.hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self.cookie = f"symfrp-{port}"  # cookies ignore ports, so two apps must not share a name

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Handle one ASGI connection: refuse it, or pass it to the app."""
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        if refusal := self._refusal(request):
            is_socket = scope["type"] == "websocket"
            return await (
                send({"type": "websocket.close", "code": 1008}) if is_socket else refusal(scope, receive, send)
            )

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Content-Security-Policy", _OWN_CONTENT)
                if self._is_token(request.query_params.get("token")):
                    headers.append("Set-Cookie", f"{self.cookie}={self.token}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        await self.app(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> PlainTextResponse | None:
        host, has_token = request.headers.get("host"), self._is_token(request.query_params.get("token"))
        if host not in self.hosts or request.headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("This address serves only its own pages.", 403)
        # A page on another port of this machine gets the cookie sent too, and its links carry no Origin.
        is_own = request.headers.get("sec-fetch-site") in (None, "none", "same-origin")
        if not (has_token or (is_own and self._is_token(request.cookies.get(self.cookie)))):
            return PlainTextResponse(_NO_TOKEN, 403)
        return _too_large(request) if request.scope.get("method") == "POST" else None

    def _is_token(self, text: str | None) -> bool:
        return secrets.compare_digest((text or "").encode(), self.token.encode())


def _too_large(request: HTTPConnection) -> PlainTextResponse | None:
    most = loaded("data.grids").MOST_BYTES
    length = request.headers.get("content-length", "")
    if length.isdecimal() and int(length) <= most + _FORM_ALLOWANCE:
        return None
    return PlainTextResponse(f"An upload must state its length, and may have at most {most // 10**6} MB.", 413)
