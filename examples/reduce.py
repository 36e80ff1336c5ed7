"""Sums a stored array along its first axis on a Dask cluster of two worker processes.

    python reduce.py NAME [--url http://localhost:7470]

Each worker fetches its own chunks from the array's Zarr store, so no process holds all of it.
"""

import argparse
from urllib.parse import quote

import dask.array
import requests
from distributed import Client


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="the array")
    parser.add_argument("--url", default="http://localhost:7470")
    options = parser.parse_args()
    reply = requests.get(f"{options.url}/v1/arrays/{quote(options.name, safe='')}")
    if not reply.ok:
        raise SystemExit(reply.text)
    store = options.url + reply.json()["zarr"]
    place = {"host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=2, threads_per_worker=1, **place):  # type: ignore[no-untyped-call]
        array = dask.array.from_zarr(store)  # type: ignore[no-untyped-call]
        print(array.sum(axis=0).compute().tolist())


if __name__ == "__main__":
    main()
