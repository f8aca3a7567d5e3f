// The rows above the signals: the overview, a row for each event type, and rows to compare with.

import { byId, el, fill } from "../core/dom.js";
import { bar, bars, coveredBars, thinned } from "./bars.js";
import { byStart, isPoint, rowsOf, within } from "./review/intervals.js";
import { css, place, span, stackedSpans } from "./spans.js";

/** @import { EventType } from "./event_types.js" */
/** @import { Interval, Span } from "./review/intervals.js" */
/** @import { Lane } from "./review/lane.js" */
/**
 * @typedef {object} Scene
 * @property {Lane} lane
 * @property {Record<string, Span[]>} coverage
 * @property {Interval[]} cannotTell
 * @property {Interval} selected
 * @property {Span} view
 * @property {Span} limits
 * @property {number[]} doubtful
 * @property {{ name: string, title: string, intervals: Interval[], cannotTell?: Interval[] }[]} others
 */

const MOST_DOUBTS_MARKED = 200;

/** @type {(text: string, title: string, track: HTMLElement) => HTMLElement[]} */
const named = (text, title, track) => [el("div", { class: "name", title }, text), track];

/** @type {(intervals: Interval[], view: Span, pixels: number) => HTMLElement[]} */
const hatched = (intervals, view, pixels) => thinned(intervals, view, pixels).map((each) => span(each, view, pixels, { kind: "cannot-tell", text: "cannot tell" }));

/** The events that last, from several rows, thinned and in order. @type {(rows: Iterable<Interval[]>, view: Span, pixels: number) => Interval[]} */
export const lasting = (rows, view, pixels) => [...rows].flatMap((row) => thinned(row.filter((each) => !isPoint(each)), view, pixels)).sort(byStart);

export class Rows {
  /** They outlive a redraw, so that both clicks of a double click meet the same element. @type {Map<string, HTMLElement>} */
  tracks = new Map();

  get pixels() {
    return byId("overview").clientWidth;
  }

  /** @param {EventType[]} types */
  lay(types) {
    this.tracks = new Map(types.map(({ name }) => [name, el("div", { class: "track", "data-event": name })]));
    fill(byId("lanes"), types.map(({ name, words }) => named(name, words, this.tracks.get(name))));
  }

  /** @param {Scene} scene */
  draw(scene) {
    const { pixels } = this;
    const { lane, coverage, selected, view } = scene;
    const cannotTell = rowsOf(scene.cannotTell);
    for (const [event, track] of this.tracks) {
      const isSelected = selected?.event === event && within([selected], view).length > 0;
      fill(
        track,
        hatched(cannotTell.get(event) ?? [], view, pixels),
        coveredBars(Object.hasOwn(coverage, event) ? coverage[event] : [], view, pixels),
        bars(lane.row(event), view, pixels),
        isSelected && bar(selected, view, pixels, "selected"),
      );
    }
    const other = (/** @type {Scene["others"][0]} */ { name, title, intervals, cannotTell = [] }) => {
      const rows = [...rowsOf(intervals).values()];
      const points = rows.flatMap((row) => bars(row.filter(isPoint), view, pixels));
      const unseen = [...rowsOf(cannotTell).values()].flatMap((row) => hatched(row, view, pixels));
      const drawn = [unseen, stackedSpans(lasting(rows, view, pixels), view, pixels), points];
      return named(name, title, el("div", { class: "track", "aria-label": title, role: "img" }, drawn));
    };
    fill(byId("others"), scene.others.map(other));
    this.#drawOverview(scene, pixels);
  }

  /** @type {(scene: Scene, pixels: number) => void} */
  #drawOverview({ lane, view, limits, doubtful }, pixels) {
    const [from, to] = view.map((time) => place(time, limits));
    const doubt = (/** @type {number} */ time) => el("div", { class: "doubt", style: { left: css(place(time, limits)) }, title: "A doubtful transition" });
    fill(
      byId("overview"),
      stackedSpans(lasting(lane.rows.values(), limits, pixels), limits, pixels),
      doubtful.slice(0, MOST_DOUBTS_MARKED).map(doubt),
      el("div", { class: "view", style: { left: css(from), width: css(to - from) } }),
    );
  }
}
