"""What happens in a simulated shot, and when."""

from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from fluxmark.science.shots.simulation.conditions import Conditions, draw
from fluxmark.science.shots.timeline import Interval, in_order

# The sequences of the paper's experiments: how often, and each event's usual length in parts.
PAPER_SEQUENCES = (
    (0.16, (("ST", 1),)),
    (0.05, (("RTM", 1),)),
    (0.10, (("RTM", 1), ("ST", 1.2))),
    (0.10, (("ST", 1), ("RTM", 1.2), ("ST", 1))),
    (0.20, (("RTM", 2), ("LM", 1.2), ("RTM", 0.4), ("ST", 2))),
    (0.11, (("RTM", 2), ("LM", 1.5), ("ST", 2))),
    (0.10, (("ST", 1.5), ("RTM", 1.2), ("LM", 1), ("RTM", 0.4), ("ST", 1.5))),
    (0.10, (("ST", 2), ("LM", 1.2), ("ST", 1.5))),
    (0.05, (("ST", 2), ("LM", 1.2), ("RTM", 0.5), ("ST", 1.5))),
    (0.03, (("ST", 2), ("RTM", 1.2), ("LM", 0.8))),
)
# What may follow each state when the order is free, and how often. "" is quiet plasma.
SUCCESSORS: dict[str, dict[str, float]] = {
    "": {"ST": 5, "RTM": 4, "LM": 0.5},
    "ST": {"": 2, "RTM": 3, "RTM+ST": 2.5, "LM": 2},
    "RTM": {"": 1.5, "ST": 2, "RTM+ST": 1, "LM": 5},
    "RTM+ST": {"ST": 4, "RTM": 2, "LM": 2, "LM+ST": 0.6},
    "LM": {"RTM": 5, "ST": 3, "": 1},
    "LM+ST": {"RTM+ST": 3, "ST": 1},
}
FIRST_STATES: dict[str, float] = {"": 2, "ST": 5, "RTM": 3, "RTM+ST": 1}
FREE_LENGTH = (0.02, 0.2)  # s
BRIEF_LENGTH = (0.006, 0.02)  # s, as on a small machine
BRIEF_CHANCE = 0.15
FEWEST_TEETH = 4
FEWEST_CYCLES = 15
HEATING_LOSS_CHANCE, REVERSAL_CHANCE = 0.3, 0.12  # in a crowded shot


@dataclass(frozen=True)
class Phase:
    start: float
    end: float
    events: frozenset[str]


@dataclass(frozen=True)
class HeatingLoss:
    """The beams trip, so the plasma cools and its rotation sags, much as at a lock."""

    start: float
    end: float
    response_time: float


@dataclass(frozen=True)
class Scenario:
    phases: list[Phase]  # they fill the flat-top
    sawtooth_period: float
    disrupts: bool
    heating_loss: HeatingLoss | None = None
    reversal: Phase | None = None  # a quiet phase in which the current ramps through zero

    @property
    def start(self) -> float:
        return self.phases[0].start

    @property
    def end(self) -> float:
        return self.phases[-1].end

    def spans(self, event: str) -> list[tuple[float, float]]:
        groups = groupby(self.phases, key=lambda phase: event in phase.events)
        present = [list(phases) for has_event, phases in groups if has_event]
        return [(phases[0].start, phases[-1].end) for phases in present]

    @property
    def truth(self) -> list[Interval]:
        events = {event for phase in self.phases for event in phase.events}
        return list(
            in_order(Interval(*span, event) for event in events for span in self.spans(event))
        )


def draw_scenario(random: np.random.Generator, conditions: Conditions) -> Scenario:
    period = draw(random, conditions.sawtooth_period)
    length = draw(random, conditions.flat_top_length)
    if conditions.free_sequence:
        states, lengths = _free_sequence(random, length, period, conditions)
    else:
        chances, sequences = zip(*PAPER_SEQUENCES, strict=True)
        states, parts = zip(*sequences[random.choice(len(chances), p=chances)], strict=True)
        lengths = np.array(parts) * random.uniform(0.6, 1.4, len(parts))
        lengths *= length / lengths.sum()
    edges = conditions.pace * random.uniform(0.08, 0.11) + np.concatenate(([0], np.cumsum(lengths)))
    phases = [
        Phase(start, end, frozenset(state.split("+")) - {""})
        for state, (start, end) in zip(states, pairwise(edges.tolist()), strict=True)
    ]
    chance = 0.7 if "LM" in phases[-1].events else conditions.disruption_chance
    scenario = Scenario(phases, period, random.random() < chance)
    if conditions.crowded and random.random() < REVERSAL_CHANCE:
        scenario = _with_reversal(random, conditions.pace, scenario)
    if conditions.crowded and random.random() < HEATING_LOSS_CHANCE:
        scenario = _with_heating_loss(random, conditions.pace, scenario)
    return scenario


def _with_reversal(random: np.random.Generator, pace: float, scenario: Scenario) -> Scenario:
    phases, length = scenario.phases, pace * draw(random, (0.08, 0.25))
    places = [
        place
        for place, pair in enumerate(pairwise(phases), 1)
        if not any("LM" in phase.events for phase in pair)
    ]
    if not places:
        return scenario
    place = int(random.choice(places))
    reversal = Phase(phases[place].start, phases[place].start + length, frozenset())
    later = [Phase(each.start + length, each.end + length, each.events) for each in phases[place:]]
    return replace(scenario, phases=[*phases[:place], reversal, *later], reversal=reversal)


def _with_heating_loss(random: np.random.Generator, pace: float, scenario: Scenario) -> Scenario:
    phases, response = scenario.phases, draw(random, (0.002, 0.02)) * pace**0.7
    start, length = random.uniform(scenario.start, scenario.end), pace * draw(random, (0.03, 0.2))
    end = start + length if random.random() < 0.3 else np.inf
    if "LM" not in phases[-1].events and random.random() < 0.7:  # sawteeth and modes die with it
        start, end = scenario.end - random.uniform(0, 4) * response, np.inf
        phases = [*phases, Phase(scenario.end, scenario.end + length, frozenset())]
    return replace(scenario, phases=phases, heating_loss=HeatingLoss(start, end, response))


def _free_sequence(
    random: np.random.Generator, length: float, period: float, conditions: Conditions
) -> tuple[tuple[str, ...], np.ndarray]:
    states, lengths = [], [0.0]
    choices = FIRST_STATES
    while sum(lengths) < length:
        weights = np.array(list(choices.values()))
        state = str(random.choice(list(choices), p=weights / weights.sum()))
        states.append(state)
        # A pause in the sawteeth, like a run of them, only shows over a few periods.
        shortest = FEWEST_TEETH * period if "ST" in state else 2 * period
        brief = "ST" not in state and random.random() < BRIEF_CHANCE
        if "RTM" in state and conditions.crowded:
            shortest = max(shortest, FEWEST_CYCLES / conditions.mode_frequency[0])
        usual = conditions.pace * draw(random, BRIEF_LENGTH if brief else FREE_LENGTH)
        lengths.append(max(usual, shortest))
        choices = SUCCESSORS[state]
    return tuple(states), np.array(lengths[1:])
