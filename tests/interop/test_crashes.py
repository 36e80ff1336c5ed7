"""kill -9 in the middle of writes and snapshots.

One client takes numbered steps, and another asks for snapshots. After each kill, the arrays must
be just as they were at some moment, no earlier than the last snapshot that was acknowledged.
"""

import contextlib
import http.client
import itertools
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from chance import rounds
from service import Daemon, array_path, eventually

# The snapshot walks the names in order, so a step goes against that order, and along it.
SIZES = {"a": 3, "b": 700_000, "c": 1000, "y": 300_000, "z": 5}
BATCH = ["a", "y"]


def writes_of(daemon, step):
    """Each leaves the number of the step in the arrays that it is listed with."""
    fill = {"from": "z", "from_ops": [{"op": "slice", "index": "0"}], "to_ops": []}
    batch = {"copies": [fill | {"to": name} for name in BATCH]}
    return [
        (["z"], lambda: daemon.store("z", np.full(SIZES["z"], step))),
        (["b"], lambda: daemon.post("b", "insert", ops=[], value=step).json()),
        (BATCH, lambda: daemon.copy(batch).json()),
        (["c"], lambda: daemon.store("c", np.full(SIZES["c"], step))),
        (["log"], lambda: daemon.request("POST", array_path("log", "append"), [step]).json()),
    ]


def count_writes(daemon):
    """How many writes lead to the state that the daemon has. It must be one that existed."""
    log = daemon.fetch("log")
    assert log.tolist() == list(range(1, len(log) + 1))
    steps = {"log": len(log)}
    for name, size in SIZES.items():
        values = daemon.fetch(name)
        assert values.shape == (size,) and (values == values[0]).all(), f"{name} is torn"
        steps[name] = int(values[0])
    in_order = [{steps[name] for name in names} for names, _ in writes_of(daemon, 0)]
    assert all(len(each) == 1 for each in in_order), f"half a batch: {steps}"
    reached = [each.pop() for each in in_order]
    assert reached == sorted(reached, reverse=True) and reached[0] - reached[-1] <= 1, steps
    return sum(reached)


class Progress:
    def __init__(self, count):
        self.written = self.saved = count

    def keep_writing(self, daemon):
        for count in itertools.count(self.written):
            step, place = divmod(count, len(writes_of(daemon, 0)))
            writes_of(daemon, step + 1)[place][1]()
            self.written = count + 1

    def keep_saving(self, daemon):
        while True:
            written = self.written
            daemon.snapshot().json()
            self.saved = written


def until_killed(work, daemon):
    client = daemon.another_client()
    with contextlib.suppress(ConnectionError, http.client.HTTPException):
        work(client)
    client.disconnect()


def kill_at_work(daemon, progress, chance):
    start = progress.saved
    with ThreadPoolExecutor() as threads:
        works = [progress.keep_writing, progress.keep_saving]
        clients = [threads.submit(until_killed, work, daemon) for work in works]
        try:
            if not chance.one_in(4):
                eventually(lambda: progress.saved > start or any(each.done() for each in clients))
            time.sleep(chance.uniform(0, 0.04))
        finally:
            daemon.kill()
    for each in clients:
        each.result()


def test_a_kill_leaves_a_consistent_state_with_every_acknowledged_snapshot(tmp_path, chance):
    with Daemon("--state-dir", tmp_path) as daemon:
        daemon.create("log", dtype="int64", shape=["inf"]).json()
        for name, size in SIZES.items():
            daemon.create(name, dtype="int64", shape=[size]).json()
    progress, interrupted = Progress(0), 0
    for _ in rounds(15, 200):
        with Daemon("--state-dir", tmp_path) as daemon:
            count = count_writes(daemon)
            assert progress.saved <= count <= progress.written + 1
            progress = Progress(count)
            kill_at_work(daemon, progress, chance)
        interrupted += (tmp_path / "manifest.new").exists()
    with Daemon("--state-dir", tmp_path) as daemon:
        assert count_writes(daemon) >= progress.saved > 0
    print(f"{progress.written} writes; {interrupted} kills fell inside a snapshot")
    assert interrupted > 0
