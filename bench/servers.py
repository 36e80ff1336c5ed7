"""The servers that the benchmarks start on loopback, and a client fast enough to time them."""

import http.client
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

LOOPBACK = "127.0.0.1"

# Replies are read into one buffer that stays in cache, so the client only pays the kernel's copy.
SINK = memoryview(bytearray(1 << 20))

RAW = {"Content-Type": "application/octet-stream"}


class Daemon:
    def __init__(self, pid: int, port: int, program: str = "") -> None:
        self.program = program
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

    def json(self, method: str, path: str, body: object = None) -> Any:
        connection = http.client.HTTPConnection(LOOPBACK, self.port)
        connection.request(method, path, None if body is None else json.dumps(body))
        reply = connection.getresponse()
        answer = reply.read().decode()
        connection.close()
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path}: {answer}")
        return json.loads(answer)

    def repeat(self, count: int, path: str, raw: bytes) -> None:
        """Posts the same raw body many times on one connection."""
        connection = http.client.HTTPConnection(LOOPBACK, self.port)
        for _ in range(count):
            connection.request("POST", path, raw, RAW)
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
def tensord(program: str, *flags: str) -> Iterator[Daemon]:
    with running(program, "--listen", f"{LOOPBACK}:0", *flags) as process:
        said = ""
        while not (announced := re.search(r"listening on .*:(\d+)", said)):
            line = next(complaints(process), None)
            if line is None:
                raise RuntimeError(f"tensord did not start: {said}")
            said += line
        yield Daemon(process.pid, int(announced[1]), program)


def load_threads() -> int:
    """The client shares the machine, and gets half of the processors."""
    return max(1, len(os.sched_getaffinity(0)) // 2)


def scripted_rate(port: int, path: str, lua: str) -> float:
    """The requests a second that wrk gets answered."""
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(lua)
        script.flush()
        load = [f"-t{load_threads()}", f"-c{64 * load_threads()}", "-d1s", "-s", script.name]
        report = subprocess.check_output(
            ["wrk", *load, f"http://{LOOPBACK}:{port}{path}"], text=True
        )
    if "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(f"some requests to {path} failed:\n{report}")
    return float(report.partition("Requests/sec:")[2].split()[0])


def request_rate(port: int, path: str, body: str | bytes | None, method: str = "POST") -> float:
    lua = f"wrk.method = '{method}'\n"
    if body is not None:
        codes = "".join(f"\\{byte}" for byte in (body.encode() if isinstance(body, str) else body))
        lua += f"wrk.body = '{codes}'\n"
    return scripted_rate(port, path, lua)
