"""A script's own functions are in its shader as it declared them."""

import numpy as np
import pytest

from shaders import export, shader_distances

BOX = """fn sdBox(p, b) {
  let q = abs(p) - b
  length(max(q, 0)) + min(max(q.x, max(q.y, q.z)), 0)
}
"""
ROT = "fn rot(a) = mat2(cos(a), -sin(a), sin(a), cos(a))\n"

CASES = [
    (BOX, "sdBox(p, [1, 2, 3])", ["float sdBox(vec3 p, vec3 b)", "sdBox(p, vec3(1.0, 2.0, 3.0))"]),
    (BOX, "sdBox(p, [1, 0, 1]) + sdBox([p.x, 0, 1], vec3(time))", ["float sdBox(vec3 p, vec3 b)"]),
    (ROT, "(p.xz * rot(p.y)).x", ["mat2 rot(float a)", "mat2 m = rot(p.y);"]),
    (
        ROT + "fn turned(m, v, unused) = m * v + 1\n",
        "length(turned(rot(p.y), p.xz, 0) - turned(rot(1), p.xy, 0))",
        ["vec2 turned(mat2 m, vec2 v, float unused)", "turned(m3, p.xz, 0.0)"],
    ),
    (
        "fn spin(a) = mat3(cos(a), 0, sin(a), 0, 1, 0, -sin(a), 0, cos(a))\n",
        "dot(spin(p.y) * p, [1, 2, 3])",
        ["mat3 spin(float a)"],
    ),
    (
        "let gap = 0.3\nfn pick(p, is_round, size) = (is_round ? length(p) : max(abs(p))) - size * gap\n",
        "pick(p, true, 1) + pick(p.yzx, false, 2)",
        ["float pick(vec3 p, bool is_round, float size)"],
    ),
    # What steers a function is built in, and the rest stays.
    (
        "fn waves(x, count, gain) { var sum = 0; for (i in range(count)) { sum += gain * sin(x * i) }; sum }\n",
        "waves(p.x, 3, 0.5)",
        ["float waves(float x, float gain)"],
    ),
    (
        "fn tree(x, depth) = depth == 0 ? x : sin(tree(x + 1, depth - 1)) + tree(x * 0.5, depth - 1)\n",
        "tree(p.x, 4)",
        [],
    ),
]


@pytest.mark.parametrize("functions, formula, expected", CASES)
def test_a_function_keeps_its_signature_and_its_value(sdfc, functions, formula, expected):
    script = f"{functions}field(p => {formula}, lipschitz: 1)"
    source = export(sdfc, script, "--emit", "distance")
    for text in expected:
        assert source.count(text) == 1, source
    assert "sdBox2" not in source
    points = np.random.default_rng(0).uniform(-2, 2, (50, 3)).astype(np.float32)
    expected = sdfc.probe(script, points, "--time", 1)
    np.testing.assert_allclose(shader_distances(sdfc, script, points, time=1), expected, atol=1e-4)


def test_a_function_prints_and_checks_its_arguments_once(sdfc):
    script = 'fn ball(p, r) { print(r); assert(r > 0, "too small"); length(p) - r }\nprimitive(p => ball(p, %d), [[-2, -2, -2], [2, 2, 2]])'
    printed = sdfc(sdfc.write(script % 2), "-o", "a.frag").stderr
    assert printed == sdfc(sdfc.write(script % 2), "--check").stderr and "2" in printed
    assert "too small" in sdfc(sdfc.write(script % 0), "-o", "a.frag", status=1).stderr
