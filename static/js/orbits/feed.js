// Where the derived orbits come from: one of the server's queues, or those picked on another page.

import { get, withQuery } from "../core/api.js";
import { query } from "../core/context.js";
import { byId, el, fill, link, options } from "../core/dom.js";
import { count } from "../core/format.js";
import { flush } from "../core/outbox.js";
import { fetched } from "../core/turns.js";
import { ReviewQueue, keyOf } from "./review/queue.js";

const QUEUES = {
  default: "Misclassified, then unlabelled",
  misclassified: "Misclassified",
  unlabelled: "Unlabelled",
  least_certain: "Least certain",
  changes_with_length: "Class changes with length",
  disputed: "Confirmed, yet disputed",
  second_opinion: "Blind second opinion",
  disagreements: "Reviewers disagree",
};
const RECOUNT_MS = 400;

/** Opens the review page on just these derived orbits. Their `predicted` classes are the model `by`'s. */
export function reviewPicked(title, items, by) {
  sessionStorage.picked = JSON.stringify({ title, by, items: items.map(({ orbit_id, points, predicted }) => ({ orbit_id, points, predicted })) });
  location.assign("orbits/review?queue=picked");
}

/** Another queue or filter is another page, so a blind review can never turn into a sighted one. */
export function reopenWith(changes) {
  location.assign(addressWith(changes));
}

const addressWith = (changes) => withQuery(location.pathname, { ...Object.fromEntries(query), orbit: null, points: null, ...changes });

export class Feed {
  constructor(usualQueue) {
    this.name = query.get("queue") ?? usualQueue;
    this.isBlind = this.name === "second_opinion";
    this.picked = this.name === "picked" && JSON.parse(sessionStorage.picked ?? '{"title": "Picked", "items": []}');
    this.filter = { plot_id: query.get("plot_id"), dataset_id: query.get("dataset_id"), predicted: this.isBlind ? null : query.get("predicted") };
    this.queue = new ReviewQueue((offset, limit) => this.read(offset, limit));
    const choices = [...(this.picked ? [["picked", this.picked.title]] : []), ...Object.entries(QUEUES)];
    fill(byId("queue"), options(choices, this.name)).addEventListener("change", ({ target }) => reopenWith({ queue: target.value }));
    this.showLimit();
  }

  async read(offset, limit) {
    if (this.picked) return { items: this.picked.items.slice(offset, offset + limit), total: this.picked.items.length, held: 0 };
    await flush(); // decisions leave the queue
    return fetched(() => get("orbits/queue", { queue: this.name, ...this.filter, limit, offset }));
  }

  /** The answer for which this orbit was picked, if that was not the active model's. */
  pickedAnswer(item) {
    const predicted = this.picked.by && this.picked.items.find((other) => keyOf(other) === keyOf(item))?.predicted;
    return predicted ? { by: this.picked.by, predicted } : null;
  }

  async showLimit() {
    const { plot_id: plot, dataset_id: dataset, predicted } = this.filter;
    if (this.picked || !(plot || dataset || predicted)) return;
    const place = plot ? `the plot “${(await get(`plots/${plot}`)).name}”` : dataset && "one dataset";
    const limit = [place, predicted && `orbits predicted ${predicted}`].filter(Boolean).join(", and to ");
    const lift = () => link(addressWith({ plot_id: null, dataset_id: null, predicted: null }), "Show all");
    fill(byId("limit"), `This queue is limited to ${limit}. `, lift()).hidden = false;
    if (place) fill(byId("within"), el("span", { class: "shortened", title: place }, `Only ${place}.`), lift()).hidden = false;
  }

  /** How much is left, and why, when nothing is, the queue's size is not 0. */
  showCounts() {
    const { left, skipped, held, total } = this.queue;
    const some = (number, text) => number > 0 && `${count(number)} ${text}`;
    byId("left").textContent = [`${count(left)} left`, some(skipped.length, "skipped"), some(held, "with colleagues")].filter(Boolean).join(", ");
    const staying = this.picked ? 0 : total - held - skipped.length;
    byId("empty-title").textContent = total || skipped.length ? "You have reached the end of this queue" : "This queue is empty";
    const reasons = [
      held > 0 && `Colleagues have ${count(held)} open. Those that they leave undecided are free again within five minutes.`,
      staying > 0 && `It still holds ${count(staying)} that you have just labelled.`,
    ];
    byId("empty-reasons").textContent = reasons.filter(Boolean).join(" ");
    Object.assign(byId("revisit"), { hidden: !skipped.length, textContent: `Go back to the ${count(skipped.length)} skipped or left out` });
    clearTimeout(this.recounting);
    this.recounting = setTimeout(() => this.showSizes().catch(() => {}), RECOUNT_MS); // the next turn tries again
  }

  async showSizes() {
    await flush();
    const sizes = await get("orbits/queues", this.filter);
    for (const choice of byId("queue").options) {
      if (choice.value in sizes) choice.text = `${QUEUES[choice.value]} (${count(sizes[choice.value])})`;
    }
  }
}
