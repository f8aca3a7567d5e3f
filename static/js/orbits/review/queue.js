// One pass through a queue of derived orbits. Each is offered until it is decided or skipped.

/**
 * @typedef {{ orbit_id: number, points: number } & Record<string, any>} Item
 * @typedef {{ items: Item[], total: number, held: number }} QueuePage
 */

const MOST_PER_REQUEST = 5000;

/** @param {Item} item */
export const keyOf = (item) => `${item.orbit_id}/${item.points}`;

/**
 * @param {Item[]} items
 * @param {Item[]} unwanted
 */
function without(items, unwanted) {
  const keys = new Set(unwanted.map(keyOf));
  return items.filter((item) => !keys.has(keyOf(item)));
}

export class ReviewQueue {
  /** @type {Item[]} On the screen. */
  shown = [];
  /** @type {Item[]} */
  skipped = [];
  /** The size of the server's queue, and how many of those colleagues have open. */
  total = 0;
  held = 0;

  /** @type {Item[]} Taken off the screen undecided; they come before all others. */
  #returned = [];
  /** @type {Set<string>} Some queues keep an orbit after it is decided, and any may lag behind. */
  #decided = new Set();
  /** @type {Item[]} */
  #fetched = [];
  #notFetched = 0;
  #offset = 0;
  #reading = Promise.resolve();
  #read;

  /** @param {(offset: number, limit: number) => Promise<QueuePage>} read */
  constructor(read) {
    this.#read = read;
  }

  get upcoming() {
    return [...this.#returned, ...this.#notYetMet(this.#fetched)];
  }

  /** How many are still to be decided in this pass, with those on the screen. */
  get left() {
    // An orbit that was opened by a link may also be among those not yet fetched.
    const most = Math.max(this.shown.length, this.total - this.held);
    return Math.min(most, this.shown.length + this.upcoming.length + this.#notFetched);
  }

  /** @param {Item[]} items */
  #notYetMet(items) {
    return without(items, [...this.shown, ...this.skipped, ...this.#returned]).filter((item) => !this.#decided.has(keyOf(item)));
  }

  /** @param {number} number How many fit on the screen. */
  async showNext(number) {
    this.show([]);
    if (this.upcoming.length < number) await this.refill(number);
    this.show(this.upcoming.slice(0, number));
  }

  /** @param {Item[]} items What they push off the screen comes next. */
  show(items) {
    this.#returned = without([...this.shown, ...this.#returned], items);
    this.skipped = without(this.skipped, items);
    this.shown = items;
  }

  /** @param {Item[]} items */
  decide(items) {
    for (const item of items) this.#decided.add(keyOf(item));
    [this.shown, this.skipped, this.#returned] = [this.shown, this.skipped, this.#returned].map((list) => without(list, items));
  }

  /** @param {Item[]} items Their decision was undone or refused. */
  reopen(items) {
    for (const item of items) this.#decided.delete(keyOf(item));
    this.#offset = 0;
  }

  skip() {
    this.skipped.push(...this.shown.splice(0));
  }

  revisitSkipped() {
    this.#returned.push(...this.skipped.splice(0));
  }

  /** For a new model, which has its own order and doubts. What is on the screen stays. */
  restart() {
    this.skipped = [];
    this.#decided.clear();
    this.#fetched = [];
    this.#offset = 0;
  }

  /** @param {number} wanted How many upcoming ones to have at hand. */
  refill(wanted) {
    const refill = async () => {
      const isFromStart = this.#offset === 0;
      await this.#fetch(this.#offset, wanted);
      // Colleagues' work shifts the queue, so only a look from its start shows that nothing is left.
      if (!isFromStart && this.#fetched.length < wanted) await this.#fetch(0, wanted);
    };
    this.#reading = this.#reading.then(refill, refill);
    return this.#reading;
  }

  /**
   * Reads on past what was met. The server leases what it lists first, so the next reading
   * starts at what is on the screen, and not at what was skipped long ago.
   * @param {number} offset
   * @param {number} wanted
   */
  async #fetch(offset, wanted) {
    for (let limit = 2 * wanted; ; limit = Math.min(2 * limit, MOST_PER_REQUEST)) {
      const { items, total, held } = await this.#read(offset, limit);
      const fresh = this.#notYetMet(items);
      const notFetched = Math.max(0, total - held - offset - items.length);
      offset += fresh.length ? items.indexOf(fresh[0]) : items.length;
      if (fresh.length >= wanted || !notFetched || (fresh.length && limit === MOST_PER_REQUEST)) {
        Object.assign(this, { total, held });
        this.#fetched = fresh;
        this.#notFetched = notFetched;
        this.#offset = Math.max(0, offset - this.shown.length);
        return;
      }
    }
  }
}
