"""A Staal program's console, and its log while it runs."""

from __future__ import annotations

import json
import unittest

from staalc_support import StaalcCase

ECHO = """
fn line() -> Text {
    match read_line() {
        some(text) => { return text }
        none => { return "the end" }
    }
}

fn show() { print(line()) }

fn main() {
    repeat 3 {
        let shown = try show()
        if not shown.ok { print(shown.error) }
    }
}
"""

TASKS = """
fn work(reads: Bool) {
    if reads { read_line() } else { print("not held up") }
}

fn main() {
    now()
    parallel([true, false], work)
}
"""


class Console(StaalcCase):
    def echo(self, path: str) -> list[str]:
        with open(self.folder / path, "rb") as file:
            out, err = self.start(*self.run_words(ECHO), stdin=file).communicate()
        self.assertEqual(err, "")
        return out.splitlines()

    def test_a_bad_line_fails_and_is_consumed(self) -> None:
        self.write("input", b"\xff\n" + b"x" * (16 << 20) + b"y\nnext\n")
        expected = [
            "value: read_line failed: the line is not UTF-8 text",
            "value: read_line failed: the line is longer than 16 MiB",
            "next",
            "null",
        ]
        self.assertEqual(self.echo("input"), expected)

    def test_a_line_is_printed_before_the_next_is_read(self) -> None:
        process = self.start(*self.run_words(ECHO))
        assert process.stdin and process.stdout
        for word in ("one\n", "two\n", "three\n"):
            process.stdin.write(word)
            process.stdin.flush()
            self.assertEqual(process.stdout.readline(), word)
        self.assertEqual(process.stdout.read(), "null\n")

    def test_a_reader_holds_up_no_task_but_only_later_events(self) -> None:
        def events() -> list[str]:
            lines = (self.folder / "run.log").read_text().splitlines()
            return [json.loads(line)["event"] for line in lines]

        process = self.start(*self.run_words(TASKS), "--log", "run.log")
        assert process.stdout
        self.assertEqual(process.stdout.readline(), "not held up\n")
        self.assertEqual(events(), ["run_start", "clock"])
        self.assertEqual(process.communicate("\n"), ("null\n", ""))
        self.assertEqual(events()[2:], ["input", "print", "run_end"])


if __name__ == "__main__":
    unittest.main()
