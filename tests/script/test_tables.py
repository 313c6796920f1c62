"""CSV and JSON files, as spreadsheets and people save them."""

import csv
import io
import json
import random

import pytest

TABLE = "size,pitch,load,name\nM3,0.5,1250,Schraube ä\nM4,-0.75,30,\n"
ROWS = (
    '[record(size: "M3", pitch: 0.5, load: 1250, name: "Schraube ä"), '
    'record(size: "M4", pitch: -0.75, load: 30, name: none)]\n'
)


def read(sdfc, content, arguments="", status=0):
    sdfc.write(content, "t.csv")
    return sdfc.check(f'print(read_csv("t.csv"{arguments}))', status=status)


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r").rstrip(),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", " , "),
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
        TABLE.replace("1250", '"1,250.0"').replace("-", "\u2212").replace("0.5", "5E-01"),
        "sep=:\n" + TABLE.replace(",", ":"),
        "Screws,,,\n# From the catalogue, page 4\n\n" + TABLE.replace("\n", ",,\n,,,\n"),
        TABLE.replace("M4", TABLE.split()[0] + "\nM4"),
        "," + TABLE.replace("\nM", "\n0,M"),
    ],
)
def test_each_way_of_saving_gives_the_same_table(sdfc, content):
    assert read(sdfc, content) == ROWS


@pytest.mark.parametrize("encoding", ["windows-1252", "UTF-16"])
def test_another_encoding_is_asked_for_by_name(sdfc, encoding):
    assert "name its encoding" in read(sdfc, TABLE.encode(encoding), status=1)
    assert read(sdfc, TABLE.encode(encoding), f', encoding: "{encoding}"') == ROWS


@pytest.mark.parametrize(
    "content, arguments, printed",
    [
        ("1,2\n3,4.5\n", "", "[[1, 2], [3, 4.5]]"),
        ("a,1\nb,2\n", ", header: false", '[["a", 1], ["b", 2]]'),
        ("n,d\n608,8\n6001,12\n", ', key: "n"', 'record(608: record(n: "608", d: 8), 6001: '),
        ("id,on,x\n007,TRUE,N/A\n12,false,2\n", "", '[record(id: "007", on: true, x: none), '),
        ("n\n608\n609ZZ\n", ', text: ["n"]', '[record(n: "608"), record(n: "609ZZ")]'),
        ("a;b\n1,250;2\n", ', decimal: ","', "[record(a: 1.25, b: 2)]"),
    ],
)
def test_columns_have_types(sdfc, content, arguments, printed):
    assert read(sdfc, content, arguments).startswith(printed)


@pytest.mark.parametrize(
    "content, arguments, message",
    [
        ("a;b\n1,250;2\n", "", "t.csv:2:1: error: the comma in 1,250 may mark"),
        ("a;b\n1,5;2.5\n", "", "t.csv:2:5: error: the other numbers have `,`"),
        ("a,b\n1,2\n1,2 mm\n", "", "t.csv:3:3: error: `2 mm` stands in a column of numbers"),
        ("a,b\n1,2\n1,2,5\n", "", "t.csv:3:5: error: this row has 3 cells"),
        ('a,b\n1,"2\n', "", "t.csv:2:3: error: this quote is never closed"),
        ("a,a\n1,2\n", "", "t.csv:1:3: error: there are two columns"),
        ("a,b\nx,2\nx,3\n", ', key: "a"', "t.csv:3:1: error: there are two rows"),
        ("a,b\n1,2\n", ', key: "c"', "scene.sdf:1:7: error: this table has no column `c`"),
        ("\n,,\n", "", "is empty"),
    ],
)
def test_a_doubtful_table_is_refused_at_its_line(sdfc, content, arguments, message):
    assert message in read(sdfc, content, arguments, status=1)


@pytest.mark.parametrize("separator", ",;\t")
def test_quoting_agrees_with_python(sdfc, separator):
    choose = random.Random(1)
    cell = lambda: "x" + "".join(choose.choices('ab,;"\n é', k=choose.randrange(6))) + "x"
    rows = [{name: cell() for name in "abc"} for _ in range(50)]
    text = io.StringIO()
    writer = csv.DictWriter(text, "abc", delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    sdfc.write(text.getvalue(), "t.csv")
    sdfc.write(json.dumps(rows, sort_keys=True), "t.json")
    assert sdfc.check('print(read_csv("t.csv") == read_json("t.json"))') == "true\n"


def test_json_becomes_values(sdfc):
    sdfc.write(
        '\ufeff{"a": [1, 2.5e1, 12345678901234567890], "b c": {}, "d": [null, true]}', "t.json"
    )
    printed = sdfc.check('print(read_json("t.json"))')
    assert printed == "record(a: [1, 25, 1.23456789e+19], b c: record(), d: [none, true])\n"


@pytest.mark.parametrize("content", ['{\n"a": 1,}', '{"a": 1,\n"a": 2}', "[\nNaN]", "[\n1"])
def test_bad_json_is_reported_at_its_line(sdfc, content):
    sdfc.write(content, "t.json")
    errors = sdfc.error('print(read_json("t.json"))')
    assert errors.startswith("t.json:2:") and "scene.sdf:1:7: note" in errors
