"""The film: the filter, bloom, the shutter and the budget, and files of linear light and alpha."""

import re
import subprocess

import numpy as np
import pytest

from support import ROOT, load_picture, to_linear

SCENE = """
render(light: "full", %s)
camera([0, 2, 5], [0, 0.4, 0]); lamp([-2, 4, -1], intensity: 15, radius: 0.5); ambient(0.1)
plane().matte(p => 0.2 + 0.6 * checker(p.xz) * step(length(p), 3))
sphere(0.6).translate([-0.8, 0.6, 0]).glass()
box(0.8).translate([0.8, 0.4, 0]).matte(#d9482b).emissive(p => step(0.7, p.y), 2)
"""
FLAT_ON = "camera([0, 0, 10], fov: 2 * atan(0.2), orthographic: true); ambient(0); background(0)\n"


def decode(path, size, pixels, kind, *decoder):
    """A file's numbers as ffmpeg reads them."""
    command = ["ffmpeg", "-v", "error", *decoder, "-i", path, "-f", "rawvideo", "-pix_fmt", pixels]
    data = subprocess.run([*command, "-"], capture_output=True, check=True).stdout
    return np.frombuffer(data, kind).reshape(size)


def exr(sdfc, script, *arguments):
    """RGBA floats, 32 by 32."""
    sdfc(sdfc.write(script), "-o", "a.exr", "--size", "32x32", *arguments)
    planes = decode(sdfc.folder / "a.exr", (4, 32, 32), "gbrapf32le", "<f4")
    return planes[[2, 0, 1, 3]].transpose(1, 2, 0)


def test_the_filter_removes_most_of_the_noise(sdfc):
    room = ROOT / "tests/bench/lit/room.sdf"
    truth = load_picture(room.with_suffix(".png"))
    raw, filtered = (
        sdfc.render(room, "--light", "full", "--samples", 8, *more, size="320x180")
        for more in (["--no-denoise"], [])
    )
    assert ((filtered - truth) ** 2).mean() < 0.12 * ((raw - truth) ** 2).mean()


def test_the_filter_keeps_a_fine_pattern_under_noisy_light(sdfc):
    script = """render(light: "full", tonemap: "none", samples: 3); camera([0, 0, 1], fov: 90deg)
        ambient(d => 2 * step(0.5, d.z)); plane([0, 0, 1]).matte(p => 0.1 + 0.4 * checker(16 * p.xy))"""
    picture = (
        to_linear(sdfc.render(script, size="32x32")).reshape(16, 2, 16, 2, 3).mean(axis=(0, 2, 4))
    )
    assert sorted(picture.ravel()) == pytest.approx([0.15, 0.15, 0.75, 0.75], rel=0.1)


@pytest.mark.parametrize("settings", ["samples: 5", "samples: 2, bloom: 0.2"])
def test_a_picture_depends_on_neither_the_threads_nor_the_region(sdfc, settings):
    whole = sdfc.render(SCENE % settings, "-j", 1, size="240x100")
    assert np.array_equal(whole, sdfc.render(SCENE % settings, "-j", 3, size="240x100"))
    part = sdfc.render(SCENE % settings, "--region", "101,37,30,21", size="240x100")
    assert np.array_equal(part, whole[37:58, 101:131])


def test_what_stands_still_does_not_boil(sdfc):
    script = SCENE % "samples: 8" + "sphere(0.1).translate([time, 9, 9])"
    first, later = (sdfc.render(script, "--time", time, size="64x36") for time in (0, 1))
    assert np.abs(first - later).mean() < 0.1


@pytest.mark.parametrize("kind", ["fast", "full"])
def test_a_budget_writes_the_picture_of_the_samples_that_were_done(sdfc, kind):
    arguments = sdfc.write(SCENE % ""), "--light", kind, "--size", "64x36", "-o", "a.png"
    report = sdfc(*arguments, "--samples", 65536, "--budget", 0.3, "--stats").stderr
    done, budgeted = int(re.search(r"samples: (\d+)", report)[1]), load_picture(
        sdfc.folder / "a.png"
    )
    assert 1 <= done < 65536
    sdfc(*arguments, "--samples", done)
    # Fast light draws a lone sample in another way.
    assert done == 1 or np.abs(budgeted - load_picture(sdfc.folder / "a.png")).mean() < 0.05
    assert "samples: 3\n" in sdfc(*arguments, "--samples", 3, "--budget", 999, "--stats").stderr


@pytest.mark.parametrize("options", ["--light fast", "--light full", "--backend gl"])
def test_an_exr_holds_linear_light_and_alpha(sdfc, options):
    script = "render(transparent: true, exposure: 2); box([2.125, 2, 1]).matte(0).emissive([20, 1, 0.01])"
    picture = exr(sdfc, FLAT_ON + script, "--samples", 64, *options.split())
    assert picture[16, 16] == pytest.approx([40, 2, 0.02, 1], rel=1e-3)
    assert picture[16, 24] == pytest.approx([20, 1, 0.01, 0.5], rel=0.07)
    assert not picture[0, 0].any()


def test_passes_in_an_exr_are_the_numbers_themselves(sdfc):
    script = FLAT_ON + "box(2).rotate(y: 30deg).plastic([0.1, 0.5, 0.9])"
    assert exr(sdfc, script, "--pass", "albedo")[16, 16] == pytest.approx([0.1, 0.5, 0.9, 1], 1e-3)
    normal = exr(sdfc, script, "--pass", "normal")[16, 8, :3]
    assert normal == pytest.approx([-(0.75**0.5), 0, 0.5], abs=1e-3)
    assert exr(sdfc, FLAT_ON + "box(2)", "--pass", "depth")[16, 16, 0] == pytest.approx(9, abs=0.01)
    stored = sdfc.render(script, "--pass", "albedo", size="32x32")[16, 16]
    assert to_linear(stored) == pytest.approx([0.1, 0.5, 0.9], rel=0.02)


def test_numbered_exrs_can_be_resumed(sdfc):
    arguments = sdfc.write("sphere()"), "-o", "f%d.exr", "--size", "8x8", "--frames", "0-1"
    sdfc(*arguments)
    assert "skipping 2 of 2" in sdfc(*arguments, "--resume").stderr


@pytest.mark.parametrize("kind", ["fast", "full"])
def test_bloom_spreads_its_share_of_the_light_evenly_around(sdfc, kind):
    script = FLAT_ON + "render(bloom: %g); box(0.25).matte(0).emissive(100)"
    sharp, soft = (exr(sdfc, script % share, "--light", kind)[..., 0] for share in (0, 0.4))
    assert soft.sum() == pytest.approx(sharp.sum(), rel=0.02)
    assert 0.6 < soft.max() / sharp.max() < 0.9 and soft[16, 22] > 0.01 and sharp[16, 22] == 0
    assert soft == pytest.approx(soft.T, rel=0.01, abs=1e-4)


@pytest.mark.parametrize("options", ["--light fast", "--light full", "--backend gl"])
def test_a_shutter_averages_over_its_time(sdfc, options):
    script = "render(shutter: 0.5); box([1, 9, 1]).translate(x: 4 * time - 4).matte(0).emissive(1)"
    row = exr(sdfc, FLAT_ON + script, "--time", 1, "--samples", 192, *options.split())[..., 0].mean(
        axis=0
    )
    x = (np.arange(32) + 0.5) / 8 - 2
    assert row == pytest.approx(np.clip((1.5 - np.abs(x)) / 2, 0, 0.5), abs=0.03)


@pytest.mark.parametrize("name, decoder", [("a.mov", []), ("a.webm", ["-c:v", "libvpx-vp9"])])
def test_a_video_keeps_alpha(sdfc, name, decoder):
    script = 'render(transparent: true, tonemap: "none"); box(2).rotate(z: time).emissive(#c04020)'
    arguments = "-o", name, "--size", "32x32", "--frames", "0-2"
    assert sdfc(sdfc.write(FLAT_ON + script), *arguments).stderr == ""
    frames = decode(sdfc.folder / name, (3, 32, 32, 4), "rgba", "u1", *decoder).astype(int)
    assert np.abs(frames[:, 16, 16] - [0xC0, 0x40, 0x20, 255]).max() <= 4
    assert frames[:, 1, 1, 3].max() <= 2
