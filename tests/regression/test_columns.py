"""Numbers from Python, and typed names and terms, are read exactly."""

import datetime
import random
import re
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from symsel.algebra.monomials import label, monomials
from symsel.errors import SymselError, TooLarge
from symsel.regression.column import parse
from symsel.regression.data import read, read_columns
from symsel.regression.names import term

TENTHS = [fmpq(1, 10), fmpq(5, 2), 3]


def fractions(column):
    return [Fraction(k, column.denominator) for k in column.numerators]


@pytest.mark.parametrize(
    "cells",
    [
        [0.1, 2.5, 3],
        ("0.1", " 5/2", "3"),
        ["0,1", 2.5, 3],
        [Fraction(1, 10), Decimal("2.50"), np.int8(3)],
        [sympy.Rational(1, 10), mpmath.mpf(2.5), sympy.Integer(3)],
        [fmpq(1, 10), sympy.Float("2.5"), np.float32(3)],
        np.array([0.1, 2.5, 3]),
        np.array([0.1, 2.5, 3], np.float32),
        np.array(["0.1", "2.5", "3"]),
        pd.Series([0.1, 2.5, 3], index=[5, 4, 3], dtype="Float32"),
        pl.Series([0.1, 2.5, 3], dtype=pl.Float32),
        iter([0.1, 2.5, 3]),
    ],
    ids=lambda cells: type(cells).__name__,
)
def test_any_kind_of_column_in_a_dict(cells):
    assert read({"x": cells}).x[0].values() == TENTHS


@pytest.mark.parametrize(
    "frame",
    [dict, pd.DataFrame, lambda d: pd.DataFrame(d).convert_dtypes(), pl.DataFrame, pl.LazyFrame],
)
def test_frames(frame):
    columns = {
        "x": [0.1, 2.5, None, 3.0, 1.0],
        "n": [1, 2, 3, 4, None],
        "wet": [True, False, True, True, False],
        "site": ["N", None, "S", "E", "W"],
        "day": [datetime.datetime(2024, 3, k) for k in range(1, 6)],
    }
    data = read(frame(columns), response="N")
    assert [column.values() for column in data.x] == [TENTHS, [1, 0, 1]]
    assert (data.y.values(), data.dropped_rows) == ([1, 2, 4], 2)
    assert data.notes[0] == "left out as text: site, day"
    assert read_columns(frame(columns), ["n"]) == [(1,), (2,), (3,), (4,), None]


def test_pandas_names_that_are_numbers_or_stand_for_none():
    frame = pd.DataFrame({"Unnamed: 0": [1, 2], 0: [3, 5], 1: [2, 7]})
    assert read(frame, response=1).names == ("0",)


def test_a_masked_value_is_missing():
    for dtype in (float, int, np.float32):
        assert read({"x": np.ma.array([1, 2, 3], dtype, mask=[0, 1, 0])}).x[0].values() == [1, 3]


def test_one_row_to_predict():
    row = {"a": 0.1, "b": "5/2"}
    for source in (
        row,
        {"a": [0.1], "b": [2.5]},
        pd.Series(row),
        pl.DataFrame({"a": 0.1, "b": 2.5}),
    ):
        assert read_columns(source, ["a", "b"]) == [tuple(TENTHS[:2])]


def test_data_can_be_read_again():
    data = read({"a": [1, 2, None], "b": [3, 5, 4], "c": [1, 1, 1], "y": [2, 7, 1]})
    assert read(data) == data
    again = read(data, response="Y", use=["b", "c"])
    assert (again.names, again.response, again.n, again.dropped_rows) == (("b",), "y", 2, 1)
    assert read(again) == again
    assert read_columns(again, ["b"]) == [(3,), (5,)]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({}, "no data rows"),
        (pd.DataFrame({"a": []}), "no data rows"),
        ({"a": [1, 2], "b": [1]}, "column 'b' has 1 rows, and 'a' has 2"),
        ({"a": np.ones((2, 2))}, "one-dimensional"),
        ({"a": {1, 2}}, "must be a list"),
        ({"a": [1, float("inf")]}, "row 2, column 'a': 'inf' is not a finite number"),
        ({"a": [1, 2, sympy.sqrt(2)]}, "row 3, column 'a': 'sqrt"),
        ({"a": [1, 2, "1/0"]}, "row 3, column 'a': '1/0'"),
        ({"a": [1, 10**5000]}, "row 2, column 'a'.* limit"),
        ({"a": [Fraction(1, k) for k in range(1, 20_000)]}, "limit of 4,000 digits"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "one name"),
        ([[1, 2], [3, 4]], "a dict of columns, not list"),
        (None, "not NoneType"),
    ],
)
def test_what_is_no_table(source, message):
    with pytest.raises(SymselError, match=message):
        read(source)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8))
def test_a_float_is_its_shortest_decimal(floats):
    assert fractions(read({"x": floats}).x[0]) == [Fraction(repr(x)) for x in floats]


def test_random_cells_are_read_as_python_reads_them_or_refused():
    generator, accepted = random.Random(2), 0
    for _ in range(5000):
        cell = "".join(generator.choices("0123456789..eE+-", k=generator.randint(1, 5)))
        try:
            expected = [Fraction(1, 4), Fraction(0 if cell == "." else cell), -300]
        except ValueError:
            with pytest.raises(SymselError, match=re.escape(repr(cell))):
                parse("x", f"0.25\n{cell}\n-3e2\n", str, None)
        else:
            assert fractions(parse("x", f"0.25\n{cell}\n-3e2\n", str, None)) == expected
            accepted += 1
    assert accepted > 1000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1", (0, 0, 0)),
        (1, (0, 0, 0)),
        ("b*a", (1, 1, 0)),
        (" A ^ 2 * b ", (2, 1, 0)),
        ("a**2*a", (3, 0, 0)),
        ("a:b", (1, 1, 0)),
        ("a²·a2", (2, 0, 1)),
        (sympy.Symbol("a") ** 2 * sympy.Symbol("b"), (2, 1, 0)),
    ],
)
def test_terms(text, expected):
    assert term(text, ["a", "b", "a2"]) == expected


def test_the_label_of_each_term_reads_back_whatever_the_names():
    names = ["fat%", "R&D", "m^2", "w*h", "dose (mg/kg)", "lambda", "t:0", "x²", "E", "e"]
    for exponents in monomials(len(names), 3):
        assert term(label(exponents, names), names) == exponents


@pytest.mark.parametrize("text", ["", "0", "a*", "*a", "a^", "a^-1", "a^1.5", "a+b", "2*a", "a b"])
def test_what_is_no_term(text):
    with pytest.raises(SymselError, match="must be 1 or a product"):
        term(text, ["a", "b"])


def test_random_terms_are_read_as_python_reads_them_or_refused():
    generator, accepted = random.Random(3), 0
    for _ in range(3000):
        text = "".join(generator.choices(["a", "b", "*", "*", "^", "2", " "], k=5))
        try:
            a, b = term(text, ["a", "b"])
        except SymselError:
            continue
        assert eval(text.replace("^", "**"), {"a": 2, "b": 3}) == 2**a * 3**b
        accepted += 1
    assert accepted > 20
    with pytest.raises(TooLarge):
        term("a*" * 10**5 + "a", ["a"])
