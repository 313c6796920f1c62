"""Materials laid over others, and what a material is told of the place that it paints."""

import numpy as np
import pytest
from PIL import Image

from support import share_off, to_linear

# Eight units across at eight pixels a unit, with each surface's own colour.
FLAT_LIGHT = """
camera([0, 0, 8], fov: 2 * atan(0.5), orthographic: true)
render(tonemap: "none", samples: 1, occlusion: 0)
background(0)
ambient(1)
"""
BACKENDS = pytest.mark.parametrize("backend", ["cpu", "gl"])


def colors(sdfc, script, points, backend="cpu"):
    picture = sdfc.render(FLAT_LIGHT + script, "--backend", backend, size="64x64")
    return to_linear(np.array([picture[int(32 - 8 * y), int(32 + 8 * x)] for x, y in points]))


@pytest.fixture(autouse=True)
def label(sdfc):
    """Twice as wide as high: red and green above, half-clear blue and nothing below."""
    quarters = [[[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 255, 128], [255, 0, 255, 0]]]
    pixels = np.uint8(quarters).repeat(8, axis=0).repeat(16, axis=1)
    Image.fromarray(pixels).save(sdfc.folder / "label.png")


@BACKENDS
def test_a_decal_lies_over_the_material_beneath(sdfc, backend):
    script = 'box([7, 7, 1]).matte(0.5).decal("label.png", 4, at: [1, 0, 0], specular: 0)'
    seen = colors(
        sdfc, script, [(0, 0.5), (2, 0.5), (0, -0.5), (2, -0.5), (0, 1.5), (-2, 0.5)], backend
    )
    expected = [[1, 0, 0], [0, 1, 0], [0.25, 0.25, 0.75], *[[0.5] * 3] * 3]
    assert np.allclose(seen, expected, atol=0.02)


@pytest.mark.parametrize(
    "script, expected",
    [
        ('wall.decal("label.png", 4, angle: 90deg, specular: 0)', [0, 1, 0]),
        ('wall.decal("label.png", 4, from: [0, 0, -1], specular: 0)', [0.5] * 3),
        ('wall.decal("label.png", 4, depth: 0.2, specular: 0)', [0.5] * 3),
        ('wall.decal("label.png", 4, from: [0, 1, 0], specular: 0).rotate(x: 90deg)', [1, 0, 0]),
        ('union(wall, sphere(0.1).translate(x: 3)).decal("label.png", 4, specular: 0)', [1, 0, 0]),
        ('wall.decal("label.png", 4).matte([0, 0, 1])', [0, 0, 1]),
        (
            "wall.material(color: 1, opacity: 0.5).material(color: [1, 0, 0], opacity: 0.5)",
            [0.875, 0.375, 0.375],
        ),
    ],
)
def test_a_decal_is_placed_and_layered(sdfc, script, expected):
    seen = colors(sdfc, f"let wall = box(7).matte(0.5)\n{script}", [(-0.6, 0.6)])
    assert np.allclose(seen, [expected], atol=0.02)


def test_glass_stays_clear_around_a_decal(sdfc):
    scene = "box([9, 9, 0.1]).translate(z: -3).matte(p => checker(p.xy))\nbox([7, 7, 1]).glass()"
    plain, marked = (
        sdfc.render(FLAT_LIGHT + scene + more, size="64x64")
        for more in ("", '.decal("label.png", 4, specular: 0)')
    )
    assert np.abs(marked[28, 24] - [255, 0, 0]).max() < 8
    marked[23:41, 15:33], marked[23:33, 32:49] = plain[23:41, 15:33], plain[23:33, 32:49]
    assert share_off(plain, marked) == 0


def test_a_decal_stays_out_of_the_glass(sdfc):
    """From behind, the rays within the glass head the way that the label faces."""
    scene = """camera([0, 0, -8], fov: 2 * atan(0.5), orthographic: true)
        background(1)
        render(tonemap: "none", samples: 1)
        box([7, 7, 1]).glass()"""
    label = '.decal("label.png", 4, at: [0, 0, -0.5], depth: 0.4)'
    plain, marked = (sdfc.render(scene + more, size="64x64") for more in ("", label))
    assert share_off(plain, marked) == 0


@BACKENDS
def test_a_formula_hands_its_values_to_the_material(sdfc, backend):
    script = """
        fn ball(id) = field(p => record(distance: length(p) - 0.9, id: id, side: step(0, p.xy)))
        union(
          ball(0.25).rotate(z: 180deg).translate([-2, 2, 0]),
          repeat(cell => ball(0.5 + cell.x / 2), [2, 0, 0], count: [2, 1, 1]).translate(y: -2),
        ).matte((p, normal, hit) => vec3(hit.id, hit.side))"""
    seen = colors(sdfc, script, [(-1.6, 1.6), (-1.4, -1.6), (1.4, -1.6)], backend)
    assert np.allclose(seen, [[0.25, 0, 1], [0.5, 0, 1], [1, 1, 1]], atol=0.02)


@BACKENDS
@pytest.mark.parametrize(
    "script, view",
    [
        ("sphere(2).matte(seen)", [0, 0, 1]),
        ("sphere(2).matte(seen).rotate(y: 90deg)", [-1, 0, 0]),
        ("sphere(2).matte(seen).rotate(x: 90deg).scale([1, 2, 3])", [0, 1, 0]),
        ("union(sphere(2).matte(seen).rotate(x: 90deg), sphere(), blend: 0.1)", [0, 1, 0]),
        ("[sphere(2), box().translate(x: 3)].matte(seen).rotate(y: 180deg)", [0, 0, -1]),
    ],
)
def test_a_material_sees_the_view_in_its_own_axes(sdfc, backend, script, view):
    script = "fn seen(p, normal, hit) = (1 + hit.view) / 2\n" + script
    seen = colors(sdfc, script, [(0, 0), (1.5, 0), (0, -1.5)], backend)
    assert np.allclose(seen, (1 + np.array(view)) / 2, atol=0.02)


@pytest.mark.parametrize(
    "script, message",
    [
        ("field(p => record(d: p.y))", "needs a field called `distance`"),
        ('field(p => record(distance: p.y, id: "a"))', "`id` of the formula must be a number"),
        ("sphere().matte((p, normal, hit) => hit.trap)", "has no field `trap`"),
        (
            "[for (a in [1, [1, 2]]) field(p => record(distance: p.y, a: a))].matte((p, n, h) => 1)",
            "`a` has two meanings",
        ),
    ],
)
def test_mistakes_are_named(sdfc, script, message):
    assert message in sdfc.error(script)
