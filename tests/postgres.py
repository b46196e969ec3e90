"""A throwaway PostgreSQL cluster on loopback, from the installed programs."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from glob import glob
from pathlib import Path

import pytest


def find_programs():
    """Return the folder of initdb and pg_ctl, or None. Debian keeps them off the PATH."""
    found = [shutil.which("initdb"), *sorted(glob("/usr/lib/postgresql/*/bin/initdb"))[::-1]]
    return next((Path(path).resolve().parent for path in found if path), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Cluster:
    """A running cluster, which is stopped and deleted at the end of a ``with`` block."""

    def __init__(self, durable=False):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="nlpext-postgres-")), free_port()
        self.password = secrets.token_hex(8)
        self.url = f"postgresql://nlpext:{self.password}@127.0.0.1:{self.port}/postgres"
        self._options = (
            f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' "
            f"-c fsync={'on' if durable else 'off'}"
        )
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None

    def __enter__(self):
        (self.folder / "password").write_text(self.password)
        if self._user:
            shutil.chown(self.folder, self._user)
            shutil.chown(self.folder / "password", self._user)
        login = ["-U", "nlpext", "-A", "md5", "--pwfile", "password"]
        self._run("initdb", *login, "--no-sync", "--no-locale", "-E", "UTF8")
        self.start()
        return self

    def __exit__(self, *error):
        if (self.folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)

    @property
    def pid(self):
        return int((self.folder / "data/postmaster.pid").read_text().split()[0])

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", self._options)

    def crash(self):
        """Stop without a checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def _run(self, program, *arguments):
        command = [find_programs() / program, "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self.folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )


@pytest.fixture(scope="module")
def cluster():
    """A cluster that tests may stop and start."""
    pytest.importorskip("psycopg")
    if find_programs() is None:
        pytest.skip("needs PostgreSQL's initdb, or for most tests a URL in NLPEXT_POSTGRES")
    with Cluster() as running:
        yield running


@contextmanager
def empty_schema(request):
    """Give the URL of a new schema, in NLPEXT_POSTGRES or else in the `cluster` fixture."""
    psycopg = pytest.importorskip("psycopg")
    url = os.environ.get("NLPEXT_POSTGRES") or request.getfixturevalue("cluster").url
    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(url) as connection:
        connection.execute(f"CREATE SCHEMA {name}")
    try:
        yield f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3D{name}"
    finally:
        with psycopg.connect(url) as connection:
            connection.execute(f"DROP SCHEMA {name} CASCADE")
