// The Grid's cards: which are on the screen, which are framed, and which one a key changes.

import { keyOf } from "./queue.js";

/**
 * @import { UndoHistory } from "../../core/undo_history.js"
 * @import { Server } from "./one_by_one.js"
 * @import { Item, ReviewQueue } from "./queue.js"
 *
 * @typedef {{ corrected?: string, isLeftOut?: boolean }} Change
 * @typedef {{ item: Item, class: string | null, isFramed: boolean }} Card
 */

const CHANGES_KEPT = 2000;

/** What the reviewer did to each card. It outlives Back, a reload and Undo. */
export class CardChanges {
  #storage;
  #key;
  /** @type {Map<string, Change>} */
  #changes;

  /**
   * @param {Pick<Storage, "getItem" | "setItem">} storage
   * @param {string} key
   */
  constructor(storage, key) {
    this.#storage = storage;
    this.#key = key;
    this.#changes = new Map(JSON.parse(storage.getItem(key) ?? "[]"));
  }

  /** @param {Item} item */
  of(item) {
    return this.#changes.get(keyOf(item)) ?? {};
  }

  /**
   * @param {Item} item
   * @param {Change} change
   */
  add(item, change) {
    this.#changes.set(keyOf(item), { ...this.of(item), ...change });
    this.#storage.setItem(this.#key, JSON.stringify([...this.#changes].slice(-CHANGES_KEPT)));
  }
}

export class Screenful {
  #room = 1;
  /** @type {number | null} Under the mouse. */
  #pointed = null;
  /** @type {number | null} Chosen by a click or an arrow key. */
  #selected = null;
  #isMouseInUse = false;
  #changes;
  #server;

  /**
   * @param {object} parts
   * @param {ReviewQueue} parts.queue
   * @param {UndoHistory<{ action: string, screen: Item[] }>} parts.history
   * @param {CardChanges} parts.changes
   * @param {Pick<Server, "save" | "undo">} parts.server
   * @param {boolean} parts.isBlind
   */
  constructor({ queue, history, changes, server, isBlind }) {
    this.queue = queue;
    this.history = history;
    this.isBlind = isBlind;
    this.#changes = changes;
    this.#server = server;
  }

  /** @returns {Card[]} */
  get cards() {
    return this.queue.shown.map((item) => {
      const { corrected, isLeftOut } = this.#changes.of(item);
      const value = corrected ?? (item.predicted === "unknown" ? null : item.predicted);
      return { item, class: value, isFramed: Boolean(value) && !isLeftOut };
    });
  }

  /**
   * The index of the card that a class would change, or null. Pointing marks a card only while
   * the mouse is on it, so the cards that it crosses on its way to a button are left alone.
   */
  get marked() {
    const index = this.#pointed ?? this.#selected ?? (this.#isMouseInUse ? null : 0);
    return index !== null && index < this.queue.shown.length ? index : null;
  }

  /** @param {number | null} index */
  point(index) {
    this.#pointed = index;
    this.#isMouseInUse = true;
  }

  /** @param {number} index */
  select(index) {
    this.#selected = Math.max(0, Math.min(this.queue.shown.length - 1, index));
    this.#pointed = null;
  }

  /** @param {number} step */
  step(step) {
    this.select(this.marked === null ? 0 : this.marked + step);
  }

  /** @param {string} value */
  correct(value) {
    if (this.marked !== null) this.#changes.add(this.queue.shown[this.marked], { corrected: value, isLeftOut: false });
  }

  toggle() {
    const card = this.marked !== null && this.cards[this.marked];
    if (card) this.#changes.add(card.item, { isLeftOut: card.isFramed });
  }

  /** @param {number} room Cards that no longer fit go back to the queue, unconfirmed. */
  fit(room) {
    this.#room = room;
    this.queue.show(this.queue.shown.slice(0, room));
  }

  get hasRoomForMore() {
    return this.queue.shown.length < Math.min(this.#room, this.queue.left);
  }

  async next() {
    await this.queue.showNext(this.#room);
    this.#startScreen();
  }

  skip() {
    this.queue.skip();
    return this.next();
  }

  revisitSkipped() {
    this.queue.revisitSkipped();
    return this.next();
  }

  /** Saves the framed cards and skips the rest. Resolves to the server's answer, or null. */
  confirm() {
    const framed = this.cards.filter((card) => card.isFramed);
    const items = framed.map(({ item }) => item);
    const labels = framed.map(({ item: { orbit_id, points, base }, class: value }) => ({ orbit_id, points, base, class: value, second_opinion: this.isBlind }));
    const { action, saved } = this.#server.save("a screen of the Grid", labels);
    this.history.add({ action, screen: this.queue.shown });
    this.queue.decide(items);
    this.queue.skip();
    return saved.then((answer) => {
      if (!answer) this.history.remove(action);
      if (answer?.events.length !== items.length) this.queue.reopen(items);
      return answer;
    });
  }

  /** Takes back the last confirmation, and shows its cards as they were left. */
  async undo() {
    const { action, screen } = this.history.last;
    this.history.remove(action);
    await this.#server.undo(action);
    this.queue.reopen(screen);
    this.queue.show(screen);
    this.#startScreen();
  }

  #startScreen() {
    this.fit(this.#room);
    this.#pointed = this.#selected = null;
    this.#isMouseInUse = false;
  }
}
