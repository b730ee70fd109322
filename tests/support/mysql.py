"""A temporary MariaDB or MySQL server on a Unix socket, with no network port."""

import getpass
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pymysql

START_TIMEOUT = 120
POLL_INTERVAL = 0.05


def find_server_program(name):
    """Return the path of `name`, which Debian keeps in /usr/sbin, or None if it is absent."""
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    return path if path and Path(path).resolve().name == name else None  # not a link to MariaDB


@contextmanager
def run_server(name):
    """Start the program `name` in a temporary directory, yield a connection to it, and stop it."""
    with tempfile.TemporaryDirectory() as directory:
        socket_path, log_path = Path(directory, "socket"), Path(directory, "log.err")
        Path(directory, "data").mkdir()
        command = [find_server_program(name), "--no-defaults", f"--user={getpass.getuser()}"]
        command += [f"--datadir={directory}/data", f"--log-error={log_path}"]
        if name == "mysqld":  # MariaDB starts without system tables
            subprocess.run([*command, "--initialize-insecure"], check=True, capture_output=True)
        command += [f"--socket={socket_path}", "--skip-networking", "--skip-grant-tables"]
        command += ["--loose-mysqlx=OFF", "--skip-log-bin", "--loose-innodb-log-file-size=8M"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
            try:
                with closing(_wait_for_connection(server, socket_path, log_path)) as connection:
                    connection.query("CREATE DATABASE pydt CHARACTER SET utf8mb4")
                    connection.select_db("pydt")
                    yield connection
            finally:
                server.kill()


def _wait_for_connection(server, socket_path, log_path):
    deadline = time.monotonic() + START_TIMEOUT
    while server.poll() is None and time.monotonic() < deadline:
        if socket_path.exists():
            try:
                return pymysql.connect(unix_socket=str(socket_path), user="root", autocommit=True)
            except pymysql.OperationalError:
                pass  # the socket is bound, but the server does not listen yet
        time.sleep(POLL_INTERVAL)
    raise RuntimeError(f"{server.args[0]} did not start:\n{log_path.read_text()}")
