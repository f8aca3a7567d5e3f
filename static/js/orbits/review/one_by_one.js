// The review of one derived orbit at a time: what is shown, and what a key saves.

import { keyOf } from "./queue.js";

/**
 * @import { UndoHistory } from "../../core/undo_history.js"
 * @import { Item, ReviewQueue } from "./queue.js"
 *
 * @typedef {"this" | "longer" | "all"} Scope
 * @typedef {{ id: number, name: string, plot: string, lengths: Item[] } & Record<string, any>} Orbit
 * @typedef {Item & { action: string, note: string, covered: Item[] }} Decision
 *
 * @typedef {object} Server
 * @property {(item: Item) => Promise<Orbit>} load From a cache, into which decisions are written.
 * @property {(orbitId: number) => void} forget Drops an orbit from that cache.
 * @property {(subject: string, labels: object[]) => { action: string, saved: Promise<any> }} save
 * @property {(action: string) => Promise<unknown>} undo
 */

/** @param {Item} length */
const isConfirmed = (length) => length.label_source === "review";

export class OneByOne extends EventTarget {
  /** @type {{ orbit: Orbit, derived: Item } | null} */
  shown = null;
  /** @type {Scope} */
  scope = "this";
  #server;

  /**
   * Sends a "stale" event when the server saved something other than what was expected.
   * @param {{ queue: ReviewQueue, history: UndoHistory<Decision>, server: Server, isBlind: boolean }} parts
   */
  constructor({ queue, history, server, isBlind }) {
    super();
    this.queue = queue;
    this.history = history;
    this.isBlind = isBlind;
    this.#server = server;
  }

  /** The queue's item. Another of its lengths may be shown in its place. */
  get offered() {
    return this.queue.shown[0];
  }

  get note() {
    return this.offered ? this.history.notes.get(keyOf(this.offered)) : "";
  }

  set note(text) {
    if (this.offered) this.history.notes.set(keyOf(this.offered), text);
  }

  /** A line that was lost before it could be judged has no class. */
  get mayDecide() {
    return Boolean(this.shown) && !(this.shown.orbit.lost && !this.shown.derived.probabilities);
  }

  get #reached() {
    const { orbit, derived } = this.shown;
    const shortest = { this: Infinity, longer: derived.points, all: 0 }[this.isBlind ? "this" : this.scope];
    return orbit.lengths.filter((length) => length === derived || length.points > shortest);
  }

  /** The lengths that a key would label. */
  get inScope() {
    return this.#reached.filter((length) => length === this.shown.derived || !isConfirmed(length));
  }

  async next() {
    this.shown = null;
    await this.queue.showNext(1);
    if (this.offered) await this.look(this.offered);
  }

  /** @param {Item} item Shown out of turn; the one that was on offer comes next. */
  async open({ orbit_id, points }) {
    const item = { orbit_id, points };
    await this.look(item);
    this.queue.show([item]);
  }

  /** @param {Item} item */
  async look(item) {
    this.shown = null;
    const orbit = await this.#server.load(item);
    this.shown = { orbit, derived: orbit.lengths.find(({ points }) => points === item.points) };
  }

  /** @param {number} step */
  async stepLength(step) {
    const { orbit, derived } = this.shown ?? {};
    const length = orbit?.lengths[orbit.lengths.indexOf(derived) + step];
    if (length) await this.look(length);
  }

  skip() {
    this.queue.skip();
    return this.next();
  }

  revisitSkipped() {
    this.queue.revisitSkipped();
    return this.next();
  }

  /**
   * Saves a class for what is shown, and moves on.
   * @param {string} value
   * @returns {Promise<Item[]>} The lengths that keep another class, because it is confirmed.
   */
  async decide(value) {
    if (!this.mayDecide) return [];
    const { orbit, derived } = this.shown;
    const [{ orbit_id, points, base }, { note, inScope, isBlind }] = [derived, this];
    const bases = Object.fromEntries(this.#reached.map((length) => [length.points, length.base]));
    const spared = this.#reached.filter((length) => !inScope.includes(length) && length.label !== value);
    const label = { orbit_id, points, class: value, base, bases, note, second_opinion: isBlind, scope: isBlind ? "this" : this.scope };
    const { action, saved } = this.#server.save(`orbit ${orbit.name} of ${orbit.plot}`, [label]);

    const covered = inScope.map((length) => ({ orbit_id, points: length.points }));
    this.history.add({ action, orbit_id, points, class: value, note, covered, orbit: orbit.name, plot: orbit.plot });
    this.note = "";
    this.queue.decide(covered);
    // The next item may be another length of this orbit, and is shown before the server answers.
    const changed = inScope.filter((length) => length === derived || length.label !== value);
    for (const length of isBlind ? [] : changed) Object.assign(length, { label: value, label_source: length === derived ? "review" : "spread" });

    saved.then((answer) => {
      if (answer && !answer.overwrote && answer.events.length === changed.length) return;
      if (!answer) {
        this.history.remove(action);
        this.history.notes.set(keyOf(derived), note);
      }
      this.queue.reopen(covered);
      this.#server.forget(orbit_id);
      this.dispatchEvent(new Event("stale"));
    });
    await this.next();
    return spared;
  }

  /** Takes back the last decision, and shows its orbit with the note that it had. */
  async undo() {
    const decision = this.history.last;
    this.history.remove(decision.action);
    await this.#server.undo(decision.action);
    this.#server.forget(decision.orbit_id);
    this.queue.reopen(decision.covered);
    await this.open(decision);
    this.note ||= decision.note;
  }
}
