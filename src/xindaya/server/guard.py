"""Keep other sites that are open in a user's browser from using the server."""

import ipaddress
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from xindaya.server.replies import Refusal, error_reply

# A page sets a policy of its own. Nothing else may run, even if a browser is talked into showing it.
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """It also turns every exception into a reply. `hosts` may hold `*`, and so may `origins`."""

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
        """A site can point its own name at this machine, and would then count as the server's origin."""
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name == "localhost" or name.endswith(".localhost") or {name, "*"} & self._hosts:
            return
        try:
            ipaddress.ip_address(name)
        except ValueError:
            raise Refusal(
                403,
                f"The server does not go by the name {name!r}. "
                "If it should, start it as `xindaya serve --allow-host NAME`.",
            ) from None

    def _check_site(self, headers: Headers, path: str) -> None:
        """CORS only hides replies: a form or a picture on another site would still start work."""
        origin, site = headers.get("origin"), headers.get("sec-fetch-site")
        if site is None:
            # Browsers send Sec-Fetch-Site only to loopback and over HTTPS.
            is_own = origin is None or origin.partition("://")[2] == headers.get("host")
        else:
            is_own = site in ("same-origin", "none")
        is_link = path == "/" and headers.get("sec-fetch-dest") == "document"
        if not (is_own or is_link or origin in self._origins or "*" in self._origins):
            raise Refusal(
                403,
                f"{origin or 'Another site'} may not use this server. "
                "To let it, start it as `xindaya serve --cors-origin URL`.",
            )
