"""Seeded random scripts, each written twice: in the language, and in Python as its reference.

They are heavy in what the evaluator has to turn into formulas: branches, loops, early exits and
calls, all under conditions on the point. Values are kept small and the maths gentle, so that single
precision stays close to double.
"""

import math
import random
from typing import NamedTuple

import numpy as np

TIME = 0.7
PARAM = 0.45


class Both(NamedTuple):
    sdf: str
    python: str


def both(sdf, python, *parts):
    """Fills each language's template with its own side of the parts."""
    return Both(sdf.format(*(p.sdf for p in parts)), python.format(*(p.python for p in parts)))


def same(text, *parts):
    return both(text, text, *parts)


NUMBER_FORMS = [
    ("({} + {})", "({} + {})", "nn"),
    ("({} - {})", "({} - {})", "nn"),
    ("({} * sin({}))", "({} * sin({}))", "nn"),
    ("({} / (1 + {} ^ 2))", "({} / (1 + {} ** 2))", "nn"),
    ("min({}, {})", "min({}, {})", "nn"),
    ("max({}, {})", "max({}, {})", "nn"),
    ("(-abs({}))", "(-abs({}))", "n"),
    ("cos({})", "cos({})", "n"),
    ("atan({})", "atan({})", "n"),
    ("tanh({})", "tanh({})", "n"),
    ("exp(-abs({}))", "exp(-abs({}))", "n"),
    ("sqrt(1 + abs({}))", "sqrt(1 + abs({}))", "n"),
    ("log(1 + abs({}))", "log(1 + abs({}))", "n"),
    ("floor({} + 0.123)", "floor({} + 0.123)", "n"),
    ("(({} + 0.123) % 2)", "mod({} + 0.123, 2)", "n"),
    ("smoothstep(-2, 2, {})", "smoothstep(-2, 2, {})", "n"),
    ("mix({}, {}, 0.3)", "({} * 0.7 + {} * 0.3)", "nn"),
    ("length({})", "np.linalg.norm({})", "v"),
    ("dot({}, sin({}))", "np.dot({}, np.sin({}))", "vv"),
    ("{}.y", "{}[1]", "v"),
    ("({0} ? {1} : {2})", "({1} if {0} else {2})", "bnn"),
    ("{}[floor(1.5 + sin({}))]", "{}[floor(1.5 + sin({}))]", "vn"),
]
VECTOR_FORMS = [
    ("[{}, {}, {}]", "np.array([{}, {}, {}], float)", "nnn"),
    ("({} + {})", "({} + {})", "vv"),
    ("({} * cos({}))", "({} * cos({}))", "vn"),
    ("abs({})", "abs({})", "v"),
    ("max({}, {})", "np.maximum({}, {})", "vn"),
    ("{}.zxy", "{}[[2, 0, 1]]", "v"),
    ("cross({}, [0.6, 0, 0.8])", "np.cross({}, [0.6, 0, 0.8])", "v"),
    ("({0} ? {1} : {2})", "({1} if {0} else {2})", "bvv"),
]
COMPARISONS = [
    ("({} < {} + 0.017)", "less({}, {} + 0.017)", "nn"),
    ("({} >= {} + 0.017)", "(not less({}, {} + 0.017))", "nn"),
]
BOOLEAN_FORMS = COMPARISONS * 2 + [
    ("({} && {})", "({} and {})", "bb"),
    ("({} || {})", "({} or {})", "bb"),
    ("({} != {})", "({} != {})", "bb"),
    ("(!{})", "(not {})", "b"),
]


class Writer:
    """Writes functions f0, f1, … of a vector and a number, each free to call the earlier ones."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.function_count = self.name_count = self.loop_depth = 0
        self.numbers = []

    def leaf(self, kind):
        if kind == "v":
            return same(self.random.choice(["p", "v"]))
        constants = [f"{self.random.uniform(0, 2):.2f}", "time", "k"]
        if self.random.random() < 0.3:
            return both("p.{}", "p[{}]", Both(*self.random.choice(list(zip("xyz", "012")))))
        return same(self.random.choice(self.numbers * 2 + constants))

    def value(self, kind, depth=2):
        if depth <= 0 and kind != "b":
            return self.leaf(kind)
        if kind == "n" and self.function_count and not self.loop_depth and self.chance(0.15):
            name = f"f{self.random.randrange(self.function_count)}"
            return same(name + "({}, {})", self.value("v", depth - 1), self.value("n", depth - 1))
        forms = {"n": NUMBER_FORMS, "v": VECTOR_FORMS, "b": BOOLEAN_FORMS}[kind]
        sdf, python, kinds = self.random.choice(forms if depth > 0 else COMPARISONS)
        return both(sdf, python, *(self.value(k, depth - self.random.randint(1, 2)) for k in kinds))

    def chance(self, share):
        return self.random.random() < share

    def write(self, indent, sdf, python, *parts):
        self.lines.append(both("  " * indent + sdf, "  " * indent + python, *parts))

    def new_name(self):
        self.name_count += 1
        return f"n{self.name_count}"

    def assignment(self, indent):
        kind, sdf, python = self.random.choice(
            [
                ("n", "a = 3 * sin({} / 3)", "a = 3 * sin({} / 3)"),
                ("n", "b += 0.2 * cos({})", "b += 0.2 * cos({})"),
                ("v", "v = clamp(0.8 * {}, -3, 3)", "v = np.clip(0.8 * {}, -3, 3)"),
                ("n", "v.xz *= cos({})", "c = cos({}); v = v * [c, 1, c]"),
                ("n", "v[1] = sin({})", "v = np.array([v[0], sin({}), v[2]])"),
            ]
        )
        self.write(indent, sdf, python, self.value(kind))

    def branches(self, indent):
        self.write(indent, "if ({}) {{", "if {}:", self.value("b", 1))
        self.block(indent + 1, may_leave=True)
        if self.chance(0.3):
            self.write(indent, "}} else if ({}) {{", "elif {}:", self.value("b", 1))
            self.block(indent + 1, may_leave=True)
        if self.chance(0.4):
            self.write(indent, "}} else {{", "else:")
            self.block(indent + 1, may_leave=True)
        self.write(indent, "}}", "")

    def loop(self, indent):
        name = self.new_name()
        items = self.random.choice(["range(3)", "range(1, 9, 2)", "[2, -1]", "range(-9, 9)"])
        self.write(indent, f"for ({name} in {items}) {{{{", f"for {name} in {items}:")
        self.numbers.append(name)
        self.loop_depth += 1
        self.block(indent + 1)
        self.loop_depth -= 1
        self.numbers.pop()
        self.write(indent, "}}", "")

    def block(self, indent, may_leave=False):
        for _ in range(self.random.randint(1, 3) if indent > 1 else 4):
            if indent < 4 and self.chance(0.35):
                self.branches(indent)
            elif indent < 3 and self.chance(0.4):
                self.loop(indent)
            else:
                self.assignment(indent)
        if may_leave and self.chance(0.5):
            way = self.random.choice(["return {}"] + ["break", "continue"] * self.loop_depth)
            self.write(indent, way, way, self.value("n", 1))

    def function(self):
        self.numbers = ["a", "b"]
        name = f"f{self.function_count}"
        self.write(0, f"fn {name}(p, a) {{{{", f"def {name}(p, a):")
        self.write(1, "var b = 0; var v = p", "b = 0; v = p")
        self.block(1)
        self.write(1, "a + b + v.x - v.y + v.z", "return a + b + v[0] - v[1] + v[2]")
        self.write(0, "}}", "")
        self.function_count += 1


class Reference:
    """Runs the Python side, and keeps how near it came to a jump."""

    def __init__(self, python):
        self.margin = math.inf
        self.names = {**vars(math), "np": np, "time": TIME, "k": PARAM}
        for name in ("less", "floor", "mod", "smoothstep"):
            self.names[name] = getattr(self, name)
        exec(python, self.names)

    def less(self, a, b):
        self.margin = min(self.margin, abs(a - b))
        return a < b

    def floor(self, x):
        self.margin = min(self.margin, abs(x - round(x)))
        return math.floor(x)

    def mod(self, x, y):
        return x - y * self.floor(x / y)

    def smoothstep(self, low, high, x):
        t = min(max((x - low) / (high - low), 0), 1)
        return t * t * (3 - 2 * t)

    def is_steady(self, point):
        """Whether rounding cannot change the value here by much."""
        self.margin = math.inf
        return abs(self(point + 1e-6) - self(point)) < 1e-4 and self.margin > 1e-3

    def __call__(self, point):
        return self.names["f2"](point, 1)


def random_script(seed):
    """Text that declares `f2(p, a)`, and the reference for `f2(p, 1)`."""
    writer = Writer(seed)
    for _ in range(3):
        writer.function()
    sdf, python = ("\n".join(side) + "\n" for side in zip(*writer.lines))
    return f"param k = {PARAM}\n" + sdf, Reference(python)
