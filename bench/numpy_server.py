"""NumPy behind FastAPI, with the few calls that are timed beside tensord's.

Handlers read the request themselves and answer through orjson, which skips pydantic's cost.
"""

from typing import Any

import numpy as np
import orjson
from fastapi import FastAPI, Request, Response
from numpy.typing import NDArray

app = FastAPI()
arrays: dict[str, NDArray[Any]] = {}


def as_json(value: object) -> Response:
    return Response(
        orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY), media_type="application/json"
    )


def integers(text: str) -> list[int]:
    return [int(item) for item in text.split(",")]


async def read_array(request: Request) -> NDArray[Any]:
    query, body = request.query_params, await request.body()
    if "shape" not in query:
        return np.array(orjson.loads(body))
    dtype = query.get("from_dtype") or query["dtype"]
    return np.frombuffer(body, dtype).reshape(integers(query["shape"]))


def send_array(request: Request, array: NDArray[Any]) -> Response:
    query = request.query_params
    if "transpose" in query:
        array = array.transpose(integers(query["transpose"]))
    array = np.ascontiguousarray(array, query.get("dtype"))
    return Response(array.data.cast("B")) if "format" in query else as_json({"data": array})


@app.post("/v1/layouts/resolve")
async def resolve(request: Request) -> Response:
    body = orjson.loads(await request.body())
    return as_json({"offset": int(np.ravel_multi_index(body["index"], body["layout"]["shape"]))})


@app.post("/v1/convert")
async def convert(request: Request) -> Response:
    return send_array(request, await read_array(request))


@app.put("/v1/arrays/{name}")
async def create(name: str, request: Request) -> Response:
    arrays[name] = await read_array(request)
    return as_json({"shape": arrays[name].shape})


@app.get("/v1/arrays/{name}/data")
async def read(name: str, request: Request) -> Response:
    return send_array(request, arrays[name])
