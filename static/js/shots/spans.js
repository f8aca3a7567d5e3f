// Intervals as coloured bars on a track.

import { el } from "../core/dom.js";
import { milliseconds, seconds } from "../core/format.js";
import { colourOf } from "./event_types.js";

const LETTER_PIXELS = 8;

export const place = (time, [start, end]) => (time - start) / (end - start);
export const css = (share) => `${100 * share}%`;

/** Null if it lies outside `view`. The text is left out where the bar is too short for it. */
export function span(interval, view, pixels, { kind = "", text = interval.event } = {}) {
  const [left, right] = [Math.max(0, place(interval.start, view)), Math.min(1, place(interval.end, view))];
  if (right <= left) return null;
  const style = { left: css(left), width: css(right - left), "--colour": colourOf(interval.event) };
  const title = `${text}: ${seconds(interval.start)} to ${seconds(interval.end)}, ${milliseconds(interval.end - interval.start)}`;
  const room = ((right - left) * pixels) / LETTER_PIXELS;
  const fitting = room > text.length ? text : room > 1 && kind !== "cannot-tell" ? text[0] : "";
  return el("div", { class: `span ${kind}`, style, title }, fitting);
}

/** All events on one track. While an earlier one lasts, the later has only the lower half. */
export function stackedSpans(intervals, view, pixels) {
  let covered = -Infinity;
  return intervals.flatMap((interval) => {
    const alone = Math.min(interval.end, Math.max(interval.start, covered));
    covered = Math.max(covered, interval.end);
    const kind = interval.suggested ? "suggested" : "";
    return [span({ ...interval, end: alone }, view, 0, { kind: `lower ${kind}` }), span({ ...interval, start: alone }, view, pixels, { kind })];
  });
}
