"""WGSL and HLSL: pictures against the CPU's, and values against llvmpipe running the GLSL."""

import os
import re
import struct
import subprocess

import numpy as np
import pytest
from dialects import Glslang, WebGpu
from shaders import Shader, evaluate, export

from support import BUILD, ROOT, share_off

LANGUAGE = (ROOT / "tests/glsl/language.glsl").read_text()
WIDTH, HEIGHT = 96, 54


@pytest.fixture(scope="module", params=["wgsl", "hlsl"])
def run(request, tmp_path_factory):
    runner = {"wgsl": WebGpu, "hlsl": Glslang}[request.param](tmp_path_factory.mktemp("runner"))
    runner.dialect = request.param
    yield runner
    runner.close()


def draw(sdfc, run, script, *arguments, time=0, params=b""):
    sdfc(sdfc.path_of(script), "-o", f"shader.{run.dialect}", *arguments)
    code = (sdfc.folder / f"shader.{run.dialect}").read_text()
    values = run(code, WIDTH, HEIGHT, struct.pack("5f", WIDTH, HEIGHT, 0, 0, time) + params)
    return np.rint(255 * values[..., :3].clip(0, 1)).astype(np.int32)


def test_all_of_glsl_keeps_its_meaning(run):
    cases = re.findall(r"^float (case_\w+)", LANGUAGE, re.M)
    rows = "".join(f"if (row == {i}) color = vec4({case}(p));\n" for i, case in enumerate(cases))
    glsl = f"""{LANGUAGE}
    uniform Uniforms {{ uvec3 steps; }};
    out vec4 color;
    void main() {{
        int row = int(gl_FragCoord.y);
        vec3 p = vec3((uint(gl_FragCoord.x) * steps + 12345u) % 65536u) / 32768.0 - 1.0;
        {rows}
    }}"""
    command = BUILD / "tests/shader/translate", run.dialect
    code = subprocess.run(command, input=glsl, stdout=subprocess.PIPE, text=True, check=True).stdout
    steps = [53685, 43977, 36025]
    values = run(code, 64, len(cases), struct.pack("3I", *steps))[..., 0]
    points = (np.arange(64)[:, None] * steps + 12345) % 65536 / 32768 - 1
    for case, row in zip(cases, values):
        expected = evaluate(LANGUAGE, f"vec4({case}(p))", points)[:, 0]
        assert row == pytest.approx(expected, rel=1e-3, abs=1e-2), case


# Between them these have glass, an endless shape and a picture. SDFC_ALL_EXAMPLES tries the rest.
EXAMPLES = sorted(
    path
    for path in ROOT.glob("examples/*.sdf")
    if os.environ.get("SDFC_ALL_EXAMPLES") or path.stem[3:] in ("wine-glass", "hall", "panorama")
)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_draws_what_the_cpu_draws(sdfc, run, example):
    # A shader has none of full light's filter, photons and bloom, so there the GLSL is the measure.
    if 'light: "full"' in example.read_text():
        expected = Shader(export(sdfc, example, "--samples", 2)).picture(WIDTH, HEIGHT)
    else:
        expected = sdfc.render(example, "--samples", 2, size=f"{WIDTH}x{HEIGHT}")
    assert share_off(draw(sdfc, run, example, "--samples", 2), expected, by=16) < 0.01


def test_full_light_draws_what_its_glsl_draws(sdfc, run):
    script = 'render(light: "full", samples: 2); plane(); sphere(1).translate(y: 1).glass()'
    expected = Shader(export(sdfc, script)).picture(WIDTH, HEIGHT)
    assert share_off(draw(sdfc, run, script), expected, by=16) < 0.01


def test_time_params_and_tables_reach_the_shader(sdfc, run):
    script = """param size = 0.2
    param tint = #f80
    camera(position: [0, 3, 9]); render(samples: 1)
    sphere(size).translate(y: time).matte(tint)
    for (i in range(30)) { box(0.3).translate([i / 4 - 4, sin(i), -2]) }"""
    # After the 20 bytes that all have: size, its flag, and the colour at the next multiple of 16.
    params = struct.pack("fI4x3fI", 0.8, 0, 0, 0, 0, 1)
    arguments = "--time", 1.5, "-D", "size=0.8", "-D", "tint=#000"
    expected = sdfc.render(script, *arguments, size=f"{WIDTH}x{HEIGHT}")
    assert share_off(draw(sdfc, run, script, time=1.5, params=params), expected) < 0.01


CALLERS = {
    "wgsl": """@group(0) @binding(0) var<uniform> seconds: f32;
    @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
        a_scene_time = seconds;
        let p = vec3f(at.x / 8.0 - 1.0, 0.2, 0.3);
        return vec4f(a_scene_distance(p), b_scene_distance(p), a_scene_step(p), b_scene_surface(p, p).color.x);
    }""",
    "hlsl": """cbuffer Block : register(b0) { float seconds; };
    float4 main(float4 at : SV_Position) : SV_Target {
        a_scene_time = seconds;
        float3 p = float3(at.x / 8.0 - 1.0, 0.2, 0.3);
        return float4(a_scene_distance(p), b_scene_distance(p), a_scene_step(p), b_scene_surface(p, p).color.x);
    }""",
}


def test_two_scenes_distances_paste_into_one_shader(sdfc, run):
    scenes = {
        "a_": "field(p => length(mod(p, 0.7) - 0.35) - 0.1 * time, lipschitz: 1)",
        "b_": "torus(0.6, 0.1).twist(0.5).matte([0.25, 0, 0])",
    }
    code = "".join(
        sdfc(
            sdfc.write(script),
            "-o",
            "-",
            "--target",
            run.dialect,
            "--emit",
            "distance",
            "--prefix",
            prefix,
        ).stdout
        for prefix, script in scenes.items()
    )
    values = run(code + CALLERS[run.dialect], 16, 1, struct.pack("f", 2))[0]
    points = [[(i + 0.5) / 8 - 1, 0.2, 0.3] for i in range(16)]
    for column, script in enumerate(scenes.values()):
        assert values[:, column] == pytest.approx(sdfc.probe(script, points, "--time", 2), abs=1e-3)
    assert values[:, 3] == pytest.approx(0.25)


def test_a_target_must_suit_the_file(sdfc):
    result = sdfc(sdfc.write("sphere(1)"), "-o", "x.wgsl", "--target", "hlsl", status=2)
    assert "--target hlsl does not write wgsl" in result.stderr
