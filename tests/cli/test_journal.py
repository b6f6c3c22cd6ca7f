"""`--journal`, `resume` and `resolve`, in both commands."""

from __future__ import annotations

import hashlib
import json
import os
import re
import resource
import signal
import subprocess
import unittest
from pathlib import Path
from typing import Any

from support import PATIENCE_S, READ, SILENT_SERVER, STAALC, CommandCase, Json, tool

TOKEN = 'sk-"live"-0123456789'


class Journaled:
    """A namespace, so that only the subclasses run."""

    class Case(CommandCase):
        """The program writes three times in turn, and the second write does as it is told."""

        file: str
        source: str
        success: list[str]  # settles a write as made
        other_start: Json  # turns a journal into one of the other language
        in_doubt: str
        cancelled: str
        journal_failed: str
        journal_name = "run.journal"

        def prepare(self, action: str = "echo", **server: Any) -> None:
            raise NotImplementedError

        def words(self, verb: str, *more: str) -> list[str]:
            journal = f"--journal={self.journal_name}"
            return [verb, self.file, "--config", "config.json", journal, *more]

        @property
        def journal(self) -> Path:
            return self.folder / self.journal_name

        def records(self) -> list[Json]:
            return [json.loads(line) for line in self.journal.read_text().splitlines()]

        def keep(self, count: int) -> None:
            self.journal.write_text("".join(self.journal.read_text().splitlines(True)[:count]))

        def sent(self) -> list[str]:
            return [call["params"]["arguments"]["do"] for call in self.received("shop")]

        def expect(self, code: int, *words: str, **options: Any) -> str:
            found, out, err = self.command(*words, **options)
            self.assertEqual(found, code, out + err)
            return out + err

        def refuses(self, why: str, *words: str) -> None:
            before = self.journal.read_bytes(), self.sent()
            self.assertRegex(self.expect(2, *words), why)
            self.assertEqual((self.journal.read_bytes(), self.sent()), before)

        def resolve(self, *answer: str) -> list[str]:
            return ["resolve", f"--journal={self.journal_name}", *answer]

        def leave_in_doubt(self) -> str:
            """As if killed during the second write. Gives what a resume then says."""
            self.prepare()
            self.expect(0, *self.words("run"))
            self.keep(4)
            (self.folder / "shop.log").unlink()
            return self.expect(3, *self.words("resume"))

        def start_held(self) -> subprocess.Popen[str]:
            self.prepare("hold")
            process = self.start(*self.words("run"))
            self.wait_until(lambda: "hold" in self.sent())
            return process

        def finish(self, process: subprocess.Popen[str], code: int) -> str:
            _, err = process.communicate(timeout=PATIENCE_S)
            self.assertEqual(process.returncode, code, err)
            return err

        def paste(self, line: str) -> int:
            shell = ["sh", "-c", line]
            options: Json = {"cwd": self.folder, "env": self.environment, "timeout": PATIENCE_S}
            return subprocess.run(shell, capture_output=True, **options).returncode

        def test_a_finished_run_is_private_and_only_replays(self) -> None:
            self.prepare()
            result = self.expect(0, *self.words("run"))
            self.assertEqual(self.journal.stat().st_mode & 0o777, 0o600)
            before = self.journal.read_bytes()
            self.assertEqual(self.expect(0, *self.words("resume")), result)
            self.assertEqual((self.journal.read_bytes(), len(self.sent())), (before, 3))
            self.refuses("already exists", *self.words("run"))
            self.refuses("has finished", *self.resolve("--retry"))
            self.keep(5)
            self.refuses("nothing in .* is in doubt", *self.resolve("--retry"))
            self.assertEqual(self.expect(0, *self.words("resume")), result)
            self.assertEqual(len(self.sent()), 4)

        def test_a_bad_program_config_or_server_leaves_no_journal(self) -> None:
            self.prepare()
            self.write(self.file, "}")
            self.expect(1, *self.words("run"))
            self.prepare()
            self.config(limitz={})
            self.expect(2, *self.words("run"))
            self.prepare(quit="no licence")
            self.assertIn("no licence", self.command(*self.words("run"))[2])
            self.assertFalse(self.journal.exists())

        def test_bad_command_lines(self) -> None:
            self.prepare()
            for why, words in {
                "resume needs --journal FILE": ["resume", self.file],
                "resolve needs --journal FILE": ["resolve", "--retry"],
                "exactly one of .*--failed, --retry": self.resolve(),
                "exactly one of": self.resolve("--retry", "--failed", "x"),
                "run does not take --retry": self.words("run", "--retry"),
                "cannot open the journal run.journal: No such": self.words("resume"),
                "cannot open the journal": self.resolve("--retry"),
            }.items():
                self.assertRegex(self.expect(2, *words), why)
            self.assertFalse(self.journal.exists())

        def test_a_bad_journal_is_refused_before_a_server_starts(self) -> None:
            self.leave_in_doubt()
            (self.folder / "shop.log").unlink()
            lines = self.journal.read_text().splitlines(True)
            foreign = {k: v for k, v in (json.loads(lines[0]) | self.other_start).items() if v}
            for why, text in {
                "empty": "",
                "line 1": "dear diary\n",
                "line 3": "".join([*lines[:2], "{oops\n", *lines[3:], '{"torn']),
                "line 2": "".join([lines[0], *lines[2:]]),
                "Runlet|Staal": json.dumps(foreign) + "\n",
            }.items():
                self.journal.write_text(text)
                self.refuses(why, *self.words("resume"))
                self.refuses(why, *self.resolve("--retry"))
            self.assertEqual(self.log("shop"), [])

        def test_a_program_may_be_saved_anew_but_not_changed(self) -> None:
            self.prepare()
            self.expect(0, *self.words("run"))
            self.keep(5)
            text = (self.folder / self.file).read_text()
            digest = hashlib.sha256(text.encode()).hexdigest()
            self.assertEqual(self.records()[0]["program_sha256"], digest)
            self.write(self.file, text + "\n")
            self.refuses("the program.* has changed", *self.words("resume"))
            self.file = self.write(f"moved/{self.file}", "\ufeff" + text.replace("\n", "\r\n"))
            config = json.loads((self.folder / "config.json").read_text())
            self.write("config.json", "// new\n" + json.dumps(config, indent=1, sort_keys=True))
            self.expect(0, *self.words("resume"))
            self.assertEqual(len(self.sent()), 4)

        def test_a_write_that_happened_is_not_sent_again(self) -> None:
            self.assertRegex(self.leave_in_doubt(), f'(?s){self.in_doubt}.*{{"do":"echo"}}')
            self.refuses("no operation `x`", *self.resolve("--retry", "--operation", "x"))
            self.expect(0, *self.resolve(*self.success))
            self.assertIn("re_7", self.expect(0, *self.words("resume")))
            self.assertEqual(len(self.sent()), 1)

        def test_a_write_that_failed_fails_the_run(self) -> None:
            self.leave_in_doubt()
            self.expect(0, *self.resolve("--failed", "the bank said no"))
            for _ in range(2):
                self.assertIn("the bank said no", self.expect(1, *self.words("resume")))
            self.assertEqual(self.sent(), [])

        def test_a_retry_is_good_for_one_attempt(self) -> None:
            self.prepare("die")
            self.expect(3, *self.words("run"))
            self.expect(0, *self.resolve("--retry"))
            self.refuses("already has a retry", *self.resolve("--retry"))
            for _ in range(2):
                self.expect(3, *self.words("resume"))
            self.assertEqual(self.sent(), ["echo", "die", "die"])

        def test_the_printed_commands_can_be_pasted(self) -> None:
            self.journal_name = "--it's $(touch x) `touch x` \x1b[2J\t\udcff é"
            self.file = "./-a b;" + self.file
            report = self.leave_in_doubt()
            self.assertNotIn("\x1b", report)
            made, failed, retry, resume = re.findall(f" +({self.executable} .*)", report)
            made = made.replace(" JSON", " '{}'")
            in_doubt = self.journal.read_bytes()
            for line, code, count in (made, 0, 1), (failed, 1, 1), (retry, 0, 3):
                self.journal.write_bytes(in_doubt)
                self.assertEqual((self.paste(line), self.paste(resume)), (0, code), line)
                self.assertEqual(len(self.sent()), count)
            self.assertFalse((self.folder / "x").exists())

        def test_a_stop_without_a_journal_says_that_it_is_final(self) -> None:
            self.prepare("die")
            report = self.expect(3, *self.words("run")[:-1])
            self.assertRegex(report, '(?s){"do":"die"}.*cannot be resumed.*--journal')
            self.assertNotIn("resolve", report)

        def test_a_live_run_holds_the_lock_until_it_is_killed(self) -> None:
            process = self.start_held()
            self.refuses("locked", *self.words("resume"))
            self.refuses("locked", *self.resolve("--retry"))
            process.kill()
            process.wait()
            self.assertIn(self.in_doubt, self.expect(3, *self.words("resume")))
            self.assertEqual(self.sent(), ["echo", "hold"])

        def test_a_signal_waits_for_the_write_and_stops(self) -> None:
            self.prepare("signal_client")
            report = self.expect(3, *self.words("run"))
            self.assertRegex(report, f"(?s){self.cancelled}.*To go on:\n  .* resume ")
            self.assertNotIn("resolve", report)
            self.assertEqual(self.sent(), ["echo", "signal_client"])
            self.expect(0, *self.words("resume"))
            self.assertEqual(self.sent(), ["echo", "signal_client", "echo"])

        def test_a_second_signal_stops_at_once(self) -> None:
            process = self.start_held()
            process.send_signal(signal.SIGINT)
            process.send_signal(signal.SIGTERM)
            self.assertRegex(self.finish(process, 3), "(?s)interrupted twice.* resume ")
            self.assert_gone("shop")
            self.assertIn(self.in_doubt, self.expect(3, *self.words("resume")))

        def test_a_signal_while_a_server_starts(self) -> None:
            self.prepare("echo", **SILENT_SERVER)
            started = self.folder / "silent.input"
            process = self.start(*self.words("run"))
            self.wait_until(started.exists)
            process.terminate()
            self.finish(process, 1)
            self.assertFalse(self.journal.exists())

        def test_nothing_is_sent_once_the_journal_cannot_grow(self) -> None:
            self.prepare()
            self.expect(0, *self.words("run"))
            self.keep(5)
            size = self.journal.stat().st_size + 20
            self.journal.unlink()
            (self.folder / "shop.log").unlink()

            def limit() -> None:
                resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

            report = self.expect(3, *self.words("run"), preexec_fn=limit)
            self.assertRegex(report, f"(?s){self.journal_failed}.*File too large.* resume ")
            self.assertEqual(len(self.sent()), 2)
            self.expect(0, *self.words("resume"))
            self.assertEqual(len(self.sent()), 3)

        def test_a_servers_env_is_not_recorded_and_may_change(self) -> None:
            self.environment["TOKEN"] = TOKEN
            self.prepare("token", env={"KEY": "${TOKEN}"})
            self.expect(0, *self.words("run"))
            self.assertIn("shop.KEY", self.journal.read_text())
            self.assertNotIn("0123456789", self.journal.read_text())
            self.keep(5)
            self.environment["TOKEN"] = "another-token"
            self.expect(0, *self.words("resume"))

        def shop(self, members: Json, tools: list[Json] | None = None) -> Json:
            script = {"quit": members.pop("quit")} if "quit" in members else {}
            return {"shop": self.server("shop", tools, **script) | members}


class Runlet(Journaled.Case):
    file = "main.rnlt"
    source = """a = shop.write({ do: "echo" })
b = after a { return shop.write({ do: action }) }
c = after b { return shop.write({ do: "echo" }) }
return after c { return b }
"""
    success = ["--result", '{"id": "re_7"}']
    other_start = {"language": None, "setup": None}
    in_doubt, cancelled, journal_failed = "RL6109", "RL6110", "RL7108"

    def prepare(self, action: str = "echo", **server: Any) -> None:
        self.write(self.file, self.source)
        self.settings: Json = {"mcpServers": self.shop(server), "inputs": {"action": action}}
        self.config(**self.settings)

    def cut_short(self, tools: list[Json] | None = None, **settings: Any) -> None:
        self.prepare()
        self.change(tools, **settings)
        self.expect(0, *self.words("run"))
        self.keep(5)

    def change(self, tools: list[Json] | None = None, **settings: Any) -> None:
        self.shop({}, tools)
        self.config(**self.settings | settings)

    def test_each_change_that_matters_is_named(self) -> None:
        self.cut_short()
        narrow = {"type": "object", "properties": {"do": {"type": "integer"}}}
        changes: dict[str, Json] = {
            "input schema of shop.write": {"tools": [tool("write", inputSchema=narrow)]},
            "output schema of shop.write": {"tools": [tool("write", outputSchema=narrow)]},
            'class of shop.write .* "unsafe" to "pure"': {"tools": [tool("write", READ)]},
            "shop.write, which .* no longer a tool": {"tools": [tool("read")]},
            "limits.max_calls has changed from 1000000 to 9": {"limits": {"max_calls": 9}},
            "retry.factor has changed from 2 to 1.5": {"retry": {"factor": 1.5}},
            "the input `action` has changed": {"inputs": {"action": "die"}},
            "the input `action`, which is missing": {"inputs": {}},
            "shop.write, whose server is in none": {"mcpServers": {}},
            "no licence": {"mcpServers": {"shop": self.server("broken", quit="no licence")}},
        }
        for why, change in changes.items():
            self.change(**change)
            self.refuses(why, *self.words("resume"))
        rules: dict[str, Json] = {
            "limits .* on shop.write": {"uses": 5},
            "class of shop.write": {"effect": "idempotent"},
            "shop.write, which is now denied": {"deny": True},
        }
        self.shop({})
        for why, rule in rules.items():
            self.config(**self.settings | {"tools": {"shop.write": rule}})
            self.refuses(why, *self.words("resume"))
        self.change()
        self.refuses("it began without --heal", *self.words("resume", "--heal"))

    def test_other_changes_do_not_matter(self) -> None:
        def write_tool(words: str, required: list[str]) -> Json:
            field = {"type": "string", "description": words}
            output = {"properties": dict.fromkeys(required, {}), "required": required}
            schema = {"title": words, "properties": {"do": field}}
            return tool("write", description=words, inputSchema=schema, outputSchema=output)

        self.cut_short([write_tool("Old.", ["tool", "arguments"]), tool("read", READ)])
        self.shop({}, [tool("read"), tool("new"), write_tool("New.", ["arguments", "tool"])])
        rules = {"shop.read": {"uses": 1}, "shop.write": {"timeout_ms": 50_000, "concurrency": 2}}
        inputs = {"unused": 1, "action": "echo"}
        self.config(**self.settings | {"tools": rules, "inputs": inputs})
        self.expect(0, *self.words("resume"))
        self.assertEqual(len(self.sent()), 4)

    def test_a_property_named_description_is_part_of_a_schema(self) -> None:
        def tools(kind: str) -> list[Json]:
            fields = {"do": {}, "description": {"type": kind}}
            return [tool("write", inputSchema={"properties": fields})]

        self.cut_short(tools("string"))
        self.change(tools("integer"))
        self.refuses("input schema", *self.words("resume"))

    def test_inputs_and_healing_are_kept(self) -> None:
        self.prepare(env={"KEY": TOKEN})
        self.write(self.file, "return if true { [key, action, deep == deep, wide, 1 / count] }")
        deep, wide = "[" * 128 + "]" * 128, 2**70
        inputs = {"key": json.dumps(TOKEN), "action": "7", "deep": deep, "wide": wide, "count": 4}
        given = [f"--input={name}={value}" for name, value in inputs.items()]
        self.expect(0, *self.words("run", "--heal", *given))
        self.keep(1)
        self.assertNotIn("0123456789", self.journal.read_text())
        self.refuses("input `count` has changed", *self.words("resume", "--input", "count=5"))
        for again in list[str](), ["--heal", *given]:
            self.keep(1)
            report = json.loads(self.expect(0, *self.words("resume", "--json", *again)))
            self.assertEqual(report["result"], [TOKEN, 7, True, wide, 0.25])

    def test_a_damaged_setup(self) -> None:
        self.cut_short()
        start = self.records()[0]
        for setup in 7, {}, start["setup"] | {"given": {"action": 7}}:
            self.journal.write_text(json.dumps(start | {"setup": setup}) + "\n")
            self.refuses("line 1", *self.words("resume"))

    def test_the_envelopes(self) -> None:
        self.prepare("die")
        self.write(self.file, 'return [shop.write({ do: "hold" }), shop.bare({ do: "die" })]')
        self.config(**self.settings | {"tools": {"shop.*": {"concurrency": 2}}})
        report = json.loads(self.expect(3, *self.words("run", "--json")))
        self.assertEqual({each["tool"] for each in report["in_doubt"]}, {"shop.write", "shop.bare"})
        refusal = json.loads(self.expect(2, *self.resolve("--retry", "--json")))
        self.assertIn("--operation", refusal["error"])
        first, second = report["in_doubt"]
        self.assertEqual(self.paste(first["resolve"]["result"]), 2)
        self.assertEqual(self.paste(first["resolve"]["result"].replace("JSON", "1")), 0)
        answer = ["--operation", second["operation"][:8], "--result", "2", "--json"]
        self.assertEqual(json.loads(self.expect(0, *self.resolve(*answer)))["status"], "ok")
        self.assertEqual(self.paste(report["resume"]), 0)
        self.assertEqual(sorted(self.records()[-1]["result"]), [1, 2])

    def test_a_resume_that_is_interrupted_while_a_server_starts_can_go_on(self) -> None:
        self.cut_short()
        self.change(mcpServers={"shop": SILENT_SERVER})
        process = self.start(*self.words("resume"))
        self.wait_until((self.folder / "silent.input").exists)
        process.terminate()
        self.assertRegex(self.finish(process, 3), "(?s)RL6110.* resume ")

    def test_a_program_from_standard_input(self) -> None:
        self.prepare("die")
        self.file = "-"
        report = self.expect(3, *self.words("run"), stdin=self.source)
        self.assertRegex(report, "same program on standard input:\n.* resume - ")
        self.expect(0, *self.resolve(*self.success))
        self.expect(0, *self.words("resume"), stdin=self.source)


class Staal(Journaled.Case):
    executable = STAALC
    file = "main.staal"
    source = """type Request { do: Text }
fn main(action: Text @trusted, pay: cap shop.pay) -> Receipt {
    pay.pay(Request { do: "echo" })
    let second = pay.pay(Request { do: action })
    pay.pay(Request { do: "echo" })
    return second
}
"""
    success = ["--performed", "re_7"]
    other_start = {"language": "runlet"}
    in_doubt, cancelled, journal_failed = (
        f"run stopped: {kind}: " for kind in ("in_doubt", "cancelled", "journal")
    )

    def prepare(self, action: str = "echo", **server: Any) -> None:
        self.write(self.file, self.source)
        grants = {"pay": {"cap": "shop.pay", "tool": "shop.write"}}
        inputs = {"action": action}
        self.config(entry="main", inputs=inputs, grants=grants, mcpServers=self.shop(server))

    def test_a_changed_config(self) -> None:
        self.leave_in_doubt()
        config = json.loads((self.folder / "config.json").read_text())
        compact = json.dumps(config, sort_keys=True, separators=(",", ":")).encode()
        self.assertEqual(self.records()[0]["config_sha256"], hashlib.sha256(compact).hexdigest())
        self.prepare("die")
        self.refuses("the config.* has changed", *self.words("resume"))

    def test_answers_that_do_not_suit(self) -> None:
        self.leave_in_doubt()
        self.refuses("--status does not suit", *self.resolve("--status", "200", "--body", "x"))
        self.refuses("--reply does not suit", *self.resolve("--reply", "x"))
        self.refuses("--body goes only with --status", *self.resolve("--retry", "--body", "x"))
        self.refuses("not empty", *self.resolve("--performed", ""))

    def test_the_answers_for_http_and_tcp(self) -> None:
        self.leave_in_doubt()
        start, intent = self.records()[:2]
        response = {"status": 201, "body": "é", "complete": True}
        for capability, answer, recorded in (
            ("net.http.post", ["--status", "201", "--body", "é"], response),
            ("net.tcp.exchange", ["--reply", "pong"], {"text": "pong"}),
        ):
            records = start, intent | {"body": {"capability": capability}}
            self.journal.write_text("".join(json.dumps(record) + "\n" for record in records))
            self.expect(0, *self.resolve(*answer))
            self.assertEqual(self.records()[-1]["ok"], recorded)

    def test_modules_and_words_are_part_of_the_identity(self) -> None:
        main = "import tax\nfn main(n: Int) -> Int {\n    return n + tax.rate()\n}\n"
        module = "pub fn rate() -> Int {\n    return 19\n}\n"
        self.write("a/main.staal", main)
        self.write("a/tax.staal", module)
        journal = ["--journal", self.journal_name]
        self.expect(0, "run", "a/main.staal", "--input", "n=1", *journal)
        os.rename(self.folder / "a", self.folder / "b")
        resume = ["resume", "b/main.staal", *journal]
        self.assertEqual(self.expect(0, *resume, "--entry", "main", "--input", "n= 1"), "20\n")
        self.expect(0, *resume, *self.config(entry="main", inputs={"n": 1}))
        self.refuses("the config", *resume, "--input", "n=2")
        self.write("b/tax.staal", module.replace("19", "20"))
        self.refuses("or a module of it", *resume, "--input", "n=1")

    def test_neither_the_log_nor_the_journal_harms_the_other(self) -> None:
        self.prepare()
        self.expect(2, *self.words("run", "--log", "no/such/folder"))
        self.assertFalse(self.journal.exists())
        self.expect(0, *self.words("run", "--log", "run.log"))
        log = (self.folder / "run.log").read_bytes()
        self.refuses("already exists", *self.words("run", "--log", "run.log"))
        self.assertEqual((self.folder / "run.log").read_bytes(), log)
        self.refuses("would replace the journal", *self.words("resume", "--log", "./run.journal"))


if __name__ == "__main__":
    unittest.main()
