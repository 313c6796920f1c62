"""Scripts that guessed steps and boxes would draw wrongly. Each says what is right at its top."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from meshes import mesh_of
from sign_changes import Judge, View, read_depths
from support import share_off

FAULTS = {path.stem: path.read_text() for path in (Path(__file__).parent / "faults").glob("*.sdf")}
NEAR = View((2.1, 2.9, 3.7), 8)
VIEWS = {
    "boxed-shadow": NEAR,
    "cut-tip": View((1, 2, 3), 5, fov=12, target=(0, 1.3, 0)),
    "fit-a-blend": NEAR,
    "flat-gradient": NEAR,
    "jump": View((-6, -15, 18), 34, fov=25, target=(-1, 1, 0)),
    "metaballs": View((3, 2, 5), 9, fov=25),
    "moving-copies": View((0, 12, 16), 36),
    "on-the-axis": View((0, 0, 4), 12, fov=80),
    "overflow": View((3, 1, 5), 9, fov=30),
    "repeated-field": View((2, 3, 4), 10),
    "sealed-hole": NEAR,
    "spike": View((2.1, 2.9, 3.7), 8, fov=12, target=(0.2, 1.2, 0.2)),
    "thin-shell": View((5, 4, 9), 16),
    "touching-cutters": View((4, 10, 6), 20),
    "tower": View((0, 3, 7), 16, fov=25, target=(1.3, 1, 0.7)),
    "zero-inside": NEAR,
    "zero-sheet": NEAR,
}

# A hall whose cutters end flush with its faces and with one another, written as one formula.
COLONNADE = """
    fn slab(p, low, high) = max(max(low - p, p - high))
    field(p => {
        var d = slab(p, [-1.2, -0.6, -0.6], [1.2, 0.6, 0.6])
        for (x in [-0.9, -0.3, 0.3, 0.9]) {
            let arch = max(length(p.xy - [x, 0.1]) - 0.22, max(0.1 - p.y, abs(p.z) - 0.6))
            d = max(d, -min(arch, slab(p, [x - 0.22, -0.6, -0.6], [x + 0.22, 0.1, 0.6])))
        }
        max(d, -min(slab(p, [-1.2, -0.6, -0.4], [0, 0.6, 0.4]), slab(p, [0, -0.6, -0.4], [1.2, 0.6, 0.4])))
    })
"""
CUBE = ", bounds: [vec3(-1.2), vec3(1.2)])"
HARD_SHAPES = {
    "colonnade": COLONNADE,
    "sheet of tan": "field(p => abs(p.y - 0.2 * tan(3 * p.x)) - 0.05" + CUBE,
    "blend with a pole": "difference(sphere(1.2), field(p => sum(abs(p)^2.7) - 0.4)"
    ".warp(p => p / [0.6 - p.y, 1, 1]).translate(x: 0.6), blend: 0.05)",
    "twisted twice": "intersection(lattice(0.45), sphere(1.3)).twist(-3.6).twist(-3.2)",
    "flat term": "cone(0.8).engrave(field(p => (length(p - 0.3) - 0.8) / 1000), 0.13)",
    "unsigned with a steep term": "intersection(field(p => 100 * (p.x - floor(3 * p.y) / 9)),"
    " field(p => max(length(p) - 1, 0)^2))",
    "flat beyond its domain": "field(p => asin(noise(2 * p) / (p.y + 0.1)) - 0.1" + CUBE,
    "below tan": "field(p => p.y - 0.2 * tan(3 * p.x)" + CUBE,
    "sheet of 1/r": "field(p => abs(p.y + 0.8 - 0.3 / length(p.xz)) - 0.03" + CUBE,
    "endless sheet of 1/r": "field(p => abs(p.y - 0.5 + 0.3 / length(p.xz)) - 0.03)",
}

on_both = pytest.mark.parametrize("backend", ["cpu", "gl"])


def without_view(script):
    return re.sub(r"(?m)^(camera|render)\(.*\n", "", script)


def draw_depths(sdfc, script, view, backend):
    """The judge of the script from this view, and its depths. There must be no warning."""
    judge = Judge(sdfc, sdfc.write(f"{view}{without_view(script)}"), view, ("--time", "5"))
    result = sdfc(judge.script, *view.options, *judge.options, "--backend", backend, "-o", "d.png")
    assert "warning" not in result.stderr
    return judge, read_depths(sdfc.folder / "d.png")


def assert_drawn_right(sdfc, script, view, backend):
    judge, depths = draw_depths(sdfc, script, view, backend)
    verdict = judge.verdict(depths)
    assert verdict.is_right and verdict.covered > 50, verdict


def render(sdfc, script, backend, *arguments):
    return sdfc.render(script, "--backend", backend, "--samples", 1, *arguments, size="160x90")


def mesh_corners(sdfc, name):
    points = mesh_of(sdfc, FAULTS[name], cell=0.04, kind="obj").points.reshape(-1, 3)
    return points.min(axis=0), points.max(axis=0)


@pytest.mark.parametrize("name", sorted(FAULTS))
def test_no_warning(sdfc, name):
    assert "warning" not in sdfc.check(FAULTS[name])


@on_both
@pytest.mark.parametrize("name", VIEWS)
def test_fault_is_drawn_where_its_sign_changes(sdfc, name, backend):
    assert_drawn_right(sdfc, FAULTS[name], VIEWS[name], backend)


@on_both
@pytest.mark.parametrize("name", HARD_SHAPES)
def test_hard_shape_has_no_holes_or_films(sdfc, name, backend):
    assert_drawn_right(sdfc, HARD_SHAPES[name], NEAR, backend)


@on_both
def test_bounds_that_overflow_prove_nothing(sdfc, backend):
    cubes = "tan(2 * p.x)^2 * tan(2 * p.x) * p.y - tan(2 * p.x)^2 * tan(2 * p.x) * p.z"
    script = f"field(p => min(p.y + 3, length(p) - 1 + 0.01 * sin({cubes})))"
    judge, depths = draw_depths(sdfc, script, replace(NEAR, width=120, height=90), backend)
    assert judge.verdict(depths).holes == 0


@on_both
def test_mandelbulb_has_no_holes(sdfc, backend):
    """Its dust is drawn too, so a hit need not be a change of sign."""
    judge, depths = draw_depths(sdfc, "mandelbulb(1.4)", NEAR, backend)
    verdict = judge.verdict(depths)
    assert verdict.holes == 0 and 600 < verdict.covered < 700


@on_both
@pytest.mark.parametrize("unsigned", ["abs({})", "({})^2"])
@pytest.mark.parametrize("sheet", ["p.y - 0.3 * tan(2 * p.x)", "p.y + 0.8 - 0.3 / length(p.xz)"])
def test_unsigned_sheet_is_a_thin_shell(sdfc, unsigned, sheet, backend):
    view = View(NEAR.eye, NEAR.depth, width=96, height=72)
    shell, drawn = (
        draw_depths(sdfc, "field(p => " + formula.format(sheet) + CUBE, view, backend)[1]
        for formula in ("abs({}) - 1e-4", unsigned)
    )
    assert (np.abs(drawn - shell) > 2e-3).sum() <= 0.003 * (shell > 0).sum()


@on_both
@pytest.mark.parametrize(
    "name, setting, most_off",
    [
        ("far-camera", "away=10", 0.003),
        ("overflow", "plain=true", 0.01),
        ("touching-cutters", "whole=true", 0.02),
    ],
)
def test_picture_is_that_of_the_plain_script(sdfc, name, setting, most_off, backend):
    plain = render(sdfc, FAULTS[name], backend, "-D", setting)
    assert share_off(render(sdfc, FAULTS[name], backend), plain, by=24) <= most_off


@on_both
def test_flush_cutters_leave_no_seam_in_the_occlusion(sdfc, backend):
    script = """
        camera([2.5, 3, 3]); ambient(0.8); sun([0, 1, 0], intensity: 0); plane(offset: -0.3)
        difference(box([2, 0.6, 2]), cylinder(0.5, 0.6 + past),
                   box([0.3, 0.3 + past, 2 + past]).translate([0.75, 0.15 + past / 2, 0]))
    """
    flush, through = (render(sdfc, f"let past = {past}" + script, backend) for past in (0, 4))
    assert share_off(flush, through, by=10) <= 0.003


@on_both
def test_moving_copies_are_those_with_the_time_written_in(sdfc, backend):
    script, view = FAULTS["moving-copies"], VIEWS["moving-copies"]
    still = draw_depths(sdfc, script.replace("time*", "5*"), view, backend)[1]
    assert (still > 0).sum() > 50
    assert (np.abs(draw_depths(sdfc, script, view, backend)[1] - still) > 1e-3).sum() <= 1


@on_both
def test_shadow_of_metaballs_is_that_of_two_balls(sdfc, backend):
    stage = "camera([0, 7, 3]); sun(from: [-1, 1, 0], softness: 3deg); plane(offset: -1.2)\n"
    balls = "sphere(0.452).translate(vec3(0.5)); sphere(0.207).translate(vec3(-0.5))"
    pictures = [render(sdfc, stage + shape, backend) for shape in (FAULTS["boxed-shadow"], balls)]
    assert share_off(*pictures, by=40) < 0.015


@on_both
def test_planet_is_flat_ground(sdfc, backend):
    flat = re.sub(r"sphere.*", "plane()", FAULTS["planet"])
    for name in "depth", "normal":
        scenes = (f"render(depth: 20)\n{script}" for script in (FAULTS["planet"], flat))
        path = sdfc.folder / "picture.png"
        pictures = []
        for scene in scenes:
            picture = render(sdfc, scene, backend, "--pass", name)
            pictures.append(255 * read_depths(path) if name == "depth" else picture)
        assert np.abs(pictures[0] - pictures[1])[33:].max() <= 2


@on_both
def test_no_seam_where_the_gradient_vanishes(sdfc, backend):
    options = "--backend", backend, "--samples", 1, "--pass", "normal"
    normals = sdfc.render(FAULTS["flat-gradient"], *options, size="16x720")
    assert np.abs(np.diff(normals[350:370], 2, axis=0)).max() <= 8


def test_overflow_is_negative_inside(sdfc):
    assert sdfc.probe(FAULTS["overflow"], [[0, 0, 0]])[0] < 0


def test_tip_is_in_the_bounds_and_the_mesh(sdfc):
    result = sdfc("--check", sdfc.write(FAULTS["cut-tip"]))
    assert 1.5 <= float(re.findall(r"-?[\d.]+", result.stdout + result.stderr)[4]) < 1.52
    assert mesh_corners(sdfc, "cut-tip")[1][1] == pytest.approx(1.5, abs=0.04)


def test_fitted_blend_has_its_length(sdfc):
    low, high = mesh_corners(sdfc, "fit-a-blend")
    assert (low[0], high[0]) == pytest.approx((-2, 2), abs=0.01)


def test_unsigned_cube_is_meshed(sdfc):
    np.testing.assert_allclose(
        mesh_corners(sdfc, "zero-inside"), [[-0.7] * 3, [0.7] * 3], atol=0.01
    )
