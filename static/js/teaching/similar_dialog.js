// The grid of events that are like an example, where each is confirmed or rejected with a key.

import { post } from "../core/api.js";
import { mayReview } from "../core/context.js";
import { button, el, fill, link, muted, options, simulatedBadge } from "../core/dom.js";
import { count, milliseconds, plural, seconds } from "../core/format.js";
import { Candidates, SHOWN } from "./candidates.js";
import { traceOf } from "./drawings.js";

/** @import { Candidate, Kind, Server, Spot } from "./candidates.js" */

const COLUMNS = 4;
const MOVES = new Map([["ArrowLeft", -1], ["ArrowRight", 1], ["ArrowUp", -COLUMNS], ["ArrowDown", COLUMNS]]);

/** @type {Server} */
const server = {
  search: (search) => post("shots/similar", search),
  save: (answer) => post("shots/similar/answers", answer),
  undo: (action) => post(`actions/${action}/undo`),
};

/** @param {Candidate} candidate */
function caption({ shot_id: id, shot, simulated, start, end }) {
  const address = link(`shots/${id}?time=${(start + end) / 2}`, shot);
  Object.assign(address, { target: "_blank", title: "Open this shot in a new tab", className: "shortened", tabIndex: -1 });
  return el("figcaption", {}, address, simulatedBadge(simulated), muted(seconds(start), end > start && `, ${milliseconds(end - start)}`));
}

export class SimilarDialog {
  #candidates;
  #types;
  #grid = el("div", { class: "similar-grid" });
  #example = el("figure", { class: "tile" });
  #status = el("p", { role: "status", class: "grow" });
  #signal = el("select", { onchange: () => this.#change({ signal: this.#signal.value }) });
  #event = el("select", { onchange: () => this.#change({ event: this.#event.value || null }) });
  #name = el("input", { placeholder: "or a new type", maxLength: 40, size: 14, "aria-label": "New type" });
  /** @type {Map<string, HTMLButtonElement>} */ #keys = new Map();
  /** @type {HTMLDialogElement} */ #dialog = el("dialog", { class: "similar", "aria-label": "Find similar", tabIndex: -1 });

  /**
   * @param {Spot} example
   * @param {Kind} kind
   * @param {string[]} types The names of those that an answer may have.
   */
  constructor(example, kind, types) {
    this.#candidates = new Candidates(server, example, kind, () => this.#draw());
    this.#types = types;
  }

  /** Resolves when it is closed and every answer is saved. */
  async show() {
    const [dialog, candidates] = [this.#dialog, this.#candidates];
    const naming = el("form", { onsubmit: (/** @type {Event} */ sent) => this.#addType(sent), hidden: !mayReview }, this.#name);
    const choices = el("div", { class: "row" }, el("label", {}, "Alike in", this.#signal), el("label", {}, "Save answers as", this.#event), naming);
    const hint = muted("Each answer is saved at once, covers only the shaded time, and improves the order. Skip one that is right but badly placed.");
    const keys = [
      this.#key("Y", "It is one", () => this.#answer(true)),
      this.#key("N", "It is not", () => this.#answer(false)),
      this.#key("S", "Skip", () => candidates.answer(null)),
      this.#key("U", "Undo", () => candidates.undo()),
      button([el("kbd", {}, "Esc"), "Close"], () => dialog.close()),
    ];
    fill(dialog, el("header", {}, this.#example, el("div", { class: "stack" }, el("h2", {}, "Find similar"), choices, hint)), this.#grid, el("div", { class: "row" }, this.#status, keys));
    dialog.addEventListener("keydown", (pressed) => this.#press(pressed));
    document.body.append(dialog);
    dialog.showModal();
    dialog.focus();
    this.#draw();
    this.#attempt(() => candidates.search());
    await new Promise((resolve) => dialog.addEventListener("close", resolve));
    dialog.remove();
    await candidates.saved;
  }

  /** @type {(key: string, text: string, act: () => Promise<void>) => HTMLButtonElement} */
  #key(key, text, act) {
    return this.#keys.set(key, button([el("kbd", {}, key), text], () => this.#attempt(act))).get(key);
  }

  /** @param {KeyboardEvent} pressed */
  #press(pressed) {
    if (pressed.ctrlKey || pressed.metaKey || pressed.altKey || /** @type {Element} */ (pressed.target).matches("input, select")) return;
    if (MOVES.has(pressed.key)) this.#candidates.moveTo(this.#candidates.cursor + MOVES.get(pressed.key));
    else if (!pressed.repeat) this.#keys.get(pressed.key.toUpperCase())?.click();
  }

  /** Notices would stand behind the dialog, so it shows its own errors. @param {() => Promise<unknown>} act */
  async #attempt(act) {
    this.#dialog.focus();
    try {
      await act();
    } catch (error) {
      fill(this.#status, el("span", { class: "error" }, /** @type {Error} */ (error).message));
    }
  }

  /** @param {boolean} isEvent */
  async #answer(isEvent) {
    if (!this.#candidates.event) throw new Error("First choose the type that the answers are saved as, or name a new one.");
    await this.#candidates.answer(isEvent);
  }

  /** @param {{ signal?: string, event?: string }} choice */
  #change(choice) {
    return this.#attempt(() => Object.assign(this.#candidates, choice).search({ afresh: true }));
  }

  /** @param {Event} sent */
  #addType(sent) {
    sent.preventDefault();
    const { start, end } = this.#candidates.example;
    this.#attempt(async () => {
      const { name } = await post("shots/event-types", { name: this.#name.value, instant: start === end });
      this.#types.push(name);
      this.#name.value = "";
      await this.#change({ event: name });
    });
  }

  #draw() {
    const candidates = this.#candidates;
    const { found, items, cursor, event } = candidates;
    const [yes, no] = [true, false].map((isEvent) => candidates.answered(isEvent).length);
    const tile = (/** @type {Candidate} */ item, /** @type {number} */ place) =>
      el("figure", { class: "tile", "aria-current": place === cursor, onclick: () => candidates.moveTo(place) }, traceOf(item), caption(item));
    fill(this.#event, options([...(event ? [] : [["", "choose a type"]]), ...this.#types], event));
    // Earlier answers were about the type that was chosen then.
    this.#event.disabled = this.#name.disabled = yes + no > 0 || !mayReview;
    for (const key of "YN") this.#keys.get(key).disabled = !mayReview || !items.length;
    this.#keys.get("U").disabled = !candidates.answers.length;
    if (!this.#dialog.contains(document.activeElement) || document.activeElement.matches(":disabled")) this.#dialog.focus();
    if (!found) return fill(this.#status, "Searching…");
    fill(this.#signal, options(found.signals, found.signal));
    fill(this.#example, traceOf(found.example), el("figcaption", {}, el("b", {}, "Your example")));
    fill(this.#grid, items.length ? items.slice(0, SHOWN).map(tile) : muted(`Nothing else in ${found.signal} is like it. Try another signal.`));
    const lacking = found.lacking ? `; ${count(found.lacking)} lack ${found.signal}` : "";
    return fill(this.#status, `${count(yes)} confirmed and ${count(no)} rejected. Searched ${plural(found.searched, "shot")}${lacking}.`);
  }
}
