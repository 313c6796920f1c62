"""`import "x.glsl"`: values against llvmpipe running the same text, and how a script calls it."""

import functools
import re
from pathlib import Path

import numpy as np
import pytest
from shaders import evaluate, export, shader_distances

LANGUAGE = Path(__file__).with_name("language.glsl")
CASES = re.findall(r"^float (case_\w+)", LANGUAGE.read_text(), re.M)
POINTS = np.random.default_rng(1).uniform(-1, 1, (200, 3)).astype(np.float32)


@functools.cache
def reference(case):
    return evaluate(LANGUAGE.read_text(), f"vec4({case}(p))", POINTS)[:, 0]


def field(formula, name="model.glsl"):
    return f'import "{name}"\nfield({formula}, lipschitz: 1)\n'


def printed(sdfc, glsl, *expressions):
    sdfc.write(glsl, "model.glsl")
    prints = "".join(f"print({expression})\n" for expression in expressions)
    return sdfc.check(f'import "model.glsl"\n{prints}sphere(1)').splitlines()


@pytest.mark.parametrize("case", CASES)
def test_the_import_and_its_export_agree_with_llvmpipe(sdfc, case):
    script = sdfc.write(field(case, LANGUAGE))
    assert "trips at most" not in sdfc.check(script)
    expected = pytest.approx(reference(case), rel=1e-4, abs=2e-3)
    assert sdfc.probe(script, POINTS) == expected
    assert shader_distances(sdfc, script, POINTS) == expected


def test_constant_arguments_are_worked_out_at_once(sdfc):
    calls = [f"{case}({point.tolist()})" for case in CASES for point in POINTS[:5]]
    expected = np.concatenate([reference(case)[:5] for case in CASES])
    values = np.array(printed(sdfc, LANGUAGE.read_text(), *calls), float)
    assert values == pytest.approx(expected, rel=1e-4, abs=2e-3)


def test_an_exponential_minimum_leaves_the_range_of_floats_as_on_a_gpu(sdfc):
    glsl = (
        "float sdf(vec3 p) { return clamp(-log(exp(-200. * p.x) + exp(-200. * p.y)), -99., 99.); }"
    )
    sdfc.write(glsl, "model.glsl")
    expected = evaluate(glsl, "vec4(sdf(p))", POINTS)[:, 0]
    assert {-99, 99} < set(expected)
    assert sdfc.probe(field("sdf"), POINTS) == pytest.approx(expected, abs=1e-2)


def test_a_hash_in_floats_is_rounded_as_it_is_written(sdfc):
    glsl = """float sdf(vec3 p) {
        vec3 q = fract(floor(p * 40.) * .137);
        q += dot(q, q.yzx + 41.7);
        return fract(q.x * q.y + q.z * 9.1);
    }"""
    sdfc.write(glsl, "model.glsl")
    expected = evaluate(glsl, "vec4(sdf(p))", POINTS)[:, 0]
    assert sdfc.probe(field("sdf"), POINTS) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "height, is_ranged", [("0.5", False), ("fract(cell.x * cell.y * .37)", True)]
)
def test_a_short_formula_is_only_trusted_if_rays_never_step_into_it(sdfc, height, is_ranged):
    sdfc.write(
        f"""float sdf(vec3 p) {{
            vec2 cell = floor(p.xz * 4.);
            vec3 q = vec3(p.x - (cell.x + .5) / 4., p.y + .5, p.z - (cell.y + .5) / 4.);
            q = abs(q) - vec3(.11, {height}, .11);
            return length(max(q, 0.)) + min(max(q.x, max(q.y, q.z)), 0.) - .005;
        }}""",
        "model.glsl",
    )
    script = sdfc.write('import "model.glsl"\nfield(sdf, bounds: [vec3(-1), vec3(1)])')
    assert ("its segment" in sdfc(script, "--dump", "tape").stdout) == is_ranged


def test_exports_keep_functions_and_loops(sdfc):
    sdfc.write(
        """float sdBox(vec3 p, vec3 b) { vec3 q = abs(p) - b; return length(max(q, 0.)) - .1; }
        mat2 turn(float a) { return mat2(cos(a), sin(a), -sin(a), cos(a)); }
        float sdf(vec3 p) {
            p.xz *= turn(p.y);
            float d = sdBox(p, vec3(1, 2, 3));
            for (int fold = 0; fold < 4; fold++) { p = abs(p) - .5; d = min(d, sdBox(p, vec3(.2))); }
            return d;
        }""",
        "model.glsl",
    )
    text = export(sdfc, field("sdf"), "--emit", "distance")
    assert re.findall(r"float sdBox\w*\(.*?\)", text) == ["float sdBox(vec3 p, vec3 b)"]
    assert "mat2 turn(float a)" in text
    assert re.search(r"for \(int \w+ = 0; \w+ < 4;", text)


def test_a_script_calls_overloads_and_reads_outs(sdfc):
    glsl = """
    #define RADIUS (0.5 * 3.0)
    const ivec2 CELLS = ivec2(3, 4);
    const uint BIG = 4000000001u;
    struct Hit { float d; int id; };
    float f(float x) { return 1.; }  float f(vec2 v) { return 2.; }  float f(vec2 v, int n) { return 3.; }
    float f(mat2 m) { return m[1].x; }  float f(Hit h) { return h.d + float(h.id); }
    float both(float x, out vec2 pair, inout float sum) { pair = vec2(x, -x); sum += x; return 9.; }
    void swap(inout vec2 v) { v = v.yx; }
    Hit hit(float d) { return Hit(d, 7); }
    mat2 quarter() { return mat2(0, 1, -1, 0); }
    """
    answers = {
        "RADIUS, CELLS, BIG - 4000000000": "1.5 [3, 4] 1",
        "f(0), f([0, 0]), f([0, 0], 2), f(mat2(1, 2, 6, 4)), f(hit(0.5))": "1 2 3 6 7.5",
        "both(2, 10).result, both(2, 10).pair, both(2, sum: 10).sum": "9 [2, -2] 12",
        "[1, 2].swap(), hit(3).id, quarter() * [1, 0], f(record(id: 1, d: 2))": "[2, 1] 7 [0, 1] 3",
    }
    assert printed(sdfc, glsl, *answers) == list(answers.values())


TAB = """
#define ZERO min(iFrame, 0)
uniform float u_bulge;
mat2 spin;
float lift, noise_level;
float camera(vec2 uv) { return dFdx(uv.x); }
float sphere(vec3 p, float r) { return length(p) - r; }
float intersection(float a, float b) { return max(a, b); }
float map(vec3 p) {
    p.xz *= spin;
    for (int i = ZERO; i < 2; i++) p.y -= lift;
    return sphere(p - vec3(1, 0, 0), 0.5);
}
float rough(vec3 p) { return map(p) + noise_level; }
float bulging(vec3 p) { return length(p) - u_bulge; }
float broken() { this is not GLSL @ all; }
vec3 render(vec2 uv, float now) {
    lift = 0.25 * now;
    for (int i = 0; i < 80; i++) if (rough(vec3(uv, i)) < 0.0) discard;
    return texture(iChannel0, uv).rgb + from_another_tab(uv);
}
void mainImage(out vec4 color, in vec2 pixel) {
    vec2 uv = pixel / iResolution.xy;
    float angle = iTime + iMouse.x;
    noise_level = texture(iChannel1, uv).x;
    spin = mat2(cos(angle), -sin(angle), sin(angle), cos(angle));
    for (int m = 0; m < 2; m++) color = vec4(render(uv, iTime + float(m)), 1);
}
"""


def test_a_shadertoy_tab_moves_as_its_main_sets_it_up(sdfc):
    sdfc.write(TAB, "model.glsl")
    centre = [np.cos(2), 1, -np.sin(2)]
    expected = np.linalg.norm(POINTS - centre, axis=1) - 0.5
    assert sdfc.probe(field("map"), POINTS, "--time", 2) == pytest.approx(expected, abs=1e-5)


def test_a_tab_leaves_the_library_its_own_names(sdfc):
    sdfc.write(TAB, "model.glsl")
    script = """import "model.glsl"
    camera(position: [0, 0, 5]); render(samples: 1)
    intersection() { sphere(2); field(p => sphere(p, 1), lipschitz: 1) }"""
    assert sdfc.probe(script, [[3, 0, 0]]) == pytest.approx([2])


def test_a_named_argument_sets_a_uniform(sdfc):
    sdfc.write(TAB, "model.glsl")
    script = "param k = 1\n" + field("p => bulging(p, u_bulge: k)")
    assert sdfc.probe(script, [[3, 0, 0]], "-D", "k=2.5") == pytest.approx([0.5])
    assert re.search(r"model.glsl:15:\d+: error: `u_bulge` has no", sdfc.error(field("bulging")))


def test_a_global_that_main_cannot_set_is_an_error_only_where_it_is_read(sdfc):
    sdfc.write(TAB, "model.glsl")
    assert re.search(r"model.glsl:25:\d+: error: `texture` cannot", sdfc.error(field("rough")))


@pytest.mark.parametrize("name", ["iTime", "u_time"])
@pytest.mark.parametrize("is_declared", [False, True])
def test_the_clocks_are_time(sdfc, name, is_declared):
    head = f"#version 300 es\nprecision highp float;\nuniform highp float {name};\n" * is_declared
    sdfc.write(f"{head}float sdf(vec3 p) {{ return p.x - {name}; }}", "model.glsl")
    assert sdfc.probe(field("sdf"), [[1, 0, 0]], "--time", 3) == pytest.approx([-2])


MISTAKES = {
    "return texture(iChannel0, p.xy).x;": "`texture` cannot be used in a formula",
    "return fwidth(p.x);": "`fwidth` cannot be used",
    "return gl_FragCoord.x;": "`gl_FragCoord` has no value",
    "if (p.x > 0.) discard;": "`discard` cannot",
    "return sdf(p * 2.);": "calls itself",
    "return lenght(p);": "unknown function `lenght`",
    "return q.x;": "unknown name `q`",
    "return p.w;": "vec3 has no `.w`",
    "return p;": "must be float, not vec3",
    "return dot(p, p.xy);": "no `dot` takes (vec3, vec2)",
    "return (p + p.xy).x;": "`+` does not take vec3 and vec2",
    "return 1. +* 2.;": "`*` is not expected",
    "float d = 1.\nreturn d;": "`;` is missing",
    "dvec3 q;": "unknown type `dvec3`",
    "while (true) {}": "never ends",
    "float a[99999999];": "length must be",
    "#error too old": "too old",
    "#if 1": "no `#endif`",
    "/* open": "comment never ends",
    '#include "gone.glsl"': 'cannot find "gone.glsl"',
}


@pytest.mark.parametrize("line", MISTAKES)
def test_a_mistake_is_shown_at_its_line(sdfc, line):
    sdfc.write(f"// First.\nfloat sdf(vec3 p) {{\n{line}\nreturn 1.;\n}}\n", "model.glsl")
    first = sdfc.error(field("sdf")).splitlines()[0]
    assert re.match(r"model.glsl:3:\d+: error: ", first) and MISTAKES[line] in first, first


def test_a_call_that_fits_nothing_lists_the_overloads(sdfc):
    sdfc.write(
        "float f(vec2 a) { return 1.; }\nfloat f(vec3 a, int n) { return 2.; }", "model.glsl"
    )
    message = sdfc.error(field("p => f(p, 0.5)"))
    assert "scene.sdf:2:" in message and "f(vec2 a)" in message and "f(vec3 a, int n)" in message


def test_a_loop_with_no_bound_runs_and_says_where_it_stops(sdfc):
    glsl = "float sdf(vec3 p) { float n = 0.; while (p.x > 1.) { p.x *= .5; n++; } return n; }"
    sdfc.write(glsl, "model.glsl")
    assert "stops after 1000 trips" in sdfc.check(field("sdf"))
    assert list(sdfc.probe(field("sdf"), [[0, 0, 0], [5, 0, 0], [1000, 0, 0]])) == [0, 3, 10]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("  ", "\u00a0 ").encode(),
        lambda text: text.replace("Each", "\u00c9ach").encode("latin-1"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_values(sdfc, save):
    sdfc.write(save(LANGUAGE.read_text()), "model.frag")
    values = sdfc.probe(field("case_preprocessor", "model.frag"), POINTS)
    assert values == pytest.approx(reference("case_preprocessor"), abs=1e-4)


def test_utf_16_is_named(sdfc):
    sdfc.write("float sdf(vec3 p) { return p.x; }".encode("utf-16"), "model.glsl")
    assert "save it as UTF-8" in sdfc.error(field("sdf"))


def test_includes_are_found_beside_their_includer(sdfc):
    sdfc.write('#pragma once\n#include "size.glsl"\nfloat r() { return SIZE; }', "lib/r.glsl")
    sdfc.write("#define SIZE 2.5", "lib/size.glsl")
    assert printed(sdfc, '#include "lib/r.glsl"\n#include "lib/r.glsl"', "r()") == ["2.5"]


@pytest.mark.parametrize(
    "glsl",
    [
        "#define A0 x\n" + "".join(f"#define A{i + 1} A{i} A{i}\n" for i in range(40)) + "A40",
        "const float x = " + "(" * 20000 + "1." + ")" * 20000 + ";",
        "const float x = 1." + " + 1." * 20000 + ";",
        '#include "model.glsl"',
    ],
    ids=["macros", "brackets", "sum", "includes"],
)
def test_input_past_a_limit_is_refused(sdfc, glsl):
    sdfc.write(glsl, "model.glsl")
    assert re.search(r"model.glsl:\d+:\d+: error: .*(more than|too deep)", sdfc.error(field("f")))
