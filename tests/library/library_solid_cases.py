"""A case for each solid; see library_cases.py."""

import itertools

import numpy as np
from numpy import cos, pi, sin
from numpy.linalg import norm

from library_cases import (
    ALONG,
    call,
    case,
    de_casteljau,
    extruded,
    in_balls,
    in_hull,
    on_circle,
    overlap_of_balls,
    radius_of,
)

GOLDEN = (1 + 5**0.5) / 2


@case(3)
def ellipsoid(random):
    radii = random.uniform(0.15, 1.5, 3)
    return call("ellipsoid", radii), lambda p: norm(p / radii, axis=1) < 1


@case(3, exact="nowhere")
def superellipsoid(random):
    radii, power = random.uniform(0.4, 1.2, 3), 2 ** random.uniform(0, 3)
    return call("superellipsoid", radii, power), lambda p: norm(p / radii, power, axis=1) < 1


@case(3)
def round_cone(random):
    ends, (a, b) = random.uniform(-0.7, 0.7, (2, 3)), random.uniform(0.1, 0.9, 2)
    return call("round_cone", *ends, a, b), in_balls(de_casteljau(ends, ALONG), a + (b - a) * ALONG)


@case(3)
def prism(random):
    sides, (radius, height) = random.integers(3, 9), random.uniform(0.5, 1.5, 2)
    section = in_hull(on_circle(radius, np.arange(sides) * 2 * pi / sides))
    return call("prism", sides, radius, height), extruded(section, height)


@case(3)
def wedge(random):
    half = random.uniform(0.3, 1, 3)
    corners = [[x, y, z] for x, y in ([-1, -1], [1, -1], [-1, 1]) for z in (-1, 1)]
    return call("wedge", 2 * half), in_hull(corners * half)


@case(3)
def pyramid(random):
    sides, (width, height) = random.integers(3, 8), random.uniform(0.5, 2, 2)
    base = on_circle(width / 2 / cos(pi / sides), (2 * np.arange(sides) + 1) * pi / sides)
    corners = [[0, height / 2, 0], *([x, -height / 2, z] for x, z in base)]
    return call("pyramid", width, height, sides=sides), in_hull(corners)


STANDING = (
    np.array(
        [[0, 3, 0], [0, -1, -(8**0.5)], [6**0.5, -1, 2**0.5], [-(6**0.5), -1, 2**0.5]]
    )
    / 3
)


def platonic(name, random, *corners):
    """The hull of some corners, with every choice of signs and every turn of the three axes."""
    signs = np.array(list(itertools.product((-1, 1), repeat=3)))
    every = [np.roll(corner, turn) * signs for corner in corners for turn in range(3)]
    radius = random.uniform(0.5, 1.5)
    return call(name, radius), in_hull(
        np.unique(np.concatenate(every), axis=0) * radius / norm(corners[0])
    )


@case(3)
def tetrahedron(random):
    radius = random.uniform(0.5, 1.5)
    return call("tetrahedron", radius), in_hull(STANDING * radius)


@case(3)
def hexahedron(random):
    return platonic("hexahedron", random, [1, 1, 1])


@case(3)
def octahedron(random):
    return platonic("octahedron", random, [1, 0, 0])


@case(3)
def dodecahedron(random):
    return platonic("dodecahedron", random, [1, 1, 1], [0, 1 / GOLDEN, GOLDEN])


@case(3)
def icosahedron(random):
    return platonic("icosahedron", random, [1, 0, GOLDEN])


@case(3, exact="outside")
def box_frame(random):
    half, bar = random.uniform(0.5, 1, 3), random.uniform(0.15, 0.4)
    return call("box_frame", 2 * half, bar), lambda p: (
        (abs(p) < half).all(axis=1) & ((abs(p) > half - bar).sum(axis=1) >= 2)
    )


@case(3)
def capped_torus(random):
    major, minor, angle = random.uniform([0.7, 0.15, 0.5], [1, 0.3, 5.2])
    turns = (ALONG - 0.5) * angle
    centers = major * np.stack([cos(turns), 0 * turns, sin(turns)], axis=1)
    return call("capped_torus", major, minor, angle), in_balls(centers, minor)


@case(3)
def link(random):
    major, minor, half = random.uniform([0.4, 0.15, 0.1], [0.6, 0.3, 0.6])
    top = on_circle(major, (ALONG - 0.5) * pi) + [0, half]
    side = de_casteljau([[major, -half], [major, half]], ALONG)
    centers = np.pad(np.concatenate([top, -top, side, -side]), [(0, 0), (0, 1)])
    return call("link", major, minor, 2 * half), in_balls(centers, minor)


@case(3)
def pipe(random):
    radius, height, wall = random.uniform([0.7, 0.5, 0.1], [1.2, 2, 0.5])
    return call("pipe", radius, height, wall), lambda p: (
        (radius_of(p) < radius) & (radius_of(p) > radius - wall) & (abs(p[:, 1]) < height / 2)
    )


@case(3)
def dome(random):
    radius, height = random.uniform([1, 0.3], [1.3, 1.9])
    return call("dome", radius, height), lambda p: (
        (norm(p, axis=1) < radius) & (p[:, 1] > radius - height)
    )


@case(3)
def bowl(random):
    height, half = random.uniform([0.3, 0.08], [1.7, 0.2])
    in_section = in_balls(on_circle(-1, -ALONG * np.arccos(1 - height)), half)
    return call("bowl", 1, height, 2 * half), lambda p: in_section(
        np.stack([radius_of(p), p[:, 1]], axis=1)
    )


@case(3)
def lens(random):
    up, across, inside = overlap_of_balls(random, [0, 1, 0])
    return call("lens", across, 2 * up), inside


@case(3)
def helix(random):
    radius, pitch, turns = random.uniform([0.5, 0.5, 1], [1, 1.2, 3])
    angles = np.linspace(-pi, pi, 900) * turns
    centers = np.stack(
        [radius * cos(angles), angles * pitch / (2 * pi), -radius * sin(angles)], axis=1
    )
    return call("helix", radius, pitch, turns, wire=0.2), in_balls(centers, 0.2)


@case(3, exact="nowhere")
def thread(random):
    """The basic profile of ISO 68-1, from the middle of a crest."""
    radius, height, pitch = random.uniform([0.7, 1, 0.15], [1, 2, 0.5])
    root = radius - 0.541266 * pitch

    def inside(p):
        phase = p[:, 1] / pitch + np.arctan2(p[:, 2], p[:, 0]) / (2 * pi)
        profile = np.interp(
            phase, [1 / 16, 3 / 8, 5 / 8, 15 / 16], [radius, root, root, radius], period=1
        )
        to_end = height / 2 - abs(p[:, 1])
        return (radius_of(p) < np.minimum(profile, root + to_end)) & (to_end > 0)

    return call("thread", radius, height, pitch), inside


@case(3, exact="outside")
def tube(random):
    """Through even points of a tilted circle, with radii that change evenly along it."""
    axes = np.linalg.qr(random.normal(size=(3, 2)))[0].T
    ends = random.uniform(0.1, 0.4, 2)
    points, centers = (on_circle(1, np.linspace(0, 3, count)) @ axes for count in (7, 300))
    return call("tube", points, np.linspace(*ends, 7)), in_balls(centers, np.linspace(*ends, 300))


@case(3, exact="nowhere", is_bound=False)
def heightfield(random):
    a, b = random.uniform(1, 4, 2)
    expression = call(
        "heightfield", f"p => sin({a} * p.x) * cos({b} * p.y)", [2, 3], relief=0.4, depth=0.7
    )
    return expression, lambda p: (
        (p[:, 1] < 0.4 * sin(a * p[:, 0]) * cos(b * p[:, 2]))
        & (abs(p[:, [0, 2]]) < [1, 1.5]).all(axis=1)
        & (p[:, 1] > -0.7)
    )


def periodic(name, random, wave, steepest):
    cell, thickness = random.uniform([0.8, 0.05], [2, 0.15])
    level = steepest * thickness * pi / cell
    return call(name, cell, thickness), lambda p: abs(wave(*(p.T * 2 * pi / cell))) < level


@case(3, exact="nowhere")
def gyroid(random):
    def wave(x, y, z):
        return sin(x) * cos(y) + sin(y) * cos(z) + sin(z) * cos(x)

    return periodic("gyroid", random, wave, 3**0.5)


@case(3, exact="nowhere")
def schwarz_p(random):
    return periodic("schwarz_p", random, lambda x, y, z: cos(x) + cos(y) + cos(z), 3**0.5)


@case(3, exact="nowhere")
def schwarz_d(random):
    def wave(x, y, z):
        return (cos(x - y) * cos(z) + cos(x + y) * cos(z)) / 2 - sin(x) * sin(y) * sin(z)

    return periodic("schwarz_d", random, wave, 1.5**0.5)


@case(3, exact="outside")
def lattice(random):
    cell, radius = random.uniform([0.7, 0.1], [1.3, 0.25])

    def inside(p):
        q = (p + cell / 2) % cell - cell / 2
        return np.any([norm(np.delete(q, axis, 1), axis=1) < radius for axis in range(3)], axis=0)

    return call("lattice", cell, radius), inside


@case(3, exact="nowhere")
def menger(random):
    """A point is cut away if two of its coordinates have a 1 in the same place in base 3."""
    size, levels = random.uniform(1, 2), random.integers(1, 4)

    def inside(p):
        digits = [np.floor((p / size + 0.5) * 3 ** (level + 1)) % 3 for level in range(levels)]
        is_cut = np.any([(digit == 1).sum(axis=1) >= 2 for digit in digits], axis=0)
        return (abs(p) < size / 2).all(axis=1) & ~is_cut

    return call("menger", size, levels), inside


@case(3, exact="outside")
def sierpinski(random):
    radius, levels = random.uniform(1, 1.5), random.integers(1, 3)
    corners = STANDING * radius
    in_piece = in_hull(corners / 2**levels)
    weights = 0.5 ** np.arange(1, levels + 1)
    places = [weights @ np.array(path) for path in itertools.product(corners, repeat=levels)]
    return call("sierpinski", radius, levels), lambda p: np.any(
        [in_piece(p - at) for at in places], axis=0
    )


@case(3, exact="nowhere", is_bound=False)
def mandelbulb(random):
    power = random.integers(3, 9)

    def inside(p):
        c = z = p * 2 ** (1 / (power - 1))
        for _ in range(3):
            r = np.minimum(norm(z, axis=1), 4)
            tilt = power * np.arccos(z[:, 1] / norm(z, axis=1))
            turn = power * np.arctan2(z[:, 0], z[:, 2])
            z = (r**power * [sin(tilt) * sin(turn), cos(tilt), sin(tilt) * cos(turn)]).T + c
        return norm(z, axis=1) < 1

    return call("mandelbulb", 1, power, iterations=3), inside


@case(3, exact="nowhere")
def thread_with_starts(random):
    starts, pitch = random.integers(2, 6), random.uniform(0.15, 0.3)
    root = 1 - 0.541266 * pitch

    def inside(p):
        phase = p[:, 1] / pitch + starts * np.arctan2(p[:, 2], p[:, 0]) / (2 * pi)
        profile = np.interp(phase, [1 / 16, 3 / 8, 5 / 8, 15 / 16], [1, root, root, 1], period=1)
        to_end = 1 - abs(p[:, 1])
        return (radius_of(p) < np.minimum(profile, root + to_end)) & (to_end > 0)

    return call("thread", 1, 2, pitch, starts=starts), inside


@case(3, exact="nowhere", is_bound=False)
def graded_lattice(random):
    rate = random.uniform(0.03, 0.06)

    def inside(p):
        q = np.sort(abs((p + 0.5) % 1 - 0.5), axis=1)
        return np.hypot(q[:, 0], q[:, 1]) < 0.2 - rate * p[:, 1]

    return f"lattice(1, p => 0.2 - {rate} * p.y)", inside
