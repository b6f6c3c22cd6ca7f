"""The limits that the config's `tools` puts on calls, and the key that a call carries."""

from __future__ import annotations

import json
import random
from decimal import Decimal

from support import READ, CommandCase, Json, tool

PAYMENT = {
    "type": "object",
    "properties": {"sum": {"type": "number"}, "to": {"type": "string"}},
    "additionalProperties": False,
}
TOOLS = [
    tool("pay", {"readOnlyHint": False}),
    tool("tip", {"idempotentHint": True}),
    tool("look", READ),
    tool("wire", {"readOnlyHint": False}, inputSchema=PAYMENT),
]


def attempt(call: str) -> str:
    return (
        f"boundary {{ made = {call}\n return after made {{ return 'ok' }} }}"
        " catch err { return err.code + ' ' + err.message }"
    )


class LimitsCase(CommandCase):
    def rules(self, rules: Json) -> list[str]:
        return self.config(mcpServers={"s": self.server("s", TOOLS)}, tools=rules)

    def answers(self, rules: Json, *calls: str) -> list[str]:
        """Makes the calls in order. Gives "ok" for each, or why it was refused."""
        lines = ["a0 = 0"]
        for n, call in enumerate(calls):
            lines.append(f"a{n + 1} = after a{n} {{ return {attempt('s.' + call)} }}")
        lines.append(f"return [{', '.join(f'a{n + 1}' for n in range(len(calls)))}]")
        (self.folder / "s.log").unlink(missing_ok=True)
        answers: list[str] = self.result("\n".join(lines), *self.rules(rules))
        self.assertEqual(len(self.received("s")), answers.count("ok"), answers)
        for answer in answers:
            self.assertRegex(answer, r'^(ok$|RL3101 s\.\w+: refused by the config\'s entry ")')
        return [answer.split(" entry ", 1)[-1] for answer in answers]

    def reasons(self, entry: Json, *arguments: str) -> list[str]:
        answers = self.answers({"s.pay": entry}, *(f"pay({each})" for each in arguments))
        return [answer.removeprefix('"s.pay": ') for answer in answers]

    def sums(self, entry: Json, *sums: object) -> list[str]:
        return self.reasons({"amount": "sum"} | entry, *(f"{{ sum: {each} }}" for each in sums))


class Counting(LimitsCase):
    def test_each_max_and_uses(self) -> None:
        self.assertEqual(
            self.sums({"each": 50, "max": 100, "uses": 3}, 51, 50, 30, 21, 20, 0),
            [
                "51 is more than `each: 50`",
                "ok",
                "ok",
                "21 is more than the 20 left of `max: 100`",
                "ok",
                "no use is left of `uses: 3`",
            ],
        )
        self.assertEqual(self.reasons({"uses": 0}, ""), ["no use is left of `uses: 0`"])

    def test_fractions_add_up_as_decimals(self) -> None:
        self.assertEqual(
            self.sums({"max": 0.3}, 0.1, 0.1, "0.10000000000000002", 0.1, "5e-324", 0),
            [
                "ok",
                "ok",
                "0.10000000000000002 is more than the 0.1 left of `max: 0.3`",
                "ok",
                "0.000000000000000001 is more than the 0 left of `max: 0.3`",
                "ok",
            ],
        )

    def test_random_amounts_agree_with_decimal_arithmetic(self) -> None:
        for seed in range(4):
            chance = random.Random(seed)
            scale = chance.randrange(-12, 6)
            sums = [Decimal(chance.randrange(10**4)).scaleb(scale) for _ in range(30)]
            left = sum(chance.sample(sums, 12), Decimal(0))
            answers = self.sums({"max": float(left)}, *map(float, [*sums, *[left] * 2]))
            for each, answer in zip([*sums, *[left] * 2], answers):
                self.assertEqual(answer == "ok", each <= left, (seed, each, answer))
                left -= each if each <= left else 0

    def test_huge_amounts(self) -> None:
        most = 2**63 - 1
        wide = "json.parse('9223372036854775808')"
        self.assertEqual(
            self.sums({"max": most}, "1e300", wide, most - 1, most, 1),
            [
                f"1e+300 is more than `max: {most}`",
                f"9223372036854776000 is more than `max: {most}`",
                "ok",
                f"{most} is more than the 1 left of `max: {most}`",
                "ok",
            ],
        )
        self.assertEqual(self.sums({"each": 2.5}, most), [f"{most} is more than `each: 2.5`"])

    def test_a_path_without_a_usable_value_refuses(self) -> None:
        found = {
            "": "missing",
            "{ order: 5 }": "missing",
            "{ order: [{ sum: 5 }] }": "missing",
            "{ 'order.sum': 5 }": "missing",
            "{ order: { sum: null } }": "null",
            "{ order: { sum: '5' } }": 'the String "5"',
            "{ order: { sum: -1 } }": "the Integer -1",
            "{ order: { sum: -1e-30 } }": "the Number -1e-30",
        }
        start = "the argument's `order.sum` must be a number of 0 or more, and is "
        self.assertEqual(
            self.reasons({"amount": "order.sum", "max": 5}, *found, "{ order: { sum: 5 } }"),
            [*(start + what for what in found.values()), "ok"],
        )

    def test_only(self) -> None:
        entry = {"target": "to", "only": ["cus_*", "ada"]}
        self.assertEqual(
            self.reasons(entry, "{ to: 'cus_1' }", "{ to: 'ada' }", "{ to: 'adam' }", "{ to: 1 }"),
            [
                "ok",
                "ok",
                '"adam" matches nothing in `only: ["cus_*", "ada"]`',
                "the argument's `to` must be a String, and is the Integer 1",
            ],
        )

    def test_entries_share_counters_and_count_all_or_none(self) -> None:
        rules = {"@writes": {"uses": 2}, "s.*": {"uses": 3}, "s.pay": {"amount": "n", "each": 1}}
        calls = ["pay({ n: 2 })", "pay({ n: 1 })", "tip()", "tip()", "look()", "look()"]
        self.assertEqual(
            self.answers(rules, *calls),
            [
                '"s.pay": 2 is more than `each: 1`',
                "ok",
                "ok",
                '"@writes": no use is left of `uses: 2`',
                "ok",
                '"s.*": no use is left of `uses: 3`',
            ],
        )

    def test_concurrent_calls_cannot_overspend(self) -> None:
        payment = attempt("s.pay({ n, sum: 3 })")
        program = f"return for n in list.range(0, 40) {{ return {payment} }}"
        answers = self.result(program, *self.rules({"s.pay": {"amount": "sum", "max": 20}}))
        self.assertEqual((answers.count("ok"), len(self.received("s"))), (6, 6))

    def test_a_retry_neither_counts_again_nor_gets_past_a_refusal(self) -> None:
        program = f"""return boundary retry 2 {{
            refused = [{attempt("s.pay()")}, {attempt("s.look()")}]
            return after refused {{ return s.tip({{ do: "raw", text: failure }}) }}
        }} catch err {{ return [err.code, err.attempt] }}"""
        failure = '{"jsonrpc": "2.0", "id": $ID, "result": {"content": [], "isError": true}}'
        rules = self.rules({"s.pay": {"uses": 0}, "s.look": {"uses": 0}, "s.tip": {"uses": 1}})
        result = self.result(program, *rules, "--input", f"failure={json.dumps(failure)}")
        self.assertEqual(result, ["TOOL_ERROR", 2])
        self.assertEqual([call["params"]["name"] for call in self.received("s")], ["tip"] * 3)

    def test_a_refusal_that_nothing_catches_fails_the_run(self) -> None:
        report = self.report("return s.pay()", *self.rules({"s.pay": {"uses": 0}}))
        self.assertEqual((report["status"], report["failure"]["code"]), ("failed", "RL3101"))


class Configuring(LimitsCase):
    def test_mistakes(self) -> None:
        mistakes: list[tuple[Json, str]] = [
            ({"each": 1}, 'amount: is required with "each" or "max"'),
            ({"max": 1}, 'amount: is required with "each" or "max"'),
            ({"amount": "sum", "uses": 1}, 'amount: limits nothing without "each" or "max"'),
            ({"only": []}, 'target: is required with "only"'),
            ({"target": "to"}, 'target: limits nothing without "only"'),
            ({"target": "to", "only": ["*a*"]}, "only[0]: a pattern is not empty"),
            ({"uses": -1}, "uses: must be a whole number from 0"),
            ({"amount": "sum", "max": "5"}, "max: must be a number, not a string"),
            ({"amount": "sum", "max": None}, "max: must be a number, not null"),
            ({"amount": "sum", "max": -1}, "max: must be a number from 0 to"),
            ({"amount": "sum", "each": 1e19}, "each: must be a number from 0 to"),
            ({"amount": "sum", "max": 1e18, "each": 0.5}, "each: 0.5 has more than the 0 decimals"),
            *(({"amount": path, "max": 1}, "amount: must be a field") for path in ("", "a.", ".a")),
            *(({"uses": 1, "per": per}, 'per: must be "run"') for per in ("", "0h", "1", "1day")),
            ({"amount": "total", "max": 1}, "amount: no call of s.wire has a number at `total`"),
            ({"amount": "sum.net", "max": 1}, "amount: no call of s.wire has a number at"),
            ({"target": "sum", "only": []}, "target: no call of s.wire has a string at `sum`"),
        ]
        for entry, message in mistakes:
            with self.subTest(entry):
                refusal = self.refusal(*self.rules({"s.wire": entry}), program="return s.look()")
                self.assertIn(f'config.json: tools."s.wire".{message}', refusal)

    def test_a_resume_cannot_change_a_limit(self) -> None:
        words = [self.write("main.rnlt", "return s.pay({ do: 'die' })"), "--journal", "j"]
        entry = {"uses": 1, "target": "do", "only": ["die"]}
        self.assertEqual(self.runlet("run", *words, *self.rules({"s.pay": entry}))[0], 3)
        changes: list[tuple[Json, int]] = [({"uses": 2}, 2), ({"only": ["*"]}, 2), ({}, 3)]
        for change, expected in changes:
            code, _, err = self.runlet("resume", *words, *self.rules({"s.pay": entry | change}))
            self.assertEqual((code, "changed" in err), (expected, expected == 2), err)

    def test_a_pattern_may_cover_a_tool_that_lacks_the_path(self) -> None:
        answers = self.answers({"s.*": {"amount": "n", "max": 1}}, "wire()", "pay({ n: 1 })")
        self.assertEqual([answer.split()[-1] for answer in answers], ["missing", "ok"])

    def test_the_listing_shows_limits_and_the_class_that_they_give(self) -> None:
        rules: Json = {
            "s.tip": {"amount": "n", "each": 0.5, "effect": "idempotent"},
            "s.look": {"amount": "n", "max": 9, "per": "7d"},
            "s.wire": {"uses": 2, "amount": "sum", "max": 10, "target": "to", "only": ["a", "b*"]},
            "@writes": {"uses": 1},
        }
        code, out, _ = self.runlet("tools", *self.rules(rules))
        details = [line.strip() for line in out.splitlines() if line.startswith("      ")]
        daily = "; the gateway counts over 24h"
        shared = f'limited by "@writes": 1 use{daily}'
        wire = f'limited by "s.wire": 2 uses; `sum` at most 10 in all{daily}; `to` only ["a", "b*"]'
        expected = [
            *("unsafe", shared),
            *("idempotent", 'limited by "s.tip": `n` at most 0.5 each', shared),
            *(
                "unsafe",
                'limited by "s.look": `n` at most 9 in all; the gateway counts over 7d',
                shared,
            ),
            *("unsafe", wire, shared),
        ]
        self.assertEqual((code, details), (0, expected))


class Keys(LimitsCase):
    def test_each_write_of_a_journaled_run_has_a_key_of_its_own(self) -> None:
        program = "return for n in [1, 1] { return [s.pay({ n }), s.tip({ n })] }"
        for journal in ("first", "second"):
            self.result(program, *self.rules({}), "--journal", journal)
        keys = {call["params"]["_meta"]["sluice/idempotencyKey"] for call in self.received("s")}
        self.assertEqual(len(keys), 8)
