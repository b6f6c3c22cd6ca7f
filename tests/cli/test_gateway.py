"""`runlet mcp`, as a client sees it on the wire."""

from __future__ import annotations

import json
import re
import signal
import sys
import time
from pathlib import Path

from gateway_support import GatewayCase, run_id, status, texts
from support import READ, SILENT_SERVER, Json, tool

FIXTURE_SERVER = Path(__file__).resolve().parents[1] / "conformance/fixture_server.py"


def record(optional: str = "", **properties: Json | str) -> Json:
    schemas = {k: {"type": v} if isinstance(v, str) else v for k, v in properties.items()}
    required = [key for key in properties if key != optional]
    return {"type": "object", "properties": schemas, "required": required}


class Protocol(GatewayCase):
    def test_the_handshake_waits_for_no_server(self) -> None:
        self.serve(mcpServers={"silent": SILENT_SERVER})
        known = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
        for asked, answered in [*zip(known, known), ("1999-01-01", known[-1])]:
            result = self.client.ask("initialize", protocolVersion=asked)["result"]
            self.assertEqual(result["protocolVersion"], answered)
        self.client.send(method="notifications/initialized")
        self.assertEqual(self.client.ask("ping")["result"], {})
        names = [entry["name"] for entry in self.client.ask("tools/list")["result"]["tools"]]
        self.assertEqual(names, ["compose", "find_tools", "get_run"])
        self.assertEqual(self.client.finish(), [])

    def test_it_goes_on_after_malformed_input(self) -> None:
        self.serve()
        call = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":%s}'
        lines = {
            "{nope": -32700,
            "[" * 100_000: -32700,
            "7": -32600,
            call % json.dumps({"name": "compose", "padding": "x" * 2**26}): -32600,
            '{"jsonrpc":"2.0","id":null,"method":"ping"}': -32600,
            '{"jsonrpc":"2.0","id":1,"method":"server/discover"}': -32601,
            '{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"cursor":"x"}}': -32602,
            call % "[]": -32602,
            call % "{}": -32602,
            call % '{"name":"other"}': -32602,
            call % '{"name":"compose","arguments":"return 1"}': -32602,
        }
        for line, code in lines.items():
            self.client.send_line(line)
            self.assertEqual(self.client.receive()["error"]["code"], code, line[:80])
        self.client.send(method="notifications/cancelled", params={"requestId": [1]})
        self.assertEqual(self.client.value("return 1"), 1)
        self.assertEqual(self.client.finish(), [])

    def test_at_the_end_of_input_it_answers_and_stops_its_servers(self) -> None:
        self.serve(mcpServers={"a": self.server("a")})
        for number in range(200):
            self.client.begin(str(number), f"return a.read({{ n: {number} }}).arguments.n")
        replies = self.client.finish()
        self.assertEqual(
            {reply["id"]: texts(reply["result"]) for reply in replies},
            {str(number): [str(number)] for number in range(200)},
        )
        run_ids = {reply["result"]["_meta"]["sluice/run"]["id"] for reply in replies}
        self.assertEqual(len(run_ids), 200)
        self.assert_gone("a")

    def test_a_cancelled_request_gets_no_answer(self) -> None:
        self.serve(mcpServers={"a": self.server("a"), "silent": SILENT_SERVER})
        self.client.begin("held", 'return a.read({ do: "hold" })')
        self.client.begin("waiting", "return silent.read()")
        self.client.send(id="looking", method="tools/call", params={"name": "find_tools"})
        self.client.send(method="notifications/cancelled", params={"requestId": "looking"})
        self.wait_until(lambda: self.received("a"))
        for request_id in ("held", "waiting"):
            self.client.send(method="notifications/cancelled", params={"requestId": request_id})
        self.wait_until(lambda: self.received("a", "notifications/cancelled"))
        self.assertEqual(self.client.finish(), [])

    def test_a_signal_cancels_what_is_running(self) -> None:
        self.serve(mcpServers={"a": self.server("a")})
        self.client.begin("held", 'return a.read({ do: "hold" })')
        self.wait_until(lambda: self.received("a"))
        self.client.process.send_signal(signal.SIGTERM)
        self.assertIn("RL6110", texts(self.client.receive()["result"])[0])
        self.assertEqual(self.client.process.wait(), 0)
        self.assert_gone("a")

    def test_a_misspelt_rule_ends_it_before_any_call(self) -> None:
        config = self.config(mcpServers={"a": self.server("a")}, tools={"a.wirte": {"deny": True}})
        self.client = self.connect(*config)
        self.client.begin("early", "return a.write()")
        self.assertEqual(self.client.process.wait(), 2)
        self.assertIn("a.wirte", self.client.process.communicate()[1])
        self.assertEqual(self.received("a"), [])


class Compose(GatewayCase):
    def test_no_request_holds_up_another(self) -> None:
        dead = self.server("dead", quit="no licence")
        servers = {"a": self.server("a"), "dead": dead, "silent": SILENT_SERVER}
        self.serve(mcpServers=servers, limits={"max_steps": 10**15})
        self.client.begin("slow", "return silent.read()")
        spin = "fold a = 0 for i in xs { return fold b = a for j in xs { return b + j % 7 } }"
        self.client.begin("busy", f"xs = list.range(0, 1000000)\nreturn {spin}")
        self.assertIn("no licence", self.client.complaint("return dead.read()", "invalid"))
        self.client.begin("held", 'return a.read({ do: "hold" })')
        self.wait_until(lambda: self.received("a"))
        self.client.begin("releasing", 'return a.read({ do: "release" })')
        self.assertEqual(
            {self.client.receive()["id"], self.client.receive()["id"]}, {"held", "releasing"}
        )

    def test_inputs_and_now(self) -> None:
        self.serve(inputs={"user": "ada", "team": "x"})
        program = "return [user, team, id]"
        self.assertEqual(
            self.client.value(program, inputs={"team": 1, "id": 2**62}), ["ada", 1, 2**62]
        )
        self.assertIn("RL2101", self.client.complaint(program, "invalid"))
        before = time.time_ns() // 10**6
        self.assertTrue(
            before <= self.client.value("return now", inputs=None) <= time.time_ns() // 10**6
        )
        self.assertEqual(self.client.value("now = 5\nreturn now"), 5)
        self.assertEqual(self.client.value("return now", inputs={"now": 6}), 6)
        self.client.finish()

    def test_wrong_arguments_are_for_the_model_to_fix(self) -> None:
        self.serve()
        self.assertIn("program: must be a string", self.client.complaint(1, "invalid"))
        self.assertIn('mean "inputs"', self.client.complaint("return 1", "invalid", input={}))
        self.assertIn("program: is required", texts(self.client.call("compose"))[0])
        self.assertTrue(self.client.call("find_tools", query=1)["isError"])
        self.client.finish()

    def test_repairs_and_writes_follow_the_result(self) -> None:
        self.serve(mcpServers={"a": self.server("a")})
        self.assertEqual(
            texts(self.client.call("compose", program="return a.read().tool")), ['"read"']
        )
        program = "return for n in [1, 2] { a.write({ n }).arguments.n }"
        result, notes = texts(self.client.call("compose", program=program))
        self.assertEqual(result, "[1,2]")
        self.assertRegex(notes, r"(?s)warning\[RL1017\].*Writes sent: 2")
        self.client.finish()

    def test_failures_say_what_to_fix_and_what_was_done(self) -> None:
        self.serve(mcpServers={"a": self.server("a")})
        text = self.client.complaint("return a.wirte()", "invalid")
        self.assertRegex(text, r"(?s)a\.write.*return a\.wirte\(\)\n.*\^.*Nothing ran")
        text = self.client.complaint("return a.write().absent", "failed")
        self.assertRegex(text, r"(?s)RL5206.*Writes sent: 1, to a\.write\.\n  succeeded: a\.write")
        text = self.client.complaint('return a.write({ do: "die" })', "stopped")
        self.assertRegex(text, r'(?s)outcome unknown.*a\.write\(\{"do":"die"\}\)')
        self.assertEqual(self.client.value("return a.read().tool"), "read")
        self.client.finish()

    def test_a_failure_lists_the_first_writes_and_counts_the_rest(self) -> None:
        self.serve(mcpServers={"a": self.server("a")})
        refusal = '{"jsonrpc":"2.0","id":$ID,"result":{"isError":true}}'
        program = """
            first = boundary { return a.bare({ do: "raw", text: refusal }) } catch err { return 0 }
            rest = after first {
                return for path in list.range(0, 12) { return a.bare({ content, path }) }
            }
            return rest[11].absent"""
        text = self.client.complaint(
            program, "failed", inputs={"refusal": refusal, "content": "é" * 9999}
        )
        lines = text.splitlines()[-15:]
        self.assertEqual(lines[0], "Writes sent: 13, to a.bare.")
        self.assertRegex(lines[1], r'^  failed: a\.bare\(\{"do":"raw",')
        self.assertRegex(lines[10], r'^  succeeded: a\.bare\(\{"content":"é{9,99}…,"path":8\}\)$')
        self.assertEqual(lines[11], "  … and 3 more, of which 3 succeeded")
        self.assertRegex(lines[12], "^None was undone")
        self.client.finish()

    def test_a_write_that_never_left_is_not_reported_as_sent(self) -> None:
        self.serve(mcpServers={"a": self.server("a")})
        deep = "fold acc = [] for n in list.range(0, 300) { return [acc] }"
        for program in (
            'return after a.read({ do: "leave" }) { return a.write() }',
            f"deep = {deep}\nreturn a.write({{ deep }})",
        ):
            self.assertNotIn("Writes sent", self.client.complaint(program, "failed"))
        self.client.finish()

    def test_its_own_defaults(self) -> None:
        self.serve(mcpServers={"a": self.server("a")}, retry={"base_ms": 0})
        hoard = "return list.length(list.range(0, 30000000))"
        self.assertIn("max_memory_bytes", self.client.complaint(hoard, "failed"))
        reply = '{"jsonrpc":"2.0","id":$ID,"result":{"isError":true,"content":[%s]}}'
        for why, sent in ("no such order", 1), ("HTTP 503", 4), ("Rate limit exceeded", 7):
            inputs = {"text": reply % json.dumps({"type": "text", "text": why})}
            self.client.complaint('return a.read({ do: "raw", text })', "failed", inputs=inputs)
            self.assertEqual(len(self.received("a")), sent)
        self.client.finish()

    def test_a_long_result_is_cut_by_characters_and_read_in_parts(self) -> None:
        self.serve()
        self.assertEqual(self.client.value("return s", inputs={"s": "é" * 49_998}), "é" * 49_998)
        whole = {"id": 2**63 - 1, "rows": ["é" * 70_000, "x" * 40_000, {"n": 1}]}
        result = self.client.call("compose", program="return all", inputs={"all": whole})
        run, parts, other = run_id(result), [], self.serve()
        while "\n[CUT" in (text := texts(result)[0]):
            kept, mark = text.split("\n")
            parts.append(kept)
            self.assertEqual(len(kept), 50_000)
            offset = int(re.findall(rf'run: "{run}", offset: (\d+)', mark)[0])
            result = other.call("get_run", run=run, offset=offset)
        self.assertEqual(json.loads("".join(parts) + text), whole)
        self.assertEqual(texts(other.call("get_run", run=run, path="rows.2")), ['{"n":1}'])
        for wrong, why in ({"path": "rows.3"}, "no `3`"), ({"offset": 10**6}, "only 110"):
            result = other.call("get_run", run=run, **wrong)
            self.assertEqual((result["isError"], status(result)), (True, "done"))
            self.assertIn(why, texts(result)[0])
        other.finish()

    def test_media_come_back_as_blocks(self) -> None:
        self.serve()
        image = {"type": "image", "mimeType": "image/png", "data": "AAAA" * 50_000}
        file = {"type": "resource", "resource": {"uri": "file:///a", "blob": "AA=="}}
        broken = image | {"data": "not base64"}
        inputs = {"all": {"a": json.dumps(image)[:60], "b": [image, broken], "c": file}}
        result = self.client.call("compose", program="return all", inputs=inputs)
        text, *blocks = result["content"]
        self.assertEqual((blocks, "structuredContent" in result), ([image, file], False))
        mark = {"attachment": 1, "mimeType": "image/png", "type": "image"}
        self.assertEqual(json.loads(text["text"])["b"], [mark, broken])
        self.client.finish()

    def test_a_long_run_reports_progress_and_answers_in_time(self) -> None:
        self.serve(mcpServers={"a": self.server("a")}, reply_within_ms=1300)
        arguments = {"program": 'return a.read({ do: "hold" })'}
        params = {"name": "compose", "arguments": arguments, "_meta": {"progressToken": "t"}}
        self.client.send(id=0, method="tools/call", params=params)
        progress, reply = self.client.receive()["params"], self.client.receive()["result"]
        self.assertEqual((progress["progressToken"], status(reply)), ("t", "running"))
        self.assertIn(run_id(reply), texts(reply)[0])
        self.client.value('return a.read({ do: "release" })')
        self.assertEqual(self.client.outcome(run_id(reply)), {"late": True})
        self.client.finish()

    def test_programs_that_hoard_memory_take_turns(self) -> None:
        self.serve(limits={"max_memory_bytes": 2**20})
        for number in range(40):
            self.client.begin(
                str(number),
                "xs = list.range(0, 40000)\n"
                "return fold n = 0 for x in xs { return fold m = n for y in [1, 2] { m + y } }",
            )
        self.client.begin("greedy", "return list.range(0, 1000000)")
        answers = {reply["id"]: texts(reply["result"])[0] for reply in self.client.finish()}
        self.assertIn("max_memory_bytes", answers.pop("greedy"))
        self.assertEqual(list(answers.values()), ["120000"] * 40)

    def test_a_changed_list_of_tools_is_fetched_once_and_changes_no_run(self) -> None:
        self.serve(mcpServers={"a": self.server("a")})
        self.client.begin("early", 'return after a.read({ do: "hold" }) { return a.bare().tool }')
        self.wait_until(lambda: self.received("a"))
        tools = [tool("read", READ), tool("fresh", READ)]
        self.client.value('return a.read({ do: "relist", tools })', inputs={"tools": tools})
        self.wait_until(lambda: "a.fresh" in texts(self.client.call("find_tools"))[0])
        self.assertIn("RL2102", self.client.complaint("return a.bare()", "invalid"))
        self.client.begin("late", 'return a.fresh({ do: "release" })')
        answers = {reply["id"]: texts(reply["result"])[0] for reply in self.client.finish()}
        self.assertEqual(answers["early"], '"bare"')
        self.assertLessEqual(len(self.received("a", "tools/list")), 3)

    def test_toon(self) -> None:
        self.serve(result_format="toon")
        self.assertEqual(
            texts(self.client.call("compose", program="return { a: [1, 2] }")), ["a[2]: 1,2"]
        )


class WrittenOrder(GatewayCase):
    def test_only_a_write_orders_and_only_on_its_own_server(self) -> None:
        overlapping = [tool("read", READ), tool("write", {"openWorldHint": True})]
        self.serve(mcpServers={name: self.server(name, overlapping) for name in "ab"})
        for program, expected in {
            'x = a.read({ do: "add" })\ny = a.write({ do: "add" })\nreturn [y.total, x.total]': [
                2,
                1,
            ],
            '_ = a.write({ do: "add" })\nreturn a.read({ do: "add" }).total': 4,
            'for n in [1] { return a.write({ do: "add" }) }\nreturn a.read({ do: "add" }).total': 6,
            'unused = a.read({ do: "add" })\nreturn a.write({ do: "add" }).total': 7,
            'x = a.read({ do: "meet" })\ny = a.read({ do: "meet" })\nreturn [x, y]': [{}, {}],
            'return for n in [1, 2] { return a.write({ do: "meet" }) }': [{}, {}],
            'x = a.write({ do: "meet" })\ny = b.write()\nreturn x': None,
        }.items():
            with self.subTest(program):
                if expected is not None:
                    self.assertEqual(self.client.value(program), expected)
                    continue
                self.client.begin("across", program)
                self.wait_until(lambda: self.received("b"))
                self.client.begin("partner", 'return a.read({ do: "meet" })')
        self.assertEqual(len(self.client.finish()), 2)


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
        description = self.client.ask("tools/list")["result"]["tools"][0]["description"]
        self.assertLessEqual(len(description), 2048)
        self.assertIn("Servers: server_0", description)
        result, notes = texts(self.client.call("compose", program=description.split("```")[1]))
        expected = [{"id": 1, "receipt": "r1"}, {"id": 3, "error": "no address"}]
        self.assertEqual(json.loads(result), expected)
        self.assertNotIn("warning", notes)
        self.client.finish()

    def test_the_idioms_of_the_primer_run(self) -> None:
        self.serve()
        (primer,) = texts(self.client.call("find_tools"))
        self.assertIn("list.sort_by(", primer)
        idioms = {
            "Map and filter": ({"xs": [1, -1, 2]}, [2, 4]),
            "Sum": ({"xs": [1, 2]}, 3),
            "Flatten": ({"lists": [[1], [2]]}, [1, 2]),
            "Group": ({"xs": [{"k": "a"}, {"k": "a"}]}, {"a": [{"k": "a"}, {"k": "a"}]}),
        }
        for name, (inputs, expected) in idioms.items():
            (code,) = re.findall(rf"{name}: (.*? }})\.\s", primer)
            self.assertEqual(self.client.value(f"return {code}", inputs=inputs), expected)
        self.client.finish()

    def test_find_tools_ranks_and_stays_small(self) -> None:
        filler = [tool(f"get_item_{n}", READ, description="Gets items. " * 99) for n in range(999)]
        schema = record(at={"type": "string", "description": "A date, as YYYY-MM-DD"})
        wanted = tool("createCalendarEntries", inputSchema=schema, description="Books an item.")
        self.serve(mcpServers={"big": self.server("big", [*filler, wanted])}, inputs={"me": "ada"})
        self.client.value("return big.get_item_0()")

        def find(**arguments: str) -> str:
            (text,) = texts(self.client.call("find_tools", **arguments))
            self.assertLess(len(text), 12_000)
            return text

        self.assertRegex(find(), r"(?s)# Runlet.*big\.\* \(1000\): .* more\ninput me: String")
        best = find(query="item for my calendar entry")
        self.assertRegex(best, r"(?s)\Abig\.createCalendarEntries\(.*YYYY-MM-DD.*\[write\] Books")
        self.assertTrue(find(query="big.get_item_77").startswith("big.get_item_77("))
        ten = " ".join(f"big.get_item_{n}" for n in range(500, 510))
        self.assertEqual(find(query=ten).count("[read]"), 10)
        self.assertTrue(find(query="sort by").startswith("list.sort_by("))
        self.assertTrue(find(query="zzz").startswith("Nothing matches"))
        self.client.finish()

    def test_find_tools_waits_for_servers_and_names_the_dead(self) -> None:
        self.serve(mcpServers={"a": self.server("a"), "dead": self.server("dead", quit="no key")})
        self.assertRegex(
            texts(self.client.call("find_tools"))[0], r"(?s)a\.delete_all\n.*dead.*no key"
        )
        self.client.finish()

    def test_the_shape_of_an_untyped_result_is_a_hint_with_no_value_in_it(self) -> None:
        self.serve(mcpServers={"a": self.server("a")})
        self.client.value('return a.read({ rows: [{ card: "4111" }] })')
        self.client.finish()
        self.serve(mcpServers={"a": self.server("a")})
        hint = texts(self.client.call("find_tools", query="a.read"))[0]
        self.assertRegex(hint, r"rows: .*card: String")
        self.assertNotIn("4111", hint)
        self.assertEqual(self.client.value("return a.read({ other: 1 }).arguments.other"), 1)
        self.client.finish()


class UsualMistakes(GatewayCase):
    """Each is accepted, or gets the one error that shows what to write."""

    def setUp(self) -> None:
        super().setUp()
        at = {"type": "string", "description": "A time of day, as HH:MM"}
        tools = [
            tool("look", READ, outputSchema=record(tool="string")),
            tool("book", READ, inputSchema=record(at=at)),
        ]
        self.serve(mcpServers={"a": self.server("a", tools)})

    def test_those_that_are_accepted(self) -> None:
        built = 'fold acc = {} for k in ["at"] { return acc + { [k]: "9" } }'
        for program, expected in {
            f"given = {built}\nreturn a.book(given).arguments": {"at": "9"},
            "return a.look().tool": "look",
            "xs = [1] if now > 0 else []\nreturn xs[0]": 1,
            "for x in [1] { return a.look() }\nreturn 2": 2,
            "return for x in [1] { for y in [2] { return x + y } }": [[3]],
            'return regex.test("7", "\\d")': True,
        }.items():
            with self.subTest(program):
                self.assertEqual(self.client.value(program), expected)

    def test_those_that_are_explained(self) -> None:
        for program, help in {
            "f = fun(x) { return x }\nreturn f(1)": "no functions",
            "f = (x) => { return x }\nreturn f(1)": "no functions",
            "if now > 0 { return 1 }\nreturn 2": "else",
            "return boundary { return 1 }\ncatch err { return 2 }": "} catch err {",
            "return !true": "`not`",
            "-- note\nreturn 1": "`#`",
            "x = 1\nx = 2\nreturn x": "already",
            "return [1].items": "is a list|List",
            "return a.look().tol": "`tool`",
        }.items():
            with self.subTest(program):
                result = self.client.call("compose", program=program)
                text = "".join(texts(result))
                self.assertRegex(text, help)
                self.assertLessEqual(text.count("error["), 1, text)

    def test_a_time_of_day_is_described_and_its_misuse_quoted(self) -> None:
        self.assertIn("HH:MM", texts(self.client.call("find_tools", query="book"))[0])
        self.assertIn("09:00", self.client.complaint('return time.parse("09:00")', "failed"))
