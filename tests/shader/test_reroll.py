"""Long shapes become rows of a table that one loop reads, and keep their distances."""

import numpy as np
import pytest

from shaders import Shader, evaluate, export
from support import share_off

STAGE = "render(samples: 1, occlusion: 0)\nsun(from: [1, 2, 3], softness: 0)\nambient(0.2)\n"

OWN_FOLD = """
fn nearer(d, p, center, size) = min(d, length(max(abs(p - center) - size, 0)) * (1 + size) - 0.02)
field(p => {
  var d = 9
  for (spot in [for (i in range(COUNT)) [hash(i), hash(-i), hash(i, 0.5)]]) {
    d = STEP
  }
  d
}, bounds: [[-1.5, -1.5, -1.5], [1.5, 1.5, 1.5]], lipschitz: 2)
"""

# Each is one instance, whose length grows with COUNT.
SHAPES = {
    "polygon": "polygon([for (i in range(COUNT)) (1 + sin(i) / 9) * [cos(i * tau / COUNT), sin(i * tau / COUNT)]]).extrude(0.2)",
    "calls": OWN_FOLD.replace("STEP", "nearer(d, p, 2 * spot - 1, spot.x / 9)"),
    "sum": OWN_FOLD.replace(
        "STEP", "d + sin(dot(p + 1, spot + 1) + spot.z + 1) * cos(p.x * (spot.y + 1)) / COUNT"
    ).replace("  d\n", "  (d - 9) / 9 + length(p) - 1\n"),
}


def code_of(source):
    return [line for line in source.splitlines() if "uvec4(0x" not in line]


def expect_same_distances(sdfc, script, spread):
    functions = export(sdfc, script, target="glsl330").split("\n", 1)[1]
    assert "fold_rows(" in functions
    functions = functions.replace("void main()", "void draw()").replace(
        "out vec4 frag", "vec4 frag"
    )
    points = np.random.default_rng(1).normal(0, spread, (2000, 3)).astype(np.float32)
    values = evaluate(functions, "vec4(instance_distance(instance, p)).wwww", points)[:, 0]
    np.testing.assert_allclose(values, sdfc.probe(script, points), atol=2e-5)


def expect_same_picture(sdfc, script, *arguments, **uniforms):
    drawn = Shader(export(sdfc, script, "--size", "160x90")).picture(**uniforms)
    assert share_off(drawn, sdfc.render(script, *arguments)) <= 0.005


@pytest.mark.parametrize("kind", SHAPES)
def test_code_does_not_grow_with_a_long_shape(sdfc, kind):
    small, large = (STAGE + SHAPES[kind].replace("COUNT", str(count)) for count in (301, 320))
    assert len(code_of(export(sdfc, large))) == len(code_of(export(sdfc, small))) < 400
    expect_same_picture(sdfc, small)


def test_a_long_polygon_keeps_its_distances(sdfc):
    expect_same_distances(sdfc, STAGE + SHAPES["polygon"].replace("COUNT", "201"), [1, 1, 0.2])


def test_all_letters_share_one_loop(sdfc):
    script = STAGE + 'text("%s").extrude(0.2)'
    few, many = script % "Good", script % "Sphinx of black\\nquartz, judge\\nmy vow: 1860%"
    assert len(code_of(export(sdfc, many))) <= len(code_of(export(sdfc, few))) + 30
    expect_same_picture(sdfc, many)
    assert share_off(sdfc.render(many, "--backend", "gl"), sdfc.render(many)) <= 0.005


def test_engraved_letters_are_culled_and_keep_their_distances(sdfc):
    script = STAGE + 'box([7, 2, 1]).difference(text("Good morning", 0.6).extrude(2))'
    assert "float fold(" in export(sdfc, script)
    expect_same_distances(sdfc, script, [3, 0.6, 0.6])


def test_lettering_may_be_live_and_have_its_own_material(sdfc):
    script = """param depth = 0.3 in [0.1, 1]
    camera(position: [1, 1, 9])
    union(blend: 0.05) {
      box([6, 2, 0.2]).matte(#08f)
      text("go dog", 0.9).extrude(depth).translate(y: time).matte(#f80)
    }"""
    expect_same_picture(
        sdfc, STAGE + script, "-D", "depth=0.8", "--time", 0.3, u_depth=0.8, u_time=0.3
    )


def test_the_numbers_of_a_moving_curve_are_worked_out_once(sdfc):
    script = """param bend = 0.3
    camera(position: [0, 1, 6]); render(samples: 1)
    let points = [[-2, 0, 0], [-1, 1, 0], [0, bend, 1], [1, sin(time), 0], [2, 0, 0]]
    let tail = union(blend: 0.2) { tube(points, [0.4, 0.3, 0.3, 0.2, 0.1]); sphere(0.6) }
    tail; box(0.5).difference(sphere(0.3)).translate(y: -1)"""
    source = export(sdfc, script, "--time", 1)
    assert source.count("set_tail_numbers();") == 1
    expected = sdfc.render(script, "--time", 1)
    assert share_off(Shader(source).picture(160, 90), expected) < 0.01
    assert share_off(sdfc.render(script, "--time", 1, "--backend", "gl"), expected) < 0.01
