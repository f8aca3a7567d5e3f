import numpy as np
import pytest
from typer.testing import CliRunner

from fluxmark.cli.main import app
from tests.support.data import circles, rows_of
from tests.support.pendulum import Pendulum


def chains(*arguments):
    result = CliRunner().invoke(app, ["orbits", "chains", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_row_for_each_chain_and_only_a_heading_for_none(tmp_path):
    field, plain = tmp_path / "field.npy", tmp_path / "plain.npy"
    np.save(field, Pendulum().lines())
    np.save(plain, circles(5, 200))
    heading = "plot,m,n,width,area,area_low,area_high,residue,o_r,o_z,"
    (line,) = chains(plain).splitlines()
    assert line.startswith(heading)
    (row,) = rows_of(chains(field, plain))
    assert (row["plot"], row["m"], row["n"]) == ("field", "3", "")
    assert float(row["area"]) == pytest.approx(Pendulum().area, rel=0.02)
    areas = rows_of(chains(field, plain, "--table", "areas", "--value", 5, "--value", 7))
    assert [(row["plot"], float(row["time"])) for row in areas] == [("field", 5), ("plain", 7)]
    assert not (tmp_path / "workspace").exists()
