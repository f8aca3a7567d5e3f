"""Point events, modes, finding similar events and learning a type."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from playwright.sync_api import Page

import fluxmark
from benchmarks.speed import workspaces
from benchmarks.speed.features.interfaces import HEADING, post_file
from benchmarks.speed.inputs import PEER_SAMPLES, Inputs
from benchmarks.speed.pages import SHOWN, first_opening, serving, until_changed
from benchmarks.speed.tables import Row
from benchmarks.speed.timing import duration, once, run_command
from tests.support.data import answer, run_job
from tests.support.server import Server
from tests.support.shot_page import open_shot, place

OWN_TYPE = "wobble"
TAUGHT_SHOTS = 3
MODES_LISTED = f"{SHOWN} && document.querySelector('#modes button')"
CANDIDATES = "document.querySelectorAll('dialog [aria-current=true]').length"
IS_LEARNED = "/reads /.test(document.getElementById('types').textContent)"


def point_events_and_modes(inputs: Inputs) -> Iterator[Row]:
    """The page and the list of modes show a stored shot. The others analyse the file."""
    yield HEADING
    for scale in inputs.sizes.scales:
        workspace = workspaces.empty(inputs)
        plain, array = inputs.peer_shots(scale)[0], inputs.array_shot(scale)
        run = partial(run_command, workspace, "shots")
        run("import", plain, array)
        with serving(workspace) as (server, page):
            post_file(server, "/shots/classify", inputs.peer_shots(1)[1])  # loads the kernels
            yield (
                "Point events",
                f"3 × {scale * PEER_SAMPLES:,} samples",
                first_opening(page, "/shots/1", SHOWN),
                once(partial(post_file, server, "/shots/classify", plain)),
                str(run("point-events", plain)),
                once(lambda file=plain: fluxmark.classify_shot(file).point_events),
            )
            yield (
                "Modes, with m and n",
                f"36 probes at 500 kHz for {0.6 * scale:g} s",
                first_opening(page, "/shots/2", MODES_LISTED),
                once(lambda: answer(server.api.get("/shots/2/modes"))),
                str(run("modes", array)),
                once(lambda file=array: fluxmark.classify_shot(file).modes),
            )
        shutil.rmtree(workspace)


def teaching(inputs: Inputs) -> Iterator[Row]:
    yield HEADING
    shots, prepared = inputs.sizes.shots, workspaces.usual(inputs)
    lessons = _lessons(inputs)
    first = lessons.iloc[0]
    example = int(first.shot.removeprefix("sim-")) + 1, float(first.start), float(first.end)
    cost = run_command(prepared, "shots", "similar", *example)
    yield "Find similar, the first time", f"{shots:,} shots", "", "", str(cost), ""
    for scale in inputs.sizes.scales:
        workspace = workspaces.enlarge(workspaces.copy_of(inputs, prepared), shots=scale * shots)
        yield "Find similar", f"{scale * shots:,} shots", *_finding(workspace, *example)

    lessons.to_csv(file := prepared.with_name("lessons.csv"), index=False)
    for scale in inputs.sizes.scales:
        workspace = workspaces.enlarge(workspaces.copy_of(inputs, prepared), shots=scale * shots)
        run = partial(run_command, workspace, "shots")
        run("import-labels", file, "--add-events", "--covers", OWN_TYPE)
        figures = _learning(inputs, workspace) if scale == 1 else ("", "", str(run("retrain")), "")
        yield f"Learn a type from {TAUGHT_SHOTS} shots", f"{scale * shots:,} shots", *figures


def _lessons(inputs: Inputs) -> pd.DataFrame:
    """The simulator's rotating modes under another name, which no detector knows."""
    folder, labels = inputs.campaign(inputs.sizes.shots)
    events = pd.read_csv(labels).query("event == 'RTM'")
    taught = events[events.shot.isin(events.shot.unique()[:TAUGHT_SHOTS])]
    return taught[["shot", "start", "end"]].assign(event=OWN_TYPE, dataset=folder.name)


def _finding(workspace: Path, shot_id: int, start: float, end: float) -> Row:
    search = {"examples": [{"shot_id": shot_id, "start": start, "end": end}]}
    with serving(workspace) as (server, page):
        answer(server.api.post("/shots/similar", json=search))  # loads the kernels
        over_rest = once(lambda: answer(server.api.post("/shots/similar", json=search)))
        in_browser = _finding_in(page, shot_id, (start + end) / 2)
    with fluxmark.Workspace(workspace) as opened:
        in_python = once(partial(opened.shots.similar, shot_id, start, end))
    command = run_command(workspace, "shots", "similar", shot_id, start, end)
    return in_browser, over_rest, str(command), in_python


def _finding_in(page: Page, shot_id: int, time: float) -> str:
    open_shot(page, f"/shots/{shot_id}")
    page.mouse.click(*place(page, "RTM", time))
    return duration(until_changed(page, partial(page.keyboard.press, "i"), CANDIDATES)[1])


def _learning(inputs: Inputs, labelled: Path) -> Row:
    fresh = partial(workspaces.copy_of, inputs, labelled)
    with serving(fresh()) as (_, page):
        page.goto("/shots/models")
        page.get_by_text(OWN_TYPE).first.wait_for()
        train = page.get_by_role("button", name="Train").click
        in_browser = duration(until_changed(page, train, IS_LEARNED)[1])
    with Server(fresh()) as server:
        over_rest = once(partial(run_job, server.api, "/shots/retrain"))
    with fluxmark.Workspace(fresh()) as opened:
        in_python = once(opened.shots.retrain)
    return in_browser, over_rest, str(run_command(fresh(), "shots", "retrain")), in_python
