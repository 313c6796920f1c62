"""The exported web page, in headless Chromium, as a visitor would use it."""

import numpy as np
import pytest
from PIL import Image

from browser import Browser
from shaders import Shader, export
from support import load_picture, share_off

SIZE = 160, 90
PHONE = 360, 640

SCENE = """
param radius = 0.8 in [0, 1.5]
param tint = #ff8040
param lit = true
param count = 2
camera(position: [0, 2, 6], target: [0, 0.8, 0])
render(samples: 3, occlusion: 0)
sun(from: [1, 2, 1], softness: 0)
ambient(0.2)
background(0.3)
plane().matte(0.5)
sphere(radius).translate([1.2, 1, 0]).matte(tint * (0.2 + (lit && time >= 0 ? 0.8 : 0)))
for (i in range(count)) { box(0.7).rotate(y: time).translate([-1.2, 0.4 + i, 0]).matte(#ccc) }
"""

# The cheapest shading, for tests that are not about it.
PLAIN = "render(samples: 1, occlusion: 0)\nambient(1)\nbackground(0.05)\n"
BOX = PLAIN + "camera(position: %s, target: %s)\nbox([2, 1, 0.5]).matte(p => 0.5 + p / 2)\n"
ORIGIN = [0, 0, 0]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


class Page:
    """A script's page in the browser, and the CPU's pictures to compare it with."""

    def __init__(self, browser, sdfc):
        self.browser, self.sdfc, self.run = browser, sdfc, browser.run
        self.address = (sdfc.folder / "page.html").as_uri()

    def show(self, script, *arguments, fragment="#t=0", window=SIZE, before="", **device):
        """`before` is JavaScript that runs before the page's own."""
        self.script = script
        size = "%dx%d" % SIZE
        self.sdfc(self.sdfc.path_of(script), "-o", "page.html", "--size", size, *arguments)
        self.browser.resize(*window, **device)
        added = self.browser.send("Page.addScriptToEvaluateOnNewDocument", source=before)
        self.browser.open(self.address + fragment)
        self.browser.send("Page.removeScriptToEvaluateOnNewDocument", **added)

    def settle(self):
        self.run("new Promise(go => requestAnimationFrame(() => requestAnimationFrame(go)))")
        self.browser.wait_for("['done', 'failed'].includes(canvas.dataset.state)")
        assert self.run("byId('message').textContent") == ""

    def picture(self):
        """What the canvas shows on the screen, once it is finished."""
        self.settle()
        self.run("byId('bar').hidden = true")
        picture = self.browser.screenshot()
        self.run("byId('bar').hidden = false")
        return picture[: self.run("canvas.height"), : self.run("canvas.width")]

    def expect(self, *arguments, script=None):
        """The middle of the canvas must be the whole of the CPU's picture."""
        picture = self.picture()
        height, width, _ = picture.shape
        fitted = min(height, width * SIZE[1] // SIZE[0])
        drawn = self.sdfc.render(script or self.script, *arguments, size=f"{width}x{fitted}")
        top = (height - fitted) // 2
        assert share_off(picture[top : top + fitted], drawn) <= 0.02

    def box(self, selector):
        return self.run(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")

    def place(self, selector, share=0.5):
        self.run(f"document.querySelector({selector!r}).scrollIntoView({{block: 'nearest'}})")
        box = self.box(selector)
        return box["x"] + share * box["width"], box["y"] + box["height"] / 2

    def click(self, selector, share=0.5):
        self.browser.mouse("Moved", (1, 1))
        self.browser.drag(*[self.place(selector, share)] * 2)

    def value(self, selector):
        return self.run(f"document.querySelector({selector!r}).value")

    def fragment(self):
        self.browser.wait_for("addressTimer === null")
        return self.run("location.hash")

    def show_panel(self, script, *arguments, **options):
        # The panel leaves 320 × 180 for the picture.
        self.show(script, *arguments, window=(593, 180), **options)
        self.click("#show-panel")


@pytest.fixture
def page(browser, sdfc):
    yield Page(browser, sdfc)
    assert browser.errors == []


def test_the_page_shows_what_the_cpu_draws_and_loads_nothing(page):
    page.show(SCENE, fragment="#t=1.5")
    assert page.run("getComputedStyle(byId('bar')).visibility") == "hidden"
    page.expect("--time", 1.5)
    assert [url for url in page.browser.requests if url.startswith("http")] == []


def test_a_narrow_window_shows_all_that_the_picture_file_does(page):
    page.show(PLAIN + "sphere(1).matte(0.8)", window=(80, 165), density=2)
    page.expect()
    assert page.picture().shape == (330, 160, 3)
    page.browser.resize(240, 60)
    page.expect(
        script="camera(position: %s, fov: 28deg)\n" % page.run("scriptCamera.eye") + page.script
    )


NEVER_READY = "WebGL2RenderingContext.prototype.getSyncParameter = () => gl.UNSIGNALED"


def test_a_still_picture_shows_while_the_shader_compiles(page):
    page.show(SCENE, "--time", 1, before=NEVER_READY, fragment="")
    page.browser.wait_for("byId('message').textContent && !byId('progress').hidden")
    page.run("byId('message').hidden = byId('progress').hidden = true")
    drawn = page.sdfc.render(SCENE, "--time", 1)
    assert share_off(page.browser.screenshot(), drawn, by=16) <= 0.02


def test_without_webgl_the_picture_stays_and_the_page_says_why(page):
    page.show("sphere(1)", before="HTMLCanvasElement.prototype.getContext = () => null")
    page.browser.wait_for("document.body.innerText.includes('needs WebGL 2')")
    page.run("byId('message').hidden = true")
    assert share_off(page.browser.screenshot(), page.sdfc.render("sphere(1)"), by=16) <= 0.02


# The clock of a GPU that takes 600 ms for a whole picture. It notes the work between two waits.
SLOW_GPU = """{
  let clock = 0, pixels = 0;
  window.batches = [];
  const methods = WebGL2RenderingContext.prototype, { viewport, getSyncParameter } = methods;
  methods.viewport = function (x, y, width, height) {
    if (gl.getParameter(gl.CURRENT_PROGRAM) === gpu.sample) pixels += width * height;
    viewport.call(this, x, y, width, height);
  };
  methods.getSyncParameter = function (...rest) {
    const milliseconds = 600 * pixels / (160 * 90);
    if (pixels) batches.push({ milliseconds, progress: byId("progress").ariaValueNow });
    clock += milliseconds;
    pixels = 0;
    return getSyncParameter.apply(this, rest);
  };
  performance.now = () => clock;
}"""


def test_a_slow_scene_shows_progress_and_lowers_its_resolution_during_a_drag(page):
    page.show(BOX % ([0, 0, 5], ORIGIN), "--samples", 2, before=SLOW_GPU)
    page.settle()
    assert len({batch["progress"] for batch in page.run("batches")}) > 5
    page.run(
        "window.widths = []; new MutationObserver(() => widths.push(canvas.width)).observe(canvas, {attributes: true})"
    )
    page.browser.drag((80, 20), (100, 20))
    page.settle()
    assert min(page.run("widths")) <= SIZE[0] / 4 and page.run("canvas.width") == SIZE[0]
    assert max(batch["milliseconds"] for batch in page.run("batches")) < 150


def test_the_mean_of_many_samples_does_not_drift(page):
    script = 'render(samples: 3000, tonemap: "none")\nambient(1)\ncamera(position: [0, 0, 9], aperture: 3, focus: 4)\nbackground(0.1)\nsphere(1.5).emissive(0.9)'
    page.show(script, window=(16, 9))
    assert share_off(page.picture(), page.sdfc.render(script, size="16x9"), by=1) == 0


def test_controls_change_the_picture_as_defines_do_and_reset(page):
    page.show_panel(SCENE)
    page.browser.drag(page.place("[name=radius]"), page.place("[name=radius]", 1.2))
    page.click("[name=lit]")
    page.run("const c = document.querySelector('[name=tint]'); c.value = '#2080ff'; c.oninput()")
    page.expect("-D", "radius=1.5", "-D", "lit=false", "-D", "tint=#2080ff")
    assert page.run("document.querySelector('.fixed').textContent") == "count2(fixed)"
    page.click("[aria-label='Reset radius']")
    assert page.fragment() == "#t=0&tint=2080ff&lit=false"
    page.click("#reset-params")
    page.expect()


def test_angles_are_in_degrees_and_numbers_keep_their_digits(page):
    params = "param turn = 30deg\nparam tilt = 30deg in [0deg, 180deg, 15deg]\nparam seed = 12345\n"
    page.show_panel(
        params
        + PLAIN
        + "camera(position: [0, 0, 5])\nbox([2, 1, seed / 2e4]).rotate(z: turn, y: tilt)"
    )
    field = "[type=number][aria-label=%s]"
    assert [page.value(field % name) for name in ("turn", "tilt", "seed")] == ["30", "30", "12345"]
    page.click("[name=tilt]", 0.99)
    assert page.value(field % "tilt") == "180"
    page.browser.press("ArrowLeft")
    assert page.value(field % "tilt") == "165"
    page.run(f"document.querySelector('{field % 'turn'}').select()")
    page.browser.press("9", "0")
    page.expect("-D", "turn=90deg", "-D", "tilt=165deg")
    assert page.fragment() == "#turn=90deg&tilt=165deg"


SWITCHES = (
    PLAIN
    + """
param warm = true
param shape = "ball" in ["ball", "\\"cube\\"", "none"]
param size = 1 in [0.5, 2]
camera(position: [1, 2, 5])
assert(shape != "none", "no shape")
let color = warm ? #ff8000 : #0080ff
if (shape == "ball") { sphere(size).matte(color) } else { box(size).matte(color) }
"""
)


def test_switches_and_menus_work_even_where_they_steer_the_script(page):
    page.show_panel(SWITCHES)
    page.click("[name=size]", 0.99)
    page.click("[name=warm]")
    page.expect("-D", "warm=false", "-D", "size=2")
    page.run("document.querySelector('select').focus()")
    page.browser.press("ArrowDown")
    defines = "-D", "warm=false", "-D", "size=2", "-D", 'shape="\\"cube\\""'
    page.expect(*defines)
    page.browser.open(page.address + page.fragment())
    assert page.value("select") == '"cube"'
    page.run("const menu = document.querySelector('select'); menu.value = 'none'; menu.oninput()")
    assert "has an error" in page.run("byId('message').textContent")
    assert page.value("select") == '"cube"'


def test_the_command_says_which_switches_a_page_lacks(sdfc):
    warning = sdfc("-", "-o", "a.html", "--size", "8x8", input=SWITCHES).stderr
    assert "error with -D shape=none" in warning
    many = "".join(
        f"param on{i} = true\nif (on{i}) {{ sphere().translate(x: {i}) }}\n" for i in range(7)
    )
    assert "from `on6` on" in sdfc(sdfc.write(PLAIN + many), "-o", "a.html", "--size", "8x8").stderr


def test_on_a_phone_controls_are_large_and_neither_hidden_nor_over_the_picture(page):
    script = "param radius = 1 in [0, 2]\nparam lit = true\n" + PLAIN + "sphere(radius + time / 9)"
    page.show(script, window=PHONE, is_phone=True)
    button = page.place("#show-panel")
    page.browser.touch([button])
    page.settle()
    assert page.run("byId('panel').hidden"), "the first tap only reveals the bar"
    page.browser.touch([(9, 9)])
    page.browser.touch([button])
    page.browser.wait_for("!byId('panel').hidden")
    assert page.box("canvas")["bottom"] <= page.box("#panel")["top"] > PHONE[1] / 2
    boxes = "[...document.querySelectorAll('input, button')].map(each => each.getBoundingClientRect().toJSON())"
    assert all(
        box["height"] >= 44 and 0 <= box["left"] < box["right"] <= PHONE[0]
        for box in page.run(boxes)
    )
    page.browser.touch([page.place("[name=radius]", 0.99)])
    page.browser.wait_for("view.changes.size")
    assert page.fragment() == "#t=0&radius=2"


def test_mouse_touch_and_keys_move_the_camera(page):
    browser, quarter = page.browser, SIZE[1] / 2.4  # The height of the window turns it by 216°.
    page.show(BOX % ([0, 0, 5], ORIGIN))
    page.settle()
    page.run("byId('bar').inert = true")
    browser.drag((100, 20), (100 - quarter, 20))
    page.expect(script=BOX % ([5, 0, 0], ORIGIN))
    browser.touch([(50, 20)], [(50 + quarter, 20)])
    browser.touch([(30, 20), (129, 20)], [(55, 20), (104, 20)])
    page.expect(script=BOX % ([0, 0, 10], ORIGIN))
    browser.press("r", *["ArrowLeft"] * 15, "+")
    page.expect(script=BOX % ([-4.4, 0, 0], ORIGIN))
    browser.press("r")
    browser.drag((80, 20), (80 - SIZE[1] / 4, 20), button="right")
    x = 2.5 * np.tan(page.run("scriptCamera.fov") / 2)
    page.expect(script=BOX % ([x, 0, 5], [x, 0, 0]))


def test_a_flat_scene_pans_and_zooms_about_the_pointer(page):
    page.show(PLAIN + "circle(1).matte(1)")
    middle = lambda: np.argwhere(page.picture()[..., 0] > 150).mean(axis=0)[::-1] + 0.5
    assert middle() == pytest.approx([80, 45], abs=0.5)
    page.browser.drag((60, 5), (90, 5))
    assert middle() == pytest.approx([110, 45], abs=0.5)
    page.browser.mouse("Wheel", (10, 5), deltaX=0, deltaY=500)
    page.browser.wait_for("distanceOf(view.camera) > 1.5 * distanceOf(scriptCamera)")
    assert middle() == pytest.approx([10 + 100 * 0.88**5, 5 + 40 * 0.88**5], abs=0.5)


def test_the_camera_stays_above_a_floor_even_one_that_moves(page):
    page.show("param level = -1\n" + BOX % ([0, 1, 5], ORIGIN) + "plane().translate(y: level)")
    page.settle()
    page.browser.press(*["ArrowDown"] * 12, "ArrowLeft")
    x, y, z = page.run("view.camera.eye")
    assert -1 < y < -0.8 and x < -0.3 and np.linalg.norm([x, y, z]) == pytest.approx(26**0.5)
    page.run("location.hash = 'view=0,-3,5,0,0,0&level=0.25'")
    page.settle()
    assert 0.25 < page.run("job.uniforms.u_eye[1]") < 0.5


def test_the_address_holds_the_view_and_is_followed(page):
    page.show(SCENE, fragment="#t=2&radius=1.2&view=4,3,0,0,1,0&lit=0&tint=x&count=9")
    moved = SCENE.replace("[0, 2, 6], target: [0, 0.8, 0]", "[4, 3, 0], target: [0, 1, 0]")
    page.expect("--time", 2, "-D", "radius=1.2", "-D", "lit=false", script=moved)
    page.browser.press("ArrowRight", ".")
    picture, fragment = page.picture(), page.fragment()
    assert fragment.startswith("#t=2.0333&view=3.97")
    page.run("location.hash = 't=0&radius=1e99&view=0,0,0,0,0,0'")
    page.expect()
    page.browser.open(page.address + fragment)
    assert share_off(page.picture(), picture) <= 0.001


def test_time_starts_where_asked_and_has_a_timeline(page):
    script = (
        PLAIN + "camera(position: [4 * sin(time), 1, 4 * cos(time)])\nbox().matte(p => 0.5 + p)"
    )
    page.show(script, "--time", 20, fragment="", window=(320, 180))
    page.browser.wait_for("view.time > 20.1")
    page.run("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    paused_at = page.run("view.time")
    assert page.run("new Promise(go => setTimeout(() => go(view.time), 300))") == paused_at
    page.run("delete document.hidden; document.dispatchEvent(new Event('visibilitychange'))")
    page.browser.wait_for(f"view.time > {paused_at}")
    page.click("[name=play]")
    page.click("[name=time]")
    assert page.run("view.time % 10") == pytest.approx(5, abs=0.2) and not page.run(
        "view.isPlaying"
    )
    page.expect("--time", page.fragment().removeprefix("#t="))


def test_the_finished_picture_can_be_saved(page):
    folder = page.sdfc.folder
    page.show(SCENE)
    page.browser.send("Page.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
    page.browser.press("s")
    for _ in range(3000):
        if (folder / "scene.png").exists():
            break
        page.run("sleep(50)")
    assert share_off(load_picture(folder / "scene.png"), page.sdfc.render(SCENE)) <= 0.02


def test_tables_and_pictures_survive_a_lost_context(page):
    x, y = np.meshgrid(range(256), range(256))
    pixels = np.dstack([x, y, 255 * (x % 64 < 32)]).astype(np.uint8)
    Image.fromarray(pixels).save(page.sdfc.folder / "ball.png")
    ball = 'sphere(0.3 + i / 200).translate([i % 8, 0, floor(i / 8)]).matcap("ball.png")'
    page.show(PLAIN + "for (i in range(40)) { %s }" % ball)
    page.expect()
    before = page.picture()
    page.run("const loser = gl.getExtension('WEBGL_lose_context'); loser.loseContext()")
    page.browser.wait_for("canvas.dataset.state === 'lost'")
    page.run("loser.restoreContext()")
    page.browser.wait_for("canvas.dataset.state !== 'lost'")
    assert share_off(page.picture(), before, by=0) == 0
    page.browser.errors.clear()


def test_names_and_strings_stay_text(page):
    name = "<b id=x>&amp;\"'<!--$script é.sdf"
    string = '</script><script>ran = 1</script><!-- \\ " $sample\n@end'
    quoted = string.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    params = f'param label = "{quoted}"\nparam menu = "a" in ["a", "{quoted}"]\n'
    page.show(page.sdfc.write(params + PLAIN + "sphere(1)", name))
    page.settle()
    assert page.run("document.title").endswith(name)
    assert page.run("document.querySelector('.fixed output').textContent") == string
    assert page.run("document.querySelector('select').options[1].value") == string
    assert page.run("[typeof ran, document.querySelector('b')]") == ["undefined", None]


def test_webgl_accepts_a_standalone_shader_of_6000_spheres(page):
    crowd = "for (i in range(6000)) { sphere(0.3).translate([i % 70, hash(i), i / 70]) }"
    source = export(page.sdfc, PLAIN + crowd)
    page.browser.open("about:blank")
    log = page.run(
        """{ const gl = document.createElement("canvas").getContext("webgl2");
        const shader = gl.createShader(gl.FRAGMENT_SHADER);
        gl.shaderSource(shader, %r);
        gl.compileShader(shader);
        gl.getShaderParameter(shader, gl.COMPILE_STATUS) || gl.getShaderInfoLog(shader) }"""
        % source
    )
    assert log is True


def test_pictures_keep_their_alpha_on_the_page_and_in_a_shader(page):
    x, y = np.meshgrid(range(64), range(64))
    pixels = np.dstack([4 * x, 0 * x + 128, 4 * y, 255 * (x // 16 % 2)]).astype(np.uint8)
    Image.fromarray(pixels).save(page.sdfc.folder / "logo.png")
    script = PLAIN + 'box([3, 2, 1]).matte(p => image("logo.png", p.xy / 2, over: #ff0))'
    page.show(script)
    page.expect()
    drawn = Shader(export(page.sdfc, script, "--size", "160x90")).picture()
    assert share_off(drawn, page.sdfc.render(script)) <= 0.005


def test_full_light_refines_into_the_cpus_unfiltered_picture(page):
    script = (
        'render(light: "full", samples: 1); camera([0, 2, 5]); ambient(0.05); background(0.05)\n'
    )
    page.show(script + "plane(offset: -1); sphere().matte(0).emissive([4, 1, 0])")
    page.expect("--samples", 16, "--no-denoise")
