"""Huge and hostile programs end with the answer or a named limit, and honest ones stay linear."""

from support import CommandCase

LONG = 100_000


def chain(first, step, count, last):
    steps = (step.format(i=i, p=i - 1) for i in range(1, count + 1))
    return "\n".join([first, *steps, last.format(i=count)])


def fold(seed, body, result):
    return f"r = fold acc = {seed} for n in list.range(0, 20000) {{ {body} }}\nreturn {result}"


class LimitsTest(CommandCase):
    def assert_limit(self, program, name, **limits):
        report = self.report(program, *self.config(limits=limits))
        self.assertEqual(report["failure"]["code"], "RL4105")
        self.assertIn(name, report["failure"]["message"])

    def test_nested_brackets(self):
        report = self.report("return " + "[" * LONG + "]" * LONG)
        self.assertEqual([error["code"] for error in report["errors"]], ["RL1015"])

    def test_long_chains_are_not_nesting(self):
        branches = "".join(f"{i} if x == {i} else " for i in range(LONG // 10))
        programs = {
            "return " + " + ".join(["1"] * LONG): LONG,
            "return " + "- " * LONG + "1": 1,
            "x = true\nreturn " + " and ".join(["x"] * LONG): True,
            f"x = 9999\nreturn {branches}-1": 9999,
            chain("a0 = 0", "a{i} = a{p} + 1", LONG, "return a{i}"): LONG,
            chain("a0 = 1", "a{i} = a{p} * a{p} if true", LONG // 5, "return a{i}"): 1,
            chain("a0 = 0", "a{i} = [a{p}]", LONG // 5, "return a{i} == a{i}[0]"): False,
        }
        for program, expected in programs.items():
            self.assertEqual(self.result(program), expected, program[:60])

    def test_doubling_runs_out_of_memory(self):
        for seed in ('"x"', "[1]"):
            program = chain(f"a0 = {seed}", "a{i} = a{p} + a{p}", 40, "return a{i} == 0")
            self.assert_limit(program, "max_memory_bytes", max_memory_bytes=1 << 24)

    def test_shared_structure_is_cheap_to_hold_and_bounded_to_walk(self):
        def twice_over(last):
            return chain("a0 = 1; b0 = 1", "a{i} = [a{p}, a{p}]; b{i} = [b{p}, b{p}]", 60, last)

        held = twice_over("return [list.length(a{i}), b{i} == b{i}]")
        self.assertEqual(self.result(held), [2, True])
        for walk in ("a{i}", "a{i} == b{i}", '"" + a{i}', "a{i} in [b{i}]"):
            self.assert_limit(twice_over(f"return {walk}"), "max_steps", max_steps=10_000_000)

    def test_a_spinning_program_runs_out_of_steps(self):
        inner = "fold u = t for b in r { return boundary { return 1 % 0 } catch e { return 1 } }"
        program = f"r = list.range(0, {LONG})\nreturn fold t = 0 for a in r {{ return {inner} }}"
        self.assert_limit(program, "max_steps", max_steps=10_000_000)

    def test_growing_a_collection_is_linear_wherever_it_is_kept(self):
        """Copying on each turn would take ten times the steps that these are given."""
        group = '(acc.g[k] if k in acc.g else []) + [n]'
        programs = {
            fold("[]", "return acc + [n]", "r[-1]"): 19999,
            fold("[]", "return [n] + acc", "r[0]"): 19999,
            fold('""', 'return acc + "line number " + n', "r[-1]"): "9",
            fold('""', 'return n + ", and before that " + acc', "r[0]"): "1",
            fold("{}", "return acc + { [n]: n }", 'r["7"]'): 7,
            fold("{}", "return { [n % 9999]: n } + acc", 'r["7"]'): 7,
            fold("[]", "longer = acc + [n]\nreturn longer + [list.length(acc)]", "r[-1]"): 39998,
            fold(
                "{ g: {}, seen: {}, n: 0 }",
                f'k = "" + n % 2\nreturn acc + {{ g: acc.g + {{ [k]: {group} }},\n'
                "seen: acc.seen + { [n % 9999]: n }, n: acc.n + 1 }",
                'r.g["1"][-1] + r.seen["0"] + r.n',
            ): 19999 + 19998 + 20000,
        }
        limits = self.config(limits={"max_steps": 8_000_000, "max_memory_bytes": 1 << 24})
        for program, expected in programs.items():
            self.assertEqual(self.result(program, *limits), expected, program)

    def test_replaced_values_do_not_pile_up(self):
        program = (
            "big = text.join(list.range(0, 5000), ',')\n"
            "start = fold d = {} for n in list.range(0, 2000) { return d + { [n]: '' } }\n"
            "r = fold acc = { d: start } for n in list.range(0, 4000) {\n"
            "return { d: acc.d + { [0]: text.upper(big + 'x') } } }\n"
            "return text.length(r.d['0'])"
        )
        limits = self.config(limits={"max_memory_bytes": 1 << 24})
        self.assertEqual(self.result(program, *limits), 23890)
