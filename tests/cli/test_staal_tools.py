"""A manifest's tools, from `staalc mcp` and from the config's `staal`."""

import contextlib
import json
import sqlite3

from gateway_support import GatewayCase, texts
from support import STAALC

PROGRAM = """
type Paid { order: Text, amount: Money }
type Order { do: Text }

fn pay(order: Text, amount: Money, bank: cap bank.pay) -> Paid {
    print("paying")
    if order == "bad" { fail("no such order") }
    bank.pay(Paid { order: order, amount: amount })
    return Paid { order: order, amount: amount }
}

fn twice(n: Int) -> Int { return 2 * n }

fn ask() -> Optional<Text> { return read_line() }

fn steps(db: cap db.sqlite.execute, file: Text, gate: cap gate.pass) -> Int {
    db.execute(file, "INSERT INTO t VALUES (1)")
    gate.pass(Order { do: "meet" })
    db.execute(file, "INSERT INTO t VALUES (2)")
    return 2
}
"""


def euros(amount):
    return {"amount": amount, "currency": "EUR"}


class ToolsCase(GatewayCase):
    def manifest(self, *tools):
        self.write("tools/main.staal", PROGRAM)
        tools = [{"program": "main.staal", "entry": each["name"]} | each for each in tools]
        return self.write(
            "tools/m.json", {"server": {"name": "depot", "journals": "runs"}, "tools": tools}
        )

    def paying(self, **members):
        grant = {"cap": "bank.pay", "each": euros("50"), "uses": 1, "tool": "a.write"}
        return {
            "name": "pay",
            "mcpServers": {"a": self.server("a")},
            "grants": {"bank": grant},
        } | members

    def stepping(self):
        self.file = str(self.folder / "t.db")
        self.sql("CREATE TABLE t (n)")
        grants = {
            "db": {"cap": "db.sqlite.execute", "only": [self.file]},
            "gate": {"cap": "gate.pass", "tool": "a.read"},
        }
        return {"name": "steps", "mcpServers": {"a": self.server("a")}, "grants": grants}

    def sql(self, statement):
        with contextlib.closing(sqlite3.connect(self.file)) as connection:
            return connection.execute(statement).fetchall()


class Server(ToolsCase):
    executable = STAALC

    def test_functions_are_tools(self):
        client = self.connect(self.manifest(self.paying(description="Pays."), {"name": "twice"}))
        self.assertEqual(client.ask("initialize")["result"]["serverInfo"]["name"], "depot")
        pay, twice = client.ask("tools/list")["result"]["tools"]
        self.assertEqual(
            (pay["description"], pay["inputSchema"]["required"]), ("Pays.", ["order", "amount"])
        )
        self.assertEqual((pay["outputSchema"]["type"], "outputSchema" in twice), ("object", False))
        result = client.call("pay", order="o1", amount=euros("8.50"))
        self.assertEqual(result["structuredContent"], {"order": "o1", "amount": euros("8.50")})
        self.assertEqual(json.loads(texts(result)[0]), result["structuredContent"])
        self.assertEqual(texts(client.call("twice", n=2**61)), [str(2**62)])
        for arguments, why in [
            ({"order": "bad", "amount": euros("1")}, "no such order"),
            ({"order": "o2", "amount": euros("51")}, "capability"),
            ({"order": "o2"}, "amount"),
            ({"order": "o2", "amount": euros("1"), "bank": {}}, "bank"),
        ]:
            result = client.call("pay", **arguments)
            self.assertEqual((result["isError"], why in texts(result)[0]), (True, True), result)
        self.assertEqual(client.ask("tools/call", name="other")["error"]["code"], -32602)
        self.assertEqual((client.finish(), len(self.sent())), ([], 1))
        self.assertEqual((self.folder / "tools/runs/pay").stat().st_mode & 0o777, 0o700)

    def test_a_mistake_is_found_at_the_start(self):
        absent = self.paying()
        absent["grants"]["bank"]["tool"] = "a.absent"
        for tool, why in [
            ({"name": "ask"}, "read_line"),
            ({"name": "pay"}, "bank"),
            ({"name": "twice", "inputs": {}}, "inputs"),
            ({"name": "twice", "quota": {"window": "31d", "calls": 1}}, "window"),
            ({"name": "twice", "once": {"by": ["m"], "keep": "7d"}}, "once"),
            ({"name": "../twice", "entry": "twice"}, "name"),
            (absent, "absent"),
        ]:
            code, out, err = self.command("mcp", self.manifest(tool))
            self.assertEqual((code, out, why in err), (2, "", True), err)

    def test_a_quota_reserves_the_worst_case_and_holds_over_restarts(self):
        manifest = self.manifest(self.paying(quota={"window": "1h", "money": euros("100")}))
        refused = []
        for number in range(3):
            client = self.connect(manifest)
            refused.append("isError" in client.call("pay", order=str(number), amount=euros("30")))
            client.finish()
        self.assertEqual((refused, len(self.sent())), ([False, False, True], 2))
        self.assertRegex(
            self.command("mcp", "status", manifest)[1], r"pay: .*60\.00 EUR.*\n0 unfinished"
        )

    def test_once_answers_a_repeat_with_the_first_outcome(self):
        client = self.connect(self.manifest(self.paying(once={"by": ["order"], "keep": "7d"})))
        for number, amount in enumerate(["1", "2", "3"]):
            params = {"name": "pay", "arguments": {"order": "o1", "amount": euros(amount)}}
            client.send(id=number, method="tools/call", params=params)
        self.assertEqual(len({texts(reply["result"])[0] for reply in client.finish()}), 1)
        self.assertEqual(len(self.sent()), 1)

    def test_an_unfinished_run_is_resumed_at_the_start(self):
        manifest = self.manifest(self.stepping())
        client = self.connect(manifest)
        client.send(
            id=0, method="tools/call", params={"name": "steps", "arguments": {"file": self.file}}
        )
        self.wait_until(lambda: self.sent("read"))
        client.kill()
        self.assertRegex(
            self.command("mcp", "status", manifest)[1], r"steps: unfinished run .*\n1 unf"
        )
        client = self.connect(manifest)
        self.assertEqual(texts(client.call("steps", file=self.file)), ["2"])
        client.finish()
        self.assertEqual(sorted(self.sql("SELECT n FROM t")), [(1,), (1,), (2,), (2,)])


class InProcess(ToolsCase):
    def test_programs_are_checked_against_them_and_limits_apply(self):
        self.serve(
            staal={"depot": self.manifest({"name": "twice"})}, tools={"depot.*": {"uses": 2}}
        )
        self.assertIn(
            "twice({ n: Integer }) -> Integer\n  [read]",
            texts(self.client.call("find_tools", query="twice"))[0],
        )
        self.assertIn("RL2311", self.client.complaint("return depot.twice({ m: 1 })", "invalid"))
        self.assertEqual(self.client.value("return depot.twice({ n: depot.twice({ n: 1 }) })"), 4)
        self.assertIn("RL3101", self.client.complaint("return depot.twice({ n: 9 })", "failed"))
        self.client.finish()

    def test_a_crash_inside_one_resumes_inside_it(self):
        self.serve(staal={"depot": self.manifest(self.stepping())})
        program, inputs = "return depot.steps({ file })", {"file": self.file}
        self.client.begin(0, program, inputs=inputs)
        self.wait_until(lambda: self.sent("read"))
        self.client.kill()
        run = self.runs()[0]["id"]
        self.assertIn("RL3102", self.serve().complaint(program, "failed", inputs=inputs))
        self.assertIn(
            "get_run", self.client.complaint(program, "failed", inputs=inputs, continue_from=run)
        )
        self.client.send(
            id=2, method="tools/call", params={"name": "get_run", "arguments": {"run": run}}
        )
        self.client.begin(
            3, "return depot.steps({ file })", inputs={"file": f"{self.folder}//t.db"}
        )
        self.assertEqual([texts(reply["result"])[0] for reply in self.client.finish()], ["2", "2"])
        self.assertEqual(sorted(self.sql("SELECT n FROM t")), [(1,), (1,), (2,), (2,)])

    def kill_halfway(self, program, **settings):
        self.serve(staal={"depot": self.manifest(self.stepping(), {"name": "twice"})}, **settings)
        self.client.begin(0, program, inputs={"file": self.file})
        self.wait_until(lambda: self.sent("read"))
        run = self.runs()[0]["id"]
        self.client.kill()
        return run

    def test_a_resume_that_reaches_a_limit_still_finishes_one(self):
        program = "return [depot.steps({ file }), depot.twice({ n: depot.twice({ n: 1 }) })]"
        run = self.kill_halfway(program, limits={"max_calls": 2})
        self.serve().begin(0, "return depot.steps({ file })", inputs={"file": f"/{self.file}"})
        self.client.send(
            id=1, method="tools/call", params={"name": "get_run", "arguments": {"run": run}}
        )
        answers = {reply["id"]: texts(reply["result"])[0] for reply in self.client.finish()}
        self.assertRegex(answers[1], "(?s)max_calls.*succeeded: depot.steps")
        self.assertEqual(sorted(self.sql("SELECT n FROM t")), [(1,), (1,), (2,), (2,)])

    def test_one_whose_program_has_changed_is_the_owners_to_settle(self):
        program = "return depot.steps({ file })"
        run = self.kill_halfway(program)
        self.write("tools/main.staal", f"{PROGRAM}// changed")
        self.assertRegex(texts(self.serve().call("get_run", run=run))[0], f"resolve {run}")
        self.on_terminal("y\n", "resolve", run, *self.setup, "--result", "9")
        self.assertEqual(self.client.outcome(run), 9)
        self.assertEqual(self.sql("SELECT n FROM t"), [(1,)])
