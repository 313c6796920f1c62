"""The real window, under Xvfb and driven by xdotool. What it shows is compared with files."""

import re
import subprocess
import signal
import time

import numpy as np
import pytest
from PIL import Image

from screen import Window, virtual_screen, wait_until
from support import IS_SANITIZED, PROGRAM, load_picture, share_off

WIDTH, HEIGHT = 480, 270
CAMERA = "camera([0, 2, 7], target: [0, 0, 0])\n"
STAGE = f"sun([1, 2, 2])\nambient(0.2)\nrender(size: [{WIDTH}, {HEIGHT}], samples: 2)\n"
BOX = CAMERA + STAGE + "box([2, 1, 1]).matte(#d9482b)\n"
BALL = CAMERA + STAGE + "sphere(1).matte(#3b78c4)\n"
ENDLESS = 'print("started")\nvar n = 0\nwhile (true) { n += 1 }\n'

# The track of the first control's first slider, and the line with its name.
LEFT_END, RIGHT_END, TRACK, NAME_LINE = WIDTH - 222, WIDTH - 26, 48, 30


@pytest.fixture(scope="module")
def display():
    with virtual_screen() as name:
        yield name


@pytest.fixture
def show(sdfc, display):
    """Opens a window on a script. Each must end with status 0, which a sanitizer would change."""
    windows = []

    def open_window(script, *arguments, until="finished:", on=display):
        windows.append(Window(PROGRAM, on, sdfc.folder, str(sdfc.path_of(script)), *arguments))
        windows[-1].wait_for(until)
        return windows[-1]

    yield open_window
    for window in windows:
        assert window.close() == 0, window.said()


def picture_of(sdfc, script, *arguments, size=f"{WIDTH}x{HEIGHT}"):
    return sdfc.render(sdfc.write(script, "elsewhere/expected.sdf"), *arguments, size=size)


def assert_shows(window, expected, rows=slice(75, 190), columns=slice(None)):
    """Waits for the picture to be there, between the cards that lie over its top and bottom."""
    wait_until(
        lambda: share_off(window.grab()[rows, columns], expected[rows, columns]) < 0.002,
        "the expected picture",
    )


def copied(window):
    since = len(window.lines)
    window.key("c")
    line = window.wait_for("camera(", since)[1]
    text = window.run("xclip", "-out", "-selection", "clipboard")
    assert text.startswith(line)
    return text


def camera_of(window):
    numbers = np.array(re.findall(r"-?[\d.]+(?:e-?\d+)?", copied(window))[:6], dtype=float)
    return numbers[:3], numbers[3:]


def save_in_place(path, text):
    path.write_text(text)


def save_by_rename(path, text):
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").replace(path)


def save_after_moving_away(path, text):
    path.rename(path.with_suffix(".old"))
    time.sleep(0.03)
    path.write_text(text)


def test_at_rest_it_shows_the_very_picture_of_a_file_and_sleeps(sdfc, show):
    window = show(BOX)
    assert window.geometry()[2:] == [WIDTH, HEIGHT]
    assert np.array_equal(window.grab()[:200], picture_of(sdfc, BOX)[:200])
    assert "drawing with CPU" in window.said()
    used = window.cpu_seconds()
    time.sleep(1)
    assert window.cpu_seconds() - used < 0.05


@pytest.mark.parametrize("save", [save_in_place, save_by_rename, save_after_moving_away])
def test_it_reloads_after_every_kind_of_save(sdfc, show, save):
    window = show(BOX)
    for script in [BALL, BOX]:
        save(sdfc.folder / "scene.sdf", script)
        assert_shows(window, picture_of(sdfc, script))


def test_a_broken_save_keeps_the_picture_and_shows_the_error(sdfc, show):
    window = show(BOX)
    good = window.grab()
    with window.expecting("scene.sdf:5:1: error"):
        sdfc.write(BALL.replace("sphere", "spere"))
    wait_until(lambda: share_off(window.grab()[:60], good[:60]) > 0.3, "the error's card")
    assert_shows(window, good, rows=slice(130, 200))
    sdfc.write(BALL)
    assert_shows(window, picture_of(sdfc, BALL), rows=slice(0, 200))


def test_the_card_of_an_error_far_along_a_line_is_no_taller(sdfc, show):
    window = show(BOX)
    good = window.grab()
    with window.expecting("error"):
        sdfc.write("box()" + ".scale(1)" * 8 + ".zzzzzzzz(1)" + ".scale(1)" * 8)
    wait_until(lambda: share_off(window.grab()[:60], good[:60]) > 0.3, "the error's card")
    assert_shows(window, good, rows=slice(88, 200))


@pytest.mark.parametrize("first, until", [("spere(1)", "error"), (ENDLESS, "started")])
def test_it_opens_on_a_broken_or_endless_script(sdfc, show, first, until):
    window = show(first, "--size", f"{WIDTH}x{HEIGHT}", until=until)
    sdfc.write(BALL)
    assert_shows(window, picture_of(sdfc, BALL))


def test_an_endless_script_leaves_the_window_alive_and_a_reload_stops_it(sdfc, show):
    window = show(BOX)
    with window.expecting("started"):
        sdfc.write(ENDLESS)
    window.xdotool(*window.point_at(9, 9), "click", 4)
    assert np.linalg.norm(camera_of(window)[0]) < 7
    with window.expecting("compile_ms"):
        sdfc.write(BALL)


def test_it_reloads_for_an_import_through_a_link_and_an_image(sdfc, show):
    script = f'import "parts/link.sdf"\nbackground("{sdfc.folder}/sky.png")\n{CAMERA}{STAGE}part()'
    expected = script.replace("parts/", "../parts/")
    part = sdfc.write("fn part() = box(1)", "far/part.sdf")
    (sdfc.folder / "parts").mkdir()
    (sdfc.folder / "parts/link.sdf").symlink_to(part)
    window = show(script, "--size", f"{WIDTH}x{HEIGHT}", until="sky.png")
    for color in ["navy", "orange"]:
        Image.new("RGB", (4, 2), color).save(sdfc.folder / "sky.png")
        assert_shows(window, picture_of(sdfc, expected))
    save_by_rename(part, "fn part() = torus()")
    assert_shows(window, picture_of(sdfc, expected))


def test_it_reloads_for_a_file_that_imported_glsl_includes(sdfc, show):
    size = sdfc.write("#define SIZE 1.0", "size.glsl")
    sdfc.write('#include "size.glsl"\nfloat sdf(vec3 p) { return length(p) - SIZE; }', "ball.glsl")
    script = f'import "ball.glsl"\n{CAMERA}{STAGE}field(sdf)'
    window = show(script, "--size", f"{WIDTH}x{HEIGHT}")
    save_by_rename(size, "#define SIZE 0.4")
    assert_shows(window, picture_of(sdfc, script.replace("ball", "../ball")))


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer holds freed memory back")
def test_reloads_leave_memory_flat(sdfc, show):
    script = f"param x = 1\n{CAMERA}{STAGE}sphere(x).glass()"
    window = show(script, "--size", "64x36")
    sizes = []
    for i in range(120):
        with window.expecting("compile_ms"):
            sdfc.write(script if i % 3 else "spere(1)")
        sizes.append(window.resident_megabytes())
    # The allocator takes a step now and then, when two scripts happen to overlap. A leak grows in
    # every stretch.
    growths = np.diff(np.median(np.reshape(sizes, (-1, 15)), axis=1))
    assert np.sort(growths)[1] < 0.1


def test_orbit_pan_and_zoom(sdfc, show):
    window = show(BOX)
    window.drag((300, 100), (200, 130))
    eye, target = camera_of(window)
    assert eye[0] > 1 and eye[1] > 2 and not target.any()
    assert np.linalg.norm(eye) == pytest.approx(np.hypot(2, 7), abs=1e-3)
    assert_shows(window, picture_of(sdfc, BOX.replace(CAMERA, copied(window))))

    window.key("r")
    assert_shows(window, picture_of(sdfc, BOX))
    window.drag((200, 100), (290, 100), button=3)
    # What lies at the target's depth follows the pointer.
    shift = 90 / HEIGHT * 2 * np.hypot(2, 7) * np.tan(np.radians(20))
    assert camera_of(window)[1] == pytest.approx([-shift, 0, 0], abs=1e-3)
    window.click(200, 100, button=5)
    eye, target = camera_of(window)
    assert np.linalg.norm(eye - target) > 8


def test_the_view_outlasts_a_save_unless_that_moves_the_camera(sdfc, show):
    window = show(BOX)
    window.drag((300, 100), (200, 130))
    camera = copied(window)
    sdfc.write(BALL)
    assert_shows(window, picture_of(sdfc, BALL.replace(CAMERA, camera)))
    moved = BOX.replace("[0, 2, 7]", "[-3, 1, 3]")
    sdfc.write(moved)
    assert_shows(window, picture_of(sdfc, moved))


def test_a_scene_that_turns_flat_is_seen_face_on(sdfc, show):
    window = show(STAGE + "box()")
    with window.expecting():
        window.drag((300, 100), (200, 130))
    flat = STAGE + "star().matte(#d9482b)"
    sdfc.write(flat)
    assert_shows(window, picture_of(sdfc, flat))


def test_a_flat_scene_zooms_about_the_pointer(show):
    window = show(f"render(size: [{WIDTH}, {HEIGHT}], samples: 1)\nrect([8, 4])")
    points = []
    for _ in range(2):
        since = len(window.lines)
        window.click(300, 90)
        points.append(window.wait_for(" at [", since)[1].split("[")[1].split(",")[:2])
        for _ in range(3):
            window.click(300, 90, button=4)
    before, after = np.array(points, dtype=float)
    assert before.min() > 0.5 and after == pytest.approx(before, abs=0.01)


def test_the_copied_camera_keeps_the_lens(sdfc, show):
    camera = "camera([0, 2, 7], up: [0.2, 1, 0], aperture: 0.1 * 2, orthographic: true)\n"
    window = show(BOX.replace(CAMERA, camera))
    window.drag((300, 100), (200, 130))
    assert copied(window).endswith(", aperture: 0.1 * 2, orthographic: true)\n")
    assert_shows(window, picture_of(sdfc, BOX.replace(CAMERA, copied(window))))


def test_f_frames_the_scene(show):
    window = show(CAMERA + STAGE + "box(0.1).translate([30, 4, 5])")
    window.key("f")
    eye, target = camera_of(window)
    assert target == pytest.approx([30, 4, 5], abs=0.01)
    assert 0.15 < np.linalg.norm(eye - target) < 0.4


@pytest.mark.parametrize(
    "param, shape, value",
    [
        ("param x = 1 in [0.5, 2.5]", "sphere(x / 2)", "2.5"),
        (
            "param x = 1 in [1, 3, 1]",
            "union { for (i in range(x)) { sphere(0.4).translate(x: -i) } }",
            "3",
        ),
    ],
)
def test_a_slider_changes_the_picture_and_outlasts_a_reload(sdfc, show, param, shape, value):
    script = f"{param}\n{CAMERA}{STAGE}{shape}.matte(#d9482b)"
    window = show(script)
    window.drag((LEFT_END + 40, TRACK), (RIGHT_END + 9, TRACK + 50))
    assert_shows(window, picture_of(sdfc, script, "-D", f"x={value}"))
    assert copied(window).endswith(param.replace("x = 1", f"x = {value}") + "\n")

    script = script.replace("#d9482b", "#3b78c4")
    sdfc.write(script)
    assert_shows(window, picture_of(sdfc, script, "-D", f"x={value}"), rows=slice(75, 185))
    window.click(LEFT_END + 40, TRACK, button=3)
    assert_shows(window, picture_of(sdfc, script), rows=slice(75, 185))


def test_an_edit_to_a_param_wins_over_its_slider_and_it_may_go(sdfc, show):
    script = f"param x = 1 in [0, 3]\n{CAMERA}{STAGE}x > 1.5 ? box(x) : sphere(x)"
    window = show(script)
    window.click(RIGHT_END, TRACK)
    assert_shows(window, picture_of(sdfc, script, "-D", "x=3"))
    for edited in [script.replace("x = 1", "x = 0.5"), BOX]:
        sdfc.write(edited)
        assert_shows(window, picture_of(sdfc, edited))
        window.click(RIGHT_END, TRACK)


def test_an_angle_stays_in_degrees_and_an_end_of_a_range_is_reached(sdfc, show):
    script = f"param turn = 30deg in [0, 90deg]\nparam x = 1 in [0, pi]\n{CAMERA}{STAGE}"
    script += "box(x > 2 ? 2 : 1).rotate(y: turn)"
    window = show(script)
    window.click((LEFT_END + RIGHT_END) // 2, TRACK)
    window.click(RIGHT_END + 5, TRACK + 42)
    angle = re.search(r"param turn = (4[45]\.?\d?deg) in \[0deg, 90deg\]\n", copied(window))[1]
    expected = picture_of(sdfc, script, f"-Dturn={angle}", "-Dx=pi")
    assert_shows(window, expected, rows=slice(0, 160), columns=slice(0, 240))


def test_a_reload_of_an_empty_file_forgets_neither_values_nor_the_view(sdfc, show):
    script = f"param x = 1 in [0, 3]\n{BOX}"
    window = show(script)
    window.click(RIGHT_END + 5, TRACK)
    window.drag((200, 100), (100, 130))
    before = copied(window)
    for text in ["", script]:
        with window.expecting("reload_ms"):
            save_by_rename(sdfc.folder / "scene.sdf", text)
    assert "param x = 3" in before and copied(window) == before


def test_a_switch_and_a_colour(sdfc, show):
    script = f"param round = false\nparam tint = #ff0000\n{CAMERA}{STAGE}"
    script += "(round ? sphere(1) : box(2)).matte(tint)"
    window = show(script)
    window.click(RIGHT_END - 9, NAME_LINE)
    window.click((LEFT_END + RIGHT_END) // 2, TRACK + 25)
    values = re.findall(r"param (\w+) = (.*)", copied(window))
    assert values[0] == ("round", "true") and re.fullmatch("#00f.ff", values[1][1])
    expected = picture_of(sdfc, script, *(f"-D{name}={value}" for name, value in values))
    assert_shows(window, expected, rows=slice(0, 160), columns=slice(0, 240))


def test_a_menu_chooses_a_string_and_outlasts_a_reload(sdfc, show):
    param = 'param kind = "box" in ["box", "ball", "2\\" ring"]'
    script = (
        f'{param}\n{CAMERA}{STAGE}(kind == "box" ? box(2) : kind == "ball" ? sphere() : torus())'
    )
    window = show(script)
    window.click(RIGHT_END - 9, NAME_LINE)
    window.click(LEFT_END + 40, NAME_LINE + 66)
    assert copied(window).endswith(param.replace('= "box"', '= "2\\" ring"') + "\n")
    script = script.replace('["box", "ball",', '["ball", "more", "box",') + ".matte(#3b78c4)"
    sdfc.write(script)
    expected = picture_of(sdfc, script, '-Dkind=2" ring')
    assert_shows(window, expected, rows=slice(0, 160), columns=slice(0, 240))


def test_hebrew_in_the_panel_has_its_letters_and_runs_from_the_right(sdfc, show):
    """The lamed is the only letter here that rises above the others, and it is written first."""
    window = show(f'param label = "לםםםםםםם"\n{CAMERA}{STAGE}background(0)\nsphere(0.1)')

    def ink():
        line = window.grab()[NAME_LINE - 9 : NAME_LINE + 9, RIGHT_END - 100 : RIGHT_END]
        return np.nonzero(line[..., 0] > 90)

    wait_until(lambda: len(ink()[0]), "the value")
    rows, columns = ink()
    top_of_letters = np.flatnonzero(np.bincount(rows) > 20)[0]
    # The quotes at both ends rise too.
    is_inner = (columns > columns.min() + 6) & (columns < columns.max() - 6)
    assert columns[is_inner & (rows < top_of_letters)].min() > columns.max() - 20


@pytest.mark.parametrize(
    "layout, on, back", [("fr", "shift+59", "58"), ("ru", "60", "59"), ("de", "60", "59")]
)
def test_frames_are_stepped_on_other_keyboards(sdfc, show, layout, on, back):
    script = CAMERA + STAGE + "box(1.5).rotate(y: 9 * time)"
    with virtual_screen() as display:
        subprocess.run(["setxkbmap", "-display", display, layout], check=True)
        window = show(script, on=display, until="render_ms")
        with window.expecting():
            window.key("space", "Home", on, on, on, back)
        assert_shows(window, picture_of(sdfc, script, "--time", 2 / 30), rows=slice(0, 170))
        window.close()


def test_time_plays_pauses_steps_and_outlasts_a_reload(sdfc, show):
    script = CAMERA + STAGE + "box(1.5).rotate(y: 3 * time)"
    window = show(script, until="render_ms")
    first = window.grab()
    wait_until(lambda: share_off(window.grab()[:160], first[:160]) > 0.01, "motion")
    with window.expecting():
        window.key("space", "Home", "Right", "Right", "Left", "period", "period", "comma")
    moment = ["--time", 0.5 + 1 / 30]
    assert_shows(window, picture_of(sdfc, script, *moment), rows=slice(0, 170))
    script = script.replace("1.5", "2")
    sdfc.write(script)
    assert_shows(window, picture_of(sdfc, script, *moment), rows=slice(0, 170))


def test_resizing_keeps_the_aspect(sdfc, show):
    window = show(BOX)
    window.xdotool("windowmove", window.id, 0, 0, "windowsize", "--sync", window.id, 640, 560)
    expected = np.pad(picture_of(sdfc, BOX, size="640x360"), [(100, 100), (0, 0), (0, 0)])
    assert_shows(window, expected, rows=slice(100, 460))
    assert window.grab()[:100].max() < 30


def test_a_dense_screen_gets_every_pixel(sdfc, show):
    with virtual_screen(dpi=192) as dense:
        window = show(BOX, on=dense)
        shown = window.grab()
        window.close()
    assert np.array_equal(shown[:400], picture_of(sdfc, BOX, size="960x540")[:400])


def test_a_click_tells_the_line_and_the_point(show):
    window = show("camera([0, 0, 7])\n" + STAGE + "box(1).translate(x: 3)\n\nsphere(1)")
    window.click(WIDTH // 2, HEIGHT // 2)
    line = window.wait_for("scene.sdf:7:")[1]
    assert np.array(line.split("[")[1][:-1].split(","), float) == pytest.approx([0, 0, 1], abs=0.02)


@pytest.mark.parametrize(
    "shapes, told",
    [
        (
            "union(blend: 0.2) {\nbox(1).translate(x: 1)\nsphere(1)\ntorus(2)\n.scale(0.1) }",
            "7:1: sphere",
        ),
        ("difference {\nbox(2)\nsphere(0.5).translate(z: 1) }", "7:1: sphere"),
        ("difference {\nbox(2)\nsphere(0.5).translate(x: 1) }", "6:1: box"),
        ("intersection {\nbox(3)\nsphere(1) }.twist(0.1)", "7:1: sphere"),
        (
            "union(blend: 0.1) {\nbox(0.5).translate(y: 1)\nsphere(0.5) }.repeat([2, 0, 0])",
            "7:1: sphere",
        ),
        ("union(blend: 0.1) {\nrect(1).translate(y: 1)\ncircle(0.5) }", "7:1: circle"),
    ],
)
def test_a_click_finds_the_shape_inside_a_combination(show, shapes, told):
    window = show("camera([0, 0, 7])\n" + STAGE + shapes)
    window.click(WIDTH // 2, HEIGHT // 2)
    assert window.wait_for(" at [")[1].startswith(f"scene.sdf:{told} at")


def test_the_cut_plane_shows_the_field(show):
    window = show("camera([0, 0, 7])\n" + STAGE + "sphere(1)")
    with window.expecting():
        window.key("x")
    row = window.grab()[HEIGHT // 2, WIDTH // 2 :]
    radius = HEIGHT / 2 / np.tan(np.radians(20)) / 7
    assert abs(row[:75].min(axis=1).argmax() - radius) < 1.5
    assert (row[:48, 2] > row[:48, 0]).all() and (row[57:75, 0] > row[57:75, 2]).all()
    window.click(WIDTH // 2 + 26, HEIGHT // 2)
    assert float(window.wait_for("The distance is")[1].split()[3]) == pytest.approx(-0.5, abs=0.01)


def test_passes_and_back_ends(sdfc, show):
    window = show(BOX)
    window.key("p", "p")
    assert_shows(window, picture_of(sdfc, BOX, "--pass", "normal"))
    window.key("p", "p", "p")
    with window.expecting("drawing with OpenGL"):
        window.key("b")
    assert_shows(window, picture_of(sdfc, BOX, "--backend", "gl"))


def test_a_screenshot_never_replaces_a_file(sdfc, show):
    window = show(BOX)
    old = sdfc.write("old", "scene-001.png")
    with window.expecting("Saved scene-002.png"):
        window.key("s")
    assert old.read_text() == "old"
    assert np.array_equal(load_picture(sdfc.folder / "scene-002.png"), picture_of(sdfc, BOX))


def test_a_screenshot_during_refining_is_the_finished_picture(sdfc, show):
    window = show(BOX, "--samples", "64", until="render_ms")
    with window.expecting("Saved scene-001.png"):
        window.key("s")
    expected = picture_of(sdfc, BOX, "--samples", 64)
    assert np.array_equal(load_picture(sdfc.folder / "scene-001.png"), expected)
    assert_shows(window, expected)


def test_a_reload_stops_a_long_refining(sdfc, show):
    window = show(BOX.replace("samples: 2", "samples: 65536"), until="render_ms")
    with window.expecting():
        sdfc.write(BALL)
    assert_shows(window, picture_of(sdfc, BALL))


def test_escape_closes_the_help_first(show):
    window = show(BOX)
    before = window.grab()
    window.key("h")
    wait_until(lambda: share_off(window.grab(), before) > 0.5, "the help")
    window.key("Escape")
    assert_shows(window, before)


def test_a_small_window_shows_the_help_in_pages(show):
    window = show(BOX, "--size", "400x250")
    shown = [window.grab()]
    for _ in range(3):
        window.key("h")
        wait_until(lambda: all(share_off(window.grab(), old) > 0.05 for old in shown), "a page")
        shown.append(window.grab())
    window.key("h")
    assert_shows(window, shown[0], rows=slice(0, 170))


@pytest.mark.parametrize("how", ["Escape", "q", "ctrl+c", signal.SIGINT])
def test_quitting(show, how):
    window = show(BOX)
    if isinstance(how, str):
        window.key(how)
    else:
        window.process.send_signal(how)
    wait_until(lambda: window.process.poll() is not None, "the end")


def test_a_key_switches_to_full_light_which_refines_into_the_files_picture(sdfc, show):
    script = (
        CAMERA
        + STAGE.replace("samples: 2", "samples: 6")
        + "plane(offset: -1); sphere().glass()"
        + "; box(0.6).translate(x: 1.5).emissive(#f80, 9)"
    )
    window = show(script)
    fast, full = (picture_of(sdfc, script, "--light", kind) for kind in ("fast", "full"))
    assert share_off(fast, full) > 0.02
    for expected in (full, fast):
        window.key("l")
        assert_shows(window, expected)


def test_a_slow_picture_shows_its_progress(show):
    window = show(BOX, "--samples", "65536", until="samples:")
    wait_until(lambda: tuple(window.grab()[-2, 5]) == (255, 179, 71), "the progress bar")
    assert tuple(window.grab()[-2, -5]) != (255, 179, 71)
