// The shot page: it draws a review, and is what its keys, gestures and additions act on.

import { get } from "../core/api.js";
import { context, mayReview } from "../core/context.js";
import { byId, el } from "../core/dom.js";
import { keyButton } from "../core/keys.js";
import { notify } from "../core/notices.js";
import { isChanging } from "../core/turns.js";
import { UndoHistory } from "../core/undo_history.js";
import { declaredTypes, reloadedTypes } from "./event_types.js";
import { Refusal } from "./review/changes.js";
import { isPoint, nearest, within } from "./review/intervals.js";
import { asIntervals } from "./review/lane.js";
import { Review } from "./review/review.js";
import { Rows, lasting } from "./rows.js";
import { reviewServer } from "./server.js";
import { Signals } from "./signals.js";

/** @import { Timeline } from "./colouring.js" */
/** @import { Interval, Span } from "./review/intervals.js" */
/** @import { Change } from "./review/lane.js" */
/** @typedef {"shot" | "select" | "view" | "types" | "labels"} News */

const HIDDEN_ROWS = `fluxmark/${context.workspace}/hidden-rows`;
const MOST_GUIDE_LINES = 30; // of one point event; more would hide the signals

/** Says why, if the reviewer asked for what cannot be done. @param {unknown} error */
export function sayRefusal(error) {
  if (!(error instanceof Refusal)) throw error;
  notify(error.message);
}

export class ShotPage {
  mayReview = mayReview;
  types = declaredTypes();
  /** The answer of `GET /shots/{id}`. @type {*} */ shot;
  /** Another method's account, to look at. @type {Timeline & { name: string }} */ compared = null;
  /** The stretch of "cannot tell" that was clicked. @type {Interval & { reason: string }} */ pickedUnknown = null;
  /** @type {Set<string>} */ hidden = new Set(JSON.parse(localStorage[HIDDEN_ROWS] ?? "[]"));
  /** @type {Change} */ #previewed = null;
  #news = new EventTarget();
  #rows = new Rows();
  /** @type {unknown} */ #drawnLabels;

  /** @param {boolean} isBlind */
  constructor(isBlind) {
    this.isBlind = isBlind;
    this.review = new Review(reviewServer(isBlind), new UndoHistory(sessionStorage, context, "shots", isBlind), () => this.#onReview());
    this.signals = new Signals(byId("signals"), () => this.#onView());
    this.signals.options = { evidence: !isBlind };
    this.#rows.lay(this.shownTypes);
    new ResizeObserver(() => this.draw()).observe(byId("overview"));
  }

  get shownTypes() {
    return this.types.filter(({ name }) => !this.hidden.has(name));
  }

  /** The rows that are shown. No edit reaches the others. */
  get lane() {
    return this.review.lane.only((event) => this.#rows.tracks.has(event));
  }

  get selected() {
    return this.review.selected;
  }

  /** @returns {Span} */
  get view() {
    return /** @type {Span} */ (this.signals.view);
  }

  /** @returns {Span} */
  get limits() {
    return [this.shot.start, this.shot.end];
  }

  /** The time under the pointer, or null. @returns {number} */
  get pointed() {
    return this.signals.pointed;
  }

  get pixelSeconds() {
    return (this.view[1] - this.view[0]) / this.#rows.pixels;
  }

  /** @returns {Timeline} */
  get model() {
    return this.isBlind ? { intervals: [], cannot_tell: [] } : this.shot.timelines.default;
  }

  /** @type {(news: News, listener: () => void) => void} */
  on(news, listener) {
    this.#news.addEventListener(news, listener);
  }

  /** A part of the side panel, for an addition to fill. @param {string} title */
  section(title) {
    const content = el("div", { class: "stack" });
    byId("additions").append(el("details", { open: true }, el("summary", {}, title), content));
    return content;
  }

  /** @type {(key: string, text: string, action: () => void, title?: string) => HTMLElement} */
  addKey(key, text, action, title) {
    return byId("added-keys").appendChild(keyButton(key, text, () => isChanging() || action(), { title }));
  }

  /** @type {(view: Span, restMs?: number) => void} */
  look(view, restMs) {
    this.signals.look(view, restMs);
  }

  /** @param {object} options More query parameters of the figure. */
  setFigureOptions(options) {
    Object.assign(this.signals.options, options);
    return this.shot && this.signals.sharpen();
  }

  /** After the event types or this shot's labels were changed by other means than the review. */
  async reload() {
    this.types = await reloadedTypes();
    this.#layRows();
    await this.review.refresh();
  }

  /** @param {number} id @param {Span} [view] */
  async load(id, view) {
    const options = JSON.stringify(this.signals.parameters());
    const [shot, labels, figure] = await Promise.all([get(`shots/${id}`), this.review.server.labels(id), this.signals.fetchWhole(id, view)]);
    return { shot, labels, figure, options };
  }

  /** @param {Awaited<ReturnType<ShotPage["load"]>>} loaded */
  async open({ shot, figure, options }) {
    Object.assign(this, { shot, compared: null, pickedUnknown: null });
    this.#previewed = null;
    this.#drawnLabels = this.review.labels;
    const drawn = this.signals.open(shot, figure);
    this.#tell("shot", "select");
    await drawn;
    // It was loaded ahead, and channels may have been hidden since.
    if (options !== JSON.stringify(this.signals.parameters())) this.signals.sharpen();
  }

  /** Selects an event, or else explains the "cannot tell" at that time. @type {(found: Interval, event?: string, time?: number) => void} */
  pick(found, event, time) {
    this.pickedUnknown = found ? null : nearest(this.model.cannot_tell.filter((each) => each.event === event), time, 0);
    this.review.select(found);
  }

  /** Pans until the selected event is in view. */
  reveal() {
    const { selected, view } = this;
    if (selected && !within([selected], view).length) this.look([selected.start - (view[1] - view[0]) / 2, selected.start + (view[1] - view[0]) / 2]);
  }

  /** Returns the change, or null if it was refused. @param {() => Change} makeChange */
  edit(makeChange) {
    if (isChanging() || !mayReview) return null;
    try {
      const change = makeChange();
      this.review.edit(change);
      if (change.remark) notify(change.remark);
      return change;
    } catch (error) {
      sayRefusal(error);
      return null;
    }
  }

  /** Shows what a drag would do if it ended here. @param {() => Change} makeChange */
  preview(makeChange) {
    this.#previewed = null;
    try {
      this.#previewed = makeChange?.();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
    this.draw();
  }

  /** @type {(event: string, isShown: boolean) => void} */
  showRow(event, isShown) {
    this.hidden[isShown ? "delete" : "add"](event);
    localStorage[HIDDEN_ROWS] = JSON.stringify([...this.hidden]);
    this.#layRows();
    this.#onReview();
  }

  draw() {
    if (!this.shot || this.shot.id !== this.review.shot.id) return;
    const { view, limits, compared, isBlind, shot } = this;
    const lane = this.#previewed ? this.lane.after(this.#previewed) : this.lane;
    const selected = this.#previewed?.select ?? this.selected;
    const opinions = Object.entries(isBlind ? {} : shot.opinions).map(([name, intervals]) => ({
      name,
      title: `The second opinion of ${name}`,
      intervals: [...intervals, ...asIntervals(shot.opinion_points[name])],
    }));
    const method = compared && { ...compared, cannotTell: compared.cannot_tell, title: `${compared.name}, for comparison only` };
    const [coverage, doubtful] = [this.review.labels.coverage, isBlind ? [] : shot.doubtful_times];
    this.#rows.draw({ lane, coverage, cannotTell: this.model.cannot_tell, selected, view, limits, doubtful, others: [method, ...opinions].filter(Boolean) });
    const points = [...lane.rows.values()].map((row) => within(row, view).filter(isPoint));
    const lines = [...points.filter((row) => row.length <= MOST_GUIDE_LINES).flat(), ...(selected && isPoint(selected) ? [selected] : [])];
    this.signals.colour(compared?.intervals ?? lasting(lane.rows.values(), view, this.#rows.pixels), lines);
  }

  #layRows() {
    this.#rows.lay(this.shownTypes);
    this.#tell("types");
  }

  #onReview() {
    const { review } = this;
    if (review.shot.id !== this.shot?.id) return; // `open` follows
    if (this.hidden.has(review.selected?.event)) review.selected = null;
    if (review.selected) this.pickedUnknown = null;
    this.draw();
    this.#tell("select");
    if (this.#drawnLabels !== review.labels) this.#tell("labels");
    this.#drawnLabels = review.labels;
  }

  #onView() {
    this.draw();
    this.#tell("view");
  }

  /** @param {News[]} all */
  #tell(...all) {
    for (const news of all) this.#news.dispatchEvent(new Event(news));
  }
}
