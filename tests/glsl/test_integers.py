"""Every operator on ints and uints of every size gives the very bits that Python's do."""

import operator

import numpy as np
import pytest
from shaders import shader_distances

# Each makes a number of another size from a whole coordinate, as GLSL and as Python.
SIZES = {
    "T(int(clamp(X, 0., 9.)))": lambda x: min(max(x, 0), 9),
    "T(int(X))": lambda x: x,
    "T(int(X)) * T(2654435761u)": lambda x: x * 2654435761,
    "T(4000000007u)": lambda x: 4000000007,
    "T(1000)": lambda x: 1000,
    "T(255)": lambda x: 255,
    "T(256)": lambda x: 256,
}


def divide(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATORS = {
    "a + b": operator.add,
    "a - b": operator.sub,
    "a * b": operator.mul,
    "a / (b == T(0) ? T(1) : b)": lambda a, b: divide(a, b or 1),
    "a % (b == T(0) ? T(1) : b)": lambda a, b: a - divide(a, b or 1) * (b or 1),
    "a << (b & T(31))": lambda a, b: a << (b & 31),
    "a >> (b & T(31))": lambda a, b: a >> (b & 31),
    "(a << 13) ^ (b >> 7) ^ (a >> 19)": lambda a, b: (a << 13) ^ (b >> 7) ^ (a >> 19),
    "a & b": operator.and_,
    "a | b": operator.or_,
    "a ^ b": operator.xor,
    "T(a < b) + T(2) * T(a == b) + T(4) * T(a >= b)": lambda a, b: (a < b)
    + 2 * (a == b)
    + 4 * (a >= b),
    "min(a, b) - ~max(a, -b)": None,
}


def wrap(number, kind):
    return (number + 2**31) % 2**32 - 2**31 if kind == "int" else number % 2**32


@pytest.mark.parametrize("kind", ["int", "uint"])
@pytest.mark.parametrize("formula", OPERATORS)
def test_an_operator_is_exact(sdfc, formula, kind):
    function = OPERATORS[formula] or (lambda a, b: min(a, b) - ~max(a, wrap(-b, kind)))
    pairs = [(a, b) for a in list(SIZES)[:4] for b in SIZES]
    # z picks the pair of sizes, and then one half of the result.
    choices = "".join(
        f"if (pair == {i}) {{ T a = {a.replace('X', 'p.x')}, b = {b.replace('X', 'p.y')}; n = {formula}; }}\n"
        for i, (a, b) in enumerate(pairs)
    )
    sdfc.write(
        f"""#define T {kind}
        float sdf(vec3 p) {{
            int pair = int(p.z);
            T n = T(0);
            {choices}
            return float(fract(p.z) > 0. ? uint(n) >> 16 : uint(n) & 65535u);
        }}""",
        "model.glsl",
    )
    random = np.random.default_rng(2)
    places = [
        (0, 0),
        (7, 7),
        (-1, 1),
        (65536, -65535),
        *random.integers(-(2**22), 2**22, (4, 2)).tolist(),
    ]
    points, expected = [], []
    for i, (a, b) in enumerate(pairs):
        for x, y in places:
            bits = function(wrap(SIZES[a](x), kind), wrap(SIZES[b](y), kind)) % 2**32
            points += [(x, y, i), (x, y, i + 0.5)]
            expected += [bits % 65536, bits >> 16]
    script = sdfc.write('import "model.glsl"\nfield(sdf, lipschitz: 1)')
    assert list(sdfc.probe(script, points)) == expected
    if formula in ("a - b", "a * b", "a ^ b", "a >> (b & T(31))"):
        assert list(shader_distances(sdfc, script, points)) == expected


@pytest.mark.parametrize("engine", ["avx2", "portable"])
def test_ranges_of_a_hash_prune_nothing_that_matters(sdfc, engine, monkeypatch):
    """Points within one cell know its hash, and those across cells do not."""
    balls = "".join(f"d = min(d, ball(p, {i}u));" for i in range(24))
    sdfc.write(
        f"""float ball(vec3 p, uint n) {{
            n = (n + uint(int(floor(p.x)))) * 2654435761u;
            n = (n ^ n >> 15) * 0x7f800001u;
            return length(vec3(fract(p.x), p.yz) - vec3(n >> 24, n >> 16 & 255u, n & 255u) / 256.);
        }}
        float sdf(vec3 p) {{ float d = 9.; {balls} return d; }}""",
        "model.glsl",
    )
    points = np.random.default_rng(3).uniform([-2, 0, 0], [2, 1, 1], (20000, 3)).astype("f4")
    n = np.arange(24, dtype="u4") + np.floor(points[:, :1]).astype("i4").view("u4")
    n *= np.uint32(2654435761)
    n = (n ^ n >> 15) * np.uint32(0x7F800001)
    centres = np.stack([n >> 24, n >> 16 & 255, n & 255], axis=2) / 256
    inside = np.column_stack([points[:, 0] % 1, points[:, 1:]])
    expected = np.linalg.norm(inside[:, None] - centres, axis=2).min(axis=1)
    script = sdfc.write('import "model.glsl"\nfield(sdf, lipschitz: 1)')
    monkeypatch.setenv("SDFC_CPU", engine)
    assert sdfc.probe(script, points) == pytest.approx(expected, abs=1e-5)
