"""Servers on loopback for Staal's own capabilities, and certificates for them."""

from __future__ import annotations

import contextlib
import functools
import json
import socket
import ssl
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.client import parse_headers
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "bench"))
from authority import LOOPBACK, Authority, Identity  # noqa: E402
from postgres import free_port, postgres  # noqa: E402

__all__ = ["free_port", "postgres"]


class Certificates:
    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory()
        ours, theirs = (Authority(Path(self.folder.name) / name) for name in ("ours", "theirs"))
        self.root = ours.root
        self.trusting = {"extra_root_certificates": [str(ours.root)]}
        self.good = ours.issue("good", f"{LOOPBACK},DNS:service.test")
        self.bad = {
            "expired": ours.issue("expired", years=range(2020, 2021)),
            "not yet valid": ours.issue("early", years=range(2048, 2049)),
            "wrong host": ours.issue("other", "DNS:other.test"),
            "self-signed": ours.self_signed("self"),
            "untrusted": theirs.issue("good"),
        }


certificates = functools.cache(Certificates)


def read_all(connection: socket.socket) -> bytes:
    return b"".join(iter(lambda: connection.recv(65536), b""))


def as_it_is(data: bytes) -> tuple[bytes, bool]:
    return data, True


def relay(one: socket.socket, other: socket.socket, judge=as_it_is) -> None:
    """Both ways. `judge` gives what to pass on from `one`, and whether to keep it connected."""

    def pump(source, sink, judge):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                data, goes_on = judge(data)
                if not goes_on:
                    one.shutdown(socket.SHUT_RDWR)
                sink.sendall(data)
        with contextlib.suppress(OSError):
            one.shutdown(socket.SHUT_RDWR)
        with contextlib.suppress(OSError):
            other.shutdown(socket.SHUT_WR)

    back = threading.Thread(target=pump, args=(other, one, as_it_is), daemon=True)
    back.start()
    pump(one, other, judge)
    back.join()


class TcpPeer:
    """Calls `serve` on a thread of its own for each connection, after any TLS handshake."""

    def __init__(self, serve: Callable[[socket.socket], object], tls: Identity | None = None):
        self.serve, self.context = serve, tls and tls.server_context()
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=512)
        self.port = self.listener.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self.threads: dict[int, threading.Thread] = {}  # by the client's port
        self.accepted = threading.Condition()
        threading.Thread(target=self.accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                connection, (_, port) = self.listener.accept()
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                with self.accepted:
                    self.threads[port] = threading.Thread(
                        target=self.attend, args=[connection], daemon=True
                    )
                    self.threads[port].start()
                    self.accepted.notify_all()

    def attend(self, connection: socket.socket) -> None:
        with contextlib.suppress(OSError), connection:
            if self.context:
                connection = self.context.wrap_socket(connection, server_side=True)
            with connection:
                self.serve(connection)

    def settle(self) -> int:
        """Waits until all that has been sent here is dealt with. Counts the connections since."""
        with self.accepted:
            with socket.create_connection(("127.0.0.1", self.port)) as last:
                port = last.getsockname()[1]
                self.threads.pop(port, None)
                self.accepted.wait_for(lambda: port in self.threads)
            threads, self.threads = list(self.threads.values()), {}
        for thread in threads:
            thread.join()
        return len(threads) - 1


def end_tls(connection: socket.socket) -> None:
    if isinstance(connection, ssl.SSLSocket):
        connection.unwrap()


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict[str, str]  # the names are in lower case
    body: bytes
    port: int  # the client's, which tells its connections apart
    number: int  # on that connection, from 0

    @property
    def json(self):
        return json.loads(self.body)


def response(body: object = "", status: int = 200, **headers: str) -> bytes:
    if not isinstance(body, bytes):
        body = (body if isinstance(body, str) else json.dumps(body)).encode()
    lines = [f"HTTP/1.1 {status} X", f"Content-Length: {len(body)}"]
    lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode() + body


class HangUp(bytes):
    """An answer after which the connection is closed."""


class HttpPeer(TcpPeer):
    """`answer` gives the bytes of each response."""

    def __init__(self, answer=lambda request: response("ok"), tls: Identity | None = None):
        super().__init__(self.converse, tls)
        self.answer, self.requests = answer, []
        self.url = f"{'https' if tls else 'http'}://{self.address}"

    def converse(self, connection: socket.socket) -> None:
        port = connection.getpeername()[1]
        with connection.makefile("rb") as stream:
            for number, line in enumerate(iter(stream.readline, b"")):
                method, path, _ = line.decode().split(" ")
                headers = {name.lower(): text for name, text in parse_headers(stream).items()}
                length = int(headers.get("content-length", 0))
                request = Request(method, path, headers, stream.read(length), port, number)
                if len(request.body) < length:
                    return
                self.requests.append(request)
                connection.sendall(answer := self.answer(request))
                if isinstance(answer, HangUp):
                    return
