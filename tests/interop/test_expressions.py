"""Expressions against Python's integers and SymPy, and the refusal of bad or endless ones."""

import math
import re

import pytest
import sympy

from algebra import ask, bind, validate_all
from chance import rounds
from service import Daemon

SYMBOLS = ["M", "N", "_k0"]
POLYNOMIAL = ["{} + {}", "{} - {}", "{}*{}", "({})*({})", "-({})", "({})**2"]
ROUNDING = ["({}) // ({})", "{} % ({})", "min({}, {})", "max({}, {})", "abs({})"]
OTHERS = ["idiv({}, {})", "imod({}, {})", "ceildiv({}, {})", "iabs({})", "max({}, {}, {})"]


def random_expression(chance, forms, depth=3):
    if depth == 0 or chance.one_in(6):
        return str(chance.choice([*SYMBOLS, chance.randint(1, 4), chance.randint(-9, 20)]))
    return chance.choice(forms).format(
        *(random_expression(chance, forms, depth - 1) for _ in "abc")
    )


def random_bindings(chance):
    most = chance.choice([3, 12, 100])
    return {name: chance.randint(0, most) for name in SYMBOLS}


def as_offset(text, **fields):
    return {"layout": {"shape": [], "offset": text}, **fields}


def canonical(daemon, texts):
    """None stands for a text that divides by 0."""
    replies = validate_all(daemon, [as_offset(text) for text in texts])
    for text, reply in zip(texts, replies, strict=True):
        assert "layout" in reply or "divided by 0" in reply["detail"], (text, reply)
    return [reply.get("layout", {}).get("offset") for reply in replies]


def value_or_none(text, bindings):
    try:
        return bind(text, bindings)
    except ZeroDivisionError:
        return None


def test_values_are_pythons(daemon, chance):
    forms = POLYNOMIAL + ROUNDING + OTHERS
    texts = [random_expression(chance, forms) for _ in rounds(1500, 60000)]
    spellings = canonical(daemon, texts)
    bound, values = [], []
    for text, spelling in zip(texts, spellings, strict=True):
        for bindings in (random_bindings(chance) for _ in range(4)):
            value = value_or_none(text, bindings)
            if value is not None and abs(value) < 2**40:
                assert bind(spelling, bindings) == value, (text, spelling, bindings)
                bound.append(as_offset(text, bindings=bindings))
                values.append(value)
    assert len(values) > 2 * len(texts)
    assert [reply["layout"]["offset"] for reply in validate_all(daemon, bound)] == values
    spellings = [spelling for spelling in spellings if spelling is not None]
    pairs = zip(spellings, canonical(daemon, spellings), strict=True)
    # A proof that was missed may be found on the second reading, and drop an operand of min or max.
    simplified = [(first, second) for first, second in pairs if first != second]
    assert len(simplified) <= len(spellings) // 10000, simplified
    for first, second in simplified:
        for bindings in (random_bindings(chance) for _ in range(1000)):
            assert value_or_none(first, bindings) in (None, value_or_none(second, bindings))


def in_sympy(text):
    names = {name: sympy.Symbol(name, integer=True, nonnegative=True) for name in SYMBOLS}
    return sympy.sympify(text, names | {"min": sympy.Min, "max": sympy.Max})


def sympy_value(expression, bindings):
    return expression.xreplace(
        {x: sympy.Integer(bindings[x.name]) for x in expression.free_symbols}
    )


def test_values_are_sympys(daemon, chance):
    forms = [*POLYNOMIAL, "({}) // (N + 1)", "({}) // 4", "({}) % 6", *ROUNDING[2:]]
    texts = [random_expression(chance, forms, 2) for _ in rounds(100, 3000)]
    for text, spelling in zip(texts, canonical(daemon, texts), strict=True):
        expression = in_sympy(text)
        for bindings in (random_bindings(chance) for _ in range(3)):
            assert bind(spelling, bindings) == sympy_value(expression, bindings), (text, bindings)


def test_equal_polynomials_have_one_spelling(daemon, chance):
    texts = [random_expression(chance, POLYNOMIAL) for _ in rounds(100, 3000)]
    expanded = [str(in_sympy(text).expand()) for text in texts]
    assert canonical(daemon, texts) == canonical(daemon, expanded)


def test_count_and_span_are_sympys(daemon, chance):
    for _ in rounds(40, 1000):
        entries = [random_expression(chance, ["{} + {}", "({})*{}"], 1) for _ in range(7)]
        entries = [entry.replace("-", "") + " + 1" for entry in entries]
        layout = {"shape": entries[:3], "strides": entries[3:6], "offset": entries[6]}
        reply = ask(daemon, "validate", {"layout": layout}).json()
        *axes, offset = map(in_sympy, entries)
        span = offset + 1 + sum((n - 1) * s for n, s in zip(axes[:3], axes[3:], strict=True))
        assert in_sympy(reply["count"]) == sympy.expand(math.prod(axes[:3])), layout
        assert in_sympy(reply["span"]) == sympy.expand(span), layout


@pytest.mark.parametrize(
    ("body", "place", "expected"),
    [
        (as_offset("N +"), "offset: .* position 3, found the end", "an integer, a symbol"),
        (as_offset("2N"), "position 1", "an operator"),
        (as_offset("N / 2"), "position 2", "//"),
        (as_offset("N^2"), "position 1", "an operator"),
        (as_offset(""), "position 0", "an integer, a symbol"),
        ({"layout": {"shape": [2, "(N"]}}, r"shape\[1\]: .* position 2", '")"'),
        (as_offset(0, given=["N >= 1", "N = 4"]), r"given\[1\]: .* position 2", "=="),
    ],
)
def test_a_malformed_expression_is_pointed_at(daemon, body, place, expected):
    detail = ask(daemon, "validate", body).refusal(400, "bad_request")
    assert re.search(place, detail)
    assert expected in detail.partition("expected")[2]


LARGE_POWER = as_offset("(a + b + c + d + e + f + g + h)**40")
LONG_TO_PRINT = as_offset("({})**4".format("+".join(letter * 128 for letter in "abcdef")))


@pytest.mark.parametrize(
    "body",
    [
        LARGE_POWER,
        as_offset("N**65"),
        as_offset("(" * 5000 + "N" + ")" * 5000),
        as_offset("+".join(f"x{i}" for i in range(129))),
        as_offset("+".join("1" * 1_000_000)),
        as_offset("x" * 129),
    ],
    ids=range(6),
)
def test_an_expression_past_a_limit_is_too_complex(daemon, body):
    ask(daemon, "validate", body).refusal(422, "too_complex")


def test_a_short_request_cannot_ask_for_an_endless_reply(daemon):
    ask(daemon, "resolve", LONG_TO_PRINT | {"indices": [[]] * 3}).expect(200)
    ask(daemon, "resolve", LONG_TO_PRINT | {"indices": [[]] * 9999}).refusal(422, "too_complex")
    with Daemon("--max-json", "1M") as small:
        assert "--max-json" in ask(small, "validate", [as_offset(0)] * 9999).refusal(
            413, "too_large"
        )


def test_hard_bodies_in_a_list_do_not_starve_easy_ones(daemon):
    easy = {"layout": {"shape": ["B", "H", "S", "D"]}, "ops": [{"op": "transpose"}]}
    replies = ask(daemon, "validate", [LARGE_POWER] * 100 + [easy] * 9000).json()
    assert {reply["code"] for reply in replies[:100]} == {"too_complex"}
    assert replies[100:] == [ask(daemon, "validate", easy).json()] * 9000
