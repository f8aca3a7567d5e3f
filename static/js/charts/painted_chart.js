// A chart with many points: Plotly draws the titles and handles the mouse, and a canvas beneath it
// has the data and the axes. Every axis of such a figure comes with its range.

import { el } from "../core/dom.js";
import { Chart, pageTheme } from "./chart.js";
import { PaintedAxis, titleOnly } from "./painted_axes.js";
import { Scale, cleared, numbers, paintRectangle, paintTrace } from "./painter.js";

const CLICK_PIXELS = 4;
const PLOTLY_LAG_MS = 100;
const NOTHING = [];
const axisKey = (id) => `${id[0]}axis${id.slice(1)}`;
const axesOf = (trace) => [trace.xaxis ?? "x", trace.yaxis ?? "y"];

export class PaintedChart extends Chart {
  constructor(element, config) {
    super(element, { doubleClick: false, ...config });
    this.canvas = el("canvas");
    element.prepend(this.canvas);
    this.marks = []; // more traces, for the screen only
    this.boxes = []; // the same for rectangles
    // Plotly must know the present ranges before it turns a drag into new ones.
    for (const kind of ["pointermove", "pointerdown", "wheel"]) element.addEventListener(kind, () => this.lagging && this.catchUp(), { capture: true, passive: true });
  }

  drawnByPlotly() {
    this.equalise();
    const titles = [...this.paintedAxes(this.canvas.getContext("2d"))].map(([id, { depth }]) => [axisKey(id), titleOnly(this.axis(id), depth)]);
    const data = this.panels().map(([xaxis, yaxis]) => ({ type: "scatter", x: NOTHING, y: NOTHING, xaxis, yaxis }));
    // A copy, since Plotly writes into its layout, and takes an unchanged object for an unchanged axis.
    return { data, layout: structuredClone({ ...this.figure.layout, ...Object.fromEntries(titles), shapes: [], meta: undefined, showlegend: false, hovermode: false }) };
  }

  panels() {
    return [...new Map(this.figure.data.map((trace) => [String(axesOf(trace)), axesOf(trace)])).values()];
  }

  paintedAxes(pen) {
    const { layout } = pageTheme().template;
    return new Map(this.panels().flat().map((id) => [id, new PaintedAxis(pen, id[0], this.axis(id), this.scale(id), layout)]));
  }

  paintAxes(pen) {
    const axes = this.paintedAxes(pen);
    for (const [x, y] of this.panels()) {
      axes.get(x).paintGrid(this.scale(y));
      axes.get(y).paintGrid(this.scale(x));
    }
    for (const [id, axis] of axes) axis.paint(this.scale(this.axis(id).anchor ?? (id[0] === "x" ? "y" : "x")));
  }

  async redraw() {
    this.paint();
    await this.catchUp();
  }

  /** Resolves once the data and axes are on the screen. Plotly follows when the page is at rest. */
  async redrawDataFirst() {
    if (!this.isListening || this.size !== String(this.box())) return this.redraw();
    this.paint();
    clearTimeout(this.lagging);
    this.lagging = setTimeout(() => this.catchUp(), PLOTLY_LAG_MS);
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  }

  async catchUp() {
    const isFirst = !this.isListening;
    this.lagging = clearTimeout(this.lagging);
    await super.redraw();
    if (isFirst) this.paint();
  }

  listen() {
    super.listen();
    this.plot.on("plotly_relayouting", (change) => this.follow(change, false));
    this.plot.on("plotly_relayout", (change) => this.follow(change, true));
    // Plotly covers the page while a button is down, which swallows the browser's own click.
    this.plot.addEventListener("pointerdown", (down) => {
      const released = (up) => {
        const isClick = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < CLICK_PIXELS;
        if (isClick && down.button === 0) this.onClick?.(down);
      };
      addEventListener("pointerup", released, { once: true });
    });
  }

  /** Takes over the ranges that the mouse has set. */
  follow(change, isFinal) {
    const ranges = {};
    for (const [path, value] of Object.entries(change)) {
      const [, letter, number, end] = path.match(/^([xy])axis(\d*)\.range\[(\d)\]$/) ?? [];
      if (letter) (ranges[letter + number] ??= [])[end] = value;
    }
    for (const [id, [low, high]] of Object.entries(ranges)) ranges[id] = [low ?? this.range(id)[0], high ?? this.range(id)[1]];
    if (!Object.keys(ranges).length || this.onRanges?.(ranges, isFinal) === false) return;
    this.setRanges(ranges);
  }

  axis(id) {
    return this.figure.layout[axisKey(id)];
  }

  range(id) {
    return this.axis(id).range;
  }

  /** Paints at once; `redraw` then brings Plotly along. */
  setRanges(ranges) {
    for (const [id, range] of Object.entries(ranges)) this.axis(id).range = range;
    this.paint();
  }

  scale(id) {
    const { margin } = this.figure.layout;
    const [width, height] = this.box();
    const [from, to] = id[0] === "x" ? [margin.l, width - margin.r] : [height - margin.b, margin.t];
    const ends = (axis) => (axis.domain ?? [0, 1]).map((share) => from + share * (to - from));
    if (id === "y paper") return new Scale([0, 1], from, to);
    return new Scale(this.range(id), ...ends(this.axis(id)));
  }

  /** Widens one of two axes until a unit is as long on both. Plotly's own way hides the result. */
  equalise() {
    for (const [key, axis] of Object.entries(this.figure.layout)) {
      if (!axis.scaleanchor) continue;
      const ids = [axis.scaleanchor, key.replace("axis", "")];
      const slope = Math.min(...ids.map((id) => Math.abs(this.scale(id).slope)));
      for (const id of ids) {
        const { range, from, to } = this.scale(id);
        const [middle, half] = [(range[0] + range[1]) / 2, Math.abs(to - from) / slope / 2];
        this.axis(id).range = [middle - half, middle + half];
      }
    }
  }

  paint() {
    if (!this.isListening || !this.element.clientWidth) return;
    this.equalise();
    const pen = cleared(this.canvas, ...this.box());
    const [ink] = pageTheme().colorway;
    const rectangle = (shape) => {
      const y = this.scale(shape.yref === "paper" ? "y paper" : shape.yref);
      paintRectangle(pen, shape, this.scale(shape.xref), y, ink);
    };
    this.figure.layout.shapes?.forEach(rectangle);
    for (const trace of [...this.figure.data, ...this.marks]) {
      paintTrace(pen, trace, ...axesOf(trace).map((id) => this.scale(id)), ink);
    }
    this.boxes.forEach(rectangle);
    this.paintAxes(pen);
  }

  pixelOf(event) {
    const { left, top } = this.element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /** The point of these traces that is nearest to the pointer, within `reach` pixels. */
  nearest(event, traces, reach = 12) {
    const [column, row] = this.pixelOf(event);
    let best = null;
    for (const trace of traces) {
      const [x, y] = axesOf(trace).map((id) => this.scale(id));
      if (!x.holds(column) || !y.holds(row)) continue;
      const [xs, ys] = [numbers(trace.x), numbers(trace.y)];
      for (let index = 0; index < xs.length; index++) {
        const squared = (x.pixel(xs[index]) - column) ** 2 + (y.pixel(ys[index]) - row) ** 2;
        if (squared < (best?.squared ?? reach ** 2)) best = { trace, index, squared };
      }
    }
    return best;
  }
}
