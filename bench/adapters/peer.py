"""The workloads on this machine's files and libraries, in Python.

Usage: peer.py WORKLOAD COUNT WIDTH PLACE (asyncio | blocking)
"""

import asyncio
import ctypes
import json
import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable

workload, count, width, place, manner = sys.argv[1:]
zlib = ctypes.CDLL(place) if workload == "ffi" else None
own = threading.local()
writing = threading.Lock()


def read(_: int) -> int:
    with open(place, encoding="utf-8") as file:
        return len(file.read())


def write(n: int) -> int:
    with open(f"{place}/{n}.tmp", "w", encoding="utf-8") as file:
        file.write("ping")
        file.flush()
        os.fsync(file.fileno())
    os.rename(f"{place}/{n}.tmp", f"{place}/{n}")
    folder = os.open(place, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)
    return 1


def database() -> sqlite3.Connection:
    if not hasattr(own, "connection"):
        own.connection = sqlite3.connect(place, isolation_level=None)
        own.connection.row_factory = sqlite3.Row
        own.connection.execute("PRAGMA synchronous = EXTRA")
    connection: sqlite3.Connection = own.connection
    return connection


def query(n: int) -> int:
    rows = database().execute("SELECT id, name FROM items WHERE id = ?1", [str(n)])
    return len(json.dumps([dict(row) for row in rows], separators=(",", ":")))


def execute(n: int) -> int:
    with writing:
        return database().execute("INSERT INTO sales VALUES (?1)", [str(n)]).rowcount


def checksum(n: int) -> int:
    assert zlib
    return int(zlib.crc32(n, b"ping", 4)) % 2**32


WORKLOADS: dict[str, Callable[[int], int]] = {
    "fs_read": read,
    "fs_write": write,
    "sqlite_query": query,
    "sqlite_execute": execute,
    "ffi": checksum,
}


async def off_the_loop(work: Callable[[int], int]) -> int:
    numbers, loop = iter(range(int(count))), asyncio.get_running_loop()

    async def lane() -> int:
        return sum([await loop.run_in_executor(None, work, n) for n in numbers])

    return sum(await asyncio.gather(*(lane() for _ in range(int(width)))))


started, step = time.perf_counter(), WORKLOADS[workload]
total = (
    asyncio.run(off_the_loop(step)) if manner == "asyncio" else sum(map(step, range(int(count))))
)
print(json.dumps({"result": total, "seconds": time.perf_counter() - started}))
