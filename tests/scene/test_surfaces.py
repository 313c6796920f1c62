"""Pictures of hard shapes against a march in tiny steps, and the rules for materials on shapes.

Each shape is painted with its own coordinates, so a pixel tells where its ray stopped.
"""

import re

import numpy as np
import pytest
from numpy.linalg import norm
from support import load_picture, share_off, to_linear
from test_shapes import box, profile, sphere, unturned

WIDTH, HEIGHT = 144, 120
EYE = np.array([2.1, 2.9, 3.7])
REACH = 2  # Every shape lies in a ball of this radius, or is cut off there.
UNLIT = """
    camera(position: [2.1, 2.9, 3.7], fov: 36deg)
    render(samples: 1, tonemap: "none", occlusion: 0)
    ambient(1)
    background(0)
"""


def ray_directions():
    ahead = -EYE / norm(EYE)
    right = np.cross(ahead, [0, 1, 0])
    right /= norm(right)
    rows, columns = np.mgrid[:HEIGHT, :WIDTH].reshape(2, -1) + 0.5
    pitch = 2 * np.tan(np.radians(18)) / HEIGHT
    rays = ahead + np.outer(pitch * (columns - WIDTH / 2), right)
    rays += np.outer(pitch * (HEIGHT / 2 - rows), np.cross(right, ahead))
    return rays / norm(rays, axis=1, keepdims=True)


def march(formula, stride=0.006):
    """Where each ray first finds the formula negative, or NaN."""
    rays = ray_directions()
    hits = np.full(rays.shape, np.nan)
    going = np.arange(len(rays))
    for t in np.arange(norm(EYE) - REACH, norm(EYE) + REACH, stride):
        points = EYE + t * rays[going]
        near = np.flatnonzero((points**2).sum(axis=1) < REACH**2)
        inside = near[formula(points[near]) < -1e-9]
        hits[going[inside]] = points[inside]
        going = np.delete(going, inside)
    return hits


def share_wrong(picture, formula, expected):
    """Where a ray stops before the march did, the march is made again in far smaller steps."""
    color = to_linear(picture).reshape(-1, 3)
    found = np.where(color.max(axis=1, keepdims=True) > 0, (color - 0.5) * 5, np.nan)
    agree = (norm(found - expected, axis=1) < 0.06) | np.isnan(found + expected).all(axis=1) & (
        np.isnan(found[:, 0]) == np.isnan(expected[:, 0])
    )
    depth = norm(found - EYE, axis=1)
    rays = ray_directions()
    for i in np.flatnonzero(~agree & ~np.isnan(depth) & ~(depth > norm(expected - EYE, axis=1))):
        around = EYE + np.outer(depth[i] + np.linspace(-0.03, 0.03, 3000), rays[i])
        agree[i] = formula(around).min() < -1e-9
    return (~agree).sum() / (~np.isnan(expected[:, 0])).sum()


def ripples(p, frequency):
    return np.sin(frequency * p).prod(axis=1)


def city(p):
    cell = np.floor(p[:, [0, 2]] * 3)
    height = 0.6 * np.sin(5 * cell[:, 0] + 7 * cell[:, 1])
    return np.maximum(p[:, 1] - height, box(p, 2))


def towers(p):
    cell = np.clip(np.round(p[:, [0, 2]] / 0.12 + 9.5), 0, 19)
    local = p - (cell - 9.5) @ [[0.12, 0, 0], [0, 0, 0.12]]
    height = 0.1 + 2 * np.sin(cell @ [5, 7]) ** 20
    return np.max(np.abs(local) - np.c_[0.05 + 0 * height, height / 2, 0.05 + 0 * height], axis=1)


def heart(p):
    x, y, z = p.T
    return (x**2 + 2.25 * z**2 + y**2 - 1) ** 3 - x**2 * y**3 - 0.1125 * z**2 * y**3


def tangle(p):
    return ((2.2 * p) ** 4 - 5 * (2.2 * p) ** 2).sum(axis=1) + 11.8


def ring(p):
    return sphere(profile(p) - [1, 0], 0.3)


HARD_SHAPES = {
    "twisted plate": (
        "box([2, 2, 0.05]).twist(4)",
        lambda p: box(unturned(p, [0, 1, 0], 4 * p[:, 1]), [2, 2, 0.05]),
    ),
    "displacement": (
        "sphere(1).displace(p => 0.35 * sin(11 * p.x) * sin(11 * p.y) * sin(11 * p.z))",
        lambda p: sphere(p) - 0.35 * ripples(p, 11),
    ),
    "warp": (
        "torus(1, 0.3).warp(p => p + 0.25 * sin(8 * p.zxy))",
        lambda p: ring(p + 0.25 * np.sin(8 * p[:, [2, 0, 1]])),
    ),
    "squash": ("torus(1, 0.3).scale([1.2, 1.2, 0.08])", lambda p: ring(p / [1.2, 1.2, 0.08])),
    "tanglecube": (
        "field(p => dot((2.2 * p)^4 - 5 * (2.2 * p)^2, [1, 1, 1]) + 11.8)",
        tangle,
    ),
    "heart": (
        "field(p => (p.x^2 + 2.25 * p.z^2 + p.y^2 - 1)^3 - (p.x^2 + 0.1125 * p.z^2) * p.y^3)",
        heart,
    ),
    "beginner's cube": (
        "field(p => length(p) * (1 - 0.9 / max(abs(p.x), max(abs(p.y), abs(p.z)))))",
        lambda p: box(p, 1.8),
    ),
    "metaballs": (
        "field(p => 3 - 1 / dot(p - 0.45, p - 0.45) - 0.5 / dot(p + 0.45, p + 0.45))",
        lambda p: 3 - 1 / ((p - 0.45) ** 2).sum(axis=1) - 0.5 / ((p + 0.45) ** 2).sum(axis=1),
    ),
    "cut by metaballs": (
        "difference(box(2), field(p => 2 - 1 / dot(p - 0.9, p - 0.9) - 0.3 / dot(p - 0.5, p - 0.5)))",
        lambda p: np.maximum(
            box(p, 2), 1 / ((p - 0.9) ** 2).sum(axis=1) + 0.3 / ((p - 0.5) ** 2).sum(axis=1) - 2
        ),
    ),
    "jumps": (
        "field(p => p.y - 0.6 * sin(dot(floor(p.xz * 3), [5, 7])), bounds: [vec3(-1), vec3(1)])",
        city,
    ),
    "steep thin shell": (
        "intersection(field(p => abs(dot(sin(5 * p), cos(5 * p.yzx))) - 0.12), sphere(1.3))",
        lambda p: np.maximum(
            np.abs((np.sin(5 * p) * np.cos(5 * p[:, [1, 2, 0]])).sum(axis=1)) - 0.12, sphere(p, 1.3)
        ),
    ),
    "live formula": (
        "param rate = 9 in [1, 12]\n"
        "field(p => length(p) - 1 - 0.3 * sin(rate * p.x + time) * sin(rate * p.y))",
        lambda p: sphere(p) - 0.3 * ripples(p[:, :2], 9),
    ),
    "spike": (
        "sphere(0.8).displace(p => 0.8 * exp(-200 * dot(p.xz - 0.2, p.xz - 0.2)))",
        lambda p: sphere(p, 0.8) - 0.8 * np.exp(-200 * ((p[:, [0, 2]] - 0.2) ** 2).sum(axis=1)),
    ),
    "ribs": (
        "box(1.6).displace(p => 0.2 * clamp(20 * sin(9 * p.y) - 18, 0, 1))",
        lambda p: box(p, 1.6) - 0.2 * np.clip(20 * np.sin(9 * p[:, 1]) - 18, 0, 1),
    ),
    "flat and steep terms": (
        "field(p => min(0.05 * (length(p - 0.5) - 0.5), 20 * box([1, 0.02, 1]).distance(p + 0.4)))",
        lambda p: np.minimum(sphere(p - 0.5, 0.5), box(p + 0.4, [1, 0.02, 1])),
    ),
    "small steep term in a blend": (
        "field(p => smooth_min(length(p) - 1, 30 * (length(p - 0.9) - 0.08), 1e-4))",
        lambda p: np.minimum(sphere(p), sphere(p - 0.9, 0.08)),
    ),
    "voxels": (
        "field(p => length(floor(p * 3) + 0.5) / 3 - 1.2)",
        lambda p: sphere((np.floor(p * 3) + 0.5) / 3, 1.2),
    ),
    "comparison": (
        "field(p => p.x < 0.1 ? length(p) - 1.2 : box([2.6, 0.6, 0.6]).distance(p))",
        lambda p: np.where(p[:, 0] < 0.1, sphere(p, 1.2), box(p, [2.6, 0.6, 0.6])),
    ),
    "offset of a cut": (
        "difference(box(1.6), cylinder(0.6, 3)).offset(0.3)",
        lambda p: np.maximum(box(p, 1.6), -box(profile(p), [1.2, 3])) - 0.3,
    ),
    "flush cuts": (
        "difference(box(2), cylinder(0.6, 1).translate(y: 0.5), box(1).translate([0.5, -0.5, 0.5]))",
        lambda p: np.max(
            [box(p, 2), -box(profile(p) - [0, 1], [1.2, 2]), -box(p - [1, -1, 1], 2)], axis=0
        ),
    ),
    "flush cone and dome": (
        "difference(box(2), cone(0, 1, top: 0.7).translate(y: 0.5), dome(0.6).rotate(x: -90deg)"
        ".translate(z: 1))",
        lambda p: np.max(
            [box(p, 2), 0.7 * p[:, 1] - profile(p)[:, 0], -sphere(p - [0, 0, 1], 0.6)], axis=0
        ),
    ),
    "cut of the same radius": (
        "difference(cylinder(1, 2), cylinder(1, 1).translate(y: 0.5))",
        lambda p: box(profile(p) + [0, 0.5], [2, 1]),
    ),
    "flush cut in a formula": (
        "field(p => max(box(2).distance(p), -box([1, 2, 1]).distance(p)))",
        lambda p: np.maximum(box(p, 2), -box(p, [1, 9, 1])),
    ),
    "counterbore": (
        "difference(box(2), union(cylinder(0.8, 0.2).translate(y: 0.1), cylinder(0.6, 1)"
        ".translate(y: -0.5)).translate(y: 0.8))",
        lambda p: np.max(
            [
                box(p, 2),
                -box(profile(p) - [0, 1], [1.6, 0.4]),
                -box(profile(p) - [0, 1], [1.2, 2.4]),
            ],
            axis=0,
        ),
    ),
    "cut from a step": (
        "difference(box(2), box(2).translate([1, 1, 1]), box(0.6).translate([0.5, -0.3, 0.5]))",
        lambda p: np.max([box(p, 2), -box(p - 1, 2), -box(p - [0.5, 0, 0.5], [0.6, 1.2, 0.6])], 0),
    ),
    "revolved cutter": (
        "difference(box(2), rect([0.8, 2]).translate([0.4, 0.5]).revolve())",
        lambda p: np.maximum(box(p, 2), -box(profile(p) - [0, 0.5], [1.6, 2])),
    ),
    "unlike copies": (
        "repeat(c => box([0.1, 0.1 + 2 * sin(5 * c.x + 7 * c.z)^20, 0.1]), [0.12, 0, 0.12],"
        " count: 20)",
        towers,
    ),
    "overhanging copies": (
        "intersection(torus(0.4, 0.06).translate(x: 0.2).repeat([0.6, 0, 0.7]), sphere(1.5))",
        lambda p: np.maximum(
            np.min(
                [
                    sphere(profile(np.c_[x, p[:, 1], z]) - [0.4, 0], 0.06)
                    for x in (p[:, 0] - 0.2) % 0.6 - np.c_[[0, 0.6]]
                    for z in p[:, 2] % 0.7 - np.c_[[0, 0.7]]
                ],
                axis=0,
            ),
            sphere(p, 1.5),
        ),
    ),
}


@pytest.mark.parametrize("name", HARD_SHAPES)
def test_no_holes_and_no_false_surfaces(sdfc, name):
    script, formula = HARD_SHAPES[name]
    expected = march(formula)
    for backend in "cpu", "gl":
        picture = sdfc.render(
            f"{UNLIT}{script}.matte(p => 0.5 + p / 5)",
            "--backend",
            backend,
            size=f"{WIDTH}x{HEIGHT}",
        )
        assert share_wrong(picture, formula, expected) <= 0.003, backend


def test_endless_polynomial_looks_like_a_piece_of_it(sdfc):
    formula = "p => dot(p.xz^4, [9, 9]) - 0.1 * p.y^4 - 0.2"
    whole, piece = (
        sdfc.render(f"{UNLIT}field({formula}{cut}).matte(p => 0.5 + p / 5)")
        for cut in ("", ", bounds: [vec3(-12), vec3(12)]")
    )
    assert 0.1 < (whole.max(axis=2) > 0).mean() < 0.9
    assert share_off(whole, piece) < 0.003


def test_pole_is_no_surface(sdfc):
    script = "field(p => abs(p.y - 0.2 * tan(3 * p.x)) - 0.05, bounds: [vec3(-1), vec3(1)])"
    picture = sdfc.render(f"{UNLIT}{script}.matte(p => abs(cos(3 * p.x)) < 0.1 ? 1 : 0.01)")
    assert 0 < picture.max() < 100


def longest_kernel(sdfc, script):
    tape = sdfc(sdfc.path_of(script), "--dump", "tape").stdout
    return max(map(int, re.findall(r"^kernel \d+: (\d+) steps", tape, re.M)))


@pytest.mark.parametrize(
    "formula",
    [
        "max(abs(dot(sin(p * 9), cos(p.yzx * 9))) / 15.7 - 0.002, length(p) - 1)",
        "box([2, 1, 0.01]).distance(abs(p) - 0.5)",
    ],
)
def test_a_distance_pays_nothing_for_safety(sdfc, formula):
    measured = longest_kernel(sdfc, f"field(p => {formula})")
    assert measured == longest_kernel(sdfc, f"field(p => {formula}, lipschitz: 1)")


def test_sponge_pays_nothing_for_safety(sdfc):
    sponge = """field(p => {
        var d = box(2).distance(p)
        for (cells in [1, 3, 9, 27]) {
            let r = abs(1 - 3 * abs(mod(p * cells, 2) - 1))
            d = max(d, (min(max(r, r.yzx)) - 1) / (3 * cells))
        }
        d
    }%s)"""
    assert longest_kernel(sdfc, sponge % "") == longest_kernel(sdfc, sponge % ", lipschitz: 1")


def test_steep_term_costs_no_gradient(sdfc):
    formula = "max(abs(dot(sin(p * 9), cos(p.yzx * 9))) - 0.1, length(p) - 1)"
    measured = longest_kernel(sdfc, f"field(p => {formula})")
    assert measured < 1.5 * longest_kernel(sdfc, f"field(p => {formula}, lipschitz: 1)")


def test_hundreds_of_unlike_terms_cost_no_gradient_and_few_slots(sdfc):
    bar = "max(abs(p.x - {0} / 200) * (1 + {0}) - 0.001, length(p.yz) - {0} / 300)"
    lines = "".join(f"d = min(d, max({bar.format(i)}, -0.5))\n" for i in range(200))
    terms = "field(p => { var d = 1\n" + lines + "d }, bounds: [vec3(-1), vec3(1)]%s)"
    assert longest_kernel(sdfc, terms % "") < 1.5 * longest_kernel(sdfc, terms % ", lipschitz: 200")
    tapes = sdfc("-", "--dump", "tape", input=terms % "").stdout
    assert int(re.search(r"kernel 0: \d+ steps, (\d+) slots", tapes)[1]) < 50


def test_flush_cut_casts_the_soft_shadow_of_an_open_one(sdfc):
    scene = """
        camera(position: [0, 1, 5]); sun(from: [0, 1, 0], softness: 4deg); plane(offset: -1)
        difference(box([3, 0.2, 3]), cylinder(1, {})).translate(y: 0.5)
    """
    assert share_off(sdfc.render(scene.format(0.2)), sdfc.render(scene.format(9))) < 0.003


def test_searched_box_follows_time(sdfc):
    moving = UNLIT + "field(p => length(p - [time - 3, 0, 0]) - 1)"
    still = sdfc.render(UNLIT + "sphere(1)")
    sdfc(sdfc.path_of(moving), "--size", "160x90", "--frames", "0-3", "--fps", 1, "-o", "f%d.png")
    assert share_off(load_picture(sdfc.folder / "f3.png"), still) < 0.003


RED, GREEN, BLUE = np.eye(3)


def color_at_middle(sdfc, shape):
    view = UNLIT.replace("[2.1, 2.9, 3.7]", "[0, 0, 5]")
    names = "let red = [1, 0, 0]; let green = [0, 1, 0]; let blue = [0, 0, 1]\n"
    return to_linear(sdfc.render(view + names + shape, size="9x9")[4, 4])


@pytest.mark.parametrize(
    "shape, expected",
    [
        ("sphere().matte(red).translate(x: 0.1).matte(blue)", BLUE),
        ("union(sphere().matte(red), box().matte(green), blend: 0.1).matte(blue)", BLUE),
        ("sphere().matte(red).translate(x: 0.1).emissive(blue / 2)", RED + BLUE / 2),
        ("union(sphere().matte(red), box(), blend: 0.1).emissive(blue / 2)", RED + BLUE / 2),
        ("sphere().emissive(blue).translate(x: 0.1).matte(red)", RED),
        ("difference(box(2).matte(red), sphere().translate(z: 1))", RED),
        ("difference(box(2).matte(red), sphere().translate(z: 1).matte(green))", GREEN),
        ("intersection(box(2), sphere(1.2).matte(green))", GREEN),
        ("union(sphere(), box().translate(x: 2).matte(blue), blend: 0.1)", BLUE),
        (
            "union(sphere().translate(x: -0.5).matte(red), sphere().translate(x: 0.5).matte(blue),"
            " blend: 0.3)",
            (RED + BLUE) / 2,
        ),
        (
            "box(2).matte(p => abs(p) / 4).rotate(y: 90deg).translate(y: 0.6).scale(3)",
            [0.25, 0.15, 0],
        ),
        ("box(2).rotate(y: 90deg).translate(y: 0.6).matte(p => abs(p) / 4)", BLUE / 4),
        ("box(2).matte((p, n) => max(-n, 0)).rotate(y: 90deg).shell(0.1)", RED),
        ("repeat(cell => sphere().matte(cell / 4), [3, 0, 0]).translate(x: -6)", RED / 2),
        ("circle().matte(green).extrude()", GREEN),
        ("union(rect(3).matte(red), circle().matte(green), rect().matte(blue)).extrude()", BLUE),
    ],
)
def test_material_rules(sdfc, shape, expected):
    np.testing.assert_allclose(color_at_middle(sdfc, shape), expected, atol=0.012)


@pytest.mark.parametrize("backend", ["cpu", "gl"])
@pytest.mark.parametrize("cut", ["", ".difference(circle(0.01).translate(y: 1))"])
@pytest.mark.parametrize("count", [3, 200])
def test_later_flat_shapes_lie_on_top(sdfc, backend, cut, count):
    discs = f"""
        render(samples: 1, tonemap: "none", occlusion: 0); ambient(1); background(0)
        union {{
            rect(9).matte([1, 0, 0])
            for (i in range({count})) {{ circle(3 + hash(i)).matte([0, 0, hash(i + 0.5)]) }}
            circle(2).matte([0, 1, 0])
        }}{cut}
    """
    picture = sdfc.render(discs, "--backend", backend, size="60x60")
    assert (picture[26:35, 24:37] == [0, 255, 0]).all()
    assert (picture[30, 13:17, :2] == 0).all()
