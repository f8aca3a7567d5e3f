import json

import pandas as pd
from typer.testing import CliRunner

from fluxmark.cli.main import app
from tests.support.arrays import TIMES, mode, pickup, probes
from tests.support.data import rows_of


def test_modes_of_a_table_whose_profile_places_the_probes(tmp_path):
    sensors = probes(mode(2, 1, 4e3), mode(3, 2, 11e3, 0.3, (0.05, 0.11)), pickup(17e3))
    columns = {channel.signal: signal.values for channel, signal in sensors}
    pd.DataFrame({"time": TIMES} | columns).to_parquet(tmp_path / "7.parquet")
    placed = [{"signal": each.signal, "phi": each.phi, "theta": each.theta} for each, _ in sensors]
    profile = {"name": "Ours", "tags": {}, "arrays": {"mirnov": placed}}
    (tmp_path / "ours.json").write_text(json.dumps(profile))

    command = ["shots", "modes", tmp_path / "7.parquet", "--profile", tmp_path / "ours.json"]
    found = rows_of(CliRunner().invoke(app, list(map(str, command))).stdout)
    assert list(found[0])[:7] == ["shot", "start", "end", "frequency", "amplitude", "m", "n"]
    assert [(row["shot"], row["m"], row["n"]) for row in found] == [
        ("7", "2", "1"),
        ("7", "3", "2"),
    ]
    assert not (tmp_path / "workspace").exists()
