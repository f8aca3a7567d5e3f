// The derived orbits that come next: from one of the server's queues, or picked on another page.

import { get } from "../core/api.js";
import { query, remember } from "../core/context.js";
import { byId, fill, options } from "../core/dom.js";
import { count } from "../core/format.js";
import { flush } from "../core/outbox.js";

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

export const keyOf = (item) => `${item.orbit_id}/${item.points}`;

/** Opens the review page on just these derived orbits. */
export function reviewPicked(title, items) {
  sessionStorage.picked = JSON.stringify({ title, items });
  location.assign("orbits/review?queue=picked");
}

export class Feed {
  constructor(ahead, onChange) {
    this.ahead = ahead;
    this.reset();
    this.showChoices();
    byId("queue").addEventListener("change", ({ target }) => {
      remember({ queue: target.value });
      this.reset();
      onChange();
    });
  }

  get name() {
    return query.get("queue") ?? "default";
  }

  get picked() {
    return JSON.parse(sessionStorage.picked ?? '{"title": "Picked", "items": []}');
  }

  reset() {
    this.upcoming = [];
    this.passed = new Set(); // shown or decided: never offered twice in one round
    this.skipped = 0;
    this.offset = 0;
    this.round = Symbol();
  }

  async showChoices() {
    const show = (sizes) => {
      const text = ([name, title]) => [name, sizes ? `${title} (${count(sizes[name])})` : title];
      const picked = this.name === "picked" ? [["picked", this.picked.title]] : [];
      fill(byId("queue"), options([...picked, ...Object.entries(QUEUES).map(text)], this.name));
    };
    if (!byId("queue").length) show(null);
    show(await get("orbits/queues", this.filter()));
  }

  filter() {
    return Object.fromEntries(["plot_id", "dataset_id", "predicted"].map((name) => [name, query.get(name)]));
  }

  pass(items) {
    for (const item of items) this.passed.add(keyOf(item));
    this.upcoming = this.upcoming.filter((item) => !this.passed.has(keyOf(item)));
  }

  putBack(item) {
    this.passed.delete(keyOf(item));
    this.upcoming.unshift(item);
    this.offset = 0;
  }

  async take(number) {
    if (this.upcoming.length < number) await this.refill();
    const items = this.upcoming.slice(0, number);
    this.pass(items);
    return items;
  }

  async refill() {
    const { round } = this;
    const isNew = (item) => !this.passed.has(keyOf(item));
    if (this.name === "picked") {
      this.upcoming = this.picked.items.filter(isNew);
      byId("left").textContent = `${count(this.upcoming.length)} more`;
      return;
    }
    await flush();
    // The queue is read again each time, from just behind what was skipped: decisions leave it.
    const settled = new Set([...this.passed].slice(0, -this.ahead));
    let offset = this.offset;
    for (let limit = 2 * this.ahead; ; limit *= 2) {
      const page = await get("orbits/queue", { queue: this.name, ...this.filter(), limit, offset });
      if (round !== this.round) return;
      const fresh = page.items.filter(isNew);
      if (fresh.length < this.ahead && page.items.length === limit) continue;
      offset += Math.max(0, page.items.findIndex((item) => !settled.has(keyOf(item))));
      Object.assign(this, { upcoming: fresh, offset });
      byId("left").textContent = `${count(page.total)} left`;
      return;
    }
  }
}
