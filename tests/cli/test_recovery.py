"""A resumed run sees what the first one saw, and ends as it did."""

from __future__ import annotations

import json
import resource
import unittest
from typing import Any

from staalc_support import StaalcCase
from support import CommandCase, Json

JOURNAL = ["--journal", "run.journal"]
TOKEN = "token-0123456789"


class JournalCase(CommandCase):
    def lines(self, name: str = "run.journal") -> list[Json]:
        return [json.loads(line) for line in (self.folder / name).read_text().splitlines()]

    def rewrite(self, records: list[Json]) -> None:
        self.write("run.journal", "".join(json.dumps(record) + "\n" for record in records))


class Runlet(JournalCase):
    def run_and_resume(self, program: str, reply: Json) -> Json:
        """The first call gets this reply, in which another server's secret may appear."""
        servers = {"shop": self.server("shop"), "vault": self.server("vault")}
        servers["vault"]["env"] = {"KEY": TOKEN}
        text = json.dumps({"jsonrpc": "2.0", "id": "$ID", "result": reply}).replace('"$ID"', "$ID")
        words = [self.write("main.rnlt", program), "--json", *JOURNAL]
        words += self.config(mcpServers=servers, inputs={"reply": text})
        first = self.command("run", *words)
        sent = self.received("shop")
        self.assertEqual(self.command("resume", *words), first)
        self.assertEqual(self.received("shop"), sent)
        self.assertNotIn(TOKEN, (self.folder / "run.journal").read_text())
        report: Json = json.loads(first[1])
        return report

    def test_a_failure_that_holds_a_secret_is_replayed_whole(self) -> None:
        program = """return boundary { return shop.write({ do: "raw", text: reply }) } catch err {
            return shop.write({ code: err.code, message: err.message }).arguments
        }"""
        failure = {"code": TOKEN, "message": f"not for {TOKEN}"}
        reply = {"isError": True, "structuredContent": failure | {"retryable": False}}
        self.assertEqual(self.run_and_resume(program, reply)["result"], failure)

    def test_a_secret_that_is_the_runs_failure_code_is_not_recorded(self) -> None:
        program = 'return fail(shop.read({ do: "raw", text: reply }).key, "no")'
        report = self.run_and_resume(program, {"structuredContent": {"key": TOKEN}})
        self.assertEqual(report["status"], "failed")

    def test_numbers_are_replayed_as_they_came(self) -> None:
        program = """got = shop.read({ do: "raw", text: reply })
        return shop.write({ long: got.long, big: got.whole * 4611686018427387904 }).arguments"""
        report = self.run_and_resume(program, {"structuredContent": {"whole": 2.0, "long": 7**40}})
        self.assertEqual(report["result"]["long"], 7**40)
        self.assertEqual(float(report["result"]["big"]), 2.0**63)


class Staal(JournalCase, StaalcCase):
    SHIP_EACH = """fn ship(item: Text, depot: cap depot.ship) {
    depot.ship(item)
    if item == "slow" { repeat 1000 { } }
    depot.ship(item)
}
fn main(items: List<Text, 3> @trusted, depot: cap depot.ship) {
    parallel(items, ship, depot)
}
"""

    def prepare(self, program: str, **config: Any) -> None:
        grants = {"depot": {"cap": "depot.ship"}}
        simulated = {"fail": [{"cap": "depot.ship", "when_arg": "bad"}]}
        self.words = self.run_words(
            program, grants=grants, adapters={"simulated": simulated}, **config
        )[1:]

    def ends(self, verb: str, **options: Any) -> tuple[int, str | None]:
        """The exit code and the kind of failure. The log is kept in `events`."""
        code, out, _ = self.command(verb, *self.words, *JOURNAL, "--log", "/dev/stdout", **options)
        self.events = [json.loads(line) for line in out.splitlines() if line.startswith("{")]
        return code, self.events[-1].get("failure")

    def logged(self, event: str, *keys: str) -> list[tuple[Any, ...]]:
        return [tuple(map(each.get, keys)) for each in self.events if each["event"] == event]

    def keep_first_actions(self, failure: str) -> None:
        """As if the deadline had passed during the first action of each task."""
        start, *records = self.lines()
        end = {"j": "end", "ok": False, "failure": failure, "message": ""}
        self.rewrite([start, *(each for each in records if each.get("n") == 1), end])

    def test_a_capability_is_no_argument_for_an_action(self) -> None:
        program = 'fn main(depot: cap depot.ship) -> Text {\n    let o = try depot.ship("x", depot)'
        self.prepare(program + "\n    return o.error\n}\n")
        self.assertEqual(
            json.loads(self.output("run", *self.words)),
            "value: depot.ship takes only data, but its argument 2 is the capability depot.ship",
        )

    def test_every_task_is_replayed_up_to_the_deadline(self) -> None:
        self.prepare(self.SHIP_EACH, inputs={"items": list("abc")}, limits={"deadline_ms": 10**7})
        self.assertEqual(self.ends("run"), (0, None))
        self.keep_first_actions("deadline")
        before = self.lines()
        self.assertEqual(self.ends("resume"), (1, "deadline"))
        performed = self.logged("action_performed", "task", "replayed")
        self.assertEqual(performed, [("1.0", True), ("1.1", True), ("1.2", True)])
        self.assertEqual(self.lines(), before)

    def test_one_tasks_limit_may_hide_anothers_deadline(self) -> None:
        limits = {"deadline_ms": 10**7, "max_steps": 100}
        self.prepare(self.SHIP_EACH, inputs={"items": ["slow", "b"]}, limits=limits)
        self.assertEqual(self.ends("run"), (1, "step_limit"))
        self.keep_first_actions("step_limit")
        self.assertEqual(self.ends("resume"), (1, "step_limit"))

    def test_a_recorded_limit_that_the_replay_does_not_meet(self) -> None:
        self.prepare(self.SHIP_EACH, inputs={"items": ["a"]})
        self.assertEqual(self.ends("run"), (0, None))
        *records, end = self.lines()
        for failure in "step_limit", "depth_limit", "deadline":
            self.rewrite([*records, end | {"ok": False, "failure": failure, "message": ""}])
            self.assertEqual(self.ends("resume"), (3, "journal"))

    def test_a_recorded_reply_needs_an_output_or_an_error(self) -> None:
        program = "fn main(depot: cap depot.ship) -> Int {\n"
        program += "    return validate propose(Int, tokens: 200)\n}\n"
        self.prepare(program, model={"provider": "script", "responses": [{"output": 4}]})
        self.assertEqual(self.ends("run"), (0, None))
        *records, reply, _ = self.lines()
        del reply["ok"]["output"]
        self.rewrite([*records, reply])
        self.assertEqual(self.ends("resume"), (3, "journal"))

    def test_every_answer_that_the_journal_loses_is_logged(self) -> None:
        self.prepare(self.SHIP_EACH, inputs={"items": ["a", "bad", "c"]})
        self.assertEqual(self.ends("run"), (1, "action"))
        journal = self.folder / "run.journal"
        size = len(b"".join(journal.read_bytes().splitlines(True)[:4]))
        error = next(each["err"] for each in self.lines() if "err" in each)
        journal.unlink()

        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        self.assertEqual(self.ends("run", preexec_fn=limit), (3, "journal"))
        self.assertEqual(
            self.logged("journal_write_failed", "operation", "op", "answer"),
            [
                ("1.0:1", "action", {"receipt": "sim-1"}),
                ("1.1:1", "action", {"err": error}),
                ("1.2:1", "action", {"receipt": "sim-2"}),
            ],
        )


if __name__ == "__main__":
    unittest.main()
