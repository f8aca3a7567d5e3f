"""The event types that ship with Fluxmark."""

from fluxmark.science.shots.events.disruption.declaration import DISRUPTION
from fluxmark.science.shots.events.elm.declaration import ELM
from fluxmark.science.shots.events.event_type import EventType
from fluxmark.science.shots.events.locked_mode.declaration import LOCKED_MODE
from fluxmark.science.shots.events.rotating_mode.declaration import ROTATING_MODE
from fluxmark.science.shots.events.sawteeth.declaration import CRASH, SAWTEETH

BUILT_IN: tuple[EventType, ...] = (ROTATING_MODE, SAWTEETH, LOCKED_MODE, CRASH, ELM, DISRUPTION)
