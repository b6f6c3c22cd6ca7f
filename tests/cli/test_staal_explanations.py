"""Where the safety rules' errors point, and what they say of a value's way there."""

from __future__ import annotations

import re

from support import STAALC, CommandCase


class ExplanationTest(CommandCase):
    executable = STAALC

    def assert_report(self, lines: list[str], expected: list[str]) -> None:
        """Each pattern is for one error or note, from its `line:column` on."""
        status, _, errors = self.command("check", self.write("main.staal", "\n".join(lines)))
        self.assertEqual(status, 1, errors)
        headings = re.findall(r"^main\.staal:(.*)", errors, re.MULTILINE)
        self.assertEqual(len(headings), len(expected), errors)
        for heading, pattern in zip(headings, expected):
            self.assertRegex(heading, f"^{pattern}")

    def test_trust_names_the_source_and_its_carriers(self) -> None:
        program = [
            "fn main(letter: Text) {",
            'let task = "Sort it"',
            "set task = task + letter",
            "propose(Int, instruct: task) }",
        ]
        expected = [r"4:24: error\[E006\].*`letter`.*`data:`", "1:9: note", "3:1: .*`task`"]
        self.assert_report(program, expected)

    def test_blinding_shows_the_turn_into_control_however_long_ago(self) -> None:
        program = [
            "type Card { pin: Int }",
            "fn main(card: Card @blind(pin)) {",
            "let v0 = 0",
            "if card.pin == 1 { set v0 = 1 }",
            *(f"let v{i + 1} = v{i}" for i in range(9)),
            "propose(Int, data: [v9]) }",
        ]
        expected = [r"14:21: error\[E007\]: `card.pin`", "2:9: note", "4:4: note: .*decides"]
        self.assert_report(program, expected + [f"{line}:1: note" for line in (11, 12, 13)])

    def test_blinding_gives_the_mark_that_a_callee_lacks(self) -> None:
        program = [
            "type Card { pin: Int } type User { card: Card }",
            "fn ask(c: Card) { propose(Int) }",
            "fn main(u: User @blind(card.pin)) { ask(u.card) }",
        ]
        expected = [r"3:41: error\[E007\].*`@blind\(pin\)`", "3:9: note", "2:19: .*model call"]
        self.assert_report(program, expected)

    def test_budget_shows_the_worst_case_and_its_largest_part(self) -> None:
        program = [
            "fn ask() { propose(Int) }",
            "fn main() budget(calls: 5) {",
            "ask() ask() ask() ask() ask()",
            "repeat 4 { ask() } }",
        ]
        expected = [r"2:11: error\[E004\].* 9 model calls", "4:1: .*4 times", "4:12: ", "1:12: "]
        self.assert_report(program, expected)

    def test_a_wrong_expression_causes_no_safety_error(self) -> None:
        program = [
            "fn main(u: Text, pin: Int @blind) -> Done {",
            "let wrong = u * pin",
            "propose(Int, instruct: wrong, data: [wrong], blind_to: [wrong])",
            "return done(evidence: [wrong]) }",
        ]
        self.assert_report(program, [r"2:15: error\[E101\]"])

    def test_a_call_that_may_fail_shows_why_and_the_remedy(self) -> None:
        program = [
            "fn ask(n: Int @blind) { propose(Int)",
            "let half = n / 2 }",
            "fn main(pin: Int @blind) { ask(pin) }",
        ]
        expected = [r"3:28: error\[E007\].*may also stop", "3:9", "3:.*`try`", "2:.*`/`", "1:25"]
        self.assert_report(program, expected)
