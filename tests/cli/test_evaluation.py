"""Random programs give the result, and make the calls, that a plain model of the language does."""

import json
import os
import sys
from collections import Counter, defaultdict
from pathlib import Path

from model import REPLIES, Program, Unspecified
from support import CommandCase

FIXTURE_SERVER = Path(__file__).resolve().parents[1] / "conformance" / "fixture_server.py"
PROGRAMS = int(os.environ.get("SLUICE_RANDOM_PROGRAMS", "400"))


def scripted(effect):
    cases = {
        reply: {"error": {"code": error[0], "message": "no", "retryable": error[1]}}
        for reply, error in REPLIES.items()
        if error
    }
    return {"effect": effect, "replies": {"by": "reply", "cases": cases, "default": {"echo": True}}}


class EvaluationTest(CommandCase):
    def open_gateway(self, loop_concurrency):
        tools = {"s.read": scripted("pure"), "s.write": scripted("unsafe")}
        arguments = [str(FIXTURE_SERVER), self.write("tools.json", tools), "s", "s.log"]
        config = self.config(
            mcpServers={"s": {"command": sys.executable, "args": arguments}},
            limits={"loop_concurrency": loop_concurrency},
            retry={"reads": 0, "base_ms": 0},
            written_order=False,
        )
        self.gateway = self.start("mcp", *config)
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t"}}
        self.ask("initialize", hello)

    def ask(self, method, params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        print(json.dumps(request), file=self.gateway.stdin, flush=True)
        return json.loads(self.gateway.stdout.readline())["result"]

    def run_programs(self, seeds):
        """Checks each outcome, and gives the programs that the model can speak for."""
        programs = []
        for program in map(Program, seeds):
            try:
                expected = program.run()
            except Unspecified:
                continue
            arguments = {"program": program.source, "repeat_writes": True}
            reply = self.ask("tools/call", {"name": "compose", "arguments": arguments})
            text, about = reply["content"][0]["text"], f"seed {program.seed}:{program.source}"
            if isinstance(expected, str):
                self.assertIn(f"[{expected}]", text, about)
            else:
                self.assertEqual(text, str(expected), about)
            programs.append(program)
        self.gateway.stdin.close()
        self.assertEqual(self.gateway.wait(), 0)
        self.assertGreater(len(programs), len(seeds) * 0.9)
        return programs

    def calls_by_seed(self):
        calls = defaultdict(Counter)
        for line in self.log("s"):
            if line["event"] == "start":
                tool, given = line["tool"].removeprefix("s."), line["arguments"]
                key = tool, given["reply"], given["site"], tuple(given["at"]), given["v"]
                calls[int(given["site"].split(".")[0])][key] += 1
        for made in calls.values():
            again = [key for key, count in made.items() if count > 1]
            self.assertEqual([key for key in again if key[0] == "write" or key[1] == "fine"], [])
        return calls

    def test_one_iteration_at_a_time_makes_exactly_the_calls_of_the_model(self):
        self.open_gateway(loop_concurrency=1)
        programs = self.run_programs(range(PROGRAMS))
        calls = self.calls_by_seed()
        for program in programs:
            made, about = set(calls[program.seed]), f"seed {program.seed}:{program.source}"
            if program.may_read_more:
                made = {key for key in made if key[0] == "write" or key in program.calls}
            self.assertEqual(made, set(program.calls), about)

    def test_concurrent_iterations_give_the_same_outcomes(self):
        self.open_gateway(loop_concurrency=16)
        programs = self.run_programs(range(PROGRAMS, 2 * PROGRAMS))
        calls = self.calls_by_seed()
        for program in programs:
            self.assertLessEqual(set(program.calls), set(calls[program.seed]), program.source)
