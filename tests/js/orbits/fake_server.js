// A small server with one queue, of the unlabelled. Its answers come late, as real ones do.

import { UndoHistory } from "#js/core/undo_history.js";
import { ReviewQueue, keyOf } from "#js/orbits/review/queue.js";
import { memoryStorage } from "#support/storage.js";

export const CLASSES = ["quasiperiodic", "separatrix", "island", "stochastic"];
export const LENGTHS = [1000, 1500, 2000];

export class FakeServer {
  labels = new Map();
  heldOrbits = new Set();
  refusesNext = false;
  #before = new Map();
  #cache = new Map();
  #saving = Promise.resolve();

  constructor(random, orbits) {
    this.random = random;
    const items = Array.from({ length: orbits }, (_, id) => LENGTHS.map((points) => ({ orbit_id: id + 1, points, predicted: random.pick(CLASSES) })));
    this.items = items.flat().map((item) => [random.number(), item]).sort(([a], [b]) => a - b).map(([, item]) => item);
  }

  /** What a newly loaded page would build. */
  parts(storage = memoryStorage()) {
    const history = new UndoHistory(storage, { workspace: "w", name: "me" }, "orbits", false);
    return { queue: new ReviewQueue((offset, limit) => this.read(offset, limit)), history, server: this, isBlind: false };
  }

  get unlabelled() {
    return this.items.filter((item) => !this.labels.has(keyOf(item)));
  }

  async late() {
    for (let ticks = this.random.below(12); ticks > 0; ticks -= 1) await null;
  }

  settled() {
    return this.#saving;
  }

  async read(offset, limit) {
    await this.settled();
    const { unlabelled } = this;
    const free = unlabelled.filter((item) => !this.heldOrbits.has(item.orbit_id));
    await this.late();
    return { items: free.slice(offset, offset + limit), total: unlabelled.length, held: unlabelled.length - free.length };
  }

  async load({ orbit_id }) {
    if (!this.#cache.has(orbit_id)) {
      await this.settled();
      const length = (points) => ({ orbit_id, points, probabilities: [], ...this.labels.get(keyOf({ orbit_id, points })) });
      this.#cache.set(orbit_id, { id: orbit_id, name: String(orbit_id), plot: "plot", lengths: LENGTHS.map(length) });
    }
    return this.#cache.get(orbit_id);
  }

  forget(orbitId) {
    this.#cache.delete(orbitId);
  }

  save(subject, labels) {
    const [action, isRefused] = [`action ${this.#before.size}`, this.refusesNext];
    const before = new Map();
    this.#before.set(action, before);
    this.refusesNext = false;
    const write = () => {
      for (const { orbit_id, points: seen, class: label, note, scope = "this" } of labels) {
        for (const points of LENGTHS) {
          const key = keyOf({ orbit_id, points });
          const old = this.labels.get(key);
          const isReached = scope === "all" || (scope === "longer" && points > seen);
          if (points !== seen && (!isReached || old?.label_source === "review" || old?.label === label)) continue;
          before.set(key, old);
          this.labels.set(key, { label, note, label_source: points === seen ? "review" : "spread" });
        }
      }
      return { events: [...before.keys()] };
    };
    return { action, saved: this.#inTurn(() => (isRefused ? null : write())) };
  }

  undo(action) {
    return this.#inTurn(() => {
      for (const [key, old] of this.#before.get(action)) {
        if (old) this.labels.set(key, old);
        else this.labels.delete(key);
      }
    });
  }

  #inTurn(act) {
    return (this.#saving = this.#saving.then(() => this.late()).then(act));
  }
}
