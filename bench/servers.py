"""The servers that the benchmarks start on loopback, and a client fast enough to time them."""

import http.client
import os
import re
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

LOOPBACK = "127.0.0.1"

# Replies are read into one buffer that stays in cache, so the client only pays the kernel's copy.
SINK = memoryview(bytearray(1 << 20))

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


class Daemon:
    def __init__(self, pid: int, port: int) -> None:
        self.pid = pid
        self.port = port

    def call(self, method: str, path: str, body: bytes | None = None) -> int:
        """Makes a request that must succeed, and returns the size of the reply."""
        connection = http.client.HTTPConnection(LOOPBACK, self.port)
        connection.request(method, path, body)
        reply = connection.getresponse()
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path}: {reply.read().decode()}")
        size = sum(iter(lambda: reply.readinto(SINK), 0))
        connection.close()
        if reply.length:
            raise RuntimeError(f"{method} {path}: the reply broke off")
        return size

    def repeat(self, count: int, path: str, raw: bytes) -> None:
        """Posts the same raw body many times on one connection."""
        connection = http.client.HTTPConnection(LOOPBACK, self.port)
        for _ in range(count):
            connection.request("POST", path, raw, {"Content-Type": "application/octet-stream"})
            reply = connection.getresponse()
            answer = reply.read()
            if reply.status >= 300:
                raise RuntimeError(f"POST {path}: {answer.decode()}")
        connection.close()

    def resident_mib(self, figure: str) -> float:
        """A figure from /proc/PID/status: VmRSS for now, or VmHWM for the peak."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition(f"{figure}:")[2].split()[0]) / 1024


@contextmanager
def running(*command: str) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def complaints(process: "subprocess.Popen[str]") -> Iterator[str]:
    return iter(process.stderr or ())


@contextmanager
def tensord(program: str) -> Iterator[Daemon]:
    with running(program, "--listen", f"{LOOPBACK}:0") as process:
        first_line = next(complaints(process), "")
        announced = re.search(r"listening on .*:(\d+)", first_line)
        if not announced:
            raise RuntimeError(f"tensord did not start: {first_line}")
        yield Daemon(process.pid, int(announced[1]))


@contextmanager
def nginx(workers: int) -> Iterator[int]:
    """Yields the port of an nginx that gives every request the same short reply."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or "nginx"
    with tempfile.TemporaryDirectory() as folder, socket.socket() as placeholder:
        # nginx cannot pick a port, so it shares one that is bound here but not listened on.
        placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        placeholder.bind((LOOPBACK, 0))
        port: int = placeholder.getsockname()[1]
        config = Path(folder, "nginx.conf")
        config.write_text(NGINX_CONFIG.format(workers=workers, host=LOOPBACK, port=port))
        with running(program, "-p", folder, "-c", str(config), "-e", "stderr") as process:
            while not Path(folder, "nginx.pid").exists():  # written once it listens
                if process.poll() is not None:
                    raise RuntimeError(f"nginx did not start: {''.join(complaints(process))}")
                time.sleep(0.01)
            yield port


def stream_over_tcp(data: bytes) -> None:
    """Moves the data between two threads with no protocol at all."""
    with (
        socket.create_server((LOOPBACK, 0)) as listener,
        socket.create_connection(listener.getsockname()) as sender,
        listener.accept()[0] as receiver,
    ):
        sending = threading.Thread(target=sender.sendall, args=(data,))
        sending.start()
        left = len(data)
        while left:
            left -= receiver.recv_into(SINK)
        sending.join()


def request_rate(port: int, path: str, body: str) -> float:
    """The POST requests a second that wrk gets answered, using half of the processors."""
    threads = max(1, len(os.sched_getaffinity(0)) // 2)
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(f"wrk.method = 'POST'\nwrk.body = [==[{body}]==]\n")
        script.flush()
        load = [f"-t{threads}", f"-c{64 * threads}", "-d2s", "-s", script.name]
        report = subprocess.check_output(
            ["wrk", *load, f"http://{LOOPBACK}:{port}{path}"], text=True
        )
    if "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(f"some requests failed:\n{report}")
    return float(report.partition("Requests/sec:")[2].split()[0])
