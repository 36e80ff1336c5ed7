"""A daemon on a port of its own, and a client that speaks NumPy to it."""

import collections
import copy
import http.client
import json
import os
import random
import re
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from urllib.parse import quote, urlencode

import numpy as np

from elements import DTYPES

PATIENCE = 60  # seconds
RAW = "application/octet-stream"


class StartError(Exception):
    """The daemon did not come to listen. The message is its log."""


@dataclass
class Reply:
    request: str
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def expect(self, *statuses):
        assert self.status in statuses, f"{self.request} gave {self.status} {self.body[:600]}"
        return self

    def json(self):
        return json.loads(self.expect(200, 201).body)

    def tensor(self):
        """The array in a reply of the raw format."""
        self.expect(200)
        shape = [int(size) for size in self.headers["Tensor-Shape"].split(",") if size]
        return np.frombuffer(self.body, DTYPES[self.headers["Tensor-Dtype"]]).reshape(shape)

    def refusal(self, status, code):
        """Checks that this is the given problem, and returns its detail."""
        problem = json.loads(self.expect(status).body)
        assert problem["code"] == code, f"{self.request} gave {problem}"
        return problem["detail"]


def array_path(name, action=None):
    return f"/v1/arrays/{quote(name, safe='')}" + (f"/{action}" if action else "")


def query_string(query):
    fields = {
        key: ",".join(map(str, value)) if isinstance(value, list | tuple) else value
        for key, value in query.items()
        if value is not None
    }
    return "?" + urlencode(fields, quote_via=quote) if fields else ""


def eventually(attempt):
    """The first result that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (result := attempt()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.005)
    return result


def refusal_to_start(*flags, **options):
    """What a daemon says that must not start."""
    try:
        with Daemon(*flags, **options):
            raise AssertionError(f"tensord started with {flags}")
    except StartError as error:
        return str(error)


def command_line(listener):
    if not listener:
        return [os.environ["TENSORD"], "--listen", "127.0.0.1:0"]
    activate = 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$0" "$@" 3<&0 </dev/null'
    return ["sh", "-c", activate, os.environ["TENSORD"]]


class Daemon:
    """A running tensord. Each array is created on one of `devices`, where some are given.

    A `listener` is passed to it as systemd would. With one, its log can go to another `stderr`.
    `tls` is the client's context, and `headers` go with every request.
    """

    def __init__(self, *flags, devices=(), variables=None, listener=None, stderr=None, tls=None):
        self.devices = devices
        self.headers = {}
        self._chance = random.Random(0)
        self.recent = collections.deque(maxlen=16)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives until __exit__)
        self._process = subprocess.Popen(
            [*command_line(listener), *flags],
            stdin=listener,
            stderr=stderr or self._log,
            env={key: text for key, text in os.environ.items() if not key.startswith("TENSORD_")}
            | (variables or {}),
        )
        self.pid = self._process.pid
        self.exit_status = 0  # the one that is expected
        self.port = listener.getsockname()[1] if stderr else self._await_port()
        self._tls = tls
        self._connection = self.connect()

    def connect(self):
        if self._tls:
            return http.client.HTTPSConnection(
                "127.0.0.1", self.port, timeout=PATIENCE, context=self._tls
            )
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def another_client(self):
        """For another thread."""
        client = copy.copy(self)
        client._connection = self.connect()
        return client

    def kill(self):
        self.exit_status = -signal.SIGKILL
        self._process.kill()

    @property
    def placement(self):
        return {"device": self._chance.choice(self.devices)} if self.devices else {}

    @property
    def backend(self):
        """For a copy between arrays that may be on the host."""
        return {"backend": self.placement["device"].split(":")[0]} if self.devices else {}

    def log(self):
        if self._log.closed:
            return ""
        return os.pread(self._log.fileno(), 1 << 20, 0).decode(errors="replace")

    def _await_port(self):
        deadline = time.monotonic() + PATIENCE
        while self._process.poll() is None and time.monotonic() < deadline:
            if line := re.search(r"listening on https?://[\d.]+:(\d+)\s", self.log()):
                return int(line[1])
            time.sleep(0.005)
        with self._log, self._process:
            self._process.kill()
            raise StartError(self.log())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """A sanitizer reports through the exit status, so that is checked."""
        self._connection.close()
        with self._log, self._process:
            self._process.terminate()
            try:
                assert self._process.wait(PATIENCE) == self.exit_status, self.log()
            finally:
                self._process.kill()

    def disconnect(self):
        """The next test gets a new connection, and the places that it would get alone."""
        self.recent.clear()
        self._chance.seed(0)
        self._connection.close()

    def request(self, method, path, body=None, content_type=None, **query):
        """Sends a list or a dict as JSON, bytes as they are, and an iterator in chunks."""
        if isinstance(body, list | dict):
            body = json.dumps(body).encode()
        target = path + query_string(query)
        request = f"{method} {target} {body[:600] if isinstance(body, bytes) else ''}"
        self.recent.append(request)
        headers = self.headers | ({"Content-Type": content_type} if content_type else {})
        self._connection.request(method, target, body, headers)
        reply = self._connection.getresponse()
        return Reply(request, reply.status, reply.headers, reply.read())

    def status(self):
        return self.request("GET", "/v1/status").json()

    def metrics(self):
        """Each sample, by its name and labels without "tensord_"."""
        text = self.request("GET", "/metrics").expect(200).body.decode()
        return {name: float(n) for name, n in re.findall(r"^tensord_(.*) (\S+)$", text, re.M)}

    def snapshot(self):
        return self.request("POST", "/v1/snapshot")

    def upload(self, name, body, content_type=None, **query):
        """Creates an array from a binary body."""
        return self.request("PUT", array_path(name), body, content_type, **query, **self.placement)

    def create(self, name, **fields):
        """Creates an array from JSON."""
        return self.request("PUT", array_path(name), fields | self.placement)

    def store(self, name, values):
        body = values.tobytes()
        return self.upload(name, body, RAW, shape=values.shape, dtype=values.dtype.name).json()

    def describe(self, name):
        return self.request("GET", array_path(name)).json()

    def read(self, name, **query):
        return self.request("GET", array_path(name, "data"), **query)

    def fetch(self, name, **query):
        return self.read(name, format="raw", **query).tensor()

    def post(self, name, action, **fields):
        return self.request("POST", array_path(name, action), fields)

    def copy(self, body):
        return self.request("POST", "/v1/copy", self.backend | body)
