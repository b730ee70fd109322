"""A temporary PostgreSQL server on the loopback interface."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg


def find_binary_directory():
    """Return the directory of initdb, which Debian keeps off the PATH, or None if it is absent."""
    initdb_path = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return initdb_path and Path(initdb_path).resolve().parent


@contextmanager
def run_server():
    """Start a server in a temporary directory, yield a connection to it, and stop it."""
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL does not run as root
    password = secrets.token_hex()
    with tempfile.TemporaryDirectory() as directory:

        def run_program(program, *arguments):
            command = [find_binary_directory() / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=directory, user=user, check=True, capture_output=True)

        Path(directory, "password").write_text(password)
        if user:
            shutil.chown(directory, user)
            shutil.chown(Path(directory, "password"), user)
        auth_options = ["-U", "pydt", "--auth=scram-sha-256", "--pwfile=password"]
        run_program("initdb", *auth_options, "--encoding=UTF8", "--locale=C", "--no-sync")
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        run_program("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F", "-w", "start")
        try:
            url = f"postgresql://pydt:{password}@127.0.0.1:{port}/postgres"
            with psycopg.connect(url, autocommit=True) as connection:
                yield connection
        finally:
            run_program("pg_ctl", "-m", "immediate", "-w", "stop")
