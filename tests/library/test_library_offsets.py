"""True offsets, fillets, hulls and lofts, against closed forms and against brute force."""

import numpy as np
import pytest
from numpy import cos, pi, sin
from numpy.linalg import norm

from library_cases import bounds_of, in_hull
from meshes import mesh_of
from support import share_off

RANDOM = np.random.default_rng(17)
POINTS = RANDOM.uniform(-3, 3, (3000, 3))


def to_box(half, points=POINTS):
    past = abs(points[:, : len(half)]) - half
    return norm(past.clip(0), axis=1) + past.max(axis=1).clip(max=0)


def is_measured(sdfc, script):
    shader = sdfc(sdfc.path_of(script), "-o", "-", "--format", "glsl", "--emit", "distance").stdout
    return "measured shape" in shader


def check_sign(sdfc, shape, expected, points=POINTS, margin=0.01):
    assert 30 < (expected < 0).sum() < len(points) - 30
    assert ((sdfc.probe(shape, points) < 0) == (expected < 0))[abs(expected) > margin].all()


# Each is a box of 4 by 2 by 3 whose formula is wrong inside or outside.
DISGUISED = [
    "box(1).scale([4, 2, 3])",
    "union(box([2, 2, 3]).translate(x: -1), box([2, 2, 3]).translate(x: 1))",
    "union(box([2.1, 2, 3]).translate(x: -0.95), box([2.1, 2, 3]).translate(x: 0.95))",
    "box([4, 4, 3]).translate(y: 1).difference(box([4, 2, 3]).translate(y: 2))",
    "box([1, 2, 3]).repeat([1, 0, 0], count: 4)",
    "union(rect(2).translate(x: -1), rect(2).translate(x: 1)).extrude(3)",
    "box([4, 2, 3]).twist(0.5).twist(-0.5)",
]


@pytest.mark.parametrize("shape", DISGUISED)
def test_a_wall_is_even_however_the_shape_was_made(sdfc, shape):
    distance = to_box([2, 1, 1.5])
    check_sign(sdfc, f"{shape}.shell(0.8)", abs(distance) - 0.4)
    check_sign(sdfc, f"{shape}.hollow(0.3)", abs(distance + 0.15) - 0.15)


@pytest.mark.parametrize("amount", [0.5, -0.5])
def test_a_flat_shape_grows_evenly(sdfc, amount):
    for shape in ("circle(1).scale([2.4, 1])", "circle(1).transform([[0, 1], [2.4, 0]])"):
        expected = sdfc.probe("ellipse([2.4, 1])", POINTS) - amount
        assert abs(sdfc.probe(f"{shape}.offset({amount})", POINTS) - expected).max() < 0.01


@pytest.mark.parametrize(
    "sheet", ["box([1, 0, 3]).scale([4, 1, 1])", "rect([4, 3]).extrude(0).rotate(x: 90deg)"]
)
def test_a_sheet_grows_into_a_solid(sdfc, sheet):
    in_middle = POINTS * [0.5, 0.3, 0.4]
    check_sign(sdfc, f"{sheet}.offset(0.4)", abs(in_middle[:, 1]) - 0.4, in_middle)


def test_a_stretched_shape_has_the_box_of_its_growth(sdfc):
    low, high = bounds_of(sdfc, "box(10).scale([4, 1, 1]).offset(2)")
    assert np.allclose(high - low, [44, 14, 14], atol=0.01)


def test_a_cutter_that_barely_goes_through_leaves_a_hole(sdfc):
    holes = "cylinder(0.25, 3.02).repeat([20, 0, 20], count: [2, 1, 2])"
    axis = np.array([[10, y, 10] for y in np.linspace(-2, 2, 81)])
    assert sdfc.probe(f"box([60, 3, 60]).difference({holes}).offset(0.1)", axis).min() > 0.1


def test_a_bottle_has_no_plug_and_a_jar_no_pillar(sdfc):
    bottle = "union(cylinder(20, 40).rest(), cylinder(8, 20).rest(39)).hollow(2)"
    assert sdfc.probe(bottle, [[0, y, 0] for y in np.linspace(2.1, 56.9, 200)]).min() > 0
    jar = "polygon([[0, 0], [10, 0], [10, 20], [0, 20]]).revolve()"
    assert sdfc.check(f"print(distance({jar}, [0, 10, 0]))\nsphere()").strip() == "-10"
    volume = mesh_of(sdfc, f"let jar = {jar}\ndifference(jar, jar.offset(-1))").volume()
    assert volume == pytest.approx(pi * (2000 - 81 * 18), rel=1e-3)


def test_a_mesh_of_overlapping_shells_is_hollowed_as_one(sdfc):
    for name, x in [("a", -0.9), ("b", 0.9)]:
        sdfc(sdfc.path_of(f"box([2.2, 2, 3]).translate(x: {x})"), "-o", f"{name}.stl")
    a, b = ((sdfc.folder / f"{name}.stl").read_bytes() for name in "ab")
    sdfc.write(
        a[:80] + ((len(a + b) - 168) // 50).to_bytes(4, "little") + a[84:] + b[84:], "both.stl"
    )
    check_sign(sdfc, 'mesh("both.stl").hollow(0.3)', abs(to_box([2, 1, 1.5]) + 0.15) - 0.15)


@pytest.mark.parametrize(
    "script",
    [
        "difference(box(20), cylinder(5, 40)).shell(1)",
        "difference(box(2), sphere(1.2)).shell(0.05)",
        "union(sphere(1), box(1.6)).offset(-0.1)",
        "union(sphere(1), sphere(1).translate(x: 1), blend: 0.4).shell(0.05)",
        'text("Hello").extrude(0.3).offset(-0.02)',
        "thread(4, 10, 1.25).offset(-0.15)",
        "box(1).repeat(1.5, count: 3).shell(0.1)",
        "box([60, 30, 40], round: 3).hollow(2)",
        "box(1).scale([2, 1, 1 + time]).offset(0.1)",
        "round_union(box([2, 0.5, 2]), cylinder(0.4, 1.2).rest(), radius: 0.35)",
        "round_difference(box([2, 0.8, 2]), cylinder(0.45, 2), radius: 0.25)",
        "chamfer_union(box([2, 0.5, 2]), cylinder(0.4, 1.2).rest(), size: 0.25)",
    ],
)
def test_a_formula_that_will_do_is_kept(sdfc, script):
    assert not is_measured(sdfc, script)
    assert is_measured(sdfc, "box(1).scale([2, 1, 1]).offset(0.1)")


@pytest.mark.parametrize("slope", ["", ", lipschitz: 1"])
def test_a_raw_formula_keeps_its_level_sets_but_is_hollowed_evenly(sdfc, slope):
    ball, radii = f"field(p => (length(p) - 2) / 2{slope})", norm(POINTS, axis=1)
    check_sign(sdfc, f"{ball}.scale([1, 1, 1.001]).offset(0.25)", radii - 2.5)
    check_sign(sdfc, f"{ball}.hollow(0.5)", abs(radii - 1.75) - 0.25)


def test_a_measured_shape_follows_its_params_and_keeps_its_materials(sdfc):
    script = "param long = 2\nbox(2).scale([long, 1, 1]).offset(0.5)"
    assert sdfc.probe(script, [[3.5, 0, 0]], "-D", "long=3") == pytest.approx(0, abs=0.005)
    halves = "union(box(2).matte(#f00).translate(x: -1), box(2).matte(#00f).translate(x: 1))"
    pictures = [sdfc.render(f"camera([2, 3, 7])\n{halves}{then}") for then in ("", ".hollow(0.2)")]
    assert share_off(*pictures, by=24) < 0.005


@pytest.mark.parametrize("degrees", [40, 90, 135, 160])
@pytest.mark.parametrize("kind", ["union", "intersection", "difference", "fillet", "round_edges"])
def test_a_fillet_has_its_radius_at_any_angle(sdfc, kind, degrees):
    """Between the floor and a wall that leans over it, the fillet is an arc that touches both."""
    angle, radius = np.radians(degrees), 1
    floor = "box([30, 6, 8]).translate(y: -3)"
    wall = f"box([30, 6, 8]).translate(y: 3).rotate(z: {angle})"
    over, clear = f"{floor}.flip([0, 1, 0])", f"{wall}.rotate(z: pi)"
    shape = {
        "union": f"round_union({floor}, {wall}, radius: {radius})",
        "fillet": f"union({floor}, {wall}).fillet({radius})",
        "intersection": f"round_intersection({over}, {clear}, radius: {radius})",
        "difference": f"round_difference({over}, {wall}, radius: {radius})",
        "round_edges": f"intersection({over}, {clear}).round_edges({radius})",
    }[kind]
    turns = np.linspace(-0.5, 0.5, 9) * (pi - angle) + angle / 2 + pi
    arc = radius * np.stack([1 / np.tan(angle / 2) + cos(turns), 1 + sin(turns), 0 * turns], axis=1)
    assert abs(sdfc.probe(shape, arc)).max() < 0.012


@pytest.mark.parametrize("joint", ["round_union({}, radius: 5)", "chamfer_union({}, size: 3)"])
def test_flush_faces_stay_flat(sdfc, joint):
    legs = "box([40, 4, 20]).translate([20, 2, 0]), box([4, 40, 20]).translate([2, 20, 0])"
    around = RANDOM.uniform([-3, -3, -13], [12, 12, 13], (6000, 3))
    distance = sdfc.probe(joint.format(legs), around)
    past = np.maximum(-around[:, :2].min(axis=1), abs(around[:, 2]) - 10)
    assert (distance > 0)[past > 0.01].all()
    assert (distance < 0)[(past < -1e-3) & (around[:, :2].min(axis=1) < 4)].all()
    assert sdfc.probe(joint.format(legs), [[5.3, 5.3, 0]]) < 0


def test_a_fillet_runs_whole_to_a_flush_face(sdfc):
    legs = "box([40, 4, 20]).translate([20, 2, 0]), box([4, 40, 20]).translate([2, 20, 0])"
    volume = mesh_of(sdfc, f"round_union({legs}, radius: 5)").volume()
    assert volume == pytest.approx(20 * (76 * 4 + 25 * (1 - pi / 4)), abs=1)


def test_a_joint_leaves_the_edges_of_its_members_alone(sdfc):
    block = "box([12, 2, 4]).difference(box(2).translate([-4, 1, 0]))"
    peg = "cylinder(0.5, 5, axis: [1, 2, 0]).translate(x: 3)"
    assert sdfc.probe(f"round_union({block}, {peg}, radius: 0.5)", [[-4.95, 0.05, 0]]) > 0.04


def test_rounded_edges_of_a_box_and_of_a_flat_shape(sdfc):
    for shape, half in [("box([4, 2, 3])", [2, 1, 1.5]), ("rect([4, 2])", [2, 1])]:
        expected = to_box(np.array(half) - 0.6) - 0.6
        assert abs(sdfc.probe(f"{shape}.round_edges(0.6)", POINTS) - expected).max() < 0.005
        assert abs(sdfc.probe(f"{shape}.fillet(0.6)", POINTS) - to_box(half)).max() < 0.005


@pytest.mark.parametrize("width", [2, 3])
def test_the_hull_of_points(sdfc, width):
    corners = RANDOM.uniform(-3, 3, (12, width))
    distance = sdfc.probe(f"hull({corners.tolist()})", POINTS)
    assert ((distance < 0) == in_hull(corners)(POINTS[:, :width]))[abs(distance) > 1e-3].all()


@pytest.mark.parametrize(
    "hull, obvious",
    [
        (
            "hull(sphere(1).translate(x: -1.5), sphere(0.5).translate([2, 1, 0]))",
            "round_cone([-1.5, 0, 0], [2, 1, 0], 1, 0.5)",
        ),
        (
            "hull { for (x in [-2, 2], y in [-1, 1]) { circle(0.5).translate([x, y]) } }",
            "rect([5, 3], round: 0.5)",
        ),
        ("hull(pyramid(2, 2).translate(y: -0.5), [0, 1.5, 0])", "pyramid(2, 3)"),
    ],
)
def test_the_hull_of_shapes(sdfc, hull, obvious):
    assert abs(sdfc.probe(hull, POINTS) - sdfc.probe(obvious, POINTS)).max() < 0.005


def test_a_loft_between_convex_shapes_is_their_hull(sdfc):
    corners = [[x, y, -2] for x in (-2.5, 2.5) for y in (-1, 1)]
    corners += [[0.5 + 2 * sin(a), 2 * cos(a), 2] for a in np.arange(3) * 2 * pi / 3]
    inside = in_hull(corners)(POINTS)
    distance = sdfc.probe("loft(rect([5, 2]), ngon(3, 2).translate(x: 0.5), 4)", POINTS)
    assert ((distance < 0) == inside)[abs(distance) > 1e-3].all()


def test_a_seam_in_a_profile_leaves_no_groove_in_a_loft(sdfc):
    script = """
    fn profile(r) = union(
      intersection(circle(r), rect(2 * r).translate(x: r)),
      rect([0.7 * r, 2 * r]).translate(x: -0.35 * r),
    )
    loft(profile(1), profile(2).translate(x: 0.7), 4)"""
    assert mesh_of(sdfc, script).volume() == pytest.approx((pi / 2 + 1.4) * 28 / 3, rel=1e-3)


AROUND = np.arctan2(-POINTS[:, 2], POINTS[:, 0])
FROM_AXIS = np.hypot(POINTS[:, 0], POINTS[:, 2])


@pytest.mark.parametrize(
    "offset, degrees, pitch",
    [
        (1.5, 100, 0),
        (1.5, -250, 0),
        (0.8, 200, 0),
        (1.5, 500, 1.7),
        (1.5, -800, 0.9),
        (0.5, 400, -2),
    ],
)
def test_part_of_a_turn_and_a_screw(sdfc, offset, degrees, pitch):
    shape = f"rect([1.6, 1.2]).revolve({offset}, angle: {degrees}deg, pitch: {pitch})"
    inside = np.zeros(len(POINTS), bool)
    for turn in AROUND + 2 * pi * np.arange(-3, 4)[:, None]:
        in_section = (abs(FROM_AXIS - offset) < 0.8) & (
            abs(POINTS[:, 1] - pitch * turn / 2 / pi) < 0.6
        )
        inside |= in_section & (abs(turn - np.radians(degrees) / 2) < abs(np.radians(degrees)) / 2)
    distance = sdfc.probe(shape, POINTS)
    assert inside.sum() > 30 and ((distance < 0) == inside)[abs(distance) > 1e-4].all()
    low, high = bounds_of(sdfc, shape)
    assert ((POINTS >= low) & (POINTS <= high))[inside].all()
    if offset > 1:
        step = RANDOM.normal(size=POINTS.shape) * 0.1
        assert (abs(sdfc.probe(shape, POINTS + step) - distance) < 1.001 * norm(step, axis=1)).all()


@pytest.mark.parametrize(
    "face, axes",
    [
        ('"front"', [[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
        ('"back"', [[-1, 0, 0], [0, 1, 0], [0, 0, -1]]),
        ('"top"', [[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
        ('"bottom"', [[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
        ('"left"', [[0, 0, 1], [0, 1, 0], [-1, 0, 0]]),
        ("[1, 0, 0]", [[0, 0, -1], [0, 1, 0], [1, 0, 0]]),
    ],
)
@pytest.mark.parametrize("body", ["box(4.4)", "sphere(2.2)"])
def test_a_pattern_marks_only_the_named_face(sdfc, body, face, axes):
    """The shape is hollow, so the inside of its wall could be marked too."""
    seen = RANDOM.uniform([-1.2, -1.2, -2.6], [1.8, 1.8, 2.6], (5000, 3))
    points = seen @ np.array(axes)
    outer = to_box([2.2] * 3, points) if "box" in body else norm(points, axis=1) - 2.2
    wall = abs(outer + 0.3) - 0.3
    pattern = np.maximum(to_box([0.8, 0.5], seen - [0.6, 0.7, 0]), -seen[:, 2])
    call = f"{body}.hollow(0.6).%s(rect([1.6, 1]).translate([0.6, 0.7]), 0.2, face: {face})"
    cut = np.maximum(pattern, -0.2 - outer)
    check_sign(sdfc, call % "engrave", np.maximum(wall, -cut), points)
    raised = np.maximum(pattern, abs(outer) - 0.2)
    check_sign(sdfc, call % "emboss", np.minimum(wall, raised), points)


@pytest.mark.parametrize(
    "script, message",
    [
        ("plane().fillet(1)", "has an end"),
        ("box(1 + time).round_edges(0.1)", "does not change with `time`"),
        ("box(1).round_edges(0.6)", "nowhere as thick"),
        ("box(1).hollow(0)", "`wall` must be above 0"),
        ("hull([0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0])", "no thickness"),
        ("hull([0, 0], [1, 1])", "no width"),
        ("hull()", "needs shapes or points"),
        ("hull(circle(), sphere())", "cannot be combined"),
        ("hull(sphere(), [1, 2])", "each point"),
        ('box(2).engrave(circle(0.2), face: "side")', '"front", "back"'),
        ('box(2).engrave(circle(0.2).translate(x: 3), face: "top")', "misses the shape"),
        ("circle().revolve(2, angle: 0)", "cannot be 0"),
        ("circle().sweep([[0, 0], [1, 0], [0, 0]], smooth: false)", "turns back"),
    ],
)
def test_mistakes_are_located(sdfc, script, message):
    first_line = sdfc.error(f"\n{script}").splitlines()[0]
    assert first_line.startswith("scene.sdf:2:") and message in first_line
