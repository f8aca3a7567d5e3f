// Small pictures in SVG: a candidate's trace, and a score's course over the runs.

/** @import { Candidate } from "./candidates.js" */

const [WIDTH, HEIGHT] = [200, 60];

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: Element[]) => SVGElement} */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @type {(kind: string, description: string, ...children: Element[]) => SVGElement} */
const picture = (kind, description, ...children) =>
  svg("svg", { class: kind, viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": description }, ...children);

/** The signal around a candidate, on its own scale, with the candidate's time shaded. @param {Candidate} candidate */
export function traceOf({ start, end, trace }) {
  const { times = [], low = [], high = [] } = trace ?? {};
  const values = [...low, ...high].filter((value) => value !== null);
  const [least, span] = [Math.min(...values), Math.max(...values) - Math.min(...values) || 1];
  const x = (/** @type {number} */ time) => (trace ? (WIDTH * (time - trace.start)) / (trace.end - trace.start) : 0);
  const y = (/** @type {number} */ value) => HEIGHT * (0.96 - (0.92 * (value - least)) / span);
  const steps = times.map((time, at) => {
    const pen = at && low[at - 1] !== null ? "L" : "M";
    return low[at] === null ? "" : `${pen}${x(time).toFixed(1)},${y(low[at]).toFixed(1)}V${y(high[at]).toFixed(1)}`;
  });
  const width = Math.max(x(end) - x(start), 3);
  const shade = svg("rect", { x: (x(start) + x(end) - width) / 2, width, height: HEIGHT });
  return picture("trace", "The signal around it", shade, svg("path", { d: steps.join("") }));
}

/** Shares from 0 to 1, the oldest first; null for fewer than two. @param {number[]} shares */
export function courseOf(shares) {
  if (shares.length < 2) return null;
  const points = shares.map((share, at) => `${(WIDTH * at) / (shares.length - 1)},${HEIGHT * (0.95 - 0.9 * share)}`);
  return picture("course", shares.map((share) => `${Math.round(100 * share)}%`).join(", "), svg("path", { d: `M${points.join("L")}` }));
}
