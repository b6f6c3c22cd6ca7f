"""The run config of `staalc`, and grants that the tools of MCP servers perform."""

from __future__ import annotations

import json
import signal
from typing import Any

from peers import certificates
from staalc_support import StaalcCase
from support import PATIENCE_S, SILENT_SERVER, Json

GUARDED = """
fn main(n: Int, key: Secret, pay: cap shop.pay(max: 40 USD)) -> Int {
    print("started")
    return n
}
"""

GOOD: Json = {
    "inputs": {"n": 1},
    "secrets": {"key": {"env": "TOKEN"}},
    "grants": {"pay": {"cap": "shop.pay"}},
    "adapters": {"simulated": {}},
}


def money(amount: str, currency: str = "USD") -> Json:
    return {"amount": amount, "currency": currency}


def grant(**members: Any) -> Json:
    return {"grants": {"pay": {"cap": "shop.pay"} | members}}


def script(*responses: Any) -> Json:
    return {"model": {"provider": "script", "responses": responses}}


def simulated(**members: Any) -> Json:
    return {"adapters": {"simulated": members}}


def roots(name: str) -> Json:
    return {"net": {"extra_root_certificates": ["ca.pem", name]}}


MISTAKES: list[tuple[Json, str]] = [
    ({"limit": {}}, 'limit: unknown key; did you mean "limits"?'),
    ({"entry": "mian"}, "entry: the program has no function `mian`; the nearest is `main`"),
    ({"inputs": []}, "inputs: must be an object, not a list"),
    ({"inputs": {}}, "inputs.n: is required, since main takes n: Int"),
    ({"inputs": {"n": 1.0}}, "inputs.n: "),
    ({"inputs": {"m": 1}}, 'inputs.m: main has no such parameter; the nearest is "n"'),
    ({"inputs": {"n": 1, "key": "written-down"}}, 'inputs.key: belongs in "secrets"'),
    ({"secrets": {"key": "written-down"}}, 'secrets.key: must be {"env": "VARIABLE"}'),
    ({"secrets": {"key": {"env": "NEVER_SET"}}}, "secrets.key.env: "),
    ({"secrets": {"key": {"env": "TOKEN\0"}}}, "secrets.key.env: must not be empty, or hold"),
    ({"grants": {}}, "grants.pay: is required"),
    ({"adapters": {}}, "grants.pay: nothing performs shop.pay"),
    (grant(cap="shop.buy"), 'grants.pay.cap: must be "shop.pay"'),
    (grant(uses=-1), "grants.pay.uses: must be a whole number from 0"),
    (grant(max=money("1.005")), "grants.pay.max"),
    (grant(max=money("1", "EUR")), "grants.pay.max: is in EUR, but the parameter's type"),
    (grant(max=money("1"), each=money("1", "GBP")), 'grants.pay.each: is in GBP, but "max"'),
    (grant(only=["a", "*b*"]), "grants.pay.only[1]: a pattern is not empty"),
    (grant(only=[7]), "grants.pay.only[0]: must be a string"),
    (grant(idempotency_key=True), "grants.pay.idempotency_key: is only for HTTP and"),
    (grant(needs={}), "grants.pay.needs: is only for capabilities that libraries"),
    (grant(tool=""), 'grants.pay.tool: write "SERVER.TOOL"'),
    (grant(tool="a.b"), 'grants.pay.tool: nothing performs shop.pay: mcpServers has no server "a"'),
    ({"mcpServers": {"a": {"comand": "x"}}}, "mcpServers.a.comand: unknown key"),
    ({"model": {"provider": "anthropic", "model": "m"}}, "model.api_key: is required"),
    ({"model": {"provider": "oracle"}}, 'model.provider: must be "script"'),
    (script({"output": None}, {}), "model.responses[1]: must have exactly one of"),
    (script({"error": 1}), "model.responses[0].error: must be a string"),
    (script({"output": 1, "output_tokens": -1}), "model.responses[0].output_tokens: must be"),
    (simulated(fail=[{"cap": "a.b"}]), "adapters.simulated.fail[0].when_arg: is required"),
    (simulated(world="absent/world"), "adapters.simulated.world: "),
    ({"limits": {"deadline_ms": None}}, "limits.deadline_ms: must be a whole number, not null"),
    ({"limits": {"max_depth": 2001}}, "limits.max_depth: must be a whole number from 1 to 2000"),
    ({"net": {"max_response_bytes": 2**24 + 1}}, "net.max_response_bytes: must be"),
    (roots("absent.pem"), "net.extra_root_certificates[1]: "),
    (roots("main.staal"), "net.extra_root_certificates[1]: main.staal: it holds no PEM"),
    (roots("key.pem"), "net.extra_root_certificates[1]: key.pem: it holds a private key"),
    ({"fs": {"max_read_bytes": 0}}, "fs.max_read_bytes: must be"),
]


class Mistakes(StaalcCase):
    def setUp(self) -> None:
        super().setUp()
        self.environment["TOKEN"] = "made-up-token-1"

    def test_each_names_its_path(self) -> None:
        self.write("ca.pem", certificates().root.read_bytes())
        self.write("key.pem", "-----BEGIN CERTIFICATE-----\n-----BEGIN EC PRIVATE KEY-----\n")
        config = GOOD | grant(max=money("90"), uses=0, idempotency_key=False) | roots("ca.pem")
        self.assertEqual(self.output(*self.run_words(GUARDED, **config)), "started\n1\n")
        for change, message in MISTAKES:
            with self.subTest(change):
                found = self.mistake(GUARDED, **GOOD | change)
                self.assertIn(f"staalc: config.json: {message}", found)
                self.assertNotIn("written-down", found)

    def test_a_repeated_key(self) -> None:
        words = self.run_words(GUARDED)
        self.write("config.json", '{"entry": "main", "limits": {"max_steps": 1, "max_steps": 9}}')
        self.assertIn("max_steps", self.refused(*words))

    def test_a_config_as_an_editor_saves_it(self) -> None:
        words = self.run_words("fn main(n: Int) -> Int {\r\n    return n\r\n}\r\n")
        self.write("config.json", '\ufeff{"entry": "main", // here\r\n "inputs": {"n": 4},}\r\n')
        self.assertEqual(self.output(*words), "4\n")

    def test_functions_that_cannot_be_entries(self) -> None:
        for signature, why in {
            "main(f: fn(Int) -> Int)": "no config can give its parameter f: fn(Int) -> Int",
            "main(r: Receipt)": "no config can give its parameter r: Receipt",
            "main(p: Proposed<Int>)": "no config can give its parameter p: Proposed<Int>",
            "main() -> fn(Int) -> Int": "there is no JSON for its result, fn(Int) -> Int",
            "main<T>(x: T)": "it is generic",
        }.items():
            message = self.mistake(f'fn {signature} {{\n    fail("no")\n}}\n')
            self.assertIn(f"entry: a run cannot start from `main`: {why}", message)

    def test_a_librarys_needs_name_their_paths(self) -> None:
        program = """
capability notes {
    needs disk: cap fs.write
    needs folder: Text
    action add(text: Text) -> Text {
        disk.write(folder + "/note", text)
        return "1"
    }
}
fn main(c: cap notes.add) {}"""
        disk = {"cap": "fs.write"}
        for change, message in [
            ({"folder": 1}, "folder: "),
            ({"foldr": ""}, 'foldr: unknown key; did you mean "folder"?'),
            ({"disk": {"cap": "fs.read"}}, 'disk.cap: must be "fs.write"'),
            ({"disk": disk | {"only": ["/a/../*"]}}, "disk.only[0]: "),
            ({"disk": disk | {"each": money("1")}}, "disk.each: is only for"),
            ({"disk": disk | {"tool": "a.b"}}, "disk.tool: is only for"),
        ]:
            needs = {"disk": disk, "folder": "/notes"} | change
            found = self.mistake(program, grants={"c": {"cap": "notes.add", "needs": needs}})
            self.assertIn(f"grants.c.needs.{message}", found)
        found = self.mistake(program, grants={"c": {"cap": "notes.add"}})
        self.assertIn("grants.c.needs.disk: is required", found)

    def test_a_money_limit_without_a_currency(self) -> None:
        message = self.mistake("fn main() {\n}\n\nfn unused(pay: cap shop.pay(max: 40)) {\n}\n")
        self.assertRegex(message, r"main\.staal:4:\d+: this money limit has no currency")
        self.assertEqual(self.refused("run", "main.staal"), message)
        self.assertEqual(self.output("check", "main.staal"), "main.staal: ok\n")


class Tools(StaalcCase):
    """odd_server.py does what a call's `do` says, and otherwise gives its arguments back."""

    def words(self, fields: Json, tool: str = "shop.write", body: str = "", **members: Any) -> Any:
        declared = ", ".join(f"{name}: Text" for name in fields)
        program = f"""type Request {{ {declared} }}
fn main(request: Request @trusted, pay: cap shop.pay) -> {"Outcome" if body else "Receipt"} {{
    return {body}pay.pay(request)
}}
"""
        servers = {"shop": self.server("shop"), "idle": self.server("idle")}
        config = {"mcpServers": servers | members.pop("servers", {}), "inputs": {"request": fields}}
        return self.run_words(program, **config | grant(tool=tool, **members) | simulated())

    @staticmethod
    def reply(result: Json) -> Json:
        text = f'{{"jsonrpc": "2.0", "id": $ID, "result": {json.dumps(result)}}}'
        return {"do": "raw", "text": text}

    def test_a_tool_performs_the_action(self) -> None:
        request = self.reply({"content": [], "structuredContent": {"id": "re_7"}})
        receipt = json.loads(self.output(*self.words(request)))
        self.assertEqual(receipt, {"receipt": "re_7", "capability": "shop.pay", "method": "pay"})
        [call] = self.received("shop")
        self.assertEqual((call["params"]["name"], call["params"]["arguments"]), ("write", request))
        self.assertEqual(self.log("idle"), [])
        self.assert_gone("shop")

    def test_either_spelling_names_a_tool(self) -> None:
        servers = {"shop.eu": self.server("eu")}
        for tool in ("shop.eu.delete-all", "shop_eu.delete_all"):
            receipt = json.loads(self.output(*self.words({"to": "a"}, tool, servers=servers)))
            self.assertRegex(receipt["receipt"], "^[0-9a-f]{32}-1$")
        self.assertEqual(len(self.received("eu")), 2)
        self.assertEqual(self.log("shop"), [])

    def test_a_refused_action_is_not_sent(self) -> None:
        code, _, err = self.command(*self.words({"to": "eve"}, only=["ada"]))
        self.assertEqual((code, self.received("shop")), (1, []))
        self.assertRegex(err, "^staalc: run failed: capability: ")

    def test_a_tools_error_is_an_action_failure(self) -> None:
        request = self.reply({"isError": True, "content": [{"type": "text", "text": "declined"}]})
        outcome = json.loads(self.output(*self.words(request, body="try ")))
        self.assertRegex(outcome["error"], "^action: .*declined")

    def test_a_lost_answer_stops_the_run(self) -> None:
        code, out, err = self.command(*self.words({"do": "die"}, body="try "), "--log", "run.log")
        self.assertEqual((code, out, len(self.received("shop"))), (3, "", 1))
        self.assertRegex(err, "^staalc: run stopped: in_doubt: ")
        events = [json.loads(line) for line in (self.folder / "run.log").read_text().splitlines()]
        self.assertEqual([event["event"] for event in events[-2:]], ["in_doubt", "run_end"])

    def test_a_tool_that_cannot_be_had(self) -> None:
        servers = {"broken": self.server("broken", quit="no licence")}
        for tool, why in {
            "shp.write": 'mcpServers has no server "shp"; the nearest is "shop"',
            "shop.wirte": 'shop has no tool "wirte"; the nearest is "write"',
            "broken.write": "no licence",
        }.items():
            message = self.refused(*self.words({"to": "a"}, tool, servers=servers))
            self.assertIn("config.json: grants.pay.tool: nothing performs shop.pay: ", message)
            self.assertIn(why, message)
        self.assertEqual(self.received("shop"), [])

    def test_an_interrupt_while_a_server_starts(self) -> None:
        process = self.start(*self.words({"to": "a"}, servers={"shop": SILENT_SERVER}))
        self.wait_until((self.folder / "silent.input").exists)
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=PATIENCE_S)
        self.assertEqual(process.returncode, 1)
        self.assertRegex(err, "^staalc: run failed: cancelled: .* starting")

    def test_a_second_interrupt_gives_up_on_an_action_in_flight(self) -> None:
        process = self.start(*self.words({"do": "hold"}))
        self.wait_until(lambda: self.received("shop"))
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGTERM)
        _, err = process.communicate(timeout=PATIENCE_S)
        self.assertEqual(process.returncode, 3)
        self.assertRegex(err, "^staalc: run stopped: in_doubt: ")
        self.assert_gone("shop")
