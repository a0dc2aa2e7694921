"""Files as people save them give one result, or an error that names the cause."""

import argparse
import io
import random
import subprocess
import sys

import openpyxl
import pytest
from flint import fmpq

from symsel.cli.files import add_data_options, data_options
from symsel.errors import SymselError, TooLarge
from symsel.regression import sources, table
from symsel.regression.data import read, read_columns
from symsel.regression.datasets import dataset
from symsel.regression.fit import fit

PLAIN = "a,b,y\n1.5,20,3\n-2,40.25,5\n7,10,0.125\n4,30,9\n"
VALUES = {
    "a": [fmpq(3, 2), -2, 7, 4],
    "b": [20, fmpq(161, 4), 10, 30],
    "y": [3, 5, fmpq(1, 8), 9],
}
HEADER, *ROWS = PLAIN.splitlines()


def values(data):
    return {column.name: column.values() for column in (*data.x, data.y) if column}


def load(text, **options):
    raw = text if isinstance(text, bytes) else text.encode()
    return read(io.BytesIO(raw), **{"response": "y"} | options)


def labelled(header, label, separator=","):
    rows = [label.format(k) + separator + row for k, row in enumerate(ROWS, 1)]
    return "\n".join([header + HEADER, *rows]).replace(",", separator)


SAME = {
    "tabs": PLAIN.replace(",", "\t"),
    "semicolons": PLAIN.replace(",", ";"),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": PLAIN.replace(",", " ").replace(".", ","),
    "aligned": "".join(
        f"{a:>6}{b:>8}{y:>7}\n" for a, b, y in (r.split(",") for r in PLAIN.split())
    ),
    "aligned by tabs": "a\tb\ty\n" + "\n".join(ROWS).replace(",", "\t\t"),
    "markdown": "|a|b|y|\n|--:|---|---|\n" + "".join(f"|{r}|\n" for r in ROWS).replace(",", " | "),
    "windows": PLAIN.replace("\n", "\r\n"),
    "old mac": PLAIN.replace("\n", "\r"),
    "utf-8 mark": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.encode("utf-16"),
    "cp1252 title": ("Größe in µm\n" + PLAIN).encode("cp1252"),
    "quoted": "".join('"' + row.replace(",", '","') + '"\n' for row in PLAIN.split()),
    "spaces round cells": PLAIN.replace(",", " , "),
    "title": "Trial 3, spring\n\n" + PLAIN,
    "padded title": "Trial,,\n,,\n" + PLAIN,
    "title with the name": "heat y given\n" + PLAIN.replace(",", " "),
    "export details": "Exported,2024-03-01\nRows,4\n" + PLAIN,
    "remarks": "# one, two\n" + PLAIN.replace("7,", "# 8,1,2\n#checked\n7,"),
    "remarks in aligned": PLAIN.replace(",", " ").replace("7 ", "# 8 1 2\n7 "),
    "numpy header": "# " + PLAIN.replace(",", " "),
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "blank rows": PLAIN.replace("7,", "\n  \n,,\n7,") + ",,\n\n",
    "trailing separator": PLAIN.replace("\n", ",\n"),
    "trailing separator on data": HEADER + "\n" + "".join(row + ",\n" for row in ROWS),
    "code fence": f"```csv\n{PLAIN}```\n",
    "other forms": "a,b,y\n+.15E+01,2e1,3.\n−2,40.250,05\n7,1000e-2,.125\n4,30,9",
    "row numbers": labelled(",", "{}"),
    "row names from R": labelled("", '"{}"', " "),
    "labels with numbers": labelled("plot id,", "plot {}").replace(",", ", "),
    "labels with a hash": labelled("id,", "#{}"),
    "label over two lines": labelled("note,", '"wet\nday {}"'),
}


@pytest.mark.parametrize("response", ["y", None])
@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_each_way_to_save_a_table_gives_the_same_numbers(text, response):
    data = load(text, response=response)
    assert values(data) == VALUES
    assert data.dropped_rows == 0


REFUSED = [
    ("", "the table is empty"),
    ("a,b,y\n", "no data rows"),
    ("\n".join(ROWS), "needs a header"),
    (PLAIN.replace("y", "z"), "no column 'y'; the names are a, b, z"),
    (PLAIN.replace("b", "a"), "two columns have the name 'a'"),
    (PLAIN.replace("a,b,y", "a,Y,ｙ").replace("ｙ", "Y "), "two columns have the name 'Y'"),
    (PLAIN.replace("40.25", "about 40"), "line 3, column 'b': 'about 40' is not a number"),
    (PLAIN.replace("40.25", "-Inf"), "line 3, column 'b': '-Inf' is not a finite number"),
    (PLAIN.replace("40.25", "120/80"), "line 3, column 'b': '120/80'"),
    (PLAIN.replace("40.25", "1_0"), "line 3, column 'b': '1_0'"),
    (PLAIN.replace("40.25", '"4\n025"'), "column 'b'"),
    ("a,y\n?,1\n?,2\n?,3\n4,4\n", "line 2, column 'a': '\\?' is not a number"),
    (PLAIN.replace("40.25", "40,25"), "line 3 has 4 cells where the header has 3"),
    (PLAIN.replace("40.25,", ""), "line 3 has 2 cells where the header has 3"),
    (PLAIN.replace("40.25", '"1,234"'), "line 3, column 'b': '1,234' may have .* --decimal"),
    ("a;y\n1.234;1,5\n20;2\n", "line 2, column 'a': '1.234' may have .* --decimal"),
    ("a;y\n1,5;1\n2.5;2\n", "line 3, column 'a': '2.5' does not have the column's decimal mark"),
    ('a,y,note\n1,2,"wet\n3,4,dry\n5,7,dry\n', "line 2 has a quotation mark that is not closed"),
    (labelled("id,", "p{}") + "\nTotal,10.5,100.25,17.125", "line 6, 'Total', sums up"),
    ("a,y\n1,low\n2,high\n", "line 2, column 'y': 'low' is text"),
    ("a,y\n1,\n2,NA\n", "column 'y' has no values"),
    ("a,y\nlow,1\nhigh,2\n", "no column of numbers .* left out as text: a"),
    ("a,y\n1,2\n", "there is 1 row"),
    ("a,b,y\n1,,1\n2,,2\n,1,3\n,2,4\n", "only 0 of the 4 rows are complete: a lacks 2, b lacks 2"),
    (PLAIN.encode("utf-16-le"), "--encoding"),
    (b"PK\x03\x04 and no more", "cannot be read as a workbook"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_faulty_table_gets_an_error_that_names_the_cause(text, message):
    with pytest.raises(SymselError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"use": ["a", "Y"]}, "'y' is the response"),
        ({"use": ["c"]}, "no column 'c'"),
        ({"use": []}, "no column of numbers"),
        ({"decimal": ";"}, "--decimal must be"),
        ({"encoding": "klingon"}, "no text encoding 'klingon'"),
        ({"encoding": "utf-32"}, "not in utf-32"),
        ({"sheet": "one"}, "--sheet is for a workbook"),
    ],
)
def test_a_faulty_option(options, message):
    with pytest.raises(SymselError, match=message):
        load(PLAIN, **options)


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        (["1,234", "5"], ",", [fmpq(1234, 1000), 5]),
        (["1,234", "5"], ".", [1234, 5]),
        (["1.234", "5"], ",", [1234, 5]),
        (["1,234", "0,500"], None, [fmpq(1234, 1000), fmpq(1, 2)]),
        (["1,234", "2.5"], None, [1234, fmpq(5, 2)]),
        (["1,234", "1,000,000"], None, [1234, 10**6]),
        (["1.234", "1.000,5"], None, [1234, fmpq(2001, 2)]),
        (["1.234", "5"], None, [fmpq(1234, 1000), 5]),
        (["1\N{NO-BREAK SPACE}234,5", "1'000"], None, [fmpq(2469, 2), 1000]),
    ],
)
def test_the_column_or_the_option_settles_the_decimal_mark(cells, decimal, expected):
    text = f"a\ty\n{cells[0]}\t1\n{cells[1]}\t2\n"
    assert load(text, decimal=decimal).x[0].values() == expected


@pytest.mark.parametrize("cell", ["", " ", "NA", "NaN", "nan", "n/a", "N/A", "."])
def test_a_missing_cell_drops_its_row_only_when_its_column_is_in_use(cell):
    text = PLAIN.replace("40.25", cell)
    data = load(text)
    assert (data.n, data.dropped_rows, data.y.values()) == (3, 1, [3, fmpq(1, 8), 9])
    assert data.notes == ("1 row was dropped for missing cells: b lacks 1",)
    assert load(text, use=["a"]).n == 4


def test_airquality(shared):
    path = shared / "data" / "airquality.csv"
    assert read(path, response="Ozone", use=["Solar.R", "Wind", "Temp"]).n == 111
    assert read(path, response="ozone", use=["wind", "temp"]).n == 116


def test_columns_that_are_left_out_are_named_and_cost_no_rows():
    data = load(",site,flag,none,a,y\n1,N,1,,1,2\n2,,,,2,3\n3,S,1,,4,7\n")
    assert (data.names, data.n) == (("a",), 3)
    assert data.notes == (
        "left out as text: site",
        "left out as empty: none",
        "left out as unnamed: column 1",
        "left out as constant: flag",
    )


def test_a_column_that_is_constant_on_the_complete_rows_gives_its_rows_back():
    data = load("a,c,y\n1,5,2\n2,5,3\n3,6,\n4,,1\n")
    assert (data.names, data.y.values(), data.dropped_rows) == (("a",), [2, 3, 1], 1)


def test_without_a_response_every_column_of_numbers_is_kept():
    data = load("a,c,site\n1,5,N\n2,5,S\n", response=None)
    assert (values(data), data.response) == ({"a": [1, 2], "c": [5, 5]}, None)
    assert values(load("x,y\n1,5\n2,7\n", response=None)) == {"x": [1, 2], "y": [5, 7]}
    assert values(load("x\n1,5\n2\n", response=None)) == {"x": [fmpq(3, 2), 2]}


def test_an_exact_match_of_a_name_wins():
    data = load("Y,y,a\n1,2,3\n4,5,7\n", use=["A", "Y"])
    assert values(data) == {"a": [3, 7], "Y": [1, 4], "y": [2, 5]}
    with pytest.raises(SymselError, match="could mean any of Ab, aB"):
        load("Ab,aB,y\n1,2,3\n4,5,7\n", use="ab")


def test_odd_names():
    assert load("body mass  age  y\n1  2  3\n4  5  7\n").names == ("body mass", "age")
    assert load('"body\nmass",y\n1,2\n4,5\n').names == ("body mass",)
    assert load("mass, kg;y\n1,5;2\n4,5;5\n").names == ("mass, kg",)
    assert load("400,410,y\n1,2,3\n4,5,7\n").names == ("400", "410")
    assert load("0,1,2\n1,2,3\n4,5,7\n", response=2).names == ("0", "1")
    assert load("доза,y\n1,2\n4,5\n".encode("cp1251"), encoding="cp1251").names == ("доза",)


def test_paths_and_standard_input(tmp_path, monkeypatch):
    (path := tmp_path / "a table.CSV").write_text(PLAIN)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PLAIN.encode("utf-16"))))
    for source in (path, str(path), "-", io.StringIO(PLAIN)):
        assert values(read(source, response="y")) == VALUES
    for source in (tmp_path / "absent.csv", tmp_path, "a\0b"):
        with pytest.raises(SymselError, match="cannot read"):
            read(source)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_a_workbook_is_read_from_the_sheet_that_has_the_names():
    rows = [[None, *map(float, row.split(","))] for row in ROWS]
    raw = workbook(
        about=[["Spring trial"]],
        plots=[["Yields"], [], [None, "a", "b", "y"], *rows],
        other=[[2020, "y"], [1.234, "1,5"], [2, "2,5"]],
    )
    data = load(raw)
    assert (values(data), data.notes) == (VALUES, ("the sheet 'plots' was read (see --sheet)",))
    other = {"2020": [fmpq(1234, 1000), 2], "y": [fmpq(3, 2), fmpq(5, 2)]}
    assert values(load(raw, sheet="Other", decimal=",")) == values(load(raw, sheet=4)) == other
    with pytest.raises(SymselError, match="no sheet 'plot'; the names are Sheet, about"):
        load(raw, sheet="plot")


@pytest.mark.parametrize(
    ("cell", "message"), [("#DIV/0!", "'#DIV/0!' is not a number"), ("24,7", "decimal mark")]
)
def test_a_faulty_cell_of_a_workbook_is_named_by_its_row(cell, message):
    raw = workbook(one=[[], ["a", "y"], ["1.5", 1], [cell, 2], [3, 3]])
    with pytest.raises(SymselError, match=f"row 4, column 'a': .*{message}"):
        load(raw)


@pytest.mark.parametrize(
    ("text", "names", "expected"),
    [
        ("b,a,note\n1,2,\n3,NA,x\n,6,\n", ["A"], [(2,), None, (6,)]),
        ("a,b\n1,2\n,\n\n5,6\n,\n", ["b", "a"], [(2, 1), None, (6, 5)]),
        ('a\n1\n\n""\n4\n', ["a"], [(1,), None, None, (4,)]),
        ("a,b\nNA,1\n", ["a"], [None]),
        ("New plots\n,a\n0,7\n", ["a"], [(7,)]),
        ("a,b\n1,2\n3,4\n", [], [(), ()]),
    ],
)
def test_rows_to_predict_stay_in_line_with_the_file(text, names, expected):
    assert read_columns(io.StringIO(text), names) == expected


@pytest.mark.parametrize("cell", ["1e999999999", "1e-999999999", "1e" + "9" * 5000, "9" * 5000])
def test_a_number_that_is_too_long_is_refused(cell):
    with pytest.raises(TooLarge, match=r"line 3, column 'b'.* 4,000 digits"):
        load(PLAIN.replace("40.25", cell))


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [(table, "MAX_ROWS", "4 rows"), (table, "MAX_CELLS", "--use"), (sources, "MAX_BYTES", "bytes")],
)
def test_a_table_that_is_too_large_is_refused(monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(TooLarge, match=message):
        load(PLAIN)


def test_damaged_files_give_a_fit_or_our_own_error():
    generator, fitted = random.Random(1), 0
    texts = [text for text in SAME.values() if isinstance(text, str)]
    for _ in range(1000):
        text = list(generator.choice(texts))
        for _ in range(generator.randint(1, 4)):
            at = generator.randrange(len(text) + 1)
            text[at : at + generator.choice([0, 0, 1, 9])] = generator.choice('\n\r\t ,;."#e-0y|\0')
        try:
            fitted += fit(load("".join(text), response=generator.choice("yyb")), 1).rss >= 0
        except SymselError:
            continue
    assert fitted > 50


def test_the_embedded_data_sets():
    assert sum(read(dataset("Williams")).x[0].values()) == fmpq(16464, 10)
    assert [read(dataset(name)).n for name in ("williams", "hald", "trees")] == [36, 13, 31]
    with pytest.raises(SymselError, match="no data set 'iris'; the names are williams, hald"):
        dataset("iris")


def test_a_small_file_loads_no_large_library(tmp_path):
    (path := tmp_path / "small.csv").write_text(PLAIN)
    script = f"""if True:
        import sys
        from symsel.regression.data import read
        from symsel.regression.fit import fit
        fit(read({str(path)!r}, response="y"), 1)
        print(*{{"numpy", "sympy", "narwhals", "python_calamine", "tqdm"}} & sys.modules.keys())
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_the_options_of_the_command_line():
    parser = argparse.ArgumentParser()
    add_data_options(parser)
    args = parser.parse_args(["-", "--response", "y", "--use", '"m, kg", a', "--use", "b"])
    data = read(io.StringIO("a;b;c;m, kg;y\n1;2;3;4;5\n2;3;4;5;7\n"), **data_options(args))
    assert data.names == ("m, kg", "a", "b")
