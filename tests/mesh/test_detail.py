"""Small features survive with no option, and the options that set the detail do as they say."""

import re
from math import pi

import numpy as np
import pytest
from meshes import count_crossings, mesh_of, to_y_up
from support import ROOT

CASES = ROOT / "tests/mesh/cases"


def handles(mesh):
    """The genus of each piece."""
    return sorted(1 - piece.euler_number() // 2 for piece in mesh.pieces())


@pytest.mark.parametrize(
    "path, genera",
    [
        (CASES / "bead.sdf", [0, 0]),
        (CASES / "ball-joint.sdf", [0, 0]),
        (CASES / "lettered-can.sdf", [0]),
        (CASES / "thread.sdf", [0]),
        (CASES / "engraving.sdf", [0]),
        (CASES / "hinge.sdf", [2, 2]),
        (CASES / "lid-thread.sdf", [0]),
        (CASES / "small-holes.sdf", [81]),
        (ROOT / "examples/bolt.sdf", [0, 1, 1]),
    ],
    ids=lambda value: getattr(value, "stem", ""),
)
def test_parts_have_their_pieces_and_holes_and_no_crossings(sdfc, path, genera):
    mesh = mesh_of(sdfc, path)
    assert handles(mesh) == genera
    assert count_crossings(mesh) == 0


@pytest.mark.parametrize("turn", ["", ".rotate(x: 0.4, y: 0.4)"])
@pytest.mark.parametrize(
    "shape, genus",
    [
        ("union(pins, [for (y in [-1.1, 1.1]) box([100, 2, 60]).translate(y: y)])", 1),
        ("difference(box([100, 0.2, 60]), pins)", 2),
    ],
)
def test_pins_and_holes_of_three_sides_are_not_taken_for_false_handles(sdfc, shape, genus, turn):
    pins = """let pin = polygon([[0, 0], [0.06, 0], [0.03, 0.05]]).extrude(1).rotate(x: 90deg)
    let pins = [for (x in [13, 13.15]) pin.translate([x, 0, 7])]
    """
    assert handles(mesh_of(sdfc, pins + shape + turn)) == [genus]


SPONGE = """field(p => {
  var d = box(2).distance(p)
  for (cells in [1, 3]) {
    let r = abs(1 - 3 * abs(mod(p * cells, 2) - 1))
    d = max(d, (min(max(r.x, r.y), max(r.y, r.z), max(r.z, r.x)) - 1) / (3 * cells))
  }
  d
})"""


@pytest.mark.parametrize("options", [{}, {"cell": 0.05}], ids=["default", "cell"])
@pytest.mark.parametrize("turn", ["", ".rotate(x: 20deg, y: 33deg)"])
def test_corners_of_six_faces_leave_no_false_handles(sdfc, turn, options):
    mesh = mesh_of(sdfc, SPONGE + turn, **options)
    assert handles(mesh) == [81]
    assert mesh.volume() == pytest.approx(8 * (20 / 27) ** 2, rel=1e-4)
    assert count_crossings(mesh) == 0


@pytest.mark.parametrize("turn", ["", ".rotate(x: 20deg, y: 33deg)"])
@pytest.mark.parametrize(
    "shape, corners, volume", [("octahedron(1)", 6, 4 / 3), ("icosahedron(1)", 12, 2.536151)]
)
def test_corners_of_many_faces_are_exact(sdfc, shape, corners, volume, turn):
    mesh = mesh_of(sdfc, shape + turn, cell=0.05)
    radii = np.linalg.norm(np.unique(mesh.points.reshape(-1, 3), axis=0), axis=1)
    assert np.sum(np.abs(radii - 1) < 2e-4) == corners
    assert mesh.volume() == pytest.approx(volume, rel=1e-4)


def test_repairs_at_lettering_leave_the_plate_its_edges(sdfc):
    mesh = mesh_of(sdfc, CASES / "engraving.sdf")
    assert mesh.volume() == pytest.approx(250 * 200 * 3 - 10, abs=2)


def test_small_raised_letters_keep_to_the_tolerance(sdfc):
    script = 'union(box([180, 120, 2]), text("Batch B8", 2).extrude(0.6).translate(z: 1))'
    mesh = mesh_of(sdfc, script)
    middles = (mesh.points + np.roll(mesh.points, 1, axis=1)).reshape(-1, 3) / 2
    distances = sdfc.probe(script, to_y_up(np.concatenate([middles, mesh.centres()])))
    assert np.abs(distances).max() < 180 / 2500


def test_a_fractal_is_cut_short_with_a_warning(sdfc):
    script = sdfc.write("mandelbulb()")
    assert "too much fine detail" in sdfc(script, "-o", "part.stl", "--cell", 0.05).stderr
    mesh = mesh_of(sdfc, script, cell=0.05)
    assert len(mesh) < 20 * mesh.area() / 0.05**2


def test_a_lattice_gets_only_the_triangles_that_it_needs(sdfc):
    assert len(mesh_of(sdfc, "intersection(gyroid(8, 1), box(8))", "--tolerance", 0.0128)) < 12000


@pytest.mark.parametrize("turn", ["", ".rotate(x: 0.3, y: 0.5)"])
@pytest.mark.parametrize(
    "shape, genera",
    [
        ("union(box([100, 2, 60]), sphere(0.01).translate([13, 1.02, 7]))", [0, 0]),
        ("difference(box([100, 1, 60]), cylinder(0.01, 3).translate([13, 0, 7]))", [1]),
        ("difference(box([100, 9, 60]), sphere(0.01).translate([13, 1, 7]))", [0, 0]),
    ],
)
def test_features_of_a_five_thousandth_survive(sdfc, shape, genera, turn):
    assert handles(mesh_of(sdfc, shape + turn)) == genera


@pytest.mark.parametrize("turn", ["", ".rotate(x: 0.3, y: 0.5)", ".rotate(x: 1.1, y: 0.2, z: 0.8)"])
@pytest.mark.parametrize(
    "cutter, genera", [("box([0.02, 20, 70])", [0, 0]), ("cylinder(2, 12).shell(0.02)", [0, 1])]
)
def test_a_gap_of_a_five_thousandth_stays_open(sdfc, cutter, genera, turn):
    script = f"difference(box([100, 4, 10]), {cutter}.translate(x: 13)){turn}"
    assert handles(mesh_of(sdfc, script)) == genera


@pytest.mark.parametrize("seed", range(4))
def test_a_curved_gap_that_runs_out_at_a_slant_stays_open(sdfc, seed):
    shift, *turns = np.random.default_rng(seed).uniform(0, [30, 2, 2, 2])
    cut = f"difference(box([100, 4, 10]), sphere(3).shell(0.03).translate(x: {shift}))"
    assert handles(mesh_of(sdfc, cut + ".rotate(x: {}, y: {}, z: {})".format(*turns))) == [0, 1]


def test_a_gap_that_is_too_fine_is_named_with_its_place(sdfc):
    cut = "difference(box([100, 4, 10]), box([0.0008, 20, 70]).translate(x: 13))"
    report = sdfc(sdfc.write(cut), "-o", "part.stl").stderr
    assert float(re.search(r"is lost near \[(\S+),", report)[1]) == pytest.approx(13, abs=0.1)


@pytest.mark.parametrize(
    "operator, low, high", [("union", 1.015, 1.025), ("difference", 0.975, 0.985)]
)
def test_a_mark_of_a_five_thousandth_is_not_flattened(sdfc, operator, low, high):
    script = f"{operator}(box([100, 2, 60]), box([0.02, 0.04, 0.02]).translate([13, 1, 7]))"
    heights = to_y_up(mesh_of(sdfc, script).vertices())[:, 1]
    assert np.count_nonzero((heights > low) & (heights < high)) >= 4


def test_a_lost_piece_is_named_even_if_its_field_is_never_negative(sdfc):
    nearest = "min(box([100, 2, 60]).distance(p), length(p - [13, 1.3, 7]) - 0.004)"
    script = f"field(p => max({nearest}, 0), bounds: [[-51, -2, -31], [51, 2, 31]])"
    assert "is lost near" in sdfc(sdfc.write(script), "-o", "part.stl").stderr


def test_what_is_too_fine_is_named_with_its_place(sdfc):
    script = sdfc.write("box(100); sphere(0.002).translate([10, 52, 20])")
    warning = sdfc(script, "-o", "part.stl").stderr
    place = re.search(r"finer than \S+ is lost near \[(.*)\]", warning)[1].split(",")
    assert [float(x) for x in place] == pytest.approx([10, 52, 20], abs=0.02)
    finer = re.search(r"--cell (\S+)", warning)[1]
    assert "2 pieces" in sdfc(script, "-o", "part.stl", "--cell", float(finer) / 2).stderr


def test_the_summary_counts_pieces_and_cavities(sdfc):
    script = "sphere(3).shell(0.5); box(1); box(4).difference(sphere(1)).translate(x: 9)"
    assert "3 pieces, 2 cavities" in sdfc(sdfc.write(script), "-o", "part.stl").stderr


@pytest.mark.parametrize(
    "script, volume, area",
    [
        (
            "field(p => length(max(abs(p) - 0.7, 0)), bounds: [vec3(-1), vec3(1)])",
            1.4**3,
            6 * 1.4**2,
        ),
        (
            "difference(box([8, 4, 4]), box(3).translate(x: 1.5), box(3).translate(x: -1.5))",
            74,
            250,
        ),
        (
            "field(p => length(p.xz) / (1 - p.y) - 1).intersection(box([3, 1, 3]).translate(y: 0.5))",
            pi / 3,
            pi * (1 + 2**0.5),
        ),
    ],
)
def test_a_surface_is_where_the_sign_changes(sdfc, script, volume, area):
    mesh = mesh_of(sdfc, script)
    assert (mesh.volume(), mesh.area()) == pytest.approx((volume, area), rel=0.005)


def test_an_unsigned_sheet_is_nothing(sdfc):
    script = sdfc.write("field(p => abs(length(p) - 1), bounds: [vec3(-2), vec3(2)])")
    assert "no solid" in sdfc(script, "-o", "part.stl", status=1).stderr


def test_an_unsigned_fractal_has_a_solid(sdfc):
    script = """
    field(p => {
      var z = p
      for (i in range(9)) {
        if (z.x + z.y < 0) { z = [-z.y, -z.x, z.z] }
        if (z.x + z.z < 0) { z = [-z.z, z.y, -z.x] }
        if (z.y + z.z < 0) { z = [z.x, -z.z, -z.y] }
        z = 2 * z - 1
      }
      length(z) / 2^9
    }, bounds: [vec3(-1.2), vec3(1.2)])
    """
    assert np.ptp(mesh_of(sdfc, script, cell=0.04).vertices(), axis=0) == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("tolerance", [0.1, 0.01, 0.002])
def test_a_sphere_is_within_its_tolerance_with_few_triangles(sdfc, tolerance):
    mesh = mesh_of(sdfc, "sphere(10)", "--tolerance", tolerance)
    radii = np.linalg.norm(np.concatenate([mesh.vertices(), mesh.centres()]), axis=1)
    assert np.abs(radii - 10).max() < tolerance
    # Equal triangles that sag by the tolerance would number 48.4 / tolerance.
    assert len(mesh) < 2.5 * 48.4 / tolerance


@pytest.mark.parametrize("count", [200, 3000])
def test_a_number_of_triangles_is_met(sdfc, count):
    mesh = mesh_of(sdfc, "union(torus(7, 2), sphere(6), blend: 1)", "--triangles", count)
    assert count - 2 <= len(mesh) <= count
    assert count_crossings(mesh) == 0
    assert mesh.volume() == pytest.approx(
        mesh_of(sdfc, sdfc.folder / "scene.sdf").volume(), rel=0.05
    )


def test_too_few_triangles_for_the_pieces_draw_a_warning(sdfc):
    script = sdfc.write("sphere(1); sphere(1).translate(x: 3)")
    assert "too few" in sdfc(script, "-o", "part.stl", "--triangles", 4).stderr


def test_detail_travels_with_the_script_and_options_override_it(sdfc):
    plain = mesh_of(sdfc, "sphere(10)", "--tolerance", 0.1)
    assert np.array_equal(mesh_of(sdfc, "detail(tolerance: 0.1); sphere(10)").points, plain.points)
    assert len(mesh_of(sdfc, "detail(triangles: 50); sphere(10)", "--triangles", 100)) == 100
    assert "given twice" in sdfc.error("detail(cell: 1); detail(cell: 2); sphere(1)")
