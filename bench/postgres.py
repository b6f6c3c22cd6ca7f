"""A throwaway PostgreSQL server on loopback, which commits durably."""

import os
import secrets
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from authority import Identity
from measure import BenchError

INSTALLED = Path("/usr/lib/postgresql")
# PostgreSQL refuses to run as root. Its package makes this user.
USER = "postgres" if os.geteuid() == 0 else None
SETTINGS = """
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
fsync = on
synchronous_commit = on
full_page_writes = on
"""
TLS_SETTINGS = """
ssl = on
ssl_cert_file = '../certificate'
ssl_key_file = '../key'
"""


def run_tool(folder: Path, name: str, *arguments: str) -> None:
    versions = list(INSTALLED.glob(f"*/bin/{name}"))
    if not versions:
        raise BenchError(f"no {name} under {INSTALLED}: install the package postgresql")
    newest = max(versions, key=lambda tool: float(tool.parents[1].name))
    command = [str(newest), "--pgdata=data", *arguments]
    ended = subprocess.run(command, cwd=folder, user=USER, capture_output=True, text=True)
    if ended.returncode != 0:
        log = "".join(file.read_text() for file in folder.glob("log"))
        raise BenchError(f"exit {ended.returncode}: {' '.join(command)}\n{ended.stderr}{log}")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def postgres(parent: Path, tls: Identity | None = None) -> Iterator[Path]:
    """Serve from a new folder in `parent`. Yield a private file that holds the server's URL."""
    folder, port, password = parent / "postgres", free_port(), secrets.token_hex()
    folder.mkdir(mode=0o700)
    (folder / "password").write_text(password)
    (folder / "url").write_text(f"postgresql://bench:{password}@127.0.0.1:{port}/postgres")
    if tls:
        shutil.copy(tls.certificate, folder / "certificate")
        shutil.copy(tls.key, folder / "key")
    if USER:
        parent.chmod(0o711)
        for path in folder, *folder.iterdir():
            shutil.chown(path, USER)
    login = "--username=bench", "--pwfile=password", "--auth=scram-sha-256"
    run_tool(folder, "initdb", *login, "--no-sync", "--no-locale", "--encoding=UTF8")
    with (folder / "data" / "postgresql.conf").open("a") as settings:
        settings.write(f"{SETTINGS}port = {port}\n{TLS_SETTINGS if tls else ''}")
    try:
        run_tool(folder, "pg_ctl", "--log=log", "start")
        yield folder / "url"
    finally:
        if (folder / "data" / "postmaster.pid").exists():
            run_tool(folder, "pg_ctl", "--mode=fast", "stop")
