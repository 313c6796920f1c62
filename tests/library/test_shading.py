"""Materials, soft light, cameras, passes and defaults, and the errors that each can give."""

import numpy as np
import pytest
from PIL import Image

from support import share_off, to_linear
from test_optics import FROM_ABOVE, PLAIN, center, light, near, places


def test_a_materials_function_has_the_shapes_own_point_and_normal(sdfc):
    picture = light(
        sdfc,
        FROM_ABOVE.format(half=1)
        + """
        ambient(1)
        sphere(2).matte((p, normal) => [p.x / 4, 0.8 * normal.x, 0.2 + p.y])
          .rotate(z: 90deg).scale(0.5).translate(y: -3)""",
    )
    assert center(picture) == pytest.approx([0.5, 0.8, 0.2], abs=0.01)


@pytest.mark.parametrize("backend", ["cpu", "gl"])
def test_a_pattern_that_changes_right_at_the_surface_draws_no_noise(sdfc, backend):
    solid, flat = (
        sdfc.render(f"camera([1, 2, 5]); plane().matte(p => checker({p}))", "--backend", backend)
        for p in ("p", "p.xz")
    )
    assert share_off(solid, flat) == 0


def test_materials_mix_across_a_blend(sdfc):
    picture = light(
        sdfc,
        FROM_ABOVE.format(half=1.5)
        + """
        ambient(1); background([0, 0, 1])
        union(sphere().translate(x: -0.8).matte([1, 0, 0]),
              sphere().translate(x: 0.8).metal([0, 0, 1], roughness: 0), blend: 0.5)""",
    )
    assert picture[16, 4] == near([1, 0, 0])
    assert picture[16, 28] == near([0, 0, 1])
    assert min(center(picture)[[0, 2]]) > 0.2


def test_the_last_material_wins_and_emission_adds(sdfc):
    script = "ambient(0.5); sphere().metal(1).matte([1, 0.4, 0]).emissive([0, 0.1, 0.2], 2)"
    assert center(light(sdfc, script)) == near([0.5, 0.4, 0.4])


def test_a_halo_fades_smoothly_to_nothing_at_its_reach(sdfc):
    script = "ambient(0); background(0); sphere(0.5).emissive(1, glow: 1)"
    row = light(sdfc, FROM_ABOVE.format(half=2) + script, size="201x201")[100, :, 0]
    across = places(201, 2)
    assert not row[across > 1.5].any()
    halo = row[(across > 0.52) & (across < 1.2)]
    assert halo[0] > 0.1 and halo[-1] > 0
    assert (np.diff(halo) < 0).all()


def penumbra(sdfc, shape, lights, samples=1):
    """The light along the floor, through the shadow of a shape whose edge is 2 above the origin."""
    return light(
        sdfc,
        f"""
        camera([0, 0.5, 0], fov: 2 * atan(0.01), orthographic: true)
        {lights}; plane().matte(1); {shape}""",
        size="400x2",
        samples=samples,
    )[0, :, 0]


@pytest.mark.parametrize(
    "shape",
    [
        "sphere().translate([-1, 2, 0])",
        "box([2, 0.002, 4]).translate([-1, 2, 0])",
        "box().rotate(z: 45deg).translate([-sqrt(0.5), 2, 0])",
    ],
)
def test_a_soft_shadow_rises_evenly_and_lets_no_light_through(sdfc, shape):
    row = penumbra(sdfc, shape, "sun([0, 1, 0], softness: 12deg)")
    across = places(400, 1)
    assert not row[(across > -0.9) & (across < 0)].any()
    assert (row[across > 0.55] == 1).all()
    assert ((row > 0.05) & (row < 0.95)).sum() > 40
    assert 0 <= np.diff(row).min() and np.diff(row).max() < 0.04


def share_of_disc_below(x):
    x = np.clip(x, -1, 1)
    return 0.5 + (np.arcsin(x) + x * np.sqrt(1 - x * x)) / np.pi


@pytest.mark.parametrize("samples, within", [(16, 0.3), (1024, 0.05)])
def test_more_samples_approach_the_true_shadow_of_an_edge(sdfc, samples, within):
    plate = "box([4, 0.002, 4]).translate([-2, 2, 0])"
    row = penumbra(sdfc, plate, "sun([0, 1, 0], softness: 12deg)", samples)
    true = share_of_disc_below(places(400, 1) / (2 * np.tan(np.radians(12))))
    assert np.abs(row - true).max() < within
    assert np.diff(row).min() >= 0 and np.diff(row).max() < 0.03


def test_a_wire_hides_only_part_of_a_large_light(sdfc):
    wire = "cylinder(0.005, 4, axis: [0, 0, 1]).translate(y: 2)"
    assert 0.3 < penumbra(sdfc, wire, "sun([0, 1, 0], softness: 12deg)", 16).min() < 0.99


@pytest.mark.parametrize("lights", ["sun([0, 1, 0], softness: 0)", "lamp([0, 9, 0], 1, 81, 0)"])
def test_a_light_with_no_size_casts_a_sharp_shadow(sdfc, lights):
    row = penumbra(sdfc, "box([2, 0.1, 4]).translate([-1, 2, 0])", lights)
    assert not row[:199].any() and (row[201:] > 0.95).all()


@pytest.mark.parametrize("radius", [0.3, 0.0015])
@pytest.mark.parametrize("samples", [1, 16])
def test_a_shape_within_a_lamps_radius_casts_no_shadow(sdfc, radius, samples):
    lamp = f"lamp([0, 2, 0], intensity: 3, radius: {radius})"
    bulb = f"sphere({radius}).translate(y: 2)"
    assert penumbra(sdfc, bulb, lamp, samples) == near(penumbra(sdfc, "", lamp))


def test_a_sun_reaches_into_an_endless_lattice(sdfc):
    scene = "camera([1, 1, 5], [0, 0, 0], 5deg); sun([1, 2, 3]); sphere(0.2).repeat(2).matte(1)"
    assert center(light(sdfc, scene))[0] > 0.8


def test_an_endless_shape_under_an_open_sky_casts_long_shadows(sdfc):
    roof = "box([9, 1, 9]).repeat([0, 0, 5]).translate(y: 30)"
    assert not penumbra(sdfc, roof, "sun([0, 1, 0], softness: 0)").any()


def test_occlusion_darkens_a_corner_and_not_an_open_face(sdfc):
    script = (
        FROM_ABOVE.format(half=5)
        + """
        render(samples: 1, tonemap: "none"); ambient(1); union(plane(), box(2)).matte(1)"""
    )
    row = to_linear(sdfc.render(script, size="101x101"))[50, :, 0]
    assert row[50] == row[100] == 1
    assert row[61] < 0.7
    assert (np.diff(row[61:]) >= 0).all()


def test_a_matcap_is_read_by_the_normal_and_the_lights_are_added(sdfc):
    quarters = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [0, 0, 0]]], dtype=np.uint8)
    Image.fromarray(quarters.repeat(8, 0).repeat(8, 1)).save(sdfc.folder / "ball.png")
    picture = light(
        sdfc,
        """
        camera([4, 1, 2], fov: 27deg); ambient(0.5); sphere().matcap("ball.png", color: 0.4)""",
    )
    assert picture[10, 10] == near([1, 0.2, 0.2])
    assert picture[10, 22] == near([0.2, 1, 0.2])
    assert picture[22, 10] == near([0.2, 0.2, 1])
    assert picture[22, 22] == near([0.2, 0.2, 0.2])


def write_sky(sdfc):
    """A Radiance file whose upper half is 4 in red to the left of -z, and in green to the right."""
    texels = np.zeros((32, 64, 4), dtype=np.uint8)
    texels[:16, :32] = [128, 0, 0, 131]
    texels[:16, 32:] = [0, 128, 0, 131]
    sdfc.write(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n" + texels.tobytes(), "sky.hdr")


def test_a_panorama_keeps_its_range_and_its_bearings(sdfc):
    write_sky(sdfc)
    picture = light(sdfc, 'camera([0, 0, 9]); background("sky.hdr"); box()', exposure=0.1)
    assert picture[4, 4] == near([4, 0, 0])
    assert picture[4, 28] == near([0, 4, 0])
    assert not picture[28].any()


def test_a_panorama_lights_a_matte_surface_by_the_cosine(sdfc):
    write_sky(sdfc)
    script = 'camera([5, 0, 0]); ambient("sky.hdr"); box().matte(0.25)'
    assert center(light(sdfc, script)) == pytest.approx([0, 0.5, 0], abs=0.02)


def test_lights_and_cameras_follow_transforms(sdfc):
    scene = """
        camera([1, 3, 6], [0, 0.5, 0]); sun([1, 2, 0]); lamp([-2, 2, 1], intensity: 4, radius: 0.2)
        spot([0, 4, 3], [0, 0, 0], 15deg, #f00, 30, 0.1); plane(); sphere().translate(y: 1)"""
    moved = "rotate(x: 20deg, y: 100deg, z: 50deg) { translate([3, -2, 5]) {" + scene + "} }"
    plain = PLAIN.format(exposure=1) + "background(0.2)\n"
    assert share_off(sdfc.render(plain + scene), sdfc.render(plain + moved)) < 0.005


def test_an_orthographic_camera_shows_near_and_far_at_one_size(sdfc):
    script = (
        "ambient(1); background(0); sphere().translate([-2, 7, 0]); sphere().translate([2, -50, 0])"
    )
    covered = light(sdfc, FROM_ABOVE.format(half=4) + script, size="128x128")[..., 0] > 0
    assert covered[:, :64].sum() == pytest.approx(np.pi * 16**2, rel=0.03)
    assert covered[:, 64:].sum() == pytest.approx(np.pi * 16**2, rel=0.03)


@pytest.mark.parametrize("focus, width", [(10, 0), (5, 1)])
def test_an_aperture_blurs_what_is_out_of_focus(sdfc, focus, width):
    picture = sdfc.render(
        f"""
        render(tonemap: "none"); ambient(1); plane().matte(p => step(0, p.x))
        camera([0, 10, 0], fov: 2 * atan(0.1), aperture: 0.5, focus: {focus})""",
        size="64x64",
    )
    row = picture[..., 0].mean(axis=0)
    assert ((row > 2) & (row < 254.5)).sum() / 32 == pytest.approx(width, abs=0.1)


def test_edges_are_smooth_by_default_and_hard_with_one_sample(sdfc):
    script = 'render(tonemap: "none"); ambient(1); background(0); sphere().matte(1)'
    assert set(np.unique(sdfc.render(script, "--samples", 1))) == {0, 255}
    assert len(np.unique(sdfc.render(script))) > 6


def test_the_outline_of_a_box_has_no_dark_specks(sdfc):
    script = "camera([0, 5, 6], fov: 12deg); sun([0, 1, 1]); background(1); box().rotate(y: 10deg)"
    assert light(sdfc, script + ".matte(1)", size="600x600").min() > 0.1


def test_metal_reflects_the_ambient_light_where_no_background_is_given(sdfc):
    def top_of_ball(ambient):
        return light(sdfc, f"camera([0, 5, 0]); ambient({ambient}); sphere().metal(1, 0)")[16, 16]

    assert (top_of_ball([0.4, 0, 0]) - top_of_ball(0) > [0.3, -0.01, -0.01]).all()


def test_the_filmic_curve_keeps_bright_tones_apart_and_is_dithered(sdfc):
    script = FROM_ABOVE.format(half=4) + "ambient(0); plane().emissive(p => exp2(p.x - 2))"
    picture = sdfc.render(script, size="32x32")[..., 0]
    assert (np.diff(picture.mean(axis=0)) > 0).all()
    assert np.ptp(sdfc.render(FROM_ABOVE.format(half=4) + "ambient(0.3); plane().matte(1)")) == 1


def test_a_transparent_picture_has_straight_alpha(sdfc):
    sdfc.render('render(transparent: true, tonemap: "none"); ambient(1); sphere().matte([1, 0, 0])')
    pixels = np.asarray(Image.open(sdfc.folder / "picture.png"))
    alpha = pixels[..., 3]
    assert alpha[0, 0] == 0 and alpha[45, 80] == 255 and ((alpha > 0) & (alpha < 255)).any()
    assert (pixels[alpha > 0][:, :3] == [255, 0, 0]).all()


def test_the_depth_pass_has_sixteen_bits(sdfc):
    script = sdfc.write("render(depth: 20); camera([0, 0, 7.3]); box([2, 2, 2])")
    sdfc(script, "-o", "depth.png", "--size", "33x33", "--pass", "depth")
    depth = np.asarray(Image.open(sdfc.folder / "depth.png"))
    assert depth[0, 0] == 0
    assert depth[12:21, 12:21] == pytest.approx(65535 * (1 - 6.3 / 20), abs=4)


def test_the_normal_pass_is_in_the_worlds_axes(sdfc):
    picture = sdfc.render("camera([2, 3, 6]); sphere()", "--pass", "normal", size="33x33")
    assert center(picture) == pytest.approx(127.5 * (1 + np.array([2, 3, 6]) / 7), abs=2)


def test_the_steps_pass_is_brightest_where_rays_graze(sdfc):
    picture = sdfc.render("camera([0, 5, 0]); torus()", "--pass", "steps", size="65x65").sum(axis=2)
    assert picture.max() > picture[32, 50] > picture[0, 0]


@pytest.mark.parametrize(
    "small, large",
    [
        ("sphere(0.001)", "sphere(1)"),
        ("box(1)", "box(5000)"),
        ("sphere(0.001).glass()", "sphere(1000).glass()"),
        ("torus().metal(#fc6)", "torus().metal(#fc6).translate([300, -200, 100])"),
    ],
)
def test_the_default_picture_is_the_same_at_any_size_and_place(sdfc, small, large):
    picture = sdfc.render(small, "--samples", 2)
    assert picture.std() > 10
    assert share_off(picture, sdfc.render(large, "--samples", 2)) < 0.005


@pytest.mark.parametrize("shape", ["box([9, 1, 1])", "box([1, 9, 1])", "circle(3)", "rect([9, 1])"])
@pytest.mark.parametrize("size", ["96x54", "54x96"])
def test_the_default_camera_frames_the_shapes(sdfc, shape, size):
    covered = sdfc.render(f"background(0); {shape}", size=size).any(axis=2)
    assert not covered[[0, -1]].any() and not covered[:, [0, -1]].any()
    assert max(covered.any(axis=0).mean(), covered.any(axis=1).mean()) > 0.6


def test_what_moves_out_of_sight_does_not_widen_the_default_view(sdfc):
    still = sdfc.render("sphere()", "--samples", 1)
    stirred = sdfc.render("sphere(); torus(0.4, 0.1).rotate(x: time)", "--samples", 1)
    assert share_off(still, stirred) < 0.005


@pytest.mark.parametrize(
    "shape",
    [
        "box([3, 0.3, 0.3]).rotate(y: time, z: 0.7 * time)",
        "sphere(0.4).translate(x: 2, y: 3 * abs(sin(3 * time))).rotate(y: time)",
        "capsule([0, 0, 0], [3 * sin(time), 3 * cos(time), 0], 0.2)",
    ],
)
def test_the_default_camera_holds_a_shape_wherever_it_goes(sdfc, shape):
    for time in np.arange(0, 6.3, 0.45):
        covered = sdfc.render(f"background(0); {shape}", "--time", time, size="64x36").any(axis=2)
        assert covered.any() and not covered[[0, -1]].any() and not covered[:, [0, -1]].any()


def test_upright_metal_shines_against_a_dark_background(sdfc):
    wall = "box([3, 3, 0.1]).metal(#fc6)"
    usual, dark = (center(sdfc.render(stage + wall)) for stage in ["", "background(0); "])
    assert (dark >= usual).all()


def test_the_default_camera_keeps_out_of_an_endless_shape(sdfc):
    assert sdfc.render("sphere(0.3).repeat([1, 1, 1])", "--samples", 1).std() > 8


def test_the_studios_floor_touches_the_lowest_point_of_a_shape(sdfc):
    """A ball's own box would put the floor lower once the ball is turned."""
    turned = sdfc.render("sphere().rotate(x: 45deg)", "--samples", 1)
    assert turned.min() < 50


def test_a_flat_metal_is_not_dark(sdfc):
    assert center(sdfc.render("circle().metal(#fc6)")) == pytest.approx([255, 204, 102], abs=3)


def test_a_flat_scene_shows_its_colours_as_they_are(sdfc):
    assert list(center(sdfc.render("circle().matte(#e8552d)"))) == [0xE8, 0x55, 0x2D]


@pytest.mark.parametrize(
    "script",
    [
        "param k = 0 in [0, 1]; sun([1, 1, 1], softness: 0.3 * k); plane(offset: -1); sphere()",
        "param k = 0 in [0, 1]; sphere().glass(1.2 + k, dispersion: 0.1 * k)",
        "param k = 0 in [0, 1]; render(occlusion: k, exposure: 1 + k); torus().metal(1, k)",
    ],
)
def test_a_param_stays_live_in_the_shading(sdfc, script):
    constant = script.replace("param k = 0 in [0, 1]", "let k = 0.7")
    live = sdfc.render(script, "-D", "k=0.7", "--samples", 1)
    assert share_off(live, sdfc.render(constant, "--samples", 1)) < 0.002
    assert "uniform float u_k;" in sdfc(sdfc.write(script), "-o", "-", "--format", "glsl").stdout


@pytest.mark.parametrize(
    "script, message",
    [
        ("camera([0, 0, 5])\ncamera([0, 0, 6])", "2:1: error: `camera` is given twice"),
        ("background(0)\nbackground(1)", "2:1: error: `background` is given twice"),
        ("for (i in range(2)) { render() }", "`render` is given twice"),
        ("if (time > 1) { camera([0, 0, 5]) }", "cannot depend on `time`"),
        ("camera([1, 1, 1], [1, 1, 1])", "looks at itself"),
        ("camera([0, 0, 5], fov: 40)", "`fov`"),
        ("sun([0, 0, 0])", "towards the sun"),
        ("lamp([0, 1, 0], radius: -1)", "`radius` cannot be negative"),
        ('render(tonemap: "aces")', '"filmic" or "none"'),
        ("render(samples: 0)", "`samples`"),
        ("render(size: [100, 40000])", "`size`"),
        ("render(bounces: 65)", "`bounces`"),
        ("sphere().plastic(1, roughness: 2)", "`roughness` must be from 0 to 1"),
        ("sphere().matte([1, 0])", "`color`"),
        ('sphere().matte("red")', "such as `#ff8800`"),
        ("sphere().glass(#f00)", "write `color:`"),
        ("sphere().matte(p => p.xy)", "`color`"),
        ("sphere().matte(() => 1)", "must take `p`, `(p, normal)` or"),
        ("sphere().emissive(1, glow: p => 1)", "`glow` cannot vary"),
        ("\nbackground(d => d.xy)", "scene.sdf:2:"),
        ('sphere().matcap("missing.png")', "missing.png"),
        ('sphere().matcap("scene.sdf")', "cannot read"),
        ("for (i in range(257)) { lamp([i, 1, 0]) }", "at most 256 lights"),
        ('field(p => _ask("clearance_at", p, 1))', "only the library's shading"),
    ],
)
def test_a_mistake_is_reported_in_the_script(sdfc, script, message):
    errors = sdfc.error(script)
    assert message in errors
    assert errors.startswith("scene.sdf:")


def test_the_limits_can_be_reached(sdfc):
    script = (
        "render(bounces: 64, size: [32768, 1]); for (i in range(256)) { lamp([i, 1, 0]) }; box()"
    )
    assert sdfc.check(script) == ""


@pytest.mark.parametrize(
    "script, message",
    [
        ("camera([0, 0, 5], [0, 0, 9]); sphere()", "no shape is in the camera's view"),
        ("camera([0, 0, 5]); sphere().translate(y: 9)", "around [0, 9, 0]"),
        ("camera([0, 0, 5]); sphere(6)", "inside a shape"),
        ("camera([0, -1, 5]); plane()", "under a plane"),
        ("param r = 0; sphere(1 / r)", "the camera is inside a shape"),
        ("sphere(1).difference(sphere(2))", "there is nothing of this shape to draw"),
        ("plane(); sphere()\nsun([1, -2, 1])", "2:1: warning: the sun is under a plane"),
        (
            "ambient(1); sun([0, 1, 0]); sphere()\nlamp([0, 0, 0])",
            "2:1: warning: the light is inside",
        ),
        ("sphere().matte([255, 128, 0])", "write #ff8000"),
    ],
)
def test_a_picture_that_must_come_out_wrong_says_why(sdfc, script, message):
    assert message in sdfc.check(script)


@pytest.mark.parametrize(
    "shape",
    [
        "sphere(6).shell(0.1)",
        "sphere(6).glass()",
        "box().translate(x: 3)",
        "sphere(); lamp([0, 0, 0], radius: 1)",
        "sphere().repeat([3, 3, 3]); sun([0, -1, 0])",
    ],
)
def test_a_camera_that_sees_something_draws_no_warning(sdfc, shape):
    assert sdfc.check(f"camera([0, 0, 5]); {shape}") == ""
