"""What people use today, and what no server can beat. Each has the best set-up that we know."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from servers import LOOPBACK, SINK, Daemon, complaints, load_threads, running

NGINX_CONFIG = """
daemon off;
pid nginx.pid;
worker_processes {workers};
events {{ worker_connections 1024; }}
http {{
    access_log off;
    keepalive_requests 1000000000;
    default_type application/json;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    scgi_temp_path .; uwsgi_temp_path .;
    server {{
        listen {host}:{port} reuseport;
        return 200 '{{"offset":1234}}';
    }}
}}
"""


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serving(port: int, *command: str) -> Iterator[int]:
    """Yields the process's id, once it listens."""
    with running(*command) as process:
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex((LOOPBACK, port)) == 0:
                    break
            time.sleep(0.02)
        else:
            raise RuntimeError(f"{command[0]} did not start: {''.join(complaints(process))}")
        yield process.pid


@contextmanager
def nginx(workers: int) -> Iterator[int]:
    """Yields the port of an nginx that gives every request the same short reply."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or "nginx"
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "nginx.conf")
        config.write_text(NGINX_CONFIG.format(workers=workers, host=LOOPBACK, port=port))
        with serving(port, program, "-p", folder, "-c", str(config), "-e", "stderr"):
            yield port


@contextmanager
def fastapi() -> Iterator[Daemon]:
    """It has one worker, because the arrays live in its memory."""
    port = free_port()
    uvicorn = [sys.executable, "-B", "-m", "uvicorn", "--app-dir", str(Path(__file__).parent)]
    tuning = ["--loop=uvloop", "--http=httptools", "--no-access-log", "--log-level=warning"]
    with serving(port, *uvicorn, *tuning, f"--port={port}", "numpy_server:app") as pid:
        yield Daemon(pid, port)


class Redis:
    def __init__(self, port: int) -> None:
        self.port = port

    def _connect(self) -> socket.socket:
        return socket.create_connection((LOOPBACK, self.port))

    def set(self, blob: bytes) -> None:
        with self._connect() as connection:
            for part in (b"*3\r\n$3\r\nSET\r\n$1\r\na\r\n$%d\r\n" % len(blob), blob, b"\r\n"):
                connection.sendall(part)
            if connection.recv(99) != b"+OK\r\n":
                raise RuntimeError("Redis refused the blob")

    def get(self, size: int) -> None:
        with self._connect() as connection:
            connection.sendall(b"GET a\r\n")
            drain(connection, size)

    def small_rate(self) -> float:
        load = ["-c", str(64 * load_threads()), "-n", "150000", "-p", str(self.port)]
        threads = ["--threads", str(load_threads())] * (load_threads() > 1)
        self.set(b"1234")
        report = subprocess.check_output(["redis-benchmark", *load, *threads, "--csv", "GET", "a"])
        return float(report.splitlines()[-1].split(b",")[1].strip(b'"'))


@contextmanager
def redis() -> Iterator[Redis]:
    port = free_port()
    quiet = ["--bind", LOOPBACK, "--save", "", "--logfile", os.devnull]
    with serving(port, "redis-server", "--port", str(port), *quiet):
        yield Redis(port)


def drain(connection: socket.socket, size: int) -> None:
    while size > 0:
        got = connection.recv_into(SINK)
        if not got:
            raise RuntimeError("the stream broke off")
        size -= got


def stream_over_tcp(data: bytes) -> None:
    """Moves the data between two threads with no protocol at all."""
    with (
        socket.create_server((LOOPBACK, 0)) as listener,
        socket.create_connection(listener.getsockname()) as sender,
        listener.accept()[0] as receiver,
    ):
        sending = threading.Thread(target=sender.sendall, args=(data,))
        sending.start()
        drain(receiver, len(data))
        sending.join()
