"""How `runlet run` copes with what MCP servers really do."""

from __future__ import annotations

import json
import os
import select
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

Json = dict[str, Any]

RUNLET = os.environ["RUNLET"]
ODD_SERVER = Path(__file__).resolve().with_name("odd_server.py")


def tool(name: str, **members: Any) -> Json:
    entry = {"name": name, "inputSchema": {"type": "object"}}
    return entry | {"annotations": {"readOnlyHint": True}} | members


def page(*tools: Any, **members: Any) -> str:
    return json.dumps({"tools": tools} | members)


def text(words: str) -> Json:
    return {"type": "text", "text": words}


USUAL_TOOLS = page(
    tool("read"),
    tool("put", annotations={"idempotentHint": True}),
    tool("write", annotations={"readOnlyHint": False}),
    tool("local", annotations={"openWorldHint": False}),
    tool("bare", annotations=None),
)


def caught(call: str) -> str:
    """An expression that gives the call's value, or the main fields of its failure."""
    fields = "[err.code, err.message, err.retryable, err.uncertain]"
    return f"boundary {{ return {call} }} catch err {{ return {fields} }}"


def raw_call(name: str, line: str) -> str:
    return f'odd.{name}({{ do: "raw", text: {json.dumps(line)} }})'


def answered_by(member: str, value: Any, name: str = "read") -> str:
    return raw_call(name, f'{{"jsonrpc":"2.0","id":$ID,"{member}":{json.dumps(value)}}}')


class OddServerCase(unittest.TestCase):
    """Each test has one server, which the three dictionaries describe."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.script: Json = {"pages": {"first": USUAL_TOOLS}}
        arguments = ["-S", str(ODD_SERVER), str(self.folder / "script.json")]
        self.entry: Json = {"command": sys.executable, "args": arguments}
        self.config: Json = {"mcpServers": {"odd": self.entry}}
        self.stderr = ""

    def run_program(self, program: str) -> Json:
        (self.folder / "script.json").write_text(json.dumps(self.script))
        (self.folder / "config.json").write_text(json.dumps(self.config))
        ran = subprocess.run(
            [RUNLET, "run", "-", "--json", "--config", self.folder / "config.json"],
            input=program,
            capture_output=True,
            encoding="utf-8",
            timeout=30,
            env=os.environ | {"NOT_FOR_SERVERS": "x"},
            check=False,
        )
        self.stderr = ran.stderr
        self.assertTrue(ran.stdout, ran.stderr)
        envelope: Json = json.loads(ran.stdout)
        statuses = {"done": 0, "failed": 1, "invalid": 1, "error": 2, "stopped": 3}
        self.assertEqual(ran.returncode, statuses[envelope["status"]], ran.stderr)
        return envelope

    def result(self, program: str) -> Any:
        envelope = self.run_program(program)
        self.assertEqual(envelope["status"], "done", envelope)
        return envelope["result"]

    def expect_values(self, *cases: tuple[str, Any]) -> None:
        """Evaluates all the expressions in one run."""
        results = self.result("return [" + ", ".join(expression for expression, _ in cases) + "]")
        self.assertEqual(results, [expected for _, expected in cases])

    def logged(self, key: str) -> list[Any]:
        lines = (self.folder / "script.log").read_bytes().splitlines()
        return [entry[key] for entry in map(json.loads, lines) if key in entry]


class Listing(OddServerCase):
    def test_every_name_is_callable_and_goes_out_as_it_came(self) -> None:
        paths = {"a-b": "a_b_2", "a_b": "a_b", "2 go": "_2_go", "x.y": "x.y", '"': "_", "if": "if"}
        self.script["pages"] = {"first": page(*map(tool, paths))}
        self.expect_values(*((f"odd.{path}().tool", name) for name, path in paths.items()))

    def test_keywords_and_intrinsics_keep_their_meaning(self) -> None:
        self.script["pages"] = {"first": page(tool("parse"), tool("now"))}
        self.config["mcpServers"] = {"time": self.entry, "for": self.entry}
        self.expect_values(
            ("time.parse_().tool", "parse"),
            ("time.now().tool", "now"),
            ('time.parse("1970-01-02")', 86_400_000),
            ("for_.parse().tool", "parse"),
        )

    def test_pages_end_at_a_repeated_cursor_and_the_first_duplicate_wins(self) -> None:
        self.script["pages"] = {
            "first": page(tool("a"), nextCursor=""),
            "": page(tool("a", inputSchema={"type": "string"}), tool("b"), nextCursor="more"),
            "more": page(tool("c"), nextCursor=""),
        }
        self.expect_values(*((f"odd.{name}().tool", name) for name in "abc"))
        self.assertEqual(self.logged("method").count("tools/list"), 3)

    def test_a_broken_entry_affects_no_other(self) -> None:
        deep: Json = {}
        for _ in range(300):
            deep = {"type": "object", "properties": {"a": deep}}
        entries = [
            7,
            {"description": "nameless"},
            tool("deep", inputSchema=deep),
            tool("nan", inputSchema={"maximum": float("nan")}, description="\ud800"),
            tool("junk", inputSchema="none", outputSchema=[]),
            tool("dangling", outputSchema={"$ref": "#/nowhere"}),
        ]
        self.script["pages"] = {"first": page(*entries)}
        names = ["deep", "nan", "junk", "dangling"]
        self.expect_values(
            *((f"odd.{name}().tool", name) for name in names),
            (f"({caught('odd.junk(1)')})[0]", "RL5208"),
        )

    def test_schemas_check_programs_and_drop_null_options(self) -> None:
        schema = {
            "type": "object",
            "properties": {"content-type": {"$ref": "#/$defs/word"}, "in": {"type": "string"}},
            "required": ["content-type"],
            "$defs": {"word": {"type": "string"}},
        }
        self.script["pages"] = {"first": page(tool("typed", inputSchema=schema))}
        call = 'odd.typed({ "content-type": 1, in: null }).arguments'
        self.expect_values((call, {"content-type": "1"}))
        self.assertEqual(self.run_program("return odd.typed()")["errors"][0]["code"], "RL2208")


class Results(OddServerCase):
    def test_values(self) -> None:
        image = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
        cases = [
            ({"content": [text("[1]")], "structuredContent": {"a": "[2]"}}, {"a": "[2]"}),
            ({"content": [text("🚀 \\ud83d \ud83d")]}, "🚀 \\ud83d \ufffd"),
            ({"content": [text(' {"a": [1]}\n')], "structuredContent": None}, {"a": [1]}),
            ({"content": [text("[not json]")], "isError": False}, "[not json]"),
            ({"content": [text("12")]}, "12"),
            ({"content": [text("[1]"), text("[2]")]}, "[1]\n[2]"),
            ({"content": []}, ""),
            ({}, ""),
            ({"content": [image]}, [image]),
            ({"content": [text("a cat"), image]}, [text("a cat"), image]),
        ]
        self.expect_values(*((answered_by("result", sent), value) for sent, value in cases))

    def test_failures(self) -> None:
        described = {"code": "BUSY", "message": "later", "retryable": True}
        cases: list[tuple[str, Json, str, list[Any]]] = [
            ("result", {"structuredContent": described}, "read", ["BUSY", "later", True]),
            ("result", {"structuredContent": described}, "write", ["BUSY", "later", False]),
            ("result", {"content": [text("a"), text("b")]}, "read", ["TOOL_ERROR", "a\nb", True]),
            ("result", {"structuredContent": {"a": 1}}, "read", ["TOOL_ERROR", '{"a":1}', True]),
            (
                "error",
                {"code": -32602, "message": "bad"},
                "read",
                ["TOOL_ERROR", "bad (JSON-RPC error -32602)", False],
            ),
            (
                "error",
                {"code": -32603, "message": "oops"},
                "read",
                ["TOOL_ERROR", "oops (JSON-RPC error -32603)", True],
            ),
        ]
        self.expect_values(
            *(
                (caught(answered_by(member, sent | {"isError": True}, name)), [*failure, False])
                for member, sent, name, failure in cases
            )
        )

    def test_an_unreadable_reply_fails_a_read_and_stops_a_write(self) -> None:
        start = '{"jsonrpc":"2.0","id":$ID'
        ends = [
            "}",
            ',"result":3}',
            ',"result":{"content":"plain"}}',
            ',"result":{"structuredContent":{"a":NaN}}}',
            ',"result":{"content":[{"type":"text","text":"$BAD"}]}}',
            ',"result":{"content":[',
        ]
        calls = [caught(raw_call("read", start + end)) for end in ends]
        self.expect_values(*((f"({call})[0]", "RL6103") for call in calls))
        stopped = self.run_program("return " + caught(raw_call("write", start + "}")))
        self.assertEqual(stopped["failure"]["code"], "RL6109")

    def test_a_write_that_succeeded_with_a_bad_value_is_not_in_doubt(self) -> None:
        call = answered_by("result", {"structuredContent": {"a": float("nan")}}, "write")
        self.expect_values((f"({caught(call)})[0]", "RL6103"))

    def test_big_integers_pass_through_exactly(self) -> None:
        numbers = {"a": 2**53 + 1, "b": -(2**63), "c": 10**30 + 1}
        source = answered_by("result", {"structuredContent": numbers})
        self.expect_values((f"odd.read({source}).arguments", numbers))

    def test_messages_of_many_megabytes_overlap_in_both_directions(self) -> None:
        program = """
            big = fold s = "é" for _i in list.range(0, 20) { return s + s }
            return for n in [1, 2, 3] {
                return text.length(odd.read({ do: "double", text: big + n }).text)
            }"""
        self.assertEqual(self.result(program), [2 * (2**20 + 1)] * 3)


class Conversation(OddServerCase):
    def test_each_handshake_revision_is_accepted(self) -> None:
        for revision in ["2024-11-05", "2025-03-26", "2025-06-18"]:
            self.script["initialize"] = {"result": {"protocolVersion": revision}}
            self.expect_values(("odd.read().tool", "read"))
        order = ["initialize", "notifications/initialized", "tools/list", "tools/call"]
        self.assertEqual(self.logged("method"), order * 3)

    def test_banners_are_skipped_and_logged(self) -> None:
        self.script["banner"] = 'Welcome!\n\n[info] up\n{"id":1,"result":"a log line"}\n\udcff\n'
        self.expect_values(("odd.read().tool", "read"))
        self.assertIn("Welcome!", self.stderr)

    def test_a_flood_on_standard_error_blocks_nothing(self) -> None:
        self.expect_values(('odd.read({ do: "flood" })', {}))
        self.assertEqual(self.stderr, "")

    def test_ping_is_answered_and_other_requests_are_refused(self) -> None:
        call = 'odd.read({ do: "ask", methods: ["ping", "roots/list"] })'
        self.expect_values((call, {"ping": "answered", "roots/list": -32601}))

    def test_a_read_that_times_out_is_cancelled_and_its_late_reply_ignored(self) -> None:
        self.config["tools"] = {"odd.read": {"timeout_ms": 50}}
        held = caught('odd.read({ do: "hold" })')
        program = f'a = {held}\nreturn after a {{ return [a[0], odd.put({{ do: "release" }})] }}'
        self.assertEqual(self.result(program), ["TOOL_UNAVAILABLE", {"late": False}])
        self.assertIn({"requestId": self.logged("id")[2]}, self.logged("params"))

    def test_writes_to_local_state_go_alone(self) -> None:
        program = """
            return for n in list.range(0, 10) {
                return [odd.local({ do: "add" }).total, odd.bare({ do: "add" }).total]
            }"""
        totals = sorted(total for pair in self.result(program) for total in pair)
        self.assertEqual(totals, list(range(1, 21)))

    def test_reads_and_open_world_writes_overlap(self) -> None:
        self.expect_values(*((f'odd.{name}({{ do: "meet" }})', {}) for name in ["read", "write"]))


class Processes(OddServerCase):
    def start_failure(self) -> str:
        envelope = self.run_program("return odd.read()")
        self.assertNotEqual(envelope["status"], "done")
        return json.dumps(envelope, ensure_ascii=False)

    def expect_all_gone(self, count: int) -> None:
        pids = self.logged("pid")
        self.assertEqual(len(pids), count)
        for pid in pids:
            try:
                process = os.pidfd_open(pid)
            except ProcessLookupError:
                continue
            self.addCleanup(os.close, process)
            self.assertTrue(select.select([process], [], [], 10)[0], f"{pid} is still running")

    def test_a_server_gets_its_own_variables_and_few_of_ours(self) -> None:
        self.entry |= {"env": {"KEY": "k", "HOME": None}, "cwd": str(self.folder)}
        seen = self.result('return odd.read({ do: "environment" })')
        self.assertEqual(seen["variables"]["KEY"], "k")
        self.assertEqual(seen["variables"]["PATH"], os.environ["PATH"])
        self.assertFalse({"HOME", "NOT_FOR_SERVERS"} & seen["variables"].keys())
        self.assertEqual(Path(seen["directory"]), self.folder.resolve())

    def test_a_missing_command_is_named(self) -> None:
        self.entry["command"] = "no-such-server"
        self.assertIn("`no-such-server` was not found", self.start_failure())

    def test_an_early_exit_shows_the_end_of_standard_error(self) -> None:
        self.entry["env"] = {"KEY": "sk-123456789"}
        self.script["quit"] = "sk-123456789" * 5000 + "\nno database"
        failure = self.start_failure()
        self.assertIn("status 3", failure)
        self.assertIn("${KEY}\\n  no database", failure)
        self.assertNotIn("789", failure + self.stderr)

    def test_a_failed_handshake_is_explained(self) -> None:
        self.script["initialize"] = {"result": {"protocolVersion": "1999-01-01"}}
        self.assertIn("1999-01-01", self.start_failure())
        self.script["initialize"] = {"error": {"code": 1, "message": "log in first"}}
        self.assertIn("log in first", self.start_failure())

    def test_death_during_a_read_fails_it_and_the_next_call_restarts_the_server(self) -> None:
        self.entry["env"] = {"KEY": "sk-123456789"}
        dying = caught('odd.read({ do: "die" })')
        failure, again = self.result(f"a = {dying}\nreturn after a {{ return [a, odd.read()] }}")
        self.assertEqual([failure[0], *failure[2:]], ["TOOL_UNAVAILABLE", True, False])
        self.assertIn("status 7. Its last output:\n  fatal: bad key ${KEY}", failure[1])
        self.assertNotIn("x.js", failure[1])
        self.assertEqual(again["tool"], "read")
        self.expect_all_gone(2)

    def test_death_during_an_idempotent_write_is_uncertain(self) -> None:
        failure = self.result("return " + caught('odd.put({ do: "die" })'))
        self.assertEqual([failure[0], *failure[2:]], ["TOOL_UNAVAILABLE", True, True])

    def test_death_during_an_unsafe_write_stops_the_run(self) -> None:
        envelope = self.run_program("return " + caught('odd.write({ do: "die" })'))
        self.assertEqual((envelope["status"], envelope["failure"]["code"]), ("stopped", "RL6109"))

    def test_a_write_that_the_server_never_read_is_not_in_doubt(self) -> None:
        program = f'return after odd.read({{ do: "leave" }}) {{ return {caught("odd.write()")} }}'
        failure = self.result(program)
        self.assertEqual([failure[0], *failure[2:]], ["TOOL_UNAVAILABLE", False, False])

    def test_a_secret_in_a_tool_error_is_hidden(self) -> None:
        self.entry["env"] = {"KEY": "sk-123456789", "MODE": "test"}
        sent = {"content": [text("latest key sk-123456789 is for test")], "isError": True}
        failure = self.result("return " + caught(answered_by("result", sent)))
        self.assertEqual(failure[1], "latest key ${KEY} is for ${MODE}")

    def test_a_secret_is_hidden_in_a_code_when_escaped_and_where_a_preview_is_cut(self) -> None:
        key = 'sk-12"34\n56789'
        self.entry["env"] = {"KEY": key}
        for details, expected in [
            ({"code": key, "message": "", "retryable": False}, "${KEY}"),
            ({"k": key}, 'TOOL_ERROR{"k":"${KEY}"}'),
            ({"k": "." * 988 + key * 2}, 'TOOL_ERROR{"k":"' + "." * 988 + "${KEY}…"),
        ]:
            sent = {"structuredContent": details, "isError": True}
            failure = self.result("return " + caught(answered_by("result", sent)))
            self.assertEqual(failure[0] + failure[1], expected)

    def test_a_grandchild_that_holds_the_pipes_hides_no_death_and_is_ended(self) -> None:
        self.script["child"] = "import time; time.sleep(60)"
        failure = self.result("return " + caught('odd.read({ do: "die" })'))
        self.assertEqual(failure[0], "TOOL_UNAVAILABLE")
        self.expect_all_gone(2)

    def test_a_server_that_will_not_exit_is_killed_with_its_children(self) -> None:
        self.script["child"] = "import time; time.sleep(60)"
        self.script["stubborn"] = True
        self.expect_values(("odd.read().tool", "read"))
        self.expect_all_gone(2)


if __name__ == "__main__":
    unittest.main()
