"""Light against closed forms: each scene here has a brightness that can be worked out by hand."""

import math

import numpy as np
import pytest

from support import share_off, to_linear

PLAIN = 'render(samples: 1, tonemap: "none", occlusion: 0, exposure: {exposure})\n'
FROM_ABOVE = "camera([0, 10, 0], fov: 2 * atan({half} / 10), orthographic: true)\n"


def light(sdfc, script, size="33x33", exposure=1, samples=1):
    """The light at each pixel."""
    picture = sdfc.render(PLAIN.format(exposure=exposure) + script, "--samples", samples, size=size)
    return to_linear(picture) / exposure


def center(picture):
    return picture[picture.shape[0] // 2, picture.shape[1] // 2]


def places(count, half):
    """Where the pixels' centres lie, across a view from -half to half."""
    return ((np.arange(count) + 0.5) / count * 2 - 1) * half


def near(value):
    """Within what eight bits of sRGB can tell apart."""
    return pytest.approx(value, rel=0.015, abs=0.001)


def looking_down(degrees):
    """A camera that sees the origin at this angle to the y axis, looking towards -z."""
    return f"camera(10 * [0, cos({degrees}deg), sin({degrees}deg)], fov: 1deg)\n"


def fresnel(degrees, index):
    """The reflectance of the two polarisations, in the textbook's form with angles."""
    incident = math.radians(degrees)
    if math.sin(incident) >= index:
        return 1, 1
    bent = math.asin(math.sin(incident) / index)
    across = math.sin(incident - bent) / math.sin(incident + bent)
    along = math.tan(incident - bent) / math.tan(incident + bent)
    return across**2, along**2


def test_matte_adds_ambient_to_each_light_times_its_cosine(sdfc):
    picture = light(
        sdfc,
        looking_down(20)
        + """
        ambient([0.1, 0.2, 0.05]); ambient(0.05)
        sun([3, 4, 0], color: [1, 0.5, 0], intensity: 0.5)
        sun([0, 5, 12], softness: 0); sun([0, -1, 0])
        plane().matte([0.5, 0.8, 1])""",
    )
    falling = np.array([0.15, 0.25, 0.1]) + np.array([0.5, 0.25, 0]) * 4 / 5 + 5 / 13
    assert center(picture) == near(falling * [0.5, 0.8, 1])


@pytest.mark.parametrize("radius", [0, 0.2])
def test_a_lamp_falls_off_with_the_square_of_the_distance(sdfc, radius):
    script = f"lamp([0, 2, 0], intensity: 3, radius: {radius}); plane().matte(1)"
    row = light(sdfc, FROM_ABOVE.format(half=4) + script)[16, :, 0]
    distance = np.hypot(places(33, 4), 2)
    assert row == near(3 / distance**2 * 2 / distance)


def test_a_spot_is_a_lamp_within_its_cone(sdfc):
    script = "spot([0, 2, 0], [0, 0, 0], 45deg, intensity: 3, fade: 0.2); plane().matte(1)"
    row = light(sdfc, FROM_ABOVE.format(half=4) + script)[16, :, 0]
    across = np.abs(places(33, 4))
    inside = across < 2 * math.tan(math.radians(36))
    assert row[inside] == near(6 / np.hypot(across[inside], 2) ** 3)
    assert not row[across > 2].any()


@pytest.mark.parametrize(
    "material",
    [
        "matte(1)",
        "plastic(1)",
        "plastic(1, 0.9)",
        "metal(1, 0)",
        "metal(1, 0.3)",
        "metal(1, 1)",
        "glass()",
        "glass(2.4, dispersion: 0.1)",
        "glass(haze: 0.7)",
        "material(color: 1, metal: 0.3, specular: 0.5, glass: 0.4, roughness: 0.2)",
    ],
)
def test_a_white_furnace_neither_gains_nor_loses_light(sdfc, material):
    script = f"""
        camera([1, 2, 6]); ambient(0.5); background(0.5)
        union(sphere(), torus(1.4, 0.3), box().translate(y: 1.4)).{material}"""
    picture = sdfc.render(PLAIN.format(exposure=1) + script, "--samples", 3, size="64x48")
    assert np.abs(picture - 187.5).max() < 2


@pytest.mark.parametrize("roughness", [0.5, 0.75, 1])
@pytest.mark.parametrize("degrees", [0, 50])
def test_a_rough_white_metal_returns_the_light_of_a_sun(sdfc, roughness, degrees):
    fov, count = 165, 301
    picture = light(
        sdfc,
        f"""
        camera([0, 1, 0], fov: {fov}deg); background(0)
        sun([sin({degrees}deg), cos({degrees}deg), 0], softness: 0)
        plane().metal(1, {roughness})""",
        size=f"{count}x{count}",
        exposure=0.08,
    )
    film = places(count, math.tan(math.radians(fov / 2)))
    weights = (1 + film[:, None] ** 2 + film[None, :] ** 2) ** -2
    returned = (picture[..., 0] * weights).sum() / weights.sum()
    assert returned / math.cos(math.radians(degrees)) == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize("degrees", [5, 60, 80])
def test_a_mirror_has_schlicks_fresnel_term(sdfc, degrees):
    script = "ambient(0); background(1); plane().metal([0.9, 0.5, 0.1], roughness: 0)"
    color = np.array([0.9, 0.5, 0.1])
    wanted = color + (1 - color) * (1 - math.cos(math.radians(degrees))) ** 5
    assert center(light(sdfc, looking_down(degrees) + script)) == near(wanted)


BREWSTER = math.degrees(math.atan(1.5))


@pytest.mark.parametrize("degrees", [1, 30, BREWSTER, 70, 85])
def test_glass_reflects_what_fresnel_says(sdfc, degrees):
    script = "ambient(0); background(d => step(0, d.y)); box([9, 2, 9]).translate(y: -1)"
    picture = light(sdfc, looking_down(degrees) + script + ".glass(color: 0)")
    assert center(picture) == near([sum(fresnel(degrees, 1.5)) / 2] * 3)


def test_at_brewsters_angle_one_polarisation_is_reflected_square_to_the_refracted_ray(sdfc):
    target = [0, -math.sin(math.radians(BREWSTER)), -math.cos(math.radians(BREWSTER))]
    picture = light(
        sdfc,
        looking_down(BREWSTER)
        + f"""
        ambient(0); background(d => [step(0, d.y), 0, 0]); plane().glass()
        sphere(0.01).translate({target}).emissive([0, 1, 0])""",
    )
    reflected = ((1.5**2 - 1) / (1.5**2 + 1)) ** 2 / 2
    assert center(picture) == near([reflected, 1 - reflected, 0])


@pytest.mark.parametrize("degrees", [20, 41, 42.5, 60])
def test_past_the_critical_angle_all_light_is_reflected(sdfc, degrees):
    picture = light(
        sdfc,
        f"""
        camera([0, -1, 0], [sin({degrees}deg), cos({degrees}deg) - 1, 0], fov: 0.1deg)
        ambient(0); background(d => [step(0, d.y), step(d.y, 0), 0]); plane().glass()""",
    )
    reflected = sum(fresnel(degrees, 1 / 1.5)) / 2
    assert (reflected == 1) == (degrees > math.degrees(math.asin(1 / 1.5)))
    assert center(picture) == near([1 - reflected, reflected, 0])


@pytest.mark.parametrize("index, degrees", [(1.5, 1), (2.4, 1), (1.5, 70)])
@pytest.mark.parametrize("thickness", [0.1, 0.003, 1e-5])
def test_a_pane_passes_the_sum_of_its_inner_reflections(sdfc, index, degrees, thickness):
    script = f"ambient(0); background(d => step(d.y, 0)); box([9, {thickness}, 9]).glass({index})"
    reflected = sum(fresnel(degrees, index)) / 2
    passed = center(light(sdfc, looking_down(degrees) + script))
    assert passed == near([(1 - reflected) / (1 + reflected)] * 3)


@pytest.mark.parametrize("thickness", [0.001, 0.002, 0.003])
def test_a_bubble_looks_the_same_however_thin_it_is(sdfc, thickness):
    thin, usual = (
        sdfc.render(f"sphere().shell({wall}).glass(); sphere(0.4)", "--samples", 1)
        for wall in (thickness, 0.005)
    )
    assert share_off(thin, usual) < 0.02


def test_glass_absorbs_by_depth(sdfc):
    script = "ambient(0); background(1); box([9, 2.5, 9]).glass(1, color: [0.9, 0.6, 0.3])"
    assert center(light(sdfc, looking_down(0) + script)) == near(np.array([0.9, 0.6, 0.3]) ** 2.5)


def test_haze_looks_the_same_at_any_size(sdfc):
    def ball(size):
        glass = f"glass(color: [0.9, 0.6, 0.3] ^ (1 / {size}), haze: 0.8 / {size})"
        return light(sdfc, f"ambient(1); background(0); sphere({size}).{glass}")

    assert center(ball(1))[1] > 0.1
    assert center(ball(0.1)) == near(center(ball(1)))
    assert center(ball(100)) == near(center(ball(1)))


@pytest.mark.parametrize("index, left", [(1, 0.5 * 0.8), (0, 0.5**2)])
def test_the_later_glass_fills_an_overlap(sdfc, index, left):
    shapes = ["box([9, 2, 9]).glass(1, 0.5)", "box([8, 1, 8]).glass(1, 0.8)"]
    script = f"ambient(0); background(1); {shapes[1 - index]}; {shapes[index]}"
    assert center(light(sdfc, looking_down(0) + script)) == near([left] * 3)


def test_glass_within_glass_reflects_by_the_ratio_of_the_two(sdfc):
    picture = light(
        sdfc,
        """
        camera([0, 1, 0], fov: 1deg); ambient(0); background(d => step(0, d.y))
        plane(offset: 2).glass(1.2); box([9, 2, 9]).translate(y: -1).glass(2.4, color: 0)""",
    )
    assert center(picture) == near([((2.4 - 1.2) / (2.4 + 1.2)) ** 2] * 3)


def test_each_colour_is_bent_by_its_own_index(sdfc):
    picture = light(
        sdfc,
        looking_down(60)
        + """
        ambient(0); background(0); plane().glass(1.5, dispersion: 0.2)
        plane(offset: -1).matte(0).emissive(p => -p.z)""",
    )
    indices = np.array([1.4, 1.5, 1.6])
    landing = np.tan(np.arcsin(math.sin(math.radians(60)) / indices))
    passed = [1 - sum(fresnel(60, index)) / 2 for index in indices]
    assert center(picture) == near(landing * passed)


@pytest.mark.parametrize("index", [1.3, 1.5])
def test_a_ball_lens_focuses_where_optics_says(sdfc, index):
    """Parallel rays near the axis all land on a dot at the focus, and on no dot elsewhere."""
    focus = index / (2 * (index - 1))

    def share_on_dot(distance):
        picture = light(
            sdfc,
            FROM_ABOVE.format(half=0.12)
            + f"""
            ambient(0); background(0); sphere().glass({index})
            plane(offset: {-distance}).matte(0).emissive(p => step(length(p.xz), 0.005))""",
        )
        return (picture[..., 0] > 0.5).mean()

    assert share_on_dot(focus) > 0.99
    assert share_on_dot(0.85 * focus) < 0.1
    assert share_on_dot(1.15 * focus) < 0.1


def under_glass(sdfc, glass):
    """The light on a white floor, straight below some glass that is lit from above."""
    return center(
        light(
            sdfc,
            f"""
        camera([3, 0.05, 0], fov: 0.1deg); sun([0, 1, 0], softness: 0); background(0)
        plane().matte(1); {glass}""",
            exposure=0.25,
        )
    )


def test_a_balls_caustic_is_brightest_at_its_focus(sdfc):
    heights = [1.15, 1.5, 1.85, 4]
    pools = [under_glass(sdfc, f"sphere().glass(1.5).translate(y: {y})")[0] for y in heights]
    assert max(pools) == pools[1] > 2
    assert pools[3] < 0.5


def test_a_panes_shadow_is_what_the_pane_passes(sdfc):
    lit = under_glass(sdfc, "box([2, 0.5, 2]).translate(y: 2).glass(color: [1, 0.5, 0.1])")
    assert lit == near(0.96 / 1.04 * np.sqrt([1, 0.5, 0.1]))


def test_a_lamp_inside_glass_is_tinted_by_it(sdfc):
    script = """
        camera([3, 0.05, 0], fov: 0.1deg); lamp([0, 2, 0], intensity: 4, radius: 0)
        plane().matte(1); box([2, 1, 2]).translate(y: 2).glass(color: [1, 0.5, 0.1])"""
    assert center(light(sdfc, script)) == near(0.96 * np.sqrt([1, 0.5, 0.1]))


def test_waves_gather_light_under_their_crests(sdfc):
    def floor_light(height):
        water = f"field(p => p.y - 1 - {height} * cos(4 * p.x), bounds: [[-5, -1, -5], [5, 2, 5]])"
        return under_glass(sdfc, water + ".glass(1.33)")[0]

    assert floor_light(0) == near(1 - (0.33 / 2.33) ** 2)
    assert floor_light(0.05) > 1.1 and floor_light(-0.05) < 0.9


def test_a_caustic_carries_what_is_inside_the_glass(sdfc):
    pane = "box([2, 0.5, 2]).translate(y: 2).glass(); sphere(0.1).translate(y: 2).matte(0)"
    assert under_glass(sdfc, pane) == near([0, 0, 0])
    red, green, blue = under_glass(sdfc, pane + ".emissive([1, 0, 0])")
    assert red > 0.2 and green == blue == 0


@pytest.mark.parametrize("height, is_blue_outside", [(1.1, False), (2.1, True)])
def test_a_caustic_is_fringed_red_before_the_focus_and_blue_beyond(sdfc, height, is_blue_outside):
    script = f"""
        camera([0, 0.05, 0], fov: 2 * atan(20), orthographic: true)
        sun([0, 1, 0], softness: 0); plane().matte(1)
        sphere().glass(dispersion: 0.04).translate(y: {height})"""
    row = light(sdfc, script, size="101x101", exposure=0.25)[50, 50:97]
    red, _, blue = (row > row[0] / 2).sum(axis=0)
    assert abs(red - blue) > 2 and (blue > red) == is_blue_outside
    assert np.ptp(row[0]) < 0.1 * row[0, 1], "clear glass leaves the middle of its pool white"
    assert np.abs(np.diff(row[:15], axis=0)).max() < 0.1 * row[0, 1], "the pool has no noise"


@pytest.mark.parametrize("softness", [0, "5deg"])
def test_glass_of_index_1_is_invisible_and_casts_no_shadow(sdfc, softness):
    scene = f"""
        render(samples: 1); camera([1, 3, 7], [0, 1, 0])
        sun([1, 2, -1], softness: {softness}); ambient(0.2)
        background(d => 0.5 + 0.4 * d); plane().matte(p => 0.6 + 0.3 * sin(3 * p.x))
        """
    glass = "union(sphere().translate(y: 1.2), box(0.8).translate([2, 0.6, 0])).glass(1)"
    assert share_off(sdfc.render(scene), sdfc.render(scene + glass), by=2) == 0


def test_fog_leaves_an_exponential_share(sdfc):
    script = "ambient(1); fog([1, 0, 0], 0.07); plane().matte([0, 1, 0])"
    left = math.exp(-0.7)
    assert center(light(sdfc, looking_down(40) + script)) == near([1 - left, left, 0])


def test_fog_with_a_height_thins_out_upwards(sdfc):
    picture = light(
        sdfc,
        """
        camera([0, 0, 0], [0, sin(30deg), -cos(30deg)], fov: 1deg)
        ambient(1); background([0, 1, 0]); fog([1, 0, 0], 0.2, height: 2); plane(offset: -1)""",
    )
    left = math.exp(-0.2 * 2 / 0.5)
    assert center(picture) == near([1 - left, left, 0])
