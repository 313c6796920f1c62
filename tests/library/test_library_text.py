"""`text` against the same font as FreeType's rasteriser draws it, through Pillow."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from library_cases import bounds_of
from support import BUILD

FONTS = Path(re.search(r'FONT_FOLDER=\\"(.*?)\\"', (BUILD / "Makefile").read_text())[1])
INTER = Path("/usr/share/fonts/truetype/inter-vf/Inter-roman.var.ttf")
# At this size a font's own units are pixels, in which DejaVu's capitals are 1493 high.
EM, CAPITAL = 2048, 1493


def ink_at(string, font, points):
    """Whether each point has ink, for left-aligned text of size 1."""
    font = ImageFont.truetype(str(FONTS / font), EM // 2)
    scale = CAPITAL / 2
    page = Image.new("1", (int(scale * (points[:, 0].max() + 2)), int(4 * scale)))
    ImageDraw.Draw(page).text((scale, 2.5 * scale), string, fill=1, font=font, anchor="ls")
    x, y = (points[:, :2] * [scale, -scale] + [scale, 2 * scale]).astype(int).T
    return np.asarray(page)[y, x]


@pytest.mark.parametrize("font", ["DejaVuSans-Bold.ttf", "DejaVuSerif.ttf"])
@pytest.mark.parametrize("string", ["S@g8&", "Çåß½é", "®%iЖπ"])
def test_distance_matches_the_ink(sdfc, font, string):
    shutil.copy(FONTS / font, sdfc.folder / "font.ttf")
    random = np.random.default_rng(5)
    points = random.uniform([-0.3, -1.1, 0], [6, 1.1, 0], (6000, 3))
    shape = f'text("{string}", font: "font.ttf", align: "left")'
    distance = sdfc.probe(shape, points)
    is_clear = abs(distance) > 0.006
    assert (distance < -0.006).sum() > 300
    angles = random.uniform(0, 2 * np.pi, len(points))
    reach = np.clip(abs(distance) - 0.006, 0, 0.5)
    stepped = points[:, :2] + (reach * [np.cos(angles), np.sin(angles)]).T
    for place in (points, stepped):
        assert (ink_at(string, font, place) == (distance < 0))[is_clear].all()
    beside = sdfc.probe(shape, np.concatenate([points + [1e-3, 0, 0], points + [0, 1e-3, 0]]))
    slope = np.hypot(*(beside.reshape(2, -1) - distance)) / 1e-3
    assert np.quantile(abs(slope - 1), 0.95) < 0.01


def test_mixed_directions_are_ordered_and_joined(sdfc):
    """The second of each pair is spelled from left to right, in the letters' joined forms."""
    points = np.random.default_rng(2).uniform([-5, -1, 0], [5, 1, 0], (2000, 3))
    for written, shown in [("שלום 123", "123 םולש"), ("abc שלום", "abc םולש"), ("a بيت", "a ﺖﻴﺑ")]:
        forced = sdfc.probe(f'text("\u202d{shown}")', points)
        assert np.allclose(sdfc.probe(f'text("{written}")', points), forced, atol=1e-4)
    assert bounds_of(sdfc, 'letters("שלום 123", (g, i) => i == 5 ? g : [])')[1, 0] < -2


@pytest.mark.parametrize(
    "font, string",
    [(INTER, "AHtf4#&ß¥Ø"), (INTER, "RKxke$@8Ç+"), (FONTS / "DejaVuSans.ttf", "__ بيت")],
)
def test_no_edge_lies_inside_the_ink(sdfc, font, string):
    """From a point in the ink, a little more than its distance must reach the outside."""
    shutil.copy(font, sdfc.folder / "font.ttf")
    shape = f'text("{string}", font: "font.ttf")'
    points = np.random.default_rng(3).uniform(
        *np.pad(bounds_of(sdfc, shape), [(0, 0), (0, 1)]), (20000, 3)
    )
    distance = sdfc.probe(shape, points)
    points, depth = points[distance < -0.005], -distance[distance < -0.005]
    assert len(points) > 1000
    turns = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    ways = np.stack([np.cos(turns), np.sin(turns), 0 * turns], axis=1)
    around = points[:, None] + (depth[:, None, None] + 0.004) * ways
    reached = sdfc.probe(shape, around.reshape(-1, 3)).reshape(len(points), -1).max(axis=1)
    assert reached.min() > -0.002


def test_letters_keep_their_places_and_their_indices(sdfc):
    points = np.random.default_rng(4).uniform([-6, -3, 0], [6, 3, 0], (2000, 3))
    string, more = "WAVE e\u0301\\nTo", 'size: 1.5, align: "right"'
    whole = sdfc.probe(f'text("{string}", {more})', points)
    assert np.allclose(sdfc.probe(f'letters("{string}", g => g, {more})', points), whole, atol=1e-4)
    script = 'letters("fi H\\nH", (g, i) => { print(i, abs(sum(bounds(g)).x) < 0.02); g })'
    assert sdfc.check(script) == "0 true\n1 true\n3 true\n5 true\n"


def test_capitals_are_as_high_as_the_size_and_centred(sdfc):
    low, high = bounds_of(sdfc, 'text("HH", 3)')
    assert np.allclose([low[1], high[1], low[0] + high[0]], [-1.5, 1.5, 0], atol=0.01)


def test_lines_align_and_stack(sdfc):
    left, right = (
        bounds_of(sdfc, f'text("H\\nHHH", align: "{side}", leading: 2)')
        for side in ("left", "right")
    )
    assert np.allclose(left[:, 1], [-1.5, 1.5], atol=0.01)
    assert 0 < left[0, 0] < 0.2
    assert np.allclose(left[:, 0], -right[::-1, 0], atol=0.01)


def test_pairs_are_kerned_and_spaced(sdfc):
    def end(string, more=""):
        return bounds_of(sdfc, f'text("{string}", align: "left"{more})')[1, 0]

    advance = end("AH") - end("H")
    assert end("AV") < advance + end("V") - 0.05
    assert end("HHH", ", spacing: 0.25") == pytest.approx(end("HHH") + 0.5, abs=1e-3)


def test_a_combining_accent_sits_on_its_letter(sdfc):
    assert np.allclose(bounds_of(sdfc, 'text("e\u0301")'), bounds_of(sdfc, 'text("\u00e9")'))


def test_blank_text_cuts_nothing(sdfc):
    points = np.random.default_rng(1).uniform(-1, 1, (50, 3))
    cut = sdfc.probe('box(1).difference(text(" ").extrude(3))', points)
    assert np.allclose(cut, sdfc.probe("box(1)", points))


@pytest.mark.parametrize(
    "expression, message",
    [
        ('text("漢")', "no character U+6F22"),
        ('text("a", font: "missing.ttf")', "missing.ttf"),
        ('text("a", font: "scene.sdf")', "cannot be read as a TrueType or OpenType font"),
        ('letters("a", (glyph, i) => i)', "`each` must give a shape"),
        ('text("a", align: "middle")', "`align` must be"),
        (f'text("{"I" * 40}", spacing: -762 / {CAPITAL})', "on top of each other"),
        ('text("a", 0)', "`size` must be above 0"),
        pytest.param(f'text("{" " * 100001}")', "at most 100000 bytes", id="too long"),
    ],
)
def test_mistakes_are_located(sdfc, expression, message):
    first_line = sdfc.error(expression).splitlines()[0]
    assert first_line.startswith("scene.sdf:1:") and message in first_line


def test_the_longest_text_is_accepted(sdfc):
    sdfc.check(f'text("a{" " * 99999}")')
