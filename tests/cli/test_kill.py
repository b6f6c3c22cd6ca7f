"""Runs that write to a real server, and are killed by SIGKILL at random moments and resumed.

SLUICE_KILLS is how many kills must land in each language, and SLUICE_KILL_SEED the first seed. A
seed fixes the program; where its kills land is also up to the machine.
"""

from __future__ import annotations

import fcntl
import itertools
import json
import os
import random
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from support import PATIENCE_S, STAALC, CommandCase, Json

KILLS = int(os.environ.get("SLUICE_KILLS", "10"))
FIRST_SEED = int(os.environ.get("SLUICE_KILL_SEED", "0"))
SERVER = Path(__file__).resolve().with_name("ledger_server.py")

# Every write has an id of its own. The calls of `racers` cost the same and are never declined, so
# timing decides which of them are refused, but not how many.
RUNLET_STEP = """{
    seen = bank.look(item + { bad: false })
    kept = bank.put(item + { id: seen.id + "/put", bad: false })
    return after kept {
        return boundary {
            made = bank.charge(item)
            return { id: made.id, end: "charged" }
        } catch err {
            noted = bank.note(item + { id: item.id + "/note", bad: false })
            return { id: item.id, end: "refused" if err.code == "RL3101" else "declined", noted }
        }
    }
}"""
RUNLET_PROGRAM = f"""
first = fold ends = [] for item in in_turn {{
    end = boundary {RUNLET_STEP} catch err {{ return err }}
    return ends + [end]
}}
second = after first {{ return for item in together {RUNLET_STEP} }}
third = after second {{ return for item in racers {RUNLET_STEP} }}
return {{ fixed: first + second, raced: third }}
"""

STAAL_PROGRAM = """
type Item { id: Text, amount: Int, wait_ms: Int, bad: Bool }
type End { id: Text, end: Text }
type Ends { fixed: List<End, 20>, tasks: List<End, 20> }

fn beside(item: Item, suffix: Text) -> Item {
    return Item { id: "\\(item.id)/\\(suffix)", amount: 0, wait_ms: item.wait_ms, bad: false }
}

fn step(item: Item, charge: cap bank.charge, put: cap bank.put, note: cap bank.note) -> End {
    put.put(beside(item, "put"))
    let made = try charge.charge(item)
    if made.ok { return End { id: item.id, end: "charged" } }
    note.note(beside(item, "note"))
    return End { id: item.id, end: "not charged" }
}

fn main(
    in_turn: List<Item, 20> @trusted, together: List<Item, 20> @trusted,
    counted: cap bank.charge, charge: cap bank.charge, put: cap bank.put, note: cap bank.note
) -> Ends {
    let ends: List<End, 20> = []
    for item in in_turn {
        set ends = append(ends, step(item, counted, put, note))
    }
    return Ends { fixed: ends, tasks: parallel(together, step, charge, put, note) }
}
"""


def items(chance: random.Random, prefix: str, **fixed: Any) -> list[Json]:
    return [
        {
            "id": f"{prefix}{n}",
            "amount": chance.randint(1, 9),
            "wait_ms": chance.choice([0, 0, 1, 2, 4]),
            "bad": chance.random() < 0.2,
        }
        | fixed
        for n in range(chance.randint(3, 9))
    ]


class KillCase(CommandCase):
    words: list[str]  # of `run` and `resume`, after the verb

    def prepare(self, chance: random.Random) -> None:
        """Writes a program and its config, and sets `words`."""
        raise NotImplementedError

    def doubts(self, out: str, err: str) -> list[str]:
        """The operations that a stop names."""
        raise NotImplementedError

    def success(self, made: Json) -> list[str]:
        """The options of `resolve` for a write that was made."""
        raise NotImplementedError

    def ending(self, out: str, writes: list[Json]) -> Any:
        """Checks a finished run's limits, and gives all of its end that timing cannot change."""
        raise NotImplementedError

    def servers(self) -> Json:
        return {"bank": {"command": sys.executable, "args": ["-S", str(SERVER), str(self.folder)]}}

    def ledger(self) -> list[Json]:
        """Waits until no server is left that could add to it."""
        with open(self.folder / "alive", "rb") as alive:
            fcntl.flock(alive, fcntl.LOCK_EX)
        return [json.loads(line) for line in (self.folder / "ledger").read_text().splitlines()]

    def effects(self) -> list[Json]:
        """The writes, of which only an idempotent one may come again, and only with its key."""
        writes: dict[str, Json] = {}
        for write in self.ledger():
            earlier = writes.setdefault(write["arguments"]["id"], write)
            self.assertEqual(earlier, write)
            self.assertTrue(earlier is write or write["tool"] == "put", f"made twice: {write}")
        self.assertEqual(len({write["key"] for write in writes.values()}), len(writes))
        return [{"tool": each["tool"]} | each["arguments"] for _, each in sorted(writes.items())]

    def journal(self) -> bytes:
        path = self.folder / "journal"
        return path.read_bytes() if path.exists() else b""

    def forget_run(self) -> None:
        (self.folder / "journal").unlink(missing_ok=True)
        self.write("ledger", "")
        self.write("alive", "")

    def kill_soon(self, process: subprocess.Popen[str], chance: random.Random, size: int) -> None:
        """Mostly once the journal has grown by some part of `size`; else as the run starts."""
        if chance.random() < 0.1:
            time.sleep(chance.uniform(0, 0.03))
        else:
            goal = len(self.journal()) + chance.randint(1, size // chance.choice([1, 3, 10]))
            deadline = time.monotonic() + PATIENCE_S
            while process.poll() is None and len(self.journal()) < goal:
                self.assertLess(time.monotonic(), deadline, "the run hangs")
                time.sleep(0.0002)
            time.sleep(chance.choice([0, chance.uniform(0, 0.002)]))
        process.kill()

    def settle(self, operation: str, tally: Counter[str]) -> None:
        suffix = operation.replace(":", "-")
        made = [each["arguments"] for each in self.ledger() if each["key"][33:] == suffix]
        if not made:
            answer = ["--retry"]
        else:
            answer = ["--failed", "declined"] if made[0]["bad"] else self.success(made[0])
        tally[answer[0]] += 1
        code, _, err = self.command(
            "resolve", "--journal", "journal", "--operation", operation, *answer
        )
        self.assertEqual(code, 0, err)

    def survive(self, chance: random.Random, size: int, tally: Counter[str]) -> str:
        """Takes one run to its end through several kills, and gives its output."""
        kills_left, was_killed = chance.randint(1, 6), False
        while True:
            before = self.journal()
            if b"\n" not in before:
                self.assertEqual(self.ledger(), [])
                self.forget_run()
            process = self.start("resume" if b"\n" in before else "run", *self.words)
            if kills_left > 0:
                self.kill_soon(process, chance, size)
            out, err = process.communicate("", PATIENCE_S)
            self.assertIn(process.returncode, (0, 3, -signal.SIGKILL), out + err)
            self.ledger()
            after = self.journal()
            went_on = len(after) > len(before)
            if was_killed and (went_on or process.returncode == 3):
                tally["stops in doubt" if process.returncode == 3 else "clean resumes"] += 1
                was_killed = False
            if process.returncode == 0:
                return out
            if process.returncode == 3:
                self.assertTrue(self.doubts(out, err), out + err)
                for operation in self.doubts(out, err):
                    self.settle(operation, tally)
                continue
            kills_left -= 1
            if went_on and b'"j":"intent"' in after and b'"j":"end"' not in after:
                tally["kills"] += 1
                was_killed = True

    def try_seed(self, seed: int, tally: Counter[str]) -> None:
        chance = random.Random(seed)
        self.prepare(chance)
        self.forget_run()
        code, out, err = self.command("run", *self.words)
        self.assertEqual(code, 0, out + err)
        expected, size = self.ending(out, self.effects()), len(self.journal())
        self.forget_run()
        out = self.survive(chance, size, tally)
        self.assertEqual(self.ending(out, self.effects()), expected)
        tally["runs"] += 1

    def try_seeds(self) -> None:
        tally: Counter[str] = Counter()
        for seed in itertools.count(FIRST_SEED):
            if tally["kills"] >= KILLS and tally["stops in doubt"] and tally["clean resumes"]:
                break
            self.assertLess(tally["runs"], KILLS + 100, f"some case never occurs: {tally}")
            try:
                self.try_seed(seed, tally)
            except AssertionError as failure:
                failure.add_note(f"seed {seed}; the journal:\n{self.journal().decode()}")
                raise
        if "SLUICE_KILLS" in os.environ:
            print(f"\n{type(self).__name__}: {dict(sorted(tally.items()))}", file=sys.stderr)


class Runlet(KillCase):
    limit: Json

    def prepare(self, chance: random.Random) -> None:
        in_turn, together = items(chance, "t"), items(chance, "c")
        racers = items(chance, "r", amount=5, bad=False)
        calls = in_turn + together + racers
        # Either limit may be the one that runs out, and does so among the racers.
        self.limit = {
            "uses": len(calls) - chance.randrange(len(racers)),
            "amount": "amount",
            "max": sum(each["amount"] for each in calls) - chance.randint(1, 5 * len(racers)),
        }
        config = self.config(
            mcpServers=self.servers(),
            inputs={"in_turn": in_turn, "together": together, "racers": racers},
            tools={"bank.charge": self.limit},
            limits={
                "loop_concurrency": chance.choice([2, 16]),
                "max_in_flight": chance.randint(2, 9),
            },
        )
        program = self.write("main.rnlt", RUNLET_PROGRAM)
        self.words = [program, *config, "--journal", "journal", "--json"]

    def doubts(self, out: str, err: str) -> list[str]:
        return [doubt["operation"] for doubt in json.loads(out)["in_doubt"]]

    def success(self, made: Json) -> list[str]:
        return ["--result", json.dumps({"id": made["id"]})]

    def ending(self, out: str, writes: list[Json]) -> Any:
        result = json.loads(out)["result"]
        charges = [write["amount"] for write in writes if write["tool"] == "charge"]
        self.assertLessEqual(len(charges), self.limit["uses"])
        self.assertLessEqual(sum(charges), self.limit["max"])
        told = [f"{each['id']}/put" for each in result["raced"]]
        told += [each.get("noted", each)["id"] for each in result["raced"]]
        self.assertCountEqual([write["id"] for write in writes if write["id"][0] == "r"], told)
        raced = Counter(each["end"] for each in result["raced"])
        self.assertGreater(raced["refused"], 0)
        return result["fixed"], raced, [write for write in writes if write["id"][0] != "r"]

    def test_a_killed_run_ends_as_an_uninterrupted_one(self) -> None:
        self.try_seeds()


class Staal(KillCase):
    executable = STAALC
    uses: int

    def prepare(self, chance: random.Random) -> None:
        in_turn = items(chance, "t")
        self.uses = chance.randint(1, len(in_turn))
        grants = {
            name: {"cap": f"bank.{name}", "tool": f"bank.{name}"}
            for name in ("charge", "put", "note")
        }
        config = self.config(
            entry="main",
            mcpServers=self.servers(),
            inputs={"in_turn": in_turn, "together": items(chance, "c")},
            grants=grants | {"counted": grants["charge"] | {"uses": self.uses}},
        )
        self.words = [self.write("main.staal", STAAL_PROGRAM), *config, "--journal", "journal"]

    def doubts(self, out: str, err: str) -> list[str]:
        return re.findall(r"--operation (\S+) --retry", err)

    def success(self, made: Json) -> list[str]:
        return ["--performed", made["id"]]

    def ending(self, out: str, writes: list[Json]) -> Any:
        counted = [each for each in writes if each["tool"] == "charge" and each["id"][0] == "t"]
        self.assertEqual(len(counted), self.uses)
        return json.loads(out), writes

    def test_a_killed_run_ends_as_an_uninterrupted_one(self) -> None:
        self.try_seeds()
