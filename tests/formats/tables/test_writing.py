import csv
import io

import numpy as np
import pandas as pd
import pytest

from fluxmark.formats.tables import write_table


def cells(columns):
    return list(csv.reader(io.StringIO(write_table(columns, "csv").decode(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "\rx", " =1", "'=1"])
def test_a_spreadsheet_runs_no_cell_and_no_heading(text):
    assert cells({text: [text]}) == [["'" + text], ["'" + text]]
    assert cells(pd.DataFrame({"note": pd.Categorical([text])}))[1] == ["'" + text]


def test_numbers_and_plain_text_are_left_alone():
    columns = {"start": np.array([-0.5, np.nan]), "orbit": ["-3", None], "note": ["a-b", "'tis"]}
    assert cells(columns) == [list(columns), ["-0.5", "-3", "a-b"], ["", "", "'tis"]]


def test_an_empty_table_keeps_its_header():
    assert write_table({"shot": [], "start": []}, "csv") == b"shot,start\n"


def test_parquet_keeps_types_and_text():
    frame = pd.DataFrame({"note": ["=1", "b"], "points": [1, 2], "f3": np.float32([0.5, np.nan])})
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(write_table(frame, "parquet"))), frame)
