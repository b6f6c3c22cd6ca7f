"""A throwaway certificate authority, made with the `openssl` command."""

import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path

LOOPBACK = "DNS:localhost,IP:127.0.0.1"
NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
SETTINGS = """
[ca]
default_ca = own
[own]
database = index
serial = serial
new_certs_dir = .
default_md = sha256
policy = policy
unique_subject = no
copy_extensions = copy
[policy]
commonName = supplied
"""


@dataclass(frozen=True)
class Identity:
    certificate: Path
    key: Path

    def server_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, self.key)
        return context


class Authority:
    """Keeps its files in a new folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir()
        for name, text in ("settings", SETTINGS), ("index", ""), ("serial", "01\n"):
            (folder / name).write_text(text)
        self.root = self.self_signed("root", "DNS:authority.test").certificate

    def openssl(self, words: str) -> None:
        subprocess.run(
            ["openssl", *words.split()], cwd=self.folder, check=True, capture_output=True
        )

    def request(self, name: str, hosts: str, options: str) -> Identity:
        subject = f"-subj /CN={self.folder.name}-{name} -addext subjectAltName={hosts}"
        self.openssl(f"req {NEW_KEY} {subject} -keyout {name}.key {options}")
        return Identity(self.folder / f"{name}.pem", self.folder / f"{name}.key")

    def self_signed(self, name: str, hosts: str = LOOPBACK) -> Identity:
        return self.request(name, hosts, f"-x509 -days 2 -out {name}.pem")

    def issue(self, name: str, hosts: str = LOOPBACK, years: range = range(2020, 2049)) -> Identity:
        identity = self.request(name, hosts, f"-out {name}.csr")
        dates = f"-startdate {years.start}0101000000Z -enddate {years.stop}0101000000Z"
        signer = "-config settings -cert root.pem -keyfile root.key"
        self.openssl(f"ca -batch -notext {signer} {dates} -in {name}.csr -out {name}.pem")
        return identity
