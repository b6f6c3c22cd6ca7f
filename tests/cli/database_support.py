"""What SQLite and PostgreSQL promise alike."""

import json

from world_support import SECRET

STEPS = """
type Step { reads: Bool, sql: Text, params: List<Text, 9> }

fn take(q: cap db.KIND.query, x: cap db.KIND.execute, db: Text, step: Step @trusted) {
    if step.reads {
        print(q.query(db, step.sql, step.params))
    } else {
        print(json(x.execute(db, step.sql, step.params)))
    }
}

fn main(
    q: cap db.KIND.query, x: cap db.KIND.execute, db: Text, steps: List<Step, 99> @trusted,
    key: Secret
) {
    for step in steps {
        let made = try take(q, x, db, step)
        if not made.ok { print(json(made.error)) }
    }
}"""
TWO_INSERTS = """
fn main(x: cap db.KIND.execute, db: Text) -> Done {
    let first = x.execute(db, "INSERT INTO t VALUES (1)")
    let second = x.execute(db, "INSERT INTO t VALUES (2)")
    return done(evidence: [first, second])
}"""


def query(sql, *params):
    return {"reads": True, "sql": sql, "params": params}


def execute(sql, *params):
    return {"reads": False, "sql": sql, "params": params}


class DatabasePromises:
    """For a WorldCase whose database has the one empty table t (n integer UNIQUE NOT NULL).

    It has `kind`, `database`, `grant(method, **members)`, `reset()`, `numbers()` and `settle()`.
    """

    net = {}

    def setting(self, steps, members=None, **config):
        usual = {
            "grants": {"q": self.grant("query"), "x": self.grant("execute", **(members or {}))},
            "inputs": {"db": self.database, "steps": steps},
            "secrets": {"key": {"env": "TEST_SECRET"}},
            "net": self.net,
        }
        return STEPS.replace("KIND", self.kind), usual | config

    def take(self, *steps, **options):
        """For each step its rows, its count of changed rows, or its error."""
        program, config = self.setting(steps, **options)
        *lines, _ = map(json.loads, self.output(*self.run_words(program, **config)).splitlines())
        prefix = f"{self.kind}:"
        return [
            int(line["receipt"].removeprefix(prefix)) if isinstance(line, dict) else line
            for line in lines
        ]

    def two_inserts(self, **members):
        program, grants = TWO_INSERTS.replace("KIND", self.kind), {
            "x": self.grant("execute", **members)
        }
        return self.journaled(program, grants=grants, inputs={"db": self.database}, net=self.net)

    def test_a_receipt_counts_the_changed_rows(self):
        for is_keyed in False, True:
            self.reset()
            counts = self.take(
                execute("INSERT INTO t VALUES (1), (2), ($1)", "3"),
                execute("CREATE INDEX i ON t (n)"),
                execute("UPDATE t SET n = n + 10 WHERE n > 1 RETURNING n"),
                execute("DELETE FROM t WHERE n = 0; -- nothing"),
                members={"idempotency_key": is_keyed},
            )
            self.assertEqual((counts, self.numbers()), ([3, 0, 2, 0], [1, 12, 13]))

    def test_a_param_stays_text(self):
        text = "'); DROP TABLE t; -- é \\ \"\n"
        self.assertEqual(self.take(query("SELECT CAST($1 AS text) AS a", text)), [[{"a": text}]])

    def test_a_param_is_found_by_its_number(self):
        asked = query("SELECT CAST($2 AS text) AS b, CAST($1 AS text) AS a", "one", "two")
        self.assertEqual(self.take(asked), [[{"b": "two", "a": "one"}]])

    def test_a_statement_ends_at_the_time_limit(self):
        counting = (
            "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n FROM c) SELECT max(n) FROM c"
        )
        steps = query(counting), execute(f"INSERT INTO t {counting}")
        for error in self.take(*steps, net=self.net | {"timeout_ms": 300}):
            self.assertRegex(error, "^action: .*timeout")

    def test_an_error_that_is_cut_keeps_no_part_of_a_secret(self):
        template = "SELECT CAST('{}' AS int)" if self.kind == "postgres" else 'SELECT * FROM "{}"'
        steps = [query(template.format("x" * length + SECRET)) for length in range(850, 1030, 3)]
        for error in self.take(*steps):
            self.assertNotIn("x" + SECRET[:2], error)

    def test_what_fails_changes_nothing_and_spoils_no_later_action(self):
        mistakes = [
            execute("INSERT INTO t VALUES (1), (1)"),
            execute("INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)"),
            execute("INSERT INTO t VALUES ($1)"),
            execute("INSERT INTO t VALUES (1)", "2"),
            execute("INSERT INTO t VALUES (1)\0, (2)"),
            execute("COMMIT"),
            execute("BEGIN"),
            execute(" -- nothing"),
            query("INSERT INTO t VALUES (1) RETURNING n"),
            query("SELEKT 1"),
            query("SELECT 1 AS a, 2 AS a"),
        ]
        for is_keyed in False, True:
            self.reset()
            last, members = execute("INSERT INTO t VALUES (7)"), {"idempotency_key": is_keyed}
            *errors, count = self.take(*mistakes, last, members=members)
            for mistake, error in zip(mistakes, errors, strict=True):
                self.assertRegex(str(error), "^action: ", mistake)
            self.assertEqual((count, self.numbers()), (1, [7]))

    def test_rows_are_limited_in_number_and_size(self):
        counting = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT n FROM c"
        most, endless, none = self.take(
            query(f"{counting} LIMIT 10000"), query(counting), query("SELECT n FROM t")
        )
        self.assertEqual((most, none), ([{"n": n + 1} for n in range(10000)], []))
        self.assertRegex(endless, "^action: .*more than 10000 rows")
        steps = query("SELECT 'abc' AS a"), query("SELECT 'abcd' AS a")
        fitting, larger = self.take(*steps, fs={"max_read_bytes": len('[{"a":"abc"}]')})
        self.assertEqual(fitting, [{"a": "abc"}])
        self.assertRegex(larger, "^action: .*max_read_bytes")

    def test_secrets_are_removed_from_rows_and_errors(self):
        start, end = SECRET[:5], SECRET[5:]
        steps = [query(f"SELECT '<{start}' || '{end}>' AS a"), query(f'SELECT * FROM "{SECRET}"')]
        program, config = self.setting(steps)
        out = self.output("run", *self.journaled(program, **config))
        self.assertRegex(out, r'^\[{"a":"<\[secret removed\]>"}\]\n"action: .*\[secret removed\]')
        self.assert_kept_secret(out)

    def test_tasks_write_at_once(self):
        program = f"""
fn add_one(n: Text, x: cap db.{self.kind}.execute, db: Text) -> Int {{
    x.execute(db, "INSERT INTO t VALUES ($1)", [n])
    return 0
}}
fn main(x: cap db.{self.kind}.execute, db: Text, all: List<Text, 40>) {{
    let ends = parallel(all, add_one, x, db)
}}"""
        grants = {"x": self.grant("execute", idempotency_key=True)}
        inputs = {"db": self.database, "all": [str(n) for n in range(40)]}
        self.run_with(program, grants=grants, inputs=inputs, net=self.net)
        self.assertEqual(self.numbers(), list(range(40)))

    def crash(self, words, verdict=None):
        """A statement that ran twice would break the table's constraint, and fail the run."""

        def check(result):
            self.assertEqual([each["receipt"] for each in result["done"]], [f"{self.kind}:1"] * 2)
            self.assertEqual(self.numbers(), [1, 2])

        self.crash_everywhere(words, self.reset, check, self.settle, verdict)

    def verdict(self, operation):
        return ["--performed", f"{self.kind}:1"] if operation in self.numbers() else ["--retry"]

    def test_a_kill_at_any_point_runs_no_statement_twice(self):
        self.crash(self.two_inserts(), self.verdict)

    def test_a_kill_at_any_point_needs_no_operator_with_keys(self):
        self.crash(self.two_inserts(idempotency_key=True))

    def test_a_kill_at_any_point_repeats_a_query(self):
        program = f"""
fn main(q: cap db.{self.kind}.query, db: Text) -> Text {{ return q.query(db, "SELECT 1 AS a") }}"""
        grants, inputs = {"q": self.grant("query")}, {"db": self.database}
        words = self.journaled(program, grants=grants, inputs=inputs, net=self.net)
        self.crash_everywhere(words, lambda: None, lambda rows: self.assertEqual(rows, '[{"a":1}]'))
