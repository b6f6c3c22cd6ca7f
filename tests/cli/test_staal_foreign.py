"""ffi, with the system's zlib and a library of the tests' own."""

import hashlib
import json
import re
import shutil
import zlib
from pathlib import Path

from world_support import RELEASE, WorldCase, grant

OWN = RELEASE / "libc_functions.so"
ZLIB = Path(re.findall(r"/\S*/libz\.so\S*", Path("/proc/self/maps").read_text())[0])


def pinned(cap, path=OWN, **members):
    sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    return grant(cap, library=str(path), sha256=sha256) | members


def calling(declaration, arguments):
    name = declaration.partition("(")[0]
    program = f"""
foreign ffi.own {{ fn {declaration} }}
fn main(c: cap ffi.own.{name}) {{ print(json(c.{name}({arguments}))) }}"""
    return program, f"ffi.own.{name}"


class Foreign(WorldCase):
    def call(self, declaration, arguments=""):
        """The result, or the failure."""
        program, cap = calling(declaration, arguments)
        _, out, err = self.command(*self.run_words(program, grants={"c": pinned(cap)}))
        self.assertIn(f"this run is unchecked: it loaded C code for {cap}\n", err)
        return json.loads(out.split("\n")[0]) if out else re.findall("run failed: (.*)", err)[0]

    def test_zlib_is_called_and_a_resume_does_not_call_it_again(self):
        program = """
foreign ffi.zlib {
    fn crc32(crc: u64, data: text, length: u32) -> u64
    fn zlibVersion() -> text
}
fn main(c: cap ffi.zlib.crc32, v: cap ffi.zlib.zlibVersion) -> (Int, Text) {
    return (c.crc32(0, "sluice", 6), v.zlibVersion())
}"""
        grants = {"c": pinned("ffi.zlib.crc32", ZLIB), "v": pinned("ffi.zlib.zlibVersion", ZLIB)}
        words = self.journaled(program, grants=grants)
        for verb in "run", "resume":
            code, out, err = self.command(verb, *words)
            self.assertEqual(code, 0, err)
            self.assertEqual(json.loads(out), [zlib.crc32(b"sluice"), zlib.ZLIB_RUNTIME_VERSION])
            self.assertIn("C code for ffi.zlib.crc32, ffi.zlib.zlibVersion\n", err)
            log = [json.loads(line) for line in self.text_of("log").splitlines()]
            self.assertEqual([each["event"] for each in log[1:5]], ["unchecked", "grant"] * 2)
            replayed = [each["replayed"] for each in log if each["event"] == "action_performed"]
            self.assertEqual(replayed, [verb == "resume"] * 2)

    def test_each_type_is_passed_and_returned(self):
        word = -0x7F7F7F80  # ...ffff80808080
        results = {"i8": -128, "u8": 128, "i16": -0x7F80, "u16": 0x8080, "i32": word}
        for name, value in (results | {"u32": 0x80808080, "i64": word, "bool": True}).items():
            self.assertEqual(self.call(f"same(a: i64) -> {name}", word), value)
        self.assertIs(self.call("same(a: i64) -> bool", 256), False)
        self.assertEqual(self.call("same(a: bool) -> i64", "true"), 1)
        six = "weigh(a: i8, b: u8, c: i16, d: u16, e: i32, f: u32) -> i64"
        weight = -128 + 2 * 255 - 3 * 300 + 4 * 65535 - 5 * 2**31 + 6 * (2**32 - 1)
        self.assertEqual(self.call(six, "-128, 255, -300, 65535, -2147483648, 4294967295"), weight)
        self.assertEqual(self.call("text_number(n: i32) -> text", 0), "déjà")

    def test_what_does_not_fit_fails(self):
        for declaration, argument, failure in [
            ("same(a: i8) -> i8", 128, "value: .*does not fit i8"),
            ("same(a: u64) -> u64", -1, "value: .*does not fit u64"),
            ("same(a: text) -> i8", '"a\\u{0}b"', "value: .*NUL"),
            ("same(a: i64) -> u64", -1, "action: .*too large"),
            ("text_number(n: i32) -> text", 1, "action: .*not UTF-8"),
            ("text_number(n: i32) -> text", 2, "action: .*NULL"),
        ]:
            self.assertRegex(self.call(declaration, argument), f"^{failure}")

    def test_nothing_runs_unless_the_very_file_is_there(self):
        program, cap = calling("same(a: i64) -> i64", 1)
        loose = Path(shutil.copy(OWN, self.folder))
        loose.chmod(0o666)
        for given, message in [
            (pinned(cap, sha256="0" * 64), f"its SHA-256 is {pinned(cap)['sha256']}"),
            (pinned(cap, sha256="A" * 64), "sha256: must be 64 lowercase"),
            (pinned(cap, library=OWN.name), "library: must be the absolute path"),
            (pinned(cap, library=str(self.folder)), "not a regular file"),
            (pinned(cap, library=f"{self.folder}/none"), "No such file"),
            (pinned(cap, loose), "any user may write"),
            (pinned(cap, self.folder / self.write("text.so", "text")), "cannot be loaded"),
            (pinned(cap, ZLIB), "no function same"),
            (pinned(cap, only=["*"]), "only: is only for"),
            (grant(cap, library=str(OWN)), "sha256: is required"),
        ]:
            self.assertRegex(self.mistake(program, grants={"c": given}), f"grants.c.*{message}")
        program, cap = calling("getpid() -> i32", "")
        self.assertIn("no function getpid", self.mistake(program, grants={"c": pinned(cap)}))

    def test_calls_into_one_library_go_one_at_a_time(self):
        program = """
foreign ffi.own { fn company() -> i32 }
fn visit(n: Int, c: cap ffi.own.company) -> Int { return c.company() }
fn main(c: cap ffi.own.company) -> List<Int, 6> { return parallel([1, 2, 3, 4, 5, 6], visit, c) }"""
        words = self.run_words(program, grants={"c": pinned("ffi.own.company")})
        self.assertEqual(self.command(*words)[1], "[1,1,1,1,1,1]\n")

    def crash(self, check, verdict=None, **members):
        program = """
foreign ffi.own { fn append_line(path: text, line: text) -> i32 }
fn main(c: cap ffi.own.append_line) {
    let first = try c.append_line("lines", "1")
    let second = try c.append_line("lines", "2")
}"""
        words = self.journaled(program, grants={"c": pinned("ffi.own.append_line", **members)})
        self.crash_everywhere(
            words,
            lambda: self.write("lines", ""),
            lambda _: check(self.text_of("lines").replace("\n", "")),
            verdict=verdict,
        )

    def test_a_kill_at_any_point_calls_nothing_twice(self):
        def verdict(operation):
            return ["--failed", "lost"] if str(operation) in self.text_of("lines") else ["--retry"]

        self.crash(lambda lines: self.assertEqual(lines, "12"), verdict)

    def test_a_kill_at_any_point_repeats_only_the_call_that_it_cut_short(self):
        self.crash(lambda lines: self.assertIn(lines, ["12", "112", "122"]), repeatable=True)
