import numpy as np

from fluxmark.storage.files import FileStore
from tests.support.data import npy


def test_arrays_are_stored_side_by_side_as_numpy_saves_them(tmp_path):
    files = FileStore(tmp_path)
    arrays = [np.arange(9.0)[::2], np.float32([[1, 2], [3, 4]]).T, np.empty(0), np.arange(5) * 2.0]
    with files.noting_writes() as written:
        names = files.put_each_array(arrays)
    assert [files.get(name) for name in names] == [npy(np.ascontiguousarray(a)) for a in arrays]
    assert set(written) == set(names) == set(files.names())
