"""One HTTP request, and the words for its failure. No message quotes the library, whose errors hold whole URLs."""

import ssl
import warnings
from http.client import responses
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from ppdb.errors import summary
from ppdb.version import VERSION

_TIMEOUT_SECONDS = 60
_BUSY = (408, 429, 500, 502, 503, 504)
CHECK_NETWORK = "check the address and the network, and run again"
# A malformed URL is a ValueError, and the rest of what `requests` raises are OSErrors.
ERRORS = (OSError, ValueError, urllib3.exceptions.HTTPError)


class Connection(NamedTuple):
    """Settings that go before the environment's: pip's `cert`, `client-cert`, `proxy` and `trusted-host`."""

    cert: str | None = None
    client_cert: str | None = None
    proxy: str | None = None
    trusted_hosts: tuple[str, ...] = ()


class Failure(NamedTuple):
    cause: str
    remedy: str = CHECK_NETWORK
    # Whether the same request may succeed later.
    passing: bool = False


class _Adapter(HTTPAdapter):
    """Settles whom to trust for each request, since a redirect may lead to another host."""

    def __init__(self, trusted_hosts: tuple[str, ...]) -> None:
        super().__init__()
        self._trusted_hosts = {host.lower() for host in trusted_hosts}

    def send(self, request: Any, *arguments: Any, **options: Any) -> requests.Response:
        url = urlsplit(request.url)
        names = {url.hostname, f"[{url.hostname}]", url.netloc.rpartition("@")[2], f"{url.hostname}:{url.port or 443}"}
        if not names & self._trusted_hosts:
            return super().send(request, *arguments, **options)
        options["verify"] = False
        with warnings.catch_warnings(action="ignore", category=urllib3.exceptions.InsecureRequestWarning):
            return super().send(request, *arguments, **options)

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        if verify and host["scheme"] == "https":
            # The system's authorities and SSL_CERT_FILE's count beside the library's bundle.
            pool["ssl_context"] = ssl.create_default_context()
        return host, pool


class Session(requests.Session):
    """The requests for one URL. Its user and password go to its own host, and there they win over .netrc's."""

    def __init__(self, url: str, connection: Connection) -> None:
        super().__init__()
        self._url = url
        self._connection = connection
        # A range counts the bytes as they are sent, so they are asked for as they are stored.
        self.headers.update({"User-Agent": f"ppdb/{VERSION}", "Accept-Encoding": "identity"})
        for scheme in ("http://", "https://"):
            self.mount(scheme, _Adapter(connection.trusted_hosts))

    def ask(self, headers: dict[str, str]) -> requests.Response:
        """The response after any redirects, with its body unread."""
        proxy = self._connection.proxy
        return self.get(
            without_credentials(self._url),
            headers=headers,
            auth=_credentials(self._url),
            proxies={"http": proxy, "https": proxy} if proxy else None,
            verify=self._connection.cert or True,
            cert=self._connection.client_cert,
            timeout=_TIMEOUT_SECONDS,
            stream=True,
        )

    def rebuild_auth(self, prepared_request: Any, response: Any) -> None:
        """The library calls this for each redirect, and puts in .netrc's password whatever was there."""
        super().rebuild_auth(prepared_request, response)
        credentials = _credentials(self._url)
        if credentials and not self.should_strip_auth(self._url, prepared_request.url):
            prepared_request.prepare_auth(credentials)


def _credentials(url: str) -> Any:
    """The user and password as bytes, since the library would take only Latin-1 text."""
    parts = urlsplit(url)
    if not parts.username and not parts.password:
        return None
    return unquote_to_bytes(parts.username or ""), unquote_to_bytes(parts.password or "")


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()


def refusal(status: int) -> Failure:
    cause = f"HTTP {status} {responses.get(status, '')}".strip()
    if status in (401, 403):
        return Failure(cause, "check the address, and give a valid user and password in it or in .netrc")
    if status == 407:
        return Failure(cause, "give a valid user and password in the proxy's address")
    return Failure(cause, passing=status in _BUSY)


def failure(error: BaseException) -> Failure:
    """What one of `ERRORS` means."""
    root = error
    while deeper := root.__cause__ or root.__context__:
        root = deeper
    if isinstance(root, ssl.SSLCertVerificationError):
        cause = f"its certificate is not trusted: {root.verify_message.rstrip('.')}"
        return Failure(cause, "name its authority's certificate in SSL_CERT_FILE")
    if isinstance(error, requests.TooManyRedirects):
        return Failure("it redirects without end")
    if isinstance(error, ValueError):
        return Failure("its address or the proxy's is not valid", "check them, and percent-encode any password")
    if isinstance(root, TimeoutError):
        cause = "no answer came in time"
    elif isinstance(root, OSError) and not isinstance(root, requests.RequestException):
        cause = summary(root)  # The socket's own words, which hold no URL.
    else:
        cause = "the connection broke"
    if isinstance(error, requests.exceptions.ProxyError):
        return Failure(f"the proxy failed: {cause}", "check the proxy's address and password", passing=True)
    return Failure(cause, passing=isinstance(error, requests.RequestException | urllib3.exceptions.HTTPError))
