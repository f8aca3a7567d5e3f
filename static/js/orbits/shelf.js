// Orbits and their figures, fetched before they are needed.

import { numbers } from "../charts/painter.js";
import { get } from "../core/api.js";
import { flush, submit, submitUndo } from "../core/outbox.js";
import { fetched } from "../core/turns.js";
import { keyOf } from "./review/queue.js";

const KEPT = 24;
const FIRST_POINTS = 6000; // the rest is fetched when someone zooms

class Kept extends Map {
  fetch(key, ask) {
    if (!this.has(key)) {
      const answer = ask();
      answer.catch(() => this.delete(key));
      this.set(key, answer);
      if (this.size > KEPT) this.delete(this.keys().next().value);
    }
    return this.get(key);
  }
}

const [orbits, figures] = [new Kept(), new Kept()];

// Only after the waiting decisions are saved, or the orbit would come without their labels.
export const orbitOf = (id) => orbits.fetch(id, () => flush().then(() => get(`orbits/${id}`)));
export const forgetOrbits = () => orbits.clear();

/** Ahead of the key that will show it. */
function decoded(figure) {
  for (const { x, y } of figure.data) [x, y].forEach(numbers);
  return figure;
}

export const fullFigureOf = ({ orbit_id: id, points }) => get(`orbits/${id}/figure`, { points });
export const figureOf = (item) =>
  figures.fetch(keyOf(item), () => get(`orbits/${item.orbit_id}/figure`, { points: item.points, most: FIRST_POINTS }).then(decoded));

export const load = (item) => Promise.all([orbitOf(item.orbit_id), figureOf(item)]).then(([orbit]) => orbit);

/** What the modules in review/ ask of the server. */
export const server = {
  load: (item) => fetched(() => load(item)),
  forget: (id) => orbits.delete(id),
  save: (subject, labels) => submit(subject, "POST", "orbits/labels", { labels }),
  undo: (action) => submitUndo(action).saved,
};
