"""Labels of simulated data train a model for real data only if somebody asks for that."""

from sqlalchemy import Connection, Table, select

from fluxmark.services.models import model_history
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import find
from fluxmark.storage.schema import datasets, models

# The demo's one plot that Fluxmark did not simulate is an example too, and nobody's own data.
DEMO_DATASET, DEMO_PLOT = "NCSX stellarator", "ncsx_simsopt"
UNASKED = "simulated_unasked"  # in a run's settings: it learned from them, as nothing was real
ONLY_SIMULATED = (
    "Only simulated data has labels, and this workspace also holds real data. Label some of that, "
    "or ask to learn from the simulated labels too (--with-simulated)."
)


def holds_real_data(connection: Connection, members: Table) -> bool:
    """`members` are the plots or the shots."""
    is_example = (datasets.c.name == DEMO_DATASET) & members.c.name.startswith(DEMO_PLOT)
    real = select(members.c.id).join(datasets)
    real = real.where(~datasets.c.archived, ~members.c.simulated, ~is_example)
    return connection.scalar(real.limit(1)) is not None


def left_out_note(count: int, things: str) -> str:
    return f"The labels of {count:,} simulated {things} were left out." if count else ""


def is_misplaced(connection: Connection, domain: str, members: Table) -> bool:
    """Whether real data has arrived since the active run learned from simulated labels."""
    name = model_history.active_name(connection, domain)
    run = find(connection, models, domain=domain, name=name)
    return bool(run and run.settings.get(UNASKED) and holds_real_data(connection, members))


def withdraw_misplaced(workspace: Workspace, domain: str, members: Table) -> bool:
    """The default takes its place. If so, the caller has to predict again."""
    with workspace.database.read() as connection:
        if not is_misplaced(connection, domain, members):
            return False
    with workspace.database.write() as connection:
        name = model_history.active_name(connection, domain)
        model_history.annotate(
            connection,
            domain,
            name,
            note="It learned from simulated labels, so it was set aside when real data arrived.",
            **{UNASKED: False},
        )
        model_history.set_active(connection, domain, "default")
    return True
