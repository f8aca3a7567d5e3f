"""Who is acting, and what their role allows."""

from dataclasses import dataclass
from typing import Literal, get_args

from fluxmark.errors import Forbidden

Role = Literal["read-only", "reviewer", "owner"]
_RANKS = get_args(Role)


@dataclass(frozen=True)
class Person:
    name: str
    role: Role

    def may_act_as(self, role: Role) -> bool:
        return _RANKS.index(self.role) >= _RANKS.index(role)

    def require(self, role: Role) -> "Person":
        if not self.may_act_as(role):
            raise Forbidden(f"This needs the role “{role}”, and {self.name} is “{self.role}”")
        return self
