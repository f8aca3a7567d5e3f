"""Verify a workspace, mend what can be mended, and rebuild all that is derived."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fluxmark.errors import BadInput
from fluxmark.jobs.task import Task
from fluxmark.services import upkeep
from fluxmark.services.domains import all_domains
from fluxmark.services.exports.downloads import freeze_again
from fluxmark.services.safekeeping.damage import Damage, all_references, clear_away, damaged_files
from fluxmark.services.workspace import Workspace
from fluxmark.storage import backup, recovery
from fluxmark.storage.references import Reference
from fluxmark.storage.schema import jobs, results


@dataclass(frozen=True)
class CheckReport:
    files: int  # that were verified
    damage: list[Damage]
    freed_bytes: int  # of files that nothing used


def check(workspace: Workspace, task: Task, backups: Sequence[Path] = ()) -> CheckReport:
    """Damaged files are looked for in `backups`, and in those that the workspace has kept."""
    with workspace.turn(task, "orbits", "shots"):
        rebuilt = _check_database(workspace)
        workspace.open_database()
        names = {each.file for each in all_references(workspace)}
        for name in task.track(sorted(names), "Verifying files"):
            workspace.files.fault_of(name, afresh=True)
        damage = [*rebuilt, *_mend_files(workspace, backups)]
        upkeep.retire_damaged_models(workspace)
        for domain in all_domains():
            domain.rebuild(workspace, task)
        # A database that was rebuilt may have forgotten an import, whose files should stay for now.
        freed = 0 if rebuilt else clear_away(workspace)
    for part, fault in workspace.copies.renew():
        damage.append(Damage(part, fault, True, "It was made again."))
    return CheckReport(len(names), damage, freed)


def _check_database(workspace: Workspace) -> list[Damage]:
    if (fault := recovery.fault_of(workspace.database, workspace.copies)) is None:
        return []
    remains = workspace.kept_path("damaged.db")
    with workspace.scratch() as scratch:
        source = recovery.recover(workspace.database, workspace.copies, scratch, remains)
    remedy = f"It was rebuilt from the automatic copy {source} and the mirror of the labels."
    remedy += f" The damaged one is kept as {remains}." if remains.exists() else ""
    return [Damage("the database", fault, True, remedy)]


def _mend_files(workspace: Workspace, backups: Sequence[Path]) -> list[Damage]:
    faults = damaged_files(workspace, all_references(workspace))
    mended: dict[Reference, str] = {}

    def note_mended(how: str) -> None:
        left = damaged_files(workspace, faults)
        mended.update({each: how for each in faults if each not in left and each not in mended})

    for source in [*backups, *sorted(workspace.folder.glob("backups/*.zip"))] if faults else ():
        with suppress(*(() if source in backups else (BadInput,))):
            for _ in range(2):  # a run's file, once it is back, names those of its folds
                faults |= damaged_files(workspace, all_references(workspace))
                backup.unpack_files(source, workspace.files, only={each.file for each in faults})
        note_mended(f"It was brought back from {source.name}.")
    if any(each.kind == "snapshot" and each not in mended for each in faults):
        freeze_again(workspace)
        note_mended("It was written again from the log, byte for byte.")
    with workspace.database.write() as connection:
        for each in faults.keys() - mended.keys():
            if each.kind == "result":
                connection.execute(results.delete().filter_by(file=each.file))
                mended[each] = "They were let go, and are worked out again from the stored data."
            elif each.kind == "report":
                connection.execute(
                    jobs.update().filter_by(result_file=each.file), {"result_file": None}
                )
                mended[each] = "It was let go. What the job stored is not affected."
    return [Damage.of(each, fault, mended.get(each, "")) for each, fault in faults.items()]
