"""The conformance cases in cases.json.

A case is a list of steps, each a request with its status and a subset of its reply. A string that
starts with "=" is an expression, and matches any other of the same value. `source` names where a
case's figures come from, and `note` says where that source answers otherwise.
"""

import json
import math
from pathlib import Path

import pytest

from algebra import evaluate
from chance import Chance

CASES = json.loads(Path(__file__).with_name("cases.json").read_text())


def same_expression(actual, expected):
    def agree(trial):
        def bindings(symbol):
            return Chance(f"{symbol} {trial}").randint(1, 3 + trial**3)

        return evaluate(actual, bindings) == evaluate(expected, bindings)

    return type(actual) in (int, str) and all(map(agree, range(12)))


def same_scalar(actual, expected):
    """Python's == would take true for 1, and 0.0 for -0.0."""
    if isinstance(actual, bool) != isinstance(expected, bool) or actual != expected:
        return False
    return not isinstance(expected, float) or math.copysign(1, actual) == math.copysign(1, expected)


def matches(actual, expected):
    match expected, actual:
        case dict(), dict():
            return all(key in actual and matches(actual[key], expected[key]) for key in expected)
        case list(), list():
            return len(actual) == len(expected) and all(map(matches, actual, expected))
        case str(), _ if expected.startswith("="):
            return same_expression(actual, expected[1:])
    return same_scalar(actual, expected)


def body_of(step):
    if "body_hex" in step:
        return bytes.fromhex(step["body_hex"])
    return json.dumps(step["body"]).encode() if "body" in step else None


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(daemon, case):
    for step in case["steps"]:
        reply = daemon.request(
            step["method"], step["path"], body_of(step), step.get("content_type")
        )
        reply.expect(step["status"])
        if step.get("expect"):
            assert matches(json.loads(reply.body), step["expect"]), (
                f"{reply.request} gave {reply.body}, not {step['expect']}"
            )


def test_the_matcher_tells_replies_apart():
    assert matches({"a": [1, "N*(t.x + 1)"], "b": 2}, {"a": [1, "=N + t.x*N"]})
    assert not matches("M*N", "=N*N")
    assert not matches(None, "=N")
    assert not matches({}, {"a": None})
    assert not matches([1, 2], [1])
    assert not matches(1, True)
    assert not matches(0.0, -0.0)
