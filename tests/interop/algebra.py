"""Expressions as Python reads them, and the calls on bare layouts."""

import functools
import re


def idiv(a, b):
    return a // b if a * b >= 0 else -(-a // b)


FUNCTIONS = {
    "idiv": idiv,
    "imod": lambda a, b: a - b * idiv(a, b),
    "ceildiv": lambda a, b: -(-a // b),
    "min": min,
    "max": max,
    "abs": abs,
    "iabs": abs,
}


@functools.lru_cache(4096)
def compiled(text):
    def lookup(name):
        return name[0] if name[0] in FUNCTIONS else f"value_of({name[0]!r})"

    return compile(re.sub(r"[A-Za-z_][\w.]*", lookup, text), text, "eval")


def evaluate(expression, value_of):
    """An expression or a comparison is Python, once its symbols have values."""
    return eval(compiled(str(expression)), {"__builtins__": FUNCTIONS, "value_of": value_of})


def bind(value, bindings):
    """Evaluates every expression in a layout or a list."""
    if isinstance(value, dict):
        return {key: bind(item, bindings) for key, item in value.items()}
    if isinstance(value, list):
        return [bind(item, bindings) for item in value]
    return evaluate(value, bindings.__getitem__) if isinstance(value, str) else value


def address(layout, index):
    """Where a concrete layout has this index, which must be inside it."""
    axes = list(zip(index, layout["shape"], layout["strides"], strict=True))
    assert all(0 <= place < size for place, size, _ in axes), (index, layout)
    return layout["offset"] + sum(place * stride for place, _, stride in axes)


def ask(daemon, call, body):
    return daemon.request("POST", f"/v1/layouts/{call}", body)


def validate_all(daemon, bodies):
    """Each list has a budget of its own, so they are kept short."""
    lists = (bodies[start : start + 20] for start in range(0, len(bodies), 20))
    return [reply for items in lists for reply in ask(daemon, "validate", items).json()]
