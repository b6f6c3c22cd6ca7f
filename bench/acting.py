"""The target for Staal's own capabilities, beside the same work in Node or Python."""

import hashlib
import json
import re
import secrets
import sqlite3
import subprocess
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from authority import Authority
from durability import DISK
from harness import BENCH, Bench, Claim, show_rates
from measure import ENVIRONMENT, Entrant
from postgres import free_port, postgres

Json = dict[str, Any]

ADAPTERS = BENCH / "adapters"
TASKS = 16  # that `parallel` runs at a time
ITEMS = 20_000
TABLES = f"""
CREATE TABLE items (id integer PRIMARY KEY, name text);
WITH RECURSIVE c(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM c WHERE n < {ITEMS})
INSERT INTO items SELECT n, 'item ' || n FROM c;
CREATE TABLE sales (item integer);
"""
PROGRAM = """
foreign ffi.zlib {{ fn crc32(crc: u64, data: text, length: u32) -> u64 }}

fn step(n: Int, at: Text{parameters}) -> Int {{
    {step}
}}

fn main(numbers: List<Int, 1000000>, together: Bool, at: Text{parameters}) -> Int {{
    if together {{ return sum(parallel(numbers, step, at{names})) }}
    let total = 0
    for n in numbers {{ set total = total + step(n, at{names}) }}
    return total
}}
"""
GET = "return len(c.get(at).body)"
EXCHANGE = r'return len(c.exchange(at, "ping\n", "\n"))'
QUERY = 'return len(c.query(at, "SELECT id, name FROM items WHERE id = $1", [to_text(n)]))'
EXECUTE = 'c.execute(at, "INSERT INTO sales VALUES ($1)", [to_text(n)])\n    return 1'
SERVE = """let asked = c.accept(at, "\\n")
    out.reply(asked.connection, "pong\\n")
    return len(asked.data)"""
PROPOSE = 'return len(validate propose(Text, instruct: "Name a bird.", data: [n], tokens: 500))'


@dataclass(frozen=True)
class Workload:
    step: str
    count: int  # at 100,000 records
    place: str  # a key of the places
    caps: dict[str, str] = field(default_factory=dict)
    is_local: bool = False  # its peer is Python, where the others' is Node


WORKLOADS = {
    "http_get": Workload(GET, 10_000, "page", {"c": "net.http.get"}),
    "http_post": Workload(
        'return len(c.post(at, "ping").body)', 10_000, "page", {"c": "net.http.post"}
    ),
    "https_get": Workload(GET, 10_000, "secure page", {"c": "net.http.get"}),
    "tcp_exchange": Workload(EXCHANGE, 2_000, "tcp", {"c": "net.tcp.exchange"}),
    "tls_exchange": Workload(EXCHANGE, 500, "tls", {"c": "net.tls.exchange"}),
    "tcp_serve": Workload(SERVE, 2_000, "door", {"c": "net.tcp.accept", "out": "net.tcp.reply"}),
    "model": Workload(PROPOSE, 5_000, "api"),
    "postgres_query": Workload(QUERY, 10_000, "postgres", {"c": "db.postgres.query"}),
    "postgres_execute": Workload(EXECUTE, 5_000, "postgres", {"c": "db.postgres.execute"}),
    "fs_read": Workload("return len(c.read(at))", 20_000, "file", {"c": "fs.read"}, True),
    "fs_write": Workload(
        'c.write("\\(at)/\\(n)", "ping")\n    return 1', 1_000, "folder", {"c": "fs.write"}, True
    ),
    "sqlite_query": Workload(QUERY, 20_000, "sqlite", {"c": "db.sqlite.query"}, True),
    "sqlite_execute": Workload(EXECUTE, 1_000, "sqlite", {"c": "db.sqlite.execute"}, True),
    "ffi": Workload('return c.crc32(n, "ping", 4)', 20_000, "zlib", {"c": "ffi.zlib.crc32"}, True),
}


@dataclass(frozen=True)
class World:
    places: dict[str, str]
    root: Path

    def grant(self, cap: str, at: str) -> Json:
        if cap.startswith("ffi"):
            return {"library": at, "sha256": hashlib.sha256(Path(at).read_bytes()).hexdigest()}
        if cap.startswith("db.postgres"):
            server = urlsplit(Path(at).read_text())
            login = {"user": server.username, "password": {"env": "PGPASSWORD"}}
            address = {"host": server.hostname, "port": server.port, "dbname": "postgres"}
            return {"databases": {at: address | login}}
        return {"only": [at]} if cap.startswith("net") and cap != "net.tcp.reply" else {}

    def call_in(self, count: int, width: int) -> None:
        with closing(HTTPConnection(urlsplit(self.places["api"]).netloc)) as servers:
            servers.request("GET", f"/call-in?{self.places['door'].split(':')[1]},{count},{width}")
            servers.getresponse()


def local_places(folder: Path) -> dict[str, str]:
    (folder / "file").write_text("x" * 1000)
    (folder / "folder").mkdir()
    with closing(sqlite3.connect(folder / "sqlite")) as database:
        database.executescript(TABLES)
    assert zlib  # importing it has loaded the system's
    library = re.findall(r"/\S*/libz\.so\S*", Path("/proc/self/maps").read_text())[0]
    return {name: str(folder / name) for name in ("file", "folder", "sqlite")} | {"zlib": library}


@contextmanager
def world() -> Iterator[World]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="sluice-bench-", dir=DISK)))
        authority = Authority(folder / "authority")
        identity = authority.issue("server")
        url_file = stack.enter_context(postgres(folder, identity))
        ENVIRONMENT["PGPASSWORD"] = str(urlsplit(url_file.read_text()).password)
        ENVIRONMENT["STAND_IN_KEY"] = secrets.token_hex()
        subprocess.run(["psql", "-qXc", TABLES, url_file.read_text()], check=True)
        command: list[str | Path] = [
            "node",
            ADAPTERS / "servers.js",
            identity.certificate,
            identity.key,
        ]
        servers = stack.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        stack.callback(servers.terminate)
        assert servers.stdout
        at = {
            name: f"127.0.0.1:{port}"
            for name, port in json.loads(servers.stdout.readline()).items()
        }
        places = {
            "page": f"http://{at['http']}/page",
            "secure page": f"https://{at['https']}/page",
            "api": f"http://{at['http']}",
            "door": f"127.0.0.1:{free_port()}",
            "postgres": str(url_file),
        }
        yield World(at | places | local_places(folder), authority.root)


def staal(bench: Bench, there: World, name: str, count: int, width: int) -> Entrant:
    workload = WORKLOADS[name]
    at, caps = there.places[workload.place], workload.caps.items()
    program = PROGRAM.format(
        step=workload.step,
        parameters="".join(f", {name}: cap {cap}" for name, cap in caps),
        names="".join(f", {name}" for name, _ in caps),
    )
    config: Json = {
        "entry": "main",
        "inputs": {"numbers": list(range(count)), "together": width > 1, "at": at},
        "grants": {name: {"cap": cap} | there.grant(cap, at) for name, cap in caps},
    }
    if workload.place in ("secure page", "tls", "postgres"):
        config["net"] = {"extra_root_certificates": [str(there.root)]}
    if not caps:
        key = {"env": "STAND_IN_KEY"}
        config["model"] = {"provider": "anthropic", "model": "m", "base_url": at, "api_key": key}
    files = bench.write(f"{name}.staal", program), bench.write(f"{name}.json", json.dumps(config))
    return Entrant("Staal", [bench.build / "staalc", "run", files[0], "--config", files[1]])


def peers(there: World, name: str, count: int, width: int) -> list[Entrant]:
    """The first is in the ratio."""
    words = [str(count), str(width), there.places[WORKLOADS[name].place]]
    if not WORKLOADS[name].is_local:
        works = {"Node": name}
        if name == "postgres_execute":
            works["Node, autocommit"] = "postgres_autocommit"
        return [
            Entrant(label, ["node", ADAPTERS / "peer.js", work, *words, there.root], True)
            for label, work in works.items()
        ]
    script: list[str | Path] = [sys.executable, ADAPTERS / "peer.py", name, *words]
    return [
        Entrant(f"Python, {manner}", [*script, manner], True)
        for manner in (["asyncio", "blocking"] if width == 1 else ["asyncio"])
    ]


def acting(bench: Bench) -> Iterator[Claim]:
    """Staal's own capabilities, in sequence and under `parallel`"""
    with world() as there:
        for name in bench.adapter_workloads:
            count = max(WORKLOADS[name].count * bench.records // 100_000, TASKS)
            for manner, width in ("in sequence", 1), ("in parallel", TASKS):
                entrants = [
                    staal(bench, there, name, count, width),
                    *peers(there, name, count, width),
                ]
                if name == "tcp_serve":
                    clients = partial(there.call_in, count, width)
                    entrants = [replace(entrant, prepare=clients) for entrant in entrants]
                costs = bench.race(entrants)
                show_rates(f"{name} {manner}: actions", count, costs)
                ours, theirs, *_ = (cost.seconds for cost in costs.values())
                yield Claim(f"{name} {manner}: speed over the peer", theirs / ours, 1)
