// The event types: the three built in, then the workspace's own.

import { getAll } from "../core/api.js";
import { colours, context } from "../core/context.js";

const BUILT_IN_KEYS = { RTM: "R", ST: "S", LM: "L" };
const { events: builtIn, ownEventColours } = context.vocabulary;

export const MEASURES = {
  mode_onset: "Mode onset (s)",
  locking_time: "Locking (s)",
  unlocking_time: "Unlocking (s)",
  sawtooth_period: "Sawtooth period (s)",
  mode_frequency: "Mode frequency (Hz)",
};

/** Their names, each with its key if one is left. Gives the workspace's own their colours. */
export async function loadEvents() {
  const own = (await getAll("shots/event-types")).map(({ name }) => name).filter((name) => !builtIn.includes(name));
  own.forEach((name, index) => (colours[name] = ownEventColours[index % ownEventColours.length]));
  return new Map([...Object.entries(BUILT_IN_KEYS), ...own.map((name, index) => [name, index < 9 ? String(index + 1) : null])]);
}

export const colourOf = (event) => colours[event] ?? colours.unknown;
