"""Where rays stop: solved shapes against marched ones, far cameras, dust, and moving shapes' ends."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from support import share_off

BACKENDS = ["cpu", "gl"]
SOLVED = [
    "sphere(0.9)",
    "box([2, 1, 0.6])",
    "cylinder(0.7, 1.5)",
    "ellipsoid([1, 0.4, 0.7])",
    "capsule([0, -0.5, 0], [0, 0.5, 0], 0.45)",
    "cone(0.9, 1.8)",
    "cone(0.3, 0.5, top: 1)",
    "cone(0.6, 1.5, top: 0.6)",
]
LIT = "sun(from: [1, 2, 1], softness: 0); ambient(0.2); plane(offset: -1.5); render(samples: 1)\n"


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("material", ["plastic(#c33)", "glass()"])
@pytest.mark.parametrize("shape", SOLVED)
def test_a_solved_shape_looks_like_its_distance(sdfc, shape, material, backend):
    scene = LIT + "camera([2, 2, 4]); {}.rotate(x: 0.5, z: 0.3)." + material
    marched = f"primitive(p => {shape}.distance(p), [vec3(-1), vec3(1)], exact: true)"
    solved, expected = (
        sdfc.render(scene.format(each), "--backend", backend) for each in (shape, marched)
    )
    assert share_off(solved, expected) < 0.003


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("orthographic", ["true", "false"])
def test_a_camera_a_million_away_sees_what_a_near_one_does(sdfc, orthographic, backend):
    scene = LIT + (
        "difference(box(1), sphere(0.65))\n"
        "camera(normalize([3, 2.5, 4]) * {0}, fov: 2 * atan(1.2 / {0}), orthographic: {1})"
    )
    far = sdfc.render(scene.format(1e6, orthographic), "--backend", backend)
    assert share_off(far, sdfc.render(scene.format(10, "true"))) < 0.003


@pytest.mark.parametrize("time", [0.7, 2.2])
def test_a_tumbling_ring_rests_on_the_floor(sdfc, time):
    sdfc.write("torus(1, 0.3).rotate(x: time).rest()")
    height = abs(np.sin(time)) + 0.3
    found = sdfc("scene.sdf", "--probe", "--time", time, input=f"0 {height} 0\n").stdout
    assert float(found) == pytest.approx(0.7, abs=2e-4)
    found = sdfc("scene.sdf", "--probe", "--time", time, input=f"1 {height} 0\n").stdout
    assert float(found) == pytest.approx(-0.3, abs=1e-3)


def test_a_field_from_a_picture_casts_no_square(sdfc):
    picture = Image.new("L", (256, 256))
    ImageDraw.Draw(picture).ellipse((64, 64, 191, 191), 255)
    picture.save(sdfc.folder / "disc.png")
    scene = "camera([0, 5, 0.1]); {}.extrude(0.1).rotate(x: -90deg).translate(y: 0.3); plane()"
    field = 'field2(p => 0.5 - image("disc.png", p / 2 + 0.5).r, bounds: [[-1, -1], [1, 1]])'
    drawn, expected = (sdfc.render(scene.format(each)) for each in (field, "circle(0.5)"))
    rows, columns = np.mgrid[:90, :160]
    is_outside = np.hypot(rows - 45, columns - 80) > 26
    assert (expected - drawn)[is_outside].max() <= 8


def test_moving_unlike_copies_can_be_repeated(sdfc):
    script = """
        repeat(c => sphere(0.2).translate(x: time * hash(c) / 9), [0.8, 0, 0.8], count: 17)
          .repeat([2, 2.5 + 0.3 * sin(time), 2.5])
    """
    assert sdfc.probe(script, [[0, 0, 0]]) == pytest.approx(-0.2)


def test_a_warped_twist_has_a_box(sdfc):
    script = "box([1, 3, 0.4]).twist(3).warp(p => p + 0.2 * sin(5 * p.yzx))"
    steps = sdfc.render(script, "--pass", "steps")
    assert steps[:, 80].any() and not steps[:, :40].any()


@pytest.mark.parametrize("backend", BACKENDS)
def test_fine_bumps_do_not_widen_a_soft_shadow(sdfc, backend):
    stage = "camera([0, 7, 0.1]); sun([1, 1, 0], softness: 8deg); plane(); render(samples: 1)\n"
    ball = stage + "sphere(0.7){}.translate([4.5, 4.5, 0])"
    bumps = ".displace(p => 0.02 * sin(70 * p.x) * sin(60 * p.y) * sin(50 * p.z))"
    smooth, bumpy = (sdfc.render(ball.format(each), "--backend", backend) for each in ("", bumps))
    assert np.ptp(smooth) > 100 and share_off(smooth, bumpy, by=40) < 0.01
