"""A case for each flat shape; see library_cases.py."""

import itertools

import numpy as np
from numpy import cos, pi, sin
from numpy.linalg import norm

from library_cases import (
    ALONG,
    call,
    case,
    de_casteljau,
    in_balls,
    in_hull,
    on_circle,
    overlap_of_balls,
)


@case(2)
def ellipse(random):
    radii = random.uniform(0.15, 1.5, 2)
    return call("ellipse", radii), lambda p: norm(p / radii, axis=1) < 1


@case(2)
def ngon(random):
    sides, radius = random.integers(3, 14), random.uniform(0.5, 1.5)
    return call("ngon", sides, radius), in_hull(
        on_circle(radius, np.arange(sides) * 2 * pi / sides)
    )


@case(2)
def triangle(random):
    w, h = random.uniform(0.3, 1, 2)
    return call("triangle", 2 * w, 2 * h), in_hull([[-w, -h], [w, -h], [0, h]])


@case(2)
def trapezoid(random):
    w, h, t = random.uniform(0.3, 1, 3)
    return call("trapezoid", 2 * w, 2 * h, top=2 * t), in_hull([[-w, -h], [w, -h], [t, h], [-t, h]])


@case(2)
def rhombus(random):
    half = random.uniform(0.3, 1, 2)
    return call("rhombus", 2 * half), lambda p: abs(p / half).sum(axis=1) < 1


@case(2)
def parallelogram(random):
    size, skew = random.uniform(0.5, 2, 2), random.uniform(-1, 1)
    return call("parallelogram", size, skew), lambda p: (
        (abs(p[:, 0] - skew * p[:, 1] / size[1]) < size[0] / 2) & (abs(p[:, 1]) < size[1] / 2)
    )


@case(2)
def plus(random):
    half, bar = random.uniform(0.8, 1.2), random.uniform(0.1, 0.75)
    return call("plus", 2 * half, 2 * bar), lambda p: (
        (abs(p) < [half, bar]).all(axis=1) | (abs(p) < [bar, half]).all(axis=1)
    )


@case(2)
def arrow(random):
    shaft, head = random.uniform(0.1, 0.4), random.uniform(0.5, 1.2)
    in_head = in_hull([[0, 1], [head / 2, 1 - head], [-head / 2, 1 - head]])
    return call("arrow", 2, shaft, head=head), lambda p: (
        in_head(p) | (abs(p - [0, -head / 2]) < [shaft / 2, 1 - head / 2]).all(axis=1)
    )


@case(2)
def ring(random):
    radius, half = random.uniform(0.5, 1), random.uniform(0.05, 0.4)
    return call("ring", radius, 2 * half), lambda p: (
        (norm(p, axis=1) > radius - half) & (norm(p, axis=1) < radius + half)
    )


@case(2)
def arc(random):
    radius, angle, half = random.uniform([0.6, 0.5, 0.1], [1, 5.4, 0.2])
    centers = on_circle(radius, (ALONG - 0.5) * angle)
    return call("arc", radius, angle, 2 * half), in_balls(centers, half)


@case(2)
def pie(random):
    radius, angle = random.uniform([0.5, 0.5], [1.5, 6])
    return call("pie", radius, angle), lambda p: (
        (norm(p, axis=1) < radius) & (abs(np.arctan2(p[:, 0], p[:, 1])) < angle / 2)
    )


@case(2)
def heart(random):
    side = random.uniform(0.5, 1.5)
    lobe = side / 8**0.5
    middle = [0, (lobe - side / 2) / 2]
    in_lobes = in_balls(np.array([[-lobe, lobe], [lobe, lobe]]) + middle, side / 2)
    return call("heart", 2 * lobe + side), lambda p: (
        in_lobes(p) | (abs(p - middle).sum(axis=1) < 2 * lobe)
    )


@case(2)
def moon(random):
    radius, shift = random.uniform([0.8, 0.2], [1.2, 1.5])
    return call("moon", radius, shift), lambda p: (
        (norm(p, axis=1) < radius) & (norm(p - [shift, 0], axis=1) > radius)
    )


@case(2)
def vesica(random):
    across, up, inside = overlap_of_balls(random, [1, 0])
    return call("vesica", 2 * across, 2 * up), inside


@case(2)
def egg(random):
    """The balls that touch both of its sides have their centres on the axis."""
    radius, setback, tip = random.uniform([0.6, 0.3, 0.1], [0.9, 1, 0.5])
    rise = ((setback + radius - tip) ** 2 - setback**2) ** 0.5
    height = radius + rise + tip
    centers = np.outer(ALONG * rise + radius - height / 2, [0, 1])
    radii = radius + setback - np.hypot(setback, ALONG * rise)
    return call("egg", radius, height, tip=tip), in_balls(centers, radii)


@case(2)
def drop(random):
    radius, height, tip = random.uniform([0.4, 1.5, 0.05], [0.7, 2.5, 0.3])
    centers = de_casteljau([[0, radius - height / 2], [0, height / 2 - tip]], ALONG)
    return call("drop", radius, height, tip=tip), in_balls(centers, radius + (tip - radius) * ALONG)


@case(2, exact="nowhere")
def gear(random):
    """The flank is traced by the end of a string that is unwound from the base circle."""
    teeth, pressure = random.integers(6, 50), random.uniform(0.25, 0.45)
    unwound = np.linspace(0, 2, 2000)
    x, y = cos(unwound) + unwound * sin(unwound), sin(unwound) - unwound * cos(unwound)

    def swept(r):
        return np.interp(r, cos(pressure) * np.hypot(x, y), np.arctan2(y, x))

    def inside(p):
        r = norm(p, axis=1)
        from_tooth = np.arccos(cos(teeth * np.arctan2(p[:, 0], p[:, 1]))) / teeth
        in_tooth = (from_tooth < pi / (2 * teeth) + swept(1) - swept(r)) & (r < 1 + 2 / teeth)
        return in_tooth | (r < 1 - 2.5 / teeth)

    return call("gear", teeth, 1, pressure=pressure), inside


@case(2, exact="outside")
def honeycomb(random):
    """A wall is where two cells' centres are about equally near."""
    cell, half = random.uniform([0.6, 0.03], [1.2, 0.15])
    steps = np.array(list(itertools.product(range(-7, 8), repeat=2)))
    centers = cell * steps @ [[1, 0], [0.5, 0.75**0.5]]

    def inside(p):
        squares = np.sort((centers**2).sum(axis=1) - 2 * p @ centers.T, axis=1)
        return (squares[:, 1] - squares[:, 0]) / (2 * cell) < half

    return call("honeycomb", cell, 2 * half), inside


@case(2)
def segment(random):
    ends = random.uniform(-1, 1, (2, 2))
    return call("segment", *ends, 0.3), in_balls(de_casteljau(ends, ALONG), 0.15)


@case(2, exact="outside")
def polyline(random):
    points = random.uniform(-1, 1, (4, 2))
    centers = [de_casteljau([points[i - 1], points[i]], ALONG) for i in range(4)]
    return call("polyline", points, 0.2, closed=True), in_balls(np.concatenate(centers), 0.1)


@case(2, exact="outside")
def bezier(random):
    points = random.uniform(-1, 1, (random.integers(3, 5), 2))
    return call("bezier", points, 0.2), in_balls(de_casteljau(points, ALONG), 0.1)


@case(2, exact="outside")
def spline(random):
    """Through even points of a circle, it is that circle."""
    count, radius = random.integers(8, 12), random.uniform(0.6, 1)
    points = on_circle(radius, np.arange(count) * 2 * pi / count)
    return call("spline", points, 0.2, closed=True), in_balls(
        on_circle(radius, ALONG * 2 * pi), 0.1
    )
