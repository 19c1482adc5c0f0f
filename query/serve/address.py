"""Where the server listens, and the names by which it may be asked."""

import errno
import ipaddress
import re
import socket

from ppdb.errors import InputError, ResourceError, summary

HOST, PORT = "127.0.0.1", 7732
_HOST_HEADER = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?")


def listen(host: str, port: int) -> socket.socket:
    if not isinstance(port, int) or not 0 <= port <= 65535:
        raise InputError(f"the port cannot be {port!r}; give a whole number up to 65535, or 0 for a free one")
    try:
        # IPv4 comes first, since "localhost" may name an IPv6 address that the machine doesn't have.
        family, *_, address = min(socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM))
        listening = socket.create_server(address[:2], family=family)
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None)
        if number == errno.EADDRINUSE:
            cause, remedy = f"port {port} is in use", "stop what has it, give another --port, or --port 0 for any"
        elif number == errno.EACCES:
            cause, remedy = f"you may not listen on port {port}", "give a --port from 1024 up"
        else:
            cause, remedy = f"cannot listen on {host!r} ({summary(error)})", "give --host an address of this machine"
        raise ResourceError(f"{cause}; {remedy}") from None
    # asyncio sets this only on sockets of its own. Without it an answer's body waits 40 ms behind its headers.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


class Address:
    """That of a listening socket. `host` is what the user gave."""

    def __init__(self, host: str, listening: socket.socket) -> None:
        number, port = listening.getsockname()[:2]
        bound = ipaddress.ip_address(number)
        self.is_loopback = bound.is_loopback
        self._names = {"localhost", host.lower()}
        if not self.is_loopback:
            name = socket.gethostname().lower()
            self._names |= {name, f"{name}.local"}
        if bound.is_unspecified:
            number = "::1" if bound.version == 6 else HOST
        self.url = f"http://[{number}]:{port}/" if bound.version == 6 else f"http://{number}:{port}/"

    def is_own(self, host_header: str) -> bool:
        """Another site can point its own name at this machine, so only known names pass.

        Any port does, since a tunnel or a container may map it.
        """
        match = _HOST_HEADER.fullmatch(host_header.lower())
        if not match:
            return False
        name = match[1] or match[2]
        try:
            return name in self._names or ipaddress.ip_address(name).is_loopback or not self.is_loopback
        except ValueError:
            return False
