"""What is refused before any route sees it: other sites' requests, and those that are too large."""

from functools import lru_cache
from urllib.parse import quote_from_bytes

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from ppdb.query.serve.address import Address
from ppdb.query.serve.limits import LIMITS
from ppdb.query.serve.problems import Refusal

_ASCII = bytes(range(128))
_ASK_YOURSELF = "use this server's own page, or call it from a program that is not a web page"


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, address: Address) -> None:
        self._app = app
        self._url = address.url
        self._is_own = lru_cache(64)(address.is_own)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        try:
            self._check_site(scope["path"], headers)
            if b"content-length" in headers or b"transfer-encoding" in headers:
                receive = await _with_checked_body(Request(scope, receive))
        except Refusal as refusal:
            await refusal.response()(scope, receive, send)
        except ClientDisconnect:
            pass
        else:
            await self._app(scope, receive, send)

    def _check_site(self, path: str, headers: dict[bytes, bytes]) -> None:
        host = headers.get(b"host", b"")
        if not self._is_own(host.decode("latin-1")):
            remedy = f"ask for {self._url}, or start the server with that name as its --host"
            raise Refusal(403, "forbidden", f"the Host {host[:100].decode('latin-1')!r} is not this server's", remedy)
        origin = headers.get(b"origin")
        if origin is not None and origin not in (b"http://" + host, b"https://" + host):
            raise Refusal(403, "forbidden", f"the Origin {origin[:100].decode('latin-1')!r} is foreign", _ASK_YOURSELF)
        # A browser sends no Origin for an image or a script. A link to the page may come from anywhere.
        if headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site") and path != "/":
            raise Refusal(403, "forbidden", "another site made this request", _ASK_YOURSELF)


async def _with_checked_body(request: Request) -> Receive:
    """Read the body, and return what gives it again."""
    _check_size(int(request.headers.get("content-length", 0)))
    # A browser lets any site post a form or plain text, but not JSON.
    declared = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if request.method == "POST" and declared != "application/json":
        raise Refusal(415, "not_json", "the body is not declared as JSON", "send Content-Type: application/json")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _check_size(len(body))
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def receive() -> Message:
        return unread.pop() if unread else await request.receive()

    return receive


def _check_size(size: int) -> None:
    if size > LIMITS.body_bytes:
        raise Refusal(413, "too_large", f"the body has over {LIMITS.body_bytes:,} bytes", "split the request up")


class GuardedProtocol(HttpToolsProtocol):
    """uvicorn's own has no limit on a request's head, refuses UTF-8 in an address, and gives errors as plain text."""

    # What has come since the end of the last head or piece of a body. So a chunked body's trailer counts too.
    _head_bytes = 0
    _is_in_body = False

    def data_received(self, data: bytes) -> None:
        if not (self._head_bytes or self._is_in_body or data.isascii()):
            # curl sends an address such as ?phrase=車 as it was typed.
            line, end, rest = data.partition(b"\n")
            data = quote_from_bytes(line, _ASCII).encode() + end + rest
        # Each piece ends where a head would pass the limit.
        while data and not self.transport.is_closing():
            room = LIMITS.head_bytes - self._head_bytes
            if not room:
                cause = f"the address and the headers have over {LIMITS.head_bytes:,} bytes"
                self._refuse(Refusal(431, "too_large", cause, "send less, and put a long text in a POST"))
                return
            piece, data = data[:room], data[room:]
            self._head_bytes += len(piece)
            super().data_received(piece)

    def on_headers_complete(self) -> None:
        self._head_bytes, self._is_in_body = 0, True
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes, self._is_in_body = 0, False
        super().on_message_complete()

    def send_400_response(self, msg: str) -> None:
        remedy = "use http and not https, and percent-encode any space in the address"
        self._refuse(Refusal(400, "invalid", "the request is not valid HTTP", remedy))

    def _refuse(self, refusal: Refusal) -> None:
        response = refusal.response({"Connection": "close"})
        headers = b"".join(b"%s: %s\r\n" % header for header in response.raw_headers)
        self.transport.write(STATUS_LINE[refusal.status] + headers + b"\r\n" + response.body)
        self.transport.close()
