"""What a script in cases/ cannot show: limits, files, -D, and which params stay live."""

import os
import re
import resource

import pytest
from support import IS_SANITIZED, ROOT

MILLIONS = 1 << 24


def cap_memory():
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (6 << 30, 6 << 30))


def check_capped(sdfc, script, status):
    return sdfc("--check", sdfc.write(script + "\nsphere()"), status=status, preexec_fn=cap_memory)


def doubled(start, times, step):
    return f"var s = {start}\nfor (i in range({times})) {{ {step} }}\n"


DOUBLED_FIELD = (
    "let t = s; s = field(p => t.distance(p) + t.distance(p.yzx + i), "
    "lipschitz: 1, bounds: [vec3(-1), vec3(1)])"
)
SUMMING_LOOP = "var d = time\nfor (i in range(N)) { d = sin(d) + i; if (d > 9) { break } }"
LEAVING_WHILE = "var n = 0\nwhile (n < N) { if (time < n) { break }; n += 1 }"

# A script with N in it, the greatest N that is accepted, an N that is refused, and the message.
LIMITS = {
    "calls": ("fn f(n) = n == 1 ? 0 : f(n - 1)\nlet x = f(N)", 10_000, 10_001, "10000 deep"),
    "stack": (
        "fn f(n) = n == 0 ? 0 : " + "-(" * 900 + "f(n - 1)" + ")" * 900 + "\nlet x = f(N)",
        100,
        9000,
        "nested too deeply",
    ),
    "items": ("let x = range(N)", MILLIONS, MILLIONS + 1, "16777216 items"),
    "list depth": (doubled(1, "N", "s = [s]"), 1000, 1001, "1000 deep"),
    "string": (doubled('"a"', "N", "s += s"), 24, 25, "16777216 bytes"),
    "operations in a loop": (SUMMING_LOOP, 1_000_000, 10_000_000, "16777216 operations"),
    "operations in calls": (doubled("sphere()", "N", DOUBLED_FIELD), 10, 80, "16777216 operations"),
    "lights": ("for (i in range(N)) { lamp([i, 2, 0]) }", 256, 257, "256 lights"),
    "live exits": (LEAVING_WHILE, 10_000, 10_001, "how long a `while`"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_limit(sdfc, name):
    script, accepted, refused, message = LIMITS[name]
    check_capped(sdfc, script.replace("N", str(accepted)), 0)
    if name == "stack" and IS_SANITIZED:
        pytest.skip("ASan loses track of a long jump over more than 64 MB of stack")
    errors = check_capped(sdfc, script.replace("N", str(refused)), 1).stderr
    assert re.search(rf"scene.sdf:\d+:\d+: error: .*{message}", errors)


@pytest.mark.skipif(IS_SANITIZED, reason="spending a whole budget takes minutes there")
@pytest.mark.parametrize(
    "script, message",
    [
        ("while (true) { }", "268435456 steps"),
        (doubled("[sphere()]", 80, "s = [s, s]") + "s", "16777216 shapes"),
        (
            doubled('"a"', 23, "s += s") + "print([for (i in range(999)) s + str(i)] == [])",
            "2048 MB",
        ),
    ],
)
def test_budgets_end_a_script(sdfc, script, message):
    errors = check_capped(sdfc, script, 1).stderr
    assert re.search(rf"scene.sdf:\d+:\d+: error: .*{message}", errors)
    assert errors.count("error:") == 1


def test_budgets_leave_room(sdfc):
    script = "var total = [0, 0]\nfor (i in range(1e6)) { total += [i, 1] }\nprint(total.y)"
    assert check_capped(sdfc, script, 0).stderr == "1000000\n"


def test_depth_of_imports(sdfc):
    for i in range(201):
        sdfc.write(f'import "{i + 1}.sdf"\nsphere()', f"{i}.sdf")
    sdfc.write("", "201.sdf")
    sdfc("--check", "1.sdf")
    errors = sdfc("--check", "0.sdf", status=1).stderr
    assert "200.sdf:1:8: error: imports are nested more than 200 deep" in errors


def test_size_of_a_file(sdfc):
    path = sdfc.write("sphere() //")
    os.truncate(path, 256 << 20)
    sdfc.check(path)
    os.truncate(path, (256 << 20) + 1)
    assert "larger than 256 MB" in sdfc.error(path)
    assert "larger than 256 MB" in sdfc("--check", "/dev/zero", status=1).stderr


def test_errors_stop_at_twenty(sdfc):
    assert sdfc.error("print(1 / 0)\n" * 50).count("error:") == 20


# Each would take minutes or fail if its cost grew with the square of the count.
COUNT = 200_000
LONG_SCRIPTS = {
    "sum": lambda: "let x = " + " + ".join(["sign(1 + time)"] * COUNT),
    "names": lambda: "let x = 0\n" + "let x = x + 1\n" * COUNT,
    "appending": lambda: doubled("[]", COUNT, "s = concat(s, [i])") + "let x = len(s)",
    "setting items": lambda: doubled(f"range({COUNT})", COUNT, "s[i] = len(s)") + "let x = s[7]",
    "conditions on a param": lambda: "param one = 1\nvar x = 0\n"
    + f"while (x < {COUNT}) {{ x += one }}",
}


@pytest.mark.parametrize("name", LONG_SCRIPTS)
def test_long_scripts(sdfc, name):
    assert sdfc.probe(LONG_SCRIPTS[name]() + "\nsphere(x)", [(0, 0, 0)]) == [-COUNT]


def test_imports_are_sought_beside_the_importer_first(sdfc):
    sdfc.write('import "size.sdf"\nfn ball() = sphere(size)', "first/ball.sdf")
    sdfc.write("let size = 2", "first/size.sdf")
    sdfc.write("let size = 3", "second/size.sdf")
    script = 'import "ball.sdf"\nball()'
    assert sdfc.probe(script, [(0, 0, 0)], "-I", "second", "-I", "first") == [-2]


def test_a_cycle_of_imports_shows_its_chain(sdfc):
    sdfc.write('import "b.sdf"', "a.sdf")
    sdfc.write('import "a.sdf"', "b.sdf")
    errors = sdfc.error('import "a.sdf"')
    assert "b.sdf:1:8: error: these files import one another: a.sdf -> b.sdf -> a.sdf" in errors
    assert "scene.sdf:1:8: note: imported here" in errors


def test_a_pipe_is_not_imported(sdfc):
    os.mkfifo(sdfc.folder / "pipe.sdf")
    assert "not a regular file" in sdfc.error('import "pipe.sdf"')


def test_control_characters_are_not_printed(sdfc):
    output = sdfc.error('print("\x1b[2J"); error("\x1b[2J\x07")')
    assert output.count("[2J") >= 2 and not {"\x1b", "\x07"} & set(output)


@pytest.mark.parametrize(
    "define, message",
    [
        ("sise=1", "did you mean `size`"),
        ("size=9", "must be from 0 to 5"),
        ("size=1,5", "must be a number"),
        ("size=big", "must be a number"),
        ("size=1/0", "must be a number"),
        ("size=time", "must be a number"),
        ("size=", "must be a number"),
        ("size=1]; [2", "must be a number"),
        ("at=1,2", "must be 3 numbers"),
    ],
)
def test_bad_defines(sdfc, define, message):
    script = "param size = 1 in [0, 5]\nparam at = [0, 0, 0]\nsphere(size).translate(at)"
    assert message in sdfc.check(script, "-D", define, status=2)


def test_the_last_define_wins(sdfc):
    assert sdfc.probe("param r = 1\nsphere(r)", [(0, 0, 0)], "-D", "r=2", "-D", "r=3") == [-3]


def test_only_params_that_steer_are_fixed(sdfc):
    script = """
        param size = 1; param checked = 1; param gate = false
        param count = 2; param index = 0; param choice = true; param shown = 1
        text(str(shown)).extrude()
        assert(checked > 0)
        for (i in range(count)) {
          sphere([size, 2][index] * checked).translate(x: choice ? i : 0)
        }
        if (gate && time > 1) { box() }"""
    shader = sdfc(sdfc.write(script), "-o", "-", "--format", "glsl").stdout
    uniforms = " ".join(re.findall(r"^uniform .*", shader, re.MULTILINE))
    live = {name for name in re.findall(r"param (\w+)", script) if name in uniforms}
    assert live == {"size", "checked", "gate"}


def test_shaders_keep_functions_and_loops(sdfc):
    script = """
        fn ripple(q, height) { let wave = sin(q.x) * cos(q.z); q.y - height * wave }
        field(p => {
          var d = 9
          for (k in range(40)) { d = min(d, ripple(p + k, 0.1)) }
          for (n in range(7)) { if (d < n) { break }; d -= 0.5 }
          d
        }, lipschitz: 2)"""
    shader = sdfc(sdfc.write(script), "-o", "-", "--format", "glsl", "--emit", "distance").stdout
    assert "float ripple(vec3 q" in shader and "float wave =" in shader
    assert "k < 40" in shader and "n < 7" in shader and shader.count("sin(") == 1


def test_every_name_in_the_library_resolves(sdfc):
    """The library is read lazily, so a slip in a function that nothing calls would go unseen."""
    text = "\n".join(path.read_text("utf-8") for path in (ROOT / "src/library").rglob("*.sdf"))
    names = re.findall(r"^fn (\w+)", text, re.MULTILINE)
    assert sdfc.check(f"print(len([{', '.join(names)}])); sphere()") == f"{len(names)}\n"


def test_the_manuals_examples_run(sdfc):
    manual = (ROOT / "man/sdfc-language.7").read_text("utf-8")
    examples = re.findall(r"^\.Bd -literal.*?\n(.*?)^\.Ed", manual, re.MULTILINE | re.DOTALL)
    assert len(examples) >= 5
    (sdfc.folder / "tab.glsl").write_text("vec2 map(vec3 p) { return vec2(length(p) - 1., 0); }")
    for example in examples:
        assert sdfc.check(example) == ""


def test_numbers_that_look_like_a_menu_are_called_a_range(sdfc):
    assert "from 4 to 8, in steps of 16" in sdfc.check("param n = 8 in [4, 8, 16]\nngon(n)")
    assert "menu are strings" in sdfc.error("param n = 8 in [4, 8, 16, 32]\nngon(n)")
