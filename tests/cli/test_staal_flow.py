"""Trust and blinding on random programs, against the rules worked out the slow and obvious way.

The checker walks a body once and searches a graph. The model here copies a set of sources for each
variable at each branch, and repeats each loop until nothing changes.
"""

from __future__ import annotations

import random
import re
from dataclasses import dataclass, field

from support import STAALC, CommandCase

FUNCTIONS = 800
VARIABLES = [f"v{i}" for i in range(10)]
PRELUDE = ["type Card { pin: Int, tier: Int }", "fn need(n: Int @trusted) { }"]
HEAD = "(card: Card @blind(pin), open: Int, ours: Int @trusted) {"

# A value is the parameters' paths that it reveals, with UNTRUSTED among them if it is.
Value = frozenset[str]
State = dict[str, Value]
UNTRUSTED = "untrusted"
NOTHING: Value = frozenset()
ATOMS: State = {
    "1": NOTHING,
    "ours": frozenset({"ours"}),
    "open": frozenset({"open", UNTRUSTED}),
    "card.tier": frozenset({"card.tier", UNTRUSTED}),
    "card.pin": frozenset({"card.pin", UNTRUSTED}),
}
SPELLINGS = {
    "set": "set {name} = {operand}",
    "divide": "set {name} = 9 / {operand}",
    "need": "need({operand})",
    "ask": "propose(Int, data: [{operand}])",
    "promise": "propose(Int, data: [{operand}], blind_to: [open])",
    "return": "if true {{ return }} else {{ return }}",
    "break": "break",
    "continue": "continue",
    "if": "if {operand} == 1 {{",
    "repeat": "repeat 2 {{",
    "for": "for item in [{operand}] {{",
}
LOOPS = ("repeat", "for")
JUMPS = ("break", "continue")
# Everything; and nests of loops, with few enough changes that each one shows.
MIXES = [
    [*SPELLINGS, *["set"] * 7, "need", "ask", "promise", "if", "if"],
    ["return", *JUMPS, *["set", "need", "need"] * 3, "if", "if", *["repeat"] * 5],
]


@dataclass
class Statement:
    kind: str
    line: int
    name: str
    operand: str
    blocks: list[list[Statement]] = field(default_factory=list)


def generate(
    rng: random.Random, mix: list[str], lines: list[str], depth: int = 0, in_loop: bool = False
) -> list[Statement]:
    """Appends a block's source to the lines."""
    barred = (() if in_loop else JUMPS) + (() if depth < 5 else ("if", *LOOPS))
    kinds = [kind for kind in mix if kind not in barred]
    names = VARIABLES[:2] + VARIABLES[-2:]
    block = []
    for _ in range(rng.randint(0, 4) if depth else 8):
        kind, operand = rng.choice(kinds), rng.choice(names * 2 + ["1"] + list(ATOMS))
        statement = Statement(kind, len(lines) + 1, rng.choice(names), operand)
        lines.append(SPELLINGS[kind].format(name=statement.name, operand=operand))
        for closing in ["} else {", "}"] if kind == "if" else ["}"] * (kind in LOOPS):
            inner = generate(rng, mix, lines, depth + 1, in_loop or kind in LOOPS)
            statement.blocks.append(inner)
            lines.append(closing)
        block.append(statement)
    return block


def holds(block: list[Statement], kinds: tuple[str, ...], through: tuple[str, ...]) -> bool:
    return any(
        s.kind in kinds or (s.kind in through and any(holds(b, kinds, through) for b in s.blocks))
        for s in block
    )


def ends_by(block: list[Statement], kinds: tuple[str, ...]) -> bool:
    return any(
        s.kind in kinds or (s.kind == "if" and all(ends_by(b, kinds) for b in s.blocks))
        for s in block
    )


def may_stop(block: list[Statement]) -> bool:
    return holds(block, ("return", "divide", *JUMPS), ("if", *LOOPS))


def only_returns(block: list[Statement]) -> bool:
    return ends_by(block, ("return",)) and not holds(block, JUMPS, ("if",))


def can_end(block: list[Statement]) -> bool:
    return not ends_by(block, ("return", *JUMPS))


def join(states: list[State]) -> State:
    return {name: NOTHING.union(*(state[name] for state in states)) for name in states[0]}


class Model:
    def __init__(self) -> None:
        self.errors: set[tuple[int, str]] = set()
        self.jumps: dict[str, list[State]] = {}

    def block(self, block: list[Statement], state: State, context: Value) -> tuple[State, Value]:
        """Gives the state at its end, and its exit set."""
        exits = NOTHING
        for statement in block:
            state, raised = self.statement(statement, state, context | exits)
            exits |= raised
        return state, exits

    def statement(self, s: Statement, state: State, context: Value) -> tuple[State, Value]:
        value = state[s.operand]
        sources = value - {UNTRUSTED}
        if s.kind in ("set", "divide"):
            return state | {s.name: value | context}, sources if s.kind == "divide" else NOTHING
        if s.kind == "if":
            return self.choice(s, state, context, sources)
        if s.kind in LOOPS:
            return self.loop(s, state, context, sources if s.kind == "for" else NOTHING)
        if s.kind in JUMPS:
            self.jumps[s.kind].append(state)
        if s.kind == "need" and UNTRUSTED in value:
            self.errors.add((s.line, "E006"))
        blinded = {"ask": {"card.pin"}, "promise": {"card.pin", "open"}}.get(s.kind, set())
        if blinded & (sources | context):
            self.errors.add((s.line, "E007"))
        return state, NOTHING

    def choice(self, s: Statement, state: State, context: Value, key: Value) -> tuple[State, Value]:
        ends, raised = [], NOTHING
        for block in s.blocks:
            end, exits = self.block(block, state, context | key)
            ends += [end] * can_end(block)
            raised |= NOTHING if only_returns(block) else exits
        if any(map(may_stop, s.blocks)) and not all(map(only_returns, s.blocks)):
            raised |= key
        return join(ends or [state]), raised

    def loop(self, s: Statement, head: State, context: Value, size: Value) -> tuple[State, Value]:
        outer, exits, (body,) = self.jumps, NOTHING, s.blocks
        while True:
            jumps = self.jumps = {kind: [] for kind in JUMPS}
            end, new_exits = self.block(body, head, context | size | exits)
            new_head = join([head, *jumps["continue"], *[end] * can_end(body)])
            if (new_head, new_exits) == (head, exits):
                self.jumps = outer
                return join([head, *jumps["break"]]), exits | (size if may_stop(body) else NOTHING)
            head, exits = new_head, new_exits


class FlowTest(CommandCase):
    executable = STAALC

    def report(self, lines: list[str]) -> str:
        status, _, errors = self.command("check", self.write("main.staal", "\n".join(lines)))
        self.assertEqual(status, 1, errors[-2000:])
        return errors

    def check(self, lines: list[str]) -> set[tuple[int, str]]:
        found = re.findall(r"^main\.staal:(\d+):\d+: error\[(\w+)\]", self.report(lines), re.M)
        return {(int(line), code) for line, code in found}

    def test_errors_are_exactly_the_models(self) -> None:
        rng, lines, model = random.Random(1), list(PRELUDE), Model()
        for number in range(FUNCTIONS):
            lines.append(f"fn f{number}{HEAD}")
            lines.append(" ".join(f"let {name} = 0 set {name} = 1" for name in VARIABLES))
            body = generate(rng, MIXES[number % len(MIXES)], lines)
            lines.append("}")
            model.block(body, ATOMS | dict.fromkeys(VARIABLES, NOTHING), NOTHING)
        self.assertGreater(len(model.errors), FUNCTIONS)
        self.assertEqual(sorted(self.check(lines) ^ model.errors), [])
