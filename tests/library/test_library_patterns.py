"""Patterns, colours and motion. Each formula is probed as a field, so the point is live in it."""

import colorsys

import numpy as np
import pytest
from PIL import Image

from support import share_off, to_linear

POINTS = np.random.default_rng(11).uniform(-6, 6, (3000, 3))
UNIT = np.random.default_rng(12).uniform(0, 1, (300, 3))
TIMES = np.outer(np.linspace(-0.5, 1.5, 401), [1, 0, 0])


def values(sdfc, formula, points):
    return sdfc.probe(f"primitive(p => {formula}, [vec3(-endless), vec3(endless)])", points)


def colors(sdfc, formula, points):
    return np.stack([values(sdfc, f"({formula}).{channel}", points) for channel in "rgb"], axis=1)


@pytest.mark.parametrize(
    "formula, low, high, steepest",
    [
        ("value_noise(p)", -1, 1, 6.5),
        ("value_noise(p.xy)", -1, 1, 5.4),
        ("value_noise(p.x)", -1, 1, 3.8),
        ("cellular(p)", 0, 1.8, 1.01),
        ("cellular(p.xy)", 0, 1.5, 1.01),
        ("fbm(p)", -1, 1, 6),
        ("wood(p, 1)", 0, 1, 20),
        ("marble(p)", 0, 1, 150),
    ],
)
def test_noise_is_continuous_and_uses_its_range(sdfc, formula, low, high, steepest):
    step = np.random.default_rng(1).normal(size=POINTS.shape) * 0.01
    here, there = values(sdfc, formula, np.concatenate([POINTS, POINTS + step])).reshape(2, -1)
    assert low <= here.min() and here.max() <= high
    assert here.std() > 0.06 * (high - low)
    assert (abs(there - here) <= steepest * np.linalg.norm(step, axis=1) + 1e-4).all()


def test_voronoi_without_jitter_is_the_grid(sdfc):
    nearest, second, name = colors(sdfc, "voronoi(p, 0)", POINTS).T
    offset = np.sort(abs(POINTS % 1 - 0.5), axis=1)
    assert np.allclose(nearest, np.linalg.norm(offset, axis=1), atol=1e-5)
    assert np.allclose(second, np.linalg.norm(offset - [0, 0, 1], axis=1), atol=1e-5)
    assert (name == values(sdfc, "voronoi(p, 0).z", np.floor(POINTS) + 0.5)).all()
    assert len(set(name)) == len(np.unique(np.floor(POINTS), axis=0))


@pytest.mark.parametrize(
    "formula, share",
    [
        ("stripes(p.x, 0.3)", 0.3),
        ("stripes(p.x, 0.3, blur: 0.2)", 0.3),
        ("grid(p.xy, 0.2)", 1 - 0.8**2),
        ("dots(p.xy, 0.3)", np.pi * 0.3**2),
        ("bricks(p.xy, 0.2).x", 0.8 * 0.9),
    ],
)
def test_patterns_cover_their_share(sdfc, formula, share):
    assert values(sdfc, formula, POINTS).mean() == pytest.approx(share, abs=0.025)


@pytest.mark.parametrize(
    "formula", ["value_noise(p)", "voronoi(p).z", "fbm(p)", "wood(p)", "marble(p)"]
)
def test_patterns_are_the_same_in_the_shader(sdfc, formula):
    script = f"sphere(2).matte(p => abs({formula}))"
    cpu, gl = (
        sdfc.render(script, "--samples", 1, "--backend", on, size="64x64") for on in ("cpu", "gl")
    )
    assert share_off(cpu, gl) < 0.02


def test_hsv_matches_colorsys(sdfc):
    rgb = np.array([colorsys.hsv_to_rgb(*row) for row in UNIT])
    assert np.allclose(colors(sdfc, "hsv(p.x, p.y, p.z)", UNIT), to_linear(255 * rgb), atol=1e-4)
    assert np.allclose(colors(sdfc, "to_hsv(srgb(p))", rgb), UNIT, atol=1e-3)


def test_oklab_matches_the_values_in_css_and_reverses(sdfc):
    primaries = [
        [0.62796, 0.22486, 0.12585],
        [0.86644, -0.23389, 0.1795],
        [0.45201, -0.03246, -0.31153],
    ]
    assert np.allclose(colors(sdfc, "to_oklab(p)", np.eye(3)), primaries, atol=1e-4)
    back = colors(sdfc, "(c => oklab(c.x, c.y, c.z))(to_oklab(p))", UNIT)
    assert np.allclose(back, UNIT, atol=1e-4)
    assert np.allclose(
        colors(sdfc, "oklch(p.x, p.y, p.z)", [[0.62796, 0.25768, 0.51023]]), [[1, 0, 0]], atol=1e-3
    )


def test_ramp_is_even_in_lightness(sdfc):
    grey = values(sdfc, "ramp(p.x, [0, 1, 0.125], [0, 0.25, 1]).g", TIMES)
    assert np.allclose(np.cbrt(grey), np.interp(TIMES[:, 0], [0, 0.25, 1], [0, 1, 0.5]), atol=1e-3)


@pytest.mark.parametrize(
    "name, halfway, highest",
    [
        ("ease_in", 0.125, 1),
        ("ease_out", 0.875, 1),
        ("ease_in_out", 0.5, 1),
        ("ease_back", 1.0875, 1.1),
        ("ease_elastic", 1.0625, 1.498),
        ("ease_bounce", 0.765625, 1),
    ],
)
def test_easing_goes_from_rest_to_rest(sdfc, name, halfway, highest):
    eased = values(sdfc, f"{name}(p.x)", TIMES)
    assert np.allclose(eased[:101], 0, atol=1e-5) and np.allclose(eased[300:], 1, atol=1e-5)
    assert np.allclose([eased[200], eased.max()], [halfway, highest], atol=5e-3)
    assert abs(np.diff(eased)).max() < 0.1


def test_keyframes_interpolate_jump_and_loop(sdfc):
    t, keys = TIMES[:, 0], "[[0.1, 2], [0.4, -1], [0.9, 3]]"
    line = ([0.1, 0.4, 0.9], [2, -1, 3])
    assert np.allclose(
        values(sdfc, f"keyframes(p.x, {keys})", TIMES), np.interp(t, *line), atol=1e-4
    )
    looped = values(sdfc, f"keyframes(p.x + 0.001, {keys}, loop: true)", TIMES)
    assert np.allclose(looped, np.interp((t - 0.099) % 0.8 + 0.1, *line), atol=1e-4)
    assert (values(sdfc, "keyframes(p.x, [[0.5, 0], [0.5, 1]])", TIMES) == (t >= 0.5)).all()
    assert np.allclose(
        values(sdfc, "ping_pong(p.x, 1)", TIMES),
        np.arccos(np.cos(2 * np.pi * t)) / np.pi,
        atol=1e-5,
    )
    assert "no earlier" in sdfc.error("sphere(keyframes(time, [[1, 1], [0, 2]]))")


@pytest.fixture
def quarters(sdfc):
    """A picture whose quarters are, from the top left, greys of 0, 51, 153 and 255."""
    Image.fromarray(np.kron([[0, 51], [153, 255]], np.ones((8, 8))).astype(np.uint8)).save(
        sdfc.folder / "map.png"
    )
    return np.array([0, 51, 153, 255])


def test_pictures_are_upright_from_each_side(sdfc, quarters):
    places = np.array([[-1, 1], [1, 1], [-1, -1], [1, -1]]) / 4
    flat = np.pad(places, [(0, 0), (0, 1)])
    assert np.allclose(
        values(sdfc, 'image("map.png", p.xy + 3.5).r', flat), to_linear(quarters), atol=1e-3
    )
    for normal, right, up in [
        ([0, 0, 1], [1, 0, 0], [0, 1, 0]),
        ([1, 0, 0], [0, 0, -1], [0, 1, 0]),
        ([0, 0, -1], [-1, 0, 0], [0, 1, 0]),
        ([0, 1, 0], [1, 0, 0], [0, 0, -1]),
    ]:
        seen = values(sdfc, f'triplanar("map.png", 2)(p, {normal}).r', 2 * places @ [right, up])
        assert np.allclose(seen, to_linear(quarters), atol=1e-3)


def test_a_height_map_keeps_its_levels(sdfc, quarters):
    on_top = [
        [x, 2 * level / 255, z]
        for (z, x), level in zip([(-1, -1), (-1, 1), (1, -1), (1, 1)], quarters)
    ]
    assert np.allclose(sdfc.probe('heightfield("map.png", 4, relief: 2)', on_top), 0, atol=2e-3)
