"""The command line: what it accepts, what it refuses, and that its manual is complete."""

import re
import subprocess

import numpy as np
import pytest

from support import PROGRAM, ROOT, load_picture

BALL = "sphere(1).matte(#d9482b)\n"
SMALL = ["--size", "64x36", "--samples", "1"]
COMPLETION = ROOT / "src/cli/completion/sdfc"


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("", "no script"),
        ("a.sdf --sizes 3", "unknown option '--sizes'; did you mean --size or"),
        ("a.sdf -x", "unknown option '-x'"),
        ("a.sdf -o", "needs a value"),
        ("a.sdf --check=yes", "takes no value"),
        ("a.sdf a.png", "goes after -o"),
        ("a.sdf -o a.bmp", "cannot write .bmp files; the extension must be one of png, jpg"),
        ("a.sdf -o a.b/c", "give it an extension"),
        ("a.sdf -o -", "use --format"),
        ("a.sdf -o a.png -o b.png", "twice"),
        ("a.sdf -o a.png --size 640", "such as 1920x1080"),
        ("a.sdf -o a.png --size 640x360x", "such as 1920x1080"),
        ("a.sdf -o a.png --size 0x9", "from 1 to 32768"),
        ("a.sdf -o a.png --size 32769x1", "from 1 to 32768"),
        ("a.sdf -o a.png --size 4294967297x1", "from 1 to 32768"),
        ("a.sdf -o a.png --samples 65537", "from 1 to 65536"),
        ("a.sdf -o a.png -j 1025", "from 1 to 1024"),
        ("a.sdf -o a.png -j -1", "whole number"),
        ("a.sdf -o a.png --time 1,5", "a number"),
        ("a.sdf -o a.png --time nan", "a number"),
        ("a.sdf -o a.png --pass colour", "color, depth, normal, steps or albedo"),
        ("a.sdf -o a.png -D size", "name=value"),
        ("a.sdf -o a.png -D size=2", "size"),
        ("a.sdf -o a.png --region 0,0,0,9", "a corner and a size"),
        ("a.sdf -o a.png --size 64x36 --region 1,0,64,36", "reaches out"),
        ("a.sdf -o a.png --frames 0-9", "number them"),
        ("a.sdf -o a.png --turntable", "number them"),
        ("a.sdf -o a%04d.png", "--frames"),
        ("a.sdf -o a%d.png --frames 9-0", "such as 0-59"),
        ("a.sdf -o a%d.png --frames 10000000", "to 9999999"),
        ("a.sdf -o a.mp4 --frames 60", "--frames 0-59"),
        ("a.sdf -o a.mp4 --turntable 8", "--turntable=8"),
        ("a.sdf -o a.mp4 --fps 1001", "to 1000"),
        ("a.sdf -o a.gif --fps 51", "50 frames a second"),
        ("a.sdf -o a.stl --cell 0", "above 0"),
        ("a.sdf --check --probe", "cannot be combined"),
        ("- --probe", "must be a file"),
        ("a.sdf -o - --format glsl --dump ast", "both"),
        # An option that asks for what the task cannot give.
        ("a.sdf -o - --format png --resume", "needs files"),
        ("a.sdf -o a.stl --frames 0-9", "--frames has no effect on a mesh"),
        ("a.sdf -o a.html --emit distance", "--emit has no effect"),
        ("a.sdf -o a.frag --prefix my", "--prefix has no effect"),
        ("a.sdf --check -o a.png", "--output has no effect"),
        ("a.sdf --frames 0-9", "with -o"),
    ],
)
def test_a_wrong_command_line_is_explained_and_writes_nothing(sdfc, arguments, message):
    script = sdfc.write(BALL, "a.sdf")
    assert message in sdfc(*arguments.split(), status=2).stderr
    assert list(sdfc.folder.iterdir()) == [script]


@pytest.mark.parametrize(
    "output, option",
    [
        ("a.png --size 9x9", "--cell 1"),
        ("a.png --size 9x9", "--fps 24"),
        ("a.gif --size 9x9 --frames 0-1 --turntable", "--resume"),
        ("a.stl --cell 0.5", "--size 9x9"),
        ("a.frag", "--backend gl"),
        ("a.html", "--target vulkan"),
    ],
)
def test_a_harmless_option_for_another_task_only_draws_a_warning(sdfc, output, option):
    path = sdfc.folder / output.split()[0]
    sdfc(sdfc.write(BALL), "-o", *output.split())
    plain = path.read_bytes()
    path.write_text("old")
    warnings = sdfc("scene.sdf", "-o", *output.split(), *option.split()).stderr
    assert f"warning: {option.split()[0]} has no effect" in warnings
    assert path.read_bytes() == plain


@pytest.mark.parametrize("size", ["32768x1", "1x32768"])
def test_the_longest_side_is_drawn(sdfc, size):
    assert sdfc.render(BALL, "--samples", 1, size=size).size == 3 * 32768


def test_the_other_limits_can_be_reached(sdfc):
    sdfc.render(BALL, "--samples", 65536, size="1x1")
    sdfc.check(BALL, "-j", 1024)
    sdfc("scene.sdf", "-o", "%d.png", "--frames", 9999999, "--fps", 1000, *SMALL)
    assert (sdfc.folder / "9999999.png").exists()


def options_in_help(sdfc):
    return set(re.findall(r"(?m)(?:^  |, )(--?[A-Za-z][A-Za-z-]*)", sdfc("--help").stdout))


def test_the_manual_has_every_option_and_no_other(sdfc):
    items = re.findall(r"(?m)^\.It Fl (\S+)(?: , (\S+))?", (ROOT / "man/sdfc.1").read_text())
    assert {f"-{name}" for item in items for name in item if name} == options_in_help(sdfc)


def test_the_manual_has_every_key():
    table = (ROOT / "src/preview/ui/keys.c").read_text()
    meanings = re.findall(r'(?m)^    \{"[^"]+",\s+"([^"]+)"', table)
    manual = (ROOT / "man/sdfc.1").read_text()
    assert len(meanings) > 10
    assert [meaning for meaning in meanings if f" Ta {meaning}\n" not in manual] == []


def test_the_examples_in_the_manual_run(sdfc):
    sdfc.write("param ior = 1.5\nrender(samples: 1)\nsphere(ior)")
    commands = re.findall(r"(?m)^\.Dl \$ (.*(?: -o |probe).*)", (ROOT / "man/sdfc.1").read_text())
    assert commands
    for command in commands:
        small = "" if "probe" in command else " --size 16x9"
        command = command.replace("sdfc ", f"'{PROGRAM}' ") + small
        subprocess.run(command, shell=True, cwd=sdfc.folder, check=True, capture_output=True)


def completions(sdfc, *words):
    script = f"""
        source /usr/share/bash-completion/bash_completion; source '{COMPLETION}'
        COMP_WORDS=(sdfc "$@") COMP_CWORD=$# COMP_LINE="sdfc $*"; COMP_POINT=${{#COMP_LINE}}
        _sdfc '{PROGRAM}'; printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    command = ["bash", "-c", script, "bash", *words]
    return set(
        subprocess.run(command, cwd=sdfc.folder, capture_output=True).stdout.decode().split()
    )


def test_completion_offers_options_values_and_scripts(sdfc):
    sdfc.write(BALL)
    sdfc.write("", "scene.txt")
    assert completions(sdfc, "-") == options_in_help(sdfc)
    assert completions(sdfc, "sc") == {"scene.sdf"}
    assert completions(sdfc, "--format", "gl") == {"glsl", "glb"}
    assert "sphere" in completions(sdfc, "--doc", "sph")
    for option in ["--backend", "--dump", "--emit", "--pass", "--target"]:
        wanted = re.search(r"takes (.*), not", sdfc(option, "?", status=2).stderr)[1]
        assert completions(sdfc, option, "") == set(re.split(", | or ", wanted))


def test_version(sdfc):
    version = re.search(r"AC_INIT\(\[sdfc\], \[(.*?)\]", (ROOT / "configure.ac").read_text())[1]
    assert sdfc("--version").stdout == f"sdfc {version}\n"


def test_check_goes_through_every_script(sdfc):
    for name, text in {"a.sdf": "spere(1)", "b.sdf": BALL, "c.sdf": "box(1"}.items():
        sdfc.write(text, name)
    errors = sdfc("--check", "a.sdf", "b.sdf", "c.sdf", "none.sdf", status=1).stderr
    assert [name in errors for name in ["a.sdf:1", "b.sdf", "c.sdf:1", "none.sdf"]] == [1, 0, 1, 1]


def test_quiet_hides_warnings_but_not_errors(sdfc):
    assert "warning" in sdfc.check("box(1).rotate(y: 45)")
    assert sdfc.check("box(1).rotate(y: 45)", "-q") == ""
    assert "error" in sdfc.error("spere(1)", "-q")


@pytest.mark.parametrize("output", ["a.png", "a.frag", "a.stl"])
def test_stats_are_names_and_numbers(sdfc, output):
    size = SMALL if output == "a.png" else []
    lines = sdfc(sdfc.write(BALL), "-o", output, "--stats", "-q", *size).stderr.splitlines()
    stats = {name: float(value) for name, value in (line.split(": ") for line in lines)}
    assert stats["compile_ms"] > 0 and stats["render_ms"] > 0


@pytest.mark.parametrize("stage", ["ast", "scene", "tape"])
def test_each_stage_dumps_the_script(sdfc, stage):
    dumps = [sdfc(sdfc.write(shape), "--dump", stage).stdout for shape in ["sphere()", "torus()"]]
    assert dumps[0] and dumps[0] != dumps[1]


def test_standard_input_to_standard_output(sdfc):
    sdfc(sdfc.write(BALL), "-o", "a.png", *SMALL)
    script = ('print("hello")\n' + BALL).encode()
    piped = sdfc("-", "-o", "-", "--format", "png", *SMALL, input=script, text=False)
    assert piped.stdout == (sdfc.folder / "a.png").read_bytes()
    assert b"hello" in piped.stderr


@pytest.mark.parametrize("locale", ["C", "C.UTF-8", "de_DE.UTF-8", "tr_TR.ISO-8859-9"])
@pytest.mark.parametrize("name", ["OUT.PNG", "é ü/100% ß%s%n.png", "./-a.png"])
def test_names_and_locales_change_nothing(sdfc, locale, name):
    expected = sdfc.render("sphere(1.5 + time).matte(#d9482b)", "--time", 0.25, size="64x36")
    script = sdfc.write("param r = 1\nsphere(r + time).matte(#d9482b)", "é ü/scène 1.SDF")
    arguments = ["--size", "64X36", "-D", "r=1.5", "--time", 0.25]
    sdfc(script, "-o", name, *arguments, env={"LC_ALL": locale})
    assert np.abs(load_picture(sdfc.folder / name) - expected).max() <= 1


def test_no_display_suggests_a_file(sdfc):
    nothing = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "SDL_VIDEODRIVER": "offscreen"}
    message = sdfc(sdfc.write(BALL), status=1, env=nothing).stderr
    assert "no display" in message and "-o " in message


def test_a_missing_script_opens_no_window(sdfc):
    assert "cannot read 'none.sdf'" in sdfc("none.sdf", status=1).stderr


def test_a_script_with_no_shapes_says_so(sdfc):
    assert "no shapes" in sdfc(sdfc.write("let ball = sphere(1)"), "-o", "a.png", status=1).stderr
