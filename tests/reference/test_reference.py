"""The reference: it is complete and current, its examples run, and --doc finds things in it."""

import re
import subprocess

import pytest

from support import BUILD, ROOT, Sdfc

PAGE = (ROOT / "docs/library.md").read_text()
ENTRIES = dict(re.findall(r"^### (\w+)\n(.*?)(?=^##|\Z)", PAGE, re.M | re.S))
SOURCES = "".join(path.read_text() for path in (ROOT / "src/library").rglob("*.sdf"))
SHAPE_TOPICS = [
    "Solids",
    "Flat shapes",
    "From flat to solid",
    "Combining",
    "Deformations",
    "Repetition",
]


def published(kind):
    return subprocess.check_output([BUILD / "src/reference/publish", kind], encoding="utf-8")


def names_under(topic):
    return re.findall(r"^### (\w+)", PAGE.split(f"\n## {topic}\n")[1].split("\n## ")[0], re.M)


def test_pages_are_current():
    assert published("markdown") == PAGE, "run `make reference`"
    assert published("man") == (ROOT / "man/sdfc-library.7").read_text(), "run `make reference`"


def test_pictures_match_the_page():
    shown = set(re.findall(r"\(library/(\w+)\.jpg\)", PAGE))
    assert shown == {path.stem for path in (ROOT / "docs/library").iterdir()}


def test_every_public_name_is_listed_once():
    declared = re.findall(r"^(?:fn|let) (\w+)", SOURCES, re.M)
    assert len(declared) == len(set(declared))
    assert {name for name in declared if not name.startswith("_")} == set(ENTRIES)


def test_each_topic_has_one_section():
    topics = re.findall(r"^## (.*)", PAGE, re.M)
    assert sorted(topics) == sorted(set(re.findall(r"^//! (.*)", SOURCES, re.M)))


def test_the_library_is_wide():
    assert len(names_under("Solids")) >= 28
    assert len(names_under("Flat shapes")) >= 22


@pytest.mark.parametrize("topic", SHAPE_TOPICS)
def test_shapes_say_what_their_distance_is_worth(topic):
    stated = re.compile(r"^Distance: (exact|bound|estimate|kept)\b", re.M)
    assert [name for name in names_under(topic) if not stated.search(ENTRIES[name])] == []


@pytest.mark.parametrize("name", ENTRIES)
def test_entry_has_a_summary_and_an_example_that_runs(name):
    _, _, words, example, _ = re.split(r"```(?:sdf)?\n", ENTRIES[name])
    assert words.strip().splitlines()[0].endswith(".")
    assert re.search(rf"\b{name}\b", example)
    assert "warning:" not in Sdfc(ROOT / "examples")("--check", "-", input=example).stderr


def test_doc_explains_a_name(sdfc):
    text = sdfc("--doc", "text").stdout
    assert text.startswith("text(string: string, size: number = 1, *, font: string = none,")
    assert "Distance: exact" in text and "Example:" in text
    assert max(map(len, text.splitlines())) <= 80


def test_doc_lists_every_name(sdfc):
    assert set(sdfc("--doc").stdout.split()) >= set(ENTRIES)


def test_doc_lists_a_topic(sdfc):
    assert re.findall(r"^\w+", sdfc("--doc", "solids").stdout, re.M) == names_under("Solids")


def test_doc_searches_for_other_words(sdfc):
    assert re.search(r"^thread ", sdfc("--doc", "Screw").stdout, re.M)
    assert "nothing in the library mentions 'xyzzy'" in sdfc("--doc", "xyzzy", status=1).stderr


def test_doc_knows_other_tools_words_and_near_misses(sdfc):
    assert "round_union" in sdfc("--doc", "Fillet").stdout
    assert "revolve" in sdfc("--doc", "lathe").stdout
    assert re.search(r"^thread ", sdfc("--doc", "screw metric").stdout, re.M)
    assert "did you mean `cylinder`" in sdfc("--doc", "cilinder", status=1).stderr


def test_advice_on_other_tools_words_names_what_exists(sdfc):
    table = (ROOT / "src/script/resolve/foreign_words.c").read_text().split("hints[] =")[1]
    names = set(re.findall(r'(?:`|WRITE\(")([a-z][a-z_0-9]*)[`("]', table))
    assert len(names) > 30
    assert names - set(sdfc("--doc").stdout.split()) == {"map"}


def test_doc_explains_each_keyword_with_an_example_that_runs(sdfc):
    words = re.findall(r"(?m)^([a-z]+) +\{", (ROOT / "grammar/lexer.l").read_text())
    assert len(words) == 16
    for word in words:
        form, _, rest = sdfc("--doc", word).stdout.partition("\n")
        assert re.search(rf"\b{word}\b", form)
        assert sdfc.check(rest.partition("Example:")[2]) == ""
