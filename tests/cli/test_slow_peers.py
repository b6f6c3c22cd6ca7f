"""A peer that stops reading costs a bounded amount of memory, and loses nothing."""

from __future__ import annotations

import os
import select
import threading
import time

from support import PATIENCE_S, CommandCase

MIB = 2**20
PING = b'{"jsonrpc":"2.0","id":"%s","method":"ping"}\n' % (b"x" * 4000)
# Once `stalled` has its value the server reads no more, and `big` is 4 MiB.
STALL = """
    big = fold text = "x" for n in list.range(0, 22) { return text + text }
    stalled = a.read({ do: "stall" })
"""


class Client(CommandCase):
    def test_a_client_that_does_not_read_is_not_read(self) -> None:
        gateway = self.start("mcp", encoding=None, bufsize=0)
        assert gateway.stdin and gateway.stdout
        sent = 0
        while sent * len(PING) < 32 * MIB and select.select([], [gateway.stdin], [], 2)[1]:
            gateway.stdin.write(PING)
            sent += 1
        self.assertLess(sent * len(PING), 12 * MIB)
        out, _ = gateway.communicate(timeout=PATIENCE_S)
        self.assertEqual((len(out.splitlines()), gateway.returncode), (sent, 0))

    def test_a_log_that_nobody_reads_holds_nothing_up(self) -> None:
        _, log = (self.enterContext(open(fd, mode)) for fd, mode in zip(os.pipe(), "rw"))
        while select.select([], [log], [], 0)[1]:
            os.write(log.fileno(), b"." * select.PIPE_BUF)
        config = self.config(mcpServers={"a": self.server("a", banner="hello\n")})
        self.assertEqual(self.result("return a.read().tool", *config, stderr=log), "read")


class Server(CommandCase):
    def test_calls_wait_for_it_in_order(self) -> None:
        program = STALL + """return after stalled {
            return for n in list.range(0, 8) { return a.write({ big, n }).arguments.n } }"""
        go = threading.Timer(1, self.write, ("go", ""))
        go.start()
        self.addCleanup(go.join)
        config = self.config(mcpServers={"a": self.server("a")})
        self.assertEqual(self.result(program, *config), list(range(8)))
        order = [call["params"]["arguments"].get("n") for call in self.received("a")]
        self.assertEqual(order, [None, *range(8)])

    def test_a_write_that_is_still_held_is_never_in_doubt(self) -> None:
        program = STALL + """return after stalled {
            return for n in list.range(0, 4) {
                return a.write() if n == 3 else boundary {
                    return a.read({ big })
                } catch err { return null }
            }
        }"""
        tools = {"a.write": {"timeout_ms": 50}, "a.read": {"timeout_ms": 2000}}
        config = self.config(mcpServers={"a": self.server("a")}, tools=tools)
        message = "a.write could not be sent within timeout_ms (50)"
        self.assertEqual(self.report(program, *config)["failure"]["message"], message)

        config = self.config(mcpServers={"a": self.server("a")}, limits={"deadline_ms": 1000})
        code, _, err = self.runlet("-", *config, stdin=program)
        self.assertEqual(code, 1)
        self.assertIn("deadline_ms", err)
        self.assertNotIn("Writes sent", err)

    def test_one_that_asks_and_does_not_read_is_not_read(self) -> None:
        program = 'return after a.read({ do: "stall", pings: 40 }) { return a.read() }'
        pings = self.folder / self.write("pings", "")
        config = self.config(mcpServers={"a": self.server("a")})
        run = self.start(self.write("stall.rnlt", program), *config)
        self.wait_until(lambda: pings.stat().st_size >= 8)
        time.sleep(1)
        self.assertLess(pings.stat().st_size, 12)
        run.terminate()
        self.assertEqual(run.wait(PATIENCE_S), 1)
