"""Full light against closed forms, and against Cycles's pictures in tests/bench/lit."""

import math

import numpy as np
import pytest

from support import ROOT, load_picture, to_linear

BOTH = pytest.mark.parametrize("backend", ["cpu", "gl"])


def from_above(half):
    return f"camera([0, 10, 0], fov: 2 * atan({half} / 10), orthographic: true)\n"


def light(sdfc, script, backend="cpu", size="32x32", samples=64, exposure=1, kind="full"):
    """The light at each pixel, unfiltered."""
    settings = f'render(tonemap: "none", occlusion: 0, exposure: {exposure}, light: "{kind}")\n'
    arguments = "--samples", samples, "--backend", backend, "--no-denoise", "--size", size
    assert sdfc(sdfc.path_of(settings + script), "-o", "a.png", *arguments).stderr == ""
    return to_linear(load_picture(sdfc.folder / "a.png")) / exposure


def places(count, half):
    return ((np.arange(count) + 0.5) / count * 2 - 1) * half


@BOTH
def test_a_closed_glowing_room_is_its_emission_over_one_less_its_albedo(sdfc, backend):
    script = """
        camera([0.3, 0.2, 1], fov: 80deg); ambient(9); background(9)
        union(box([4, 3, 5]).shell(0.1), sphere(0.4).translate(z: -1))
          .matte([0.2, 0.5, 0.8]).emissive(0.1)"""
    mean = light(sdfc, script, backend).mean(axis=(0, 1))
    assert mean == pytest.approx(0.1 / (1 - np.array([0.2, 0.5, 0.8])), rel=0.01)


WHITE_MATERIALS = [
    "matte(1)",
    "plastic(1, 0)",
    "plastic(1, 0.9)",
    "metal(1, 0)",
    "metal(1, 0.5)",
    "metal(1, 1)",
    "metal(1, brushed: 1)",
    "glass()",
    "glass(2.4, dispersion: 0.1)",
    "glass(roughness: 0.6)",
    "glass(haze: 2)",
    "subsurface(1, 0.1)",
    "volume(3)",
    "volume(p => 4 + 3 * sin(5 * p.x))",
    "matte(1).bump(p => 0.03 * noise(9 * p))",
    "material(color: 1, metal: 0.3, specular: 0.5, glass: 0.4, roughness: 0.2)",
]
FURNACE = "camera([1, 2, 6], fov: 25deg); ambient(0.3); background(0.3)\n"


@pytest.mark.parametrize("material", WHITE_MATERIALS)
def test_a_white_material_passes_the_furnace(sdfc, material):
    picture = light(sdfc, FURNACE + f"union(sphere(), torus(1.2, 0.3)).{material}")
    assert picture[8:24, 8:24].mean(axis=(0, 1)) == pytest.approx([0.3] * 3, rel=0.015)


def test_every_white_material_passes_the_furnace_in_a_shader(sdfc):
    balls = "".join(
        f"sphere(0.4).{material}.translate([{i % 4 - 1.5}, 0, {i // 4 - 1.5}])\n"
        for i, material in enumerate(WHITE_MATERIALS)
    )
    picture = light(sdfc, from_above(2) + "ambient(0.3); background(0.3)\n" + balls, "gl")
    assert picture.reshape(4, 8, 4, 8, 3).mean(axis=(1, 3, 4)) == pytest.approx(0.3, rel=0.02)


@pytest.mark.parametrize("kind, backend", [("full", "cpu"), ("full", "gl"), ("fast", "cpu")])
@pytest.mark.parametrize("density, depth", [("0.8", 1.6), ("p => 1.5 * p.y ^ 2", 1)])
def test_a_slab_of_smoke_follows_beers_law(sdfc, kind, backend, density, depth):
    slab = f"box([40, 2, 40]).volume({density}, color: 0).translate(y: 2)\n"
    seen = light(sdfc, from_above(1) + slab + "ambient(0); background(1)", backend, kind=kind)
    assert seen.mean() == pytest.approx(math.exp(-depth), rel=0.015)
    if backend == "cpu":
        under = "camera([0, 0.5, 0]); sun([0, 4, 3], softness: 0); plane().matte(1)"
        shadow = light(sdfc, slab + under, kind=kind)
        assert shadow.mean() == pytest.approx(0.8 * math.exp(-depth / 0.8), rel=0.03)


def corner_form_factor(x, z):
    """Of a rectangle one unit above a parallel point, with one corner straight over it."""
    a, b = np.hypot(1, x), np.hypot(1, z)
    return (x / a * np.arctan(z / a) + z / b * np.arctan(x / b)) / (2 * np.pi)


@pytest.mark.parametrize(
    "kind, backend, source",
    [
        ("full", "cpu", "panel([0, 1, 0], size: [2, 1], intensity: 2)"),
        ("full", "gl", "panel([0, 1, 0], size: [2, 1], intensity: 2)"),
        ("fast", "cpu", "panel([0, 1, 0], size: [2, 1], intensity: 2)"),
        ("fast", "gl", "panel([0, 0.5, 0], size: [1, 0.5], intensity: 2).scale(2)"),
        ("full", "cpu", "ambient(0); box([2, 0.002, 1]).translate(y: 1).matte(0).emissive(2)"),
    ],
)
def test_a_panel_gives_its_form_factor(sdfc, kind, backend, source):
    camera = "camera([0, 0.9, 0], fov: 2 * atan(2 / 0.9), orthographic: true)\n"
    picture = light(sdfc, camera + source + "; plane().matte(1)", backend, kind=kind)[..., 0]
    x, z = np.meshgrid(places(32, 2), places(32, 2))
    expected = 2 * sum(corner_form_factor(1 + i * x, 0.5 + k * z) for i in (-1, 1) for k in (-1, 1))
    assert picture.mean() == pytest.approx(expected.mean(), rel=0.01)
    assert np.abs(picture - expected).mean() < 0.03 * expected.mean()


@pytest.mark.parametrize("kind", ["fast", "full"])
def test_a_panel_half_below_the_horizon_gives_the_light_of_the_other_half(sdfc, kind):
    ground = from_above(0.5) + "; plane().matte(1); "
    sunk = light(sdfc, ground + "panel([1, 0, 0], size: [2, 2], intensity: 2)", kind=kind)
    half = "panel([1, 0.5, 0], [0, 0.5, 0], [2, 1], intensity: 2)"
    assert sunk.mean() == pytest.approx(light(sdfc, ground + half).mean(), rel=0.03)


@pytest.mark.parametrize("kind", ["fast", "full"])
def test_a_mirror_shows_a_panel_at_its_own_size_and_brightness(sdfc, kind):
    script = "panel([0, 3, 0], size: [2, 1], intensity: 0.5); background(0); plane().metal(1, 0)"
    expected = np.zeros((32, 32))
    expected[12:20, 8:24] = 0.5
    assert light(sdfc, from_above(2) + script, kind=kind)[..., 0] == pytest.approx(
        expected, abs=0.02
    )


@pytest.mark.parametrize(
    "source, falling",
    [
        ("sun([3, 4, 0], intensity: 0.5, softness: 0)", 0.4),
        ("sun([3, 4, 0], intensity: 0.5, softness: 30deg)", 0.4),
        ("lamp([0, 2, 0], intensity: 2, radius: 0)", 0.5),
        ("lamp([0, 2, 0], intensity: 2, radius: 1)", 0.5),
        ("spot([0, 2, 0], intensity: 2); spot([1, 2, 0], [9, 0, 0])", 0.5),
        ("for (i in range(40)) { lamp([3, 4, 0], intensity: i / 78).rotate(y: i * 9deg) }", 0.32),
        ("ambient(0); sphere(1).translate([3, 4, 0]).matte(0).emissive(10)", 0.32),
        ("ambient(d => d.y > 0.99 ? 20 : 0.1)", 0.1 + 19.9 * (1 - 0.99**2)),
    ],
)
def test_lights_have_the_same_units_as_in_fast_light(sdfc, source, falling):
    picture = light(sdfc, from_above(0.01) + source + "; plane().matte(1)", size="16x16")
    assert picture.mean() == pytest.approx(falling, rel=0.012)
    assert picture.std() < 0.1 * falling


def test_a_moving_emitter_and_a_panoramas_sun_are_aimed_at(sdfc):
    ground = from_above(0.01) + "plane().matte(1)\n"
    ball = "sphere(0.05).matte(0).emissive(4000).translate([3, 4, 0]).rotate(y: 2 + time)"
    aimed = light(sdfc, ground + "ambient(0); " + ball, size="16x16")
    assert aimed.mean() == pytest.approx(0.32, rel=0.02) and aimed.std() < 0.04

    texels = np.zeros((128, 256, 4), dtype=np.uint8)
    texels[32, 70] = 128, 128, 128, 140
    sdfc.write(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 128 +X 256\n" + texels.tobytes(), "a.hdr")
    aimed = light(sdfc, ground + 'ambient("a.hdr")', size="16x16")
    height = (0.5 - 32.5 / 128) * math.pi
    texel = 2048 * (math.pi / 128) ** 2 * math.cos(height)
    assert aimed.mean() == pytest.approx(texel * math.sin(height) / math.pi, rel=0.03)
    assert aimed.std() < 0.2 * aimed.mean()


def test_a_diffuse_bounce_sees_ambient_and_a_mirror_the_background(sdfc):
    script = """ambient([0.5, 0, 0]); background([0, 0, 0.5])
        plane().material(color: 1, metal: p => step(0, p.x))"""
    picture = light(sdfc, from_above(1) + script)
    assert picture[16, 4] == pytest.approx([0.5, 0, 0], abs=0.01)
    assert picture[16, 28] == pytest.approx([0, 0, 0.5], abs=0.01)


# The camera lies below the lens, which hangs in the only hole of a black roof.
UNDER_A_ROOF = """
    camera([0, 0.2, 0], fov: 2 * atan(1.5 / 0.2), orthographic: true, up: [0, 0, -1])
    plane().matte(1)
    box([200, 0.01, 200]).difference(cylinder(0.5, 1)).translate(y: 4).matte(0)
"""


@BOTH
@pytest.mark.parametrize(
    "source", ["sun([0, 1, 0], softness: 0)", "lamp([0, 104, 0], intensity: 1e4, radius: 0)"]
)
def test_a_lens_conserves_the_light_that_enters_it(sdfc, backend, source):
    lens = "sphere(3).translate(y: 2.94).intersection(sphere(3).translate(y: -2.94))"
    script = f"{UNDER_A_ROOF} {source}; {lens}.translate(y: 3.8).glass()"
    picture = light(sdfc, script, backend, "48x48", samples=32, exposure=0.02)[..., 0]
    assert picture.max() > 4, "the lens gathers its light"
    assert picture.sum() * (3 / 48) ** 2 == pytest.approx(math.pi * 0.5**2 * 0.96**2, rel=0.025)


def test_a_mirror_throws_a_sharp_suns_light(sdfc):
    script = """sun([-1, 0.001, 0], softness: 0); plane().matte(1)
        box([0.01, 1, 1]).rotate(z: 45deg).translate(y: 1).metal(0.6, 0)"""
    camera = "camera([0, 0.2, 0], fov: 2 * atan(0.25 / 0.2), orthographic: true)\n"
    bounced = 1 / (1 - 0.6 * 0.1)
    assert 0.6 < light(sdfc, camera + script).mean() < 0.6 * bounced + 0.02


def test_a_prism_throws_its_rainbow_where_snells_law_puts_it(sdfc):
    script = """
        camera([-1.2, 0.2, 0], [-1.2, 0, 0], fov: 2 * atan(1 / 0.2), orthographic: true)
        sun([0, 1, 0], softness: 0); plane().matte(1)
        box([200, 0.01, 200]).difference(box([0.05, 1, 3])).translate(y: 4.1).matte(0)
        box([1, 1, 3]).translate(y: -0.5)
          .intersection(plane([0.5, -sqrt(0.75), 0], offset: 0.2 * sqrt(0.75)))
          .translate(y: 4).glass(1.5, dispersion: 0.1)"""
    row = light(sdfc, script, size="96x96", samples=32, exposure=0.5)[32:64].mean(axis=0)
    x = places(96, 1) - 1.2
    for channel, index in enumerate([1.45, 1.5, 1.55]):
        expected = -3.8 * math.tan(math.asin(index / 2) - math.radians(30))
        lit = np.where(row[:, channel] > 0.1 * row[:, channel].max(), row[:, channel], 0)
        assert (lit * x).sum() / lit.sum() == pytest.approx(expected, abs=0.015)


def test_a_floor_under_water_is_as_bright_as_the_faces_allow(sdfc):
    script = "sun([0, 1, 0.2], softness: 0); plane().matte(0.1); box([9, 1, 9]).glass(1.33)"
    passed, trapped = 0.98, 0.47
    expected = 0.1 * 0.98 * passed**2 / 1.33**2 / (1 - 0.1 * trapped)
    picture = light(sdfc, from_above(1) + "background(0); " + script, exposure=4)
    assert picture.mean() == pytest.approx(expected, rel=0.03)


def test_fog_is_dark_in_a_sealed_room_and_shows_the_shaft_of_a_window(sdfc):
    room = """camera([0, 0, 3], fov: 50deg); sun([0, 1, 0], intensity: 4); ambient(0.01)
        fog(1, 0.1); box([6, 4, 8]).shell(0.1)%s.matte(0)"""
    assert light(sdfc, room % "").max() == 0
    columns = light(sdfc, room % ".difference(box([1, 1, 1]).translate(y: 2))").mean(axis=(0, 2))
    assert columns[16] > 0.03 and columns[2] < 0.01 * columns[16]


@pytest.mark.parametrize("name", ["room", "yard", "neon", "caustic", "blob", "gyroid"])
def test_the_mean_light_agrees_with_cycles(sdfc, name):
    folder = ROOT / "tests/bench/lit"
    arguments = "--light", "full", "--samples", 48
    pictures = sdfc.render(folder / f"{name}.sdf", *arguments, size="320x180"), load_picture(
        folder / f"{name}.png"
    )
    ours, theirs = (picture.reshape(18, 10, 32, 10, 3).mean(axis=(1, 3)) for picture in pictures)
    assert np.abs(ours - theirs).mean() < 1 and np.abs(ours - theirs).max() < 8
