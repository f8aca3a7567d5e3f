"""What a user may say about a shot."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Field, field_validator

from fluxmark.formats.options import Column, Options, Pair, Typed
from fluxmark.formats.shots.profiles import Names, Profile, TimeUnit, check_role, default_profile


def _role_of_any_kind(key: str) -> str:
    check_role(key.rpartition(":")[2])
    return key


# A role, or KIND:ROLE for only the files of the kind that the preview names.
ScopedRole = Annotated[str, AfterValidator(_role_of_any_kind)]


class ShotOptions(Options):
    """Corrections to what a reader would assume. None leaves the choice to the file."""

    signals: Annotated[dict[ScopedRole, Names], Typed("ROLE=NAME", "signal", repeated=True)] = (
        Field(
            {},
            description="Which signal plays a role. Repeat it, name a 2-D array or use * for "
            "many channels. An empty name leaves the role unfilled.",
        )
    )
    profile: Annotated[Profile | None, Typed("NAME")] = Field(
        None, description="A machine profile's name or, in a command, its JSON file."
    )
    time_unit: TimeUnit | None = Field(None, description="The unit of the file's times.")
    time_column: Annotated[Column | None, Typed("NAME")] = Field(
        None, description="The column or array of times, by name or by position from 0."
    )
    window: Annotated[Pair | None, Typed("START,END")] = Field(
        None, description="Read only this part of a long record, in seconds."
    )
    format: Annotated[str | None, Typed("NAME", name="reader")] = Field(
        None, description="The file's format, if it is mistaken."
    )

    @field_validator("signals", mode="before")
    @classmethod
    def _by_role(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            return {role: () if names == "" else names for role, names in given.items()}
        by_role: dict[str, list[str]] = {}
        for pair in [given] if isinstance(given, str) else given or ():
            role, equals, name = (part.strip() for part in str(pair).partition("="))
            if not equals:
                raise ValueError("Give a signal as ROLE=NAME, such as mirnov=MA_POL_CA01T.")
            by_role.setdefault(role.lower(), []).extend([name] if name else [])
        return by_role

    @field_validator("window")
    @classmethod
    def _ends_after_start(cls, window: tuple[float, float] | None) -> tuple[float, float] | None:
        if window and window[1] <= window[0]:
            raise ValueError("The end must lie after the start.")
        return window

    @property
    def machine(self) -> Profile:
        """Without a profile, J-TEXT's tags are tried."""
        return self.profile or default_profile()

    @property
    def time_name(self) -> Column | None:
        return self.machine.time_column if self.time_column is None else self.time_column

    def chosen_for(self, kind: str) -> dict[str, tuple[str, ...]]:
        """The signals that the user chose for a file of this kind, by role."""
        scoped = [(*key.rpartition(":")[::2], names) for key, names in self.signals.items()]
        return {role: names for scope, role, names in sorted(scoped) if scope in ("", kind)}


AS_SAVED = ShotOptions()
