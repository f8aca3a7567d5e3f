// One orbit and one shot that show a newcomer what the app is for.

import { thumbnail } from "../charts/thumbnail.js";
import { get, withQuery } from "../core/api.js";
import { el, fill, link, muted, simulatedBadge } from "../core/dom.js";
import { chip, count, namedChip, seconds, sureness } from "../core/format.js";

const SHOTS_COMPARED = 50;
const INTERVALS_SHOWN = 5;

/** An island chain that passed for something else; failing that, any island chain; failing that, any orbit. */
async function tellingOrbit() {
  for (const filter of [{ predicted: "island" }, {}]) {
    const { items } = await get("orbits/queue", { ...filter, limit: 1, lease: false });
    if (items.length) return items[0];
  }
  return null;
}

/** The open shot with the most kinds of event, and of those the clearest. */
async function tellingShot() {
  const { items } = await get("shots", { state: "open", sort: "doubt", limit: SHOTS_COMPARED });
  /** @param {{ intervals: { event: string }[] }} shot */
  const kinds = ({ intervals }) => new Set(intervals.map(({ event }) => event)).size;
  return [...items].sort((a, b) => kinds(b) - kinds(a)).find(kinds);
}

/**
 * @param {HTMLElement} element
 * @param {{ address: string, name: string, simulated: boolean }} item
 * @param {unknown[]} content
 */
function showLook(element, { address, name, simulated }, ...content) {
  fill(element, el("h3", {}, "Start with ", link(address, name), simulatedBadge(simulated)), content).hidden = false;
}

/** @param {HTMLElement} element */
export async function showTellingOrbit(element) {
  const item = await tellingOrbit();
  element.hidden = !item;
  if (!item) return;
  const { orbit_id: orbit, points, label, predicted, simulated } = item;
  const { section, flattened } = await get(`orbits/${orbit}/thumbnails`, { points });
  const address = withQuery("orbits/review", { orbit, points });
  showLook(
    element,
    { address, name: `orbit ${item.orbit} of ${item.plot}, at ${count(points)} points`, simulated },
    el("a", { href: address, class: "row tight" }, thumbnail(section, 110, 110, "The orbit in its section"), thumbnail(flattened, 330, 110, "The same orbit, flattened")),
    el("p", {}, label ? ["It is labelled ", namedChip(label), ", but the model says "] : "The model says ", namedChip(predicted), ` (${sureness(item.confidence)}).`),
    muted("On the left is its section. On the right a smooth curve is subtracted, which opens up thin structure."),
  );
}

/** @param {HTMLElement} element */
export async function showTellingShot(element) {
  const shot = await tellingShot();
  element.hidden = !shot;
  if (!shot) return;
  /** @param {{ event: string, start: number, end: number, reason?: string }} interval */
  const line = ({ event, start, reason }) => el("li", { class: "shortened", title: reason }, chip(event), ` from ${seconds(start)}`, reason && muted(`: ${reason}`));
  showLook(
    element,
    { address: `shots/${shot.id}?state=open`, name: `shot ${shot.name}`, simulated: shot.simulated },
    el("ol", { class: "history" }, shot.intervals.slice(0, INTERVALS_SHOWN).map(line)),
    muted("Check each event against the signals, move what is wrong, and accept the shot."),
  );
}
