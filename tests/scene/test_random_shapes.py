"""Seeded random trees of shapes: their boxes hold them, and their steps leave no holes."""

import numpy as np
import pytest
from support import share_off
from test_surfaces import UNLIT


def random_shape(rng, depth):
    def n(low, high):
        value = round(rng.uniform(low, high), 2)
        return f"({value} * (1 + 0.2 * sin(time)))" if rng.random() < 0.08 else f"({value})"

    def v(low, high):
        return f"[{n(low, high)}, {n(low, high)}, {n(low, high)}]"

    def s():
        return random_shape(rng, depth - 1)

    leaves = [
        lambda: f"sphere({n(0.3, 0.8)})",
        lambda: f"box({v(0.2, 1.5)})",
        lambda: f"cylinder({n(0.2, 0.7)}, {n(0.3, 1.5)})",
        lambda: f"torus({n(0.4, 0.8)}, {n(0.05, 0.2)})",
        lambda: f"cone({n(0.3, 0.8)}, {n(0.5, 1.5)})",
        lambda: f"star({n(0.4, 0.9)}).extrude({n(0.1, 0.6)})",
        lambda: f"rect({n(0.2, 0.5)}).rotate({n(0, 1)}).revolve({n(0.2, 0.7)})",
        lambda: f"field(p => dot(p * p, {v(1, 9)}) - 1)",
    ]
    operators = [
        lambda: f"union({s()}, {s()}.translate({v(-0.7, 0.7)}), blend: {n(0, 0.4)})",
        lambda: f"union({s()}, {s()}.translate({v(-0.7, 0.7)}))",
        lambda: f"difference({s()}, {s()}.translate({v(-0.6, 0.6)}))",
        lambda: f"intersection({s()}, {s()}.offset(0.3), blend: {n(0, 0.1)})",
        lambda: f"{s()}.rotate({n(-3, 3)}, {v(0.1, 1)}).translate({v(-0.3, 0.3)})",
        lambda: f"{s()}.scale({v(0.3, 1.5)} * [1, -1, 1])",
        lambda: f"{s()}.scale({n(0.6, 1.4)})",
        lambda: f"{s()}.offset({n(-0.03, 0.2)})",
        lambda: f"{s()}.shell({n(0.05, 0.2)})",
        lambda: f"{s()}.twist({n(-3, 3)})",
        lambda: f"{s()}.displace(p => {n(0.02, 0.15)} * sin({n(3, 14)} * (p.x + p.y)))",
        lambda: f"{s()}.warp(p => p + {n(0.05, 0.2)} * sin({n(2, 7)} * p.yzx))",
        lambda: f"{s()}.repeat([{n(0.3, 0.5)}, 0, 0], count: {rng.choice([2, 40])})",
    ]
    return rng.choice(operators if depth else leaves)()


def script_for(seed):
    return f"let s = {random_shape(np.random.default_rng(seed), 3)}\n"


@pytest.mark.parametrize("seed", range(20))
def test_nothing_lies_outside_the_box(sdfc, seed):
    corners = "field(p => p.x < 0 ? bounds(s)[0][p.y] : bounds(s)[1][p.y], lipschitz: 1)"
    places = [[side, axis, 0] for side in (-1, 1) for axis in range(3)]
    box = sdfc.probe(script_for(seed) + corners, places, "--time", 1).reshape(2, 3)
    points = np.random.default_rng(seed).uniform(box[0], box[1], (3000, 3))
    points[range(3000), np.arange(3000) % 3] = np.resize((box + [[-1e-3], [1e-3]]).ravel(), 3000)
    assert sdfc.probe(script_for(seed) + "s", points, "--time", 1).min() > 0


@pytest.mark.parametrize("seed", range(20, 32))
def test_picture_is_that_of_timid_steps(sdfc, seed):
    timid = "field(p => min(s.distance(p), 1), bounds: [vec3(-30), vec3(30)], lipschitz: 12)"
    pictures = [
        sdfc.render(f"{UNLIT}{script_for(seed)}{shape}.matte(p => 0.5 + p / 5)", "--time", 1)
        for shape in ("intersection(s, box(60))" if seed % 2 else "s", timid)
    ]
    assert share_off(*pictures) < 0.001
