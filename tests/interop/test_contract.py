"""The daemon keeps to api/openapi.json. tests/api/contract.c compares that with the routes."""

import json
import os
import re
import zlib
from pathlib import Path

import hypothesis
import jsonschema_rs
import numpy as np
import pytest
import requests
import safetensors.numpy
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from chance import rounds
from service import Daemon

ROOT = Path(__file__).parents[2]
DOCUMENT = json.loads((ROOT / "api/openapi.json").read_text())
SCHEMAS = DOCUMENT["components"]["schemas"]
CHECKPOINT = safetensors.numpy.save({"w": np.arange(6).reshape(2, 3)}, {"format": "pt"})
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]

# Hypothesis would otherwise keep files in the current folder, which may be the source tree.
hypothesis.configuration.set_hypothesis_home_dir(Path(os.environ["TENSORD"]).parent / ".hypothesis")
SETTINGS = {
    "seed": int(os.environ.get("TEST_SEED", "1")),
    "suppress-health-check": ["all"],
    "generation": {"max-examples": len(rounds(15, 100)), "database": "none"},
    "phases": {"coverage": {"enabled": "TEST_FULL" in os.environ}},
    "checks": {"not_a_server_error": {"expected-statuses": ["2xx", "3xx", "4xx", "503", "507"]}},
}
schema = schemathesis.openapi.from_dict(DOCUMENT, config=schemathesis.Config.from_dict(SETTINGS))
OPERATIONS = [result.ok() for result in schema.get_all_operations()]


class Subject:
    """A daemon in which the examples' array "a" and group "g" exist."""

    def __init__(self, daemon, session):
        self.daemon, self.session = daemon, session

    def restore(self, case):
        for path in "/v1/arrays/a", "/v1/groups/g":
            self.daemon.request("DELETE", path)
        array = self.daemon.create("a", shape=["inf", 3], data=[[1, 2, 3], [4, 5, 6]]).json()
        group = self.daemon.request("PUT", "/v1/groups/g", CHECKPOINT).json()
        stored = {"name": "a", "group": "g", "key": "zarr.json"}
        stored["version"] = (group if "{group}" in case.path else array)["version"]
        case.path_parameters |= {key: stored[key] for key in stored.keys() & case.path_parameters}

    def call(self, case):
        address = f"http://127.0.0.1:{self.daemon.port}"
        return case.call_and_validate(address, self.session, checks=CHECKS)


@pytest.fixture(scope="module")
def subject(tmp_path_factory):
    flags = ["--max-memory", "64M", "--state-dir", tmp_path_factory.mktemp("state")]
    with Daemon(*flags) as daemon, requests.Session() as session:
        session.trust_env = False  # no proxy
        yield Subject(daemon, session)


def follow(node):
    while "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        node = DOCUMENT["components"][kind][name]
    return node


def json_body(operation):
    content = follow(operation.definition.raw.get("requestBody", {})).get("content", {})
    return content.get("application/json")


def example_case(operation):
    def examples(parameters):
        pairs = ((each.name, each.definition.get("example")) for each in parameters)
        return {name: example for name, example in pairs if example is not None}

    parts = {"path_parameters": examples(operation.path_parameters)}
    if body := json_body(operation):
        parts |= {"body": body["example"], "media_type": "application/json"}
    elif "requestBody" in operation.definition.raw:
        checkpoint = safetensors.numpy.save({"v": np.zeros(2)})
        parts |= {"body": checkpoint, "media_type": "application/octet-stream"}
    return operation.Case(query=examples(operation.query), **parts)


def test_the_document_is_served_and_sound(daemon):
    assert daemon.request("GET", "/openapi.json").json() == DOCUMENT
    schema.validate()
    for name, each in SCHEMAS.items():
        for example in each.get("examples", []):
            jsonschema_rs.validate(DOCUMENT | {"$ref": f"#/components/schemas/{name}"}, example)


def test_it_has_the_errors_of_the_manual():
    table = re.findall(r"^\| \d{3}[\d, ]* \|([^|]*)\|", (ROOT / "docs/http.md").read_text(), re.M)
    codes = SCHEMAS["Problem"]["properties"]["code"]["enum"]
    assert sorted(codes) == sorted(re.findall(r"`(\w+)`", "".join(table)))


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda each: each.label)
def test_each_example_succeeds(subject, operation):
    case = example_case(operation)
    subject.restore(case)
    reply = subject.call(case)
    assert reply.status_code < 300, reply.text


@pytest.mark.parametrize("form", SCHEMAS["Format"]["enum"])
@pytest.mark.parametrize(("method", "action"), [("GET", "data"), ("POST", "extract")])
def test_each_format_is_described(subject, method, action, form):
    operation = schema[f"/v1/arrays/{{name}}/{action}"][method]
    case = example_case(operation)
    case.query["format"] = form
    if action == "extract":
        case.body = {"ops": []}
    subject.restore(case)
    assert subject.call(case).status_code == 200


def described_fields(node):
    node = follow(node)
    return set(node.get("properties", [])).union(*map(described_fields, node.get("oneOf", [])))


def fields_named_in(reply):
    return set(reply.refusal(400, "bad_request").split("the fields here are ")[1].split(", "))


@pytest.mark.parametrize("operation", [*filter(json_body, OPERATIONS)], ids=lambda each: each.label)
def test_each_field_that_a_body_takes_is_described(subject, operation):
    case, body = example_case(operation), json_body(operation)
    subject.restore(case)
    for fields in {}, body["example"]:
        reply = subject.daemon.request(case.method, case.formatted_path, fields | {"?": 0})
        assert fields_named_in(reply) <= described_fields(body["schema"])


def test_each_view_operation_is_described(daemon):
    def validate(op):
        return daemon.request(
            "POST", "/v1/layouts/validate", {"layout": {"shape": []}, "ops": [op]}
        )

    described = {
        name: described_fields(each)
        for each in SCHEMAS["Ops"]["items"]["oneOf"]
        for name in follow(each)["properties"]["op"]["enum"]
    }
    names = validate({"op": "?"}).refusal(400, "bad_request").split("one of ")[1].split(", ")
    assert described == {name: fields_named_in(validate({"op": name, "?": 0})) for name in names}


@schema.parametrize()
def test_generated_requests_get_described_replies(subject, case):
    """Most go to what exists, with no conditions: a random name or tag is refused at once."""
    if zlib.crc32(repr([case.path_parameters, case.query, case.headers]).encode()) % 4:
        subject.restore(case)
        case.headers.clear()
    subject.call(case)
