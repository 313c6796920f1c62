"""The examples and the tutorial's scripts run cleanly, and both back ends draw them alike."""

import re

import numpy as np
import pytest

from meshes import mesh_of
from support import ROOT, share_off

EXAMPLES = sorted((ROOT / "examples").glob("*.sdf"))
TUTORIAL = re.findall(r"```sdf\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
PARTS_TUTORIAL = re.findall(r"```sdf\n(.*?)```", (ROOT / "docs/parts.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_the_cpu_and_the_shader_agree(sdfc, example):
    assert sdfc.check(example) == ""
    cpu, shader = (
        sdfc.render(example, "--samples", 1, "--no-denoise", "--backend", backend, size="192x108")
        for backend in ("cpu", "gl")
    )
    assert cpu.std() > 10
    # A path of many bounces through curved glass magnifies rounding.
    is_full = 'light: "full"' in example.read_text()
    assert share_off(cpu, shader) <= (0.01 if is_full else 0.005)


def test_the_dragon_balls_stars_and_their_pool_pulse_together(sdfc):
    ball = ROOT / "examples/04-dragon-ball.sdf"
    bright, dim = (sdfc.render(ball, "--samples", 1, "--time", t) for t in (np.pi / 4, -np.pi / 4))
    redder = (bright - dim)[..., 0] > 15
    assert redder[:50].sum() > 40 and redder[59:].sum() > 40
    assert (bright - dim).min() >= -1


def test_the_dragon_balls_pool_is_fringed_red_and_blue(sdfc):
    floor = sdfc.render(ROOT / "examples/04-dragon-ball.sdf", "--samples", 1, size="320x180")[112:]
    red, green, blue = floor.transpose(2, 0, 1)
    left_of_the_stars = np.s_[:20, :131]
    assert (red > 2 * np.maximum(green, blue))[left_of_the_stars].sum() > 20
    assert ((blue > 1.6 * np.maximum(red, green)) & (blue > 80)).sum() > 100


def test_the_gallery_shows_every_example():
    gallery = (ROOT / "docs/gallery.md").read_text()
    assert {path.name for path in EXAMPLES} == set(re.findall(r"examples/([\w-]+\.sdf)", gallery))
    for picture in re.findall(r"images/[\w-]+\.jpg", gallery):
        assert (ROOT / "docs" / picture).is_file()


def test_each_step_of_the_tutorial_changes_the_picture(sdfc):
    assert len(TUTORIAL) > 5
    earlier = np.zeros((54, 96, 3))
    for script in TUTORIAL:
        assert sdfc.check(script) == ""
        picture = sdfc.render(script, "--samples", 1, size="96x54")
        assert share_off(earlier, picture) > 0.01
        earlier = picture


@pytest.mark.parametrize("step", range(len(PARTS_TUTORIAL)))
def test_each_step_of_the_tutorial_on_parts_runs(sdfc, step):
    sdfc.write((ROOT / "examples/leaf.svg").read_text(), "leaf.svg")
    assert sdfc.check(PARTS_TUTORIAL[step]) == ""


def test_the_hinged_box_is_two_pieces_that_cannot_part(sdfc):
    """Each half has one handle: the pin between its ears, and the knuckle around that pin."""
    halves = [
        mesh_of(sdfc, ROOT / "examples/hinged-box.sdf", "--part", part) for part in ("base", "lid")
    ]
    assert [half.euler_number() for half in halves] == [0, 0]
    source = (ROOT / "examples/hinged-box.sdf").read_text()
    sdfc.write((ROOT / "examples/leaf.svg").read_text(), "leaf.svg")
    sdfc.check(f"{source}assert(gap(base, lid) > 0.29)")
