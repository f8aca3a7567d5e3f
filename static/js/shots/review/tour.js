// Takes a review from shot to shot along its list, with the next shot always loading ahead.

import { Refusal } from "./changes.js";

/** @import { Labels } from "./lane.js" */
/** @import { Named, Review } from "./review.js" */
/** @import { FirstFree, Worklist } from "./worklist.js" */

/**
 * @template {{ shot: Named, labels: Labels }} Loaded
 * @typedef {object} Guide
 * @property {(shotId: number) => Promise<Loaded>} load
 * @property {(loaded: Loaded) => Promise<void>} draw Called once the review holds the shot.
 * @property {(here: number, among: number[]) => ReturnType<FirstFree>} firstFree
 * @property {(message: string) => void} say
 */

/** @template {{ shot: Named, labels: Labels }} Loaded */
export class Tour {
  /** @type {Promise<Loaded>} */ #upNext;

  /**
   * @param {Review} review
   * @param {Worklist} list
   * @param {Guide<Loaded>} guide
   */
  constructor(review, list, guide) {
    this.review = review;
    this.list = list;
    this.guide = guide;
    review.onState = (shotId, isAccepted) => list.visit(shotId, isAccepted);
  }

  /** @param {Loaded} loaded */
  async arrive(loaded) {
    const { review } = this;
    if (review.shot && review.note) this.guide.say(`Your note on ${review.shot.name} is not saved yet. It waits there for your next decision.`);
    review.show(loaded.shot, loaded.labels);
    await this.guide.draw(loaded);
    this.#upNext = this.#loadNext().catch(() => /** @type {Loaded} */ (null)); // tried again when it is needed
  }

  async next() {
    const { list, review } = this;
    const here = review.shot.id;
    // If there was none, a colleague may have let one go since.
    const loaded = (await this.#upNext) ?? (await this.#loadNext((id) => list.drop(id)));
    if (!loaded) throw new Refusal(this.#whyNoMore());
    if (list.order.indexOf(loaded.shot.id) < list.order.indexOf(here)) this.guide.say("That was the last shot of this list. This earlier one is not accepted yet.");
    await this.arrive(loaded);
    review.refresh(); // it may have been loaded minutes ago
  }

  async previous() {
    const id = this.list.previous(this.review.shot.id);
    if (id === null) throw new Refusal("This is the first shot of this list.");
    await this.arrive(await this.#load(id));
  }

  /** @param {string[]} covers */
  async accept(covers) {
    const { id } = this.review.shot;
    await this.review.accept(covers);
    await this.next();
    this.review.movedOnFrom(id);
  }

  undo() {
    return this.review.undo(async (id) => this.arrive(await this.#load(id)));
  }

  /** @param {number} id */
  async #load(id) {
    await this.review.settled(id);
    return this.guide.load(id);
  }

  /** @param {(shotId: number) => void} [onFailure] */
  async #loadNext(onFailure) {
    const here = this.review.shot.id;
    const id = await this.list.next(here, (among) => this.guide.firstFree(here, among));
    if (id === null) return null;
    return this.#load(id).catch((error) => {
      onFailure?.(id);
      throw error;
    });
  }

  #whyNoMore() {
    const held = [...this.list.undecided].filter((id) => id !== this.review.shot.id).length;
    if (held) return `That was the last shot for you. Colleagues have the other ${held} open.`;
    return this.list.undecided.size ? "That was the last shot of this list." : "That was the last shot: the whole list is accepted.";
  }
}
