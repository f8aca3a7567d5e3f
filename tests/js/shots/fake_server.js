// A server and an outbox in memory, which answer after a random number of turns.

import { isSame } from "#js/shots/review/intervals.js";

export const EVENTS = ["RTM", "LM", "ELM"];
const SUGGESTED = [
  { event: "RTM", start: 0.1, end: 0.2 },
  { event: "LM", start: 0.2, end: 0.3 },
  { event: "ELM", start: 0.25, end: 0.25 },
  { event: "RTM", start: 0.3, end: 0.4 },
];

export class FakeServer {
  log = []; // the reviewer's decisions that are in force, each with the lane before and after it
  held = new Set();
  #events = 0;
  #queue = Promise.resolve();
  #written = new Map();

  constructor(random, ids) {
    this.random = random;
    const fresh = { state: "unreviewed", base: null, intervals: [], suggested: SUGGESTED, suggested_by: "default", coverage: {} };
    this.lanes = new Map(ids.map((id) => [id, fresh]));
  }

  async delay() {
    for (let turns = this.random.below(3); turns > 0; turns -= 1) await new Promise(setImmediate);
  }

  #write(id, lane) {
    this.lanes.set(id, { ...lane, base: (this.#events += 1) });
    return this.#events;
  }

  #inTurn(act) {
    return (this.#queue = this.#queue.then(() => this.delay()).then(act));
  }

  #decide({ id }, body, mayOverwrite, outcome) {
    const action = `action ${(this.#events += 1)}`;
    const saved = this.#inTurn(() => {
      const before = this.lanes.get(id);
      const overwrote = ![body.base, this.#written.get(id)].includes(before.base);
      if (overwrote && !(mayOverwrite && this.random.chance(0.5))) return null;
      this.#written.set(id, this.#write(id, { ...before, ...outcome(before) }));
      this.log.push({ action, id, body, before, after: this.lanes.get(id), overwrote });
      return { id: this.#events, overwrote };
    });
    return { action, saved };
  }

  edit = (shot, body) =>
    this.#decide(shot, body, true, ({ state, intervals, suggested }) => {
      const isKept = (interval) => ![...body.remove, ...body.add].some((gone) => isSame(gone, interval));
      const stays = state === "reviewed" && body.reviewed !== false;
      return { state: stays ? state : "partial", intervals: [...intervals.filter(isKept), ...body.add], suggested: suggested.filter(isKept) };
    });

  accept = (shot, body) =>
    this.#decide(shot, body, false, ({ intervals, suggested }) => ({
      state: "reviewed",
      intervals: [...intervals, ...suggested.filter(({ event }) => body.covers.includes(event))],
      suggested: suggested.filter(({ event }) => !body.covers.includes(event)),
    }));

  undo = (action) =>
    this.#inTurn(() => {
      const decision = this.log.find((other) => other.action === action);
      if (this.lanes.get(decision.id).intervals !== decision.after.intervals) return null;
      this.log.splice(this.log.indexOf(decision), 1);
      this.#written.set(decision.id, this.#write(decision.id, decision.before));
      return { id: this.#events };
    });

  labels = async (id) => {
    const lane = this.lanes.get(id);
    await this.delay();
    return lane;
  };

  load = async (id) => ({ shot: { id, name: `shot ${id}` }, labels: await this.labels(id) });

  firstFree = async (here, among) => {
    await this.delay();
    const id = among.find((other) => !this.held.has(other));
    return id && { id, state: this.lanes.get(id).state };
  };

  colleagueAccepts(id) {
    const lane = this.lanes.get(id);
    const start = 0.5 + this.#events / 1e4;
    this.#write(id, { ...lane, state: "reviewed", intervals: [...lane.intervals, { event: "ELM", start, end: start }] });
  }

  async idle() {
    await this.#queue;
    for (let turns = 0; turns < 12; turns += 1) await new Promise(setImmediate);
  }
}
