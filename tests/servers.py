"""A web server on loopback that can misbehave. It also answers as a proxy would, from its own files."""

import base64
import hashlib
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import trustme


def basic(credentials):
    return "Basic " + base64.b64encode(credentials.encode()).decode()


def tls(folder, ask_client=False):
    """A server's context. Its authority goes to `ca.pem`, and a client's certificate to `client.pem`."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("client.test").private_key_and_cert_chain_pem.write_to_path(folder / "client.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    if ask_client:
        authority.configure_trust(context)
        context.verify_mode = ssl.CERT_REQUIRED
    return context


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.headers)
        content = server.files.get(urlsplit(self.path).path)
        if server.statuses:
            return self.answer(server.statuses.pop(0))
        if server.login and self.headers["Authorization"] != basic(server.login):
            return self.answer(401)
        if content is None:
            return self.answer(404)
        if isinstance(content, str):
            return self.answer(302, {"Location": content})
        version = f'"{hashlib.sha256(content).hexdigest()}"' if server.etags else server.modified
        headers = {"ETag" if server.etags else "Last-Modified": version} if version else {}
        if server.encoding:
            headers["Content-Encoding"] = server.encoding
        if version and version == self.headers["If-None-Match" if server.etags else "If-Modified-Since"]:
            return self.answer(304)
        is_current = self.headers["If-Range"] == version or server.ignores_if_range
        if self.headers["Range"] and server.ranges and is_current:
            start = int(self.headers["Range"][6:-1])
            if start >= len(content):
                return self.answer(416)
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
            return self.answer(206, headers, content[start:])
        return self.answer(200, headers, content)

    def answer(self, status, headers=None, body=b""):
        self.send_response(status)
        for name, value in {**(headers or {}), "Content-Length": self.server.length or len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if body and self.server.cuts:
            body = body[: self.server.cuts.pop(0)]
        self.server.sent += len(body)
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`files` maps a path to its bytes, or to where it redirects.

    The next answers have the `statuses`, and the next bodies stop after `cuts` bytes.
    """

    def __init__(self, files, context=None, login=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if context:
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.files, self.login = files, login
        self.statuses, self.cuts, self.requests, self.sent = [], [], [], 0
        self.etags, self.modified, self.ignores_if_range = True, None, False
        # Whether it sends parts, and what it states as each file's Content-Encoding and Content-Length.
        self.ranges, self.encoding, self.length = True, None, None
        self.url = f"{'https' if context else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def url_for(self, credentials):
        return self.url.replace("//", f"//{credentials}@")

    def handle_error(self, *_):
        pass

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.shutdown()
        self.server_close()
