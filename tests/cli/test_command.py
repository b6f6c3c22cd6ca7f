"""The `runlet` command: its arguments, its output, its exit codes and its signals."""

from __future__ import annotations

import json
import os
import pty
import signal
import subprocess
from typing import Any

from support import READ, SILENT_SERVER, CommandCase, Json, tool


class Usage(CommandCase):
    def test_a_file_alone_is_run(self) -> None:
        self.write("p.rnlt", 'return { b: [1, 2.5], a: "é" }')
        for arguments in (["p.rnlt"], ["run", "p.rnlt"], ["--heal", "run", "--", "p.rnlt"]):
            self.assertEqual(self.runlet(*arguments), (0, '{"a":"é","b":[1,2.5]}\n', ""))

    def test_a_dash_is_standard_input(self) -> None:
        self.assertEqual(self.runlet("-", stdin="return 1 + 1"), (0, "2\n", ""))

    def test_help_and_version(self) -> None:
        code, out, _ = self.runlet("run", "--help")
        self.assertEqual(code, 0)
        for word in ("run FILE", "check FILE", "tools", "explain", "mcp", "--servers FILE"):
            self.assertIn(word, out)
        self.assertRegex(self.runlet("--version")[1], r"\Arunlet \d+\.\d+\.\d+\n\Z")

    def test_mistakes_are_exit_2_in_text_and_in_json(self) -> None:
        self.write("p.rnlt", "return 1")
        self.write("wide.rnlt", "return 1".encode("utf-16"))
        mistakes = {
            "chek p.rnlt": "did you mean check?",
            "run": "run needs a FILE",
            "run p.rnlt q.rnlt": "unexpected argument q.rnlt",
            "run p.rnlt --confg x": "did you mean --config?",
            "run p.rnlt --config": "--config needs FILE",
            "run p.rnlt --config a --config b": "--config is given twice",
            "run p.rnlt --format xml": "json or toon",
            "run p.rnlt --heal=yes": "takes no value",
            "run p.rnlt --input x": "NAME=JSON",
            "run p.rnlt --input x=ada": "needs its own quotes",
            "run p.rnlt --input for=1": "cannot name",
            "check p.rnlt --format json": "check does not take --format",
            "absent.rnlt": "cannot read absent.rnlt",
            "run .": "Is a directory",
            "wide.rnlt": "UTF-16",
        }
        for line, message in mistakes.items():
            with self.subTest(line):
                code, out, err = self.runlet(*line.split())
                self.assertEqual((code, out), (2, ""))
                self.assertIn(message, err)
                code, out, err = self.runlet(*line.split(), "--json")
                self.assertEqual((code, json.loads(out)["status"], err), (2, "error", ""))
                self.assertIn(message, json.loads(out)["error"])

    def test_a_path_that_is_not_utf8_leaves_the_json_valid(self) -> None:
        _, out, _ = self.runlet(os.fsdecode(b"\xff.rnlt"), "--json")
        self.assertIn("\ufffd.rnlt", json.loads(out)["error"])

    def test_explain(self) -> None:
        code, out, _ = self.runlet("explain", "rl2103")
        self.assertEqual((code, out[:8]), (0, "RL2103: "))
        self.assertIn(out.splitlines()[0], self.runlet("explain")[1].splitlines())
        self.assertEqual(self.runlet("explain", "RL0000")[0], 2)


class Inputs(CommandCase):
    def test_an_option_replaces_the_input_of_the_config(self) -> None:
        config = self.config(inputs={"a": 1, "b": {"c": 2}})
        given = ["--input", 'a={"x": "y=z"}', "--input=d=123456789012345678901234567890"]
        self.assertEqual(
            self.result("return [a.x, b.c, d]", *config, *given),
            ["y=z", 2, 123456789012345678901234567890],
        )

    def test_one_given_twice_is_refused(self) -> None:
        report = self.report("return a", "--input", "a=1", "--input", "a=2")
        self.assertEqual([error["code"] for error in report["errors"]], ["RL8102"])

    def test_one_that_is_named_anywhere_has_its_schema(self) -> None:
        config = self.config(inputs={"unused": [1], "user": {"name": "ada"}})
        report = self.report("return for x in [1] { return { k: [user.nmae] } }", *config)
        self.assertEqual([error["code"] for error in report["errors"]], ["RL2103"])


class Reports(CommandCase):
    def test_formats(self) -> None:
        program = "return [{ a: 1, b: 2 }, { a: 3, b: 4 }]"
        toon = "[2]{a,b}:\n  1,2\n  3,4\n"
        config = self.config(result_format="toon")
        self.assertEqual(self.runlet("-", "--format", "toon", stdin=program)[1], toon)
        self.assertEqual(self.runlet("-", *config, stdin=program)[1], toon)
        self.assertEqual(self.runlet("-", *config, "--format=json", stdin="return [1]")[1], "[1]\n")
        self.assertEqual(self.result(program, *config), [{"a": 1, "b": 2}, {"a": 3, "b": 4}])

    def test_an_error_has_a_fix_that_applies(self) -> None:
        program = "unused = 0\ntotal = 1\nreturn totl"
        report = self.report(program)
        self.assertEqual(report.keys(), {"status", "errors"})
        (error,) = report["errors"]
        self.assertEqual((error["code"], error["line"], error["col"]), ("RL2101", 3, 8))
        self.assertEqual(error["span"], {"start": 28, "end": 32})
        self.assertEqual(error["candidates"][0], "total")
        self.assertTrue(error["title"])
        fix = error["fixes"][0]
        fixed = program[: fix["span"]["start"]] + fix["replacement"] + program[fix["span"]["end"]:]
        self.assertEqual(self.result(fixed), 1)

    def test_a_failure_quotes_its_line(self) -> None:
        program = "xs = [1]\nreturn 1 + xs[3]"
        failure = self.report(program)["failure"]
        self.assertEqual((failure["code"], failure["line"], failure["col"]), ("RL5205", 2, 12))
        code, out, err = self.runlet("-", stdin=program)
        self.assertEqual((code, out), (1, ""))
        self.assertIn("<stdin>:2:12: error[RL5205]", err)
        self.assertIn(" 2 | return 1 + xs[3]\n   |            ^^^^^\n", err)

    def test_warnings_go_to_standard_error(self) -> None:
        code, out, err = self.runlet("-", stdin="x = 1\nreturn 2")
        self.assertEqual((code, out), (0, "2\n"))
        self.assertIn("warning[RL1205]", err)

    def test_many_errors_are_cut_short_in_text_only(self) -> None:
        program = "return [" + "nope, " * 30 + "]"
        self.assertEqual(len(self.report(program)["errors"]), 30)
        self.assertIn("and 10 more errors", self.runlet("-", stdin=program)[2])

    def test_healing_is_on_request(self) -> None:
        program = "return for x in [1] { x + 1 }"
        self.assertEqual(self.report(program)["status"], "invalid")
        self.assertEqual(self.result(program, "--heal"), [2])

    def test_a_result_that_cannot_be_printed_fails_with_no_output(self) -> None:
        config = self.config(limits={"max_memory_bytes": 1e6})
        deep = "return fold a = json.parse('[]') for i in list.range(0, 300) { return [a] }"
        wide = "return fold a = json.parse('[]') for i in list.range(0, 60) { return [a, a] }"
        for program, code in ((deep, "RL5207"), (wide, "RL4105")):
            self.assertEqual(self.report(program, *config)["failure"]["code"], code)
            for name in ("json", "toon"):
                found = self.runlet("-", *config, "--format", name, stdin=program)
                self.assertEqual(found[:2], (1, ""))
                self.assertIn(code, found[2])

    def test_lost_output_is_noticed(self) -> None:
        with open("/dev/full", "wb") as full:
            code, _, err = self.runlet("-", stdin="return 1", stdout=full)
        self.assertEqual(code, 1)
        self.assertIn("cannot write to standard output: No space left", err)
        code, _, err = self.runlet("-", stdin="return 1", preexec_fn=lambda: os.close(1))
        self.assertEqual(code, 1)
        self.assertIn("cannot write to standard output: Bad file descriptor", err)

    def on_terminal(self, program: str, stream: str) -> str:
        ours, theirs = pty.openpty()
        options: dict[str, Any] = {stream: theirs}
        self.runlet("-", stdin=program, **options)
        shown = os.read(ours, 4096).decode()
        os.close(ours)
        os.close(theirs)
        return shown

    def test_colour_is_for_terminals_that_want_it(self) -> None:
        self.assertNotIn("\x1b", self.runlet("-", stdin="return x")[2])
        self.assertIn("\x1b[", self.on_terminal("return x", "stderr"))
        self.environment["NO_COLOR"] = "1"
        self.assertNotIn("\x1b", self.on_terminal("return x", "stderr"))

    def test_no_control_character_reaches_a_terminal(self) -> None:
        text = r'"\u001b[2J\u009b2J"'
        self.assertEqual(self.on_terminal(f"return {text}", "stdout").strip(), text)
        self.assertNotRegex(self.runlet("-", stdin=f"return fail({text}, {text})")[2], "[\x1b\x9b]")


class Servers(CommandCase):
    def test_only_those_that_the_program_names_start(self) -> None:
        servers = {name: self.server(name) for name in ("a", "b", "c", "list")}
        program = "return list.length([a.read(), b.read()])"
        self.assertEqual(self.result(program, *self.config(mcpServers=servers)), 2)
        self.assertEqual([name for name in servers if self.log(name)], ["a", "b"])

    def test_check_calls_no_tool(self) -> None:
        config = self.config(mcpServers={"a": self.server("a")})
        found = self.runlet("check", "-", "--json", *config, stdin="return a.write()")
        self.assertEqual(found, (0, '{"status":"ok","warnings":[]}\n', ""))
        code, out, err = self.runlet("check", "-", *config, stdin="return a.wirte()")
        self.assertEqual((code, out), (1, ""))
        self.assertIn("a.write", err)
        self.assertEqual(self.received("a"), [])

    def test_a_lost_write_stops_the_run_and_is_named(self) -> None:
        config = self.config(mcpServers={"a": self.server("a")})
        program = 'return a.write({ do: "die" })'
        report = self.report(program, *config)
        self.assertEqual((report["status"], report["failure"]["code"]), ("stopped", "RL6109"))
        (doubt,) = report["in_doubt"]
        self.assertEqual((doubt["tool"], doubt["arguments"]), ("a.write", {"do": "die"}))
        self.assertRegex(doubt["operation"], r"\A[0-9a-f]{64}\Z")
        code, _, err = self.runlet("-", *config, stdin=program)
        self.assertEqual(code, 3)
        self.assertRegex(err, r'(?s)outcome unknown.*a\.write\(\{"do":"die"\}\)')

    def test_tools_shows_every_server(self) -> None:
        schema = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}
        loud = tool("get", READ, inputSchema=schema, description="Gets\x1b[2J one. More.")
        servers: Json = {
            "my-shop": self.server("shop", [loud, tool("bare"), tool("drop")]),
            "dead": self.server("dead", quit="\x1b]0;title\x07no licence"),
            "remote": {"url": "https://example.invalid/mcp"},
        }
        config = self.config(mcpServers=servers, tools={"my-shop.drop": {"deny": True}})
        code, out, err = self.runlet("tools", *config)
        self.assertEqual(code, 0, err)
        self.assertIn("my_shop (my-shop): ready, 2 tools, and 1 denied\n", out)
        self.assertIn("  my_shop.get({ id: Integer }) -> Any\n", out)
        self.assertIn("      pure. Gets\\u001b[2J one.\n", out)
        self.assertIn("unsafe (unannotated), sent alone", out)
        self.assertIn('"my_shop.bare": { "effect": "pure" }', out)
        self.assertRegex(out, r"(?s)dead: failed\n.*no licence")
        self.assertIn("remote: unavailable\n", out)
        self.assertNotRegex(out + err, "[\x1b\x07]|drop")


class Signals(CommandCase):
    def start_holding(self, call: str) -> subprocess.Popen[str]:
        entry = self.server("a", stubborn=True, child="import time; time.sleep(60)")
        program = self.write("p.rnlt", f'return a.{call}({{ do: "hold" }})')
        process = self.start(program, "--json", *self.config(mcpServers={"a": entry}))
        self.wait_until(lambda: self.received("a"))
        return process

    def assert_ends(self, process: subprocess.Popen[str], exit_code: int, code: str) -> None:
        report = json.loads(process.communicate()[0])
        self.assertEqual((process.returncode, report["failure"]["code"]), (exit_code, code))

    def test_one_cancels_a_read(self) -> None:
        process = self.start_holding("read")
        process.send_signal(signal.SIGINT)
        self.assert_ends(process, 1, "RL6110")
        self.assert_gone("a")

    def test_a_second_gives_up_on_a_write(self) -> None:
        process = self.start_holding("write")
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGTERM)
        self.assert_ends(process, 3, "RL6109")
        self.assert_gone("a")

    def test_one_ends_the_wait_for_a_server(self) -> None:
        program = self.write("p.rnlt", "return silent.read()")
        process = self.start(program, "--json", *self.config(mcpServers={"silent": SILENT_SERVER}))
        self.wait_until((self.folder / "silent.input").exists)
        process.send_signal(signal.SIGTERM)
        self.assert_ends(process, 1, "RL6110")
