"""Profiles that are carried along a path or turned about an axis, and gears that must mesh."""

import numpy as np
import pytest
from numpy import cos, pi, sin
from numpy.linalg import norm

from library_cases import bounds_of
from meshes import mesh_of

POINTS = np.random.default_rng(11).uniform(-2, 2, (4000, 3))
PATH = [[-1.5, 0, 0], [0, 0.2, 1], [1.2, 0.9, 0], [0.2, 1.5, -1]]


@pytest.mark.parametrize(
    "sweep, obvious, tolerance",
    [
        ("star().sweep([[0, 0, -1], [0, 0, 0.2], [0, 0, 1]])", "star().extrude(2)", 1e-4),
        (
            "star().sweep([[0, 0, -1], [0, 0, 1]], twist: 1)",
            "star().extrude_twisted(2, 1).rotate(z: 0.5)",
            1e-4,
        ),
        (
            f"circle(0.4).sweep({PATH}, closed: true)",
            f"tube({PATH}, 0.4, closed: true)",
            3e-3,
        ),
        (
            "rect([0.6, 1]).sweep([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]], smooth: false, "
            "closed: true)",
            "rect(2.6).difference(rect(1.4)).extrude(1)",
            1e-4,
        ),
    ],
)
def test_a_sweep_is_the_obvious_shape(sdfc, sweep, obvious, tolerance):
    swept, expected = sdfc.probe(sweep, POINTS), sdfc.probe(obvious, POINTS)
    assert (expected < 0).sum() > 100
    assert ((swept < 0) == (expected < 0))[abs(expected) > tolerance].all()
    low, high = bounds_of(sdfc, sweep)
    assert ((POINTS >= low) & (POINTS <= high))[expected < 0].all()


def test_a_sweep_keeps_its_profile_level_and_has_no_faces_within(sdfc):
    circle = [[1.3 * cos(angle), 0, 1.3 * sin(angle)] for angle in np.arange(12) * pi / 6]
    swept = sdfc.probe(f"triangle(0.8).sweep({circle}, closed: true)", POINTS)
    expected = sdfc.probe("triangle(0.8).revolve(1.3)", POINTS)
    assert abs(swept - expected)[expected < 0.5].max() < 3e-3


def test_a_loop_in_space_closes_without_a_step(sdfc):
    """By Pappus's theorem, the volume is the profile's area times the path's length."""
    volumes = [
        mesh_of(sdfc, f"{profile}.sweep({PATH}, closed: true)", cell=0.03)
        for profile in ("rect([0.5, 0.2])", "circle(sqrt(0.1 / pi))")
    ]
    assert volumes[0].euler_number() == 0
    assert volumes[0].volume() == pytest.approx(volumes[1].volume(), rel=0.01)
    start, heading = np.array(PATH[0]), np.array(PATH[1]) - PATH[0]
    heading = heading / norm(heading) + (start - PATH[3]) / norm(start - PATH[3])
    around = start + np.cross(POINTS[:200], heading) * 0.03
    before, after = (
        sdfc.probe(f"rect([0.5, 0.2]).sweep({PATH}, closed: true)", around + side * heading)
        for side in (-2e-3, 2e-3)
    )
    assert abs(before - after).max() < 2e-3


@pytest.mark.parametrize("teeth", [12, 17, 24])
def test_an_inner_gear_meshes_at_every_turn(sdfc, teeth):
    """The two never overlap, and do once the small one is a twentieth of a tooth out of step."""
    radius, near = teeth / 24, np.random.default_rng(1).uniform(
        [-1, 1.4, 0], [1, 2.1, 0], (9000, 3)
    )
    scene = (
        f"intersection(inner_gear(48, 2).rotate(time), gear({teeth}, {radius})"
        f".rotate(time * 2 / {radius} + SLIP).translate(y: {2 - radius}))"
    )
    for time in (0, 0.03, 0.08):
        assert sdfc.probe(scene.replace("SLIP", "0"), near, "--time", time).min() > -2e-4
    assert sdfc.probe(scene.replace("SLIP", str(2 * pi / teeth / 20)), near).min() < -2e-3
