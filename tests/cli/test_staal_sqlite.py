"""db.sqlite, on real files."""

import contextlib
import os
import signal
import sqlite3
import threading

from database_support import DatabasePromises, execute, query
from world_support import WorldCase, grant


class Sqlite(DatabasePromises, WorldCase):
    kind = "sqlite"

    def setUp(self):
        super().setUp()
        self.database = str(self.folder / "a é?.db")
        self.reset()

    def grant(self, method, **members):
        return grant(f"db.sqlite.{method}", f"{self.folder}/*", **members)

    def sql(self, statement):
        with contextlib.closing(sqlite3.connect(self.database)) as connection:
            return connection.execute(statement).fetchall()

    def reset(self):
        for file in self.folder.glob("*.db*"):
            file.unlink()
        self.sql("CREATE TABLE t (n integer UNIQUE NOT NULL)")

    def numbers(self):
        return [n for n, in self.sql("SELECT n FROM t ORDER BY n")]

    def settle(self):
        pass

    def test_each_type_has_its_form(self):
        rows, *errors = self.take(
            query("SELECT -9223372036854775808 AS i, 3.0 AS r, 0.1 AS s, NULL AS n, 'é' AS t"),
            query("SELECT x'00' AS a"),
            query("SELECT 9e999 AS a"),
            query("SELECT CAST(x'ff' AS text) AS a"),
        )
        self.assertEqual(rows, [{"i": -(2**63), "r": "3.0", "s": "0.1", "n": None, "t": "é"}])
        for error, cause in zip(errors, ["BLOB", "not finite", "not UTF-8"], strict=True):
            self.assertRegex(error, f'^action: .*column "a" .*{cause}')

    def test_a_migration_may_have_nothing_to_do(self):
        trigger = execute("CREATE TRIGGER IF NOT EXISTS r AFTER INSERT ON t BEGIN SELECT 1; END")
        self.assertEqual(self.take(trigger, trigger, execute("DROP TRIGGER IF EXISTS s")), [0] * 3)

    def test_a_query_undoes_a_write_that_crashed(self):
        with contextlib.closing(sqlite3.connect(self.database)) as writer:
            writer.execute("PRAGMA cache_size = 1")
            writer.executemany("INSERT INTO t VALUES (?)", ([n] for n in range(20_000)))
            halfway = {file: file.read_bytes() for file in self.folder.glob("*.db*")}
        self.assertEqual(len(halfway), 2)
        for file, content in halfway.items():
            file.write_bytes(content)
        self.assertEqual(self.take(query("SELECT count(*) AS n FROM t")), [[{"n": 0}]])

    def test_nothing_carries_over_from_one_action_to_the_next(self):
        _, temporary, _, _, last = self.take(
            execute("CREATE TEMP TABLE kept (n)"),
            execute("INSERT INTO kept VALUES (1)"),
            execute("INSERT INTO t VALUES (5)"),
            execute("INSERT INTO t VALUES (last_insert_rowid() + total_changes())"),
            query("SELECT n FROM t ORDER BY n"),
        )
        self.assertRegex(temporary, "no such table")
        self.assertEqual(last, [{"n": 0}, {"n": 5}])

    def test_sql_reaches_no_other_file(self):
        other = self.folder / "other"
        errors = self.take(
            query(f"ATTACH '{other}' AS o"),
            execute(f"ATTACH '{other}' AS o"),
            execute(f"VACUUM INTO '{other}'"),
            query(f"VACUUM INTO '{other}'"),
            query(f"SELECT load_extension('{other}')"),
        )
        self.assertEqual([error[:7] for error in errors], ["action:"] * 5)
        self.assertFalse(other.exists())

    def test_no_link_is_followed_to_the_database_or_its_journals(self):
        for suffix in "-journal", "-wal", "-shm", "":
            self.reset()
            if not suffix:
                os.rename(self.database, self.folder / "real")
            os.symlink(self.folder / "real", self.database + suffix)
            for error in self.take(query("SELECT 1"), execute("INSERT INTO t VALUES (1)")):
                self.assertRegex(error, "^action: .*link")

    def test_a_lock_is_waited_for(self):
        self.sql("PRAGMA journal_mode = WAL")
        holder = sqlite3.connect(self.database, check_same_thread=False)
        holder.execute("INSERT INTO t VALUES (1)")
        threading.Timer(0.4, lambda: (holder.commit(), holder.close())).start()
        self.assertEqual(self.take(execute("INSERT INTO t SELECT n + 1 FROM t")), [1])

    def test_an_interrupt_ends_an_endless_query(self):
        endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n FROM c) SELECT sum(n) FROM c"
        program, config = self.setting([query(endless)])
        process = self.start("run", *self.journaled(program, **config))
        self.wait_until(lambda: "action_requested" in self.text_of("log"))
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), 3)
