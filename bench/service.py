"""Times tensord as its clients meet it. Each figure stands beside a baseline from the same run."""

import argparse
import random

import checkpoints
import large_calls
import library
import load
import scale
import small_calls
from report import print_gaps
from servers import tensord

ROWS = {
    "small": small_calls.small,
    "other-calls": small_calls.other_calls,
    "image": small_calls.image,
    "transfer": large_calls.transfer,
    "transposed": large_calls.transposed,
    "stored-copy": large_calls.stored_copy,
    "json": large_calls.json_numbers,
    "formats": large_calls.formats,
    "scattered": large_calls.scattered,
    "memory": large_calls.memory,
    "append": scale.append,
    "one-element": scale.one_element,
    "many-arrays": scale.many_arrays,
    "snapshot": scale.snapshot,
    "checkpoint": checkpoints.load_and_export,
    "reshard": checkpoints.reshard,
    "many-tensors": checkpoints.many_tensors,
    "latency": load.latency,
    "refusals": load.refusals,
    "library": library.functions,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tensord", help="the daemon to time")
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; all by default")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no row is called {min(unknown)}; choose from {', '.join(ROWS)}")
    print(f"Shapes and values are drawn from seed {options.seed}.")
    for row in options.rows or ROWS:
        random.seed(options.seed)
        with tensord(options.tensord) as daemon:
            ROWS[row](daemon)
    print_gaps()


if __name__ == "__main__":
    main()
