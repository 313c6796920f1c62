"""Every shape of the wide library against an independent inside test, on seeded arguments."""

import zlib

import numpy as np
import pytest
from numpy.linalg import norm

import library_flat_cases
import library_solid_cases
from library_cases import bounds_of, cases_in

CASES = cases_in(library_flat_cases, library_solid_cases)

POINTS = 2500
# Nearer to the surface than this, single precision and the inside tests' own sampling decide.
MARGIN = 2e-3


def probe_with_gradient(sdfc, expression, points):
    count, width = points.shape
    offsets = np.concatenate([np.zeros((1, width)), 1e-3 * np.eye(width)])
    nearby = np.pad((points + offsets[:, None]).reshape(-1, width), [(0, 0), (0, 3 - width)])
    values = sdfc.probe(expression, nearby).reshape(-1, count)
    return values[0], (values[1:] - values[0]).T / 1e-3


def check_steps(inside, points, distance, direction):
    """A step of the stated length stays on its own side."""
    for share in (0.5, 0.995):
        step = np.maximum(share * abs(distance) - MARGIN, 0)
        crossed = inside(points + step[:, None] * direction) != (distance < 0)
        assert not crossed.any(), points[crossed][:3]


def check_exact(inside, points, distance, gradient):
    """The slope is 1, and the surface is just past the stated distance. Points by a ridge of the
    field, and outer ones that are nearest to a sharp edge, which a step can pass, are excused."""
    assert np.quantile(abs(norm(gradient, axis=1) - 1), 0.95) < 0.01
    landing = points - distance[:, None] * gradient / norm(gradient, axis=1)[:, None]
    around = np.random.default_rng(0).normal(size=(40, points.shape[1])) * 0.01
    sides = np.array([inside(landing[:200] + offset) for offset in around])
    assert (sides.any(axis=0) & ~sides.all(axis=0)).mean() > 0.85


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", CASES)
def test_shape(sdfc, name, seed):
    case = CASES[name]
    random = np.random.default_rng([zlib.crc32(name.encode()), seed])
    expression, inside = case.make(random)
    low, high = bounds_of(sdfc, expression).clip(-2.5, 2.5)
    points = random.uniform(low - 0.3, high + 0.3, (POINTS, case.width))
    distance, gradient = probe_with_gradient(sdfc, expression, points)
    assert np.isfinite(distance).all()

    is_clear = abs(distance) > MARGIN
    points, distance, gradient = points[is_clear], distance[is_clear], gradient[is_clear]
    is_inside = inside(points)
    assert is_inside.any() and not is_inside.all()
    assert (is_inside == (distance < 0)).all(), points[is_inside != (distance < 0)][:3]
    if (high - low).max() < 5:
        assert ((points[is_inside] >= low) & (points[is_inside] <= high)).all()

    if case.is_bound:
        towards = -np.sign(distance)[:, None] * gradient
        for direction in (towards, random.normal(size=points.shape)):
            check_steps(
                inside, points, distance, direction / (norm(direction, axis=1)[:, None] + 1e-9)
            )
    if case.exact != "nowhere":
        chosen = distance > 0 if case.exact == "outside" else np.full(len(points), True)
        check_exact(inside, points[chosen], distance[chosen], gradient[chosen])


ROUNDED = ["ngon(5", "prism(5", "tetrahedron(1", "octahedron(1", "dodecahedron(1", "icosahedron(1"]


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.exact != "nowhere"])
def test_bounds_are_tight(sdfc, name):
    """From far along an axis, an exact distance tells where the shape ends."""
    expression, _ = CASES[name].make(np.random.default_rng(1))
    if name in ("honeycomb", "lattice"):
        assert (abs(bounds_of(sdfc, expression)) > 1e9).all()
    else:
        sdfc.check(TIGHT.format(expression))


TIGHT = """
let shape = {}
let box = bounds(shape)
for (axis in range(len(box[0])), side in [0, 1]) {{
  var eye = box[0] * 0
  eye[axis] = (2 * side - 1) * 1e5
  let end = eye[axis] - (2 * side - 1) * distance(shape, eye)
  assert(abs(end - box[side][axis]) < 2e-3, str(axis, " ", end, " ", box))
}}
shape
"""


@pytest.mark.parametrize("start", ROUNDED)
def test_rounding_keeps_the_faces(sdfc, start):
    points = np.random.default_rng(2).uniform(-1.2, 1.2, (2000, 3))
    sharp = sdfc.probe(f"{start})", points)
    rounded = sdfc.probe(f"{start}, round: 0.1)", points)
    assert (rounded > sharp - 1e-5).all()
    assert (rounded > sharp + 1e-3).any()
    assert abs(rounded - sharp)[sharp < -0.1].max() < 1e-5
    sdfc.check(TIGHT.format(f"{start}, round: 0.1)"))


# Points on the axes and mirrors of most shapes, where a careless formula divides by zero.
GRID = np.stack(np.meshgrid(*[np.linspace(-1.5, 1.5, 7)] * 3), axis=-1).reshape(-1, 3)


@pytest.mark.parametrize(
    "degenerate, obvious",
    [
        ("ellipse(1)", "circle(1)"),
        ("ellipsoid(1)", "sphere(1)"),
        ("superellipsoid(1, 2)", "sphere(1)"),
        ("round_cone([0, 0, 0], [0, 0, 0], 1, 0.5)", "sphere(1)"),
        ("round_cone([0, 0, 0], [0, 0, 0], 1, 1)", "sphere(1)"),
        ("round_cone([0.2, 0, 0], [0, 0, 0], 0.3, 1)", "sphere(1)"),
        ("round_cone([0, 0, 0], [0, 1, 0], 0.5, 0.5)", "capsule([0, 0, 0], [0, 1, 0], 0.5)"),
        ("segment([0, 0], [0, 0], 2)", "circle(1)"),
        ("polyline([[0, 0], [0, 0], [1, 0]], 1)", "segment([0, 0], [1, 0], 1)"),
        ("spline([[0, 0], [0, 0], [1, 0], [1, 0]], 1)", "segment([0, 0], [1, 0], 1)"),
        ("bezier([[0, 0], [0, 0], [1, 0], [1, 0]], 1)", "segment([0, 0], [1, 0], 1)"),
        ("bezier([[0, 0], [2, 0], [0, 0]], 1)", "segment([0, 0], [1, 0], 1)"),
        ("bezier([[0, 0], [0, 0], [0, 0]], 2)", "circle(1)"),
        ("tube([[0, 0, 0], [0, 0, 0]], 1)", "sphere(1)"),
        ("tube([[0, 0, 0], [0, 0, 0]], [1, 1])", "sphere(1)"),
        ("tube([[0, 0, 0], [0, 1, 0]], [0.5, 0.3])", "round_cone([0, 0, 0], [0, 1, 0], 0.5, 0.3)"),
        ("trapezoid(2, 1, top: 0)", "triangle(2, 1)"),
        ("plus(2, 2)", "rect(2)"),
        ("ngon(7, 1 / cos(pi / 7), round: 0.999999)", "circle(1)"),
        ("arc(1, 360deg, 0.2)", "ring(1, 0.2)"),
        ("pie(1, 360deg)", "circle(1)"),
        ("vesica(2, 2)", "circle(1)"),
        ("egg(1, 2)", "circle(1)"),
        ("drop(1, 2)", "circle(1)"),
        ("moon(1, 2)", "circle(1)"),
        ("dome(1, 2)", "sphere(1)"),
        ("bowl(1, 2, 0.2)", "sphere(1).shell(0.2)"),
        ("lens(1, 2)", "sphere(1)"),
        ("capped_torus(1, 0.25, 360deg)", "torus(1, 0.25)"),
        ("link(1, 0.25, 0)", "torus(1, 0.25).rotate(x: 90deg)"),
        ("menger(2, 0)", "box(2)"),
        ("sierpinski(1, 0)", "tetrahedron(1)"),
        ("box(1).bend(0)", "box(1)"),
        ("box(1).taper(1)", "box(1)"),
        ("box(1).elongate()", "box(1)"),
        ("box(1).radial(1)", "box(1)"),
        ("along(box(1), [[0, 0, 0], [0, 0, 0]], 3)", "box(1)"),
        ("chamfer_union(box(1), torus(), size: 0)", "union(box(1), torus())"),
        ("round_difference(box(2), torus(), radius: 0)", "difference(box(2), torus())"),
        ("stairs_intersection(box(2), torus(), size: 0)", "intersection(box(2), torus())"),
    ],
)
def test_degenerate_arguments_give_the_obvious_shape(sdfc, degenerate, obvious):
    assert abs(sdfc.probe(degenerate, GRID) - sdfc.probe(obvious, GRID)).max() < 2e-3


def test_tube_is_never_thinner_than_its_least_radius(sdfc):
    tube = "tube([[0, 0, 0], [1, 0, 0], [2, 0, 0], [3, 0, 0]], [0.5, 0.02, 0.02, 0.5])"
    assert sdfc.probe(tube, np.outer(np.linspace(0, 3, 99), [1, 0, 0])).max() < -0.0199


@pytest.mark.parametrize("name", CASES)
def test_axes_have_a_distance(sdfc, name):
    expression, inside = CASES[name].make(np.random.default_rng(3))
    points = GRID[:, : CASES[name].width]
    distance = sdfc.probe(expression, GRID)
    assert np.isfinite(distance).all()
    is_clear = abs(distance) > MARGIN
    assert (inside(points + 1e-7) == (distance < 0))[is_clear].all()


@pytest.mark.parametrize(
    "expression, message",
    [
        ("ellipse([1, 0])", "`radii` must be above 0"),
        ("ellipsoid([1, 2])", "a list of 3 numbers"),
        ("ngon(2)", "`sides` must be a whole number from 3"),
        ("ngon(4.5)", "`sides` must be a whole number"),
        ("ngon(4, round: 1)", "`round` must be from 0"),
        ("arc(1, 400deg)", "`angle` must be from 0 to 360deg"),
        ("vesica(3, 2)", "`width` must be from 0 to `height`"),
        ("egg(1, 1)", "at least twice"),
        ("polyline([[0, 0]])", "at least 2 points"),
        ("spline([[0, 0], [1, 2, 3]])", "a list of 2 numbers"),
        ("bezier([[0, 0], [1, 0], [1, 1], [0, 1], [2, 2]])", "3 points, or 4, 7, 10"),
        ("tube([[0, 0, 0], [1, 0, 0]], [1])", "one for each point"),
        ("round_cone([0, 0, 0], [1, 0, 0], -1)", "cannot be negative"),
        ("pipe(1, 2, 1)", "use `cylinder`"),
        ("thread(1, 2, 1)", "`pitch` must be from 0"),
        ("helix(1, 0)", "`pitch` must be above 0"),
        ("icosahedron(-1)", "`radius` must be above 0"),
        ("menger(2, 1e9)", "`levels` must be a whole number from 0 to 10"),
        ("heightfield(3)", "a function or a picture's name"),
        ("box(1).flip([0, 0, 0])", "no direction"),
        ("box(1).bend(3)", "past the centre"),
        ("box([0.1, 9, 1]).bend(1)", "more than once around"),
        ("plane().taper()", "needs a shape with an end"),
        ("circle().wrap()", "`extrude`"),
        ('box(1).align(x: "top")', '"left", "center" or "right"'),
        ("plane().center()", "no end"),
        ("circle().slice()", "flat already"),
        ("chamfer_union(box(), sphere(), size: -1)", "cannot be negative"),
        ("radial(3, 4)", "give a shape"),
    ],
)
def test_bad_arguments_are_located(sdfc, expression, message):
    first_line = sdfc.error(f"\n{expression}").splitlines()[0]
    assert first_line.startswith("scene.sdf:2:")
    assert message in first_line


@pytest.mark.parametrize("count", [3, 4, 9, 40, 300])
def test_a_polygon_holds_what_it_goes_around_an_odd_number_of_times(sdfc, count):
    """On a coarse grid, many corners are level with each other and with the points."""
    random = np.random.default_rng(count)
    corners = random.integers(-6, 7, (count, 2)) / 2
    points = np.c_[random.uniform(-4, 4, 2000), random.integers(-16, 17, 2000) / 4]
    along, q = np.roll(corners, -1, axis=0) - corners, points[:, None] - corners
    share = np.clip((q * along).sum(2) / np.maximum((along**2).sum(1), 1e-30), 0, 1)
    distance = norm(q - share[..., None] * along, axis=2).min(1)
    angles = np.angle(q @ [1, 1j])
    turns = ((np.roll(angles, -1, axis=1) - angles + np.pi) % (2 * np.pi) - np.pi).sum(1)
    sign = np.where(np.round(turns / (2 * np.pi)) % 2, -1, 1)
    found = sdfc.probe(f"polygon({corners.tolist()})", points)
    assert np.abs(found - sign * distance).max() < 1e-5
