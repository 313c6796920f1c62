"""Outlines from SVG files, path data and pictures, against closed forms and librsvg's pixels."""

import subprocess

import numpy as np
import pytest
from numpy.linalg import norm
from PIL import Image, ImageDraw

from library_cases import bounds_of

PAGE = 'width="40mm" height="40mm" viewBox="0 0 40 40"'
FLAT = np.random.default_rng(3).uniform([0, -40], [40, 0], (1500, 2))


def drawing(sdfc, body, page=PAGE):
    sdfc.write(f'<svg xmlns="http://www.w3.org/2000/svg" {page}>{body}</svg>', "a.svg")
    return 'svg("a.svg")'


def probe(sdfc, shape, points=FLAT):
    return sdfc.probe(shape, np.pad(points, [(0, 0), (0, 1)]))


def to_box(low, high):
    past = np.maximum(np.array(low) - FLAT, FLAT - high)
    return norm(past.clip(0), axis=1) + past.max(axis=1).clip(max=0)


STAR = "M20 2 31 36 2 15 38 15 9 36Z"
ZIGZAG = 'd="M5 30 15 8 22 30 35 12" fill="none" stroke="#00f" stroke-width="4"'
DRAWINGS = {
    "nonzero": f'<path d="{STAR}"/>',
    "evenodd": f'<path d="{STAR}" fill-rule="evenodd"/>',
    "mitres": f"<path {ZIGZAG}/>",
    "round": f'<path {ZIGZAG} stroke-linejoin="round" stroke-linecap="round"/>',
    "bevels": f'<path {ZIGZAG} stroke-linejoin="bevel" stroke-linecap="square"/>',
    "dashes": f'<path {ZIGZAG} stroke-dasharray="7 2 3" stroke-dashoffset="-4"/>',
    "skewed stroke": '<g transform="translate(20 20) skewX(25)"><circle r="6" fill="none" '
    'stroke="red" stroke-width="3" transform="scale(2 1)"/></g>',
    "styles and uses": '<style>.a{fill:none;stroke:#000;stroke-width:2}</style><defs><rect id="r" '
    'width="12" height="9" rx="3"/></defs><g class="a"><use href="#r" x="3" y="3"/><use href="#r" '
    'transform="rotate(30) translate(20 5)"/></g><rect width="40" height="9" display="none"/>',
    "white erases": '<rect width="40" height="40" fill="#fff"/><circle cx="20" cy="20" r="17"/>'
    '<circle cx="20" cy="20" r="11" fill="white"/><rect x="17" y="17" width="30" height="6"/>',
    "clipped group": '<clipPath id="c"><circle cx="20" cy="20" r="14"/></clipPath><g opacity=".9" '
    f'clip-path="url(#c)"><path d="{STAR}"/><rect width="12" height="40"/></g>',
    "text": '<text x="2" y="30" font-size="26" font-family="DejaVu Sans">B8</text>',
}


@pytest.mark.parametrize("name", DRAWINGS)
def test_the_shape_is_what_a_viewer_shows(sdfc, name):
    distance = probe(sdfc, drawing(sdfc, DRAWINGS[name]))
    command = ["rsvg-convert", "-w", "800", "-b", "white", "a.svg", "-o", "a.png"]
    subprocess.run(command, cwd=sdfc.folder, check=True)
    pixels = np.asarray(Image.open(sdfc.folder / "a.png").convert("RGB")).min(axis=2)
    is_dark = pixels[(-20 * FLAT[:, 1]).astype(int), (20 * FLAT[:, 0]).astype(int)] < 128
    is_clear = abs(distance) > 0.08
    assert is_dark.sum() > 50 and is_clear.mean() > 0.9
    assert (is_dark == (distance < 0))[is_clear].all()


@pytest.mark.parametrize(
    "page, unit, corner",
    [
        ('width="4cm" height="4cm" viewBox="0 0 80 80"', 0.5, 0),
        ('width="2in" height="2in" viewBox="-10 -10 100 100"', 0.508, -8),
        ('width="96" height="96"', 25.4 / 96, 5),
        ('width="72pt" height="72pt" viewBox="0 0 72 72"', 25.4 / 72, 5),
        ('viewBox="0 0 48 48"', 25.4 / 96, 5),
        ("", 25.4 / 96, 5),
    ],
)
def test_sizes_are_millimetres(sdfc, page, unit, corner):
    shape = drawing(sdfc, f'<rect x="{corner}" y="2" width="30" height="20"/>', page)
    expected = unit * np.array([[corner, -22], [corner + 30, -2]])
    assert np.allclose(bounds_of(sdfc, shape), expected, atol=1e-3)


def test_overlaps_leave_no_edge_inside(sdfc):
    both = '<rect x="5" y="5" width="20" height="30"/><rect x="15" y="5" width="20" height="30"/>'
    assert abs(probe(sdfc, drawing(sdfc, both)) - to_box([5, -35], [35, -5])).max() < 1e-3


def test_hairlines_are_cuts(sdfc):
    cuts = '<rect x="5" y="5" width="30" height="30"/><circle cx="20" cy="20" r="8"/>'
    expected = np.maximum(to_box([5, -35], [35, -5]), 8 - norm(FLAT - [20, -20], axis=1))
    thin = drawing(sdfc, f'<g fill="none" stroke="red" stroke-width="0.01">{cuts}</g>')
    assert abs(probe(sdfc, thin) - expected).max() < 0.006
    drawing(sdfc, f'<g fill="none" stroke="red">{cuts}</g>')
    assert abs(probe(sdfc, 'svg("a.svg", strokes: false)') - expected).max() < 0.006


def test_the_border_that_openscad_draws_is_left_out(sdfc):
    path = '<path d="M5,5 H35 V25 H5 z" stroke="black" fill="lightgray" stroke-width="0.5"/>'
    shape = drawing(sdfc, f"<title>OpenSCAD Model</title>{path}")
    assert abs(probe(sdfc, shape) - to_box([5, -25], [35, -5])).max() < 1e-3


def test_a_white_logo_is_a_shape(sdfc):
    shape = drawing(sdfc, '<rect x="5" y="5" width="30" height="20" fill="#fff"/>')
    assert abs(probe(sdfc, shape) - to_box([5, -25], [35, -5])).max() < 1e-3


def test_text_is_read_without_a_word(sdfc):
    assert sdfc.check(drawing(sdfc, DRAWINGS["text"])) == ""


def test_a_mask_draws_a_warning(sdfc):
    masked = '<mask id="m"><circle r="9" fill="#fff"/></mask><path d="M0 0H9V9Z" mask="url(#m)"/>'
    assert "passed over" in sdfc.check(drawing(sdfc, masked))


@pytest.mark.parametrize(
    "content, message",
    [
        ("", "it is empty"),
        ('<svg xmlns="http://www.w3.org/2000/svg"><path d="M0 0', "cannot read 'a.svg'"),
        ("<html></html>", "cannot read 'a.svg'"),
        (f'<svg xmlns="http://www.w3.org/2000/svg" {PAGE}/>', "paints nothing"),
    ],
)
def test_bad_files_are_located(sdfc, content, message):
    sdfc.write(content, "a.svg")
    first_line = sdfc.error('\nsvg("a.svg")').splitlines()[0]
    assert first_line.startswith("scene.sdf:2:") and message in first_line


@pytest.mark.parametrize(
    "data, obvious",
    [
        ('"M5,5 H35 v20 l-30-0z"', "rect([30, 20]).translate([20, -15])"),
        ('"m5 5 30 0 0 20-3e1 0"', "rect([30, 20]).translate([20, -15])"),
        ('"M10 20a10 10 0 1020 0 10 10 0 10-20 0Z"', "circle(10).translate([20, -20])"),
        ('"M20 20H30A10 10 0 1 0 20 30Z"', "pie(10, 270deg).rotate(45deg).translate([20, -20])"),
        ('"M20 20H30A10 10 0 0 1 20 30Z"', "pie(10, 90deg).rotate(225deg).translate([20, -20])"),
        ('"M20 8A4 2 90 0 0 20 32 4 2 90 0 0 20 8"', "ellipse([6, 12]).translate([20, -20])"),
        ('"M5 5 30 20", thickness: 4', "segment([5, -5], [30, -20], 4)"),
        ('"M0 9Q9 0 18 9T36 9"', 'path("M0 9C6 3 12 3 18 9S30 15 36 9")'),
        ('"M5 5H35V35H5ZM9 9H31V31H9Z"', "rect(30).translate([20, -20])"),
        (
            '"M5 5H35V35H5ZM9 9H31V31H9Z", rule: "evenodd"',
            "rect(30).difference(rect(22)).translate([20, -20])",
        ),
    ],
)
def test_path_data(sdfc, data, obvious):
    assert abs(probe(sdfc, f"path({data})") - probe(sdfc, obvious)).max() < 0.01


@pytest.mark.parametrize(
    "data, message",
    [
        ("L0 0", "expected `M` at character 1"),
        ("M0 0 L1 1 X", "one of the commands"),
        ("M0 0 L1", "expected a number at the end"),
        ("M0 0 A1 1 0 2 0 1 1", "expected 0 or 1 at character 13"),
        ("M0 0 L1 1", "encloses nothing"),
        ("", "encloses nothing"),
    ],
)
def test_bad_path_data(sdfc, data, message):
    assert message in sdfc.error(f'path("{data}")')


@pytest.mark.parametrize(
    "mode, ground, ink, options, shrink",
    [
        ("L", 255, 0, "", Image.BOX),
        ("L", 255, 0, "", Image.NEAREST),
        ("L", 0, 255, ", invert: true", Image.BOX),
        ("RGBA", (0, 0, 0, 0), (255, 255, 255, 255), "", Image.BOX),
        ("RGBA", (0, 0, 0, 0), (255, 210, 0, 255), "", Image.BOX),
    ],
)
def test_a_picture_is_traced_within_half_a_pixel(sdfc, mode, ground, ink, options, shrink):
    picture = Image.new(mode, (1600, 1200), ground)
    ImageDraw.Draw(picture).ellipse([200, 100, 999, 899], ink)
    ImageDraw.Draw(picture).ellipse([400, 300, 799, 699], ground)
    picture.resize((200, 150), shrink).save(sdfc.folder / "a.png")
    points = FLAT - [20, -20]
    distance = probe(sdfc, f'silhouette("a.png", 40{options})', points)
    assert abs(distance - (abs(norm(points - [-5, 2.5], axis=1) - 7.5) - 2.5)).max() < 0.12
