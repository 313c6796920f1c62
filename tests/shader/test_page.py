"""The exported web page, in headless Chromium."""

import numpy as np
import pytest
from PIL import Image

from browser import Browser
from support import share_off

SIZE = 320, 180

SCENE = """
param radius = 0.8 in [0, 1.5]
param tint = #ff8040
param lit = true
param count = 2
camera(position: [0, 2, 6], target: [0, 0.8, 0])
render(samples: 3, occlusion: 0)
sun(from: [1, 2, 1])
ambient(0.2)
background(0.3)
plane().matte(0.5)
sphere(radius).translate([1.2, 1, 0]).plastic(tint * (0.2 + (lit && time >= 0 ? 0.8 : 0)))
for (i in range(count)) { box(0.7).rotate(y: time).translate([-1.2, 0.4 + i, 0]).metal(#ccc) }
"""

CROWD = """
render(samples: 1)
for (i in range(40)) {
  sphere(0.3 + i / 200).translate([i % 8, 0, floor(i / 8)]).matcap("ball.png")
}
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def show(browser, sdfc, script, fragment="#t=0"):
    sdfc(sdfc.path_of(script), "-o", "page.html", "--size", "%dx%d" % SIZE)
    browser.resize(*SIZE)
    browser.open((sdfc.folder / "page.html").as_uri() + fragment)


def settled(browser):
    """The finished picture, without the controls."""
    browser.run("new Promise(go => requestAnimationFrame(() => requestAnimationFrame(go)))")
    browser.wait_for("canvas.dataset.state === 'done' || !byId('message').hidden")
    assert browser.run("byId('message').textContent") == ""
    browser.run("byId('panel').style.visibility = 'hidden'")
    picture = browser.screenshot()
    browser.run("byId('panel').style.visibility = ''")
    return picture


def drawn(sdfc, script, *arguments, size=SIZE):
    return sdfc.render(script, *arguments, size="%dx%d" % size)


def place_of(browser, name, share=0.5):
    box = browser.run(f"document.querySelector('[name={name}]').getBoundingClientRect().toJSON()")
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def test_the_page_shows_what_the_cpu_draws_and_loads_nothing(browser, sdfc):
    show(browser, sdfc, SCENE, "#t=1.5")
    assert browser.run("getComputedStyle(byId('panel')).opacity") == "0"
    assert share_off(settled(browser), drawn(sdfc, SCENE, "--time", 1.5)) <= 0.02
    assert browser.errors == []
    assert [url for url in browser.requests if not url.startswith(("file:", "data:"))] == []


def test_controls_change_the_picture_as_defines_do(browser, sdfc):
    show(browser, sdfc, SCENE)
    before = settled(browser)
    browser.drag(place_of(browser, "radius"), place_of(browser, "radius", 1.2))
    after = settled(browser)
    assert browser.run("byId('panel').style.opacity") == "1"
    assert share_off(before, after) > 0.05
    assert share_off(after, drawn(sdfc, SCENE, "-D", "radius=1.5")) <= 0.02

    browser.drag(place_of(browser, "lit"), place_of(browser, "lit"))
    browser.run("const c = document.querySelector('[name=tint]'); c.value = '#2080ff'; c.oninput()")
    defines = "-D", "radius=1.5", "-D", "lit=false", "-D", "tint=#2080ff"
    assert share_off(settled(browser), drawn(sdfc, SCENE, *defines)) <= 0.02
    fixed = browser.run("[...document.querySelectorAll('.fixed')].map(item => item.textContent)")
    assert fixed == ["count", "2", "fixed"]


def test_mouse_and_touch_move_the_camera(browser, sdfc):
    script = "camera(position: %s)\nrender(samples: 1)\nbox([2, 1, 0.5]).matte(p => 0.5 + p / 2)"
    show(browser, sdfc, script % [0, 0, 5])
    # The height of the window is four radians.
    browser.drag((200, 90), (200 - SIZE[1] * np.pi / 8, 90))
    assert share_off(settled(browser), drawn(sdfc, script % [5, 0, 0])) <= 0.02
    browser.touch([(100, 90)], [(100 + SIZE[1] * np.pi / 8, 90)])
    assert share_off(settled(browser), drawn(sdfc, script % [0, 0, 5])) <= 0.02
    browser.touch([(60, 90), (259, 90)], [(110, 90), (209, 90)])
    assert share_off(settled(browser), drawn(sdfc, script % [0, 0, 10])) <= 0.02


def test_the_picture_follows_the_size_and_density_of_the_window(browser, sdfc):
    show(browser, sdfc, SCENE)
    settled(browser)
    browser.resize(100, 150, density=2)
    assert share_off(settled(browser), drawn(sdfc, SCENE, size=(200, 300))) <= 0.02


def test_tables_and_pictures_survive_a_lost_context(browser, sdfc):
    x, y = np.meshgrid(range(256), range(256))
    Image.fromarray(np.dstack([x, y, 255 * (x % 64 < 32)]).astype(np.uint8)).save(
        sdfc.folder / "ball.png"
    )
    show(browser, sdfc, CROWD)
    before = settled(browser)
    assert share_off(before, drawn(sdfc, CROWD)) <= 0.02
    browser.run("const loser = gl.getExtension('WEBGL_lose_context'); loser.loseContext()")
    browser.wait_for("canvas.dataset.state === 'lost'")
    browser.run("loser.restoreContext()")
    browser.wait_for("canvas.dataset.state !== 'lost'")
    assert share_off(settled(browser), before, by=0) == 0


def test_time_plays_but_not_while_the_page_is_hidden(browser, sdfc):
    show(browser, sdfc, "render(samples: 1)\nbox().rotate(y: time)", fragment="")
    browser.wait_for("view.time > 0.1")
    browser.run("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    paused_at = browser.run("view.time")
    assert browser.run("new Promise(go => setTimeout(() => go(view.time), 300))") == paused_at
    browser.run("delete document.hidden; document.dispatchEvent(new Event('visibilitychange'))")
    browser.wait_for(f"view.time > {paused_at}")


def test_the_page_says_when_there_is_no_webgl(browser, sdfc):
    source = "HTMLCanvasElement.prototype.getContext = () => null"
    script = browser.send("Page.addScriptToEvaluateOnNewDocument", source=source)
    show(browser, sdfc, "sphere(1)")
    browser.send("Page.removeScriptToEvaluateOnNewDocument", **script)
    assert "needs WebGL 2" in browser.run("document.body.innerText")


def test_names_and_strings_stay_text(browser, sdfc):
    name = "<b id=x>&amp;\"'<!--$script é.sdf"
    string = '</script><script>ran = 1</script><!-- \\ " $sample\n@end'
    quoted = string.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    show(
        browser, sdfc, sdfc.write(f'param label = "{quoted}"\nrender(samples: 1)\nsphere(1)', name)
    )
    settled(browser)
    assert browser.errors == []
    assert browser.run("document.title").endswith(name)
    assert browser.run("document.querySelectorAll('.fixed')[1].textContent") == string
    assert browser.run("[typeof ran, document.querySelector('b')]") == ["undefined", None]
