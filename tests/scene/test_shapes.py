"""The core shapes and operators, probed against their closed forms and their stated rules."""

import re

import numpy as np
import pytest
from numpy.linalg import norm

POINTS = np.random.default_rng(1).uniform(-2.5, 2.5, (400, 3))


def sphere(p, radius=1.0):
    return norm(p, axis=1) - radius


def box(p, size):
    past = np.abs(p) - np.divide(size, 2)
    return norm(np.maximum(past, 0), axis=1) + np.minimum(past.max(axis=1), 0)


def segment(p, a, b):
    a, along = np.array(a), np.subtract(b, a)
    share = np.clip((p - a) @ along / max(along @ along, 1e-300), 0, 1)
    return norm(p - a - np.outer(share, along), axis=1)


def polygon(p, corners):
    """The sign comes from the angle that the outline sweeps, not from counting crossings."""
    edges = list(zip(corners, np.roll(corners, -1, axis=0)))
    z = p[:, 0] + 1j * p[:, 1]
    swept = sum(np.angle((complex(*b) - z) / (complex(*a) - z)) for a, b in edges)
    nearest = np.min([segment(p[:, :2], a, b) for a, b in edges], axis=0)
    return np.where(np.round(swept / (2 * np.pi)) % 2 == 1, -nearest, nearest)


def star(p, radius, inner, points):
    angles = np.arange(2 * points) * np.pi / points
    radii = np.tile([radius, radius * inner], points)
    return polygon(p, np.c_[radii * np.sin(angles), radii * np.cos(angles)])


def profile(p):
    return np.c_[norm(p[:, [0, 2]], axis=1), p[:, 1]]


def unturned(p, axis, angle):
    axis = np.divide(axis, norm(axis))
    along = np.outer(p @ axis, axis)
    angle = np.reshape(angle, (-1, 1))
    return along + (p - along) * np.cos(angle) - np.cross(axis, p) * np.sin(angle)


def extruded(flat, p, depth):
    return box(np.c_[flat + 100, np.abs(p[:, 2])], [200, depth])


def blend(a, b, k):
    return np.minimum(a, b) - np.maximum(k - np.abs(a - b), 0) ** 2 / (4 * k)


def grid(shape, p, spacing, *cells):
    places = np.stack(np.meshgrid(*cells), axis=-1).reshape(-1, 3)
    return np.min([shape(p - place * spacing, place) for place in places], axis=0)


A, B, C = "sphere(1)", "box([2, 1, 1]).translate(x: 0.7)", "sphere(0.6).translate(y: 1)"
NOTCHED = [[-1, -1], [1, -1], [1, 1], [0, 0], [-1, 1]]
WIDE = range(-9, 10)


def b(p):
    return box(p - [0.7, 0, 0], [2, 1, 1])


def c(p):
    return sphere(p - [0, 1, 0], 0.6)


CLOSED_FORMS = {
    "sphere(1.3)": lambda p: sphere(p, 1.3),
    "plane()": lambda p: p[:, 1],
    "plane([1, 2, -2], 0.5)": lambda p: p @ [1, 2, -2] / 3 - 0.5,
    "plane([0, -3, 0], 1).scale(2)": lambda p: -p[:, 1] - 2,
    "box()": lambda p: box(p, 1),
    "box([3, 1, 2], round: 0.3)": lambda p: box(p, [2.4, 0.4, 1.4]) - 0.3,
    "cylinder(1.2, 3)": lambda p: box(profile(p), [2.4, 3]),
    "cylinder(1, 2, round: 0.2)": lambda p: box(profile(p), 1.6) - 0.2,
    "cylinder(0.5, 3, axis: [2, 0, 0])": lambda p: box(profile(p[:, [1, 0, 2]]), [1, 3]),
    "torus(1.5, 0.4)": lambda p: sphere(profile(p) - [1.5, 0], 0.4),
    "cone(1.5, 3)": lambda p: polygon(profile(p), [[-1.5, -1.5], [1.5, -1.5], [0, 1.5]]),
    "cone(0.5, 2, top: 2)": lambda p: polygon(profile(p), [[-0.5, -1], [0.5, -1], [2, 1], [-2, 1]]),
    "capsule([-1, 0, 1], [1, 2, 0], 0.4)": lambda p: segment(p, [-1, 0, 1], [1, 2, 0]) - 0.4,
    "capsule([0, 1, 0], [0, -1, 0], 0.4)": lambda p: segment(p, [0, 1, 0], [0, -1, 0]) - 0.4,
    "capsule([1, 0, 0], [1, 0, 0], 0.4)": lambda p: sphere(p - [1, 0, 0], 0.4),
    "circle(1.5)": lambda p: sphere(p[:, :2], 1.5),
    "rect([3, 1])": lambda p: box(p[:, :2], [3, 1]),
    "rect(3, round: 0.5).rotate(30deg)": lambda p: box(unturned(p, [0, 0, 1], np.pi / 6)[:, :2], 2)
    - 0.5,
    f"polygon({NOTCHED})": lambda p: polygon(p, NOTCHED),
    f"polygon({NOTCHED[::-1] + NOTCHED[:1] + NOTCHED[-1:]})": lambda p: polygon(p, NOTCHED),
    "star(2)": lambda p: star(p, 2, 0.45, 5),
    "star(2, 0.9, 3)": lambda p: star(p, 2, 0.9, 3),
    "star(1, 2, 7)": lambda p: star(p, 1, 2, 7),
    "star(2).extrude(1.5)": lambda p: extruded(star(p, 2, 0.45, 5), p, 1.5),
    "rect(3).extrude(2, round: 0.25)": lambda p: extruded(box(p[:, :2], 3) + 0.25, p, 1.5) - 0.25,
    "rect([1, 2]).revolve(1.5)": lambda p: box(profile(p) - [1.5, 0], [1, 2]),
    "field(p => 3 * dot(p, p) - 2)": lambda p: 3 * (p**2).sum(axis=1) - 2,
    "field(p => p.y, bounds: [[-1, -1, -1], [1, 1, 1]])": lambda p: np.maximum(p[:, 1], box(p, 2)),
    "field2(p => p.x * p.y - 1)": lambda p: p[:, 0] * p[:, 1] - 1,
    f"union({A}, {B})": lambda p: np.minimum(sphere(p), b(p)),
    f"intersection({A}, {B})": lambda p: np.maximum(sphere(p), b(p)),
    f"difference({A}, {B}, {C})": lambda p: np.max([sphere(p), -b(p), -c(p)], axis=0),
    f"difference({A}, [{B}, {C}])": lambda p: np.max([sphere(p), -b(p), -c(p)], axis=0),
    f"union([{A}, {B}], {C}, blend: 0.5)": lambda p: blend(blend(sphere(p), b(p), 0.5), c(p), 0.5),
    f"union({A}, union({B}, {C}), blend: 0.5)": lambda p: blend(
        sphere(p), np.minimum(b(p), c(p)), 0.5
    ),
    f"intersection({A}, {B}, blend: 0.4)": lambda p: -blend(-sphere(p), -b(p), 0.4),
    f"difference({A}, {B}, blend: 0.4)": lambda p: -blend(-sphere(p), b(p), 0.4),
    f"union({C}, difference({A}, {B})).shell(0.1)": lambda p: np.abs(
        np.minimum(c(p), np.maximum(sphere(p), -b(p)))
    )
    - 0.05,
    f"intersection(sun([1, 1, 1]), {A}, {B})": lambda p: np.maximum(sphere(p), b(p)),
    "difference(box(2), cylinder(0.5, 2))": lambda p: np.maximum(
        box(p, 2), -box(profile(p), [1, 2])
    ),
    f"{B}.translate([1, 2], z: 0.5)": lambda p: b(p - [1, 2, 0.5]),
    f"{B}.rotate(1, [1, 2, 3], z: 0.4, x: 0.2)": lambda p: b(
        unturned(unturned(unturned(p, [0, 0, 1], 0.4), [1, 0, 0], 0.2), [1, 2, 3], 1)
    ),
    f"{B}.scale(2).translate(y: 1).scale(-0.7)": lambda p: 1.4 * b((p / -0.7 - [0, 1, 0]) / 2),
    f"{B}.scale([2, -0.5, 1])": lambda p: 0.5 * b(p / [2, -0.5, 1]),
    f"union({B}, {C}).offset(0.3)": lambda p: np.minimum(b(p), c(p)) - 0.3,
    f"{B}.twist(0.8)": lambda p: b(unturned(p, [0, 1, 0], 0.8 * p[:, 1])),
    f"{A}.displace(p => 0.2 * sin(3 * p.x))": lambda p: sphere(p) - 0.2 * np.sin(3 * p[:, 0]),
    f"{B}.warp(p => p.zxy * 2)": lambda p: b(p[:, [2, 0, 1]] * 2),
    f"field(p => {B}.distance(p * 2) + 1)": lambda p: b(p * 2) + 1,
    "sphere(0.3).repeat([1, 0, 0.8])": lambda p: grid(
        lambda q, _: sphere(q, 0.3), p, [1, 0, 0.8], WIDE, [0], WIDE
    ),
    f"{B}.repeat([0, 1.5, 1.25], count: [1, 2, 3])": lambda p: grid(
        lambda q, _: b(q), p, [0, 1.5, 1.25], [0], [-0.5, 0.5], [-1, 0, 1]
    ),
    "sphere(0.2).repeat(0.5, count: [8, 2, 7])": lambda p: grid(
        lambda q, _: sphere(q, 0.2), p, 0.5, np.arange(8) - 3.5, [-0.5, 0.5], range(-3, 4)
    ),
    "torus(1, 0.1).translate(x: 2).repeat([0.7, 0, 0.9])": lambda p: grid(
        lambda q, _: sphere(profile(q - [2, 0, 0]) - [1, 0], 0.1), p, [0.7, 0, 0.9], WIDE, [0], WIDE
    ),
    "repeat(cell => sphere(0.6 + 0.5 * sin(2 * cell.x)), [1, 0, 0])": lambda p: grid(
        lambda q, cell: sphere(q, 0.6 + 0.5 * np.sin(2 * cell[0])), p, [1, 0, 0], WIDE, [0], [0]
    ),
    "repeat(cell => sphere(0.1 + 0.2 * cell.x), [1, 0, 0], count: 4)": lambda p: grid(
        lambda q, at: sphere(q, 0.4 + 0.2 * at[0]), p, [1, 0, 0], np.arange(4) - 1.5, [0], [0]
    ),
}


@pytest.mark.parametrize("script", CLOSED_FORMS)
def test_distance_is_the_closed_form(sdfc, script):
    expected = CLOSED_FORMS[script](POINTS)
    np.testing.assert_allclose(sdfc.probe(script, POINTS), expected, atol=2e-5, rtol=2e-5)


@pytest.mark.parametrize("time", [0, 0.9, 4])
def test_any_number_may_be_live(sdfc, time):
    script = """
        param size = 1 in [0.5, 3]
        let pulse = size + 0.2 * sin(time)
        if (time > 2) { sphere(pulse) } else { box(pulse, round: 0.1 * size) }
        union(blend: 0.2 + time / 10) {
          box([2, 1, 1]).translate(x: 0.7).rotate(y: time).scale(pulse)
          sphere(0.6).translate(y: 1)
        }
    """
    pulse = 1.5 + 0.2 * np.sin(time)
    first = sphere(POINTS, pulse) if time > 2 else box(POINTS, pulse - 0.3) - 0.15
    turned = pulse * b(unturned(POINTS / pulse, [0, 1, 0], time))
    expected = np.minimum(first, blend(turned, c(POINTS), 0.2 + time / 10))
    found = sdfc.probe(script, POINTS, "--time", time, "-D", "size=1.5")
    np.testing.assert_allclose(found, expected, atol=2e-5)


def boxes_of(sdfc, script, *arguments):
    """The box of each part, in its own coordinates."""
    dump = sdfc(sdfc.path_of(script), "--dump", "scene", *arguments).stdout.replace("~", "")
    pairs = re.findall(r"low (.*)\n +high (.*)", dump)
    return np.array([[side.split() for side in pair] for pair in pairs], dtype=float)


def cube(half):
    return [np.broadcast_to(np.negative(half), 3), np.broadcast_to(half, 3)]


@pytest.mark.parametrize(
    "script, true_box, slack",
    [
        ("box([2, 4, 6]).rotate(y: 30deg).translate(x: 5)", cube([1, 2, 3]), 0.01),
        ("field(p => length(p) - 0.001)", cube(0.001), 0.02),
        ("field(p => length(p) - 5000)", cube(5000), 0.02),
        ("field(p => length(p - [100, 0, 0]) - 1)", [[99, -1, -1], [101, 1, 1]], 0.02),
        ("field(p => dot(p^4, [1, 1, 1]) - 5 * dot(p, p) + 11.8)", cube(2.2663), 0.25),
        (
            "field(p => max(abs(dot(sin(p * 9), cos(p.yzx * 9))) - 0.3, length(p) - 1))",
            cube(1),
            0.02,
        ),
        ("field(p => box(2).rotate(y: time).distance(p))", cube([2**0.5, 1, 2**0.5]), 0.3),
        ("sphere(1).displace(p => 0.2 * cos(20 * p.y))", cube([1.2, 1.15, 1.2]), 0.05),
        ("union(sphere(), sphere(), blend: 1)", cube(1.25), 0.01),
        (
            "union(blend: 0.3) { for (x in range(-10, 11)) { sphere(0.2).translate(x: x) } }",
            cube([10.2, 0.2, 0.2]),
            0.02,
        ),
        (
            "intersection { for (n in [-1, 1]) { plane([n, 0, 0], 1); plane([0, n, 0], 2);"
            " plane([0, 0, n], 3) } }",
            cube([1, 2, 3]),
            0.02,
        ),
    ],
)
def test_box_is_tight_and_holds_the_shape(sdfc, script, true_box, slack):
    (found,) = boxes_of(sdfc, script)
    room = (found - true_box) * [[-1], [1]]
    assert room.min() > 0
    assert room.max() < slack * np.ptp(true_box, axis=0).max()


def test_endless_formula_keeps_the_sides_that_it_has(sdfc):
    (found,) = boxes_of(sdfc, "field(p => p.y - sin(p.x) * sin(p.z))")
    assert 1 < found[1, 1] < 1.1
    assert np.delete(np.abs(found).ravel(), 4).min() > 1e14


def test_ten_thousand_shapes_share_their_kernels(sdfc):
    script = "for (i in range(10000)) { box(1 + i / 1e4).rotate(y: i / 1e4).translate(x: 3 * i) }"
    dump = sdfc(sdfc.path_of(script), "--dump", "scene").stdout
    assert re.findall(r"kernel \d+: (\d+) instances", dump) == ["10000", "10000"]


@pytest.mark.parametrize(
    "statement, message",
    [
        ("sphere(-1)", "`radius` cannot be negative"),
        ("box([1, 2])", "one number or three"),
        ("box(1, round: 0.6)", "more than half"),
        ("cylinder(axis: [0, 0, 0])", "no direction"),
        ("plane([0, 0, 0])", "no direction"),
        ("polygon([[0, 0], [1, 1]])", "three points"),
        ("polygon([1, 2, 3])", "two numbers"),
        ("star(points: 2.5)", "whole number"),
        ("union(circle(), sphere())", "extrude"),
        ("circle().translate(z: 1)", "extrude"),
        ("circle().rotate(x: 1)", "extrude"),
        ("circle().twist(1)", "extrude"),
        ("sphere().extrude()", "flat"),
        ("sphere().translate(1, 2, 3)", "[1, 2, 3]"),
        ("sphere().translate(1)", "brackets"),
        ("sphere().rotate(1)", "without an axis"),
        ("sphere().rotate([1, 2, 3])", "`angle`"),
        ("sphere().scale(0)", "by 0"),
        ("sphere().scale([1, 2])", "by three"),
        ("sphere().move([[2, 0], [0, 1]])", "unit length"),
        ("sphere().transform([[1, 1], [2, 2]])", "to nothing"),
        ("union(sphere(), box(), blend: -1)", "negative"),
        ("difference([sphere(), box()])", "a list stands for one shape"),
        ("intersection([sphere(), box()])", "a list stands for one shape"),
        ("field(p => p)", "must give a number"),
        ("field(p => p.y, bounds: [[1, 1, 1], [0, 0, 0]])", "low corner first"),
        ("field(p => p.y, lipschitz: 0)", "above 0"),
        ("sphere().warp(p => p.x)", "three numbers"),
        ("sphere().repeat(-1)", "negative"),
        ("sphere().repeat(3, count: 2.5)", "whole numbers"),
        ("torus().rotate(x: 1).repeat(0.05)", "overlap"),
    ],
)
def test_bad_argument_is_an_error_at_the_users_line(sdfc, statement, message):
    report = sdfc.error("\n" + statement)
    assert report.startswith("scene.sdf:2:")
    assert message in report


def test_angle_that_looks_like_degrees_draws_one_warning(sdfc):
    report = sdfc.check("box().rotate(y: 45)")
    assert report.count("warning") == 1
    assert "45deg" in report
    assert sdfc.check("box().rotate(y: 6, x: 720deg)") == ""


def grown(step, count):
    return f"var s = sphere(0.4)\nfor (i in range({count})) {{ s = {step} }}\ns"


def test_shape_that_doubles_is_refused_past_the_limit(sdfc):
    assert "made of more than" in sdfc.error(grown("union(s, s.translate(x: i))", 80))
    assert sdfc.check(grown("union(s, s.translate(x: i))", 12)) == ""


def test_one_formula_is_refused_past_the_limit(sdfc):
    doubled = grown("union(s, s.translate(x: i))", 17)
    assert "at once" in sdfc.error(doubled + ".shell(0.1)")
    assert sdfc.check(doubled) == ""


def test_nested_repeats_stay_small(sdfc):
    nested = grown("s.repeat(3^i, count: 3)", 12)
    assert sdfc.probe(nested, [[100, 20, 3.5]]) == pytest.approx(0.1, abs=1e-3)


def test_nesting_is_refused_past_the_limit(sdfc):
    assert "nested more than" in sdfc.error(grown("s.offset(0.001)", 1000))
    assert sdfc.probe(grown("s.offset(0.001)", 999), [[2, 0, 0]]) == pytest.approx(0.601, abs=1e-3)


@pytest.mark.parametrize(
    "step, expected",
    [
        ("union(s, sphere(0.4).translate(x: i))", 0.6),
        ("union(sphere(0.4).translate(x: i), s)", 0.6),
        ("union(s, sphere(0.4).translate(x: i + 1), blend: 0.01)", 0.6),
        ("difference(s, sphere(0.1).translate(x: i + 9))", np.sqrt(26) - 0.4),
        ("s.translate(x: 0.001)", 0.6),
    ],
)
def test_long_chain_is_not_nesting(sdfc, step, expected):
    assert sdfc.probe(grown(step, 5000), [[5, 1, 0]]) == pytest.approx(expected, abs=1e-3)
