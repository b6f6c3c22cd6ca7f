"""`runlet mcp`, as a client sees it on the wire."""

from __future__ import annotations

import json
import re
import signal
import sys
import time
from pathlib import Path
from typing import Any

from support import READ, SILENT_SERVER, CommandCase, Json, tool

FIXTURE_SERVER = Path(__file__).resolve().parents[1] / "conformance/fixture_server.py"


def texts(result: Json) -> list[str]:
    return [block["text"] for block in result["content"]]


def status(result: Json) -> str:
    return str(result["_meta"]["sluice/run"]["status"])


def record(optional: str = "", **properties: Json | str) -> Json:
    schemas = {k: {"type": v} if isinstance(v, str) else v for k, v in properties.items()}
    required = [key for key in properties if key != optional]
    return {"type": "object", "properties": schemas, "required": required}


class GatewayCase(CommandCase):
    def serve(self, **settings: Any) -> None:
        self.gateway = self.start("mcp", *self.config(**settings))
        self.last_id = 0

    def send_line(self, line: str) -> None:
        print(line, file=self.gateway.stdin, flush=True)

    def send(self, **message: Any) -> None:
        self.send_line(json.dumps({"jsonrpc": "2.0"} | message))

    def receive(self) -> Any:
        assert self.gateway.stdout
        return json.loads(self.gateway.stdout.readline())

    def ask(self, method: str, **params: Any) -> Json:
        """The whole reply, which must be the next message."""
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        reply: Json = self.receive()
        self.assertEqual(reply["id"], self.last_id)
        return reply

    def call(self, name: str, **arguments: Any) -> Json:
        return dict(self.ask("tools/call", name=name, arguments=arguments)["result"])

    def begin(self, request_id: str, program: str) -> None:
        params = {"name": "compose", "arguments": {"program": program}}
        self.send(id=request_id, method="tools/call", params=params)

    def value(self, program: str, **arguments: Any) -> Any:
        result = self.call("compose", program=program, **arguments)
        self.assertEqual((status(result), result.get("isError")), ("done", None), result)
        return json.loads(texts(result)[0])

    def complaint(self, program: Any, expected_status: str, **arguments: Any) -> str:
        result = self.call("compose", program=program, **arguments)
        self.assertEqual((status(result), result.get("isError")), (expected_status, True), result)
        return texts(result)[0]

    def finish(self) -> list[Json]:
        """Ends the input, and gives the messages that still came."""
        assert self.gateway.stdin and self.gateway.stdout and self.gateway.stderr
        self.gateway.stdin.close()
        rest = [json.loads(line) for line in self.gateway.stdout]
        err = self.gateway.stderr.read()
        self.assertEqual(self.gateway.wait(), 0, err)
        return rest


class Protocol(GatewayCase):
    def test_the_handshake_waits_for_no_server(self) -> None:
        self.serve(mcpServers={"silent": SILENT_SERVER})
        known = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
        for asked, answered in [*zip(known, known), ("1999-01-01", known[-1])]:
            result = self.ask("initialize", protocolVersion=asked)["result"]
            self.assertEqual(result["protocolVersion"], answered)
        self.send(method="notifications/initialized")
        self.assertEqual(self.ask("ping")["result"], {})
        names = [entry["name"] for entry in self.ask("tools/list")["result"]["tools"]]
        self.assertEqual(names, ["compose", "find_tools"])
        self.assertEqual(self.finish(), [])

    def test_it_goes_on_after_malformed_input(self) -> None:
        self.serve()
        call = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":%s}'
        lines = {
            "{nope": -32700,
            "[" * 100_000: -32700,
            "7": -32600,
            '{"jsonrpc":"2.0","id":null,"method":"ping"}': -32600,
            '{"jsonrpc":"2.0","id":1,"method":"server/discover"}': -32601,
            '{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"cursor":"x"}}': -32602,
            call % "[]": -32602,
            call % "{}": -32602,
            call % '{"name":"other"}': -32602,
            call % '{"name":"compose","arguments":"return 1"}': -32602,
        }
        for line, code in lines.items():
            self.send_line(line)
            self.assertEqual(self.receive()["error"]["code"], code, line[:80])
        self.send(method="notifications/cancelled", params={"requestId": [1]})
        self.assertEqual(self.value("return 1"), 1)
        self.assertEqual(self.finish(), [])

    def test_at_the_end_of_input_it_answers_and_stops_its_servers(self) -> None:
        self.serve(mcpServers={"a": self.server("a")})
        for number in range(200):
            self.begin(str(number), f"return a.read({{ n: {number} }}).arguments.n")
        replies = self.finish()
        self.assertEqual(
            {reply["id"]: texts(reply["result"]) for reply in replies},
            {str(number): [str(number)] for number in range(200)},
        )
        run_ids = {reply["result"]["_meta"]["sluice/run"]["id"] for reply in replies}
        self.assertEqual(len(run_ids), 200)
        self.assert_gone("a")

    def test_a_cancelled_request_gets_no_answer(self) -> None:
        self.serve(mcpServers={"a": self.server("a"), "silent": SILENT_SERVER})
        self.begin("held", 'return a.read({ do: "hold" })')
        self.begin("waiting", "return silent.read()")
        self.send(id="looking", method="tools/call", params={"name": "find_tools"})
        self.send(method="notifications/cancelled", params={"requestId": "looking"})
        self.wait_until(lambda: self.received("a"))
        for request_id in ("held", "waiting"):
            self.send(method="notifications/cancelled", params={"requestId": request_id})
        self.wait_until(lambda: self.received("a", "notifications/cancelled"))
        self.assertEqual(self.finish(), [])

    def test_a_signal_cancels_what_is_running(self) -> None:
        self.serve(mcpServers={"a": self.server("a")})
        self.begin("held", 'return a.read({ do: "hold" })')
        self.wait_until(lambda: self.received("a"))
        self.gateway.send_signal(signal.SIGTERM)
        self.assertIn("RL6110", texts(self.receive()["result"])[0])
        self.assertEqual(self.gateway.wait(), 0)
        self.assert_gone("a")

    def test_a_misspelt_rule_ends_it_before_any_call(self) -> None:
        config = self.config(mcpServers={"a": self.server("a")}, tools={"a.wirte": {"deny": True}})
        self.gateway = self.start("mcp", *config)
        self.begin("early", "return a.write()")
        self.assertEqual(self.gateway.wait(), 2)
        self.assertIn("a.wirte", self.gateway.communicate()[1])
        self.assertEqual(self.received("a"), [])


class Compose(GatewayCase):
    def test_no_request_holds_up_another(self) -> None:
        dead = self.server("dead", quit="no licence")
        servers = {"a": self.server("a"), "dead": dead, "silent": SILENT_SERVER}
        self.serve(mcpServers=servers, limits={"max_steps": 10**15})
        self.begin("slow", "return silent.read()")
        spin = "fold a = 0 for i in xs { return fold b = a for j in xs { return b + j % 7 } }"
        self.begin("busy", f"xs = list.range(0, 1000000)\nreturn {spin}")
        self.assertIn("no licence", self.complaint("return dead.read()", "invalid"))
        self.begin("held", 'return a.read({ do: "hold" })')
        self.wait_until(lambda: self.received("a"))
        self.begin("releasing", 'return a.read({ do: "release" })')
        self.assertEqual({self.receive()["id"], self.receive()["id"]}, {"held", "releasing"})

    def test_inputs_and_now(self) -> None:
        self.serve(inputs={"user": "ada", "team": "x"})
        program = "return [user, team, id]"
        self.assertEqual(self.value(program, inputs={"team": 1, "id": 2**62}), ["ada", 1, 2**62])
        self.assertIn("RL2101", self.complaint(program, "invalid"))
        before = time.time_ns() // 10**6
        self.assertTrue(before <= self.value("return now", inputs=None) <= time.time_ns() // 10**6)
        self.assertEqual(self.value("now = 5\nreturn now"), 5)
        self.assertEqual(self.value("return now", inputs={"now": 6}), 6)
        self.finish()

    def test_wrong_arguments_are_for_the_model_to_fix(self) -> None:
        self.serve()
        self.assertIn("program: must be a string", self.complaint(1, "invalid"))
        self.assertIn('mean "inputs"', self.complaint("return 1", "invalid", input={}))
        self.assertIn("program: is required", texts(self.call("compose"))[0])
        self.assertTrue(self.call("find_tools", query=1)["isError"])
        self.finish()

    def test_repairs_and_writes_follow_the_result(self) -> None:
        self.serve(mcpServers={"a": self.server("a")})
        self.assertEqual(texts(self.call("compose", program="return a.read().tool")), ['"read"'])
        program = "return for n in [1, 2] { a.write({ n }).arguments.n }"
        result, notes = texts(self.call("compose", program=program))
        self.assertEqual(result, "[1,2]")
        self.assertRegex(notes, r"(?s)warning\[RL1017\].*Writes sent: 2")
        self.finish()

    def test_failures_say_what_to_fix_and_what_was_done(self) -> None:
        self.serve(mcpServers={"a": self.server("a")})
        text = self.complaint("return a.wirte()", "invalid")
        self.assertRegex(text, r"(?s)a\.write.*return a\.wirte\(\)\n.*\^.*Nothing ran")
        text = self.complaint("return a.write().absent", "failed")
        self.assertRegex(text, r"(?s)RL5206.*Writes sent: 1, to a\.write\.\n  succeeded: a\.write")
        text = self.complaint('return a.write({ do: "die" })', "stopped")
        self.assertRegex(text, r'(?s)outcome unknown.*a\.write\(\{"do":"die"\}\)')
        self.assertEqual(self.value("return a.read().tool"), "read")
        self.finish()

    def test_a_failure_lists_the_first_writes_and_counts_the_rest(self) -> None:
        self.serve(mcpServers={"a": self.server("a")})
        refusal = '{"jsonrpc":"2.0","id":$ID,"result":{"isError":true}}'
        program = """
            first = boundary { return a.bare({ do: "raw", text: refusal }) } catch err { return 0 }
            rest = after first {
                return for path in list.range(0, 12) { return a.bare({ content, path }) }
            }
            return rest[11].absent"""
        text = self.complaint(program, "failed", inputs={"refusal": refusal, "content": "é" * 9999})
        lines = text.splitlines()[-13:]
        self.assertEqual(lines[0], "Writes sent: 13, to a.bare.")
        self.assertRegex(lines[1], r'^  failed: a\.bare\(\{"do":"raw",')
        self.assertRegex(lines[10], r'^  succeeded: a\.bare\(\{"content":"é{9,99}…,"path":8\}\)$')
        self.assertEqual(lines[11], "  … and 3 more, of which 3 succeeded")
        self.assertRegex(lines[12], "^None was undone")
        self.finish()

    def test_a_write_that_never_left_is_not_reported_as_sent(self) -> None:
        self.serve(mcpServers={"a": self.server("a")})
        deep = "fold acc = [] for n in list.range(0, 300) { return [acc] }"
        for program in (
            'return after a.read({ do: "leave" }) { return a.write() }',
            f"deep = {deep}\nreturn a.write({{ deep }})",
        ):
            self.assertNotIn("Writes sent", self.complaint(program, "failed"))
        self.finish()

    def test_its_own_defaults(self) -> None:
        self.serve(mcpServers={"a": self.server("a")}, retry={"base_ms": 0})
        hoard = "return list.length(list.range(0, 30000000))"
        self.assertIn("max_memory_bytes", self.complaint(hoard, "failed"))
        reply = '{"jsonrpc":"2.0","id":$ID,"result":{"isError":true,"content":[]}}'
        self.complaint('return a.read({ do: "raw", text })', "failed", inputs={"text": reply})
        self.assertEqual(len(self.received("a")), 3)
        self.finish()

    def test_a_long_result_is_cut_by_characters(self) -> None:
        self.serve()
        self.assertEqual(self.value("return s", inputs={"s": "é" * 49_998}), "é" * 49_998)
        (text,) = texts(self.call("compose", program="return s", inputs={"s": "é" * 60_000}))
        kept, mark = text.split("\n")
        self.assertEqual(kept, '"' + "é" * 49_999)
        self.assertIn("CUT: these are the first 50000 of 60002 characters", mark)
        self.finish()

    def test_toon(self) -> None:
        self.serve(result_format="toon")
        self.assertEqual(texts(self.call("compose", program="return { a: [1, 2] }")), ["a[2]: 1,2"])


class Teaching(GatewayCase):
    def shop(self) -> Json:
        order = record("note", id="integer", total="integer", paid="boolean", note="string")
        first = [
            {"id": 1, "total": 500, "paid": False, "note": "call"},
            {"id": 2, "total": 5, "paid": False},
        ]
        second = [{"id": 3, "total": 100, "paid": False}]
        pages = {
            "by": "cursor",
            "cases": {"p2": {"value": {"orders": second}}},
            "default": {"value": {"orders": first, "next": "p2"}},
        }
        bounce = {"error": {"code": "BOUNCED", "message": "no address"}}
        tools = {
            "shop.list_orders": {
                "input": record("cursor", cursor="string"),
                "output": record("next", orders={"type": "array", "items": order}, next="string"),
                "replies": pages,
            },
            "shop.remind": {
                "effect": "unsafe",
                "input": record(id="integer", text="string"),
                "output": record(receipt="string"),
                "replies": {"by": "id", "cases": {"1": {"value": {"receipt": "r1"}}, "3": bounce}},
            },
        }
        arguments = ["-S", str(FIXTURE_SERVER), self.write("tools.json", tools), "shop", "shop.log"]
        return {"command": sys.executable, "args": arguments}

    def test_the_example_in_the_description_runs(self) -> None:
        others = {f"server_{number}": {"url": "https://example.invalid"} for number in range(99)}
        self.serve(mcpServers={"shop": self.shop()} | others)
        description = self.ask("tools/list")["result"]["tools"][0]["description"]
        self.assertLessEqual(len(description), 2048)
        self.assertIn("Servers: server_0", description)
        result, notes = texts(self.call("compose", program=description.split("```")[1]))
        expected = [{"id": 1, "receipt": "r1"}, {"id": 3, "error": "no address"}]
        self.assertEqual(json.loads(result), expected)
        self.assertNotIn("warning", notes)
        self.finish()

    def test_the_idioms_of_the_primer_run(self) -> None:
        self.serve()
        (primer,) = texts(self.call("find_tools"))
        self.assertIn("list.sort_by(", primer)
        idioms = {
            "Map and filter": ({"xs": [1, -1, 2]}, [2, 4]),
            "Sum": ({"xs": [1, 2]}, 3),
            "Flatten": ({"lists": [[1], [2]]}, [1, 2]),
            "Group": ({"xs": [{"k": "a"}, {"k": "a"}]}, {"a": [{"k": "a"}, {"k": "a"}]}),
        }
        for name, (inputs, expected) in idioms.items():
            (code,) = re.findall(rf"{name}: (.*? }})\.\s", primer)
            self.assertEqual(self.value(f"return {code}", inputs=inputs), expected)
        self.finish()

    def test_find_tools_ranks_and_stays_small(self) -> None:
        filler = [tool(f"get_item_{n}", READ, description="Gets items. " * 99) for n in range(999)]
        schema = record(at={"type": "string", "description": "A date, as YYYY-MM-DD"})
        wanted = tool("createCalendarEntries", inputSchema=schema, description="Books an item.")
        self.serve(mcpServers={"big": self.server("big", [*filler, wanted])}, inputs={"me": "ada"})
        self.value("return big.get_item_0()")

        def find(**arguments: str) -> str:
            (text,) = texts(self.call("find_tools", **arguments))
            self.assertLess(len(text), 12_000)
            return text

        self.assertRegex(find(), r"(?s)# Runlet.*big\.\* \(1000\): .* more\ninput me: String")
        best = find(query="item for my calendar entry")
        self.assertRegex(best, r"(?s)\Abig\.createCalendarEntries\(.*YYYY-MM-DD.*\[write\] Books")
        self.assertTrue(find(query="big.get_item_77").startswith("big.get_item_77("))
        self.assertTrue(find(query="sort by").startswith("list.sort_by("))
        self.assertTrue(find(query="zzz").startswith("Nothing matches"))
        self.finish()

    def test_find_tools_waits_for_servers_and_names_the_dead(self) -> None:
        self.serve(mcpServers={"a": self.server("a"), "dead": self.server("dead", quit="no key")})
        self.assertRegex(texts(self.call("find_tools"))[0], r"(?s)a\.delete_all\n.*dead.*no key")
        self.finish()
