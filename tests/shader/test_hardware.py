"""What the specifications leave open, where a GPU or a host may differ from llvmpipe."""

import re

import numpy as np
import pytest
from PIL import Image

from shaders import Shader, evaluate, export
from support import load_picture, share_off

PLAIN = "render(samples: 1, occlusion: 0)\n"

# Each is within what GLSL allows.
SLOPPY = """
#define mod(x, y) ((x) - (y) * floor(0.9999999 * ((x) / (y))))
#define clamp(x, low, high) ((low) > (high) ? 1e9 : min(max(x, low), high))
"""


@pytest.mark.parametrize(
    "formula", ["mod(p.x, p.y)", "floor(p.x / p.y)", "fract(p.x / p.y)", "clamp(p.z, p.x, p.y)"]
)
def test_a_sloppy_gpu_gives_the_same_values(sdfc, formula):
    script = f"field(p => {formula}, lipschitz: 1)"
    points = [(times * size, size, 1) for size in range(1, 60) for times in (1, 3, 7)]
    functions = export(sdfc, script, "--emit", "distance")
    functions = re.sub(r"\b((?:p\.)?x / (?:p\.)?y)\b", r"0.9999999 * (\1)", functions)
    values = evaluate(SLOPPY + functions, "vec4(scene_distance(p))", points)[:, 0]
    np.testing.assert_array_equal(values, sdfc.probe(script, points))


def test_pasted_code_asks_for_32_bit_integers_if_it_hashes(sdfc):
    script = "field(p => length(p) - hash(floor(p.x)), lipschitz: 1)"
    assert "precision highp int;" in export(sdfc, script, "--emit", "distance")


def write_picture(sdfc, name, seed, size=(256, 256)):
    """Saves a picture with more detail than a shader's copy has. Returns it as a host binds it."""
    x, y = np.meshgrid(*map(range, size))
    stripes = 0.4 + 0.3 * np.sign(np.sin(x * 1.2 + seed) + np.sin(y * 0.9))
    pixels = np.rint(255 * stripes[..., None] * np.roll([1, 0.7, 0.2], seed)).astype(np.uint8)
    Image.fromarray(pixels).save(sdfc.folder / name)
    return np.dstack([pixels[::-1] / 255, np.ones(x.shape)])


def test_binding_a_panorama_leaves_its_blurred_copies_alone(sdfc):
    sky = write_picture(sdfc, "sky.png", 0, (512, 256))
    script = PLAIN + 'background("sky.png")\nambient("sky.png")\nsphere(1).matte(1)'
    source = export(sdfc, script, "--size", "160x90")
    assert "u_tex1" not in source
    assert share_off(Shader(source).picture(first_unit=0, u_tex0=sky), sdfc.render(script)) <= 0.02


@pytest.mark.parametrize("bound", [0, 1])
def test_a_sampler_that_is_not_set_does_not_take_anothers_picture(sdfc, bound):
    pictures = [write_picture(sdfc, f"{i}.png", i) for i in range(2)]
    script = PLAIN + "camera(position: [0, 0, 4])\n"
    script += "".join(f'sphere(1).translate(x: {2 * i - 1}).matcap("{i}.png")\n' for i in range(2))
    source = export(sdfc, script)
    sampler = re.search(rf"(u_tex\d); // Optional: {bound}.png", source)[1]
    unbound = Shader(source).picture(first_unit=0, **{sampler: np.zeros((1, 1, 4))})
    drawn = Shader(source).picture(first_unit=0, **{sampler: pictures[bound]})
    own, other = (np.s_[:, :80], np.s_[:, 80:])[:: 1 - 2 * bound]
    assert share_off(drawn[other], unbound[other], by=0) == 0
    expected = sdfc.render(script)[own]
    assert share_off(drawn[own], expected) <= 0.02 < share_off(unbound[own], expected)


def test_with_egl_but_no_opengl_library_the_cpu_draws(sdfc):
    for name in "libGL.so.1", "libOpenGL.so.0":
        sdfc.write("", f"broken/{name}")
    arguments = sdfc.write("sphere(1)"), "-o", "gl.png", "--size", "160x90", "--backend", "gl"
    result = sdfc(*arguments, env={"LD_LIBRARY_PATH": str(sdfc.folder / "broken")})
    assert "libGL) is not installed" in result.stderr
    assert np.array_equal(load_picture(sdfc.folder / "gl.png"), sdfc.render("sphere(1)"))


@pytest.mark.parametrize("size", [(701, 353), (4000, 3), (2, 9000), (150, 150)])
def test_a_large_picture_is_built_in_as_blocks(sdfc, size):
    x, y = np.meshgrid(*(np.arange(side) / max(size) for side in size))
    colors = np.dstack([x, y, np.sin(20 * (x + y) ** 2) ** 2 * (y < 0.3)])
    Image.fromarray(np.rint(255 * colors).astype(np.uint8)).save(sdfc.folder / "sky.png")
    script = PLAIN + 'background("sky.png")\nsphere(1).metal(1, roughness: 0)'
    source = export(sdfc, script, "--size", "160x90")
    assert sum(map(int, re.findall(r"const uvec4 \w+\[(\d+)", source))) <= 2750
    assert share_off(Shader(source).picture(), sdfc.render(script), by=16) <= 0.02
