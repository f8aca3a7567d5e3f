// The decisions that a tab can undo, oldest first. They outlive a reload.

import { UnsavedNotes } from "./unsaved_notes.js";

const KEPT = 200;

/**
 * Each kind of work has a history of its own, so that Undo never reaches from a blind opinion
 * back to a label that the page could not show.
 * @template {{ action: string }} Decision
 */
export class UndoHistory {
  #storage;
  #key;

  /**
   * @param {Pick<Storage, "getItem" | "setItem">} storage
   * @param {{ workspace: string, name: string }} reviewer
   * @param {string} page
   * @param {boolean} isBlind
   */
  constructor(storage, { workspace, name }, page, isBlind) {
    this.#storage = storage;
    this.#key = `fluxmark/${workspace}/${name}/undo/${page}/${isBlind ? "opinions" : "labels"}`;
    this.notes = new UnsavedNotes(storage, `${this.#key}/notes`);
  }

  /** @returns {Decision[]} */
  get decisions() {
    return JSON.parse(this.#storage.getItem(this.#key) ?? "[]");
  }

  get last() {
    return this.decisions.at(-1);
  }

  /** @param {Decision} decision */
  add(decision) {
    this.#keep([...this.decisions, decision].slice(-KEPT));
  }

  /** @param {string} action A decision that was undone, or that the server refused. */
  remove(action) {
    this.#keep(this.decisions.filter((decision) => decision.action !== action));
  }

  /** @param {Decision[]} decisions */
  #keep(decisions) {
    this.#storage.setItem(this.#key, JSON.stringify(decisions));
  }
}
