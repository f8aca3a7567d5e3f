"""The manual's examples run, and it leaves out no setting, command or route."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from fluxmark.cli.main import app
from fluxmark.settings import Settings
from fluxmark.web.app import create_app
from tests.support.data import NCSX_SMALL, jddb, shot_with
from tests.support.server import Server, environment

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"


@pytest.mark.parametrize(
    "manual",
    [DOCS / "api.md", ROOT / "tests/fixtures/examples-0.1.0.md"],
    ids=lambda path: path.stem,
)
def test_the_examples_run(tmp_path, manual):
    page = manual.read_text()
    shutil.copy(NCSX_SMALL, tmp_path / "field.csv")
    (tmp_path / "1057001.hdf5").write_bytes(jddb(shot_with("RTM", "LM", "RTM", "ST").shot))
    with Server(tmp_path / "served") as server:
        env = environment(server.settings | {"url": server.url})
        env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
        for language, runner in (("python", [sys.executable, "-c"]), ("sh", ["bash", "-ec"])):
            blocks = re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)
            assert len(blocks) >= 2
            script = "\n".join(blocks)
            done = subprocess.run([*runner, script], cwd=tmp_path, env=env, capture_output=True)
            assert done.returncode == 0, done.stderr.decode()
            assert b"quasiperiodic" in done.stdout


def test_every_setting_is_documented():
    page = (DOCS / "group.md").read_text()
    assert [
        name for name in Settings.model_fields if f"`FLUXMARK_{name.upper()}`" not in page
    ] == []


def test_every_command_is_documented():
    rows = (DOCS / "api.md").read_text().splitlines()

    def names(command, path=()):
        if not hasattr(command, "commands"):
            yield path
            return
        for name in command.list_commands(None):
            yield from names(command.get_command(None, name), (*path, name))

    def is_documented(path):
        whole, group, last = (f"`{' '.join(part)}`" for part in (path, path[:-1], path[-1:]))
        return any(whole in row or (group in row and last in row) for row in rows)

    commands = list(names(typer.main.get_command(app)))
    assert len(commands) > 40
    assert [path for path in commands if not is_documented(path)] == []


def test_every_route_is_described(open_workspace):
    paths = create_app(open_workspace()).openapi()["paths"]
    assert [
        path for path, its in paths.items() if not all(r.get("description") for r in its.values())
    ] == []


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            file = page.parent / target if target else page
            assert file.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", file.read_text().lower(), re.MULTILINE)
                assert anchor in {re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings}
