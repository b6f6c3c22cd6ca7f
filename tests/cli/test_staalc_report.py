"""How `staalc check` reports mistakes across the files of a program, and its largest inputs."""

from __future__ import annotations

from staalc_support import StaalcCase


class ReportTest(StaalcCase):
    def test_each_error_and_note_has_its_own_file_and_line(self) -> None:
        self.write("app/main.staal", 'import lib.a\nconst É = "é";\n')
        self.write("app/lib/a.staal", "\ufeffconst A = [1,\r\n  2\r\n")
        expected = (
            "app/main.staal:2:14: error[E900]: Staal has no `;`: delete it, since a statement"
            " needs nothing to end it\n"
            ' 2 | const É = "é";\n'
            "   |              ^\n"
            "app/lib/a.staal:2:4: error[E901]: the file ends here, but expected `,` or `]`\n"
            " 2 |   2\n"
            "   |    ^\n"
            "app/lib/a.staal:1:11: note: this is still open\n"
            " 1 | const A = [1,\n"
            "   |           ^\n"
            "2 error(s)\n"
        )
        self.assertEqual(self.command("check", "app/main.staal"), (1, "", expected))

    def test_an_error_of_several_generic_copies_is_reported_once(self) -> None:
        program = (
            "fn ask<T>(x: T, say: Text) { propose(Int, instruct: say) }\n"
            'fn main() { ask(1, "a") ask(true, "b") }\n'
        )
        self.assertEqual(self.codes_of(program), ["E006"])

    def test_a_long_chain_of_imports_loads_and_its_cycle_is_found(self) -> None:
        chain = "".join(f"import m{i}\n// file: m{i}.staal\n" for i in range(500))
        self.assertEqual(self.codes_of(chain), [])
        self.assertEqual(self.codes_of(chain + "import m0\n"), ["E106"])

    def test_every_one_of_many_mistakes_is_reported(self) -> None:
        self.assertEqual(self.codes_of("fn f() {\n" * 5000), ["E901"] * 5000)

    def test_the_longest_chains_run(self) -> None:
        branches = "".join(f"if n == {i} {{ return {i} }} else " for i in range(1990))
        for body, result in (
            ("return n" + " - 1" * 1990, -1),
            ('return len("' + "\\(n)" * 1990 + '")', 4 * 1990),
            (branches + "{ return -1 }", 1989),
        ):
            self.assertEqual(self.run_with(f"fn main(n: Int = 1989) -> Int {{ {body} }}"), result)
