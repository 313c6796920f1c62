"""What a repeat works out for each cell is remembered, and that must change no result."""

import numpy as np

from support import load_picture, share_off

FIELD = """
fn ball(c) = sphere(0.2 + 0.1 * hash(c)).translate(y: fbm(c.xz * 0.37 + time, 6)).matte([hash(c, 1), 0.5, 0.5])
camera([0, 9, 1], [0, 0, 0], fov: 25deg); sun([1, 4, 1], softness: 0); ambient(0.3)
"""
REPEATED = FIELD + "repeat(ball, [1, 0, 1])"
PLACED = (
    FIELD + "for (x in range(-5, 6), z in range(-4, 5)) { ball([x, 0, z]).translate([x, 0, z]) }"
)
ROWS = """
fn row(k) = repeat(c => sphere(0.3).translate(y: k * fbm(c.xz * 0.37, 6)), [1, 0, 0])
camera([0, 0, 16], [0, 0, 0]); ambient(1); render(occlusion: 0); background(0)
for (k in %s) { row(k).translate(y: 2 * k - 3).matte(1) }
"""


def has_memo(sdfc, script):
    return "remembered for each cell" in sdfc(sdfc.write(script), "--dump", "tape").stdout


def test_it_draws_as_the_copies_placed_one_by_one(sdfc):
    assert has_memo(sdfc, REPEATED)
    repeated, placed = (sdfc.render(script, "--samples", 1) for script in (REPEATED, PLACED))
    assert placed.std() > 10 and share_off(repeated, placed, 24) < 0.01


def test_shapes_that_share_a_formula_keep_their_own_cells(sdfc):
    assert has_memo(sdfc, ROWS % [0.7, 2.3])
    both, low, high = (
        sdfc.render(ROWS % ks, "--samples", 1) > 0 for ks in ([0.7, 2.3], [0.7], [2.3])
    )
    assert low.any() and high.any() and (both != (low | high)).mean() < 0.001


def test_a_frame_does_not_remember_the_one_before(sdfc):
    sdfc(
        sdfc.write(REPEATED),
        "-o",
        "f%d.png",
        "--size",
        "160x90",
        "-j",
        1,
        "--fps",
        1,
        "--frames",
        "0-1",
    )
    first, second = (load_picture(path) for path in sorted(sdfc.folder.glob("f?.png")))
    assert (first != second).any()
    assert np.array_equal(second, sdfc.render(REPEATED, "--time", 1))
