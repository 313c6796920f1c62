"""Exported shaders and `--backend gl`, against the CPU, closed forms and glslangValidator."""

import random
import re
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image

from shaders import Shader, evaluate, export, shader_distances
from support import ROOT, load_picture, share_off

TARGETS = "es300", "glsl330", "shadertoy", "vulkan"
EXAMPLES = sorted((ROOT / "examples").glob("*.sdf"))

STAGE = """
camera(position: [0, 3, 7], target: [0, 0.8, 0])
render(samples: 1)
sun(from: [1, 2, 1])
ambient(0.2)
plane().matte(0.6)
"""

PARAMS = """
param size = 1.5 in [0, 2]
param shift = [1, 1, 0]
param sides = 2
for (i in range(sides)) { box(0.5).translate([-2, 0.3 + i, 0]) }
sphere(0.2 + size / 2).translate(shift).matte([0.8, 0.2, 0.1])
box(0.8).rotate(x: time).translate([-0.8, 1, 1]).metal(#fc6)
"""

# Each of these is a keyword, a built-in name, or a name that the generated code has for itself.
AWKWARD_NAMES = """input sample smooth half gl_x a__b _ __ _1 main texture float vec p d instance ray
trace eye u_time iTime GL_ES sdf_blend Surface table instances nodes SAMPLES march id pixel turn i a""".split()


def validate(source, folder, is_vulkan=False):
    path = folder / "shader.frag"
    path.write_text(source)
    options = ["-V", "-o", folder / "shader.spv"] if is_vulkan else []
    result = subprocess.run(["glslangValidator", *options, path], capture_output=True, text=True)
    assert result.returncode == 0 and "WARNING" not in result.stdout, result.stdout


def expect_same_picture(sdfc, script, *arguments, most=0.01, target="es300", **uniforms):
    source = export(sdfc, script, "--size", "160x90", target=target)
    drawn = Shader(source).picture(**uniforms)
    assert share_off(drawn, sdfc.render(script, *arguments)) <= most
    return source


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_every_example_is_valid_for_every_target(sdfc, example):
    for target in TARGETS:
        validate(export(sdfc, example, target=target), sdfc.folder, target == "vulkan")
    functions = export(sdfc, example, "--emit", "distance")
    main = "out float d;\nvoid main() { d = scene_step(gl_FragCoord.xyz); }\n"
    validate(f"#version 300 es\nprecision highp float;\n{functions}{main}", sdfc.folder)


@pytest.mark.parametrize("target", TARGETS[:3])
def test_a_shader_needs_only_its_resolution(sdfc, target):
    expect_same_picture(sdfc, STAGE + PARAMS, target=target)


@pytest.mark.parametrize("target", TARGETS[:2])
def test_a_host_can_set_time_and_params_even_to_zero(sdfc, target):
    script = STAGE + PARAMS
    shader = Shader(export(sdfc, script, target=target))
    drawn = shader.picture(u_time=0.7, u_shift=(2, 1, -1))
    assert share_off(drawn, sdfc.render(script, "--time", 0.7, "-D", "shift=[2, 1, -1]")) <= 0.01
    drawn = shader.picture(u_time=0, u_shift=(1, 1, 0), u_size=0, u_size_set=1)
    assert share_off(drawn, sdfc.render(script, "-D", "size=0")) <= 0.01


def test_vulkans_block_has_the_documented_layout_and_its_rows_go_down(sdfc):
    script = STAGE + PARAMS
    # But for its descriptor set, this is GLSL 4.50 that OpenGL runs too.
    shader = Shader(export(sdfc, script, target="vulkan").replace("set = 0, ", ""))
    shader.set_block(struct.pack("2f2ff" + "fI36x", 160, 90, 0, 0, 0.7, 0, True))
    assert (
        share_off(shader.picture()[::-1], sdfc.render(script, "--time", 0.7, "-D", "size=0"))
        <= 0.01
    )


def test_a_shader_starts_at_the_time_that_is_asked_for(sdfc):
    script = STAGE + PARAMS
    drawn = Shader(export(sdfc, script, "--time", 0.5)).picture(u_time=0.2)
    assert share_off(drawn, sdfc.render(script, "--time", 0.7)) <= 0.01
    assert "scene_time = 0.5;" in export(sdfc, script, "--time", 0.5, "--emit", "distance")


def test_shadertoy_gets_few_samples_unless_more_are_asked_for(sdfc):
    assert "SAMPLES = 2;" in export(sdfc, "sphere(1)", target="shadertoy")
    assert "SAMPLES = 9;" in export(sdfc, "render(samples: 9)\nsphere(1)", target="shadertoy")
    assert "SAMPLES = 16;" in export(sdfc, "sphere(1)")


def test_the_header_lists_the_uniforms_and_the_fixed_params(sdfc):
    header = "\n".join(export(sdfc, STAGE + PARAMS, target="glsl330").splitlines()[:12])
    for line in "u_resolution;", "u_time;", "float u_size = 1.5;", "// Built in: sides = 2.0":
        assert line in header
    assert "u_time" not in export(sdfc, "sphere(1)")


@pytest.mark.parametrize("target, mouse", [("es300", "u_mouse"), ("shadertoy", "iMouse")])
def test_the_mouse_orbits(sdfc, target, mouse):
    script = "camera(position: %s)\nrender(samples: 1)\nbox([2, 1, 0.5]).matte(p => 0.5 + p / 2)"
    # The width of the picture is six radians.
    place = (80 - 160 * np.pi / 12, 45, 0, 0)[: 4 if target == "shadertoy" else 2]
    drawn = Shader(export(sdfc, script % [0, 0, 5], target=target)).picture(**{mouse: place})
    assert share_off(drawn, sdfc.render(script % [5, 0, 0])) <= 0.01


@pytest.mark.parametrize("target", TARGETS)
def test_a_simple_scene_gives_a_short_shader(sdfc, target):
    script = sdfc.write("sun(from: [1, 2, 1])\nsphere(1).matte(1)")
    source = sdfc(script, "-o", "-", "--format", "glsl", "--target", target).stdout
    assert len(source.splitlines()) < 150
    assert max(map(len, source.splitlines())) <= 120
    assert not re.search("glass|glow|pending|uvec4", source)


def test_the_scripts_names_types_and_loops_are_kept(sdfc):
    script = """
    fn folded(q, gap) {
      let mirrored = abs(q) - gap
      mirrored.yzx * 1.2
    }
    field(p => {
      var orbit_point = p
      for (level in range(40)) {
        orbit_point = folded(orbit_point, 0.3)
        if (length(orbit_point) > 4) { break }
      }
      length(folded(orbit_point, 0.1)) / 50 - 0.02
    }, bounds: [[-1, -1, -1], [1, 1, 1]], lipschitz: 1)
    """
    source = export(sdfc, script, "--emit", "distance")
    for text in "vec3 folded(vec3 q, float gap)", "vec3 mirrored = abs(q) - gap;", "orbit_point":
        assert text in source
    assert re.search(r"for \(int \w+ = 0; \w+ < 40;", source) and "break;" in source


def test_a_short_loop_stays_a_loop_and_a_break_stays_where_it_was(sdfc):
    script = """
    fn ripples(p) {
      var sum = 0
      var q = p
      for (octave in range(4)) { sum += sin(q.x) * cos(q.y); q = 1.7 * q.yzx }
      sum
    }
    fn escape(p) {
      var z = p
      var trips = 0
      for (i in range(9)) {
        if (length(z) > 3) { break }
        z = z.yzx * z + p
        trips += 1
      }
      trips
    }
    fn swaps(p) {
      var a = p.x
      var b = p.y
      for (i in range(9)) {
        if (a > 1.5) { b = a; a = p.z; break }
        a += b * b
        if (b < -1) { return -a }
        if (a < -1) { let old = a; a = b; b = old; break }
        b -= 0.3
      }
      a + 2 * b
    }
    field(p => ripples(p) + escape(p) + swaps(p), lipschitz: 1)
    """
    source = export(sdfc, script, "--emit", "distance")
    assert "for (int octave = 0; octave < 4; octave++)" in source and "ripples(p)" in source
    assert "if (length(z) > 3.0) break;" in source and "trips += 1.0;" in source
    points = np.random.default_rng(0).uniform(-2, 2, (200, 3)).astype(np.float32)
    np.testing.assert_allclose(
        shader_distances(sdfc, script, points), sdfc.probe(script, points), atol=1e-3
    )


def test_shapes_keep_the_names_of_their_lets_and_functions(sdfc):
    script = """
    fn snowman() {
      let head = sphere(0.5).translate(y: 1.2)
      union(sphere(1), head, cone(0.1, 2), box(0.3), torus(), blend: 0.1)
    }
    let ground = plane(offset: -1)
    ground
    snowman()
    """
    source = export(sdfc, script)
    for text in "float snowman(vec3 p)", "float head = sphere(", "GROUND = 0, SNOWMAN = 1;":
        assert text in source


def test_a_params_uniform_has_the_params_name(sdfc):
    script = "param target = 1\nparam sample = 1\nbox([target, sample, 1])"
    source = export(sdfc, script, target="glsl330")
    assert "float u_target = 1.0;" in source and "float u_sample = 1.0;" in source
    script = STAGE + script
    drawn = sdfc.render(script, "--backend", "gl", "-D", "target=2")
    assert share_off(drawn, sdfc.render(script, "-D", "target=2")) <= 0.01


def test_any_name_is_safe(sdfc):
    lines = [f"param {name} = {i / 100}" for i, name in enumerate(AWKWARD_NAMES)]
    lines.append("fn all_params() = " + " + ".join(AWKWARD_NAMES))
    body = "".join(
        f"  let {name} = sin({last}) * {last}\n"
        for last, name in zip(["x"] + AWKWARD_NAMES, AWKWARD_NAMES)
    )
    lines.append(f"fn variables(x) {{\n{body}  a\n}}")
    calls = "".join(
        f"  fn {name}(x) = x + cos(x * {i + 2}) / 99\n" for i, name in enumerate(AWKWARD_NAMES)
    )
    lines.append(
        f"fn functions(x) {{\n{calls}  x" + "".join(f".{name}()" for name in AWKWARD_NAMES) + "\n}"
    )
    lines.append('param note = "*/ \\n#error \\\\"')
    lines.append(
        "sphere(all_params() / 5).translate(y: 1).matte(q => [variables(q.x + 1), functions(q.y), 0])"
    )
    # The names of parts are written in capitals.
    for name in "vulkan", "samples", "gl_es", "hw_performance", "__line__":
        lines.append(f"let {name} = sphere(0.2).translate(x: {len(name) / 4}, y: 2)\n{name}")
    script = sdfc.write(STAGE + "\n".join(lines), "line\nbreak é \\")
    for target in TARGETS:
        validate(export(sdfc, script, target=target), sdfc.folder, target == "vulkan")
    expect_same_picture(sdfc, script)


def write_gradient(sdfc):
    x, y = np.meshgrid(range(256), range(256))
    pixels = np.dstack([x, y, 255 - x // 2]).astype(np.uint8)
    Image.fromarray(pixels).save(sdfc.folder / "ball.png")
    return pixels


def test_a_matcap_works_with_and_without_the_hosts_image(sdfc):
    script = 'render(samples: 1)\ntorus().rotate(x: 1).matcap("ball.png")'
    pixels = write_gradient(sdfc)
    shader = Shader(expect_same_picture(sdfc, script))
    validate(export(sdfc, script, target="vulkan"), sdfc.folder, is_vulkan=True)
    Image.fromarray(pixels[..., ::-1]).save(sdfc.folder / "ball.png")
    other = np.dstack([pixels[::-1, :, ::-1] / 255, np.ones((256, 256))])
    assert share_off(shader.picture(u_tex0=other), sdfc.render(script)) <= 0.01
    assert share_off(sdfc.render(script, "--backend", "gl"), sdfc.render(script)) <= 0.01


def random_crowd(seed, count, materials, moving=0):
    draw = random.Random(seed)
    shapes = "sphere(%.3f / 2)", "box(%.3f)", "torus(%.3f / 2, 0.1)", "cylinder(0.2, %.3f)"
    lines = []
    for i in range(count):
        shape = draw.choice(shapes) % draw.uniform(0.4, 0.9)
        place = [round(draw.uniform(*span), 3) for span in ((-3, 3), (0.3, 2), (-3, 2))]
        color = [round(draw.random(), 2) for _ in range(3)]
        turn = f"x: {draw.random()}" + (f", y: time * {draw.random()}" if i < moving else "")
        lines.append(f"{shape}.rotate({turn}).translate({place}).{draw.choice(materials) % color}")
    return STAGE + "\n".join(lines)


@pytest.mark.parametrize(
    "count, materials, moving",
    [
        (8, ["matte(%s)", "plastic(%s)"], 3),
        (60, ["matte(%s)", "matte(p => abs(p) + %s)"], 0),
        (40, ["matte(%s)"], 25),
        (20, ["matte(%s)", "glass(color: %s)", "emissive(%s, glow: 0.3)"], 2),
    ],
)
def test_crowds_in_code_and_in_tables(sdfc, count, materials, moving):
    script = random_crowd(count, count, materials, moving)
    source = expect_same_picture(sdfc, script, "--time", 2, most=0.02, u_time=2)
    assert ("uvec4" in source) == (count > 12)
    validate(source, sdfc.folder)


def test_code_does_not_grow_with_a_crowd(sdfc):
    sources = [
        export(sdfc, random_crowd(1, count, ["matte(%s)"], count // 2)) for count in (100, 1000)
    ]
    small, large = (
        len([line for line in s.splitlines() if "uvec4(0x" not in line]) for s in sources
    )
    assert large <= small + 10


def test_a_thousand_tumbled_parts_fit_in_a_shader(sdfc):
    script = """render(samples: 1, occlusion: 0)
    sun(from: [1, 2, 1], softness: 0)
    param count = 1000
    for (i in range(count)) {
      let r = n => [hash(i, n), hash(i, n + 0.1), hash(i, n + 0.2)]
      box(0.5 + r(0)).rotate(x: 6 * hash(i), y: 6 * hash(-i)).translate(20 * r(0.3)).matte(r(0.6))
    }"""
    assert "longer than" not in sdfc(sdfc.write(script), "-o", "a.frag").stderr
    expect_same_picture(sdfc, script)


def test_a_table_that_no_driver_holds_draws_a_warning(sdfc):
    script = sdfc.write(
        "for (i in range(5000)) { sphere(0.3).translate([i % 70, hash(i), i / 70]) }"
    )
    assert "longer than many drivers" in sdfc(script, "-o", "a.frag").stderr
    assert "warning" not in sdfc(script, "-o", "a.html").stderr


def test_the_renderer_draws_a_crowd_that_no_constant_array_holds(sdfc):
    script = """render(samples: 1, occlusion: 0)
    sun(from: [1, 2, 1], softness: 0)
    for (i in range(5000)) { sphere(0.3 + hash(i) / 5).translate([i % 70, hash(-i), i / 70]) }"""
    assert share_off(sdfc.render(script, "--backend", "gl"), sdfc.render(script)) <= 0.02


def test_tiles_regions_and_passes_of_the_renderer(sdfc):
    script, options = STAGE + PARAMS, ("--samples", 3, "--time", 1, "-D", "size=0")
    whole = sdfc.render(script, "--backend", "gl", *options, size="300x270")
    assert share_off(whole, sdfc.render(script, *options, size="300x270")) <= 0.01
    part = sdfc.render(
        script, "--backend", "gl", *options, "--region", "101,33,199,150", size="300x270"
    )
    assert np.array_equal(part, whole[33:183, 101:])


@pytest.mark.parametrize("kind", ["depth", "normal", "steps"])
def test_the_other_passes(sdfc, kind):
    pictures = []
    for backend in "gl", "cpu":
        sdfc(
            sdfc.write(STAGE + PARAMS + "\ntorus(1.5, 0.2)"),
            "-o",
            "p.png",
            "--size",
            "160x90",
            "--pass",
            kind,
            "--backend",
            backend,
        )
        with Image.open(sdfc.folder / "p.png") as image:
            pictures.append(
                np.atleast_3d(np.asarray(image, dtype=int)) >> (8 if "I" in image.mode else 0)
            )
    assert pictures[0].std() > 5
    # The two count their steps in different orders.
    assert share_off(*pictures) <= (0.2 if kind == "steps" else 0.01)


def test_a_missing_driver_falls_back_to_the_cpu(sdfc):
    no_driver = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none"}
    arguments = sdfc.write("sphere(1)"), "-o", "gl.png", "--size", "160x90", "--backend", "gl"
    assert "CPU" in sdfc(*arguments, env=no_driver).stderr
    assert np.array_equal(load_picture(sdfc.folder / "gl.png"), sdfc.render("sphere(1)"))


def test_two_scenes_can_be_pasted_into_one_shader(sdfc):
    scripts = {
        "a_": "param r = 1\nunion(sphere(r), sphere(0.1), blend: 0.1).matte([1, 0, 0])",
        "b_": "param r = 2\nunion(sphere(r), sphere(0.1), blend: 0.1).translate(x: time).metal(0.25)\nplane(offset: -9).matte(0.5)",
    }
    functions = "".join(
        export(sdfc, script, "--emit", "distance", "--prefix", prefix)
        for prefix, script in scripts.items()
    )
    points = np.array([[3, 0, 0], [0, 4, 0], [0, -8, 0]])
    expression = """(a_r = 0.5, b_scene_time = 3.0, vec4(a_scene_distance(p), b_scene_step(p),
        b_scene_surface(p, p).color.g, b_scene_surface(p, p).metal))"""
    expected = [[2.5, -2, 0.25, 1], [3.5, 3, 0.25, 1], [7.5, 1, 0.5, 0]]
    np.testing.assert_allclose(evaluate(functions, expression, points), expected, atol=1e-5)


@pytest.mark.parametrize("prefix", ["gl_", "a__", "1", "a b", "_"])
def test_a_prefix_that_glsl_forbids_is_refused(sdfc, prefix):
    sdfc(
        sdfc.write("sphere(1)"), "-o", "a.glsl", "--emit", "distance", "--prefix", prefix, status=2
    )


def random_shape(draw, depth):
    number = lambda low=0.3, high=1.0: round(draw.uniform(low, high), 3)
    vector = lambda low, high: [number(low, high) for _ in range(3)]
    if depth == 0:
        return draw.choice([
            f"sphere({number()} + sin(time) / 9)",
            f"box({vector(0.5, 2)}, round: {number(0, 0.2)})",
            f"cylinder({number()}, {number()}, axis: {vector(0.1, 1)})",
            f"cone({number()}, {number()})",
            f"capsule({vector(-1, 1)}, {vector(-1, 1)}, {number()})",
            f"star({number()}).extrude({number()})",
            f"rect({number()}).revolve({number(1, 2)})",
        ])  # fmt: skip
    a, b = random_shape(draw, depth - 1), random_shape(draw, draw.randrange(depth))
    return draw.choice([
        f"{draw.choice(['union', 'intersection', 'difference'])}({a}, {b}, blend: {number(0, 0.5)})",
        f"union({a}, {b}.translate({vector(-1, 1)}))",
        f"{a}.rotate(x: {number()} * time, z: {number()})",
        f"{a}.scale({vector(0.5, 2)})",
        # A shape that moves keeps its formula under `shell`; a still one may be measured.
        f"{a}.twist({number()} * time / 1.25).shell({number(0.1, 0.2)})",
        f"{a}.displace(p => noise(p * {number(1, 3)}) / 9)",
        f"{a}.repeat([{number(2, 3)}, 0, 0], count: 3)",
    ])  # fmt: skip


@pytest.mark.parametrize("seed", range(20))
def test_random_shapes_have_the_same_distances_as_on_the_cpu(sdfc, seed):
    script = random_shape(random.Random(seed), 3)
    points = np.random.default_rng(seed).uniform(-3, 3, (200, 3)).astype(np.float32)
    expected = sdfc.probe(script, points, "--time", 1.25)
    np.testing.assert_allclose(
        shader_distances(sdfc, script, points, time=1.25), expected, atol=1e-4
    )


@pytest.mark.parametrize("emit", [(), ("--emit", "distance")])
def test_a_coarse_copy_of_a_measured_shape_is_warned_of(sdfc, emit):
    script = sdfc.write("box([2, 3, 1]).twist(0.6).shell(0.1)")
    assert "coarse copy" in sdfc(script, "-o", "a.glsl", *emit).stderr


def scattered(count, shape):
    return f"[for (i in range({count})) {shape}.translate(3 * [hash(i), 0.3 * hash(-i), hash(i, 0.5)] - [1.5, 0, 1.5])]"


FOLDS = {
    "blend": f"union({scattered(300, 'sphere(0.05 + hash(i + 0.5) / 20)')}, blend: 0.06)",
    "cut": f"box([3.2, 0.8, 3.2]).difference {{ {scattered(150, 'box([0.1, 2, 0.1]).rotate(y: i)')} }}",
    "sharp": f"union({scattered(150, 'torus(0.1, 0.02)')}).shell(0.02)",
}


@pytest.mark.parametrize("kind", FOLDS)
def test_a_long_fold_is_a_table_with_exactly_the_same_distances(sdfc, kind):
    source = expect_same_picture(sdfc, STAGE + FOLDS[kind] + ".translate(y: 0.5)")
    assert "float fold(" in source
    functions = export(sdfc, FOLDS[kind], target="glsl330").split("\n", 1)[1]
    functions = functions.replace("void main()", "void draw()").replace(
        "out vec4 frag", "vec4 frag"
    )
    # These lie in the inner grid, in the outer one, and beyond both.
    points = np.random.default_rng(1).normal(0.3, [1.5, 0.6, 1.5], (4000, 3)).astype(np.float32)
    values = evaluate(functions, "vec4(instance_distance(instance, p))", points)[:, 0]
    np.testing.assert_allclose(values, sdfc.probe(FOLDS[kind], points), atol=2e-6)


@pytest.mark.parametrize(
    "script",
    [
        "star(1).matte(#fc0)",
        "plane().glass()",
        "camera(position: [3, 4, 9], target: [0, 2, 0], fov: 55deg)\nambient(1)\n"
        "repeat(cell => { if (cell.y < 0 && hash(cell) > 0.5) { box(0.8).matte(#f00) } }, 1)",
        "camera(position: [0, 2, 6])\nsphere(1000).translate(y: -1000).metal(0.5, 0)\nsphere(1)",
        "sphere(1).emissive(#f40, glow: 0.5)",
        "camera(position: [sin(time + 1) * 4, 2, 3], up: [cos(time), 2, 0])\nbox()",
        "param x = 0\n" + "\n".join(f"sphere(0.4).translate(x: x * time + {i})" for i in range(14)),
        "for (i in range(20)) { field(p => length(p) - 0.4 + 0 * p.x + sin(p.y * 9) ^ (i + 1) / 30).translate(x: i) }",
    ],
)
def test_unusual_scenes(sdfc, script):
    validate(expect_same_picture(sdfc, "render(samples: 1)\n" + script), sdfc.folder)


LONG_LOOP = """render(samples: %d, occlusion: 0)
ambient(1)
fn slowly(x) {
  var y = x
  for (i in range(%d)) { y = 0.5 * y + 0.25 }
  y
}
sphere(1).matte(p => slowly(p.x))
"""


def test_samples_that_llvmpipe_cuts_short_are_left_out(sdfc):
    expect_same_picture(sdfc, LONG_LOOP % (16, 9000), most=0.02)


def test_the_renderer_never_passes_off_a_sample_that_was_cut_short(sdfc):
    script = sdfc.write(LONG_LOOP % (1, 70000))
    options = "-o", "gl.png", "--size", "16x9", "--backend", "gl"
    assert (
        "cut the shader short" in sdfc(script, *options, env={"LIBGL_ALWAYS_SOFTWARE": "1"}).stderr
    )
    assert np.array_equal(load_picture(sdfc.folder / "gl.png"), sdfc.render(script, size="16x9"))
