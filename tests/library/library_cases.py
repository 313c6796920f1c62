"""What the tests of the library's shapes share. No inside test here uses the library's formulas.

A case takes a random generator, and gives a script's expression and a function from an array of
points, of two or three columns, to whether each is inside.
"""

import itertools
import json
from dataclasses import dataclass
from typing import Callable

import numpy as np
from numpy import cos, sin
from numpy.linalg import norm


@dataclass
class Case:
    make: Callable
    width: int
    exact: str  # Where the distance is exact: "everywhere", "outside" or "nowhere".
    is_bound: bool = True


def case(width, exact="everywhere", is_bound=True):
    return lambda make: Case(make, width, exact, is_bound)


def cases_in(*modules):
    return {
        name: value
        for module in modules
        for name, value in vars(module).items()
        if isinstance(value, Case)
    }


def call(name, *arguments, **named):
    def spell(value):
        return value if isinstance(value, str) else str(np.asarray(value).tolist()).lower()

    words = [*map(spell, arguments), *(f"{key}: {spell(value)}" for key, value in named.items())]
    return f"{name}({', '.join(words)})"


def bounds_of(sdfc, expression):
    return np.array(json.loads(sdfc.check(f"print(bounds({expression}))\nsphere()")))


def radius_of(p):
    """The distance from the y axis."""
    return np.hypot(p[:, 0], p[:, 2])


def in_hull(corners):
    """Inside every line or plane through some corners that has all the others to one side."""
    corners = np.asarray(corners, dtype=float)
    planes = []
    for face in itertools.combinations(corners, corners.shape[1]):
        _, sizes, axes = np.linalg.svd(np.array(face[1:]) - face[0])
        for normal in (axes[-1], -axes[-1]):
            if sizes[-1] > 1e-9 and ((corners - face[0]) @ normal).max() < 1e-9:
                planes.append([*normal, face[0] @ normal])
    planes = np.array(planes)
    return lambda p: (p @ planes[:, :-1].T < planes[:, -1]).all(axis=1)


def in_balls(centers, radii):
    """Inside any of many balls, which lie close enough together to stand for a sweep."""
    limit = np.broadcast_to(radii, len(centers)) ** 2 - (centers**2).sum(axis=1)
    return lambda p: ((p**2).sum(axis=1)[:, None] - 2 * p @ centers.T < limit).any(axis=1)


def on_circle(radius, angles):
    """Points at angles from +y towards +x."""
    return radius * np.stack([sin(angles), cos(angles)], axis=1)


def extruded(inside, height):
    return lambda p: inside(p[:, [0, 2]] * [1, -1]) & (abs(p[:, 1]) < height / 2)


def de_casteljau(points, t):
    rows = [np.asarray(point) for point in points]
    while len(rows) > 1:
        rows = [a + (b - a) * t[:, None] for a, b in zip(rows, rows[1:])]
    return rows[0]


ALONG = np.linspace(0, 1, 300)


def overlap_of_balls(random, axis):
    """The half thickness and half width of what two balls share, and its inside test."""
    radius, apart = random.uniform([1, 0.1], [1.5, 0.8])
    shift = apart * np.array(axis)
    return (
        radius - apart,
        (radius**2 - apart**2) ** 0.5,
        lambda p: (norm(p - shift, axis=1) < radius) & (norm(p + shift, axis=1) < radius),
    )
