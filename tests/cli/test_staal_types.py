"""Where Staal's type errors point, that each is reported once, and that size breaks nothing."""

from __future__ import annotations

import re

from staalc_support import StaalcCase

CHAIN = 5000
DOUBLINGS = 60


def steps(template: str, count: int) -> str:
    """One line for each i below count, where j is i + 1."""
    return "".join(template.format(i=i, j=i + 1) + "\n" for i in range(count))


class Reports(StaalcCase):
    def errors(self, program: str) -> list[tuple[int, str]]:
        """The column and the message of each error in a program of one line."""
        _, _, err = self.command("check", self.write("main.staal", program))
        found = re.findall(r"^\S+:1:(\d+): error\[\w+\]: (.*)", err, re.MULTILINE)
        return [(int(column), message) for column, message in found]

    def test_each_error_points_at_its_place(self) -> None:
        for marked in [
            'fn f() { 1 ^+ "a" }',
            "fn f(t: (Int, Int)) { t.^2 }",
            'fn f(a: Int, b: Int) { f(1, ^"a") }',
            'fn f() { ^let a: Int = "a" }',
            'fn f() { let a = 1 ^set a = "a" }',
            'fn f() -> Int { ^return "a" }',
            "fn f() { ^match some(1) { none => { } } }",
            "pub ^fn f() -> Int { }",
            "^fn f() fails Int { }",
        ]:
            with self.subTest(marked):
                columns = [column for column, _ in self.errors(marked.replace("^", ""))]
                self.assertEqual(columns, [marked.index("^") + 1])

    def test_messages_give_the_types_and_the_nearest_name(self) -> None:
        for program, part in [
            ("fn f(a: List<Int, 3>) -> List<Int, 2> { return a }", "2>, but this is List<Int, 3>"),
            ("fn f(total: Int) { totl }", "did you mean `total`?"),
            ("type R { size: Int } fn f(r: R) { r.sise }", "did you mean `size`?"),
            ("fn f(name: String) { }", "write `Text`"),
            ("fn f() { None }", "is `none`"),
            ("fn f(xs: List<Int, 2>) { xs.push(1) }", "append(xs, x)"),
            ("enum Size { Large } fn f() { Large }", "did you mean `Size.Large`?"),
            ("type Point { x: Int } fn f() { Point(x: 1) }", "in braces"),
            ("// one\rfn f() { }\r", "LF or CRLF"),
            ('fn f(c: cap fs.read(only: ["/a//b"])) { }', 'spelt "/a/b"'),
        ]:
            with self.subTest(program):
                self.assertIn(part, self.errors(program)[0][1])

    def test_a_mistake_causes_no_others(self) -> None:
        program = """fn f() -> Int {
            let a = nope
            let (b, c) = (a.x, [a, 1][0])
            for d in b { set c = d.go() }
            match c { Some { e } => { return e + len("\\(a)") } }
        }"""
        self.assertEqual(self.codes_of(program), ["E100"])

    def test_copies_do_not_repeat_the_generic_mistake(self) -> None:
        program = 'fn f<T>(a: T) { a.size } fn main() { f(1) f("a") }'
        self.assertEqual(self.codes_of(program), ["E104"])

    def test_a_phase_with_errors_is_the_last(self) -> None:
        phases = [
            ("fn a(x: Nope) { } fn b() { nope } fn b() { let none = 1 }", "E102 E100 E101 E101"),
            ("type A = A", "E101"),
            ("fn c(x: Int) { c(y: 1) len(x: 1) }", "E101 E101"),
            ("const C = (1, 2).2", "E104"),
            ("fn d() -> Int { break loop { propose(Int) break } }", "E105 E103 E005"),
        ]
        for first, (_, codes) in enumerate(phases):
            programs = [program for program, _ in phases[first:]]
            for order in (programs, programs[::-1]):
                with self.subTest(order):
                    self.assertEqual(self.codes_of("\n".join(order)), codes.split())

    def test_an_undefined_variable_hides_no_type_error(self) -> None:
        self.assertEqual(self.codes_of("fn f() { let a = no let b = 1 + true }"), ["E100", "E101"])

    def test_a_failed_import_is_reported_once(self) -> None:
        program = """import m { Hidden, Absent, gone }
            fn f(a: Hidden) -> Int { gone() Absent.A { x: gone } let m = 1 }
// file: m.staal
            type Hidden { }"""
        self.assertEqual(self.codes_of(program), ["E107", "E100", "E100", "E106"])

    def test_a_carriage_return_hides_nothing_in_a_comment(self) -> None:
        self.assertEqual(self.codes_of("// one\r \r\nfn f() { }\rfn g() { } // two\r"), [])
        self.assertEqual(self.codes_of("fn f() {\n// one\rf()\n}"), ["E900"])


class Sizes(StaalcCase):
    def test_long_chains(self) -> None:
        program = (
            steps("type T{i} = T{j}\nconst C{i} = C{j} + 1", CHAIN)
            + steps("type R{i} {{ next: Optional<R{j}> }}", CHAIN)
            + f"type T{CHAIN} = Int const C{CHAIN} = 0 type R{CHAIN} {{ p: Proposed<Int> }}\n"
            + "fn main() -> T0 { return C0 }\n"
        )
        self.assertEqual(self.run_with(program), CHAIN)
        self.assertEqual(self.codes_of(program + "fn f(r: R0) { json(r) }"), ["E001"])

    def test_types_that_double(self) -> None:
        last = DOUBLINGS
        program = (
            "type T0 = Optional<Int> const C0 = none\n"
            + steps("type T{j} = (T{i}, T{i}) const C{j} = (C{i}, C{i})", last)
            + "fn same<T>(a: T, b: T) -> Bool { return a == b }\n"
            + f"fn f(given: T{last}) -> Bool {{ let v0 = some(1)\n"
            + steps("let v{j} = (v{i}, v{i})", last)
            + f"return same(v{last}, given) and same(C{last}, given) }}\n"
        )
        self.assertEqual(self.codes_of(program), [])
        self.assertEqual(self.codes_of(f"{program} fn g(a: T{last}) {{ a + 1 }}"), ["E101"])

    def test_a_type_that_nests_without_end(self) -> None:
        program = "fn f(v0: Int) {\n" + steps("let v{j} = [v{i}]", CHAIN) + "}"
        self.assertEqual(self.codes_of(program), ["E101"])

    def test_many_paths_in_blind_to(self) -> None:
        program = (
            "type Wide {\n"
            + steps("f{i}: Int", CHAIN + 1)
            + "} fn f(w: Wide) {\n"
            + steps("propose(Int, data: [w.f{j}], blind_to: [w.f{i}])", CHAIN)
            + "propose(Int, data: [w.f7], blind_to: [w.f7]) }"
        )
        self.assertEqual(self.codes_of(program), ["E007"])

    def test_the_most_copies(self) -> None:
        for count, codes in [(1000, []), (1001, ["E101"])]:
            uses = steps("fn use{i}(xs: List<Int, {i}>) {{ take(xs) }}", count)
            self.assertEqual(self.codes_of("fn take<T>(a: T) { }\n" + uses), codes)

    def test_the_most_nested_copies(self) -> None:
        for depth, codes in [(32, []), (33, ["E101"])]:
            program = steps("fn f{i}<T>(a: T) {{ f{j}(a) }}", depth - 1)
            program += f"fn f{depth - 1}<T>(a: T) {{ }} fn main() {{ f0(1) }}"
            self.assertEqual(self.codes_of(program), codes)
