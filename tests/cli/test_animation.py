"""Frames, videos, and the splitting of work among machines."""

import io
import json
import os
import pty
import re
import signal
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageSequence

from screen import wait_until
from support import PROGRAM, ROOT, load_picture, share_off

MOVING = """
camera([0, 2, 6], target: [0, 0.6, 0])
sun([1, 2, 1])
ambient(0.2)
render(size: [96, 54], samples: 2)
plane().matte(#b8b8b8)
sphere(0.6).translate([2 * sin(4 * time), 0.6, 1]).plastic(#d9482b)
box(1).rotate(y: time).translate([-1, 0.5, -1]).matte(#3b78c4)
"""
STILL = "camera({}, target: [0, 0, 0])\nsun([1, 2, 1])\nbox([1, 2, 3]).translate(x: 0.5).matte(1)"


def frames(sdfc, *arguments, script=MOVING):
    """Each frame that one run draws, by its file's name."""
    sdfc(sdfc.write(script), "-o", "f%03d.png", *arguments)
    paths = sorted(sdfc.folder.glob("f*.png"))
    pictures = {path.name: load_picture(path) for path in paths}
    for path in paths:
        path.unlink()
    return pictures


def test_a_frame_shows_its_own_time(sdfc):
    drawn = frames(sdfc, "--frames", "2-4", "--fps", 4, "--time", 1)
    assert list(drawn) == ["f002.png", "f003.png", "f004.png"]
    for picture, time in zip(drawn.values(), [1.5, 1.75, 2]):
        # Tolerances follow the scene's size at --time, which may round a pixel the other way.
        assert np.abs(picture - sdfc.render(MOVING, "--time", time, size="96x54")).max() <= 1


@pytest.mark.parametrize("script", [MOVING, "sphere(1 + time).translate(x: 3 * time).glass()"])
@pytest.mark.parametrize("turn", [[], ["--turntable"]])
def test_frames_are_the_same_however_they_are_split(sdfc, script, turn):
    common = [*turn, "--size", "96x54"]
    whole = frames(sdfc, "--frames", "0-4", *common, script=script)
    parts = frames(sdfc, "--frames", "3-4", "-j", 1, *common, script=script)
    parts |= frames(sdfc, "--frames", "0-2", "-j", 3, *common, script=script)
    assert all(np.array_equal(whole[name], parts[name]) for name in whole)


@pytest.mark.parametrize("x, y, width, height", [(0, 0, 37, 21), (37, 21, 59, 33), (50, 30, 1, 1)])
def test_a_region_is_that_part_of_the_picture(sdfc, x, y, width, height):
    whole = sdfc.render(MOVING, size="96x54")
    part = sdfc.render(MOVING, "--region", f"{x},{y},{width},{height}", size="96x54")
    assert np.array_equal(part, whole[y : y + height, x : x + width])


def test_the_turntable_circles_the_target(sdfc):
    arguments = ["--turntable=2", "--fps", 2, "--size", "160x90"]
    drawn = frames(sdfc, *arguments, script=STILL.format([0, 3, 7]))
    eyes = [[0, 3, 7], [7, 3, 0], [0, 3, -7], [-7, 3, 0]]
    for picture, eye in zip(drawn.values(), eyes, strict=True):
        assert share_off(picture, sdfc.render(STILL.format(eye))) < 0.002


def test_the_default_camera_leaves_room_for_the_turntable(sdfc):
    arguments = ["--turntable=4", "--fps", 4, "--size", "96x54"]
    drawn = frames(sdfc, *arguments, script="background(0); box([70, 22, 3])")
    covered = np.array(list(drawn.values())).any(axis=(0, 3))
    assert not covered[[0, -1]].any() and not covered[:, [0, -1]].any()
    assert covered.any(axis=1).mean() > 0.6


def test_frames_follow_each_other_on_standard_output(sdfc):
    arguments = ["-o", "-", "--format", "png", "--frames", "0-2"]
    data = sdfc(sdfc.write(MOVING), *arguments, text=False).stdout
    piped = [load_picture(io.BytesIO(b"\x89PNG" + rest)) for rest in data.split(b"\x89PNG")[1:]]
    assert np.array_equal(piped, list(frames(sdfc, "--frames", "0-2").values()))


def test_a_gif_loops_keeps_time_and_is_true_to_the_frames(sdfc):
    expected = frames(sdfc, "--frames", "0-5").values()
    sdfc("scene.sdf", "-o", "a.gif", "--frames", "0-5")
    with Image.open(sdfc.folder / "a.gif") as gif:
        assert gif.info["loop"] == 0
        shown = [
            (np.asarray(f.convert("RGB")), f.info["duration"]) for f in ImageSequence.Iterator(gif)
        ]
    assert sum(duration for _, duration in shown) == 200
    for (picture, _), truth in zip(shown, expected, strict=True):
        assert np.abs(picture - truth).mean() < 1.5
        assert share_off(picture, truth, by=16) < 0.005


def test_a_gif_of_one_colour(sdfc):
    script = sdfc.write(
        'render(tonemap: "none")\ncamera([0, 0, 2])\nambient(0)\nbox([9, 9, 1]).matte(0)'
    )
    sdfc(script, "-o", "a.gif", "--size", "8x8", "--frames", "0-2")
    assert not load_picture(sdfc.folder / "a.gif").any()


def test_a_gif_waits_in_the_temporary_folder_and_leaves_nothing(sdfc):
    folder = sdfc.folder / "waiting"
    arguments = [sdfc.write(MOVING), "-o", "a.gif", "--frames", "0-1"]
    assert "TMPDIR" in sdfc(*arguments, env={"TMPDIR": str(folder)}, status=1).stderr
    folder.mkdir()
    sdfc(*arguments, env={"TMPDIR": str(folder)})
    assert not list(folder.iterdir())


def test_a_turntable_video_is_one_whole_turn(sdfc):
    script = STILL.format([0, 3, 7])
    sdfc(sdfc.write(script), "-o", "a.gif", "--turntable", "--frames", "0-3", "--size", "160x90")
    with Image.open(sdfc.folder / "a.gif") as gif:
        gif.seek(2)
        half_way = np.asarray(gif.convert("RGB"))
    assert share_off(half_way, sdfc.render(STILL.format([0, 3, -7]))) < 0.005


@pytest.mark.parametrize("name", ["a.mp4", "-y; $(touch x) http:%d.mp4", "-"])
def test_an_mp4_holds_the_frames(sdfc, name):
    arguments = ["--frames", "0-5", "--fps", 24, "--size", "95x53"]
    expected = np.array(list(frames(sdfc, *arguments).values()))
    result = sdfc("scene.sdf", "-o", name, "--format", "mp4", *arguments, text=False)
    data = result.stdout if name == "-" else (sdfc.folder / name).read_bytes()

    def decode(command):
        return subprocess.run(command.split(), input=data, capture_output=True, check=True).stdout

    stream = json.loads(decode("ffprobe -show_streams -of json -"))["streams"][0]
    assert (stream["pix_fmt"], stream["r_frame_rate"]) == ("yuv420p", "24/1")
    assert (stream["codec_name"], stream["color_space"]) == ("h264", "bt709")
    assert (stream["color_primaries"], stream["color_transfer"]) == ("bt709", "iec61966-2-1")
    pixels = np.frombuffer(decode("ffmpeg -i - -f rawvideo -pix_fmt rgb24 -"), np.uint8)
    errors = np.abs(
        pixels.reshape(6, 54, 96, 3) - np.pad(expected, [(0, 0), (0, 1), (0, 1), (0, 0)], "edge")
    )
    assert errors.mean() < 4 and errors[:, -1].mean() < 4


def test_a_missing_ffmpeg_is_named(sdfc):
    result = sdfc(sdfc.write(MOVING), "-o", "a.mp4", status=1, env={"PATH": str(sdfc.folder)})
    assert "needs the program ffmpeg" in result.stderr
    assert len(list(sdfc.folder.iterdir())) == 1


def test_an_ffmpeg_that_cannot_write_h264_is_refused(sdfc):
    sdfc.write("#!/bin/sh\necho ' V.S... mpeg4  MPEG-4 part 2'", "bin/ffmpeg").chmod(0o755)
    path = {"PATH": str(sdfc.folder / "bin")}
    assert "H.264" in sdfc(sdfc.write(MOVING), "-o", "a.mp4", status=1, env=path).stderr
    assert not (sdfc.folder / "a.mp4").exists()


def test_an_interrupted_run_leaves_whole_frames_and_resumes(sdfc):
    arguments = [sdfc.write(MOVING), "-o", "f%d.png"]
    with subprocess.Popen([PROGRAM, *arguments, "--frames", "0-99999"], cwd=sdfc.folder) as run:
        wait_until((sdfc.folder / "f2.png").exists, "three frames")
        run.send_signal(signal.SIGTERM)
    before = {path: path.stat().st_ino for path in sdfc.folder.iterdir() if path != arguments[0]}
    assert all(load_picture(path).shape == (54, 96, 3) for path in before)

    (sdfc.folder / "f1.png").unlink()
    del before[sdfc.folder / "f1.png"]
    stats = sdfc(*arguments, "--frames", f"0-{len(before) + 2}", "--resume", "--stats").stderr
    assert "frames: 3\n" in stats
    assert before == {path: path.stat().st_ino for path in before}


@pytest.mark.parametrize("name, written", [("%d", "7"), ("%3d", "007"), ("5%-%02d", "5%-07")])
def test_a_name_takes_the_number(sdfc, name, written):
    sdfc(sdfc.write(MOVING), "-o", f"{name}.png", "--frames", 7)
    assert (sdfc.folder / f"{written}.png").exists()


def test_resume_skips_a_single_picture_too(sdfc):
    arguments = [sdfc.write(MOVING), "-o", sdfc.write("old", "a.png"), "--resume"]
    assert "drawing 1 again" in sdfc(*arguments).stderr
    assert "skipping 1 of 1" in sdfc(*arguments).stderr


@pytest.mark.parametrize("kind", ["png", "jpg"])
def test_resume_draws_again_what_came_from_other_inputs(sdfc, kind):
    def drawn(*arguments):
        common = ["scene.sdf", "-o", f"f%d.{kind}", "--frames", "0-1", "--size", "8x8"]
        return "frames: 2" in sdfc(*common, "--resume", "--stats", *arguments).stderr

    script = 'import "part.sdf"\nparam r = 1\nball(r).matte(p => image("a.png", p.xy))'
    sdfc.write(script)
    sdfc.write("fn ball(r) = sphere(r)", "part.sdf")
    Image.new("RGB", (1, 1), "red").save(sdfc.folder / "a.png")
    assert drawn() and not drawn() and not drawn("-j", 1, "--frames", "0-2")
    sdfc.write(script + ".translate(x: 1)")
    assert drawn()
    sdfc.write("fn ball(r) = box(r)", "part.sdf")
    assert drawn()
    Image.new("RGB", (1, 1), "blue").save(sdfc.folder / "a.png")
    assert drawn() and drawn("-D", "r=2") and drawn("-D", "r=2", "--fps", 10)
    assert not drawn("--fps", 10, "-D", "r=2")
    for path in sdfc.folder.glob(f"f?.{kind}"):
        path.write_bytes(path.read_bytes()[:-9])
    assert drawn("--fps", 10, "-D", "r=2")


def test_progress_shows_on_a_terminal_only(sdfc):
    command = [PROGRAM, sdfc.write(MOVING), "-o", "/dev/null", "--format", "png", "-j", "1"]
    command += ["--size", "2000x2000", "--samples", "4096"]
    terminal, its_end = pty.openpty()
    with subprocess.Popen(command, stderr=subprocess.PIPE) as piped:
        with subprocess.Popen(command, stderr=its_end) as shown, open(terminal, "rb", 0) as screen:
            os.close(its_end)
            bar = screen.read(200)
            shown.terminate()
        piped.terminate()
        assert piped.stderr.read() == b""
    assert re.match(rb"\r\[[#-]+\] +\d+% +[\d:]+ left", bar)


def run_from_the_manual(sdfc, *starts):
    """Runs the commands of docs/animation.md that start in these ways, at a tenth of the size."""
    lines = (ROOT / "docs/animation.md").read_text().splitlines()
    environment = {**os.environ, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    for start in starts:
        (command,) = (line for line in lines if line.startswith(start))
        for large, small in {
            "3840": "384",
            "2160": "216",
            "2159": "215",
            "540": "54",
            "239": "23",
            "480x270": "48x27",
        }.items():
            command = command.replace(large, small)
        subprocess.run(
            ["bash", "-c", command],
            cwd=sdfc.folder,
            env=environment,
            check=True,
            capture_output=True,
        )


def test_the_first_commands_of_the_manual_run(sdfc):
    sdfc.write(MOVING.replace("[96, 54], samples: 2", "[32, 18], samples: 1"))
    outputs = ["scene.mp4", "scene.gif", "'frame", "spin.mp4"]
    run_from_the_manual(sdfc, *(f"sdfc scene.sdf -o {output}" for output in outputs))
    (sdfc.folder / "scene.mp4").unlink()
    run_from_the_manual(sdfc, "ffmpeg -framerate")
    for name, count in {"scene.gif": 100, "scene.mp4": 300, "spin.mp4": 240}.items():
        command = f"ffprobe -count_packets -show_streams -of json {name}".split()
        facts = subprocess.run(command, cwd=sdfc.folder, capture_output=True, check=True).stdout
        assert int(json.loads(facts)["streams"][0]["nb_read_packets"]) == count


def test_the_joining_command_keeps_the_colours(sdfc):
    """A browser takes an untagged video of this size for BT.709, and so does the decoding here."""
    Image.new("RGB", (1280, 720), (30, 200, 60)).save(sdfc.folder / "frame0000.png")
    run_from_the_manual(sdfc, "ffmpeg -framerate")
    command = "ffmpeg -i scene.mp4 -vf scale=in_color_matrix=bt709 -f rawvideo -pix_fmt rgb24 -"
    pixels = subprocess.run(
        command.split(), cwd=sdfc.folder, capture_output=True, check=True
    ).stdout
    assert list(pixels[:3]) == pytest.approx([30, 200, 60], abs=3)


def test_the_slurm_script_draws_its_tasks_frames(sdfc):
    sdfc.write(MOVING)
    script = re.search("(?s)#!/bin/sh.*?(?=```)", (ROOT / "docs/animation.md").read_text())[0]
    environment = {"PATH": f"{PROGRAM.parent}:/bin", "SLURM_ARRAY_TASK_ID": "20"}
    subprocess.run(["sh", "-c", script], cwd=sdfc.folder, env=environment, check=True)
    names = sorted(path.name for path in sdfc.folder.glob("frame*"))
    assert names == [f"frame{number:04}.png" for number in range(20, 30)]


def test_gnu_parallel_draws_frames_as_documented(sdfc):
    expected = list(frames(sdfc, "--frames", "0-29").values())
    run_from_the_manual(sdfc, "seq 0 10 ")
    assert np.array_equal([load_picture(p) for p in sorted(sdfc.folder.glob("frame*"))], expected)


def test_gnu_parallel_draws_strips_as_documented(sdfc):
    expected = sdfc.render(MOVING, size="384x216")
    run_from_the_manual(sdfc, "seq 0 540 ", "ffmpeg -i strip")
    assert np.array_equal(load_picture(sdfc.folder / "scene.png"), expected)
