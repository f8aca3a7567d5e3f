"""How orbits and shots meet the services that they share. Each declares one `DOMAIN`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple, get_args

from sqlalchemy import Connection, Table

from fluxmark.jobs.task import Task
from fluxmark.services.exports.tables import Export
from fluxmark.services.labels.agreement import Opinions
from fluxmark.services.workspace import Workspace
from fluxmark.storage.label_log import Domain, LogRow


class Keys(NamedTuple):
    """Picks rows of an exported table."""

    columns: tuple[str, ...]
    values: Collection[Any]  # a tuple for each row that is wanted


@dataclass(frozen=True)
class DomainServices:
    name: Domain
    members: Table  # of its datasets
    exports: Mapping[str, Export]
    opinions: Opinions
    # Brings the searchable copies of labels up to date with new rows of the log.
    copy_labels: Callable[[Workspace, Connection, Sequence[LogRow]], None]
    # Whether a crash or another release has left results, runs or predictions out of date.
    is_behind: Callable[[Workspace], bool]
    catch_up: Callable[[Workspace, Task], None]
    rebuild: Callable[[Workspace, Task], None]  # all that is derived, from the log and the arrays
    activate: Callable[[Workspace, Task, str], None]  # a model, by name
    compare: Callable[[Workspace, str, str], Any]  # two models, giving their `changed` items
    changed_item: type
    labels_seen: Callable[[Workspace, Sequence[int]], Keys]  # from the subjects of a run


def domain_named(name: str) -> DomainServices:
    """Imported when first needed, so that a command loads only the kernels that it runs."""
    domain: DomainServices = import_module(f"fluxmark.services.{name}.domain").DOMAIN
    return domain


def all_domains() -> list[DomainServices]:
    return [domain_named(name) for name in get_args(Domain)]
