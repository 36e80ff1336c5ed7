"""The configuration in deploy/, with real nginx in front of three daemons."""

import contextlib
import http.client
import json
import os
import re
import shutil
import socket
import subprocess
from urllib.parse import quote

import numpy as np
import pytest

from deployment import ROOT, exchange, needs, receive, wait_until
from service import PATIENCE, Daemon, array_path

pytestmark = needs("nginx")
TOKEN = "shared"
GROUPS = [f"g{number}" for number in range(60)]


def call(server, *request):
    return exchange(server.port, *request, token=TOKEN)


def new_shard():
    return Daemon(variables={"TENSORD_TOKEN": TOKEN})


class Proxy:
    """Only the addresses differ from deploy/, and that nginx has nowhere to spool a body."""

    def __init__(self, folder, shards):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        shutil.copytree(ROOT / "deploy", folder, copy_function=shutil.copyfile)
        folder.chmod(0o755)
        line = re.search(r"server shard1:7470.*\n", (folder / "shards.conf").read_text())[0]
        lines = [line.replace("shard1:7470", f"127.0.0.1:{shard.port}") for shard in shards]
        (folder / "shards.conf").write_text("".join(lines))
        spools = ["client_body", "proxy", "fastcgi", "scgi", "uwsgi"]
        local = "".join(f"{name}_temp_path spool;" for name in spools)
        config = folder / "nginx.conf"
        local += f"listen 127.0.0.1:{self.port};"
        config.write_text(config.read_text().replace("listen 7470;", local))
        self._spool = folder / "spool"
        self._command = ["nginx", "-p", folder, "-c", config, "-e", "stderr"]

    def __enter__(self):
        """nginx takes over the sockets that the variable NGINX lists."""
        with self._listener:
            self._process = subprocess.Popen(
                [*self._command, "-g", "daemon off; pid pid;"],
                pass_fds=[self._listener.fileno()],
                env={"NGINX": f"{self._listener.fileno()};", "PATH": os.environ["PATH"]},
            )
        call(self, "GET", "/healthz").expect(200)
        self._spool.rmdir()
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait(PATIENCE)


@pytest.fixture
def shards():
    with new_shard() as first, new_shard() as second, new_shard() as third:
        yield [first, second, third]


@pytest.fixture
def proxy(shards, tmp_path):
    with Proxy(tmp_path / "nginx", shards) as running:
        yield running


def names_on(shard):
    return [array["name"] for array in call(shard, "GET", "/v1/arrays").json()["arrays"]]


def port_of(reply):
    return int(reply.headers["Tensord-Shard"].rpartition(":")[2])


def fill(proxy):
    """Returns the port of each group's shard."""
    return {
        group: port_of(call(proxy, "PUT", f"/v1/arrays/{group}:a", "[1, 2]").expect(201))
        for group in GROUPS
    }


def test_groups_spread_and_each_stays_together(proxy, shards):
    places = fill(proxy)
    for group in GROUPS:
        copy = json.dumps({"from": f"{group}:a", "to": f"{group}:b"})
        call(proxy, "POST", f"/v1/copy?group={group}", copy).expect(200)
        listed = call(proxy, "GET", f"/v1/arrays?group={group}").json()["arrays"]
        assert [array["name"] for array in listed] == [f"{group}:a", f"{group}:b"]
    for shard in shards:
        own = {f"{group}:{key}" for group in GROUPS if places[group] == shard.port for key in "ab"}
        assert own
        assert set(names_on(shard)) == own


def respell(text, chance):
    def spell(character):
        if (character.isalnum() and character.isascii()) or character == ":":
            return chance.choice([character, f"%{ord(character):02x}", f"%{ord(character):02X}"])
        return chance.choice([str.lower, str.upper])(quote(character, safe=""))

    return "".join(map(spell, text))


@pytest.mark.parametrize("key", ["a", "x/y", "b:c", "x//y/../z/.", "100%25 ?#&+"])
def test_every_spelling_of_a_name_reaches_it(key, proxy, chance):
    for group in ["g", "G", "a b", "a+b", "a/b", "../x", "é数", "%41", "a&group=b", "@any", "🙂"]:
        name = f"{group}:{key}"
        stored = call(proxy, "PUT", array_path(name), "[1, 2]").json()
        assert stored["name"] == name
        for _ in range(4):
            assert call(proxy, "GET", f"/v1/arrays/{respell(name, chance)}").json() == stored
            spelled = respell(group, chance)
            assert call(proxy, "GET", f"/v1/groups/{spelled}").json()["arrays"] == [stored]
            query = "limit=5&group=" + spelled.replace("%20", chance.choice(["+", "%20"]))
            assert call(proxy, "GET", f"/v1/arrays?{query}").json()["arrays"] == [stored]


def test_arrays_with_no_group_share_a_shard(proxy, shards):
    names = ["../../healthz", ":x", "a", "b/c", "d"]
    for name in names:
        call(proxy, "PUT", array_path(name), "[1]").expect(201)
    call(proxy, "POST", "/v1/copy", '{"from": "a", "to": "d"}').expect(200)
    assert sorted(map(names_on, shards)) == [[], [], names]
    assert len(call(proxy, "GET", "/v1/arrays?group=").json()["arrays"]) == len(names)


def test_a_call_that_spans_groups_is_refused_even_on_one_shard(proxy, shards):
    fill(proxy)
    before = list(map(names_on, shards))
    for other in GROUPS[1:]:
        for path, body in [
            ("/v1/copy?group=g0", {"from": f"{other}:a", "to": "g0:b"}),
            ("/v1/copy?group=g0", {"from": "g0:a", "to": f"{other}:b"}),
            ("/v1/copy", {"from": f"{other}:a", "to": f"{other}:b"}),
            ("/v1/arrays/g0:a/extract", {"ops": [], "into": f"{other}:b"}),
        ]:
            assert "group" in call(proxy, "POST", path, json.dumps(body)).refusal(403, "forbidden")
    assert list(map(names_on, shards)) == before
    for path in ["/v1/arrays", "/v1/arrays?prefix=g0:", "/v1/groups", "/v1/status", "/metrics"]:
        assert "?group=" in call(proxy, "GET", path).refusal(400, "bad_request")
    call(proxy, "POST", "/v1/snapshot").refusal(400, "bad_request")
    call(proxy, "GET", "/v1/arrays?group=%zz").refusal(400, "bad_request")
    assert call(proxy, "GET", "/v1/status?group=g0").json()["arrays"] > 0


def test_a_dead_shard_is_an_error_for_its_groups_alone(shards, tmp_path):
    with contextlib.ExitStack() as life:
        doomed = life.enter_context(new_shard())
        with Proxy(tmp_path / "nginx", [doomed, *shards[:2]]) as proxy:
            places = fill(proxy)
            assert doomed.port in places.values()
            life.close()
            for group in GROUPS * 2:
                for request in [
                    ("GET", f"/v1/arrays/{group}:a"),
                    ("PUT", f"/v1/arrays/{group}:b", "[1]"),
                ]:
                    reply = call(proxy, *request)
                    if places[group] == doomed.port:
                        assert str(doomed.port) in reply.refusal(502, "shard_unavailable")
                    else:
                        reply.expect(200, 201)
            for _ in range(6):
                assert call(proxy, "POST", "/v1/convert", "[1, 2]").json()["data"] == [1, 2]


def test_bodies_stream_through(proxy, shards, chance):
    values = chance.numpy.integers(0, 1 << 32, (4096, 2048), np.uint32)
    body, path = values.tobytes(), "/v1/arrays/g:a?shape=4096,2048&dtype=uint32"
    upload = http.client.HTTPConnection("127.0.0.1", proxy.port, timeout=PATIENCE)
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Length": len(body)}
    upload.request("PUT", path, body[: 1 << 20], headers)
    wait_until(
        lambda: any(call(one, "GET", "/v1/status").json()["memory_used"] >> 20 for one in shards)
    )
    upload.send(body[1 << 20 :])
    receive(upload).expect(201)
    call(proxy, "PUT", path, iter([body])).expect(200)
    reply = call(proxy, "GET", "/v1/arrays/g:a/data?format=raw&transpose=1,0")
    assert np.array_equal(reply.tensor(), values.T)
    exchange(proxy.port, "PUT", path, body, token="guess").refusal(401, "unauthorized")


def test_the_manual_moves_a_new_shards_groups_and_no_others(proxy, shards, tmp_path):
    page = (ROOT / "docs/shards.md").read_text()
    recipe = re.search(r"## Adding a shard.*?```sh(.*?)```", page, re.DOTALL)[1]
    before = fill(proxy)
    with new_shard() as added, Proxy(tmp_path / "grown", [*shards, added]) as grown:
        for group, port in before.items():
            variables = {"TENSORD_TOKEN": TOKEN, "group": group, "PATH": os.environ["PATH"]}
            variables |= {"old": f"127.0.0.1:{port}", "proxy": f"127.0.0.1:{grown.port}"}
            subprocess.run(["sh", "-c", recipe], env=variables, capture_output=True, check=False)
            reply = call(grown, "GET", f"/v1/arrays/{group}:a/data")
            assert reply.json()["data"] == [1, 2]
            assert port_of(reply) in (port, added.port)
        assert names_on(added)
        assert sum(len(names_on(shard)) for shard in [*shards, added]) == len(GROUPS)
