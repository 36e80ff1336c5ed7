"""Symbolic views against the concrete ones that bindings make of them."""

import itertools

import numpy as np

import views
from algebra import address, ask, bind, validate_all
from chance import rounds

SYMBOLS = "KMNT"
SIZES = ["K", "M", "N", "N", "2*M", "N + 1", "K*N", 1, 3, 8]
MEASURES = ["count", "min_offset", "max_offset", "extent", "span", "linear_strides"]
PREDICATES = [
    *["is_dense", "is_column_major", "is_linear", "is_linear_no_padding", "is_injective"],
    *["is_transposed_no_padding", "last_dims_row_major", "fits_uint32"],
]


def random_op(chance, shape):
    """It may be refused."""
    rank = len(shape)
    axis = chance.randrange(max(rank, 1))
    before, after = shape[:axis], shape[axis + 1 :]
    items = [views.random_slice(chance, 5) if chance.one_in(2) else slice(None) for _ in shape]
    origin = [0] * axis + [chance.randint(0, 3)] + [0] * len(after)
    return chance.choice(
        [
            {"op": "transpose", "axes": chance.permutation(rank)},
            {"op": "flip", "axis": axis},
            {"op": "unsqueeze", "axis": axis},
            {"op": "broadcast", "shape": [chance.choice([2, "T"]), *shape]},
            {"op": "slice", "index": ",".join(map(views.index_text, items))},
            {"op": "slice", "index": ":," * axis + str(chance.randint(-2, 2))},
            {
                "op": "subview",
                "origin": origin,
                "shape": [*before, chance.choice([2, "T"]), *after],
            },
            {"op": "reshape", "shape": [*before, -1, *after[1:]]},
            {"op": "reshape", "shape": [*before, -1, chance.choice([2, 4, "T"]), *after]},
            {"op": "rearrange", "pattern": "(a b) ... -> b ... a", "sizes": {"b": 2}},
        ]
    )


def random_view(daemon, chance, shape):
    """A body, and the replies before and after each of its operations."""
    body = {"layout": {"shape": shape}, "ops": []}
    replies = [ask(daemon, "validate", body).json()]
    for _ in range(chance.randint(1, 5)):
        longer = body | {"ops": [*body["ops"], random_op(chance, replies[-1]["layout"]["shape"])]}
        reply = ask(daemon, "validate", longer).expect(200, 422)
        if reply.status == 200 and reply.json()["count"] != 0:
            body, replies = longer, [*replies, reply.json()]
    return body, replies


def random_shape(chance):
    return [chance.choice("KMN"), *chance.choices(SIZES, k=chance.randint(0, 3))]


def random_bindings(chance):
    return {name: chance.randint(1, 6) * chance.choice([1, 1, 4]) for name in SYMBOLS}


def is_spoken_of(replies, bindings):
    """Symbolic answers hold where no size was ever 0, and the assumptions are true."""
    return all(
        min(bind(reply["layout"]["shape"], bindings), default=1) >= 1
        and all(bind(reply["assumes"], bindings))
        for reply in replies
    )


def addressing(layout):
    """The stride of an axis of size 1 moves nothing."""
    axes = zip(layout["shape"], layout["strides"], strict=True)
    return layout["offset"], [(size, stride if size > 1 else None) for size, stride in axes]


def check_binding(reply, bindings, bound_first, bound_last):
    assert addressing(bound_first["layout"]) == addressing(bound_last["layout"])
    for key in MEASURES:
        assert bind(reply[key], bindings) == bound_last[key], key
    for key in PREDICATES:
        assert reply[key] is not True or bound_last[key], key


def check_collision(replies):
    collision = replies[-1]["collision"]
    bindings = dict.fromkeys(SYMBOLS, 1) | collision.get("bindings", {})
    layout, (first, second) = bind(replies[-1]["layout"], bindings), collision["indices"]
    assert first != second
    assert address(layout, first) == address(layout, second)
    assert not replies[-1]["symbols"] or is_spoken_of(replies, bindings)


def test_binding_last_equals_binding_first(daemon, chance):
    decided, checked = [], 0
    for _ in rounds(300, 10000):
        body, replies = random_view(daemon, chance, random_shape(chance))
        reply = replies[-1]
        decided.append(None not in [reply[key] for key in PREDICATES])
        if reply["is_injective"] is False:
            check_collision(replies)
        for bindings in (random_bindings(chance) for _ in range(4)):
            if is_spoken_of(replies, bindings):
                bodies = [
                    body | {"bindings": bindings},
                    {"layout": bind(reply["layout"], bindings)},
                ]
                check_binding(reply, bindings, *validate_all(daemon, bodies))
                checked += 1
    print(f"{sum(decided)} of {len(decided)} layouts have every predicate decided")
    assert sum(decided) >= 0.99 * len(decided)
    assert checked > len(decided)


def random_entry(chance):
    forms = ["{}", "{}", "{}", "{} + {}", "{}*{}", "{} - {}", "max({}, {})", "min({}, {})"]
    forms += ["{} // 2", "{} % 3", "2*{} + 1"]
    return chance.choice(forms).format(*chance.choices(["M", "N", "K", 1, 2, 3, 5], k=2))


def random_body(chance):
    """Unlike a view, it has unrelated strides, and premises that tie them at random."""
    rank = chance.randint(1, 3)
    layout = {key: [random_entry(chance) for _ in range(rank)] for key in ("shape", "strides")}
    given = [
        f"{random_entry(chance)} {chance.choice(['<', '<=', '>=', '=='])} {random_entry(chance)}"
        for _ in range(chance.randint(0, 3))
    ]
    return {"layout": layout | {"offset": random_entry(chance)}, "given": given}


def suitable_bindings(*bodies):
    for values in itertools.product(range(6), repeat=3):
        bindings = dict(zip("KMN", values, strict=True))
        if all(
            all(bind(body["given"], bindings)) and min(bind(body["layout"]["shape"], bindings)) > 0
            for body in bodies
        ):
            yield bindings


def test_no_small_binding_contradicts_an_answer_on_any_layout(daemon, chance):
    proved = set()
    for _ in rounds(60, 4000):
        a, b = random_body(chance), random_body(chance)
        reply = ask(daemon, "validate", a)
        layouts = [{"layout": bind(a["layout"], bindings)} for bindings in suitable_bindings(a)]
        if reply.status != 200:
            assert not layouts, reply
            continue
        claims = {key for key in PREDICATES if reply.json()[key]}
        for concrete in validate_all(daemon, layouts if claims else []):
            assert all(concrete[key] for key in claims), (a, concrete)
            proved |= claims
        compared = ask(daemon, "compare", {"a": a, "b": b})
        if compared.status == 200 and compared.json()["overlap"] is False:
            for bindings in suitable_bindings(a, b):
                first, second = (views.addresses(**bind(x["layout"], bindings)) for x in (a, b))
                assert not np.isin(first, second).any(), (a, b, bindings)
    assert "is_injective" in proved


def test_substituting_integers_equals_binding_them(daemon, chance):
    for _ in rounds(100, 5000):
        body, replies = random_view(daemon, chance, random_shape(chance))
        bindings = random_bindings(chance)
        body["ops"].append({"op": "substitute", "symbols": bindings})
        reply = ask(daemon, "validate", body)
        if is_spoken_of(replies, bindings):
            assert reply.json()["layout"] == bind(replies[-1]["layout"], bindings)
        elif reply.status == 200:
            assert reply.json()["count"] == 0


def test_no_binding_contradicts_an_overlap(daemon, chance):
    outcomes = set()
    for _ in rounds(150, 5000):
        shape = random_shape(chance)
        (a, of_a), (b, of_b) = (random_view(daemon, chance, shape) for _ in "ab")
        layouts = of_a[-1]["layout"], of_b[-1]["layout"]
        reply = ask(daemon, "compare", {"a": a, "b": b}).json()
        outcomes.add(reply["overlap"])
        if shared := reply["shared"]:
            bindings = dict.fromkeys(SYMBOLS, 1) | shared.get("bindings", {})
            first, second = (bind(layout, bindings) for layout in layouts)
            assert address(first, shared["a"]) == address(second, shared["b"])
        for bindings in (random_bindings(chance) for _ in range(8 * (reply["overlap"] is False))):
            if is_spoken_of(of_a + of_b, bindings):
                first, second = (views.addresses(**bind(layout, bindings)) for layout in layouts)
                assert not np.isin(first, second, kind="table").any(), bindings
    assert outcomes >= {False, True}


def test_resolve_and_locate_give_expressions(daemon, chance):
    located = 0
    for _ in rounds(150, 5000):
        body, replies = random_view(daemon, chance, random_shape(chance))
        names = [f"i{axis}" for axis in range(replies[-1]["rank"])]
        # A view that no binding satisfies has no index.
        resolved = ask(daemon, "resolve", body | {"index": names}).expect(200, 422)
        found = ask(daemon, "locate", body | {"offset": "at"}).expect(200, 422)
        bindings = random_bindings(chance)
        if not is_spoken_of(replies, bindings):
            continue
        layout = bind(replies[-1]["layout"], bindings)
        index = chance.index(layout["shape"])
        bindings |= dict(zip(names, index, strict=True), at=address(layout, index))
        assert bind(resolved.json()["offset"], bindings) == bindings["at"]
        if found.status == 200:
            assert address(layout, bind(found.json()["index"], bindings)) == bindings["at"]
            assert all(bind(found.json().get("assumes", []), bindings))
            located += 1
    assert located > 20


def test_a_broadcast_axis_is_located_at_0(daemon):
    body = {"layout": {"shape": ["M", "N"], "strides": [0, 1]}, "offset": "x"}
    assert ask(daemon, "locate", body).json() == {"index": [0, "x"], "assumes": ["N >= x + 1"]}


def test_a_gap_under_every_binding_assumes_nothing(daemon):
    body = {"layout": {"shape": ["N", 2], "strides": [8, 2]}, "offset": "8*i + 4"}
    assert ask(daemon, "locate", body).json() == {"index": None}
