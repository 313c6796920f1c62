"""The language server, through its real framing. In a script, `|` marks the cursor."""

import json
import os
import random
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest

from support import PROGRAM, ROOT, TIMEOUT


def framed(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def position_after(text):
    lines = text.split("\n")
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def span(before, text):
    return {"start": position_after(before), "end": position_after(before + text)}


class Editor:
    def __init__(self, folder):
        self.folder = folder
        self.uri = (folder / "scène 1.sdf").as_uri()
        self.version = 0
        self.process = subprocess.Popen(
            ["timeout", str(TIMEOUT), PROGRAM, "--lsp", "-I", folder / "parts"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "XDG_CACHE_HOME": str(folder / "cache")},
        )
        self.published = []

    def send(self, body):
        self.process.stdin.write(framed(body))
        self.process.stdin.flush()

    def notify(self, method, params=None, **more):
        self.send(
            json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        )

    def read(self):
        length = int(self.process.stdout.readline().split(b":")[1])
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))

    def response(self):
        while "id" not in (message := self.read()):
            self.published.append(message["params"])
        return message

    def request(self, method, params=None):
        self.notify(method, params, id=1)
        return self.response()

    def open(self, text, uri=None):
        self.version += 1
        item = {"uri": uri or self.uri, "languageId": "sdfc", "version": self.version, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def change(self, **change):
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        self.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [change]}
        )

    def diagnostics(self):
        """The next ones for the latest version."""
        while True:
            params = self.published.pop(0) if self.published else self.read()["params"]
            if params["version"] == self.version:
                return params["diagnostics"]

    def about(self, method, **params):
        response = self.request(
            f"textDocument/{method}", {"textDocument": {"uri": self.uri}, **params}
        )
        return response["result"]

    def at(self, method, script):
        before, after = script.split("|")
        self.open(before + after)
        return self.about(method, position=position_after(before))

    def offers(self, script):
        items = sorted(self.at("completion", script), key=lambda item: item["sortText"])
        return [item["label"] for item in items]


RICH_TEXT = {
    "hover": {"contentFormat": ["markdown", "plaintext"]},
    "signatureHelp": {
        "signatureInformation": {
            "documentationFormat": ["markdown"],
            "parameterInformation": {"labelOffsetSupport": True},
        }
    },
}


@pytest.fixture
def editor(tmp_path, request):
    editor = Editor(tmp_path)
    capabilities = {"textDocument": getattr(request, "param", RICH_TEXT)}
    assert editor.request("initialize", {"capabilities": capabilities})["result"]["capabilities"]
    yield editor
    assert editor.request("shutdown")["result"] is None
    editor.notify("exit")
    editor.process.communicate()
    assert editor.process.returncode == 0


def test_diagnostics_follow_edits_in_utf16(editor):
    before = "// one\r\n/* 😀é */ "
    editor.open(before + "spere(1)")
    [error] = editor.diagnostics()
    assert error["range"] == span(before, "spere") and error["severity"] == 1
    assert "sphere" in error["message"]

    editor.change(range=span(before, "sp"), text="sph")
    assert editor.diagnostics() == []
    editor.change(text="union {\n  let unused = 1\n  box(1)\n}")
    assert [warning["severity"] for warning in editor.diagnostics()] == [2]
    editor.notify("textDocument/didClose", {"textDocument": {"uri": editor.uri}})
    assert editor.diagnostics() == []


def test_a_mistake_in_an_import_shows_until_it_is_saved_mended(editor):
    part = editor.folder / "part.sdf"
    part.write_text("\nfn part() = spere(1)")
    editor.open('import "part.sdf"\npart()')
    [error] = editor.diagnostics()
    assert "part.sdf:2" in error["message"]
    assert error["relatedInformation"][0]["location"]["uri"] == part.as_uri()

    part.write_text("fn part() = sphere(1)")
    editor.notify("textDocument/didSave", {"textDocument": {"uri": part.as_uri()}})
    assert editor.diagnostics() == []


def test_an_endless_script_holds_up_nothing(editor):
    assert editor.at("hover", "while (true) { }\nsph|ere(1)")
    assert editor.published == []
    editor.change(text='print("not for standard output")\nsphere(1)')
    assert editor.diagnostics() == []


def test_completion_follows_scope_nearest_first(editor):
    offers = editor.offers(
        """
let outer = 1
fn f(argument) {
  for (i in range(3)) { let gone = i }
  let inner = 2
  |
  let later = 3
}
fn below() = 1
"""
    )
    assert offers[:3] == ["inner", "argument", "outer"]
    assert {"f", "below", "sphere", "pi", "while"} <= set(offers)
    assert not {"i", "gone", "later"} & set(offers)
    assert not [name for name in offers if name.startswith("_")]


@pytest.mark.parametrize(
    "script",
    [
        "field(point => length(po|",
        "field(point => {\n  let d = 1 +|\n})\nbox(",
        "for (point in [1]) {\n  sphere(radius: |\n}\nlet = 2",
        "let xs = [for (point in [1]) 2 * |",
        "sphere(1\nlet point = 1.0\n@\n|",
    ],
)
def test_completion_in_a_half_written_script(editor, script):
    assert "point" in editor.offers(script)


def test_completion_after_a_dot_offers_functions(editor):
    offers = editor.offers("let scale = 2\nlet size = 1\nsphere(1)\n  .|")
    assert {"translate", "scale"} <= set(offers) and not {"size", "let"} & set(offers)
    for likely in ["translate", "union", "extrude", "matte"]:
        assert offers.index(likely) < offers.index("xz") < offers.index("sphere")
    assert editor.offers("field(p => p.|")[:3] == ["x", "y", "z"]


@pytest.mark.parametrize(
    "script, labels",
    [
        ("cylinder(|", ["radius:", "height:", "round:", "axis:"]),
        ("cylinder(1, round: 0.1, |)", ["height:", "axis:"]),
        ("sphere(1).translate(|)", ["by:", "x:", "y:", "z:"]),
        ("translate(|) { sphere(1) }", ["by:", "x:", "y:", "z:"]),
        ("union(box(1), bl|", ["blend:"]),
        ("cylinder(radius: |", []),
        ("cylinder([|", []),
    ],
)
def test_completion_of_named_arguments(editor, script, labels):
    assert [label for label in editor.offers(script) if label.endswith(":")] == labels


@pytest.mark.parametrize(
    "script",
    [
        "// s|",
        "/* s| */",
        'print("s|")',
        "box(1.|)",
        "let s|",
        "fn f(a, s|",
        'import "s|',
        "import // s|",
    ],
)
def test_no_completion_where_no_known_name_belongs(editor, script):
    assert editor.offers(script) == []


def test_completion_of_types(editor):
    assert "vec3" in editor.offers("fn f(a: |")
    assert "pi" in editor.offers("fn f(a: number = true ? 1 : |")


@pytest.mark.parametrize(
    "script, words",
    [
        (
            "/// Makes\n/// a peg.\nfn peg(a,\n  b: number = 2) = a\np|eg(1)",
            "peg(a, b: number = 2)\n```\n\nMakes\na peg.",
        ),
        (
            "/// How tall.\nparam tall = 2 in [1, 3]\nbox(tall|)",
            "param tall = 2 in [1, 3]\n```\n\nHow tall.",
        ),
        ("let a = 1\nlet a = |a + 1", "let a = 1\n"),
        ("let a = 1\nlet |a = a + 1", "let a = a + 1"),
        ("let scale = 2\nbox(1).sc|ale(scale)", "scale(shape"),
        ("let scale = 2\nbox(1).scale(sc|ale)", "let scale = 2"),
        ("torus(mi|nor: 1)", "= 0.25"),
        ("/// `a` is its size.\nfn peg(a) = box(a)\npeg(|a: 1)", "`a` is its size."),
    ],
)
def test_hover(editor, script, words):
    assert words in editor.at("hover", script)["contents"]["value"]


def test_hover_on_the_library_is_its_reference(editor, sdfc):
    summary = editor.at("hover", "to|rus()")["contents"]["value"].split("\n\n")[1]
    assert summary.replace("`", "") in sdfc("--doc", "torus").stdout.replace("`", "")


@pytest.mark.parametrize(
    "script", ["// sph|ere", "let x = 1\nlet p = [1, 2].|x", "unkn|own", "1 | + 2"]
)
def test_no_hover(editor, script):
    assert editor.at("hover", script) is None


@pytest.mark.parametrize(
    "call, parameter",
    [
        ("f(|", "a"),
        ("f(1, [2, |", 'b = "😀"'),
        ("f(g(1, 2), |)", 'b = "😀"'),
        ("x.f(|", 'b = "😀"'),
        ("f(|) { x }", 'b = "😀"'),
        ("f(c: true ? x : |", "c: number = 3"),
        ("for (i in g(1, 2, 3, |", "rest..."),
    ],
)
def test_signature_help(editor, call, parameter):
    script = 'fn f(a, b = "😀", *, c: number = 3) = a\nfn g(first, rest..., last = 1) = 1\n'
    result = editor.at("signatureHelp", script + call)
    [signature] = result["signatures"]
    assert signature["label"] in script
    start, end = signature["parameters"][result["activeParameter"]]["label"]
    assert (
        signature["label"].encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le") == parameter
    )


@pytest.mark.parametrize("call", ["f(1, |", "f(z: |", "g(|"])
def test_no_parameter_is_active_past_the_last(editor, call):
    result = editor.at("signatureHelp", "fn f(a) = a\nfn g() = 1\n" + call)
    assert "activeParameter" not in result and "parameters" not in result["signatures"][0]


@pytest.mark.parametrize("editor", [{}], indirect=True)
def test_a_plain_editor_gets_no_markdown_and_no_offsets(editor):
    for script in ["to|rus()", "/// Mine.\nfn f() = 1\n|f()"]:
        contents = editor.at("hover", script)["contents"]
        assert contents["kind"] == "plaintext" and "```" not in contents["value"]
    [signature] = editor.at("signatureHelp", "/// Mine.\nfn f(a, b = 2) = 1\nf(|")["signatures"]
    assert signature["documentation"] == "Mine."
    assert signature["parameters"] == [{"label": "a"}, {"label": "b = 2"}]


def test_an_import_with_a_name(editor):
    (editor.folder / "hw.sdf").write_text("/// A bolt.\nfn bolt(size, turns) = 1\nlet pitch = 2")
    start = 'import "hw.sdf" as hw\n'
    assert sorted(editor.offers(start + "hw.|")) == ["bolt", "pitch"]
    assert {"hw", "bolt"} & set(editor.offers(start + "|")) == {"hw"}
    assert "A bolt." in editor.at("hover", start + "hw.bo|lt(3)")["contents"]["value"]
    assert editor.at("definition", start + "hw.pit|ch")["uri"].endswith("/hw.sdf")
    assert editor.at("signatureHelp", start + "hw.bolt(|")["activeParameter"] == 0
    assert "A bolt." in editor.at("hover", start + "box().hw.bo|lt()")["contents"]["value"]


def test_an_import_of_glsl(editor):
    model = editor.folder / "model.glsl"
    model.write_text("#define SIZE 2.\nfloat ball(vec3 p, out int id) { return p.w; }")
    start = 'import "model.glsl"\n'
    editor.open(start + "field(p => ball(p).result)")
    [error] = editor.diagnostics()
    assert "model.glsl:2" in error["message"]
    model.write_text(model.read_text().replace("p.w", "length(p) - SIZE"))
    editor.notify("textDocument/didSave", {"textDocument": {"uri": model.as_uri()}})
    assert editor.diagnostics() == []
    assert {"ball", "SIZE"} <= set(editor.offers(start + "|"))
    assert "ball(vec3 p)" in editor.at("hover", start + "ba|ll(1)")["contents"]["value"]
    found = editor.at("definition", start + "ba|ll(1)")
    assert found == {"uri": model.as_uri(), "range": span("\nfloat ", "ball")}


def test_no_signature_help_outside_a_call(editor):
    assert editor.at("signatureHelp", "field(p => { | })") is None
    assert editor.at("signatureHelp", "sphere(1)|") is None


def test_definition_in_the_document_and_an_import(editor):
    assert editor.at("definition", "pe|g()\nfn peg() = 1") == {
        "uri": editor.uri,
        "range": span("\nfn ", "peg"),
    }
    part = editor.folder / "parts/peg #1.sdf"
    part.parent.mkdir()
    part.write_text("fn peg() = 1")
    found = editor.at("definition", 'import "peg #1.sdf"\nimport "missing.sdf"\npe|g(')
    assert found == {"uri": part.as_uri(), "range": span("fn ", "peg")}
    for marked in ["|peg #1.sdf", "peg #|1.sdf", "peg #1.sdf|"]:
        assert editor.at("definition", f'import "{marked}"\n')["uri"] == part.as_uri()
    assert editor.at("definition", 'import "miss|ing.sdf"') is None


def test_definition_in_the_library(editor):
    found = editor.at("definition", "to|rus()")
    copy = Path(unquote(found["uri"].removeprefix("file://")))
    assert copy.is_relative_to(editor.folder / "cache")
    assert copy.read_text().splitlines()[found["range"]["start"]["line"]].startswith("fn torus(")
    editor.open(copy.read_text(), found["uri"])
    assert editor.diagnostics() == []


def test_colours(editor):
    editor.open("// #123\nmatte(#F00, #3366cc")
    first, second = editor.about("documentColor")
    assert first == {
        "range": span("\nmatte(", "#F00"),
        "color": {"red": 1, "green": 0, "blue": 0, "alpha": 1},
    }
    assert editor.about("colorPresentation", **second) == [{"label": "#3366cc"}]


def test_any_cut_of_a_script_gets_answers(editor):
    rng = random.Random(1)
    text = (ROOT / "tests/bench/scenes/sponge.sdf").read_text().replace("|", "")
    for _ in range(25):
        start, end = sorted(rng.sample(range(len(text)), 2))
        assert isinstance(editor.at("completion", f"{text[:start]}|{text[end:]}"), list)
        for method in ["hover", "signatureHelp", "definition"]:
            editor.about(method, position=position_after(text[:start]))


def test_bad_messages_are_refused_and_the_server_goes_on(editor):
    for body, code in [(b"{nope", -32700), (b"[" * 5000, -32700), (b"{}", -32600)]:
        editor.send(body)
        assert editor.response()["error"]["code"] == code
    assert editor.request("no/such")["error"]["code"] == -32601
    assert editor.request("textDocument/hover", [1])["result"] is None
    editor.open("box(1)")
    assert editor.about("hover", position={"line": 9, "character": -4}) is None


def test_limit_on_a_message(editor):
    body = b'{"id": 1, "method": "no/such"}'
    editor.send(body.ljust(64 << 20))
    assert editor.response()["error"]["code"] == -32601
    editor.send(body.ljust((64 << 20) + 1))
    assert editor.response()["error"]["code"] == -32700


@pytest.mark.parametrize(
    "stream",
    [
        b"",
        b"\r\n",
        b"Content-Length: -1\r\n\r\n",
        b"Content-Length: 99999999999999999999\r\n\r\n{}",
        b"x" * 9999,
    ],
    ids=["empty", "no length", "negative", "huge", "no header"],
)
def test_broken_framing_ends_the_server(sdfc, stream):
    assert sdfc("--lsp", input=stream, text=False, status=1).stdout == b""
