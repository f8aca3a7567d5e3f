"""Machine profiles: the built-in ones, and those that users save."""

from sqlalchemy import select

from fluxmark.errors import Conflict, NotFound
from fluxmark.formats.shots.profiles import Profile, built_in
from fluxmark.services.names import checked_name
from fluxmark.services.workspace import Workspace
from fluxmark.storage.schema import profiles


def list_profiles(workspace: Workspace) -> list[Profile]:
    with workspace.database.read() as connection:
        saved = connection.scalars(select(profiles.c.content).order_by(profiles.c.name)).all()
    return [*built_in().values(), *map(Profile.from_dict, saved)]


def get_profile(workspace: Workspace, name: str) -> Profile:
    known = {profile.name.casefold(): profile for profile in list_profiles(workspace)}
    if name.casefold() not in known:
        raise NotFound(f"There is no machine profile “{name}”")
    return known[name.casefold()]


def save_profile(workspace: Workspace, profile: Profile) -> Profile:
    """Replaces a saved one of the same name."""
    name = checked_name(profile.name)
    if name.casefold() in map(str.casefold, built_in()):
        raise Conflict(f"“{name}” is built in; save yours under another name")
    with workspace.database.write() as connection:
        connection.execute(profiles.delete().filter_by(name=name))
        connection.execute(profiles.insert().values(name=name, content=profile.to_dict()))
    return profile
