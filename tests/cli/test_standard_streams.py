"""`runlet mcp` works on any kind of standard input and output, and leaves them as they were."""

from __future__ import annotations

import json
import os
import socket
import subprocess
import tempfile
import tty
import unittest
from pathlib import Path
from typing import Any

PING = b'{"jsonrpc":"2.0","id":1,"method":"ping"}\n'
PONG = {"jsonrpc": "2.0", "id": 1, "result": {}}


class StandardStreams(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "config.json").write_text("{}")
        self.command = [os.environ["RUNLET"], "mcp", "--config", str(self.folder / "config.json")]

    def start(self, **streams: Any) -> subprocess.Popen[bytes]:
        gateway = self.enterContext(subprocess.Popen(self.command, **streams))
        self.addCleanup(gateway.kill)
        return gateway

    def test_files(self) -> None:
        (self.folder / "in").write_bytes(PING * 5000)
        with (self.folder / "in").open("rb") as given, (self.folder / "out").open("wb") as written:
            self.assertEqual(self.start(stdin=given, stdout=written).wait(30), 0)
        lines = (self.folder / "out").read_bytes().splitlines()
        self.assertEqual(list(map(json.loads, lines)), [PONG] * 5000)

    def test_one_socket_for_both_gets_every_answer_after_the_end_of_input(self) -> None:
        ours, theirs = (self.enterContext(end) for end in socket.socketpair())
        ours.settimeout(30)
        gateway = self.start(stdin=theirs, stdout=theirs)
        ours.sendall(PING * 20000)
        ours.shutdown(socket.SHUT_WR)
        with ours.makefile("rb") as answers:
            self.assertEqual([json.loads(answers.readline()) for _ in range(20000)], [PONG] * 20000)
        self.assertEqual(gateway.wait(30), 0)
        self.assertTrue(os.get_blocking(theirs.fileno()))

    def test_a_terminal(self) -> None:
        ours, theirs = (self.enterContext(open(fd, "r+b", buffering=0)) for fd in os.openpty())
        tty.setraw(theirs.fileno())
        gateway = self.start(stdin=theirs, stdout=theirs)
        ours.write(PING)
        self.assertEqual(json.loads(ours.readline()), PONG)
        gateway.terminate()
        gateway.wait(30)
        self.assertTrue(os.get_blocking(theirs.fileno()))

    def test_a_reader_that_has_gone_ends_it_without_a_signal(self) -> None:
        gateway = self.start(stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        assert gateway.stdin and gateway.stdout
        gateway.stdout.close()
        gateway.stdin.write(PING)
        self.assertEqual(gateway.wait(30), 0)

    def test_closed_descriptors(self) -> None:
        self.command = ["sh", "-c", 'exec "$@" <&- >&-', "sh", *self.command]
        self.assertEqual(self.start().wait(30), 0)


if __name__ == "__main__":
    unittest.main()
