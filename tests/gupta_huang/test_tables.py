"""The tables of cumulants and of constants, in every format."""

import shutil
import subprocess

import pytest
import sympy

from symsel.algebra.numbers import decimal
from symsel.gupta_huang import (
    Counts,
    Design,
    SumsOfSquares,
    calibrate,
    constant_table,
    cumulant_table,
    guaranteed_constant,
    screen,
)

GRID = ["--rows", "5,13", "--vars", "2,4", "--inferior", "0.3,1/2", "--confidence", "0.9"]


def test_cumulants_as_json_and_as_code(cli):
    law, code = SumsOfSquares.symbolic(3), {}
    rows = cli("table", "cumulants", "--vars", 3, "--order", 4, "--format", "json").json[
        "cumulants"
    ]
    assert len(rows) == 34
    assert all(sympy.parse_expr(row["formula"]) == law.cumulant(row["exponents"]) for row in rows)
    exec(cli("table", "cumulants", "--format", "python").out, code)
    assert code["kappa_1_1"](m=8, r12=0.5, mu1=2, mu2=-3) == 2 * (8 + 0.25 - 6)


def test_patterns_and_the_surrogate(cli):
    words = "--vars", 9, "--order", 4, "--patterns", "--surrogate", "--format", "json"
    rows = cli("table", "cumulants", *words).json["cumulants"]
    assert len(rows) == 1 + 2 + 3 + 5  # the partitions of each order
    assert sympy.parse_expr(rows[1]["formula"]).subs({"m": 89, "delta2": 0.5}) == 720.0


def test_constants_as_json_and_as_code(cli):
    shown = cli("table", "constants", *GRID, "--format", "json", "--digits", 25)
    assert "left out where N < k + 2" in shown.err
    assert len(shown.json["constants"]) == 6
    for row in shown.json["constants"]:
        c = row.pop("c")
        assert c == decimal(guaranteed_constant(**row, digits=35), 25)
    code = {}
    exec(cli("table", "constants", *GRID, "--rule", "R", "--format", "python").out, code)
    assert code["guaranteed_c"](13, 4, 0.3, 0.9) == 0.4352
    with pytest.raises(ValueError, match="not in the table"):
        code["guaranteed_c"](14, 4, 0.3, 0.9)


def test_a_table_shows_no_more_digits_than_it_computed():
    table = constant_table(n=13, k=4, inferior=0.5, confidence=0.9, digits=8)
    assert table.render(digits=30).split()[-1] == "0.50118201"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["cumulants", "--vars", 0], "at least 1"),
        (["cumulants", "--vars", 40, "--order", 40], "limit"),
        (["cumulants", "--vars", 3, "--order", 25], "limit"),
        (["constants", "--rows", "2.5"], "positive whole number"),
        (["constants", "--rows", ","], "at least one value"),
        (["constants", "--rows", 3, "--vars", 5], "at least 6 rows"),
        (["constants", "--confidence", "95"], "between 0 and 1"),
        (["constants", "--rule", "Q"], "the rule must be"),
        (["constants", "--digits", 1000], "limit"),
    ],
)
def test_bad_requests(cli, words, message):
    refused = cli("table", *words)
    assert (refused.status, refused.out) == (2, "")
    assert message in refused.err


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_inside_the_margins(hald, tmp_path):
    named = dict(zip(["_id", "dose_mg_kg", "fat%", "R&D", "y"], hald.values(), strict=True))
    usual = {"inferior": 0.5, "confidence": 0.9}
    results = [
        screen(named, response="y", variance=6, superior=0.8, compare=True, **usual),
        cumulant_table(4, 5, patterns=True),
        constant_table(n=[20, 10**9], k=2, inferior=0.5, confidence=[0.9, 0.95, 0.99]),
        calibrate(Design.orthogonal(n=20, k=2), rule="R", **usual).counts(0.8),
        Counts.symbolic(),
        SumsOfSquares.symbolic(2),
    ]
    preamble, _, _ = results[0].render("latex", standalone=True).partition(r"\begin{document}")
    body = "\n".join(result.render("latex") for result in results)
    (tmp_path / "all.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "all.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60)
    assert log.returncode == 0
    assert b"Overfull" not in log.stdout
