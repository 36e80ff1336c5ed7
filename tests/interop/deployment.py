"""What the deployment tests share. Each of their calls has a connection of its own."""

import contextlib
import http.client
import shutil
import time
from pathlib import Path

import pytest

from service import PATIENCE, Reply

ROOT = Path(__file__).parents[2]


def needs(*programs):
    """Installing these would start services, so ./bootstrap check leaves that to the user."""
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"lacks {missing}: ./bootstrap needs deploy")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def send(port, method, path, body=None, token=None):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    connection.request(method, path, body, {"Authorization": f"Bearer {token}"})
    return connection


def receive(connection, label="the call"):
    with contextlib.closing(connection):
        reply = connection.getresponse()
        return Reply(label, reply.status, reply.headers, reply.read())


def exchange(port, method, path, body=None, token=None):
    return receive(send(port, method, path, body, token), f"{method} {path}")
