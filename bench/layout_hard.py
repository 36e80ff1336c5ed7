"""Layout requests that are built to take as long as they can."""

import random

MOST_BODIES = 16384
MOST_TEXT = 4_000_000
Body = dict[str, object]


def subset_sums(rank: int, bits: int, offset: int = 0) -> Body:
    """Whether such a layout repeats an address is NP-complete."""
    strides = [random.getrandbits(bits) | 1 << bits for _ in range(rank)]
    return {"layout": {"shape": [2] * rank, "strides": strides, "offset": offset}}


def sized(*sizes: str, **fields: object) -> Body:
    return {"layout": {"shape": sizes}, **fields}


def nested(depth: int) -> str:
    return "N" if depth == 0 else f"min(({nested(depth - 1)})*M // (K + {depth}), N + {depth})"


def tangled(rank: int) -> Body:
    def entry() -> str:
        a, b, c = random.sample("KMNPQ", 3)
        return f"max({a} % ({b} + 1), {c} // 3) + {random.randint(1, 9)}"

    return {"layout": {key: [entry() for _ in range(rank)] for key in ("shape", "strides")}}


def long_to_print() -> Body:
    """A short text whose canonical form is long, in every stride."""
    total = "+".join(letter * 128 for letter in "abcdef")
    return {
        "layout": {"shape": [1] * 32, "strides": ["x"] * 32, "offset": "x"},
        "ops": [{"op": "substitute", "symbols": {"x": f"({total})**4"}}],
    }


def requests() -> dict[str, tuple[str, object]]:
    """By name: the call and its body."""
    names = [f"x{i}" for i in range(120)]
    products = ["{}*{} >= {} + {} // 2".format(*random.sample(names, 4)) for _ in range(500)]
    halves = [{"op": "slice", "index": "1:-1:2, ::-3"}, {"op": "transpose"}] * 128
    power = sized("(a + b + c + d + e + f + g + h)**40")
    validations: dict[str, object] = {
        "subset sums of 32 numbers": subset_sums(32, 56),
        "a large power of a sum": power,
        "a sum of two million symbols": sized("+".join("N" * (MOST_TEXT // 2))),
        "a sum of two million integers": sized("+".join("1" * (MOST_TEXT // 2))),
        "nested quotients": sized(*[nested(15)] * 4),
        "32 axes of remainders": tangled(32),
        "500 nonlinear premises": sized(*names[:8], given=products),
        "256 symbolic operations": sized("M", "N", ops=halves),
        "a long canonical form": long_to_print(),
        "16,384 easy bodies, for scale": [sized("B", "H", "S", "D")] * MOST_BODIES,
        "16,384 subset sums": [subset_sums(16, 30) for _ in range(MOST_BODIES)],
        "16,384 small subset sums": [subset_sums(24, 14) for _ in range(MOST_BODIES)],
        "16,384 large powers": [power] * MOST_BODIES,
        "16,384 layouts of remainders": [tangled(3) for _ in range(MOST_BODIES)],
        "3,000 long canonical forms": [long_to_print()] * 3000,
    }
    pair = {"a": subset_sums(32, 56), "b": subset_sums(32, 56, 1)}
    return {name: ("validate", body) for name, body in validations.items()} | {
        "locating a subset sum": ("locate", {**subset_sums(32, 56), "offset": 3 << 59}),
        "comparing subset sums": ("compare", pair),
        "comparing remainders": ("compare", {"a": tangled(16), "b": tangled(16)}),
        "100,000 long addresses": (
            "resolve",
            {**long_to_print(), "partial": True, "indices": [[]] * 100_000},
        ),
    }
