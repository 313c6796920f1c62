"""The files in editors/, in a real Vim and Neovim where those are what reads them."""

import json
import os
import re
import subprocess

import pytest

from support import BUILD, ROOT, TIMEOUT

EDITORS = ROOT / "editors"

SAMPLE = """\
/// A peg.
fn peg(size) = union {
  for (i in [.5, 45deg]) {
    box(size, round: 1e-2) // small
      .matte(#f80)
    print("a\\n")
  }
}
"""

# A piece of the sample, its group in Vim, and the start of its TextMate scope.
PIECES = [
    ("/// A peg.", "sdfcDoc", "comment.line.documentation"),
    ("fn", "sdfcKeyword", "storage.type"),
    ("for", "sdfcRepeat", "keyword.control"),
    ("union", "sdfcFunction", "entity.name.function"),
    (".5", "sdfcNumber", "constant.numeric"),
    ("45deg", "sdfcNumber", "constant.numeric"),
    ("1e-2", "sdfcNumber", "constant.numeric"),
    ("round", "sdfcLabel", "variable.parameter"),
    ("// small", "sdfcComment", "comment.line"),
    ("#f80", "sdfcColor", "constant.other.color"),
]


def edit(sdfc, editor, text, *commands):
    """Opens `text` with only our plugin and the editor's own, and runs the commands."""
    mode = ["--headless"] if editor == "nvim" else ["-es"]
    set_up = f"set runtimepath^={EDITORS / 'vim'} | filetype plugin indent on | syntax on"
    homes = {f"XDG_{kind}_HOME": str(sdfc.folder) for kind in ["CACHE", "CONFIG", "DATA", "STATE"]}
    subprocess.run(
        [editor, "--clean", "-n", *mode, "--cmd", set_up, sdfc.write(text)]
        + [f"+{command}" for command in [*commands, "qall!"]],
        cwd=sdfc.folder,
        env={**os.environ, **homes, "PATH": f"{BUILD}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        timeout=TIMEOUT,
        check=True,
    )


def evaluate(sdfc, editor, text, expression):
    edit(sdfc, editor, text, f"call writefile([json_encode({expression})], 'result.json')")
    return json.loads((sdfc.folder / "result.json").read_text())


def test_a_session_in_neovim(sdfc):
    script = "/// A peg.\nfn peg(size) = box(size)\n/* 😀 */ pge(1)\n"
    edit(sdfc, "nvim", script, f"luafile {ROOT / 'tests/editors/session.lua'}")
    assert json.loads((sdfc.folder / "result.json").read_text()) == {
        "mended": "/* 😀 */ peg(1)",
        "hover": "```sdf\npeg(size)\n```\n\nA peg.",
        "signature": "peg(size)",
        "completion": "peg",
        "cursor": [2, 3],
    }


@pytest.mark.parametrize("editor", ["vim", "nvim"])
def test_highlighting(sdfc, editor):
    groups = []
    for piece, _, _ in PIECES:
        lines = SAMPLE[: SAMPLE.index(piece) + len(piece)].split("\n")
        groups.append(f"synIDattr(synID({len(lines)}, {len(lines[-1])}, 0), 'name')")
    assert evaluate(sdfc, editor, SAMPLE, f"[{', '.join(groups)}]") == [
        piece[1] for piece in PIECES
    ]


@pytest.mark.parametrize("editor", ["vim", "nvim"])
def test_indentation(sdfc, editor):
    flat = re.sub("(?m)^ +", "", SAMPLE)
    edit(sdfc, editor, flat, "set shiftwidth=2 expandtab", "normal gg=G", "write")
    assert (sdfc.folder / "scene.sdf").read_text() == SAMPLE


def test_other_formats_are_left_alone(sdfc):
    assert evaluate(sdfc, "vim", "(DELAYFILE\n)", "&filetype") != "sdfc"


def test_the_extension_names_its_files_and_our_version(sdfc):
    folder = EDITORS / "vscode"
    package = json.loads((folder / "package.json").read_text())
    [language], [grammar] = package["contributes"]["languages"], package["contributes"]["grammars"]
    assert (folder / package["main"]).is_file()
    assert json.loads((folder / language["configuration"]).read_text())["brackets"]
    assert json.loads((folder / grammar["path"]).read_text())["scopeName"] == grammar["scopeName"]
    assert package["version"] in sdfc("--version").stdout


def test_the_textmate_patterns():
    rules = json.loads((EDITORS / "vscode/sdfc.tmLanguage.json").read_text())["patterns"]
    for piece, _, scope in PIECES:
        matches = (
            (rule, re.compile(rule["match"]).match(SAMPLE, SAMPLE.index(piece)))
            for rule in rules
            if "match" in rule
        )
        rule, match = next((rule, match) for rule, match in matches if match)
        assert match.group() == piece and rule["name"].startswith(scope)
