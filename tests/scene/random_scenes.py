"""Seeded random scenes, from a grammar that mixes the library's shapes with raw formulas.

In a rule, `@name` is drawn from another list, `<a b>` is a number in that range which may follow
time or a param, `<a b c>` is three such numbers, and `{a b}` is a fixed whole number. `u` is the
unit of length, and a formula's `q` is its point in that unit.
"""

import random
import re
from dataclasses import dataclass

SOLIDS = """
    sphere(<.5 1.2> * u)
    box(<.4 2 3> * u)
    box(<.8 2 3> * u, round: <.02 .25> * u)
    cylinder(<.3 1> * u, <.5 2> * u, axis: <.1 1 3>)
    torus(<.6 1.1> * u, <.08 .4> * u)
    cone(<.5 1> * u, <.8 2> * u, top: <0 .4> * u)
    capsule(<-1 0 3> * u, <0 1 3> * u, <.1 .5> * u)
    round_cone(<-1 -.3 3> * u, <.3 1 3> * u, <.2 .6> * u)
    ellipsoid(<.2 1.4 3> * u)
    superellipsoid(<.5 1.2 3> * u, <2 8>)
    prism({3 8}, <.5 1> * u, <.5 2> * u)
    wedge(<.8 2 3> * u)
    pyramid(<1 2> * u, <.8 2> * u, sides: {3 6})
    box_frame(<1.2 2 3> * u, <.08 .3> * u)
    capped_torus(<.7 1.1> * u, <.1 .3> * u, <1 5>)
    link(<.4 .6> * u, <.1 .25> * u)
    dome(<.8 1.3> * u)
    bowl(<.8 1.3> * u)
    lens(<.8 1.3> * u)
    helix(<.6 1> * u, <.4 .7> * u, {2 4})
    thread(<.5 1> * u, <1.5 2.4> * u, starts: {1 3})
    tetrahedron(<.9 1.5> * u)
    octahedron(<.9 1.4> * u, round: <0 .1> * u)
    dodecahedron(<.8 1.3> * u)
    icosahedron(<.8 1.3> * u)
    menger(<1.4 2> * u, {1 3})
    sierpinski(<1 1.6> * u, {1 3})
    tube([<-1 -.4 3> * u, <-.3 .3 3> * u, <.4 1 3> * u], <.1 .3> * u)
    sweep(rect(<.2 .4> * u), [[-u, 0, 0], [0, <-.4 .4> * u, 0], [u, 0, <-.4 .4> * u]], twist: <0 2>)
    intersection(gyroid(<.6 1.4> * u, <.03 .15> * u), sphere(1.3 * u))
    intersection(schwarz_p(<.6 1.4> * u), box(2 * u))
    intersection(schwarz_d(<.8 1.4> * u, p => (0.1 + <0 .05> * p.y / u) * u), box(2 * u))
    intersection(lattice(<.4 .9> * u), sphere(1.3 * u))
    heightfield(p => u * <.2 .6> * noise(p / u * <1 3>), {2 40} * u, depth: u)
    heightfield(p => u * (smoothstep(0.6, 0.3, length(p / u - <-.5 .5>)) - 0.2), {2 90} * u, depth: u)
    @flat.extrude(<.1 1.2> * u)
    @flat.extrude(<.5 1.2> * u, round: <0 .1> * u)
    @flat.revolve(<0 .8> * u)
    @flat.extrude_twisted(<.5 1.5> * u, <-3 3>)
    @flat.extrude_tapered(<.5 1.5> * u, <0 .8>)
    hull(box({3 9} * u / 10), sphere({2 5} * u / 10).translate([{-9 9}, {-9 9}, 5] * u / 10))
    loft(@flat, @flat, <.6 1.6> * u)
"""

FIELDS = """
    field(p => { let q = p / u; (@formula) * u })
    field(p => { let q = p / u; (@formula) * u })
    field(p => { let q = p / u; (@formula) * u * 10^{-3 3} })
    field(p => { let q = p / u; (@formula) * u }, bounds: [<-1.4 -.7 3> * u, <.7 1.4 3> * u])
    field(p => { let q = p / u; (@sheet) * u }, bounds: [<-1.4 -.7 3> * u, <.7 1.4 3> * u])
    intersection(field(p => { let q = p / u; (@sheet) * u }), sphere(<1 1.5> * u))
    field(p => { let q = p / u; (q.y + <.2 1> + <.1 .4> * @bump) * u })
    field(p => { let q = p / u; (length(q) - 1 + <.1 .5> * @mixture) * u })
    field(p => { let q = p / u; (@mixture + <-.5 .5>) * u }, bounds: [vec3(-u), vec3(u)])
    field(p => length(max(abs(p) - <.3 1 3> * u, 0)))
    field(p => max(length(p) - <.5 1.2> * u, 0)^2 / u)
"""

FORMULAS = """
    length(q) - <.7 1.2> + <.05 .4> * @bump
    length(q) - <.7 1.2> + <.05 .3> * @bump * @bump
    max(abs(q) - <.5 1 3>) + <.05 .3> * @bump
    dot(q * q, <.6 5 3>) - 1
    dot((2 * q)^4, [1, 1, 1]) - 20 * dot(q, q) + <9 12>
    (q.x^2 + <1 3> * q.z^2 + q.y^2 - 1)^3 - (q.x^2 + 0.1125 * q.z^2) * q.y^3
    (dot(q, q) + <.4 .6>)^2 - 3 * dot(q.xz, q.xz)
    dot(q^6, <.5 2 3>) + <-3 3> * q.x * q.y * q.z - <.3 1>
    1 - <.1 .4> / dot(q - 0.5, q - 0.5) - <.03 .3> / length(q + <.1 .7 3>)^2
    <.3 .6> - exp(-<1 4> * dot(q - 0.4, q - 0.4)) - exp(-<2 9> * dot(q + 0.5, q + 0.5))
    -log(exp(-{5 60} * (length(q) - 0.8)) + exp(-{5 60} * (length(q - <.2 .7 3>) - 0.5))) / 20
    length(floor(q * {2 5}) + <.4 .6>) - <2.5 3.5>
    length(q) * (1 - <.6 1> / max(abs(q)))
    sum(abs(q)^<.6 3>) - <.8 1.3>
    log(dot(q, q) + <0 .3>) + <.1 .5> * @bump
    length([length(q.xz) - 0.9, q.y - <.1 .3> * atan(q.z, q.x)]) - <.2 .4>
    length(q) - 0.8 - <.3 .8> / (1 + ({20 300} * dot(q.xz - 0.2, q.xz - 0.2))^2)
    q.x < <-.4 .4> ? (@formula) : (@formula)
    min(@formula, <.1 9> * (@formula))
    max(@formula, -<.1 9> * (length(q - <-.7 .7 3>) - 0.7))
    smooth_min(@formula, length(q - <-.9 .9 3>) - 0.5, <.05 .5>)
    mix(@formula, @formula, <0 1>)
    abs(@formula) - <.02 .1>
    tanh(<1 9> * (@formula))
"""

SHEETS = """
    abs(q.y - <.1 .4> * tan(<1 3> * q.x)) - <.03 .1>
    abs(q.y + 0.5 - <.05 .4> / length(q.xz)) - <.03 .1>
    q.y - <.05 .3> / (q.x - <-.5 .5>)
    q.y + 0.05 - <.2 .7> * @bump
    abs(q.y - <.2 .5> * @bump) - <.02 .1>
    abs(dot(sin(<2 6> * q), cos(4 * q.yzx))) - <.1 .3>
    length(q.xz) / (<.6 1.2> - q.y) - <.4 1>
    q.x * q.y * q.z - <.02 .2>
    @bump + <-.3 .3>
    length(mod(q, <.5 .9>) - 0.3) - <.15 .4>
"""

BUMPS = """
    noise(q * <1 5>)
    noise(q.xz * <1 5>)
    value_noise(q * <1 4>)
    fbm(q * <1 2>, octaves: {2 4})
    cellular(q * <1 3>)
    sin(<2 12> * q.x) * sin(<2 12> * q.y + time)
    cos(dot(q, <-9 9 3>))
    sin(<1 5> * dot(q, q))
    abs(sin(<2 8> * q.z))^<.3 3>
    fract(<1 3> * q.y)
    hash(floor(q * <1 4>))
    sin(dot(floor(q.xz * <2 4>), [5, 7]))
    round(<1 3> * sin(3 * q.x)) / 3
    cos({2 7} * atan(q.z, q.x))
    atan(q.y, q.x) / 3
    acos(q.y / length(q)) / 2
    asin(sin(<2 6> * q.x))
    (q.x * q.z > <-.2 .2> ? 1 : -0.5)
    sign(q.y - <-.5 .5>)
    step(<.2 .8>, abs(q.x))
    smoothstep(<0 .1>, 0.15, q.z)
    clamp(tan(<1 3> * q.x), -1, 1)
    clamp(<.1 .3> / q.y, -1, 1)
    exp(-{5 100} * dot(q.xy, q.xy))
    sqrt(abs(q.x * q.y))
    stripes(<1 3> * q.x)
"""

# Any operation on the results of any others.
OPERATIONS = """
    (@_ + @_)
    (@_ * @_)
    (@_ / (@_ + <-.5 2>))
    min(@_, @_)
    smooth_min(@_, @_, <.1 .5> + abs(@_))
    atan(@_ + <-.5 .5>, @_ + <-.5 .5>)
    mix(@_, @_, @_)
    (@_ < @_ + <-.5 .5> ? @_ : <-1 1>)
    length([@_, @_])
    mod(@_ + <0 1>, <.3 1>)
    floor(<1 3> * @_ + <.1 .9>)
    sin(<1 5> * @_)
    tan(@_)
    asin(@_)
    sqrt(@_ + <0 1>)
    log(abs(@_) + <0 .3>)
    exp(<-4 4> * @_)
    (abs(@_) + <0 .3>)^(@_)
    (@_)^{2 5}
    smoothstep(<-1 0>, <.1 1>, @_)
    noise([@_, @_, q.z])
"""

FLATS = """
    circle(<.4 1> * u)
    rect([<.6 2>, <.6 2>] * u, round: <0 .2> * u)
    star(<.7 1.2> * u, <.3 .7>, {3 8})
    polygon([[-1, -1], [1, <-1 0>], [<.3 1>, 1], [0, <-.2 .3>], [-1, <.3 1>]] * u)
    ellipse([<.3 1.2>, <.3 1.2>] * u)
    ngon({3 8}, <.5 1> * u)
    triangle(<1 2> * u)
    trapezoid(<1 2> * u, <.6 1.5> * u)
    rhombus([<1 2>, <1 2>] * u)
    parallelogram([1.5, 1] * u, <-.6 .6> * u)
    plus(<1 2> * u)
    arrow(<1.4 2> * u)
    ring(<.6 1> * u, <.1 .4> * u)
    arc(<.6 1> * u, <1 5>, <.1 .4> * u)
    pie(<.7 1.2> * u, <1 5>)
    heart(<1 2> * u)
    moon(<.7 1.2> * u)
    vesica(<.5 1> * u, <1.5 2> * u)
    egg(<.4 .7> * u)
    drop(<.4 .7> * u)
    gear({8 16}, <.7 1> * u)
    bezier([[-1, 0], [0, <-2 2>], [1, <-1 1>]] * u, <.1 .4> * u)
    spline([[-1, 0], [-0.3, <-1 1>], [0.3, <-1 1>], [1, 0]] * u, <.1 .3> * u)
    text("R8", <1 1.5> * u)
    intersection(honeycomb(<.4 .8> * u), circle(1.1 * u))
    field2(p => { let q = vec3(p / u, 0.3); (@formula) * u })
    field2(p => length(p) - u * (<.7 1> + <.05 .2> * atan(p.y, p.x)))
    difference(@flat, @flat.scale(<.3 .6>))
    union(@flat, @flat.translate([<-.6 .6>, <-.6 .6>] * u), blend: <0 .3> * u)
    @flat.shell(<.05 .2> * u)
    @flat.rotate(<-3 3>).scale([<.5 1.2>, <.5 1.2>])
    @shape.slice(<-.2 .2> * u)
"""

OPERATORS = """
    union(@shape, @moved)
    union(@shape, @moved, blend: <.05 .6> * u)
    intersection(@shape, @moved)
    intersection(@shape, @moved, blend: <.02 .2> * u)
    difference(@shape, @moved)
    difference(@shape, @moved, blend: <.02 .2> * u)
    chamfer_@kind(@shape, @moved, size: <.05 .3> * u)
    round_@kind(@shape, @moved, radius: <.05 .3> * u)
    stairs_@kind(@shape, @moved, size: <.1 .4> * u)
    groove_@kind(@shape, @moved, radius: <.05 .2> * u)
    morph(@shape, @shape, <.1 .9>)
    morph(@shape, @shape, p => 0.5 + <.3 2> * p.y / u)
    @shape.engrave(@moved, <.05 .2> * u)
    @shape.emboss(@moved, <.05 .2> * u)
    (sin(time) > <-.5 .5> ? @shape : @shape)
    @moved
    @shape.scale(<.4 1.4 3> * [1, -1, 1])
    @shape.scale([1, <.03 .25>, 1.3])
    @shape.shear(<-1 1>, <-1 1>)
    @shape.offset(<-.06 .3> * u)
    @shape.shell(<.01 .2> * u)
    @shape.hollow(<.03 .2> * u)
    @shape.twist(<-4 4> / u)
    @shape.bend(<-.5 .5> / u)
    @shape.wrap(<1.6 3> * u).translate(z: -2 * u)
    @shape.taper(<0 1.5>)
    @shape.elongate(x: <0 1> * u, y: <0 .5> * u)
    @moved.mirror(<.1 1 3>, blend: <0 .3> * u)
    @moved.symmetrize(<.1 1 3>, blend: <0 .3> * u)
    @shape.scale(<.3 .5>).translate(x: <.6 1> * u).radial({3 7})
    @shape.displace(p => { let q = p / u; <.03 .3> * u * @bump })
    @shape.displace(p => { let q = p / u; <.03 .3> * u * @bump })
    @shape.warp(p => p + <.05 .3> * u * sin(<2 7> * p.yzx / u))
    @shape.warp(p => { let q = p / u; p + <-.3 .3 3> * u * @bump })
    @shape.warp(p => p / [<.5 .9> - p.y / u / 3, 1, 1])
    @shape.fit(<1.5 2.5> * u)
    @moved.rest(-u)
    @moved.center()
    @shape.scale(<.15 .4>).repeat([<.5 .9>, 0, <.5 .9>] * u, count: {2 20})
    @moved.scale(<.2 .5>).repeat([<.6 1.2>, 0, <.6 1.2>] * u)
    intersection(@shape.scale(0.3).repeat(<.5 .9 3> * u), sphere(1.5 * u))
    repeat(c => @shape.scale(0.1 + <.1 .3> * hash(c)), [0.7, 0, 0.7] * u, count: {17 24})
    repeat(c => @shape.scale(0.25).translate(y: <.2 2> * u * hash(c)), [0.7, 0, 0.7] * u)
    repeat(c => @shape.scale(0.2).translate(x: time * u * hash(c) / 9), [0.8, 0, 0.8] * u, count: 17)
    field(p => @shape.distance(p) * <.2 5> - <0 .1> * u)
"""

RULES = {
    name: [line.strip() for line in lines.strip().splitlines()]
    for name, lines in {
        "solid": SOLIDS,
        "field": FIELDS,
        "formula": FORMULAS,
        "sheet": SHEETS,
        "bump": BUMPS,
        "mixture": OPERATIONS.replace("@_", "@term"),
        "term": OPERATIONS.replace("@_", "@atom") + "@atom\n" * 10,
        "atom": "dot(q, <-1 1 3>)\n(length(q - <-1 1 3>) - 1)\n(q.x * q.z)\n(q.y)\n(@bump)",
        "flat": FLATS,
        "operator": OPERATORS,
        "moved": "@shape.rotate(<-3 3>, <.1 1 3>).translate(<-.6 .6 3> * u)",
        "kind": "union\nintersection\ndifference",
    }.items()
}

SCALES = [0.001, 0.03, 1, 1, 50, 2000]
EYES = [(2.1, 2.4, 3.4), (2.1, 2.4, 3.4), (0.3, 0.2, 4.5), (1, -2, 3), (0.7, 0.9, 1.3)]
PARAMS = "param amount = 0.7 in [0, 1]\nparam free = 0.4\n"
LIVE_SHARES = ["amount", "free", "(0.5 + 0.5 * sin(time))", "fract(0.3 * time)"]
SYMBOL = re.compile(r"@([a-z]+)")


@dataclass
class Phrase:
    """A rule with its numbers filled in, and a phrase for each of its symbols."""

    symbol: str
    rule: str
    parts: list["Phrase"]

    def __str__(self) -> str:
        parts = iter(self.parts)
        return SYMBOL.sub(lambda _: str(next(parts)), self.rule)


@dataclass
class RandomScene:
    shape: Phrase
    eye: tuple[float, float, float]  # In the unit of length.
    scale: float  # The shape is about twice this wide.
    is_scaled_whole: bool  # Otherwise each of its lengths is written at that scale.
    time: float

    def __str__(self) -> str:
        if self.is_scaled_whole:
            return f"{PARAMS}let u = 1\n{self.shape}.scale({self.scale})\n"
        return f"{PARAMS}let u = {self.scale}\n{self.shape}\n"


def with_numbers(rng: random.Random, rule: str, live_share: float) -> str:
    def number(low: float, high: float) -> str:
        ends = [f"{rng.uniform(low, high):.3f}" for _ in range(2)]
        if rng.random() < live_share:
            return f"mix({ends[0]}, {ends[1]}, {rng.choice(LIVE_SHARES)})"
        return f"({ends[0]})" if ends[0][0] == "-" else ends[0]

    def numbers(match: re.Match[str]) -> str:
        low, high = float(match[1]), float(match[2])
        if not match[3]:
            return number(low, high)
        return f"[{', '.join(number(low, high) for _ in range(3))}]"

    rule = re.sub(r"{(-?\d+) (\d+)}", lambda m: f"({rng.randint(int(m[1]), int(m[2]))})", rule)
    return re.sub(r"<(-?[\d.]+) (-?[\d.]+)( 3)?>", numbers, rule)


def random_phrase(rng: random.Random, symbol: str, depth: int, live_share: float) -> Phrase:
    """`depth` is how many more times a symbol may lead back to itself or to a shape."""
    name = symbol
    if symbol == "shape":
        name = "operator" if depth > 0 and rng.random() < 0.75 else rng.choice(["solid", "field"])
    rules = RULES[name]
    if depth < 0 and name != "moved":
        rules = [rule for rule in rules if f"@{name}" not in rule and "@shape" not in rule]
    rule = with_numbers(rng, rng.choice(rules), live_share)
    deeper = depth if symbol == "moved" else depth - 1
    parts = [random_phrase(rng, part, deeper, live_share) for part in SYMBOL.findall(rule)]
    return Phrase(symbol, rule, parts)


def random_scene(rng: random.Random) -> RandomScene:
    shape = random_phrase(rng, "shape", rng.choice([1, 2, 2, 3]), rng.choice([0, 0, 0.1, 0.3]))
    turned = Phrase("shape", with_numbers(rng, "@shape.rotate(y: <-3 3>)", 0), [shape])
    eye = rng.choice(EYES)
    return RandomScene(
        turned, eye, rng.choice(SCALES), rng.random() < 0.4, rng.randrange(1, 40) / 4
    )
