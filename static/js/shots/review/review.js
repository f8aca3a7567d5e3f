// The state of a review: which shot is shown, its lane, the selection, the note and the undo history.
// Every decision is made from what is shown, and names the shot that is shown.

import { Refusal } from "./changes.js";
import { bare } from "./intervals.js";
import { Lane } from "./lane.js";

/** @import { UndoHistory } from "../../core/undo_history.js" */
/** @import { Interval } from "./intervals.js" */
/** @import { Change, Labels } from "./lane.js" */

/** @typedef {{ id: number, name: string }} Named */
/** @typedef {{ id: number, overwrote?: boolean }} Answer Null if the decision was refused or given up. */
/** @typedef {{ action: string, saved: Promise<Answer> }} Sent */
/**
 * @typedef {object} Server
 * @property {(shot: Named, body: object) => Sent} edit
 * @property {(shot: Named, body: object) => Sent} accept
 * @property {(action: string) => Promise<Answer>} undo
 * @property {(shotId: number) => Promise<Labels>} labels
 */
/**
 * @typedef {object} Decision
 * @property {string} action
 * @property {Named} shot
 * @property {Interval} selected What was selected before it.
 * @property {string} note
 * @property {string[]} [covers] The event types, if it accepted the shot.
 * @property {number} [movedOnTo] The shot that accepting it opened.
 */

export class Review {
  /** @type {Named} */ shot;
  /** @type {Labels} */ labels;
  /** @type {Lane} */ lane;
  /** @type {Interval} */ selected = null;
  /** @type {Map<number, Promise<unknown>>} */ #saving = new Map();
  #version = 0; // of what is shown; an answer about an older one is dropped
  #isOutdated = false; // the server holds something other than what is shown

  /**
   * @param {Server} server
   * @param {UndoHistory<Decision>} history
   * @param {() => void} onChange
   */
  constructor(server, history, onChange) {
    this.server = server;
    this.history = history;
    this.onChange = onChange;
    /** Told whenever a shot is, or turns out not to be, accepted. @type {(shotId: number, isAccepted: boolean) => void} */
    this.onState = () => {};
  }

  /** A note waits with its own shot until the next decision on that shot. */
  get note() {
    return this.history.notes.get(this.shot.id);
  }

  set note(text) {
    this.history.notes.set(this.shot.id, text);
  }

  get isAccepted() {
    return this.labels.state === "reviewed";
  }

  /** Resolves once the server has answered every decision on a shot. @param {number} shotId */
  async settled(shotId) {
    await this.#saving.get(shotId);
  }

  /** @type {(shot: Named, labels: Labels, selected?: Interval) => void} */
  show(shot, labels, selected = null) {
    this.#version += 1;
    this.#isOutdated = false;
    Object.assign(this, { shot, labels, lane: Lane.of(labels) });
    this.onState(shot.id, this.isAccepted);
    this.select(selected);
  }

  /** Only the very interval is selected, never a similar one. @param {Interval} interval */
  select(interval) {
    this.selected = this.lane.find(interval);
    this.onChange();
  }

  /** Takes the lane from the server again, unless the reviewer acts in the meantime. */
  async refresh() {
    const version = this.#version;
    const labels = await this.server.labels(this.shot.id);
    if (version === this.#version) this.show(this.shot, labels, this.selected);
  }

  /** @param {Change} change */
  edit(change) {
    if (!change.remove.every((interval) => this.lane.find(interval))) throw new Refusal("That interval has just changed. Look at it again.");
    // Over a colleague's acceptance, an edit from a page that showed none must reopen the shot.
    const body = { base: this.labels.base, remove: change.remove.map(bare), add: change.add.map(bare), reviewed: this.isAccepted ? null : false };
    this.#decide(this.server.edit, body, {});
    this.lane = this.lane.after(change);
    if (this.labels.state === "unreviewed") this.labels = { ...this.labels, state: "partial" };
    this.select(change.select);
  }

  /** @param {string[]} covers The event types whose rows are shown. */
  async accept(covers) {
    if (!covers.length) throw new Refusal("Every row is hidden, so there is nothing to accept.");
    const seen = this.labels;
    await this.settled(this.shot.id);
    if (this.#isOutdated || this.labels !== seen) {
      await this.refresh();
      throw new Refusal("The shot was not accepted, because its labels have just changed. Look at it again.");
    }
    const { last } = this.history;
    const isRepeat = this.isAccepted && last?.shot.id === this.shot.id && String(last.covers) === String(covers) && !this.note;
    if (isRepeat) return;
    this.#decide(this.server.accept, { covers, base: seen.base, suggested_by: seen.suggested_by }, { covers });
    this.labels = { ...this.labels, state: "reviewed" };
    this.onState(this.shot.id, true);
    this.onChange();
  }

  /** Notes that accepting `shotId` led to the shot now shown, from which Undo may go back. @param {number} shotId */
  movedOnFrom(shotId) {
    const { last } = this.history;
    if (last?.shot.id !== shotId || !last.covers) return;
    this.history.remove(last.action);
    this.history.add({ ...last, movedOnTo: this.shot.id });
  }

  /**
   * Takes back the last decision with its shot on the screen, and selects what was selected then.
   * If the reviewer has left that shot on purpose, it is only opened.
   * @param {(shotId: number) => Promise<void>} open
   */
  async undo(open) {
    await Promise.all(this.#saving.values());
    const { last } = this.history;
    if (!last) throw new Refusal("There is nothing to undo.");
    const isExpected = [last.shot.id, last.movedOnTo].includes(this.shot.id);
    if (last.shot.id !== this.shot.id) await open(last.shot.id);
    if (!isExpected) throw new Refusal(`Your last decision was on this shot, ${last.shot.name}. Press U again to undo it.`);
    this.history.remove(last.action);
    this.#version += 1;
    const answer = await this.server.undo(last.action);
    if (answer) this.note ||= last.note;
    this.show(this.shot, await this.server.labels(last.shot.id), last.selected);
  }

  /** @type {(send: Server["edit"], body: object, more: Partial<Decision>) => void} */
  #decide(send, body, more) {
    const { note, selected } = this;
    const shot = { id: this.shot.id, name: this.shot.name };
    const { action, saved } = send(shot, { ...body, note });
    const decision = { action, shot, note, selected: selected && bare(selected), ...more };
    this.history.add(decision);
    this.note = "";
    this.#version += 1;
    const saving = saved.then((answer) => {
      if (!answer?.id) this.history.remove(action);
      if (!answer) this.#refused(decision);
      if (answer?.overwrote) this.onState(shot.id, false);
      if (shot.id !== this.shot.id) return;
      this.#isOutdated ||= !answer || Boolean(answer.overwrote);
      if (this.#saving.get(shot.id) === saving) this.refresh();
    });
    this.#saving.set(shot.id, saving);
  }

  /** @param {Decision} decision */
  #refused({ shot, note, covers }) {
    this.history.notes.set(shot.id, this.history.notes.get(shot.id) || note);
    if (covers) this.onState(shot.id, false);
  }
}
