"""A SOCKS5 proxy and an HTTP proxy on loopback. Each connects only to the mocks in its `hosts`."""

import base64
import select
import socket
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

from tests.support.mock_hub import OnLoopback


class _Proxy(OnLoopback, ThreadingTCPServer):
    def __init__(self, hosts, login=None):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.hosts = hosts
        """The mock that each host's name stands for."""
        self.login = login
        """The `user:password` that a client must give, if any."""
        self.asked = []


class _Relay(StreamRequestHandler):
    rbufsize = 0

    def mock_for(self, host):
        self.server.asked.append(host)
        return self.server.hosts.get(host)

    def relay(self, mock, opening=b""):
        with socket.create_connection(mock.server_address) as far:
            far.sendall(opening)
            other = {self.connection: far, far: self.connection}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                other[ready].sendall(data)


class SocksProxy(_Proxy):
    """RFC 1928 and RFC 1929, for hosts that are given by name."""

    class Handler(_Relay):
        def handle(self):
            method = 2 if self.server.login else 0
            if self.rfile.read(1) != b"\5" or method not in self.counted():
                self.wfile.write(b"\5\xff")
                return
            self.wfile.write(bytes([5, method]))
            if self.server.login:
                self.rfile.read(1)
                is_known = f"{self.counted().decode()}:{self.counted().decode()}" == self.server.login
                self.wfile.write(bytes([1, not is_known]))
            assert self.rfile.read(4) == b"\5\1\0\3"
            mock, _port = self.mock_for(self.counted().decode()), self.rfile.read(2)
            self.wfile.write(bytes([5, 0 if mock else 4, 0, 1]) + bytes(6))
            if mock:
                self.relay(mock)

        def counted(self):
            return self.rfile.read(self.rfile.read(1)[0])


class HttpProxy(_Proxy):
    """Passes plain requests on, and makes tunnels for TLS."""

    class Handler(_Relay):
        def handle(self):
            head = b"".join(iter(lambda: self.rfile.readline() or b"\r\n", b"\r\n")) + b"\r\n"
            method, target = head.decode().split()[:2]
            mock = self.mock_for(urlsplit(target if "//" in target else f"//{target}").hostname)
            if self.server.login and base64.b64encode(self.server.login.encode()) not in head:
                self.wfile.write(b"HTTP/1.0 407 Proxy Authentication Required\r\n\r\n")
            elif not mock:
                self.wfile.write(b"HTTP/1.0 502 Bad Gateway\r\n\r\n")
            elif method == "CONNECT":
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
                self.relay(mock)
            else:
                self.relay(mock, head)
