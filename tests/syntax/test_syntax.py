"""The scanner, the newline rules, the grammar, and the wording and look of syntax errors."""

import random
import re

import pytest

DEEPEST = 1000
MOST_NAMES = 256
MOST_ERRORS = 20


def outline(sdfc, text):
    """The tree of `text`, which is parsed but not run."""
    script = "fn f(a, b, c, d, p, x) {\n" + text + "\nreturn 1\n}\nsphere(1)"
    return sdfc(sdfc.path_of(script), "--dump", "ast", "-q").stdout


def errors(sdfc, script):
    """Each error's line, column and message."""
    found = re.findall(r"^scene.sdf:(\d+):(\d+): error: (.*)$", sdfc.error(script), re.MULTILINE)
    return [(int(line), int(column), message) for line, column, message in found]


def test_dump_is_an_outline(sdfc):
    script = "let r = 1 + 2 * 3\nunion { sphere(radius: r).matte(#f80) }"
    assert (
        sdfc(sdfc.path_of(script), "--dump", "ast").stdout
        == """\
block
  let r
    fold
      number 1
      +
        fold
          number 2
          *
            number 3
  chain
    name union
    call
      block
        chain
          name sphere
          call
            argument radius
              name r
          method matte
            color #ff8800
"""
    )


def test_precedence_is_pythons_for_arithmetic(sdfc):
    rng = random.Random(1)
    checks = []
    for _ in range(300):
        text = str(rng.randint(1, 4))
        for _ in range(4):
            operator = rng.choice("+-*/" if text.count("^") == 2 else "+-*/^")
            text += f" {operator} {rng.choice(['', '-'])}{rng.randint(1, 3)}"
        text = rng.choice(["", "-"]) + text
        value = eval(text.replace("^", "**"))
        checks.append(f'assert(abs({text} - ({value!r})) <= 1e-5 * {abs(value) + 1!r}, "{text}")')
    sdfc.check("\n".join(checks) + "\nsphere(1)")


@pytest.mark.parametrize(
    "truth",
    [
        "true || false && false",
        "!(!true && false) && !false == true",
        "1 < 2 == 3 < 4",
        "(false ? 1 : true ? 2 : 3) == 2",
        "(x => y => x - y)(3)(1) == 2",
        "1. == 1 && .5 == 0.5 && 2e-3 == 0.002 && 1.E+2 == 100 && 007 == 7",
        "180deg == pi && 90.deg == pi / 2 && .5e1deg == 5deg",
        "#F80 == #ff8800",
        "2*/* a comment */3 == 6",
        "[for (i in range(3)) if (i == 1) 7 else i] == [0, 7, 2]",
        "[1, if (false) 2, for (a in [3], b in [4, 5],) a * b,] == [1, 12, 15]",
    ],
)
def test_expression(sdfc, truth):
    sdfc.check(f'assert({truth}, "false")\nsphere(1)')


def test_numbers_round_as_strtod_does(sdfc):
    rng = random.Random(2)
    numbers = [
        f"{rng.uniform(0, 10 ** rng.randint(0, 8)):.{rng.randint(0, 12)}f}" for _ in range(500)
    ]
    checks = [f'assert({text} == {float(text):.20e}, "{text}")' for text in numbers]
    sdfc.check("\n".join(checks) + "\nsphere(1)")


@pytest.mark.parametrize(
    "broken, plain",
    [
        ("a +\n\n b", "a + b"),
        ("a\n + b\n * c", "a + b * c"),
        ("a\n - b", "a; -b"),
        ("a\n (b)\n [c]", "a; b; [c]"),
        ("a\n // one\n /* two\n\n */\n .f()", "a.f()"),
        ("a /* one\n */ b", "a; b"),
        ("a /* one */ + b", "a + b"),
        ("a\n ? b\n : c", "a ? b : c"),
        ("a ?\n b :\n c", "a ? b : c"),
        ("x =\n a", "x = a"),
        ("x *=\n a", "x *= a"),
        ("x = p =>\n a", "x = p => a"),
        ("f(a\n\n, [b\n\n - c],\n)", "f(a, [b - c])"),
        ("f(p => {\n a\n - b\n})", "f(p => { a; -b })"),
        ("f(a)\n{\n b\n}", "f(a) { b }"),
        ("if (a)\n{ b }\nelse\n{ c }", "if (a) { b } else { c }"),
        ("if (a) { b }\nelse if (c) { d } x", "if (a) { b } else if (c) { d }; x"),
        ("if (a) { b } else\nif (c) { d }", "if (a) { b } else if (c) { d }"),
        ("f { a }\n .f { b }", "f() { a }.f() { b }"),
        (";a;;\n;b", "a; b"),
    ],
)
def test_newlines(sdfc, broken, plain):
    expected = outline(sdfc, plain)
    for ending in ["\n", "\r\n", "\r"]:
        assert outline(sdfc, broken.replace("\n", ending)) == expected


SAVED = "// café\nlet r = 1\n\nsphere(r) /* é */\n  .translate(x: 0.5)\n"


@pytest.mark.parametrize(
    "content",
    [
        SAVED.encode("utf-8-sig"),
        SAVED.replace(" ", "\t").encode(),
        SAVED.replace(" ", "\u00a0").encode(),
        SAVED.replace(" ", "\u202f\u200b").encode(),
        SAVED.rstrip().encode(),
        SAVED.encode("latin-1"),
        SAVED.replace("é", "\0\x1b").encode(),
    ],
    ids=["mark", "tabs", "no-break", "narrow", "no last newline", "latin-1", "controls"],
)
def test_scripts_as_people_save_them(sdfc, content):
    assert sdfc.probe(content, [(3, 0, 0)]) == pytest.approx([1.5])


@pytest.mark.parametrize(
    "script, column, words",
    [
        ("# a ball", 1, "`//`"),
        ("#add a ball", 6, "`//`"),
        ("#define R 1", 1, "let name"),
        ("#ff88", 1, "3 or 6"),
        ("float r = 1.0;", 7, "let r ="),
        ("float map(vec3 p) { return 1.; }", 7, "fn map("),
        ("def f(x): x", 5, "fn f("),
        ("fn f(vec3 p) = p", 11, "write `p`"),
        ("fn f(a: 1) = a", 9, "name = value"),
        ("sphere(1.0f)", 8, "not 1.0f"),
        ("sphere(+1)", 8, "without it"),
        ("box({1, 2, 3})", 5, "[1, 2, 3]"),
        ("```sdf", 1, "Markdown"),
        ("sphere(2pi)", 8, "2 * x"),
        ("sphere(2 ** 3)", 10, "`^`"),
        ("sphere(radius = 2)", 15, "`radius: value`"),
        ("let r = 1,5", 10, "1.5, not 1,5"),
        ("sphere(radius: 1,5)", 18, "1.5, not 1,5"),
        ("cylinder(1,05)", 10, "1.05"),
        ("import “a.sdf”", 8, "curly quote"),
        ("import 'a.sdf'", 8, "double quotes"),
        ('import "a\\b.sdf"', 8, "escapes"),
        ("let é = −1", 5, "U+00E9"),
        ("let a = −1", 9, "Unicode minus"),
        ("let a = 45°", 9, "45deg"),
        ("let a = 45 deg", 12, "45deg"),
        ("let a = 1e999", 9, "too large"),
        ("let a = (1, 2, 3)", 18, "square brackets"),
        ("let a = 1 < 2 < 3", 15, "do not chain"),
        ("let a = true and false", 14, "`&&`"),
        ("let a = [i for i in xs]", 12, "loop comes first"),
        ("let a = if (true) { 1 }", 9, "? a : b"),
        ("let in = 1", 5, "reserved word"),
        ("let a", 6, "expected `=`"),
        ("for (int i = 0; i < 3; i++) { }", 10, "range(10)"),
        ("for (i in 0..3) { }", 11, "range(from, to)"),
        ("if (a = 1) { }", 7, "`==`"),
        ("if a { }", 4, "parentheses"),
        ("if (a) b", 8, "expected `{`"),
        ("i--\nsphere(1)", 2, "`-= 1`"),
        ("f(x) = x", 1, "`fn`"),
        ("f(a: 1, a: 2)", 9, "twice"),
        ("f(a: 1, 2)", 9, "cannot follow a named"),
        ("f(1 2)", 5, "expected `,` or `)`, found `2`"),
        ("f(1))", 5, "closes nothing"),
        ("fn f(a, a) = a", 9, "two parameters"),
        ("fn f(a..., b...) = a", 12, "`...`"),
        ("fn f() { param a = 1 }", 10, "top level"),
        ("let f = (a, 1) => a", 13, "names of parameters"),
        ("[1] { }", 5, "only follow a call"),
        ("#version 300 es", 1, "no preprocessor"),
        ("#endif", 1, "no preprocessor"),
        ("precision highp float;", 11, "no precision"),
        ("fn f(x) = { x + 1 }", 11, "leave out the `=`"),
        ("let r = {a: 1}", 9, "record(a: 1)"),
        ("sphere(1)glass()", 10, "`.glass(...)`"),
        ("sphere(1) glass()", 11, "`.glass(...)`"),
        ("print(1 in [1, 2])", 9, "any(["),
        ("fn f(x) => x", 9, "fn f(x) = 2 * x"),
        ("sphere(50%)", 11, "as 0.5"),
        ("print([1, 2][0:1])", 15, "subrange"),
        ("sphere(5mm)", 8, "no unit"),
        ("sphere(5 cm)", 10, "no unit"),
        ("sphere().matte(1a2b3c)", 16, "starts with `#`"),
        ("sphere(0.8 sin(1))", 12, "0.8 * sin"),
        ("let y = 2 pi", 11, "2 * pi"),
        ("print(pi & 1)", 10, "`a % 2`"),
        ('import "a.sdf" with hw', 16, "expected `as`"),
        ("struct Hit { float d; };", 8, "in a list"),
        ("switch (a) { case 1: b }", 19, "else if"),
        ("do { a } while (b)", 10, "while (condition)"),
        ('import "a.sdf" as', 18, 'import "file.sdf"'),
        ("from a import b", 6, 'import "file.sdf"'),
        ("uniform float r;", 9, "param name"),
        ("fn f(in vec3 p) = p", 6, "no qualifier"),
        ("fn f(inout p) = p", 12, "no qualifier"),
        ("fn f(p): number = 1", 8, "no result type"),
        ("fn f(p) { return }", 17, "needs a value"),
        ("let f = (a, b = 1) => a", 15, "parameters of a `fn`"),
        ("let r: number = 1", 6, "let name = value"),
        ("let [a, b] = v", 5, "v[0]"),
        ("let a = 1, b = 2", 10, "let a = 1; let b = 2"),
        ("let a = 1_000", 9, "no separators"),
        ("let a = x²", 10, "x^2"),
        ("let a = 1 ≤ 2", 11, "`<=`"),
        ("let a = 1 << 2", 11, "bits"),
        ("let a = 1 + \\\n  2", 13, "after an operator"),
        ("let a = v[1:2]", 12, "slice"),
        ("\x1b[32msphere(1)", 1, "colour code"),
        ("box(<1, 2, 3>)", 5, "[1, 2, 3]"),
        ("union { a, b }", 10, "not by commas"),
        ("union(a; b)", 8, "by commas"),
        ("if (a) { b }; else { c }", 15, "does not follow"),
        ("if (a) { b } else c", 19, "in braces"),
        ("for (i in a) { b }.scale(2)", 19, "union { ... }"),
        ("translate([1, 2, 3]) box(1)", 22, "go in braces"),
        ("sphere(1) box(1)", 11, "new line or `;`"),
        ('print("a', 7, "never closed"),
        ("sphere(1 /* a\n\n", 10, "comment is never closed"),
        ("sphere(1\nbox(2)\n", 7, "`(` is never closed"),
        ("box([1, 2)\n", 5, "`[` is never closed"),
        ("union { sphere(1 }", 15, "`(` is never closed"),
        ("union {\n  sphere(1)\n", 7, "`{` is never closed"),
        (b'print("caf\xe9")', 7, "not UTF-8"),
        (b"let caf\xe9 = 1", 8, "not UTF-8"),
        ("sphere(1)".encode("utf-16"), 1, "UTF-16"),
        ("// a\nsphere(1)".encode("utf-16-be"), 1, "UTF-16"),
        ('<?xml version="1.0"?>\n<sdf version="1.6">', 1, "Gazebo"),
        ('(DELAYFILE\n  (SDFVERSION "3.0")\n)', 1, "chip-timing"),
        ("benzene\r\n\r\n\r\n  6  6  0  0999 V2000\r\n", 1, "chemistry"),
    ],
)
def test_one_mistake_draws_one_error_that_teaches(sdfc, script, column, words):
    [(line, found_column, message)] = errors(sdfc, script)
    assert (line, found_column) == (1, column)
    assert words in message


def test_a_script_is_not_taken_for_another_format(sdfc):
    sdfc.check("sphere(1)\n\n\n// V2000\n")


def test_a_blank_line_ends_a_chain(sdfc):
    [(line, _, message)] = errors(sdfc, "sphere(1)\n\n  .translate(x: 1)")
    assert line == 3 and "blank line" in message


def test_the_indentation_tells_which_brace_is_open(sdfc):
    assert errors(sdfc, "union {\n  for (i in [1]) {\n    sphere(i)\n}\n")[0][:2] == (2, 18)


def test_several_errors_from_one_run(sdfc):
    script = """\
sphere(1
box(1 2) {
  fine()
}
field(p => {
  let d = 1.0f
  d d
}).matte(,)
polygon([
[0, 0] [1, 1] 2,
[2, 2],
])
let
"""
    assert [line for line, _, _ in errors(sdfc, script)] == [1, 2, 6, 7, 8, 10, 13]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_excerpt_is_underlined_by_character(sdfc, ending):
    text = sdfc.error(f"\ufeff// one{ending}\t/* é */ sphere(1.0f){ending}")
    assert text.startswith("scene.sdf:2:17: error: ")
    assert text.splitlines()[1:3] == [
        "    2 |     /* é */ sphere(1.0f)",
        "      |                    ^~~~",
    ]


def test_a_long_line_is_cut_around_the_error(sdfc):
    _, line, mark = sdfc.error("let a = [" + "1, " * 9999 + "@" + ", 1" * 9999 + "]").splitlines()
    assert len(line) < 200 and line[mark.index("^")] == "@"


def test_a_long_name_is_cut_in_its_message(sdfc):
    [(_, _, message)] = errors(sdfc, "a" * 1_000_000)
    assert len(message) < 10_000 and message.endswith("...")


def test_no_control_character_reaches_the_terminal(sdfc):
    path = sdfc.write("/* \x1b[2J \x07 \x9b \u202e */ \x1b", name="\x1b[1m.sdf")
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", sdfc.error(path))


def test_limit_on_nesting(sdfc):
    def nested(depth):
        return "let r = " + "(" * depth + "1" + ")" * depth + "\nsphere(r)"

    sdfc.check(nested(DEEPEST))
    for script in [nested(DEEPEST + 1), "let r = " + "[" * 1_000_000]:
        assert errors(sdfc, script) == [(1, 9 + DEEPEST, "brackets are nested more than 1000 deep")]


@pytest.mark.parametrize("prefix", ["- ", "1 ^ ", "false ? 2 : "])
def test_limit_on_nested_operators(sdfc, prefix):
    sdfc.check(f"sphere({prefix * 1900}1)")
    [(_, _, message)] = errors(sdfc, f"sphere({prefix * 100_000}1)")
    assert "nested too deeply" in message


def test_what_runs_from_left_to_right_is_not_nesting(sdfc):
    branches = " else ".join(["if (false) { box(1) }"] * 20_000)
    script = f"{branches}\nsphere((0{' + 1' * 200_000}){'.abs()' * 20_000} / 100000)"
    assert sdfc.probe(script, [(0, 0, 0)]) == pytest.approx([-2])


def test_limit_on_names_in_one_list(sdfc):
    def parameters(count):
        return ", ".join(f"a{i} = 1" for i in range(count))

    def arguments(count):
        return parameters(count).replace(" =", ":")

    def clauses(count):
        return parameters(count).replace("= 1", "in [1]")

    sdfc.check(f"fn f({parameters(MOST_NAMES)}) = sphere(1)\nf({arguments(MOST_NAMES)})")
    sdfc.check(f"for ({clauses(MOST_NAMES)}) {{ sphere(1) }}")
    assert "at most 256" in sdfc.error(f"fn f({parameters(MOST_NAMES + 1)}) = 1")
    assert "at most 256" in sdfc.error(f"f({arguments(MOST_NAMES + 1)})")
    assert "at most 256" in sdfc.error(f"for ({clauses(MOST_NAMES + 1)}) {{ }}")


def test_limit_on_errors(sdfc):
    assert "too many" not in sdfc.error("@\n" * MOST_ERRORS)
    found = errors(sdfc, "@\n" * 100_000)
    assert len(found) == MOST_ERRORS + 1 and "too many errors" in found[-1][2]


def test_limit_on_the_size_of_a_tree(sdfc):
    assert "more than 2048 MB to be parsed" in sdfc.error("1+" * 20_000_000)
