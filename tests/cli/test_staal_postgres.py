"""db.postgres, against a cluster of the tests' own."""

import random
import socket
import struct
import subprocess
import tempfile
from decimal import Decimal
from pathlib import Path
from urllib.parse import urlsplit

from database_support import DatabasePromises, execute, query
from peers import TcpPeer, certificates, free_port, postgres, read_all, relay
from world_support import WorldCase, grant

OURS = "FROM pg_stat_activity WHERE application_name = 'sluice'"


class Postgres(DatabasePromises, WorldCase):
    kind, database, net = "postgres", "shop", certificates().trusting

    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        url = cls.enterClassContext(postgres(folder, certificates().good)).read_text()
        cls.server = urlsplit(url)
        command = ["psql", "--no-psqlrc", "-Atq", "--set=ON_ERROR_STOP=1", url]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        cls.psql = cls.enterClassContext(subprocess.Popen(command, **pipes))
        cls.addClassCleanup(cls.psql.stdin.close)

    def setUp(self):
        super().setUp()
        self.environment["DB_PASSWORD"] = self.server.password
        self.place = {
            "host": "localhost",
            "port": self.server.port,
            "dbname": "postgres",
            "user": self.server.username,
            "password": {"env": "DB_PASSWORD"},
        }
        self.reset()

    def sql(self, statements):
        self.psql.stdin.write(f"SET client_min_messages = error; {statements};\n\\echo END\n")
        self.psql.stdin.flush()
        lines = []
        while (line := self.psql.stdout.readline()) != "END\n":
            self.assertTrue(line, "psql has ended")
            lines.append(line.strip())
        return lines

    def grant(self, method, **members):
        return grant(f"db.postgres.{method}", databases={"shop": self.place}, **members)

    def reset(self):
        self.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public; ALTER ROLE ALL RESET ALL")
        self.sql("CREATE TABLE t (n integer UNIQUE NOT NULL)")

    def numbers(self):
        return list(map(int, self.sql("SELECT n FROM t ORDER BY n")))

    def settle(self):
        self.wait_until(lambda: not self.sql(f"SELECT pid {OURS}"))

    def through(self, serve):
        peer = self.enterContext(TcpPeer(serve))
        self.place |= {"host": "127.0.0.1", "port": peer.port}
        return peer

    def cutting(self, word, is_delivered, farewell=b""):
        """A proxy that breaks the first connection on which that word is sent."""
        cuts = []

        def serve(client):
            with socket.create_connection(("127.0.0.1", self.server.port)) as server:
                relay(client, server, lambda data: judge(client, data))

        def judge(client, data):
            if word not in data or cuts:
                return data, True
            cuts.append(data)
            client.sendall(farewell)
            return data if is_delivered else b"", False

        self.through(serve)
        self.place["tls"] = "disable"

    def test_each_type_has_its_form_whatever_the_server_is_set_to(self):
        self.sql("CREATE TYPE mood AS ENUM ('glad'); CREATE DOMAIN age AS smallint")
        for setting in "DateStyle = German", "TimeZone = 'Asia/Kolkata'", "extra_float_digits = -3":
            self.sql(f"ALTER ROLE ALL SET {setting}")
        uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
        forms = {
            "-32768::int8 * 281474976710656": -(2**63),
            "-2::smallint": -2,
            "4294967295::oid": 2**32 - 1,
            "7::age": 7,
            "true": True,
            "NULL::int": None,
            "''": "",
            "'é'::varchar": "é",
            "'a'::char(2)": "a ",
            "'n'::name": "n",
            "'glad'::mood": "glad",
            f"'{uuid}'::uuid": uuid,
            "'[1,  2]'::json": "[1,  2]",
            "'[1,  2]'::jsonb": "[1, 2]",
            "0.1::real": "0.1",
            "16777216::real": "16777216.0",
            "0.1::float8 + 0.2": "0.30000000000000004",
            "'2031-04-09'::date": "2031-04-09",
            "'0001-01-01'::date": "0001-01-01",
            "'2031-04-09 07:30:00.5'::timestamp": "2031-04-09T07:30:00.5",
            "'1969-12-31 23:59:59.999999'::timestamp": "1969-12-31T23:59:59.999999",
            "'2031-04-09 07:30:00+02'::timestamptz": "2031-04-09T05:30:00Z",
        }
        results = self.take(*(query(f"SELECT {sql} AS a") for sql in forms))
        self.assertEqual(dict(zip(forms, results)), {k: [{"a": v}] for k, v in forms.items()})

    def test_a_numeric_is_the_servers_own_exact_decimal(self):
        chance = random.Random(1)
        numbers = ["0", "0.000", "10000", "-0.00001", "1e40"] + [
            f"{Decimal(chance.randint(-(10**size), 10**size)).scaleb(chance.randint(-20, 12)):f}"
            for size in range(25)
            for _ in range(20)
        ]
        sql = "SELECT n AS a, n::text AS b FROM unnest($1::numeric[]) AS n"
        [rows] = self.take(query(sql, "{" + ",".join(numbers) + "}"))
        self.assertEqual([row["a"] for row in rows], [row["b"] for row in rows])
        self.assertEqual(len(rows), len(numbers))

    def test_what_has_no_form_says_so(self):
        causes = {
            "ARRAY[1]": "cast it",
            "'x'::bytea": "cast it",
            "ROW(1)::t": "cast it",
            "NULL::t": "cast it",
            "'NaN'::numeric": "not finite",
            "'-Infinity'::real": "not finite",
            "'infinity'::date": "outside the years",
            "'-infinity'::timestamptz": "outside the years",
        }
        errors = self.take(*(query(f"SELECT {sql} AS a") for sql in causes))
        for error, cause in zip(errors, causes.values(), strict=True):
            self.assertRegex(error, f'^action: .*column "a" .*{cause}')

    def test_copy_and_a_nul_are_refused(self):
        *errors, count = self.take(
            query("COPY t TO STDOUT"),
            execute("COPY t FROM STDIN"),
            execute("INSERT INTO t VALUES ($1)", "1\0" + "2"),
            execute("INSERT INTO t VALUES (3)"),
        )
        for error, cause in zip(errors, ["COPY", "COPY", "NUL"], strict=True):
            self.assertRegex(error, f"^action: .*{cause}")
        self.assertEqual((count, self.numbers()), (1, [3]))

    def test_large_texts_go_and_come_whole(self):
        text = "é" * 3_000_000
        self.assertEqual(self.take(query("SELECT $1::text AS a", text)), [[{"a": text}]])

    def test_a_session_is_kept_and_carries_nothing_over(self):
        state = query(
            "SELECT pg_backend_pid() AS pid, current_setting('work_mem') AS setting, "
            "(SELECT count(*) FROM pg_locks WHERE locktype = 'advisory') AS locks, "
            "(SELECT count(*) FROM pg_prepared_statements) AS prepared"
        )
        before, _, _, after, _, _, temporary, _, inserted = self.take(
            state,
            query("SELECT pg_advisory_lock(1)::text, set_config('work_mem', '99MB', false)"),
            query("PREPARE kept AS SELECT 1"),
            state,
            execute("SET search_path = nowhere"),
            execute("CREATE TEMP TABLE kept (n int)"),
            execute("INSERT INTO kept VALUES (1)"),
            execute("SET default_transaction_read_only = on"),
            execute("INSERT INTO t VALUES (1)"),
        )
        self.assertEqual((after, inserted), (before, 1))
        self.assertRegex(temporary, "does not exist")

    def test_a_kept_session_that_has_died_is_replaced(self):
        insert, end_others = "INSERT INTO t VALUES ($1)", "SELECT pg_terminate_backend(pid, 9999)"
        ending = query(f"{end_others} {OURS} AND pid <> pg_backend_pid()")
        self.settle()
        results = self.take(execute(insert, "1"), ending, execute(insert, "2"))
        self.assertEqual(results, [1, [{"pg_terminate_backend": True}], 1])

    def test_a_commit_is_flushed_even_where_that_is_switched_off(self):
        self.sql("ALTER ROLE ALL SET synchronous_commit = off")
        flag = "INSERT INTO t SELECT (current_setting('synchronous_commit') = 'on')::int"
        self.assertEqual((self.take(execute(flag)), self.numbers()), ([1], [1]))

    def test_a_refusal_at_commit_and_a_cancelled_statement_are_plain_failures(self):
        self.sql("CREATE TABLE late (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)")
        refused, slow = self.take(
            execute("INSERT INTO late VALUES (1), (1)"),
            execute("INSERT INTO t SELECT 1 FROM pg_sleep(60)"),
            net=self.net | {"timeout_ms": 500},
        )
        self.assertRegex(refused, "^action: .*duplicate key.*23505")
        self.assertRegex(slow, "^action: .*statement timeout")

    def test_a_connection_cut_during_commit_is_in_doubt(self):
        for is_delivered in True, False:
            with self.subTest(is_delivered=is_delivered):
                self.setUp()
                self.cutting(b"COMMIT", is_delivered)
                words = self.two_inserts()
                self.assertIn("during COMMIT", self.stop("run", *words))
                self.stop("resume", *words)
                self.settle()
                self.assertEqual(self.numbers(), [1] if is_delivered else [])
                self.resolve(*self.verdict(1))
                self.output("resume", *words)
                self.assertEqual(self.numbers(), [1, 2])

    def test_a_key_settles_a_cut_commit_but_not_while_the_server_is_away(self):
        for is_delivered in True, False:
            with self.subTest(is_delivered=is_delivered):
                self.setUp()
                self.cutting(b"UPDATE _staal_keys", is_delivered)
                words = self.two_inserts(idempotency_key=True)
                self.assertNotIn("--performed", self.stop("run", *words))
                self.environment["DB_PASSWORD"] = "the-wrong-one"
                self.stop("resume", *words)
                self.environment["DB_PASSWORD"] = self.server.password
                self.assertEqual(self.output("resume", *words).count("postgres:1"), 2)
                self.assertEqual(self.numbers(), [1, 2])

    def test_a_poolers_report_of_a_lost_server_is_no_refusal(self):
        fields = b"SFATAL\0VFATAL\0C08006\0Mserver lost\0\0"
        for is_keyed in False, True:
            self.setUp()
            self.cutting(
                b"COMMIT\0" if not is_keyed else b"UPDATE _staal_keys",
                True,
                b"E" + (len(fields) + 4).to_bytes(4) + fields,
            )
            self.assertIn(
                "server lost", self.stop("run", *self.two_inserts(idempotency_key=is_keyed))
            )

    def test_a_variable_that_would_change_how_dates_are_read_is_refused(self):
        self.environment["PGDATESTYLE"] = "ISO, DMY"
        code, _, err = self.command("run", *self.two_inserts())
        self.assertEqual(code, 2)
        self.assertIn("PGDATESTYLE", err)

    def test_a_connection_cut_before_commit_has_changed_nothing(self):
        self.cutting(b"INSERT", True)
        error, count = self.take(*(execute(f"INSERT INTO t VALUES ({n})") for n in (1, 2)))
        self.assertRegex(error, "^action: ")
        self.assertEqual((count, self.numbers()), (1, [2]))

    def test_a_bad_certificate_is_refused_before_the_login(self):
        for flaw, identity in certificates().bad.items():
            received = []

            def serve(client):
                if client.recv(8) == struct.pack(">II", 8, 80877103):
                    client.sendall(b"S")
                    with identity.server_context().wrap_socket(client, server_side=True) as tls:
                        received.append(read_all(tls))

            with self.subTest(flaw):
                peer = self.through(serve)
                [error] = self.take(execute("INSERT INTO t VALUES (1)"))
                self.assertRegex(error, "^action: not sent: .*certificate")
                peer.settle()
                self.assertEqual(b"".join(received), b"")

    def test_extra_roots_are_trusted_beside_the_systems(self):
        probe = query("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
        self.assertRegex(self.take(probe, net={})[0], "^action: not sent: .*certificate")
        self.environment["SSL_CERT_FILE"] = str(certificates().root)
        other = {"extra_root_certificates": [str(certificates().bad["self-signed"].certificate)]}
        self.assertEqual(self.take(probe, net=other), [[{"ssl": True}]])

    def test_a_server_that_is_away_silent_or_without_tls_gets_nothing(self):
        net = self.net | {"connect_timeout_ms": 200}
        self.place["port"] = free_port()
        self.assertRegex(self.take(query("SELECT 1"))[0], "^action: not sent: .*refused")
        self.through(read_all)
        self.assertRegex(self.take(query("SELECT 1"), net=net)[0], "^action: not sent: .*in time")
        self.through(lambda client: client.recv(8) and client.sendall(b"N"))
        self.assertRegex(self.take(query("SELECT 1"))[0], "^action: not sent: .*SSL")

    def test_only_the_grant_says_where_to_connect_and_as_whom(self):
        self.write(".pgpass", f"*:*:*:*:{self.server.password}\n")
        (self.folder / ".pgpass").chmod(0o600)
        self.environment |= {
            "PGPASSWORD": self.server.password,
            "PGPORT": str(free_port()),
            "PGSSLMODE": "disable",
            "PGOPTIONS": "-c work_mem=99MB",
        }
        self.assertEqual(self.take(query("SHOW work_mem")), [[{"work_mem": "4MB"}]])
        del self.place["password"]
        self.assertRegex(self.take(query("SELECT 1"))[0], "^action: not sent: .*no password")
        self.place |= {"password": {"env": "DB_PASSWORD"}, "dbname": "x' dbname='postgres"}
        self.assertRegex(self.take(query("SELECT 1"))[0], "^action: not sent: .*does not exist")
        self.database = "other"
        self.assertRegex(self.take(query("SELECT 1"))[0], "^capability: .*none of the grant's")

    def test_a_mistake_in_a_grant_is_found_before_the_run(self):
        mistakes = [
            ({"host": "db.test", "tls": "disable"}, "tls: may be"),
            ({"host": "localhost,db.test", "tls": "disable"}, "host: must be one"),
            ({"host": "/run/postgresql"}, "host: must be one"),
            ({"password": "written out"}, 'password: must be {"env"'),
            ({"password": {"env": "UNSET_HERE"}}, "password.env: .* is not set"),
            ({"port": 0}, "port: must be"),
            ({"user": ""}, "user: must not be empty"),
        ]
        usual = self.place
        for members, message in mistakes:
            self.place = usual | members
            program, config = self.setting([])
            self.assertRegex(self.mistake(program, **config), f"grants.q.databases.shop.{message}")
