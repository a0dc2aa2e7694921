import json

import pytest

from symsel.gupta_huang import Design
from symsel.regression.datasets import dataset


@pytest.fixture(scope="session")
def reference(shared):
    return json.loads((shared / "reference" / "gupta-huang.json").read_text())


@pytest.fixture(scope="session")
def hald():
    return dataset("hald")


@pytest.fixture(scope="session")
def hald_design(hald):
    return Design.of(hald, response="y")


@pytest.fixture(scope="session")
def orthogonal():
    return Design.orthogonal(n=100, k=10)


@pytest.fixture
def hald_csv(hald, tmp_path):
    rows = [hald, *zip(*hald.values(), strict=True)]
    (tmp_path / "hald.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    return tmp_path / "hald.csv"
