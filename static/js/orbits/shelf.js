// Orbits and their figures, fetched before they are needed.

import { get } from "../core/api.js";
import { keyOf } from "./feed.js";

const KEPT = 24;

class Kept extends Map {
  fetch(key, path, parameters) {
    if (!this.has(key)) {
      const answer = get(path, parameters);
      answer.catch(() => this.delete(key));
      this.set(key, answer);
      if (this.size > KEPT) this.delete(this.keys().next().value);
    }
    return this.get(key);
  }
}

const [orbits, figures] = [new Kept(), new Kept()];

export const orbitOf = (id) => orbits.fetch(id, `orbits/${id}`);
export const forgetOrbit = (id) => orbits.delete(id);
export const forgetOrbits = () => orbits.clear();

export function load(item) {
  const figure = figures.fetch(keyOf(item), `orbits/${item.orbit_id}/figure`, { points: item.points });
  return Promise.all([orbitOf(item.orbit_id), figure]);
}
