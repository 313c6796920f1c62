"""Named parts, what a slicer makes of them, and the measures that a script can take."""

import json
import re
import struct
import subprocess
import zipfile
from math import pi

import numpy as np
import pytest
from meshes import READERS, model_in_3mf, mesh_of
from support import ROOT

TIN = """
part("tin") { box(10).matte(#ff0000) }
part("lid & <knob>") { box([10, 2, 10]).matte(#0000ff) }.translate(y: 6)
plane(offset: -5)
"""
NAMES = ["tin", "lid & <knob>"]


def slicer(sdfc, *arguments):
    command = ["prusa-slicer", "--datadir", sdfc.folder / "settings", *arguments]
    return subprocess.run(
        command, cwd=sdfc.folder, capture_output=True, text=True, check=True
    ).stdout


def names_in(path):
    if path.suffix == ".3mf":
        return [each.get("name") for each in model_in_3mf(path).findall(".//{*}object")]
    if path.suffix == ".obj":
        return re.findall(r"^o (.*)", path.read_text(), re.M)
    data = path.read_bytes()
    return [
        node["name"]
        for node in json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])["nodes"]
    ]


@pytest.mark.parametrize("kind", READERS)
def test_parts_that_touch_are_meshed_by_themselves_and_named(sdfc, kind):
    summary = sdfc(sdfc.write(TIN), "-o", f"tin.{kind}").stderr
    assert "24 triangles, 2 pieces" in summary and "  tin: 12 triangles, 1 piece" in summary
    assert READERS[kind](sdfc.folder / f"tin.{kind}").volume() == pytest.approx(1200)
    assert kind in ("stl", "ply") or names_in(sdfc.folder / f"tin.{kind}") == NAMES


@pytest.mark.parametrize(
    "script, volume",
    [
        ('part("a") { box(2) }; part("b") { box(4) }; box(6)', 8),
        ('part("a") { box(2) }.scale(2); part("a") { box(1) }.translate(x: 9)', 65),
        ('difference(union(part("a") { box(2) }, box(8)), box(2).translate(x: 1))', 4),
        ('intersection(box(2).translate(x: 1), union(box(8), part("a") { box(2) }))', 4),
        ('let a = part("a") { box(2) }; a; part("b") { difference(box(4), a) }', 8),
    ],
)
def test_a_part_is_picked_with_what_was_done_to_it(sdfc, script, volume):
    assert mesh_of(sdfc, script, "--part", "a").volume() == pytest.approx(volume)


def test_a_part_is_picked_for_pictures_and_probes(sdfc):
    script = 'part("a") { sphere(1) }; part("b") { box(1).translate(x: 3) }; sun([1, 2, 3])'
    assert sdfc.probe(script, [[3, 0, 0]], "--part", "a") == pytest.approx([2])
    assert np.array_equal(
        sdfc.render(script, "--part", "a"), sdfc.render("sphere(1); sun([1, 2, 3])")
    )
    assert np.array_equal(
        sdfc.render(script), sdfc.render("sphere(1); box(1).translate(x: 3); sun([1, 2, 3])")
    )


def test_mistakes_with_parts_are_named(sdfc):
    assert 'it has "tin", "lid & <knob>"' in sdfc.check(TIN, "--part", "lid", status=2)
    assert "cannot hold another" in sdfc.error('part("a") { part("b") { box(1) } }')
    assert "one line" in sdfc.error('part("a\\nb") { box(1) }')


def test_prusaslicer_agrees_on_the_pieces(sdfc):
    sdfc(ROOT / "tests/mesh/cases/hinge.sdf", "-o", "hinge.stl")
    report = slicer(sdfc, "--info", "hinge.stl")
    assert re.search(r"number_of_parts = +2\n", report) and "manifold = yes" in report


def test_prusaslicer_keeps_the_names_and_the_colours(sdfc):
    script = sdfc.write(TIN + 'part("pin") { box(3).matte(#00ff00) }.translate(x: 20)')
    assert "1 is #ff0000, 2 is #0000ff, 3 is #00ff00" in sdfc(script, "-o", "tin.3mf").stderr
    slicer(sdfc, "--export-3mf", "-o", "copy.3mf", "tin.3mf")
    painted = [
        {
            value
            for each in part.findall(".//{*}triangle")
            for key, value in each.items()
            if "mmu" in key
        }
        for part in model_in_3mf(sdfc.folder / "copy.3mf").findall(".//{*}object")
    ]
    assert painted == [{"4"}, {"8"}, {"0C"}]
    with zipfile.ZipFile(sdfc.folder / "copy.3mf") as archive:
        assert b'value="pin"' in archive.read("Metadata/Slic3r_PE_model.config")


def printed(sdfc, expression):
    return float(sdfc.check(f"print({expression}); box(1)").split()[-1])


@pytest.mark.parametrize(
    "shape, volume",
    [
        ("torus(10, 3)", 2 * pi**2 * 90),
        ("box(4).difference(box(2))", 56),
        ("circle(2)", 4 * pi),
        ("intersection(box(2), box(2).translate(x: 2))", 0),
    ],
)
def test_volume_of(sdfc, shape, volume):
    assert printed(sdfc, f"volume_of({shape})") == pytest.approx(volume, rel=1e-3)


@pytest.mark.parametrize(
    "shapes, gap",
    [
        ("cylinder(5, 30), box(20).difference(cylinder(5.3, 40))", 0.3),
        ("sphere(2), sphere(1).translate([3, 4, 0])", 2),
        ("box(2), box(2).translate([5, 6, 0])", 5),
        ("circle(1), rect(2).translate(x: 2.25)", 0.25),
        ("box(2), box(2).translate(x: 2)", 0),
        ("box(9), sphere(1)", 0),
        ("box([9, 1, 1]), box([0.5, 9, 0.5])", 0),
    ],
)
def test_gap(sdfc, shapes, gap):
    assert printed(sdfc, f"gap({shapes})") == gap


def test_a_gap_needs_no_true_distance(sdfc):
    gap = printed(sdfc, "gap(sphere(1).scale([4, 1, 1]), box(2).translate(x: 7))")
    assert gap == 2


def test_what_cannot_be_measured_is_an_error(sdfc):
    assert "endless" in sdfc.error("print(volume_of(plane()))")
    assert "time" in sdfc.error("print(gap(box(1), box(1).translate(x: 3 + time)))")
