"""Valid Staal programs of a given number of lines, each shaped to strain some part of the checker.

Run it with a shape and a number of lines to print one.
"""

import sys
from collections.abc import Callable, Iterator

Lines = Iterator[str]

DEPTH = 200
HEAD = "fn main(user: User @blind(pin), rule: Text @trusted, n: Int) budget(calls: 9) {"
ASK = "let asked = propose(Int, instruct: {}, data: [user.name], blind_to: [user.pin])"


def functions(lines: int) -> Lines:
    """Small functions and types, as people write them."""
    for i in range(lines // 12):
        yield f"type Order{i} {{ total: Money, note: Text, card: Text }}"
        yield f"enum Verdict{i} {{ Keep, Refund {{ amount: Money }} }}"
        yield f"fn judge{i}(o: Order{i} @blind(card), pay: cap pay.refund) -> Done"
        yield "budget(calls: 1) {"
        yield f'match validate propose(Verdict{i}, instruct: "Judge {i}", data: [o.note]) {{'
        yield "Refund { amount } => {"
        yield "let paid = try pay.refund(o.card, min(amount, o.total))"
        yield "if paid.ok { return done(evidence: [paid]) } }"
        yield "Keep => { } }"
        yield "let doubled = map([1, 2], fn(x: Int) -> Int { return x * len(o.note) })"
        yield 'fail("kept \\(doubled[0])")'
        yield "}"


def chain(lines: int) -> Lines:
    """Each function calls the next, and the last calls a model."""
    for i in range(lines // 3):
        yield f"fn step{i}(user: User @blind(pin), rule: Text @trusted) {{"
        yield f"step{i + 1}(user, trim(rule))"
        yield "}"
    yield f"fn step{lines // 3}(user: User @blind(pin), rule: Text @trusted) {{"
    yield ASK.format("rule")
    yield "}"


def one_function(variables: int, opening: str, changes: Lines, closing: str) -> Lines:
    yield HEAD
    yield from (f"let v{i} = rule" for i in range(variables))
    yield opening
    yield from changes
    yield closing
    yield ASK.format(f"v{variables - 1}")
    yield "}"


def change(i: int) -> str:
    return f"set v{i} = trim(v{max(i - 1, 0)})"


def branches(lines: int) -> Lines:
    """One function, with a branch for each of its variables."""
    count = lines // 2
    changes = (f"if n == {i} {{ {change(i)} }}" for i in range(count))
    return one_function(count, "", changes, "")


def breaks(lines: int) -> Lines:
    """One loop that changes every variable, last first, and can be left after each."""
    count = lines // 2
    jumps = ("break", "continue")
    changes = (f"{change(i)} if n == {i} {{ {jumps[i % 2]} }}" for i in reversed(range(count)))
    return one_function(count, "repeat 3 {", changes, "}")


def alternatives(lines: int) -> Lines:
    """Long chains of `else if`."""
    count = lines // 2
    changes = (f"{'else ' if i % DEPTH else ''}if n == {i} {{ {change(i)} }}" for i in range(count))
    return one_function(count, "", changes, "")


def nests(lines: int) -> Lines:
    """Deep nests of loops, each level of which changes a variable of its own."""
    count = lines // 2 // DEPTH * DEPTH
    changes = (
        f"repeat 2 {{ {change(i)}" + " }" * (DEPTH if i % DEPTH == DEPTH - 1 else 0)
        for i in range(count)
    )
    return one_function(count, "", changes, "")


SHAPES: dict[str, Callable[[int], Lines]] = {
    shape.__name__: shape for shape in (functions, chain, branches, breaks, alternatives, nests)
}


def program(shape: str, lines: int) -> str:
    return "\n".join(["type User { name: Text, pin: Int }", *SHAPES[shape](lines), ""])


if __name__ == "__main__":
    sys.stdout.write(program(sys.argv[1], int(sys.argv[2])))
