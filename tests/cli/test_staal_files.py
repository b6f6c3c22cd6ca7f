"""fs.read and fs.write, on real files."""

import os

from world_support import WorldCase, grant, trying

READ = trying("fs.read", "path: Text", "c.read(path)")
WRITE = trying("fs.write", "path: Text", 'c.write(path, "new")')


class Files(WorldCase):
    def act(self, program, name, **config):
        cap = "fs.read" if program == READ else "fs.write"
        inputs = {"path": f"{self.folder}/{name}"}
        return self.attempt(program, grants={"c": grant(cap)}, inputs=inputs, **config)

    def test_text_is_read_as_it_was_saved_but_for_a_byte_order_mark(self):
        self.assertEqual(self.act(READ, self.write("a é.txt", "\ufeffone\r\n\0é")), "one\r\n\0é")
        self.assertEqual(self.act(READ, self.write("empty", "")), "")
        self.assertRegex(self.act(READ, self.write("wide", "é".encode("utf-16"))), "not UTF-8")

    def test_the_limit_on_reading_is_exact(self):
        self.write("five", "12345")
        self.assertEqual(self.act(READ, "five", fs={"max_read_bytes": 5}), "12345")
        self.assertRegex(self.act(READ, "five", fs={"max_read_bytes": 4}), "^action: .*4")

    def test_no_link_is_followed_and_only_a_regular_file_is_used(self):
        self.write("real/file", "old")
        (self.folder / "folder link").symlink_to("real")
        (self.folder / "file link").symlink_to("real/file")
        os.mkfifo(self.folder / "pipe")
        for name in "folder link/file", "file link", "pipe", "real", "none/file", "x" * 300:
            for program in READ, WRITE:
                with self.subTest(name=name, program=program):
                    self.assertRegex(self.act(program, name), "^action: ")
        self.assertEqual(self.text_of("real/file"), "old")

    def test_another_name_of_a_file_is_not_read_and_keeps_its_contents(self):
        os.link(self.folder / self.write("file", "old"), self.folder / "twin")
        self.assertRegex(self.act(READ, "twin"), "^action: .*link")
        self.assertIn("receipt", self.act(WRITE, "twin"))
        self.assertEqual((self.text_of("file"), self.text_of("twin")), ("old", "new"))

    def test_a_kill_at_any_point_leaves_whole_files_and_no_litter(self):
        program = """
fn main(r: cap fs.read, w: cap fs.write, path: Text) -> Text {
    w.write(path, r.read(path) + " one")
    w.write(path, r.read(path) + " two")
    return r.read(path)
}"""

        def check(result):
            self.assertEqual([result, self.text_of("out/file")], ["old one two"] * 2)
            self.assertEqual(os.listdir(self.folder / "out"), ["file"])

        grants = {"r": grant("fs.read"), "w": grant("fs.write")}
        self.crash_everywhere(
            self.journaled(program, grants=grants, inputs={"path": f"{self.folder}/out/file"}),
            lambda: self.write("out/file", "old"),
            check,
            lambda: self.assertIn(self.text_of("out/file"), ["old", "old one", "old one two"]),
        )
