"""net.tcp and net.tls, against servers and clients on loopback."""

import contextlib
import json
import signal
import socket
import threading
import time

from peers import TcpPeer, certificates, end_tls, free_port, read_all
from world_support import SECRET, WorldCase, grant, trying

SERVE_ONE = """
fn main(door: cap net.tcp.accept, out: cap net.tcp.reply, address: Text) -> (Text, Text) {
    let asked = door.accept(address, "\\n")
    let made = try out.reply(asked.connection, "re: " + asked.data)
    return (asked.data, made.error)
}"""


class Exchanges(WorldCase):
    cap, tls = "net.tcp.exchange", None

    def setUp(self):
        super().setUp()
        self.received, self.net = [], certificates().trusting

    def peer(self, serve=None):
        return self.enterContext(TcpPeer(serve or self.shout, self.tls))

    def shout(self, connection):
        if data := read_all(connection):
            self.received.append(data)
            connection.sendall(data.upper())
            end_tls(connection)

    def setting(self, address, data="data", until=None, only=None, **net):
        inputs = {"address": address, "data": data} | ({"until": until} if until else {})
        parameters = ", ".join(f"{name}: Text" for name in inputs)
        program = trying(self.cap, parameters, f"c.exchange({', '.join(inputs)})")
        grants = {"c": grant(self.cap, only or address)}
        return program, {"grants": grants, "inputs": inputs, "net": self.net | net}

    def exchange(self, *arguments, **options):
        program, config = self.setting(*arguments, **options)
        return self.attempt(program, **config)

    def test_a_large_message_goes_and_comes_whole(self):
        self.assertEqual(self.exchange(self.peer().address, "abc" * 10**6), "ABC" * 10**6)

    def test_a_peer_may_answer_while_it_still_reads(self):
        def echo(connection):
            while data := connection.recv(65536):
                connection.sendall(data)

        data = "x" * 12_000_000 + "\n"
        address = self.peer(echo).address
        self.assertEqual(self.exchange(address, data, "\n", max_response_bytes=1 << 24), data)

    def test_the_end_may_come_in_pieces(self):
        def dribble(connection):
            for piece in b"one\r", b"\ntwo\r\n.", b"\r", b"\n":
                connection.sendall(piece)
                time.sleep(0.01)
            read_all(connection)

        reply = self.exchange(self.peer(dribble).address, until="\r\n.\r\n")
        self.assertEqual(reply, "one\r\ntwo\r\n.\r\n")

    def test_a_reply_that_cannot_be_used_fails(self):
        error = self.exchange(self.peer().address, "x" * 11, max_response_bytes=10)
        self.assertRegex(error, "^action: .* more than net.max_response_bytes")
        binary = self.peer(lambda connection: connection.recv(9) and connection.sendall(b"\xff\n"))
        self.assertRegex(self.exchange(binary.address, until="\n"), "^action: .* not UTF-8")

    def test_silence_or_an_early_end_is_in_doubt(self):
        for serve in read_all, lambda connection: connection.recv(9):
            program, config = self.setting(self.peer(serve).address, until="\n", timeout_ms=300)
            self.stop(*self.run_words(program, **config))

    def test_a_refused_connection_has_sent_nothing(self):
        self.assertRegex(self.exchange(f"localhost:{free_port()}"), "^action: not sent: ")

    def test_only_a_pattern_that_names_the_host_reaches_a_private_address(self):
        peer = self.peer()
        by_name = f"localhost:{peer.port}"
        self.assertRegex(self.exchange(peer.address, only="*"), "^capability: .* private address")
        self.assertRegex(self.exchange(by_name, only="*"), "^capability: not sent: private address")
        self.assertEqual(peer.settle(), 0)
        self.assertEqual(self.exchange(by_name, only="localhost:*"), "DATA")

    def test_a_kill_at_any_point_sends_nothing_twice(self):
        peer = self.peer()
        program = f"""
fn main(c: cap {self.cap}, address: Text) -> Text {{
    return c.exchange(address, "one") + c.exchange(address, "two")
}}"""

        def verdict(operation):
            data = ["one", "two"][operation - 1]
            return ["--reply", data.upper()] if data.encode() in self.received else ["--retry"]

        grants, inputs = {"c": grant(self.cap, peer.address)}, {"address": peer.address}
        self.crash_everywhere(
            self.journaled(program, grants=grants, inputs=inputs, net=self.net),
            self.received.clear,
            lambda result: self.assertEqual((result, self.received), ("ONETWO", [b"one", b"two"])),
            peer.settle,
            verdict,
        )


class TlsExchanges(Exchanges):
    cap, tls = "net.tls.exchange", certificates().good

    def test_a_bad_certificate_is_refused_before_any_data(self):
        causes = ["expired", "not yet valid", "mismatch", "self.signed", "issuer"]
        for (flaw, self.tls), cause in zip(certificates().bad.items(), causes, strict=True):
            for host in "127.0.0.1", "localhost":
                with self.subTest(flaw, host=host):
                    peer = self.peer()
                    error = self.exchange(f"{host}:{peer.port}")
                    self.assertRegex(error, f"^action: not sent: .*certificate.*{cause}")
                    self.assertEqual((peer.settle(), self.received), (1, []))

    def test_a_reply_that_does_not_end_tls_may_be_cut_short(self):
        peer = self.peer(lambda connection: connection.sendall(read_all(connection)))
        self.assertRegex(self.exchange(peer.address), "^action: .* without ending TLS")


class Listening(WorldCase):
    def setUp(self):
        super().setUp()
        self.port = free_port()
        address = f"127.0.0.1:{self.port}"
        self.setting = {
            "grants": {"door": grant("net.tcp.accept", address), "out": grant("net.tcp.reply")},
            "inputs": {"address": address},
        }

    def try_to_connect(self):
        with contextlib.suppress(ConnectionError):
            return socket.create_connection(("127.0.0.1", self.port))

    def client(self, data):
        while not (connection := self.try_to_connect()):
            time.sleep(0.002)
        connection.sendall(data)
        return self.enterContext(connection)

    def test_tasks_serve_clients_at_once_and_outlive_bad_ones(self):
        program = """
fn serve(door: cap net.tcp.accept, out: cap net.tcp.reply, address: Text) {
    let asked = door.accept(address, "\\n")
    out.reply(asked.connection, upper(asked.data))
}
fn task(n: Int, door: cap net.tcp.accept, out: cap net.tcp.reply, address: Text) -> Bool {
    let made = try serve(door, out, address)
    return made.ok
}
fn main(door: cap net.tcp.accept, out: cap net.tcp.reply, address: Text) -> List<Bool, 5> {
    return parallel([1, 2, 3, 4, 5], task, door, out, address)
}"""
        net = {"timeout_ms": 1000, "max_response_bytes": 9}
        process = self.start(*self.run_words(program, **self.setting, net=net))
        slow = self.client(b"sl")
        for bad in b"", b"\xff\n", b"far too long\n":
            self.client(bad)
        self.assertEqual(read_all(self.client(b"quick\n")), b"QUICK\n")
        slow.sendall(b"ow\n")
        self.assertEqual(read_all(slow), b"SLOW\n")
        self.assertCountEqual(json.loads(process.communicate()[0]), [True] * 2 + [False] * 3)

    def test_a_secret_that_a_client_sends_is_removed(self):
        program = SERVE_ONE.replace("address: Text)", "address: Text, key: Secret)")
        words = self.journaled(program, **self.setting, secrets={"key": {"env": "TEST_SECRET"}})
        process = self.start("run", *words)
        self.assertEqual(read_all(self.client(f"{SECRET}\n".encode())), b"re: [secret removed]\n")
        self.assert_kept_secret(*process.communicate())

    def test_an_address_in_use_is_a_failure(self):
        with socket.create_server(("127.0.0.1", self.port)):
            code, _, err = self.command(*self.run_words(SERVE_ONE, **self.setting))
        self.assertEqual(code, 1)
        self.assertRegex(err, "action: .* in use")

    def test_an_interrupt_ends_the_wait_for_a_client(self):
        process = self.start("run", *self.journaled(SERVE_ONE, **self.setting))
        self.client(b"never ends")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), 3)

    def test_a_kill_at_any_point_answers_no_client_twice_or_wrongly(self):
        answers, is_over, turn = {}, threading.Event(), threading.Lock()

        def call_in():
            number = 0
            while not is_over.wait(0.002):
                with turn, contextlib.suppress(ConnectionError):
                    if connection := self.try_to_connect():
                        with connection:
                            asked = f"{(number := number + 1)}\n"
                            connection.sendall(asked.encode())
                            answers[asked] = read_all(connection).decode()

        def check(result):
            asked, error = result
            with turn:
                answered = {key: answer for key, answer in answers.items() if answer}
            self.assertIn(answered, [{asked: f"re: {asked}"}] + ([{}] if error else []))
            self.assertRegex(error, "^$|^action: .*not open")

        caller = threading.Thread(target=call_in, daemon=True)
        caller.start()
        self.addCleanup(is_over.set)
        self.crash_everywhere(self.journaled(SERVE_ONE, **self.setting), answers.clear, check)
