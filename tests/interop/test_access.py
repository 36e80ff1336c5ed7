"""Tokens, TLS, and the defaults beyond loopback."""

import re
import socket
import ssl
import subprocess

import numpy as np
import pytest

from elements import assert_same
from service import RAW, Daemon, eventually, refusal_to_start

TOKEN = "s3cr3t-Word"


@pytest.fixture
def exposed():
    """A listener on every address, which the kernel lets only this machine reach."""
    with socket.socket() as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
        listener.bind(("0.0.0.0", 0))
        listener.listen()
        yield listener


def status_with(daemon, **headers):
    daemon.headers = headers
    return daemon.request("GET", "/v1/arrays").status


def check_needs(daemon, token):
    daemon.request("GET", "/healthz").expect(200)
    for call in ["GET /metrics", "GET /v1/status", "POST /v1/snapshot", "GET /nowhere"]:
        reply = daemon.request(*call.split())
        assert "Bearer" in reply.refusal(401, "unauthorized")
        assert reply.headers["WWW-Authenticate"].startswith("Bearer")
    daemon.create("a", data=[1]).refusal(401, "unauthorized")
    near_misses = ["", token[:-1], token + "x", token.swapcase(), f"{token} {token}"]
    for wrong in [token, f"Basic {token}", *(f"Bearer {miss}" for miss in near_misses)]:
        assert status_with(daemon, Authorization=wrong) == 401
    for right in [f"bearer  {token}", f"Bearer {token}"]:
        assert status_with(daemon, Authorization=right) == 200
    assert daemon.status()["arrays"] == 0


def test_a_token_comes_from_a_variable():
    with Daemon(variables={"TENSORD_TOKEN": TOKEN}) as daemon:
        check_needs(daemon, TOKEN)
        assert status_with(daemon, Authorization=f"Bearer {TOKEN}", Host="any.example") == 200


def test_a_token_file_beats_the_variable_and_may_come_from_an_editor(tmp_path):
    path = tmp_path / "token"
    path.write_text(f"\ufeff{TOKEN}\r\n", encoding="utf-8")
    with Daemon("--token-file", path, variables={"TENSORD_TOKEN": "other"}) as daemon:
        check_needs(daemon, TOKEN)
        assert status_with(daemon, Authorization="Bearer other") == 401


def test_a_token_that_cannot_work_stops_the_start(tmp_path):
    path = tmp_path / "token"
    assert "No such file" in refusal_to_start("--token-file", path)
    for contents in ["", "\n", f"{TOKEN} {TOKEN}", f"{TOKEN}\0", TOKEN * 1000]:
        path.write_text(contents)
        complaint = refusal_to_start("--token-file", path)
        assert str(path) in complaint
        assert TOKEN not in complaint
    assert "contradicts" in refusal_to_start("--no-auth", variables={"TENSORD_TOKEN": TOKEN})


def test_beyond_loopback_each_start_makes_a_token_and_shows_it_once(exposed):
    tokens = set()
    for _ in range(2):
        with Daemon("--log-requests", listener=exposed) as daemon:
            shown = re.search(r"'Authorization: Bearer (\w{32,})' (\S+)", daemon.log())
            assert shown[2] == f"http://localhost:{daemon.port}/v1/status"
            check_needs(daemon, shown[1])
            assert daemon.log().count(shown[1]) == 1
            tokens.add(shown[1])
    assert len(tokens) == 2


def test_with_no_auth_only_names_that_a_public_page_cannot_have_are_served(exposed):
    with Daemon("--no-auth", "--allow-host", "proxy.example", listener=exposed) as daemon:
        assert "whoever reaches this address" in daemon.log()
        for host in ["192.0.2.1:7470", "[2001:db8::1]", "tensord", "a.local", "proxy.example:80"]:
            assert status_with(daemon, Host=host) == 200
        for host in ["page.example", "page.example.", "192.0.2.1.example", "a.local.example"]:
            assert status_with(daemon, Host=host) == 403
        assert status_with(daemon, Origin="http://page.example") == 403


def test_a_token_is_never_logged(exposed):
    with Daemon("--log-requests", listener=exposed, variables={"TENSORD_TOKEN": TOKEN}) as daemon:
        daemon.request("GET", "/v1/status", access_token=TOKEN).expect(401)
        check_needs(daemon, TOKEN)
        daemon.request("GET", "/v1/status", access_token=TOKEN).expect(400)
        daemon.request("GET", "/last")
        eventually(lambda: "/last" in daemon.log())
        assert TOKEN[:-1].lower() not in daemon.log().lower()


def make_identity(folder):
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=tensord"
    address = ["-addext", "subjectAltName=IP:127.0.0.1"]
    command = ["openssl", *request.split(), *address, "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


def tls_daemon(folder, version):
    certificate, key = make_identity(folder)
    context = ssl.create_default_context(cafile=certificate)
    context.minimum_version = context.maximum_version = version
    return Daemon("--tls-cert", certificate, "--tls-key", key, "--max-memory", "32M", tls=context)


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_tls_carries_arrays_and_early_refusals(tmp_path, chance, version):
    values = chance.numpy.random((1200, 1000))
    with tls_daemon(tmp_path, version) as daemon:
        assert f"https://127.0.0.1:{daemon.port}" in daemon.log()
        daemon.store("a", values)
        assert_same(daemon.fetch("a"), values)
        assert_same(daemon.fetch("a", transpose=[1, 0]), values.T)
        assert status_with(daemon, Origin=f"http://127.0.0.1:{daemon.port}") == 403
        assert status_with(daemon, Origin=f"https://127.0.0.1:{daemon.port}") == 200
        too_much = np.zeros(30 << 20, np.uint8)
        for body in [too_much.tobytes(), map(bytes, np.split(too_much, 30))]:
            reply = daemon.upload("b", body, RAW, dtype="uint8", shape=too_much.shape)
            assert "--max-memory" in reply.refusal(507, "out_of_memory")
        assert daemon.status()["arrays"] == 1


def test_tls_serves_neither_plain_http_nor_old_versions(tmp_path):
    with tls_daemon(tmp_path, ssl.TLSVersion.TLSv1_3) as daemon:
        address = f"127.0.0.1:{daemon.port}"
        plain = ["curl", "-s", "--noproxy", "*", f"http://{address}/healthz"]
        assert subprocess.run(plain, capture_output=True, check=False).returncode != 0
        for version, works in [("-tls1_1", False), ("-tls1_2", True)]:
            client = ["openssl", "s_client", "-connect", address, "-cipher", "ALL:@SECLEVEL=0"]
            result = subprocess.run([*client, version], input=b"", capture_output=True, check=False)
            assert (result.returncode == 0) == works
        daemon.status()


def test_a_bad_identity_stops_the_start(tmp_path):
    certificate, key = make_identity(tmp_path)
    stranger = certificate.rename(tmp_path / "stranger.pem")
    make_identity(tmp_path)
    assert "both" in refusal_to_start("--tls-cert", certificate)
    assert "No such file" in refusal_to_start("--tls-cert", certificate, "--tls-key", f"{key}x")
    assert "PEM" in refusal_to_start("--tls-cert", key, "--tls-key", certificate)
    assert "do not match" in refusal_to_start("--tls-cert", stranger, "--tls-key", key)
