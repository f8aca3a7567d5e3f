// The shots that a reviewer works through. Their order is fixed when the work starts, because
// an edit can change the very value by which they were found and sorted.

const ASKED_AT_ONCE = 100;

/** @typedef {{ id: number, state: string }} Listed */
/** @typedef {(among: number[]) => Promise<Listed>} FirstFree The first that no colleague has open, if any. */
/** @typedef {{ order: number[], undecided: number[], passedOver?: number[] }} Kept */

export class Worklist {
  /** @param {Kept} kept */
  constructor({ order, undecided, passedOver = [] }) {
    this.order = order;
    this.undecided = new Set(undecided);
    this.passedOver = new Set(passedOver); // colleagues had them, so Previous passes over them too
  }

  /** @returns {Kept} */
  get kept() {
    return { order: this.order, undecided: [...this.undecided], passedOver: [...this.passedOver] };
  }

  /** A shot that is not in the list, as from a link, goes to its front. @type {(id: number, isAccepted: boolean) => void} */
  visit(id, isAccepted) {
    if (!this.order.includes(id)) this.order = [id, ...this.order];
    this.passedOver.delete(id);
    this.undecided[isAccepted ? "delete" : "add"](id);
  }

  /** For a shot that cannot be opened, which must not bar the way to the others. @param {number} id */
  drop(id) {
    this.order = this.order.filter((other) => other !== id);
    this.undecided.delete(id);
  }

  /** @param {number} id */
  previous(id) {
    return this.order.slice(0, this.order.indexOf(id)).findLast((other) => !this.passedOver.has(other)) ?? null;
  }

  /**
   * The shot after `id`. At the end of the list, it is the first that is still undecided.
   * @param {number} id
   * @param {FirstFree} firstFree
   * @returns {Promise<number>}
   */
  async next(id, firstFree) {
    const place = this.order.indexOf(id);
    let ahead = [...this.order.slice(place + 1), ...this.order.slice(0, place).filter((other) => this.undecided.has(other))];
    while (ahead.length) {
      const asked = ahead.slice(0, ASKED_AT_ONCE);
      const free = await firstFree(asked);
      const isDoneByColleague = free?.state === "reviewed" && this.undecided.delete(free.id);
      const passed = free ? asked.indexOf(free.id) + Number(isDoneByColleague) : asked.length;
      for (const other of asked.slice(0, passed)) this.passedOver.add(other);
      if (free && !isDoneByColleague) return free.id;
      ahead = ahead.slice(passed);
    }
    return null;
  }
}
