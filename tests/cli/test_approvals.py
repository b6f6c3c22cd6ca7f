"""Calls that wait for the owner, and `run --dry-run`."""

import json

from gateway_support import GatewayCase, run_id, status, texts

LOOP = """
return for n in list.range(0, 20) {
    return boundary { return a.write({ n }).arguments.n } catch err { return err.code }
}"""


class ApprovalCase(GatewayCase):
    def setUp(self):
        super().setUp()
        self.settings = {
            "mcpServers": {"a": self.server("a")},
            "tools": {"a.write": {"approve": True}},
        }

    def numbers(self):
        return sorted(arguments["n"] for arguments in self.sent())


class OnATerminal(ApprovalCase):
    def setUp(self):
        super().setUp()
        self.serve(**self.settings)
        self.paused, self.text = self.client.unfinished(LOOP, "awaiting_approval")

    def test_a_loop_asks_once_and_goes_on_after_a_restart(self):
        self.assertRegex(
            self.text, rf'(?s)a\.write\(\{{"n":19\}}\).*approve {self.paused} --config'
        )
        self.client.kill()
        code, out, err = self.on_terminal("y\n", "approve", self.paused, *self.setup)
        self.assertEqual((code, self.sent()), (0, []))
        self.assertIn(' 20. a.write({"n":19})', err)
        self.assertEqual(self.serve().outcome(self.paused), list(range(20)))
        self.assertEqual(self.numbers(), list(range(20)))

    def test_an_approval_covers_only_what_was_chosen(self):
        self.assertIn(
            "Approved 3 of 20",
            self.on_terminal("21\n2 4-5\n", "approve", self.paused, *self.setup)[1],
        )
        self.client.send(
            id="waits",
            method="tools/call",
            params={"name": "get_run", "arguments": {"run": self.paused}},
        )
        self.wait_until(
            lambda: len(self.sent()) == 3
            and self.runs(self.paused)["status"] == "awaiting_approval"
        )
        self.assertIn("Rejected 17 of 17", self.command("reject", self.paused, *self.setup)[1])
        outcomes = self.client.value_of(self.client.receive()["result"])
        self.assertEqual(outcomes, [n if n in (1, 3, 4) else "RL3101" for n in range(20)])
        self.assertEqual(self.numbers(), [1, 3, 4])

    def test_the_model_has_no_way_to_approve(self):
        code, _, err = self.command("approve", self.paused, *self.setup, stdin="y\n")
        self.assertEqual((code, "terminal" in err), (2, True))
        self.client.complaint(LOOP, "invalid", approve=True)
        later, _ = self.client.unfinished(
            LOOP, "awaiting_approval", continue_from=self.paused, repeat_writes=True
        )
        self.assertEqual(self.on_terminal("y\n", "approve", self.paused, *self.setup)[0], 2)
        result = self.client.call("get_run", run=self.paused)
        self.assertEqual(
            (run_id(result), status(result), self.sent()), (later, "awaiting_approval", [])
        )

    def test_the_owner_needs_none_of_the_servers_variables(self):
        self.settings["mcpServers"]["a"]["env"] = {"KEY": "${ONLY_THE_AGENT_HAS_THIS}"}
        self.assertEqual(self.command("reject", self.paused, *self.config(**self.settings))[0], 0)


class ByForm(ApprovalCase):
    def form(self, program=LOOP, **settings):
        self.serve(**self.settings | settings)
        self.client.ask("initialize", capabilities={"elicitation": {}})
        self.client.begin("program", program)
        form = self.client.receive()
        self.assertEqual(form["method"], "elicitation/create")
        return form

    def answer(self, form, **result):
        self.client.send(id=form["id"], result=result)
        return self.client.receive()

    def test_declining_rejects_all(self):
        reply = self.answer(self.form(), action="decline")
        self.assertEqual(
            (self.client.value_of(reply["result"]), self.sent()), (["RL3101"] * 20, [])
        )

    def test_what_is_no_clear_answer_decides_nothing(self):
        odd = {f"call_{n + 1}": "yes" for n in range(20)}
        for result in {"action": "cancel"}, {}, {"action": "accept", "content": odd}:
            reply = self.answer(self.form(), **result)
            self.assertEqual((status(reply["result"]), self.sent()), ("awaiting_approval", []))
            self.client.finish()

    def test_a_call_that_needs_an_earlier_one_gets_a_form_of_its_own(self):
        first = self.form("return a.write({ n: a.write({ n: 1 }).arguments.n + 1 }).arguments.n")
        second = self.answer(first, action="accept")
        self.assertIn('a.write({"n":2})', second["params"]["message"])
        self.assertEqual(self.client.value_of(self.answer(second, action="accept")["result"]), 2)

    def test_an_answer_may_come_after_the_call_has_returned(self):
        form = self.form(reply_within_ms=1500)
        early = self.client.receive()["result"]
        self.assertEqual(status(early), "awaiting_approval")
        self.client.send(id=form["id"], result={"action": "accept", "content": {}})
        self.wait_until(lambda: len(self.sent()) == 20)
        self.assertEqual(self.client.outcome(run_id(early)), list(range(20)))

    def test_a_terminal_may_answer_in_the_forms_place(self):
        form = self.form()
        self.command("reject", self.runs()[0]["id"], *self.setup)
        self.assertEqual(self.client.receive()["params"], {"requestId": form["id"]})
        self.assertEqual(texts(self.answer(form, action="accept")["result"])[0].count("RL3101"), 20)
        self.assertEqual((self.client.finish(), self.sent()), ([], []))


class Run(ApprovalCase):
    def test_it_asks_on_its_terminal_or_stops(self):
        words = [self.write("loop.rnlt", LOOP), *self.config(**self.settings), "--journal", "j"]
        code, out, _ = self.command("run", *words, "--json")
        self.assertEqual(
            (code, len(json.loads(out)["awaiting_approval"]), self.sent()), (3, 20, [])
        )
        code, out, err = self.on_terminal("1-19\n", "resume", *words)
        self.assertEqual((code, json.loads(out)), (0, [*range(19), "RL3101"]))
        self.assertEqual(err.count("Approve them?"), 1)

    def test_a_dry_run_reads_and_lists_the_writes(self):
        program = "return for n in a.read({ all: [1, 2] }).arguments.all { return a.bare({ n }) }"
        words = ["run", "-", "--dry-run", *self.config(**self.settings)]
        code, out, _ = self.command(*words, stdin=program)
        self.assertEqual(code, 0)
        self.assertIn('  1. a.bare({"n":1})\n  2. a.bare({"n":2})\n', out)
        report = json.loads(self.command(*words, "--json", stdin=program)[1])
        self.assertEqual([each["arguments"] for each in report["writes"]], [{"n": 1}, {"n": 2}])
        self.assertEqual(self.command(*words, stdin="return 5")[:2], (0, "5\n"))
        self.assertEqual((len(self.sent("read")), self.sent("bare")), (2, []))
        self.assertEqual(self.command(*words, "--journal", "j")[0], 2)
