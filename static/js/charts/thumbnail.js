// A small picture of points in the unit square.

import { el } from "../core/dom.js";
import { Scale, cleared, paintTrace } from "./painter.js";

export function thumbnail({ x, y }, width, height, description) {
  const canvas = el("canvas", { class: "thumbnail", role: "img", "aria-label": description });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const scales = [new Scale([-0.04, 1.04], 0, width), new Scale([-0.08, 1.08], height, 0)];
  // Between the two themes' inks, so that a change of theme needs no repainting.
  const trace = { x, y, mode: "markers", marker: { size: 1.4 } };
  paintTrace(cleared(canvas, width, height), trace, ...scales, "#6f8096");
  return canvas;
}
