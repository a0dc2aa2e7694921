"""``symsel select``: real files, every format, the prior's file, and input that is garbled."""

import random
import re
import shutil
import subprocess

import numpy as np
import pytest

from symsel import NormalWishart, SymselError, dataset, select
from symsel.brooks.selection.costs import read_costs
from symsel.brooks.selection.prior import read_prior
from symsel.cli.select import typed_costs

PRIOR = """\
variables = ["Height", "Age", "Girth"]
mean = [75, 40, 12.1]
kappa = 2
psi = [[200, 1, 30], [1, 50, 0], [30, 0, 6e1]]
df = "15/2"
"""


def write(path, columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


@pytest.fixture
def trees(tmp_path):
    return "select", write(tmp_path / "trees.csv", dataset("trees")), "--response", "Volume"


def hald(tmp_path, names="x1,x2,x3,x4,y"):
    columns = dict(zip(names.split(","), dataset("hald").values(), strict=True))
    path = write(tmp_path / "hald.csv", columns)
    return "select", path, "--degree", 1, "--response", names.split(",")[-1]


def noise(tmp_path, r, n=200):
    values = np.random.default_rng(0).normal(size=(r + 1, n)).round(2)
    columns = {f"reading_{i}": column for i, column in enumerate(values[1:])}
    path = write(tmp_path / "noise.csv", columns | {"y": (values.sum(axis=0) / 1e4).round(6)})
    return "select", path, "--degree", 1, "--response", "y"


def test_json_has_the_results_attributes(cli, trees):
    data = cli(*trees, "--cost", "Girth=5", "--cost", 8, "--format", "json", "--digits", 8).json
    assert data["subsets"][0] == {
        "keep": ["Girth"],
        "cost": "5.0000000",
        "exact": "7.0995158",
        "paper": "6.0744090",
        "approx": "4.3595962",
        "total": "12.099516",
    }
    assert (data["n"], data["dropped_rows"], data["degree"], data["by"]) == (31, 0, 2, "exact")
    assert (data["best"], data["ties"], len(data["subsets"])) == (["Girth"], [], 4)
    assert list(data["coefficients"])[3:5] == ["Girth^2", "Girth*Height"]
    assert data["predictor"]["Girth^2"].startswith("0.227807")
    result = select(dataset("trees"), response="Volume")
    assert all(hasattr(result, key) for key in data)


def test_names_never_become_constants(cli, tmp_path):
    plain = cli(*hald(tmp_path), "--format", "json").json
    odd = hald(tmp_path, "E,I,lambda,gamma,S")
    named = cli(*odd, "--format", "json").json
    assert [row["exact"] for row in named["subsets"]] == [row["exact"] for row in plain["subsets"]]
    assert "0.144061 gamma" in cli(*odd).out


def test_forced_variables(cli, tmp_path):
    path = cli(*hald(tmp_path), "--force", "x3,x4", "--format", "json").json["cost_path"]
    assert [step["keep"] for step in path[:2]] == [["x3", "x4"], ["x1", "x3", "x4"]]


def test_rows_are_dropped_only_for_columns_in_use(cli, shared):
    words = "select", shared / "data/airquality.csv", "--response", "Ozone", "--format", "json"
    run = cli(*words, "--use", "Solar.R,Wind,Temp")
    assert (run.json["n"], run.json["dropped_rows"]) == (111, 42)
    assert "42 rows were dropped" in run.err
    assert cli(*words, "--use", "Wind,Temp").json["n"] == 116


@pytest.mark.parametrize(
    ("file", "response"),
    [("prostate", "lpsa"), ("ozone", "O3"), ("diabetes", "y"), ("helicopter", "ave")],
)
def test_real_data_fits_the_terminal(cli, shared, file, response):
    for costs in [], ["--cost", "0.2"]:
        run = cli("select", shared / f"data/{file}.csv", "--response", response, *costs)
        assert run.status == 0
        assert max(map(len, run.out.splitlines())) <= 88
    assert ("svi^2 is fixed at 0" in run.err) == (file == "prostate")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_inside_the_margins(cli, tmp_path):
    odd, wide = hald(tmp_path, "_id,dose_mg_kg,fat%,R&D,y"), noise(tmp_path, 14)
    whole = cli(*odd, "--standalone").out
    assert all(name in whole for name in (r"\_id", r"fat\%", r"R\&D"))
    more = "".join(cli(*wide, *costs, "--format", "latex").out for costs in ([], ["--cost", 1e-9]))
    (tmp_path / "a.tex").write_text(whole.replace(r"\end{document}", more + r"\end{document}"))
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "a.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log


def test_predictions(cli, trees, tmp_path):
    new = write(tmp_path / "new.csv", {"plot": ["a", "b"], "Girth": [10, "NA"]})
    data = cli(*trees, "--cost", "Height=8", "--predict", new, "--format", "json").json
    (expected,) = select(dataset("trees"), response="Volume", costs={"Height": 8}).predict(
        {"Girth": [10]}
    )
    assert float(data["predictions"][0]) == pytest.approx(float(expected), rel=1e-14)
    assert data["predictions"][1] is None
    assert cli(*trees, "--predict", new).status == 2


def test_a_search_that_cannot_finish(cli, tmp_path):
    run = cli(*noise(tmp_path, 50), "--time-limit", 0.1, "--format", "json")
    assert (run.status, run.json["complete"], len(run.json["subsets"])) == (3, False, 51)
    assert float(run.json["gap"]) > 0


def test_ctrl_c_in_a_search(cli, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("symsel.brooks.selection.search._children", interrupt)
    run = cli(*noise(tmp_path, 8))
    assert (run.status, run.out) == (130, "")


def test_plots(cli, trees, tmp_path):
    assert cli(*trees, "--cost", 3, "--plot", tmp_path / "a.svg").status == 0
    assert "<svg" in (tmp_path / "a.svg").read_text()
    losses, path = select(dataset("trees"), response="Volume").plot().axes
    assert losses.lines[1].get_ydata() == pytest.approx([261.83987, 7.0995158, 0])
    ends = [bars.get_paths()[-1].vertices[:, 0].max() for bars in path.collections[1:]]
    assert ends == pytest.approx([7.0995158])


def test_a_priors_file_is_the_same_as_the_object(cli, trees, tmp_path):
    (file := tmp_path / "prior.toml").write_text(PRIOR)
    prior = NormalWishart(mean=["12.1", 75], kappa=2, psi=[[60, 30], [30, 200]], df="15/2")
    expected = select(dataset("trees"), response="Volume", prior=prior, experiment="designed")
    assert cli(*trees, "--prior", file, "--experiment", "designed").out.strip() == str(expected)


def test_the_pareto_law_from_the_command_line(cli, trees):
    expected = select(dataset("trees"), response="Volume", use="Girth", pareto=0)
    assert cli(*trees, "--use", "Girth", "--pareto", 0).out.strip() == str(expected)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("kappa", "kapa", "kapa is not one of the keys"),
        ("kappa = 2", "", "lacks kappa"),
        ("kappa = 2", "kappa = true", "where a number belongs"),
        ("kappa = 2", "kappa = nan", "finite number"),
        ("kappa = 2", "kappa = 1e999999999", "past the limit"),
        ("kappa = 2", "kappa = -2", "must not be negative"),
        ("Girth", "Width", "Girth"),
        ("75, ", "", "mean needs one entry for each"),
        ("[30, 0", "[31, 0", "not symmetric"),
        ("[200", "[2", "not positive semidefinite"),
        ("]]", "]", "not TOML"),
    ],
)
def test_a_bad_prior(cli, trees, tmp_path, old, new, message):
    (file := tmp_path / "prior.toml").write_text(PRIOR.replace(old, new))
    run = cli(*trees, "--prior", file)
    assert run.status == 2
    assert re.search(f"in the prior .*prior.toml: .*{message}", run.err)


def garbled(text, rng):
    pieces = re.findall(r"\w+|.|\n", text)
    spare = [*pieces, *"[]{}=,.-/'#\0é", "inf", "true", "1e400", "1979-05-27", "[[", "9" * 400]
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(pieces) + 1)
        pieces[at : at + rng.randint(0, 2)] = rng.sample(spare, rng.randint(0, 2))
    return "".join(pieces)


def test_a_garbled_prior_is_read_or_refused(tmp_path):
    rng, file, read = random.Random(0), tmp_path / "prior.toml", 0
    for _ in range(400):
        file.write_text(garbled(PRIOR, rng), encoding="utf-8")
        try:
            read += len(read_prior(file, ["Girth", "Height"]).mean) == 2
        except SymselError:
            continue
    assert 0 < read < 400


def test_garbled_costs_are_read_or_refused():
    rng, read = random.Random(0), 0
    for _ in range(2000):
        words = [garbled(rng.choice(["a=5,b=1/2", "2.5e-1", "b c=3"]), rng), "d=1"]
        try:
            costs = typed_costs(words)
            common = costs.pop(None, None)
            prices = read_costs(costs, ["a", "b", "b c", "d"], (), common).each
        except SymselError:
            continue
        assert (min(prices) >= 0, prices[3]) == (True, 1)
        read += 1
    assert 0 < read < 2000
