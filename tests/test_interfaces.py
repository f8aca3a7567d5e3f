"""REST, the command and Python do the same things."""

# ruff: noqa: E501
import inspect

import pytest
import typer

import fluxmark
from fluxmark.cli.main import app
from fluxmark.web.app import create_app
from fluxmark.web.errors import API_PREFIX

# Each action: its routes | its commands | its Python calls. D stands for either domain.
ACTIONS = """
POST /orbits/classify, POST /orbits/classify/arrays | orbits classify, orbits features | classify_orbits
POST /orbits/chains | orbits chains | find_chains, follow_chains
POST /shots/classify, POST /shots/classify/arrays | shots classify, shots point-events, shots crashes, shots modes | classify_shot
POST /orbits/import, POST /shots/import | D import | D.import_files
POST /shots/fetch, POST /shots/mdsplus | shots fetch | shots.fetch
POST /orbits/labels/import, POST /shots/labels/import | D import-labels | D.import_labels
GET /shots/profiles | shots profiles list | shots.profiles
PUT /shots/profiles | shots profiles save | shots.save_profile
GET /plots, GET /plots/{} | orbits plots | orbits.plots
GET /plots/{}/orbits | orbits of-plot | orbits.of_plot
GET /orbits/queue | orbits queue | orbits.queue
GET /orbits/{}/explanation | orbits explain | orbits.explain
GET /orbits/{}/points | orbits punctures | orbits.punctures
POST /orbits/{}/labels, POST /orbits/labels | orbits label | orbits.label, orbits.label_many
PATCH /plots/{} | orbits change-plot | orbits.change_plot
PATCH /datasets/{}/plots | orbits change-plots | orbits.change_plots
PUT /plots/{}/axis | orbits move-axis | orbits.move_axis
GET /datasets/{}/curves | orbits curves list | orbits.curves
POST /datasets/{}/curves | orbits curves add | orbits.add_curves
DELETE /curves/{} | orbits curves remove | orbits.remove_curve
POST /orbits/evaluation | orbits evaluate | orbits.evaluate
GET /shots | shots search | shots.search
GET /shots/{}/intervals, GET /shots/{}/points | shots events, shots coverage | shots.events, shots.coverage
GET /shots/{}/traces | shots traces | shots.traces
POST /shots/{}/labels | shots label | shots.label
PATCH /shots/{}/intervals, PUT /shots/{}/intervals, POST /shots/similar/answers | shots edit | shots.edit
POST /shots/{}/accept | shots accept | shots.accept
GET /shots/{}/modes, GET /shots/{}/modes/{}/track | shots export | shots.modes
POST /shots/{}/modes/{}/labels | shots correct-mode | shots.correct_mode
POST /shots/similar | shots similar | shots.similar
GET /shots/event-types, GET /shots/event-types/own | shots types list | shots.types.list
POST /shots/event-types | shots types add | shots.types.add
POST /shots/event-types/rename | shots types rename | shots.types.rename
POST /shots/event-types/merge | shots types merge | shots.types.merge
POST /shots/event-types/retire | shots types retire | shots.types.retire
GET /shots/teaching | shots types scores | shots.types.scores
GET /shots/teaching/next | shots types next | shots.types.next
POST /shots/clusters, GET /shots/clusters | shots cluster | shots.clusters.fit, shots.clusters.report
PUT /shots/clusters/names, PUT /shots/clusters/active | shots cluster | shots.clusters.rename, shots.clusters.use
GET /shots/clusters/fits | shots fits | shots.clusters.list
GET /orbits/{}/labels, GET /shots/{}/labels | D history | D.history
POST /actions/{}/undo | undo | undo
POST /orbits/retrain, POST /shots/retrain | D retrain | D.retrain
GET /{}/models | D models list | D.models.list
PUT /{}/models/active | D models use | D.models.use
GET /orbits/models/comparison, GET /shots/models/comparison | D models compare | D.models.compare
GET /{}/models/file | D models export | D.models.export
GET /{}/models/labels | D models labels | D.models.labels
POST /{}/models | D models import | D.models.import_file
GET /{}/exports/{}, GET /plots/{}/chains, GET /datasets/{}/series | D export | D.export, D.export_file
GET /{}/agreement | D agreement | D.agreement
GET /datasets | datasets list | datasets.list
PATCH /datasets/{} | datasets rename, datasets archive, datasets restore | datasets.rename, datasets.archive
PATCH /{}/{}/place | D rename, D move | D.rename, D.move
POST /{}/{}/removal | D remove, datasets remove | D.remove, datasets.remove
GET /bin | bin list | bin.list
POST /bin/{}/restore | bin restore | bin.restore
POST /bin/empty | bin empty | bin.empty
POST /check | check | check
GET /snapshots | snapshots list | snapshots.list
POST /snapshots | snapshots freeze | snapshots.freeze
GET /snapshots/{}/{} | snapshots export | snapshots.export
GET /reviewers | reviewers list | reviewers.list
POST /reviewers | reviewers add | reviewers.add
POST /reviewers/revoke | reviewers revoke | reviewers.revoke
"""
# What a page needs to draw itself, or to follow its own work.
FOR_PAGES = """
POST /orbits/preview, POST /shots/preview, POST /uploads, DELETE /uploads/{}, GET /shots/sources,
GET /jobs, GET /jobs/{}, POST /jobs/{}/cancel, GET /me, GET /{}/exports, GET /{}/{}/removal,
GET /orbits/queues, GET /orbits/{}, GET /orbits/{}/thumbnails, GET /plots/{}/overlays,
GET /shots/{}, GET /shots/{}/evidence, GET /shots/order, GET /shots/queue,
GET /shots/clusters/colouring, POST /shots/similar/preparation
"""
# These start a server, or work on the machine's own files, which no route may name.
ON_THE_MACHINE = "demo, serve, backup, restore, D figure, D simulate, D train-default"


def listed(*texts):
    names = {name.strip() for text in texts for name in text.split(",")}
    return {
        domain + name[1:] if name[:2] in ("D ", "D.") else name
        for name in names
        for domain in ("orbits", "shots")
    }


def column(place):
    rows = [line.split("|") for line in ACTIONS.strip().splitlines()]
    assert all(len(row) == 3 and all(map(str.strip, row)) for row in rows)
    return listed(*(row[place] for row in rows))


def test_every_route_is_an_action(open_workspace):
    routes = set()
    for path, methods in create_app(open_workspace()).openapi()["paths"].items():
        parts = ["{}" if "{" in part else part for part in path.removeprefix(API_PREFIX).split("/")]
        if path.startswith(API_PREFIX) and not parts[-1].startswith("figure"):
            routes |= {f"{method.upper()} {'/'.join(parts)}" for method in methods}
    assert routes == column(0) | listed(FOR_PAGES)


def test_every_command_is_an_action():
    def names(command, path=()):
        if not hasattr(command, "commands"):
            return {" ".join(path)}
        inner = (
            names(command.get_command(None, n), (*path, n)) for n in command.list_commands(None)
        )
        return set().union(*inner)

    assert names(typer.main.get_command(app)) == column(1) | listed(ON_THE_MACHINE)


@pytest.fixture
def calls(tmp_path):
    def below(thing, path=()):
        for name, member in inspect.getmembers(thing):
            if name.startswith("_") or inspect.isclass(member):
                continue
            if inspect.ismethod(member):
                yield ".".join((*path, name)), member
            elif type(member).__module__.startswith("fluxmark.client"):
                yield from below(member, (*path, name))

    with fluxmark.Workspace(tmp_path / "new", create=True) as workspace:
        alone = {name: getattr(fluxmark, name) for name in fluxmark.__all__ if name.islower()}
        yield dict(below(workspace)) | alone


def test_every_python_call_is_an_action_and_is_documented(calls):
    assert calls.keys() - {"close"} == column(2)
    assert [name for name, call in calls.items() if not call.__doc__] == []
