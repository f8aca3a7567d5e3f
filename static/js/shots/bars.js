// One row of events as elements: at most a few for each pixel, however many events it holds.

import { el } from "../core/dom.js";
import { count, seconds } from "../core/format.js";
import { colourOf } from "./event_types.js";
import { isPoint, runsOf, within } from "./review/intervals.js";
import { css, place, span } from "./spans.js";

/** @import { Interval, Span } from "./review/intervals.js" */

const MOST_DRAWN_APART = 200;
const RUN_GAP_PIXELS = 4;

/** @type {(interval: Interval & { count: number }, view: Span) => HTMLElement} */
function run({ event, start, end, count: events, suggested }, view) {
  const [left, right] = [Math.max(0, place(start, view)), Math.min(1, place(end, view))];
  const style = { left: css(left), width: css(right - left), "--colour": colourOf(event) };
  const title = `${count(events)} × ${event}${suggested ? ", suggested" : ""}. Zoom in to see each.`;
  return el("div", { class: `span run ${suggested ? "suggested" : ""}`, style, title });
}

/** @type {(interval: Interval, view: Span, pixels: number, kind?: string) => HTMLElement} */
export function bar(interval, view, pixels, kind = "") {
  const { event, start, suggested } = interval;
  const classes = `${kind} ${suggested ? "suggested" : ""}`;
  if (!isPoint(interval)) return span(interval, view, pixels, { kind: classes, text: suggested ? `${event}?` : event });
  const style = { left: css(place(start, view)), "--colour": colourOf(event) };
  return el("div", { class: `point ${classes}`, style, title: `${event} at ${seconds(start)}${suggested ? ", suggested" : ""}` });
}

/**
 * Those in view. If they are many, close ones are joined, though never a suggestion with a decision.
 * @param {Interval[]} row
 * @param {Span} view
 * @param {number} pixels
 * @returns {(Interval & { count?: number })[]}
 */
export function thinned(row, view, pixels) {
  const seen = within(row, view);
  if (seen.length <= MOST_DRAWN_APART) return seen;
  const gap = (RUN_GAP_PIXELS * (view[1] - view[0])) / pixels;
  return [true, false].flatMap((isSuggested) => runsOf(seen.filter(({ suggested }) => Boolean(suggested) === isSuggested), gap));
}

/** @type {(row: Interval[], view: Span, pixels: number) => HTMLElement[]} */
export const bars = (row, view, pixels) =>
  thinned(row, view, pixels).map((each) => (each.count > 1 ? run({ count: 0, ...each }, view) : bar(each, view, pixels)));

/** @type {(spans: Span[], view: Span, pixels: number) => HTMLElement[]} */
export const coveredBars = (spans, view, pixels) =>
  thinned(spans.map(([start, end]) => ({ event: "", start, end })), view, pixels).map((each) => span(each, view, 0, { kind: "covered", text: "reviewed" }));
