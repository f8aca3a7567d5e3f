// The four linked panels. Whatever the zoomed panel shows is highlighted in the other three.

import { PaintedChart } from "../charts/painted_chart.js";
import { numbers } from "../charts/painter.js";

const HIGHLIGHT = "#d55e00";
const [POLAR, ZOOM] = ["2", "3"]; // the figure's axis numbers
const ROW_GAP_PIXELS = 56; // for the ticks and title of one row, and the captions of the next

export class Panels {
  constructor(element) {
    this.chart = new PaintedChart(element, { scrollZoom: true });
    this.chart.onRanges = (ranges, isFinal) => this.follow(ranges, isFinal);
    this.chart.onClick = (event) => this.zoomOnPoint(event);
    new ResizeObserver(() => this.figure && this.spaceRows() && this.chart.redraw()).observe(element);
  }

  /** A long orbit comes thinned, and `fetchAll` gives its figure with every point. */
  show(figure, name, fetchAll) {
    Object.assign(this, { figure, name, fetchAll, window: 0, completing: null });
    return this.reset();
  }

  /** Before any closer look than the first. */
  complete() {
    const { figure, chart } = this;
    const thinning = ({ name }) => name === "thinned";
    if (!figure.layout.annotations.some(thinning)) return null;
    const swap = (full) => {
      if (this.figure !== figure) return;
      this.figure = full;
      chart.figure.data = full.data;
      chart.figure.layout.annotations = chart.figure.layout.annotations.filter((each) => !thinning(each));
      this.highlight(chart.range(`x${ZOOM}`), chart.range(`y${ZOOM}`));
      chart.paint();
    };
    return (this.completing ??= this.fetchAll().then(swap).finally(() => (this.completing = null)));
  }

  /** The figure's gap is a share of its height, which is too little in a low window. True if it changed. */
  spaceRows() {
    const { chart } = this;
    const { margin } = chart.figure.layout;
    const [, top] = chart.axis(`y${POLAR}`).domain;
    const bottom = Math.min(0.7, top + ROW_GAP_PIXELS / (chart.box()[1] - margin.t - margin.b));
    if (!chart.box()[1] || chart.axis("y").domain[0] === bottom) return false;
    for (const id of ["y", `y${ZOOM}`]) chart.axis(id).domain = [bottom, 1];
    return true;
  }

  /** The orbit's own points, panel by panel, all in the same order. */
  get traces() {
    return this.figure.data.filter((trace) => trace.meta === "orbit");
  }

  get windows() {
    return this.figure.layout.meta.windows;
  }

  reset() {
    Object.assign(this.chart, { figure: { ...this.figure, layout: structuredClone(this.figure.layout) }, name: this.name });
    this.spaceRows();
    return this.zoomOnWindow();
  }

  async nextWindow() {
    const { fetchAll } = this;
    await this.complete();
    if (this.fetchAll !== fetchAll) return; // another orbit has come meanwhile
    this.window = (this.window + 1) % this.windows.length;
    return this.zoomOnWindow();
  }

  zoomOnWindow() {
    const [left, right, bottom, top] = this.windows[this.window];
    return this.zoom([left, right], [bottom, top], `window ${this.window + 1} of ${this.windows.length}`);
  }

  zoom(theta, r, which = "your choice") {
    const { chart } = this;
    chart.axis(`x${ZOOM}`).range = theta;
    chart.axis(`y${ZOOM}`).range = r;
    chart.figure.layout.annotations.find(({ name }) => name === "zoom").text = `Zoomed: ${which}`;
    this.highlight(theta, r);
    return chart.redrawDataFirst();
  }

  highlight([left, right], [bottom, top]) {
    const zoomed = this.traces.find((trace) => trace.xaxis === `x${ZOOM}`);
    const [theta, r] = [numbers(zoomed.x), numbers(zoomed.y)];
    const inside = [...theta.keys()].filter((at) => theta[at] >= left && theta[at] <= right && r[at] >= bottom && r[at] <= top);
    const picked = (array) => {
      const values = numbers(array);
      return inside.map((at) => values[at]);
    };
    this.chart.marks = this.traces
      .filter((trace) => trace !== zoomed)
      .map((trace) => ({ ...trace, x: picked(trace.x), y: picked(trace.y), marker: { size: 3, color: HIGHLIGHT } }));
    const line = { color: HIGHLIGHT, width: 1 };
    this.chart.figure.layout.shapes = [{ type: "rect", xref: `x${POLAR}`, yref: `y${POLAR}`, x0: left, x1: right, y0: bottom, y1: top, line }];
  }

  follow(ranges, isFinal) {
    const { chart } = this;
    const completing = this.complete();
    if (isFinal) completing?.then(() => chart.redraw());
    const of = (panel) => ["x", "y"].map((letter) => ranges[letter + panel] ?? chart.range(letter + panel));
    if (ranges[`x${ZOOM}`] || ranges[`y${ZOOM}`]) this.highlight(...of(ZOOM));
    if (!ranges[`x${POLAR}`] && !ranges[`y${POLAR}`]) return true;
    // The (θ, r) panel stays whole: a box drawn there is shown in the zoomed one.
    if (isFinal) this.zoom(...of(POLAR));
    return false;
  }

  zoomOnPoint(event) {
    const found = this.chart.nearest(event, this.traces);
    if (!found) return;
    const zoomed = this.traces.find((trace) => trace.xaxis === `x${ZOOM}`);
    const around = (letter) => {
      const [[low, high], middle] = [this.chart.range(letter + ZOOM), numbers(zoomed[letter])[found.index]];
      return [middle - (high - low) / 2, middle + (high - low) / 2];
    };
    this.zoom(around("x"), around("y"));
    this.complete()?.then(() => this.chart.redraw());
  }
}
