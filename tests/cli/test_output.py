"""An output holds its old contents or the whole of the new, and every failure is reported."""

import os
import resource
import signal
import stat
import subprocess

import pytest
from PIL import Image

from screen import wait_until
from support import IS_SANITIZED, PROGRAM, load_picture

BALL = "sphere(1 + time / 9).matte(#d9482b)\n"
ARGUMENTS = {
    "png": ["--size", "64x36"],
    "jpg": ["--size", "64x36"],
    "gif": ["--size", "64x36", "--frames", "0-1"],
    "mp4": ["--size", "64x36", "--frames", "0-1"],
    "frag": [],
    "html": [],
    "stl": ["--cell", "0.3"],
    "3mf": ["--cell", "0.3"],
}
ENDLESS = ["--size", "4000x4000", "--samples", "65536"]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("kind", ARGUMENTS)
def test_a_full_disk_is_reported(sdfc, kind):
    arguments = [sdfc.write(BALL), "-o", "/dev/full", "--format", kind, *ARGUMENTS[kind]]
    assert "No space left" in sdfc(*arguments, status=1).stderr


@pytest.mark.parametrize("kind", ARGUMENTS)
def test_a_write_that_fails_half_way_leaves_the_old_file(sdfc, kind):
    old = sdfc.write("old", f"a.{kind}")
    sdfc(
        *[sdfc.write(BALL), "-o", old, *ARGUMENTS[kind]],
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)),
    )
    assert old.read_text() == "old"
    assert names_in(sdfc.folder) == [old.name, "scene.sdf"]


@pytest.mark.parametrize(
    "arguments",
    ["-o - --format png --size 9x9", "-o - --format glsl", "--probe", "--dump ast", "--help"],
)
def test_a_closed_pipe_is_reported(sdfc, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    result = sdfc(sdfc.write(BALL), *arguments.split(), input="1 2 3\n", stdout=writer, status=1)
    os.close(writer)
    assert result.stderr.count("standard output: Broken pipe") == 1


@pytest.mark.parametrize("path", ["none/a.png", "scene.sdf/a.png", "folder.png", "/proc/a.png"])
def test_a_place_that_cannot_be_written_is_reported_before_drawing(sdfc, path):
    (sdfc.folder / "folder.png").mkdir()
    assert f"cannot write '{path}'" in sdfc(sdfc.write(BALL), "-o", path, *ENDLESS, status=1).stderr


@pytest.mark.parametrize("output", ["scene.sdf", "part.sdf", "sky1.png", "soft.png", "hard.png"])
def test_an_input_is_never_written_over(sdfc, output):
    sdfc.write("fn part() = sphere(1)", "part.sdf")
    script = sdfc.write('import "part.sdf"\nbackground("sky1.png")\npart()')
    Image.new("RGB", (4, 2)).save(sdfc.folder / "sky1.png")
    (sdfc.folder / "soft.png").symlink_to("sky1.png")
    (sdfc.folder / "hard.png").hardlink_to(script)
    before = (sdfc.folder / output).read_bytes()
    assert "will not write" in sdfc(script, "-o", output, "--format", "png", status=1).stderr
    assert "will not write" in sdfc(script, "-o", "sky%d.png", "--frames", "0-2", status=1).stderr
    assert (sdfc.folder / output).read_bytes() == before


def test_a_script_on_standard_input_is_never_written_over(sdfc):
    with sdfc.write(BALL).open() as script:
        sdfc("-", "-o", "scene.sdf", "--format", "glsl", stdin=script, status=1)
    assert (sdfc.folder / "scene.sdf").read_text() == BALL


def test_a_broken_script_leaves_the_old_file(sdfc):
    old = sdfc.write("old", "a.png")
    sdfc(sdfc.write("spere(1)"), "-o", old, status=1)
    assert old.read_text() == "old"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("kind", ["gif", "mp4"])
def test_a_stopped_run_leaves_the_old_file(sdfc, stop, kind):
    old = sdfc.write("old", f"a.{kind}")
    command = [PROGRAM, sdfc.write(BALL), "-o", old, "-j", "1", *ENDLESS]
    # A shell starts a background job with Ctrl-C ignored.
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:
        wait_until(lambda: list(sdfc.folder.glob(".sdfc-*")), "the hidden file")
        run.send_signal(stop)
    assert run.returncode == -stop
    assert old.read_text() == "old"
    assert stop == signal.SIGKILL or names_in(sdfc.folder) == [old.name, "scene.sdf"]


@pytest.mark.parametrize("kind", ["png", "mp4"])
def test_standard_output_can_append(sdfc, kind):
    old = sdfc.write("old", "log")
    with old.open("a") as log:
        sdfc(sdfc.write(BALL), "-o", "-", "--format", kind, *ARGUMENTS[kind], stdout=log)
    assert old.read_bytes().startswith(b"old") and old.stat().st_size > 500


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer needs all of the address space")
def test_a_picture_too_large_for_memory_is_refused(sdfc):
    result = sdfc(
        *[sdfc.write(BALL), "-o", "a.png", "--size", "32768x32768"],
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)),
    )
    assert "--region" in result.stderr


def test_a_link_stays_a_link_and_a_file_keeps_its_mode(sdfc):
    target = sdfc.write("old", "elsewhere/a.png")
    target.chmod(0o600)
    for link, name in {"old.png": "a.png", "new.png": "b.png"}.items():
        (sdfc.folder / link).symlink_to(f"elsewhere/{name}")
        sdfc(sdfc.write(BALL), "-o", link, "--size", "8x4")
        assert (sdfc.folder / link).is_symlink()
        assert load_picture(target.with_name(name)).shape == (4, 8, 3)
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_a_named_pipe_is_written_and_not_replaced(sdfc):
    pipe = sdfc.folder / "a.frag"
    os.mkfifo(pipe)
    with subprocess.Popen([PROGRAM, sdfc.write(BALL), "-o", pipe]) as run:
        assert pipe.read_text().startswith("#version")
    assert run.returncode == 0 and pipe.is_fifo()
