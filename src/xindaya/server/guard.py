"""Keep other sites that are open in a user's browser from using the server."""

import ipaddress
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from xindaya.server.replies import HTTPError, error_reply

# A page sets a policy of its own. Nothing else may run, even if a browser is talked into showing it.
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class Guard:
    """Middleware that checks a request's host and origin, adds security headers, and answers any exception.

    A `*` among the `hosts` or the `origins` allows any.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str], origins: Collection[str]) -> None:
        self._app, self._hosts, self._origins = app, {host.lower() for host in hosts}, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            headers = Headers(scope=scope)
            self._check_host(headers.get("host", "localhost").lower())
            self._check_site(headers, scope["path"])
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            await error_reply(scope["path"], error)(scope, receive, send_with_headers)

    def _check_host(self, host: str) -> None:
        """Refuse DNS rebinding: a site that points its own name here would count as the server's origin."""
        name = _name_of(host)
        if _is_localhost(name) or {name, "*"} & self._hosts:
            return
        try:
            ipaddress.ip_address(name)
        except ValueError:
            remedy = "If it should, start it as `xindaya serve --allow-host NAME`."
            raise HTTPError(403, f"The server does not go by the name {name!r}. {remedy}") from None

    def _check_site(self, headers: Headers, path: str) -> None:
        """Refuse another site's request. CORS only hides replies, so a form would still start work."""
        origin = headers.get("origin")
        is_link = path == "/" and headers.get("sec-fetch-dest") == "document"
        if not (is_own_site(headers) or is_link or origin in self._origins or "*" in self._origins):
            remedy = "To let it, start it as `xindaya serve --cors-origin URL`."
            raise HTTPError(403, f"{origin or 'Another site'} may not use this server. {remedy}")


def is_own_site(headers: Headers) -> bool:
    """Return whether a request comes from the server's own pages, or from no page at all."""
    origin, site = headers.get("origin"), headers.get("sec-fetch-site")
    if site is None:
        # Browsers send Sec-Fetch-Site only to loopback and over HTTPS.
        return origin is None or origin.partition("://")[2] == headers.get("host")
    return site in ("same-origin", "none")


def is_local(headers: Headers) -> bool:
    """Return whether a request to a server on loopback shows no sign of having come through a proxy."""
    if any(name in headers for name in _PROXY_HEADERS):
        return False
    name = _name_of(headers.get("host", "localhost").lower())
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return _is_localhost(name)


def _name_of(host: str) -> str:
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _is_localhost(name: str) -> bool:
    return name == "localhost" or name.endswith(".localhost")
