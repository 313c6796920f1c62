"""Frosted glass, haze, bumps, brushing, shades and blurred reflections, in both kinds of light."""

import math

import numpy as np
import pytest
from PIL import Image

from support import share_off, to_linear

EITHER = pytest.mark.parametrize("kind", ["fast", "full"])
PLAIN = 'render(tonemap: "none", occlusion: 0)\n'
FROM_ABOVE = "camera([0, 10, 0], fov: 2 * atan(0.1), orthographic: true)\n"


def draw(sdfc, script, kind="fast", size="64x64"):
    return sdfc.render(script, "--light", kind, size=size)


def steepest(picture):
    return np.abs(np.diff(picture.astype(float), axis=0)).max()


@EITHER
@pytest.mark.parametrize(
    "shade, radius", [("sphere(0.12)", "none"), ("sphere(0.18)", "0.1"), ("box(0.5)", "0.2")]
)
def test_a_closed_shade_keeps_a_lamps_light_in(sdfc, kind, shade, radius):
    script = f"""camera([0, 2, 5], [0, 1, 0]); background(0); box([30, 0.2, 30]).matte(0.8)
        {shade}.shell(0.02).translate(y: 1); lamp([0, 1, 0], intensity: 2, radius: {radius})"""
    assert draw(sdfc, PLAIN + script, kind).max() == 0


@EITHER
def test_a_rough_floor_blurs_a_bright_tube_in_its_own_colour(sdfc, kind):
    script = """camera([0, 1, 6], [0, 0.3, 0]); ambient(0); background(0); plane().metal(0.9, 0.3)
        capsule([-3, 0.5, 0], [3, 0.5, 0], 0.1).matte(0).emissive([1, 0.02, 0.2], 4)"""
    blur = to_linear(draw(sdfc, PLAIN + script, kind)[43:50, 24:40])
    mean = blur.mean(axis=(0, 1))
    assert mean[0] > 0.2 and mean / mean[0] == pytest.approx([1, 0.02, 0.2], rel=0.1)
    assert (blur[..., 0].std(axis=1) < 0.2 * mean[0]).all()


@EITHER
def test_a_function_as_background_blurs_with_the_roughness(sdfc, kind):
    script = FROM_ABOVE.replace(", orthographic: true", "") + "background(d => step(0, d.z))\n"
    edges = [
        steepest(
            draw(sdfc, PLAIN + script + f"ambient(0); plane().metal(1, {r})", kind).mean(axis=1)
        )
        for r in (0, 0.1, 0.2)
    ]
    assert edges[0] > 200 and edges[0] > 3 * edges[1] > 6 * edges[2]


@EITHER
def test_frosted_glass_blurs_what_lies_behind_it(sdfc, kind):
    script = """ambient(0); background(0); plane().matte(0).emissive(p => step(0, p.z))
        box([9, 0.1, 9]).translate(y: 2).glass(roughness: %g)"""
    clear, frosted = (draw(sdfc, PLAIN + FROM_ABOVE + script % r, kind) for r in (0, 0.4))
    assert steepest(frosted.mean(axis=1)) < 0.15 * steepest(clear.mean(axis=1))
    assert to_linear(frosted).mean() == pytest.approx(to_linear(clear).mean(), rel=0.05)


@EITHER
def test_glass_has_the_alpha_of_what_it_keeps_back(sdfc, kind):
    script = 'render(transparent: true, tonemap: "none"); ambient(0); background(0)\n'
    script += FROM_ABOVE + "box([1, 1, 9]).glass(color: 0.5)"
    sdfc(sdfc.write(script), "-o", "a.png", "--size", "16x16", "--light", kind)
    alpha = np.asarray(Image.open(sdfc.folder / "a.png"))[..., 3] / 255
    assert alpha[:, 6:10].mean() == pytest.approx(1 - 0.5 * 0.96**2, abs=0.01)
    assert not alpha[:, :3].any()


@EITHER
@pytest.mark.parametrize("material", ["glass(1.45, #88d8a8, haze: 8)", "subsurface(0.8, 0.05)"])
def test_wax_has_a_lit_side_a_dark_side_and_a_dark_shadow(sdfc, kind, material):
    script = f"""camera([0, 10, 0], fov: 2 * atan(0.3), orthographic: true); sun([-1, 0.6, 0])
        background(0); plane().matte(0.2); sphere().translate(y: 1).{material}"""
    row = to_linear(draw(sdfc, PLAIN + script, kind))[30:34, :, 1].mean(axis=0)
    assert row[24:27].mean() > 2 * row[38:41].mean() > 0
    assert row[48:58].max() < 0.3 * row[:8].mean()


def test_a_cloud_casts_the_shadow_of_its_depth_with_no_veins(sdfc):
    script = """camera([0, 0.5, 0], fov: 2 * atan(1), orthographic: true); plane().matte(1)
        sun([0, 1, 0], softness: 0); sphere().displace(p => 0.35 * fbm(1.8 * p)).translate(y: 3)"""
    assert draw(sdfc, PLAIN + script + ".glass(1, haze: 1e-4)").min() >= 253
    assert to_linear(draw(sdfc, PLAIN + script + ".volume(5)")).max() < 0.12


@EITHER
def test_haze_that_is_zero_at_the_face_has_a_cloudy_core(sdfc, kind):
    script = """ambient(1); background(0)
        sphere().glass(1, haze: p => 0.95 * smoothstep(0.9, 0.5, length(p)))"""
    picture = to_linear(draw(sdfc, PLAIN + FROM_ABOVE + script, kind))
    assert picture[30:34, 30:34].mean() == pytest.approx(1 - math.exp(-0.95 * 1.4), rel=0.02)
    assert picture[32, 1].max() < 1e-3


@EITHER
@pytest.mark.parametrize(
    "ground",
    [
        "plane().matte(1).bump(p => 0.75 * p.x)",
        "plane().bump(p => 0.75 * p.x).matte(1)",
        "plane().bump(p => 0.75 * p.z).rotate(y: 90deg).scale(3).matte(1)",
        "plane().bump(p => 0.25 * p.x).matte(1).bump(p => 0.5 * p.x)",
        "union(plane().bump(p => 0.75 * p.x), sphere().translate(x: 9), blend: 0.1).matte(1)",
    ],
)
def test_bumps_shade_as_their_slope_would(sdfc, kind, ground):
    script = PLAIN.replace(")", ", bounces: 0)") + FROM_ABOVE + ground
    script += "; sun([-5, 12, 0], intensity: 0.5, softness: 0)"
    facing = np.dot([-5 / 13, 12 / 13], [-0.6, 0.8])
    assert to_linear(draw(sdfc, script, kind, "8x8")).mean() == pytest.approx(
        0.5 * facing, rel=0.03
    )


@EITHER
def test_brushing_draws_a_highlight_out_across_the_grooves(sdfc, kind):
    def extent(metal):
        script = "camera([0, 4, 0], fov: 90deg); lamp([0, 4, 0], radius: 0); background(0)\n"
        picture = draw(sdfc, PLAIN + script + f"plane().{metal}", kind)[..., 0]
        return (picture > picture.max() / 2).any(axis=0).sum(), (picture > picture.max() / 2).any(
            axis=1
        ).sum()

    wide, high = extent("metal(1, brushed: [1, 0, 0])")
    assert high > 3 * wide
    assert extent("metal(1, brushed: [1, 0, 0]).rotate(y: 90deg)") == pytest.approx(
        (high, wide), abs=2
    )


def test_gold_lettering_that_faces_the_camera_is_bright_and_not_even(sdfc):
    script = 'camera([0, 0, 4]); text("HH").center().scale(2).extrude(0.3).metal(#fc6)'
    picture = draw(sdfc, script, size="96x54")
    gold = picture[picture[..., 0] - picture[..., 2] > 80][:, 0]
    assert np.median(gold) > 190 and np.ptp(np.percentile(gold, [10, 90])) > 20


def test_the_shader_draws_the_new_materials_as_the_cpu_does(sdfc):
    script = """camera([0, 3, 6]); panel([-2, 4, 2], size: [3, 1], intensity: 12); ambient(0.1)
        plane(offset: -0.5).plastic(0.5).bump(p => 0.02 * noise(5 * p))
        sphere(0.5).metal(#fc6, brushed: 0.7).translate(x: -1.8)
        sphere(0.5).subsurface(#5c9).translate(x: -0.6)
        sphere(0.5).volume(p => 9 - 16 * length(p)).translate(x: 0.6)
        sphere(0.5).glass(roughness: 0.3).translate(x: 1.8)"""
    cpu, shader = (
        sdfc.render(script, "--samples", 4, "--backend", backend, size="96x54")
        for backend in ("cpu", "gl")
    )
    assert share_off(cpu, shader) < 0.02


@pytest.mark.parametrize(
    "script, message",
    [
        ('render(light: "best")', '"fast" or "full"'),
        ("render(bloom: 2)", "`bloom` must be from 0 to 1"),
        ("render(shutter: -1)", "`shutter` cannot be negative"),
        ("panel([0, 0, 0])", "must differ"),
        ("panel([0, 1, 0], size: [1, 0])", "`size` must be above 0"),
        ("panel([0, 1, 0], size: [1, 2, 3])", "a width and a height"),
        ("sphere().volume(-1)", "`density` cannot be negative"),
        ("sphere().volume([1, 2, 3])", "`density` must be a number or a function"),
        ("sphere().subsurface(1, 0)", "`depth` must be above 0"),
        ("sphere().metal(1, brushed: [1, 0])", "a number or a direction"),
        ("sphere().metal(1, brushed: 2)", "`brushed` must be from 0 to 1"),
        ("sphere().bump(1)", "`height`"),
    ],
)
def test_a_mistake_is_reported_at_the_call(sdfc, script, message):
    error = sdfc.error(script)
    assert error.startswith("scene.sdf:1:") and message in error


def test_bumps_and_brushing_do_not_refine_a_mesh(sdfc):
    def triangles(material):
        script = sdfc.write(f"sphere().{material}")
        return int(sdfc(script, "-o", "a.glb", "--tolerance", 0.01).stderr.split()[0])

    textured = triangles("metal(1, brushed: 1).bump(p => 0.1 * noise(9 * p))")
    assert textured < 1.1 * triangles("metal(1)")


def test_the_albedo_of_wax_is_its_colour(sdfc):
    script = FROM_ABOVE + "sphere().subsurface([0.1, 0.5, 0.9])"
    albedo = to_linear(sdfc.render(script, "--pass", "albedo", size="8x8"))[4, 4]
    assert albedo == pytest.approx([0.1, 0.5, 0.9], rel=0.02)
