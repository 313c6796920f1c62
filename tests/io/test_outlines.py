"""SVG and DXF files hold a flat scene at its size, and other programs read them."""

import subprocess
from math import pi

import ezdxf
import numpy as np
import pytest
from PIL import Image

PANEL = "difference(rect([100, 60]), circle(4).translate([30, 10]), rect([3, 20]).translate(y: 30))"


def polygons_of(sdfc, script):
    sdfc(sdfc.write(script), "-o", "cut.dxf")
    drawing = ezdxf.readfile(sdfc.folder / "cut.dxf")
    assert drawing.header["$INSUNITS"] == ezdxf.units.MM
    assert all(line.is_closed for line in drawing.modelspace())
    return [np.array([*line.points()])[:, :2] for line in drawing.modelspace()]


def area(polygon):
    x, y = polygon.T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def test_corners_are_exact_and_curves_within_the_tolerance(sdfc):
    hole, rim = polygons_of(sdfc, PANEL)
    right = [(50, -30), (50, 30), (1.5, 30), (1.5, 20)]
    assert sorted(map(tuple, rim)) == sorted(right + [(-x, y) for x, y in right])
    points = np.concatenate([hole, (hole + np.roll(hole, 1, axis=0)) / 2])
    assert np.abs(np.linalg.norm(points - [30, 10], axis=1) - 4).max() < 0.005
    assert area(hole) < 0 < area(rim)


def test_an_svg_is_drawn_at_its_size_as_the_shape(sdfc):
    script = PANEL + '.difference(text("Ag 8", 12).translate(x: -20))'
    sdfc(sdfc.write(script), "-o", "cut.svg")
    subprocess.run(
        ["rsvg-convert", "-d", "50.8", "-p", "50.8", "-o", "cut.png", "cut.svg"],
        cwd=sdfc.folder,
        check=True,
    )
    with Image.open(sdfc.folder / "cut.png") as image:
        is_covered = np.asarray(image.convert("RGBA"))[..., 3] > 127
    assert is_covered.shape == (120, 200)
    rows, columns = np.indices(is_covered.shape).reshape(2, -1) / 2 + 0.25
    values = sdfc.probe(script, np.stack([columns - 50, 30 - rows], axis=1))
    assert ((values < 0) == is_covered.ravel())[np.abs(values) > 0.15].all()


def test_parts_are_layers_and_paths(sdfc):
    script = sdfc.write('part("base") { rect(4) }; part("a \\"b\\"") { circle(1) }')
    sdfc(script, "-o", "cut.dxf")
    layers = [line.dxf.layer for line in ezdxf.readfile(sdfc.folder / "cut.dxf").modelspace()]
    assert layers == ["base", "a$20$22b$22"]
    assert 'id="a &#34;b&#34;"' in sdfc(script, "-o", "-", "--format", "svg").stdout


@pytest.mark.parametrize(
    "solid, areas",
    [
        ("box([4, 2, 9])", [8]),
        ("torus(5, 1).rotate(x: 90deg)", [-16 * pi, 36 * pi]),
        ("union(box(2), box(2).translate([1, 1, 7]))", [7]),
        ("box(2).rotate(y: 45deg).rotate(x: asin(1 / sqrt(3)))", [4 * 3**0.5]),
        ("difference(box(6), cylinder(1, 9, axis: [0, 0, 1]), sphere(2))", [-pi, 36]),
    ],
)
def test_a_projection_is_the_shadow_along_z(sdfc, solid, areas):
    polygons = polygons_of(sdfc, f"{solid}.projection()")
    assert [area(polygon) for polygon in polygons] == pytest.approx(areas, rel=0.003)


def test_a_solid_has_no_outline(sdfc):
    assert "projection()" in sdfc(sdfc.write("box(1)"), "-o", "cut.svg", status=1).stderr
