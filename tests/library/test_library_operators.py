"""The wide library's joints, transforms and deformations, against where they must put the surface."""


import numpy as np
import pytest
from numpy import cos, pi, sin
from numpy.linalg import norm

from library_cases import bounds_of
from support import share_off

POINTS = np.random.default_rng(7).uniform(-2, 2, (4000, 3))
X, Y, Z = POINTS.T


def check_sign(sdfc, shape, inside):
    distance = sdfc.probe(shape, POINTS)
    is_clear = abs(distance) > 1e-4
    assert 20 < inside.sum() < len(inside) - 20
    assert (inside == (distance < 0))[is_clear].all()


def in_box(p, low, high):
    return ((p > low) & (p < high)).all(axis=1)


# What each joint of size 1 adds to the inner corner between the solids a < 0 and b < 0.
FILLS = {
    "chamfer_{}({}, size: 1)": lambda a, b: a + b < 1,
    "round_{}({}, radius: 1)": lambda a, b: (a < 1) & (b < 1) & (np.hypot(a - 1, b - 1) > 1),
    "stairs_{}({}, size: 1, steps: 4)": lambda a, b: np.floor(4 * a) + np.floor(4 * b) < 4,
}
HALF_SPACES = "plane([1, 0, 0]), plane([0, 1, 0])"


@pytest.mark.parametrize("joint", FILLS)
def test_joints_have_their_profiles(sdfc, joint):
    def filled(a, b):
        return (a < 0) | (b < 0) | FILLS[joint](a, b)

    check_sign(sdfc, joint.format("union", HALF_SPACES), filled(X, Y))
    check_sign(sdfc, joint.format("intersection", HALF_SPACES), ~filled(-X, -Y))
    check_sign(sdfc, joint.format("difference", HALF_SPACES), ~filled(-X, Y))


@pytest.mark.parametrize(
    "kind, sharp",
    [
        ("union", (X < 0) | (Y < 0)),
        ("intersection", (X < 0) & (Y < 0)),
        ("difference", (X < 0) & (Y > 0)),
    ],
)
def test_grooves_are_round(sdfc, kind, sharp):
    check_sign(sdfc, f"groove_{kind}({HALF_SPACES}, radius: 1)", sharp & (np.hypot(X, Y) > 1))


@pytest.mark.parametrize("joint", [*FILLS, "groove_{}({}, radius: 1)"])
@pytest.mark.parametrize("kind", ["union", "intersection", "difference"])
def test_joints_are_never_steep(sdfc, joint, kind):
    shape = joint.format(kind, "sphere(1.5), box(2).translate([0.5, 0.4, 0])")
    step = np.random.default_rng(1).normal(size=POINTS.shape) * 0.02
    here, there = sdfc.probe(shape, np.concatenate([POINTS, POINTS + step])).reshape(2, -1)
    assert (abs(there - here) <= norm(step, axis=1) + 1e-5).all()


def unbent(rate):
    return np.stack(
        [
            (1 - np.hypot(rate * Y, 1 - rate * X)) / rate,
            np.arctan2(rate * Y, 1 - rate * X) / rate,
            Z,
        ],
        axis=1,
    )


def turned(angle):
    return np.stack([X * cos(angle) + Y * sin(angle), Y * cos(angle) - X * sin(angle), Z], axis=1)


R = norm(POINTS, axis=1)
OFF_CENTRE = "box([1, 1, 2]).translate([0.3, 0.8, 0])"
LOW, HIGH = np.array([-0.2, 0.3, -1]), np.array([0.8, 1.3, 1])
AROUND = np.stack([np.arctan2(X, Z), Y, np.hypot(X, Z) - 1], axis=1)
SHAPES = {
    "morph(sphere(1), sphere(2), 0.25)": R < 1.25,
    "morph(sphere(1), sphere(2), p => p.y)": R < 1 + Y.clip(0, 1),
    "sphere(2).engrave(rect(2), 0.7)": (R < 2)
    & ~((R > 1.3) & in_box(POINTS, [-1, -1, 0], [1, 1, 9])),
    "sphere(1).emboss(rect(1.6), 0.7)": (R < 1)
    | (R < 1.7) & in_box(POINTS, [-0.8, -0.8, 0], [0.8, 0.8, 9]),
    f"{OFF_CENTRE}.flip([1, 1, 0])": in_box(POINTS[:, [1, 0, 2]] * [-1, -1, 1], LOW, HIGH),
    f"{OFF_CENTRE}.flip([0, 2, 0], 0.5)": in_box(POINTS * [1, -1, 1] + [0, 1, 0], LOW, HIGH),
    f"{OFF_CENTRE}.mirror()": in_box(POINTS, LOW, HIGH) | in_box(POINTS * [-1, 1, 1], LOW, HIGH),
    f"{OFF_CENTRE}.symmetrize([-1, 0, 0], -0.5)": in_box(
        np.stack([0.5 - abs(X - 0.5), Y, Z], axis=1), LOW, HIGH
    ),
    f"{OFF_CENTRE}.symmetrize([1, 1, 0])": in_box(
        np.where((X + Y > 0)[:, None], POINTS, POINTS[:, [1, 0, 2]] * [-1, -1, 1]), LOW, HIGH
    ),
    f"{OFF_CENTRE}.symmetrize(blend: 1)": in_box(
        np.stack([np.where(abs(X) < 1, (X * X + 1) / 2, abs(X)), Y, Z], axis=1), LOW, HIGH
    ),
    f"{OFF_CENTRE}.shear(0.5, -0.3)": in_box(POINTS - np.outer(Y, [0.5, 0, -0.3]), LOW, HIGH),
    f"{OFF_CENTRE}.radial(3, axis: [0, 0, 1])": np.any(
        [in_box(turned(i * 2 * pi / 3), LOW, HIGH) for i in range(3)], axis=0
    ),
    f"{OFF_CENTRE}.radial(2, axis: [0, 0, 1], angle: 1)": in_box(POINTS, LOW, HIGH)
    | in_box(turned(1), LOW, HIGH),
    f"{OFF_CENTRE}.bend(1)": in_box(unbent(1), LOW, HIGH),
    f"{OFF_CENTRE}.bend(-2)": in_box(unbent(-2), LOW, HIGH),
    "box([6, 2, 0.8]).wrap(1)": in_box(AROUND, [-3, -1, -0.4], [3, 1, 0.4]),
    "box(3).taper(0, 1.2)": (abs(Y) < 1.5)
    & (np.maximum(abs(X), abs(Z)) < 0.6 * (1.5 - Y).clip(0.003)),
    "sphere(0.7).elongate(x: 2, z: 1)": norm((abs(POINTS) - [1, 0, 0.5]).clip(0), axis=1) < 0.7,
    "sphere(2).slice(1.2).extrude(2)": (np.hypot(X, Y) < 1.6) & (abs(Z) < 1),
    "rect([3, 1]).extrude_twisted(2, 1.5)": in_box(
        turned(0.75 * Z), [-1.5, -0.5, -1], [1.5, 0.5, 1]
    ),
    "circle(2).extrude_tapered(2, 0.25)": (abs(Z) < 1) & (np.hypot(X, Y) < 1.25 - 0.75 * Z),
    "loft(circle(2), circle(0.5), 2)": (abs(Z) < 1) & (np.hypot(X, Y) < 1.25 - 0.75 * Z),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_surface_and_bounds(sdfc, shape):
    check_sign(sdfc, shape, SHAPES[shape])
    assert in_box(POINTS[SHAPES[shape]], *bounds_of(sdfc, shape)).all()


@pytest.mark.parametrize("size", [0.001, 0.37, 1, 50])
def test_a_face_through_the_origin_is_elongated_into_a_solid(sdfc, size):
    script = f"wedge([1.285, 1.624, 1.174] * {size}).elongate(x: {size}, y: {size}).fit({size})"
    assert sdfc.probe(script, np.array([[0.01, 0.02, 0.03]]) * size) < 0


def test_flat_shapes_take_the_same_operators(sdfc):
    in_plane = POINTS * [1, 1, 0]
    mirrors = ["flip([1, 2])", "mirror()", "symmetrize([1, 2])"]
    for operator in ["bend(0.8)", "shear(0.5)", "elongate(x: 1)", *mirrors]:
        flat = sdfc.probe(f"rect([1, 2]).translate(x: 0.3).{operator}", in_plane)
        solid = sdfc.probe(f"box([1, 2, 20]).translate(x: 0.3).{operator}", in_plane)
        assert ((flat < 0) == (solid < 0)).all(), operator


def test_copies_along_a_path_are_evenly_spaced_and_follow_it(sdfc):
    """The points lie unevenly on a circle, and each bar ends up as a tangent to it."""
    path = [[2 * cos(angle), 0, 2 * sin(angle)] for angle in np.linspace(0, pi, 9)]
    angles = np.linspace(0, pi, 6)
    centers = 2 * np.stack([cos(angles), 0 * angles, sin(angles)], axis=1)
    tips = centers + 0.3 * np.stack([-sin(angles), 0 * angles, cos(angles)], axis=1)
    shape = f"along(capsule([0, 0, 0], [0, 0.3, 0], 0.1), {np.array(path).tolist()}, 6)"
    assert np.allclose(sdfc.probe(shape, np.concatenate([centers, tips])), -0.1, atol=5e-3)


@pytest.mark.parametrize(
    "shape",
    [
        "along(box(0.3), [[0, 0, 0], [a, 1, 0], [2, 0, a]], 4)",
        "tube([[0, 0, 0], [a, 1, 0], [2, 0, a]], [0.2, 0.2 * a, 0.2])",
        "round_cone([0, 0, 0], [a, 0, 0], 1, a)",
        "box([0.3, 2, 1]).bend(a).taper(a)",
        "stairs_union(box(1), torus(), size: a)",
        "pie(a, 2 * a).extrude()",
    ],
)
def test_a_moving_shape_is_the_still_one_at_each_moment(sdfc, shape):
    moving = sdfc.probe(f"let a = time\n{shape}", POINTS[:500], "--time", 1.25)
    assert np.allclose(moving, sdfc.probe(f"let a = 1.25\n{shape}", POINTS[:500]), atol=0.01)


@pytest.mark.parametrize(
    "shape, low, high",
    [
        (f'{OFF_CENTRE}.align(x: "left", y: "top", z: "center")', [0, -1, -1], [1, 0, 1]),
        (f'box(1).align(z: "front", to: {OFF_CENTRE})', [-0.5, -0.5, 0], [0.5, 0.5, 1]),
        (f"{OFF_CENTRE}.center()", [-0.5, -0.5, -1], [0.5, 0.5, 1]),
        (f"{OFF_CENTRE}.fit([3, 3, 1])", [-0.25, -0.25, -0.5], [0.25, 0.25, 0.5]),
        (f"box(1).rest({OFF_CENTRE})", [-0.5, 1.3, -0.5], [0.5, 2.3, 0.5]),
        ("rect(1).rest(-2)", [-0.5, -2], [0.5, -1]),
    ],
)
def test_placing(sdfc, shape, low, high):
    assert np.allclose(bounds_of(sdfc, shape), [low, high], atol=1e-4)


@pytest.mark.parametrize(
    "shape",
    [
        "torus().rotate(z: 35deg)",
        "box([2, 1, 1]).twist(1).rotate(x: 90deg)",
        "union(sphere(0.5), capsule([0, 0, 0], [0.4, -0.9, 0], 0.01)).rotate(x: 0.4, y: 1)",
        "intersection(sphere().translate(x: 0.7), sphere().translate(x: -0.7))",
        "union(sphere(0.6), box(0.9).translate(x: 0.5), blend: 0.6)",
        "sphere(0.8).displace(p => 0.15 * noise(p * 3))",
        "field(p => sum(p^4) - 0.5).rotate(z: 0.5)",
        "param lean = 0.6\ncylinder(0.4, 1).rotate(y: 1).rotate(z: lean)",
    ],
)
def test_a_shape_at_rest_touches_the_floor(sdfc, shape):
    across = np.linspace(-1.3, 1.3, 80)
    floor = np.stack(np.meshgrid(across, [0], across), axis=-1).reshape(-1, 3)
    assert -1e-3 < sdfc.probe(f"{shape}.rest()", floor).min() < 0.015


THIN = [
    "box([0.04, 4, 1]).bend(1.5)",
    "union(box([5.9, 0.3, 0.03]), box([0.03, 2, 0.6]).translate(x: 2.9)).offset(0.001).wrap(1)",
    "box_frame([2, 1, 2], 0.06).taper(0.05, 1.5)",
    "plus(2, 0.06).extrude_twisted(1.5, 5)",
    "loft(plus(2.5, 0.1), ring(0.5, 0.1), 0.7)",
    "heightfield(p => sin(9 * p.x) * sin(7 * p.y), 2.5, relief: 0.4, depth: 0.5)",
    "thread(0.8, 1.5, 0.5).shell(0.02)",
]


@pytest.mark.parametrize("backend", ["cpu", "gl"])
@pytest.mark.parametrize("shape", THIN)
def test_no_holes_against_tiny_steps(sdfc, shape, backend):
    def normals(scene, on):
        script = f"camera([2.5, 2, -3.5])\nlet shape = {shape}\n{scene}"
        return sdfc.render(
            script, "--pass", "normal", "--samples", 1, "--backend", on, size="128x96"
        )

    careful = normals("field(p => shape.distance(p), bounds: bounds(shape), lipschitz: 25)", "cpu")
    covered = (careful != careful[0, 0]).any(axis=2).mean()
    assert covered > 0.03
    assert share_off(normals("shape", backend), careful, by=60) <= 0.02 * covered
