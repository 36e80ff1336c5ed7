"""The metrics and the log."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest

from service import Daemon, array_path, eventually

PAGE = Path(__file__).parents[2] / "docs/monitoring.md"
DATA = 'method="GET",route="/v1/arrays/{name}/data"'
AWKWARD = [b'"', b"\\", b"%0A", b"%00", b"\xff\xc0", b"\x1b[2J", b"\x7f", "é€😀".encode(), b"%s%n"]


def send(daemon, line):
    """For what http.client will not send."""
    with socket.create_connection(("127.0.0.1", daemon.port)) as connection:
        connection.sendall(line + b" HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        while connection.recv(1 << 16):
            pass


def send_awkward_requests(daemon, mark):
    for text in AWKWARD:
        for line in [b"GET /v1/arrays/%s", b"GET /%s", b"X%s /healthz", b"GET /v1/arrays?%s=1"]:
            send(daemon, line % (mark + text))
    return 4 * len(AWKWARD)


def entries(daemon, count):
    """The log's lines after the start, once there are so many."""
    eventually(lambda: daemon.log().count("}\n") >= count)
    lines = daemon.log().partition("listening on")[2].split("\n")[1:-1]
    assert "\ufffd" not in "".join(lines), "the log is not UTF-8"
    return [json.loads(line) for line in lines]


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is in the prometheus package")
def test_the_metrics_pass_promtool(daemon):
    send_awkward_requests(daemon, b"")
    text = daemon.request("GET", "/metrics").expect(200).body
    check = subprocess.run(
        ["promtool", "check", "metrics"], input=text, capture_output=True, check=False
    )
    assert (check.returncode, check.stdout + check.stderr) == (0, b"")


def test_the_manual_lists_every_metric(daemon):
    rows = re.findall(r"^\| (`\w.*?) \|", PAGE.read_text(), re.MULTILINE)
    documented = set(re.findall(r"`(\w+)`", " ".join(rows)))
    text = daemon.request("GET", "/metrics").body.decode()
    assert set(re.findall(r"# TYPE tensord_(\w+)", text)) == documented


def test_no_label_holds_a_clients_text():
    with Daemon() as daemon:
        daemon.metrics()
        send_awkward_requests(daemon, b"first")
        samples = daemon.metrics().keys()
        send_awkward_requests(daemon, b"second")
        assert daemon.metrics().keys() == samples
        assert "first" not in "".join(samples)


def test_the_metrics_count_what_happened(tmp_path):
    with Daemon("--state-dir", tmp_path, "--max-memory", "64M", "--gpu", "off") as daemon:
        daemon.store("a", np.zeros((1500, 1000), np.float32))
        daemon.fetch("a")
        daemon.fetch("a", transpose=[1, 0])
        missing = daemon.read("b").expect(404)
        daemon.copy({"from": "a", "to": "b", "dtype": "int8"}).json()
        daemon.copy({"from": "a", "to": "c", "dry_run": True}).json()
        daemon.snapshot().json()
        samples = daemon.metrics()
        expected = {
            f'requests_total{{{DATA},status="200"}}': 2,
            f'requests_total{{{DATA},status="404"}}': 1,
            f'request_duration_seconds_bucket{{{DATA},le="+Inf"}}': 3,
            f"request_duration_seconds_count{{{DATA}}}": 3,
            f'body_bytes_total{{{DATA},direction="out"}}': 12_000_000 + len(missing.body),
            'body_bytes_total{method="PUT",route="/v1/arrays/{name}",direction="in"}': 6_000_000,
            "connections": 1,
            "arrays": 2,
            'memory_used_bytes{device="cpu"}': daemon.status()["memory_used"],
            'memory_limit_bytes{device="cpu"}': 64 << 20,
            'copies_total{backend="cpu"}': 1,
            'copied_bytes_total{backend="cpu"}': 1_500_000,
            'snapshots_total{result="saved"}': 1,
            "snapshot_written_bytes_total": 7_500_000,
        }
        assert {name: samples[name] for name in expected} == expected


def test_each_failure_is_one_line_of_json_whatever_was_sent():
    with Daemon() as daemon:
        daemon.create("a", data=[1]).json()
        reply = daemon.request("GET", array_path('a"b'))
        (entry,) = entries(daemon, 1)
        assert datetime.fromisoformat(entry.pop("time")).tzinfo
        assert entry.pop("seconds") > 0
        assert entry == {
            "level": "warning",
            "event": "request",
            "client": "127.0.0.1",
            "method": "GET",
            "path": "/v1/arrays/a%22b",
            "status": 404,
            "code": "not_found",
            "detail": reply.refusal(404, "not_found"),
            "bytes_in": 0,
            "bytes_out": len(reply.body),
        }
        count = 1 + send_awkward_requests(daemon, "é".encode() * 254)
        assert len(entries(daemon, count)) == count


def test_a_request_that_breaks_off_is_logged():
    with Daemon() as daemon:
        connection = daemon.connect()
        connection.request("PUT", array_path("a"), b"[1", {"Content-Length": "9"})
        connection.close()
        (entry,) = entries(daemon, 1)
        assert (entry["status"], entry["code"], entry["bytes_in"]) == (499, "broken_off", 2)


def test_sigusr1_switches_the_log_of_all_requests():
    with Daemon() as daemon:

        def logs_successes():
            before = len(entries(daemon, 0))
            daemon.status()
            daemon.request("GET", "/marker")
            eventually(lambda: entries(daemon, before + 1)[-1]["path"] == "/marker")
            return len(entries(daemon, 0)) == before + 2

        assert not logs_successes()
        os.kill(daemon.pid, signal.SIGUSR1)
        eventually(logs_successes)
        os.kill(daemon.pid, signal.SIGUSR1)
        eventually(lambda: not logs_successes())


def test_a_log_that_nobody_reads_costs_only_lines():
    unread, log = os.pipe()
    with (
        open(unread),
        open(log, "w") as stderr,
        socket.create_server(("127.0.0.1", 0)) as listener,
        Daemon(listener=listener, stderr=stderr) as daemon,
    ):
        for _ in range(200):
            daemon.request("GET", "/" + "x" * 10_000).expect(404)
        assert daemon.metrics()["dropped_log_lines_total"] > 0
