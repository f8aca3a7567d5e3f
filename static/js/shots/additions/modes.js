// A shot's modes in the side panel: their numbers, the phase fit behind them, and their correction.

import { Chart } from "../../charts/chart.js";
import { latestOnly } from "../../core/api.js";
import { button, el, fill, muted, onSubmit } from "../../core/dom.js";
import { brief, plural } from "../../core/format.js";
import { submit } from "../../core/outbox.js";
import { isChanging } from "../../core/turns.js";

/** @import { ShotPage } from "../page.js" */
/**
 * @typedef {object} Mode
 * @property {number} start
 * @property {number} end
 * @property {number} frequency
 * @property {number} m
 * @property {number} n
 * @property {string} kind
 * @property {boolean} locks
 * @property {string} source
 * @property {string} reason
 * @property {number} line Null unless an array has measured its phases.
 */

const MOST_LISTED = 6;
const CYCLES_SHOWN = 6;

/** @param {Mode} mode */
const numbersOf = ({ m, n }) => `${m ?? "?"}/${n ?? "?"}`;

/** @param {Mode} mode */
function wordsFor({ start, end, frequency, kind, locks, source }) {
  const remarks = [kind === "kink" && "kink", locks && "locks", source === "review" && "corrected"].filter(Boolean);
  return [`${brief(frequency / 1000)} kHz`, `${start.toFixed(3)}–${end.toFixed(3)} s`, ...remarks].join(", ");
}

/** @param {string} name */
const numberField = (name) => el("label", {}, `${name} `, el("input", { name, type: "number", min: 0, max: 99, placeholder: "?", style: { width: "3.6em" } }));

class ModePanel {
  /** The answer of `GET /shots/{id}/modes`. @type {{ items: Mode[], base: number, faults: Record<string, string> }} */ #found;
  /** @type {number} */ #shotId;
  /** @type {Mode} */ #picked;
  #fetchModes = latestOnly();
  #fetchFit = latestOnly();
  #list = el("div", { class: "mode-list" });
  #reason = el("p", { class: "muted" });
  #fit = el("div", { class: "mode-fit" });
  #chart = new Chart(this.#fit);
  #faults = el("p", { class: "muted" });
  #form = el("form", { class: "row tight", "aria-label": "Mode numbers" }, numberField("m"), numberField("n"), el("button", {}, "Correct"));
  #cycles = button("Show its cycles on every probe", () => this.#showCycles());
  #details = el("div", { class: "stack", hidden: true }, this.#reason, this.#form, this.#fit, this.#cycles);

  /** @param {ShotPage} page */
  constructor(page) {
    this.page = page;
    this.content = fill(page.section("Modes"), this.#list, this.#details, this.#faults);
    this.content.id = "modes";
    this.#form.hidden = !page.mayReview;
    this.probesKey = page.addKey("B", "Probes", () => this.#showProbes(this.probesKey.ariaPressed !== "true"), "Show or hide the Mirnov arrays as images");
    onSubmit(this.#form, (/** @type {*} */ values) => this.#correct(values));
    page.on("shot", () => this.#open());
    page.on("labels", () => this.#load());
    page.on("view", () => this.#drawList());
    page.on("select", () => this.#followSelection());
  }

  #open() {
    const probes = this.page.shot.signals.filter((/** @type {{ role: string }} */ { role }) => role === "mirnov");
    this.probesKey.hidden = probes.length < 3;
    this.#found = null;
    this.#pick(null);
    return this.#load();
  }

  async #load() {
    const { id } = this.page.shot;
    const found = await this.#fetchModes(`shots/${id}/modes`);
    if (id !== this.page.shot.id) return;
    const isRecoloured = this.#found && this.#found.base !== found.base;
    [this.#found, this.#shotId] = [found, id];
    const faults = Object.entries(found.faults).map(([name, fault]) => el("li", {}, `${name}: ${fault}`));
    fill(this.#faults, faults.length > 0 && el("details", {}, el("summary", {}, plural(faults.length, "faulty probe")), el("ul", {}, faults)));
    const same = found.items.find((/** @type {Mode} */ { start, frequency }) => start === this.#picked?.start && frequency === this.#picked.frequency);
    // Numbers that are half typed stay, unless the mode has changed under them.
    if (same && numbersOf(same) === numbersOf(this.#picked) && same.source === this.#picked.source) this.#picked = same;
    else this.#pick(same);
    this.#drawList();
    if (isRecoloured) this.page.setFigureOptions({});
  }

  /** The longest in view, since every sawtooth may have a precursor of its own. */
  #drawList() {
    if (!this.#found) return this.#list.replaceChildren();
    const [from, to] = this.page.view;
    const inView = this.#found.items.filter(({ start, end }) => start < to && end > from);
    const rank = (/** @type {Mode} */ mode) => (mode === this.#picked ? 2 : mode.kind === "kink" ? 0 : 1);
    const longest = inView.toSorted((a, b) => rank(b) - rank(a) || b.end - b.start - (a.end - a.start)).slice(0, MOST_LISTED);
    const row = (/** @type {Mode} */ mode) =>
      button([el("strong", {}, numbersOf(mode)), wordsFor(mode)], () => this.#pick(mode === this.#picked ? null : mode, true), { "aria-pressed": mode === this.#picked });
    const others = this.#found.items.length - longest.length;
    const advice = inView.length > longest.length ? "Zoom in to list the brief ones." : "They are out of view.";
    const remark = others ? `${plural(others, "more mode")}. ${advice}` : !longest.length && "No mode was found.";
    fill(this.#list, inView.filter((mode) => longest.includes(mode)).map(row), remark && muted(remark));
  }

  /** A rotating mode's interval has its longest tearing mode's phase fit as its reason. */
  #followSelection() {
    const { selected } = this.page;
    if (selected?.event !== "RTM" || !this.#found) return;
    const shared = (/** @type {Mode} */ { start, end, kind }) => (kind === "kink" ? 0 : Math.min(end, selected.end) - Math.max(start, selected.start));
    const [likeliest] = this.#found.items.toSorted((a, b) => shared(b) - shared(a));
    if (likeliest && shared(likeliest) > 0 && !(this.#picked && shared(this.#picked) > 0)) this.#pick(likeliest);
  }

  /** @param {Mode} mode */
  async #pick(mode, isRevealed = false) {
    this.#picked = mode;
    this.#details.hidden = !mode;
    this.#drawList();
    if (!mode) return;
    this.#reason.textContent = mode.reason;
    this.#form.elements.m.value = mode.m ?? "";
    this.#form.elements.n.value = mode.n ?? "";
    this.#cycles.hidden = this.#fit.hidden = mode.line === null;
    if (mode.line !== null) {
      const figure = await this.#fetchFit(`shots/${this.#shotId}/modes/${this.#found.items.indexOf(mode)}/figure`);
      this.#fit.hidden ||= !figure.data.length;
      await this.#chart.show(figure, `shot ${this.page.shot.name} mode phases`);
    }
    if (isRevealed) this.#details.scrollIntoView({ block: "nearest" });
  }

  /** @param {boolean} areShown */
  #showProbes(areShown) {
    this.probesKey.ariaPressed = String(areShown);
    return this.page.setFigureOptions({ probes: areShown });
  }

  #showCycles() {
    const { start, end, frequency } = this.#picked;
    const [middle, half] = [(start + end) / 2, CYCLES_SHOWN / frequency / 2];
    this.page.look([middle - half, middle + half]);
    this.#showProbes(true);
  }

  /** @param {{ m: string, n: string }} typed */
  async #correct(typed) {
    const [{ review, shot }, mode] = [this.page, this.#picked];
    if (isChanging() || shot.id !== this.#shotId) return;
    const [m, n] = [typed.m, typed.n].map((text) => (text === null ? null : Number(text)));
    /** @type {HTMLElement} */ (document.activeElement).blur();
    if (mode.source === "review" && m === mode.m && n === mode.n) return;
    const path = `shots/${shot.id}/modes/${this.#found.items.indexOf(mode)}/labels`;
    const { note } = review;
    const { action, saved } = submit(`mode of shot ${shot.name}`, "POST", path, { m, n, note, base: this.#found.base, start: mode.start });
    review.history.add({ action, note, shot: { id: shot.id, name: shot.name }, selected: null });
    if (!(await saved)) review.history.remove(action);
    else if (shot.id === review.shot.id) review.note = "";
    await review.refresh();
  }
}

/** A blind opinion is given without the model's findings. @param {ShotPage} page */
export function start(page) {
  if (!page.isBlind) new ModePanel(page);
}
