import pytest

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.tables import open_table, text
from tests.formats.tracers import written


@pytest.mark.parametrize("batch", [1, 9, 1000])
def test_batches_change_neither_cells_nor_line_numbers(tmp_path, monkeypatch, batch):
    monkeypatch.setattr(text, "BATCH_CHARACTERS", batch)
    path = written(tmp_path / "a.csv", 'x,y,note\n1,2,a\n\n3,4,"b\n\n#c"\n# skipped\n5,six,d\n')
    cells = open_table(path, {"x", "y"}).load([0, 1], [2], limits.LABEL_ROWS)
    assert cells.numbers(0).tolist() == [1, 3, 5]
    assert cells.texts[2] == ["a", "b\n\n#c", "d"]
    assert (cells.lines.tolist(), cells.blanks) == ([2, 4, 8], [1])
    with pytest.raises(BadInput, match="line 8, column 'y': 'six'"):
        cells.numbers(1)
