"""net.http, against servers on loopback."""

import base64
import json
import signal
import socket
import subprocess
import threading
import time

from peers import HangUp, HttpPeer, TcpPeer, certificates, free_port, read_all, relay, response
from world_support import SECRET, WorldCase, grant, trying

GET = trying("net.http.get", "url: Text", "c.get(url)")
POST = trying("net.http.post", "url: Text, body: Text", "c.post(url, body)")
TWO_POSTS = """
fn main(c: cap net.http.post, url: Text) -> Text {
    let first = c.post(url, "first")
    let line = read_line()
    let second = c.post(url, "second")
    return first.body + second.body
}"""
OK = {"status": 200, "body": "ok", "complete": True}
INCOMPLETE = {"status": 200, "body": "", "complete": False}


class HttpCase(WorldCase):
    def peer(self, *arguments, **options):
        return self.enterContext(HttpPeer(*arguments, **options))

    def get(self, origin, path="/", **config):
        grants = {"c": grant("net.http.get", f"{origin}/*")}
        return self.attempt(GET, **({"grants": grants} | config), inputs={"url": origin + path})

    def post(self, origin, body="data", **config):
        grants = {"c": grant("net.http.post", f"{origin}/*")}
        return self.attempt(POST, grants=grants, inputs={"url": origin, "body": body}, **config)

    def two_posts(self, peer, **members):
        grants = {"c": grant("net.http.post", f"{peer.url}/*", **members)}
        return self.journaled(TWO_POSTS, grants=grants, inputs={"url": peer.url})


class Requests(HttpCase):
    def test_the_request_line_is_the_canonical_target(self):
        peer = self.peer()
        self.assertEqual(self.get(peer.url, "/a/%2e%2E/b%7e%c3%a9/é/{x}?q=%2f[]%41#part"), OK)
        self.assertEqual(peer.requests[0].path, "/b~%C3%A9/%C3%A9/%7Bx%7D?q=%2F[]A")

    def test_a_large_body_goes_whole_as_text_and_waits_for_no_go_ahead(self):
        peer, body = self.peer(lambda request: response(request.body)), "é\0" * 700_000
        self.assertEqual(self.post(peer.url, body)["body"], body)
        self.assertEqual(peer.requests[0].headers["content-type"], "text/plain;charset=UTF-8")
        self.assertNotIn("expect", peer.requests[0].headers)

    def test_nothing_of_one_request_is_left_in_the_next(self):
        peer = self.peer(lambda request: response("ok", Set_Cookie="a=b"))
        program = """
fn main(put: cap net.http.put, get: cap net.http.get, drop: cap net.http.delete, url: Text) {
    put.put(url, "body", [header("content-TYPE", "a/b"), header("X-Empty", " ")])
    get.get(url)
    put.put(url, "")
    drop.delete(url)
}"""
        methods = {"put": "put", "get": "get", "drop": "delete"}
        grants = {name: grant(f"net.http.{m}", f"{peer.url}/*") for name, m in methods.items()}
        self.run_with(program, grants=grants, inputs={"url": peer.url})
        usual = {"host", "user-agent", "accept"}
        seen = [
            (each.method, each.body, {k: v for k, v in each.headers.items() if k not in usual})
            for each in peer.requests
        ]
        expected = [
            ("PUT", b"body", {"content-type": "a/b", "x-empty": "", "content-length": "4"}),
            ("GET", b"", {}),
            ("PUT", b"", {"content-type": "text/plain;charset=UTF-8", "content-length": "0"}),
            ("DELETE", b"", {}),
        ]
        self.assertEqual(seen, expected)
        self.assertEqual(peer.settle(), 1)

    def test_a_status_is_an_answer_whatever_follows_it(self):
        answers = [
            (HangUp(response("whole")[:-2]), INCOMPLETE),
            (response(b"\xff"), INCOMPLETE),
            (HangUp(b"HTTP/1.1 200 X\r\nContent-Ty"), INCOMPLETE),
            (HangUp(b"HTTP/1.1 103 X\r\n\r\nHTTP/1.1 200 X\r\nA: b\r\n"), INCOMPLETE),
            (
                HangUp(b"HTTP/1.1 200 X\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n"),
                INCOMPLETE,
            ),
            (b"HTTP/1.1 200 X\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n", OK),
            (HangUp(b"HTTP/1.0 200 X\r\n\r\nok"), OK),
            (b"HTTP/1.1 103 X\r\n\r\n" + response("ok"), OK),
            (response("ok", 401, WWW_Authenticate="Basic"), OK | {"status": 401}),
            (response("ok", 417), OK | {"status": 417}),
        ]
        for answer, expected in answers:
            with self.subTest(answer):
                peer = self.peer(lambda request: answer)
                self.assertEqual(self.post(peer.url), expected)
                self.assertEqual(len(peer.requests), 1)

    def test_without_a_status_a_get_fails_and_a_post_is_in_doubt(self):
        for answer in b"", HangUp(b"HTTP/1.1 100 X\r\n\r\n"), HangUp(b"no HTTP at all\n"):
            with self.subTest(answer):
                peer, net = self.peer(lambda request: answer), {"timeout_ms": 200}
                self.assertRegex(self.get(peer.url, net=net), "^action: net.http.get http")
                grants = {"c": grant("net.http.post", f"{peer.url}/*")}
                inputs = {"url": peer.url, "body": ""}
                self.stop(*self.run_words(POST, grants=grants, inputs=inputs, net=net))

    def test_a_connection_that_is_never_made_has_sent_nothing(self):
        self.assertRegex(self.post(f"http://127.0.0.1:{free_port()}"), "^action: not sent: ")
        self.assertRegex(self.get(self.peer().url, "/" + "a" * 2**20), "^action: not sent: ")
        silent = self.enterContext(TcpPeer(read_all))
        error = self.post(f"https://{silent.address}", net={"connect_timeout_ms": 100})
        self.assertRegex(error, "^action: not sent: ")

    def test_a_secret_is_sent_and_shown_nowhere(self):
        peer = self.peer(lambda request: response(request.headers["authorization"]))
        program = """
fn main(c: cap net.http.post, url: Text, key: Secret) -> Text {
    let login = header("Authorization", fill_secret("Bearer {secret}", key))
    return c.post(url, key, [login]).body
}"""
        words = self.journaled(
            program,
            grants={"c": grant("net.http.post", f"{peer.url}/*")},
            inputs={"url": peer.url},
            secrets={"key": {"env": "TEST_SECRET"}},
        )
        self.assertEqual(self.output("run", *words), '"Bearer [secret removed]"\n')
        self.assertEqual(peer.requests[0].body, SECRET.encode())
        self.assert_kept_secret()
        peer.answer = lambda request: HangUp()
        (self.folder / "journal").unlink()
        self.assert_kept_secret(self.stop("run", *words))

    def test_an_interrupt_waits_for_the_answer_to_a_post(self):
        may_answer = threading.Event()
        peer = self.peer(lambda request: may_answer.wait() and response(request.body))
        words = self.two_posts(peer)
        process = self.start("run", *words)
        self.wait_until(lambda: peer.requests)
        process.send_signal(signal.SIGTERM)
        with self.assertRaises(subprocess.TimeoutExpired):
            process.wait(0.1)
        may_answer.set()
        self.assertEqual(process.wait(), 3)
        self.assertEqual(self.output("resume", *words), '"firstsecond"\n')
        self.assertEqual(len(peer.requests), 2)


class KeptConnections(HttpCase):
    def hanging_up(self):
        return self.peer(lambda request: HangUp() if request.number else response(request.body))

    def test_a_post_that_is_read_and_hung_up_on_arrives_once(self):
        peer = self.hanging_up()
        words = self.two_posts(peer)
        self.assertIn("--status", self.stop("run", *words))
        self.stop("resume", *words)
        self.assertEqual(peer.settle(), 1)
        self.assertEqual([request.body for request in peer.requests], [b"first", b"second"])

    def test_a_get_is_sent_again(self):
        peer = self.hanging_up()
        program = """
fn main(c: cap net.http.get, url: Text) -> Int { return c.get(url).status + c.get(url).status }"""
        grants = {"c": grant("net.http.get", f"{peer.url}/*")}
        self.assertEqual(self.run_with(program, grants=grants, inputs={"url": peer.url}), 400)
        self.assertEqual([request.number for request in peer.requests], [0, 1, 0])

    def test_a_post_takes_no_connection_that_its_server_may_be_closing(self):
        peer = self.hanging_up()
        process = self.start("run", *self.two_posts(peer))
        self.wait_until(lambda: '"j":"result"' in self.text_of("journal"))
        time.sleep(0.6)
        self.assertEqual(process.communicate("\n"), ('"firstsecond"\n', ""))


class PrivateAddresses(HttpCase):
    def test_only_a_pattern_that_names_the_host_reaches_one(self):
        peer = self.peer()
        by_name, anywhere = f"http://localhost:{peer.port}", {"c": grant("net.http.get")}
        self.assertRegex(self.get(peer.url, grants=anywhere), "^capability: .* private address")
        error = self.get(by_name, grants=anywhere)
        self.assertRegex(error, "^capability: not sent: private address")
        self.assertEqual(peer.settle(), 0)
        self.assertEqual(self.get(by_name), OK)

    def test_another_grants_connection_is_no_way_in(self):
        peer = self.peer()
        program = """
fn main(near: cap net.http.get, far: cap net.http.get, url: Text) -> Text {
    near.get(url)
    let made = try far.get(url)
    return made.error
}"""
        url = f"http://localhost:{peer.port}/"
        grants = {"near": grant("net.http.get", url), "far": grant("net.http.get")}
        error = self.run_with(program, grants=grants, inputs={"url": url})
        self.assertRegex(error, "^capability: not sent: private address")
        self.assertEqual(len(peer.requests), 1)


class Tls(HttpCase):
    def test_a_bad_certificate_is_refused_before_any_data(self):
        for flaw, identity in certificates().bad.items():
            with self.subTest(flaw):
                received = []
                peer = self.enterContext(TcpPeer(lambda c: received.append(c.recv(1)), identity))
                error = self.post(f"https://{peer.address}", net=certificates().trusting)
                self.assertRegex(error, "^action: not sent: .*certificate")
                self.assertEqual((peer.settle(), b"".join(received)), (1, b""))

    def test_extra_roots_are_trusted_beside_the_systems(self):
        peer = self.peer(tls=certificates().good)
        self.assertRegex(self.get(peer.url), "^action: not sent: .*certificate")
        self.assertEqual(self.get(peer.url, net=certificates().trusting), OK)
        self.write("system/root.pem", certificates().root.read_bytes())
        subprocess.run(["openssl", "rehash", self.folder / "system"], check=True)
        self.environment["SSL_CERT_DIR"] = str(self.folder / "system")
        other = [str(certificates().bad["self-signed"].certificate)]
        self.assertEqual(self.get(peer.url, net={"extra_root_certificates": other}), OK)

    def test_a_file_of_roots_may_be_saved_in_any_usual_way(self):
        peer, pem = self.peer(tls=certificates().good), certificates().root.read_bytes()
        other = str(certificates().bad["self-signed"].certificate)
        for text in b"\xef\xbb\xbf" + pem, pem.replace(b"\n", b"\r\n"), b"Our root\n" + pem.strip():
            roots = [self.write("our root é.pem", text), other]
            self.assertEqual(self.get(peer.url, net={"extra_root_certificates": roots}), OK)
        damaged = {"extra_root_certificates": [self.write("cut.pem", pem[:90] + pem[200:])]}
        self.assertRegex(self.mistake("fn main() {}", net=damaged), "cut.pem: .* is damaged")


class Proxies(HttpCase):
    def setUp(self):
        super().setUp()
        self.service, self.asked = self.peer(tls=certificates().good), []
        self.proxy = self.enterContext(TcpPeer(self.tunnel))
        for name in "https_proxy", "no_proxy", "NO_PROXY":
            self.environment.pop(name, None)
        for name in "HTTPS_PROXY", "http_proxy", "ALL_PROXY":
            self.environment[name] = f"http://user:{SECRET}@{self.proxy.address}"
        self.net = certificates().trusting | {"proxy": "environment"}

    def tunnel(self, client):
        """To the one service, whatever is asked for."""
        if asked := client.recv(65536):
            self.asked.append(asked.decode())
            with socket.create_connection(("127.0.0.1", self.service.port)) as service:
                client.sendall(b"HTTP/1.1 200 X\r\n\r\n")
                relay(client, service)

    def test_the_environments_proxy_carries_https_if_the_config_says_so(self):
        anywhere = {"c": grant("net.http.get")}
        self.assertEqual(self.get("https://service.test", "/a", net=self.net, grants=anywhere), OK)
        self.assertRegex(self.asked[0], "^CONNECT service.test:443 ")
        self.assertIn(base64.b64encode(f"user:{SECRET}".encode()).decode(), self.asked[0])
        self.assertEqual(self.service.requests[0].path, "/a")
        self.assertNotIn("proxy-authorization", self.service.requests[0].headers)

    def test_this_machine_is_reached_directly(self):
        for net in certificates().trusting, self.net:
            self.assertEqual(self.get(self.service.url, net=net), OK)
            self.assertEqual(self.get(self.peer().url, net=net), OK)
        self.assertEqual(self.asked, [])

    def test_a_proxy_that_fails_has_sent_nothing_and_keeps_its_password(self):
        self.proxy.serve = lambda client: client.recv(65536) and client.sendall(response("", 407))
        for proxy in self.environment["HTTPS_PROXY"], f"odd://user:{SECRET}@{self.proxy.address}":
            self.environment["HTTPS_PROXY"] = proxy
            error = self.post("https://service.test", net=self.net)
            self.assertRegex(error, "^action: not sent: ")
            self.assert_kept_secret(error)


class Crashes(HttpCase):
    def setUp(self):
        super().setUp()
        self.service = self.peer(lambda request: response(request.body))

    def crash(self, check, verdict=None, **members):
        def check_both(result):
            self.assertEqual(result, "firstsecond")
            check(self.service.requests)

        words = self.two_posts(self.service, **members)
        reset, settle = self.service.requests.clear, self.service.settle
        self.crash_everywhere(words, reset, check_both, settle, verdict)

    def test_a_post_is_never_sent_twice(self):
        def verdict(operation):
            body = "first" if operation == 1 else "second"
            came = any(request.body == body.encode() for request in self.service.requests)
            return ["--status", "200", "--body", body] if came else ["--retry"]

        self.crash(
            lambda requests: self.assertEqual([r.body for r in requests], [b"first", b"second"]),
            verdict,
        )

    def test_a_keyed_post_is_repeated_only_with_its_key(self):
        def check(requests):
            run = json.loads(self.text_of("journal").partition("\n")[0])["run_id"]
            seen = {(request.body, request.headers["idempotency-key"]) for request in requests}
            self.assertEqual(seen, {(b"first", f"{run}-1"), (b"second", f"{run}-3")})

        self.crash(check, idempotency_key=True)

    def test_a_get_is_repeated_only_until_it_is_recorded(self):
        self.service.answer = lambda request: response(str(len(self.service.requests)))
        program = "fn main(c: cap net.http.get, url: Text) -> Text { return c.get(url).body }"
        grants = {"c": grant("net.http.get", f"{self.service.url}/*")}
        self.crash_everywhere(
            self.journaled(program, grants=grants, inputs={"url": self.service.url}),
            self.service.requests.clear,
            lambda result: self.assertEqual(int(result), len(self.service.requests)),
            self.service.settle,
        )
