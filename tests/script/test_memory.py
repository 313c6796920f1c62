"""A script's cost is in proportion to its job, and nothing that it still needs is collected."""

import random
import subprocess
import sys

import pytest
from PIL import Image

from support import IS_SANITIZED, PROGRAM

# A child's peak starts at its parent's size, so a small parent does the measuring.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""

# A script, what it prints, and the megabytes that it may take.
JOBS = {
    "grid": (
        """var a = [for (i in range(600)) [for (j in range(600)) 0]]
        fn above(grid, i, j) = i > 0 ? grid[i - 1][j] : j
        for (i in range(600), j in range(600)) { a[i][j] = above(a, i, j) + 1 }
        print(a[599][599])""",
        "1199",
        50,
    ),
    "string": (
        """var a = ""
        while (len(a) < 1e6) { a += "abcdefghié" }
        print(len([for (i in range(0, 1e6, 5)) if (a[999999 - i] == "é") i]))""",
        "100000",
        50,
    ),
    "loop": (
        """var total = 0
        for (i in range(1e6)) { total += cross([i, 1, 0], [0, 1, 0]).z + len(str(i % 2)) }
        print(total / 1e6)""",
        "500000.5",
        30,
    ),
    "params": (
        """param rate = 2
        param drift = [1, 0.5]
        var place = [0, 0]
        for (i in range(1e6)) { place += rate * drift + [rate, 0] }
        print(place / 1e6)""",
        "[4, 1]",
        70,
    ),
    "recursion": (
        "fn f(n) = n < 2 ? [n, 1] : f(n - 1) + f(n - 2)\nprint(f(27))",
        "[196418, 317811]",
        30,
    ),
    "polygon": (
        """let outline = [for (i in range(1e4)) [cos(i * tau / 1e4), sin(i * tau / 1e4)]]
        polygon(outline).extrude()
        print(len(outline))""",
        "10000",
        160,
    ),
    "picture": ('print(image("large.png", [0.5, 0.5]))', "[1, 0, 0]", 70),
}


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer holds on to freed memory")
@pytest.mark.parametrize("name", JOBS)
def test_memory_follows_the_job(sdfc, name):
    script, printed, megabytes = JOBS[name]
    if name == "picture":
        Image.new("RGB", (3000, 3000), "red").save(sdfc.folder / "large.png", compress_level=1)
    command = [sys.executable, "-c", MEASURE, PROGRAM, "--check", sdfc.write(script)]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stderr == printed + "\n"
    assert int(result.stdout) < megabytes


def test_values_outlive_many_collections(sdfc):
    script = """
        fn churn() = len([for (i in range(20000)) [i, str(i)]])
        param label = "a" + str(churn())
        let kept = [for (i in range(10)) { let v = [i, churn()]; record(f: () => v, s: str(v)) }]
        lamp([0, churn() / 1e4, 5])
        print(label, (kept[3].f)(), kept[9].s, [[1, 2] * 2, churn(), churn(), churn()])
        sphere()"""
    printed = sdfc.check(script)
    assert printed == "a20000 [3, 20000] [9, 20000] [[2, 4], 20000, 20000, 20000]\n"


@pytest.mark.parametrize("seed", range(3))
def test_changes_in_place_agree_with_copying(sdfc, seed):
    """Random assignments among three grids, against Python's immutable tuples."""
    choose = random.Random(seed)
    grids = dict.fromkeys("abc", (tuple(range(33)),) * 33)
    lines = [f"var {name} = [for (i in range(33)) range(33)]" for name in grids]
    lines += ["fn set(g, i, j, x) { g[i][j] = x; g }", "fn row(g, i) = g[i]"]

    def replaced(items, index, item):
        return items[:index] + (item,) + items[index + 1 :]

    for x in range(100, 400):
        a, b = choose.choices("abc", k=2)
        i, j = choose.choices(range(3), k=2)
        with_item = replaced(grids[a], i, replaced(grids[a][i], j, x))
        line, grids[a] = choose.choice(
            [(f"{a}[{i}][{j}] = {x}", with_item)] * 4
            + [
                (f"{a} = {b}", grids[b]),
                (
                    f"{a} = set({b}, {i}, {j}, {x})",
                    replaced(grids[b], i, replaced(grids[b][i], j, x)),
                ),
                (f"{a}[{i}] = {b}[{j}]", replaced(grids[a], i, grids[b][j])),
                (f"{a}[{i}] = {b}.row({j})", replaced(grids[a], i, grids[b][j])),
            ]
        )
        corners = [grids[n][i][j] for n in "abc" for i in range(3) for j in range(3)]
        shown = ", ".join(f"{n}[{i}][{j}]" for n in "abc" for i in range(3) for j in range(3))
        lines += [line, f"assert([{shown}] == {corners})"]
    assert sdfc.check("\n".join(lines)) == ""


@pytest.mark.parametrize(
    "loop",
    [
        "for (i in range(1e6)) { d += sin(p.x * i) }",
        "for (i in range(1e6)) { d += sin(p.x * i); if (d > 1e9) { break } }",
        "for (i in range(1000)) { for (j in range(1000)) { d += sin(p.x * i + j) } }",
    ],
)
def test_a_loop_that_no_picture_could_finish_is_refused(sdfc, loop):
    errors = sdfc.error(f"field(p => {{\n  var d = 0\n  {loop}\n  d\n}})")
    assert "scene.sdf:3:" in errors and "no picture would finish" in errors


@pytest.mark.parametrize(
    "loop",
    [
        "for (i in range(2e6)) { r += sin(time + i) }",
        "r = sum([for (i in range(5e6)) sin(time + i)])",
        "var i = 0; while (i < 5e6) { r += sin(time + i); i += 1 }",
    ],
)
def test_a_loop_that_takes_too_long_in_each_frame_is_refused(sdfc, loop):
    errors = sdfc.error(f"var r = 0\n{loop}\nsphere(r)")
    assert "scene.sdf:2:" in errors and "no picture would finish" in errors


def test_a_recursion_that_could_not_be_drawn_is_refused(sdfc):
    script = "fn f(p, n) = n == 0 ? length(p) : min(f(p + 1, n - 1), f(p * 2, n - 1))\n"
    assert "this recursion takes" in sdfc.error(script + "field(p => f(p, 30))")
    assert sdfc.probe(script + "field(p => f(p, 3), lipschitz: 8)", [[0, 0, 0]]) == [0]


def test_a_long_loop_follows_its_params(sdfc):
    script = "param k = 1\nvar r = 0\nfor (i in range(2e5)) { r += k * 1e-5 }\nsphere(r)"
    assert sdfc.probe(script, [[0, 0, 0]], "-D", "k=3") == pytest.approx(-6)
