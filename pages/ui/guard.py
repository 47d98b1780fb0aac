"""Who may ask what of the server. All of it follows from the address that it listens on."""

import ipaddress
import re
import secrets
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

COOKIE = "mlc_visitor"
_TOKEN = re.compile(r"[\w-]{43}")
_COOKIE_SECONDS = 365 * 24 * 3600


def is_loopback(host: str | None) -> bool:
    try:
        address = ipaddress.ip_address(host or "")
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def served() -> bool:
    """Whether other machines can reach the app, so that each visitor needs a workspace."""
    return not is_loopback(st.get_option("server.address"))


def valid_token(cookie: object) -> str | None:
    return cookie if isinstance(cookie, str) and _TOKEN.fullmatch(cookie) else None


class Guard:
    """ASGI middleware that refuses foreign requests and gives each visitor a token."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        if reason := _refusal(request):
            is_http = scope["type"] == "http"
            refusal = PlainTextResponse(reason, 403) if is_http else WebSocketClose(1008)
            return await refusal(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["X-Frame-Options"] = "SAMEORIGIN"
                if served() and headers.get("content-type", "").startswith("text/html"):
                    headers.append("Set-Cookie", _cookie(request))
                    headers["Cache-Control"] = "no-store"
            await send(message)

        return await self.app(scope, receive, send_guarded)


def _refusal(request: HTTPConnection) -> str | None:
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    try:
        if origin is not None and urlsplit(origin).netloc != host:
            return "Requests from other sites are refused."
        name = urlsplit(f"//{host}").hostname
    except ValueError:
        return "The request names no valid host."
    # Through a proxy, everyone would pass for the owner of this machine.
    forwarded = {"forwarded", "x-forwarded-for"} & set(request.headers)
    local = is_loopback(name) and request.client and is_loopback(request.client.host)
    if not served() and (forwarded or not local):
        return "This app answers only on localhost; to serve others, start it with --host."
    return None


def _cookie(request: HTTPConnection) -> str:
    """Renewed at each visit. Kept out of the URL, so that no link carries a workspace."""
    token = valid_token(request.cookies.get(COOKIE)) or secrets.token_urlsafe(32)
    secure = "; Secure" if request.url.scheme == "https" else ""
    return f"{COOKIE}={token}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}"
