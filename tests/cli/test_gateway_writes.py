"""No write twice, fix and continue, and limits over many runs."""

import contextlib
import itertools
import json
import random
import select
import shutil
import sqlite3
import time

from gateway_support import Client, GatewayCase, run_id, status, texts
from support import READ, is_running, tool
from world_support import RELEASE

TOOLS = [
    tool("read", READ),
    tool("write", {"openWorldHint": True}),
    tool("put", {"idempotentHint": True}),
]
WRITE = "return a.write({ n: 1 }).arguments.n"
BROKEN = "return a.write({ n: 1 }).arguments.absent"
HOUR_MS = 3_600_000


class WritesCase(GatewayCase):
    def setUp(self):
        super().setUp()
        self.serve_with()

    def serve_with(self, **settings):
        return self.serve(mcpServers={"a": self.server("a", TOOLS)}, journals="runs", **settings)

    def let_time_pass(self, ms):
        with contextlib.closing(sqlite3.connect(self.folder / "runs/state.db")) as state, state:
            state.execute("UPDATE runs SET ended = ended - ?1, expires = expires - ?1", [ms])

    def stop_in_doubt(self):
        run, text = self.client.unfinished('return a.write({ do: "die" })', "stopped")
        self.assertRegex(text, rf"(?s)RL6109.*outcome unknown.*resolve {run} --config /")
        return run


class NoWriteTwice(WritesCase):
    def test_a_result_that_has_arrived_frees_its_writes(self):
        self.assertEqual([self.client.value(WRITE), self.client.value(WRITE)], [1, 1])
        self.client.finish()
        self.assertEqual((self.serve().value(WRITE), len(self.sent())), (1, 3))

    def test_a_reply_that_was_never_read_blocks_the_same_program(self):
        lost = self.client
        lost.begin("lost", WRITE)
        select.select([lost.process.stdout], [], [])
        time.sleep(0.05)
        lost.kill()
        text = self.serve().complaint(WRITE, "failed")
        first = self.runs()[0]["id"]
        self.assertRegex(text, rf'(?s)RL3102.*continue_from: "{first}".*repeat_writes')
        self.assertEqual(self.client.outcome(first), 1)
        self.assertEqual(len(self.sent()), 1)

    def test_a_reply_that_crosses_a_cancellation_has_not_arrived(self):
        self.client.value(WRITE)
        self.client.send(
            method="notifications/cancelled", params={"requestId": self.client.last_id}
        )
        self.assertIn("RL3102", self.client.complaint(WRITE, "failed"))
        self.assertEqual(len(self.sent()), 1)

    def test_no_boundary_catches_it_and_no_spelling_evades_it(self):
        self.client.complaint(BROKEN, "failed")
        caught = "return boundary { return a.write({ n: 2 / 2 }) } catch err { return 0 }"
        self.assertIn("RL3102", self.client.complaint(caught, "failed"))
        self.client.value("return [a.write({ n: 2 }), a.put({ n: 1 })]")
        self.assertEqual(self.client.value(WRITE, repeat_writes=True), 1)
        self.assertEqual(self.sent(), [{"n": 1}, {"n": 2}, {"n": 1}])

    def test_of_equal_programs_sent_at_once_to_three_gateways_one_writes(self):
        clients = [self.client, self.serve(), self.serve()]
        for number in range(12):
            clients[number % 3].begin(number, BROKEN)
        answers = [texts(reply["result"])[0] for client in clients for reply in client.finish()]
        self.assertEqual((sum("RL3102" in text for text in answers), len(self.sent())), (11, 1))

    def test_a_finished_run_blocks_for_an_hour_and_a_doubt_for_ever(self):
        finished, _ = self.client.unfinished(BROKEN, "failed")
        doubtful = self.stop_in_doubt()
        self.client.finish()
        self.let_time_pass(HOUR_MS)
        self.assertEqual(self.serve().value(WRITE), 1)
        self.client.finish()
        self.let_time_pass(24 * 400 * HOUR_MS)
        again = 'return a.write({ do: "die" })'
        for way in {}, {"repeat_writes": True}, {"continue_from": doubtful}:
            self.assertRegex(self.serve().complaint(again, "failed", **way), "RL3102.*unknown")
        kept = [run["id"] for run in self.runs()]
        self.assertEqual((finished in kept, doubtful in kept), (False, True))
        self.assertFalse((self.folder / f"runs/{finished}.journal").exists())


class Doubts(WritesCase):
    def test_only_the_owner_settles_one(self):
        run = self.stop_in_doubt()
        self.assertEqual(status(self.client.call("get_run", run=run)), "stopped")
        self.assertEqual(self.runs(run)["calls"][0]["state"], "in_doubt")
        words = ["resolve", run, *self.setup, "--result", "7"]
        code, _, err = self.command(*words, stdin="y\n")
        self.assertEqual((code, "terminal" in err), (2, True))
        self.assertIn("Settled 0 of 1", self.on_terminal("\n", *words)[1])
        _, out, err = self.on_terminal("y\n", *words)
        self.assertIn('a.write({"do":"die"})', err)
        self.assertEqual((self.client.outcome(run), len(self.sent())), (7, 1))

    def test_a_write_that_did_not_happen_is_free_again(self):
        run = self.stop_in_doubt()
        self.on_terminal("y\n", "resolve", run, *self.setup, "--failed", "not there")
        self.stop_in_doubt()
        self.assertEqual(len(self.sent()), 2)

    def test_a_killed_gateways_write_in_flight_is_one(self):
        program = 'return after a.write({ n: 1 }) { return a.write({ do: "hold" }) }'
        self.client.begin("killed", program)
        self.wait_until(lambda: len(self.sent()) == 2)
        (running,) = self.runs()
        self.client.kill()
        self.assertEqual((running["status"], self.runs()[0]["status"]), ("running", "stopped"))
        text = self.serve().complaint(program, "failed", continue_from=running["id"])
        self.assertRegex(text, r'RL3102.*"hold".*unknown')
        self.assertEqual(len(self.sent()), 2)

    def test_one_blocks_even_while_its_run_waits_for_another_write(self):
        self.client.finish()
        servers = {name: self.server(name, TOOLS) for name in "ab"}
        self.serve(mcpServers=servers).begin(
            0, 'return [a.write({ do: "die" }), b.write({ do: "hold" })]'
        )
        self.wait_until(lambda: self.sent() and self.received("b"))
        self.assert_gone("a")
        self.client.value("return a.read()")
        text = self.client.complaint('return a.write({ do: "die" })', "failed", repeat_writes=True)
        self.assertRegex(text, r"(?s)RL3102.*unknown.* resolve [0-9a-f]{16}.*continue_from")

    def test_none_is_settled_behind_the_back_of_a_successor(self):
        run = self.stop_in_doubt()
        program = 'return after a.read({ do: "hold" }) { return a.write({ do: "die" }) }'
        self.client.begin(0, program, continue_from=run)
        self.wait_until(lambda: self.sent("read"))
        words = ["y\n", "resolve", run, *self.setup, "--result", "7"]
        self.assertIn("is running", self.on_terminal(*words)[2])
        self.client.begin(1, 'return a.read({ do: "release" })')
        self.client.finish()
        self.on_terminal(*words)
        self.assertEqual(self.serve().value('return a.write({ do: "die" })', continue_from=run), 7)
        self.assertEqual(len(self.sent()), 1)

    def test_a_gateway_that_is_told_to_end_resumes_nothing(self):
        first = self.client
        first.begin(0, 'return after a.read({ do: "hold" }) { return a.write() }')
        self.wait_until(lambda: self.sent("read"))
        params = {"name": "get_run", "arguments": {"run": self.runs()[0]["id"]}}
        self.serve().send(id=0, method="tools/call", params=params)
        self.client.ask("ping")
        self.client.process.terminate()
        first.kill()
        self.assertEqual(self.client.process.wait(10), 0)

    def test_an_unfinished_run_goes_on_after_a_restart(self):
        program = """
            first = a.write({ now })
            waited = a.read({ do: "meet" })
            return after waited { return a.write({ word, now }).arguments.word }"""
        self.client.begin("killed", program.replace("\n", "\r\n"), inputs={"word": "é"})
        self.wait_until(lambda: self.sent("read"))
        self.client.kill()
        self.serve().begin("partner", 'return a.read({ do: "meet" })')
        self.client.send(
            id="again",
            method="tools/call",
            params={"name": "get_run", "arguments": {"run": self.runs()[0]["id"]}},
        )
        answers = {reply["id"]: texts(reply["result"])[0] for reply in self.client.finish()}
        first, second = self.sent()
        self.assertEqual((answers["again"], first["now"]), ('"é"', second["now"]))


class FixAndContinue(WritesCase):
    def test_the_corrected_program_gets_the_reads_and_the_writes(self):
        start = 'n = a.read({ do: "add" }).total\nmade = [a.write({ n }), a.put({ n })]\n'
        late = 'late = after made { return a.read({ do: "add" }).total }\n'
        run, text = self.client.unfinished(f"{start}{late}return late.absent", "failed")
        self.assertIn(f'continue_from: "{run}"', text)
        result = self.client.call(
            "compose", program=f"{start}{late}return [n, late]", continue_from=run
        )
        self.assertEqual(self.client.value_of(result), [1, 3])
        self.assertIn("not sent: 2", texts(result)[1])
        self.assertEqual((len(self.sent()), len(self.sent("put"))), (1, 2))
        self.assertEqual(self.runs(run)["continued_by"], run_id(result))
        self.assertEqual(self.client.outcome(run), [1, 3])

    def test_each_record_serves_once(self):
        run, _ = self.client.unfinished(BROKEN, "failed")
        self.client.value(
            "return for i in [1, 2, 3] { return a.write({ n: 1 }) }", continue_from=run
        )
        self.assertEqual(len(self.sent()), 3)

    def test_two_programs_that_continue_one_run_write_once(self):
        run, _ = self.client.unfinished(BROKEN, "failed")
        clients = [self.client, self.serve(), self.serve()]
        for client in clients:
            client.begin(0, "return [a.write({ n: 1 }), a.write({ n: 2 })]", continue_from=run)
        for client in clients:
            result = client.receive()["result"]
            self.assertTrue(status(result) == "done" or "still running" in texts(result)[0], result)
        self.client.value("return [a.write({ n: 1 }), a.write({ n: 2 })]", continue_from=run)
        self.assertEqual(self.sent(), [{"n": 1}, {"n": 2}])

    def test_a_run_that_was_refused_halfway_is_taken_over_too(self):
        run, _ = self.client.unfinished(BROKEN, "failed")
        program = "return after a.write({ n: 0 }) { return a.write({ n: 1 }) }"
        self.assertIn(run, self.client.complaint(program, "failed"))
        self.client.value(program, continue_from=run)
        self.assertEqual(self.sent(), [{"n": 1}, {"n": 0}])

    def test_a_write_that_failed_is_sent_again_only_on_request(self):
        program = 'return after a.write({ n: 1 }) { return a.write({ do: "refuse" }) }'
        run, _ = self.client.unfinished(program, "failed")
        self.assertIn("repeat_writes", self.client.complaint(program, "failed", continue_from=run))
        self.client.complaint(program, "failed", continue_from=run, repeat_writes=True)
        self.assertEqual(self.sent(), [{"n": 1}, {"do": "refuse"}, {"do": "refuse"}])

    def test_a_failure_that_a_later_run_has_made_good_is_not_served(self):
        call = 'a.write({ do: "refuse_once" })'
        run, _ = self.client.unfinished(f"return {call}", "failed")
        self.client.complaint(
            f"return {call}.absent", "failed", continue_from=run, repeat_writes=True
        )
        self.assertEqual(
            (self.client.value(f"return {call}", continue_from=run), len(self.sent())), ({}, 2)
        )

    def test_neither_the_time_nor_a_changed_variable_makes_a_write_new(self):
        def serve(account):
            self.serve(mcpServers={"a": self.server("a", TOOLS) | {"env": {"ACCOUNT": account}}})

        program = 'return a.write({ now, to: "account-one" })'
        serve("account-one")
        run, _ = self.client.unfinished(f"{program}.absent", "failed")
        serve("account-two")
        self.client.value(program, continue_from=run)
        self.assertEqual(len(self.sent()), 1)

    def test_an_invalid_program_closes_no_run_and_an_unknown_run_is_named(self):
        run, _ = self.client.unfinished(BROKEN, "failed")
        self.client.complaint("return a.wirte()", "invalid", continue_from=run)
        self.assertNotIn("continued_by", self.runs(run))
        self.assertIn("0" * 16, self.client.complaint(WRITE, "failed", continue_from="0" * 16))
        self.assertIn("run's id", self.client.complaint(WRITE, "invalid", continue_from="../x"))
        self.assertIn("no record", texts(self.client.call("get_run", run="0" * 16))[0])


class Windows(WritesCase):
    def test_a_max_holds_over_processes_and_a_kill(self):
        for seed in range(3):
            with self.subTest(seed=seed):
                self.setUp()
                self.serve_with(tools={"a.write": {"amount": "cents", "max": 100}})
                clients, moment = [self.client, self.serve(), self.serve()], random.Random(
                    seed
                ).randrange(14)
                for number in range(50):
                    clients[number % 3].begin(
                        number, f"return a.write({{ cents: 7, n: {number} }})"
                    )
                self.wait_until(lambda: len(self.sent()) >= moment // 2)
                clients[0].kill()
                clients[0] = self.serve()
                for number in range(0, 50, 3):
                    clients[0].begin(number, f"return a.write({{ cents: 7, n: {number} }})")
                answers = [reply["result"] for client in clients for reply in client.finish()]
                numbers = [arguments["n"] for arguments in self.sent()]
                self.assertLessEqual(7 * len(numbers), 100)
                self.assertEqual(len(numbers), len(set(numbers)))
                self.assertGreaterEqual(sum("RL3101" in texts(each)[0] for each in answers), 22)

    def test_a_window_passes_and_a_run_may_have_its_own(self):
        self.serve_with(
            tools={"a.read": {"uses": 1, "per": "1s"}, "a.put": {"uses": 1, "per": "run"}}
        )
        self.assertIn("1 use", texts(self.client.call("find_tools", query="a.put"))[0])
        self.client.value("return [a.read(), a.put()]")
        self.assertRegex(self.client.complaint("return a.read()", "failed"), "RL3101.*last 1s")
        self.assertIn("RL3101", self.client.complaint("return [a.put(), a.put()]", "failed"))
        self.wait_until(
            lambda: status(self.client.call("compose", program="return a.read()")) == "done"
        )
        self.assertEqual(len(self.sent("read")), 2)

    def test_a_call_that_never_left_costs_nothing(self):
        self.serve_with(tools={"a.write": {"uses": 1}})
        self.client.complaint(
            'return after a.read({ do: "leave" }) { return a.write({ n: 1 }) }', "failed"
        )
        self.assertEqual(self.client.value(WRITE), 1)


class Listing(WritesCase):
    def test_the_owner_sees_each_run_with_its_program_and_calls(self):
        self.assertEqual(self.runs(), [])
        read = run_id(self.client.call("compose", program="return a.read({ q: 5 })"))
        self.assertFalse((self.folder / "runs/state.db").exists())
        wrote, _ = self.client.unfinished(BROKEN, "failed")
        self.client.finish()
        listed = self.command("runs", *self.setup)[1]
        self.assertRegex(listed, rf"{read} .* done .*a\.read.*\n{wrote} .* failed .*a\.write")
        self.assertRegex(
            self.command("runs", read, *self.setup)[1], r'(?s)q: 5.*read +a\.read\(\{"q":5\}\)'
        )
        self.assertRegex(
            self.command("runs", wrote, *self.setup)[1], r'succeeded +a\.write\(\{"n":1\}\)'
        )
        self.assertEqual(self.command("runs", "f" * 16, *self.setup)[0], 2)

    def test_nothing_that_is_kept_holds_a_secret_or_is_open_to_others(self):
        server = self.server("a", TOOLS) | {"env": {"KEY": 'hunter2"\n' * 99, "B": "hunter2-b"}}
        self.serve(mcpServers={"a": server}, journals="runs", tools={"a.put": {"approve": True}})
        key = 'key = a.read({ do: "token" }).id\n'
        self.client.value('return a.write({ literal: "hunter2-b" })')
        for use in (
            "a.read({ key })",
            "a.write({ key })",
            "a.put({ key })",
            "[key, list.range(0, 20000)]",
        ):
            self.client.call("compose", program=f"{key}return {use}")
        self.client.finish()
        for path in (self.folder / "runs").rglob("*"):
            self.assertEqual(path.stat().st_mode & 0o077, 0, path)
            self.assertNotIn(b"hunter2", b"" if path.is_dir() else path.read_bytes(), path)

    def test_without_a_folder_reads_go_on_and_writes_are_refused(self):
        self.write("runs", "a file")
        self.assertEqual(self.client.value("return a.read().tool"), "read")
        self.assertIn("runs", self.client.complaint(WRITE, "failed"))
        self.assertEqual(self.sent(), [])


class Crashes(WritesCase):
    PROGRAM = """
        first = for n in [1, 2] { return a.write({ n }).arguments.n }
        return after first { return first + [a.write({ n: 3 }).arguments.n] }"""

    def is_killed_at(self, point):
        """The sanitizers would add crash points of their own, so this is the release build."""
        crashing = {"LD_PRELOAD": str(RELEASE / "libcrash_points.so"), "CRASH_AT": str(point)}
        options = {"executable": RELEASE / "runlet", "env": self.environment | crashing}
        client = Client(self, self.start("mcp", *self.setup, **options))
        with contextlib.suppress(BrokenPipeError):
            client.begin(0, self.PROGRAM)
        select.select([client.process.stdout], [], [])
        with contextlib.suppress(BrokenPipeError):
            client.process.stdin.close()
        client.process.wait()
        self.wait_until(lambda: not any(is_running(line.get("pid", 0)) for line in self.log("a")))
        return client.process.returncode != 0

    def settle(self, run):
        for call in self.runs(run)["calls"]:
            if call["state"] == "in_doubt":
                made = ["--result", json.dumps({"arguments": call["arguments"]})]
                answer = made if call["arguments"] in self.sent() else ["--retry"]
                words = [run, *self.setup, "--operation", call["operation"], *answer]
                self.assertEqual(self.on_terminal("y\n", "resolve", *words)[0], 0)
                self.doubts.add(answer[0])

    def test_a_kill_at_any_point_and_a_client_that_sends_again_repeat_no_write(self):
        self.doubts = set()
        self.client.finish()
        for point in itertools.count(1):
            shutil.rmtree(self.folder / "runs", ignore_errors=True)
            (self.folder / "a.log").unlink(missing_ok=True)
            if not self.is_killed_at(point):
                break
            with self.subTest(point=point):
                crashed = [run["id"] for run in self.runs()]
                again = self.serve().call("compose", program=self.PROGRAM)
                if status(again) != "done":
                    self.assertRegex(texts(again)[0], "RL3102")
                    self.settle(crashed[0])
                    again = self.client.call("get_run", run=crashed[0])
                self.assertEqual(self.client.value_of(again), [1, 2, 3])
                self.assertEqual(sorted(each["n"] for each in self.sent()), [1, 2, 3])
                self.client.finish()
        self.assertEqual(self.doubts, {"--result", "--retry"})
