import numpy as np
import pytest

from fluxmark.errors import BadInput
from fluxmark.formats.orbits import PlotOptions, read_plot
from tests.formats.tracers import assert_orbits, circles, frame, rows, written

ORBITS = circles()
CLEAN = frame(ORBITS).to_csv(index=False)
BODY = CLEAN.partition("\n")[2]


@pytest.fixture
def read(tmp_path):
    def read(table, **options):
        text = table if isinstance(table, str) else table.to_csv(index=False)
        return read_plot(written(tmp_path / "plot.csv", text), PlotOptions(**options))

    return read


SPELLINGS = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces and units": "orbit R (m) Z [m]\n" + BODY.replace(",", "   "),
    "title with names": "R and Z of each orbit\n\n" + CLEAN,
    "title above spaces": "R and Z of each orbit\n" + CLEAN.replace(",", " "),
    "export details": "Exported,2031-02-03\nRows,360\n\n" + CLEAN,
    "units row": "Line ID, r , z\n-,m,m\n" + BODY,
    "header with another separator": "iline R Z\n" + BODY,
    "no header": BODY,
    "no header, a title and a last comma": "Run 7,,,\n" + BODY.replace("\n", ",\n"),
    "unknown names": "orbit,major,vertical\n" + BODY,
    "empty rows": CLEAN.replace("\n1,", "\n\n,,\n1,"),
    "quotes": frame(ORBITS).to_csv(index=False, quoting=1),
    "index and other order": frame(ORBITS)[["Z", "R", "orbit"]].to_csv(),
    "interleaved": frame(ORBITS).sort_index(kind="stable").to_csv(index=False),
    "fortran": frame(ORBITS).to_csv(index=False, float_format="%.12E").replace("E", "D"),
    "NaN padding": CLEAN + "0,NaN,NaN\n2,,\n",
    "NaN between orbits": "NaN,NaN\n".join(rows(orbit, "{},{}") for orbit in ORBITS),
    "both r and R": frame(ORBITS).assign(r=0.1, theta=0.2).to_csv(index=False),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_tables_as_people_save_them(read, spelling):
    assert_orbits(read(SPELLINGS[spelling]), ORBITS)


def test_ids_are_the_files_own(read):
    table = frame(ORBITS)
    table["orbit"] = table["orbit"].map({0: "40.5263", 1: "12.0", 2: "007"})
    assert [orbit.name for orbit in read(table).plot.orbits] == ["40.5263", "12", "007"]


def test_a_point_without_a_value_leaves_the_longest_unbroken_stretch(read):
    table = frame(ORBITS).reset_index(drop=True)
    table.loc[0, "Z"] = np.nan
    table.loc[125, "R"] = np.inf
    reading = read(table)
    assert_orbits(reading, [ORBITS[0][1:], ORBITS[1][6:], *ORBITS[2:]])
    assert reading.plot.orbits[1].start == pytest.approx(ORBITS[1][0])
    assert "longest unbroken stretch" in reading.notes[0]


def test_a_table_without_boundaries_is_one_orbit_only_if_the_user_says_so(read):
    text = "".join(map(rows, ORBITS))
    for unsplit in (text, text + "\n\n", text.replace("\n", "\n\n")):
        with pytest.raises(BadInput, match="cannot be split into orbits"):
            read(unsplit)
    assert_orbits(read(text, single_orbit=True), [np.vstack(ORBITS)])


def test_columns_correct_a_guess(read):
    table = frame(ORBITS).set_axis(["k", "u", "v"], axis=1).assign(w=1)
    assert_orbits(read(table, columns=("k", "u", "v")), ORBITS)
    assert_orbits(read(table, columns=(0, "2", "U")), [orbit[:, ::-1] for orbit in ORBITS])


@pytest.mark.parametrize(
    ("heading", "per_radian"), [("theta", 1), ("theta", 180 / np.pi), ("θ (deg)", 180 / np.pi)]
)
def test_polar_and_slab_tables(read, heading, per_radian):
    orbits = circles(centre=0)
    table = frame(orbits)
    angle, radius = np.arctan2(table.Z, table.R), np.hypot(table.R, table.Z)
    polar = table[["orbit"]].assign(**{heading: angle * per_radian, "rho": radius})
    assert_orbits(read(polar), orbits)
    slab = read(polar, coordinates="slab")
    assert_orbits(slab, np.split(np.column_stack([angle % (2 * np.pi), radius]), 3))
    assert slab.plot.geometry == "slab"


def test_an_unwrapped_angle_is_in_radians(read):
    angle = 2.4 * np.arange(100)
    text = "orbit,r,theta\n" + "".join(f"0,1,{value}\n" for value in angle)
    assert_orbits(read(text), [np.column_stack([np.cos(angle), np.sin(angle)])])


@pytest.mark.parametrize(
    ("name", "values"), [("phi", (0, 90)), ("phi", (0, 1.5)), ("plane", (0, 1))]
)
def test_planes_in_a_table_never_mix(read, name, values):
    first, second = (frame(ORBITS).assign(**{name: value}) for value in values)
    second["Z"] += 1
    text = first.to_csv(index=False) + second.to_csv(index=False, header=False)
    assert_orbits(read(text), ORBITS)
    assert_orbits(read(text, plane=1), [orbit + np.array([0, 1]) for orbit in ORBITS])


def test_points_in_space_become_r_and_z(read):
    table = frame(ORBITS)
    in_space = table[["orbit"]].assign(x=table.R * np.cos(2), y=table.R * np.sin(2), z=table.Z)
    assert_orbits(read(in_space), ORBITS)


def test_time_and_the_simulated_mark_are_read(read):
    reading = read(frame(ORBITS).assign(time=0.25, simulated=True))
    assert (reading.time, reading.plot.simulated) == (0.25, True)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "empty"),
        ("orbit,R,Z\n", "no points"),
        (CLEAN + "2,1.5\n", "line 362 has 2 values"),
        (CLEAN + "2,1,5,0,25\n", "line 362 has 5 values"),
        (CLEAN + "2,1.5,#REF!\n", "line 362, column 'Z': '#REF!' is not a number"),
        (CLEAN + ",1.5,0.1\n", "line 362 has no orbit id"),
        (CLEAN + '2,"1.5,0\n', "line 362 has a quote"),
        ("orbit;R;Z\n0;1,500;2,250\n", "'1,500' could be 1500 or 1.500"),
        ("a,b,c,d\n1,2,3,4\n", "cannot tell which of its 4 columns"),
        ("0,1.5,0.1\n0,1.4,0.2\n0,1.3,0.1\n", "cannot be split"),
        ("id,R,Z\n0,1.5,0.1\n1,1.4,0.2\n2,1.3,0.1\n", "differs on every row"),
        (frame(ORBITS).assign(plot=["a", "b"] * 180), "several plots"),
        (frame(ORBITS).assign(plane=[0, None] * 180), "line 3 has no plane"),
        (frame(ORBITS).assign(time=[1, 2] * 180), "2 different times"),
        (frame(ORBITS).assign(phi=np.arange(360) / 100), "not punctures of a plane"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_table_is_refused_with_its_cause(read, table, cause):
    with pytest.raises(BadInput, match=f"^plot.csv: .*{cause}"):
        read(table)
