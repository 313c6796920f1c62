"""Adaptive sampling, which a script gets when it names no number of samples."""

import numpy as np
import pytest

from support import ROOT, share_off

SIZE = "160x96"
STAGE = "camera([0, 0, 10], fov: 20deg); ambient(0); background(0.02)\n"
WALL = "box([9, 9, 0.1]).translate(z: -1)"
# A pixel is about 0.037 wide at the origin, so each of these covers a fraction of one.
SMALL_THINGS = {
    "wires": """for (i in range(9)) {
        cylinder(0.002, 3).rotate(z: max(i - 4, 0) * 22.5deg).translate(x: 0.41 * i - 2).emissive(1, 4)
    }""",
    "specks": """for (i in range(40)) {
        sphere(0.007).translate([5 * hash(i) - 2.5, 3 * hash(i, 1) - 1.5, 0]).emissive(1, 4)
    }""",
    "specks of one shape, before a wall": WALL
    + """.matte(0)
        sphere(0.007).repeat([0.613, 0.571, 0], count: [8, 6, 1]).emissive(1, 4)""",
    "painted lines": WALL + ".emissive(p => step(fract(1.37 * p.x), 0.006), 4)",
}


@pytest.mark.parametrize("thing", SMALL_THINGS)
def test_nothing_is_lost_that_all_the_samples_find(sdfc, thing):
    script = STAGE + SMALL_THINGS[thing]
    full = sdfc.render(script, "--samples", 16, size=SIZE)
    found = np.abs(full - np.median(full)).max(axis=2) > 4
    assert (
        found.sum() >= 20
        and np.abs(full - sdfc.render(script, "--samples", 1, size=SIZE)).max() > 20
    )
    assert np.abs(sdfc.render(script, size=SIZE) - full).max() <= 2


def test_a_thin_shadow_is_followed_from_where_a_probe_meets_it(sdfc):
    script = (
        STAGE
        + WALL
        + """.matte(0.8); sun([2, 0, 1], softness: 0)
        for (i in range(5)) { cylinder(0.002, 9).rotate(x: i * 3deg).translate([5 + 0.7 * i, 0, 2]) }"""
    )
    full = sdfc.render(script, "--samples", 16, size=SIZE)
    shaded = full < np.median(full) - 4
    kept = np.abs(sdfc.render(script, size=SIZE) - full)[shaded] <= 2
    assert shaded.sum() > 600 and kept.mean() > 0.9


def test_a_wide_penumbra_shows_no_hatching(sdfc):
    script = "camera([0, 4, 0.1], fov: 20deg); sun([1, 1, 0], softness: 12deg); ambient(0.5)\n"
    script += "plane(); sphere(0.5).translate([3, 3, 0])"
    error = sdfc.render(script, size=SIZE) - sdfc.render(script, "--samples", 16, size=SIZE)
    assert error.any() and (np.abs(np.diff(error, 2, axis=0)) > 2).mean() < 0.002


def test_a_hidden_face_darkens_none_of_the_further_samples(sdfc):
    plate = "difference(box([3, 0.2, 3]), cylinder(0.8, 0.2)).translate(y: 1)"
    script = f"camera([0, 5, 3]); sun([0.3, 1, 0], softness: 5deg); ambient(0.3); plane(); {plate}"
    full = sdfc.render(script, "--samples", 16, size=SIZE)
    assert share_off(sdfc.render(script, size=SIZE), full) < 0.002


@pytest.mark.parametrize("name", ["01-basics", "06-lights", "12-hall"])
def test_the_error_is_close_to_that_of_all_the_samples(sdfc, name):
    example = ROOT / "examples" / f"{name}.sdf"
    truth, full = (sdfc.render(example, "--samples", count, size=SIZE) for count in (128, 16))
    adaptive = sdfc.render(example, size=SIZE)
    assert (adaptive != full).any()
    assert ((adaptive - truth) ** 2).mean() < 1.1 * ((full - truth) ** 2).mean()


def test_threads_and_regions_make_no_difference(sdfc):
    example = ROOT / "examples/06-lights.sdf"
    whole = sdfc.render(example, "-j", 1, size=SIZE)
    assert (sdfc.render(example, "-j", 3, size=SIZE) == whole).all()
    part = sdfc.render(example, "--region", "61,23,50,37", size=SIZE)
    assert (part == whole[23:60, 61:111]).all()


def test_the_samples_measure_what_an_edge_covers(sdfc):
    script = """camera([0, 0, 10], fov: 2 * atan(0.32), orthographic: true)
        render(tonemap: "none"); ambient(0); background(0); sphere(3).emissive(1, 1)"""
    stored = sdfc.render(script, size="64x64")[..., 0] / 255
    seen = np.where(stored < 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)
    fine = (np.arange(64 * 32) + 0.5) / 32 - 32
    covered = (np.hypot(*np.meshgrid(fine, fine)) < 30).reshape(64, 32, 64, 32).mean(axis=(1, 3))
    edge = (covered > 0) & (covered < 1)
    assert (seen - covered)[edge].std() < 0.05
