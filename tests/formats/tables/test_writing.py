import csv
import io

import numpy as np
import pandas as pd
import pytest

from fluxmark.formats.tables import write_table, writing
from fluxmark.formats.tables.writing import table_parts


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


@pytest.mark.parametrize("row_group_bytes", [0, 2**20])
def test_batches_give_the_table_that_all_the_rows_give_at_once(monkeypatch, row_group_bytes):
    monkeypatch.setattr(writing, "_ROW_GROUP_BYTES", row_group_bytes)
    whole = {
        "note": [None, None, "late"],
        "start": [1, 2, 2.5],
        "flag": np.float32([1, np.nan, 0]),
        "never": [None] * 3,
    }
    cuts = slice(0), slice(2), slice(2, 3)
    batches = [{name: values[cut] for name, values in whole.items()} for cut in cuts]
    assert b"".join(table_parts(batches, "csv")) == write_table(whole, "csv")
    files = b"".join(table_parts(batches, "parquet")), write_table(whole, "parquet")
    pd.testing.assert_frame_equal(*(pd.read_parquet(io.BytesIO(file)) for file in files))
