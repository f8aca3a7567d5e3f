"""Nothing in a file reaches outside it."""

import errno
import shutil
import stat
import zipfile

import h5py
import numpy as np
import pytest

from fluxmark.errors import BadInput, Unavailable
from fluxmark.formats.archives import safe_relative, unpack
from fluxmark.formats.orbits import find_plots, read_plot
from fluxmark.formats.shots import find_shots, read_shot
from tests.formats import tracers


def archive(path, *members):
    with zipfile.ZipFile(path, "w") as file:
        for member in members:
            file.writestr(member, "content")
    return path


@pytest.mark.parametrize(
    "name", ["../a", "a/../../b", "/a", "..\\a", "C:\\a", "\\\\host\\a", "", ".", "a\0", "a" * 300]
)
def test_unsafe_names_are_refused(name):
    with pytest.raises(BadInput):
        safe_relative(name)


def test_ordinary_names_pass():
    assert safe_relative("./run 1\\plöt..2.csv").parts == ("run 1", "plöt..2.csv")


def test_an_archive_unpacks_without_its_hidden_files(tmp_path):
    path = archive(tmp_path / "run.zip", "a/out0", "__MACOSX/a/._out0", "a/.DS_Store")
    assert unpack(path, tmp_path / "to") == [tmp_path / "to/a/out0"]
    assert (tmp_path / "to/a/out0").read_text() == "content"


def link_member():
    member = zipfile.ZipInfo("link")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize("member", ["../outside", link_member(), "./first", "first/second"])
def test_a_bad_archive_leaves_no_file(tmp_path, member):
    path = archive(tmp_path / "run.zip", "first", member)
    with pytest.raises(BadInput, match=r"^run.zip: "):
        unpack(path, tmp_path / "to")
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


def test_a_full_disk_is_not_blamed_on_the_archive(tmp_path, monkeypatch):
    def fill(source, copy):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfileobj", fill)
    with pytest.raises(Unavailable, match="disk is full"):
        unpack(archive(tmp_path / "run.zip", "a.csv"), tmp_path / "to")
    assert not list((tmp_path / "to").iterdir())


def test_archives_do_not_nest(tmp_path):
    with zipfile.ZipFile(tmp_path / "outer.zip", "w") as file:
        file.write(archive(tmp_path / "inner.zip", "a.csv"), "inner.zip")
    with pytest.raises(BadInput, match="Unpack it first"):
        read_plot(tmp_path / "outer.zip")


@pytest.mark.parametrize("find", [find_plots, find_shots])
def test_a_link_in_a_folder_stays_inside_it(tmp_path, find):
    inside = tracers.csv(tmp_path / "run", tracers.circles())
    (inside.parent / "copy.csv").symlink_to(inside)
    assert len(find(inside.parent)) == 2
    (inside.parent / "other.csv").symlink_to(tracers.csv(tmp_path, tracers.circles()))
    with pytest.raises(BadInput, match=r"other.csv is a link that leads out"):
        find(inside.parent)


def external_link(file, name, other, shape):
    file[name] = h5py.ExternalLink(other, "values")


def soft_link_through_external(file, name, other, shape):
    file["door"] = h5py.ExternalLink(other, "/")
    file[name] = h5py.SoftLink("/door/values")


def external_storage(file, name, other, shape):
    file.create_dataset(name, shape, "u1", external=[(str(other), 0, h5py.h5f.UNLIMITED)])


def virtual_dataset(file, name, other, shape):
    layout = h5py.VirtualLayout(shape, float)
    layout[...] = h5py.VirtualSource(other, "values", shape)
    file.create_virtual_dataset(name, layout)


def loop(file, name, other, shape):
    file[name] = h5py.SoftLink("/" + name)


@pytest.mark.parametrize(
    "reach", [external_link, soft_link_through_external, external_storage, virtual_dataset, loop]
)
@pytest.mark.parametrize(
    ("read", "name", "shape"),
    [(read_plot, "poincare/R", (3, 120, 2)), (read_shot, "data/ip", (9,))],
)
def test_hdf5_never_reads_another_file(tmp_path, reach, read, name, shape):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["values"] = np.ones(shape)
    path = tracers.spec(tmp_path, tracers.circles())
    with h5py.File(path, "r+") as file:
        del file["poincare/R"]
        file.create_group("data")
        reach(file, name, tmp_path / "other.h5", shape)
    with pytest.raises(BadInput, match="refers to data outside this file"):
        read(path)


def test_a_soft_link_within_the_file_is_followed(tmp_path):
    path = tracers.spec(tmp_path, tracers.circles())
    with h5py.File(path, "r+") as file:
        file.move("poincare/R", "elsewhere")
        file["poincare/R"] = h5py.SoftLink("/elsewhere")
    tracers.assert_orbits(read_plot(path), tracers.circles())


@pytest.mark.parametrize(
    ("name", "encoding"), [("放电 7.csv", "gbk"), ("放电 7.csv", "utf-8"), ("größe.csv", "cp437")]
)
def test_a_members_name_is_read_as_its_system_wrote_it(tmp_path, name, encoding):
    stored = name.encode(encoding)
    path = archive(tmp_path / "run.zip", "x" * len(stored))
    path.write_bytes(path.read_bytes().replace(b"x" * len(stored), stored))
    assert unpack(path, tmp_path / "to") == [tmp_path / "to" / name]
