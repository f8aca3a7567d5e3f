// The four linked panels. Whatever the zoomed panel shows is highlighted in the other three.

import { PaintedChart } from "../charts/painted_chart.js";
import { numbers } from "../charts/painter.js";

const HIGHLIGHT = "#d55e00";
const [POLAR, ZOOM] = ["2", "3"]; // the figure's axis numbers

export class Panels {
  constructor(element) {
    this.chart = new PaintedChart(element, { scrollZoom: true });
    this.chart.onRanges = (ranges, isFinal) => this.follow(ranges, isFinal);
    this.chart.onClick = (event) => this.zoomOnPoint(event);
  }

  show(figure, name) {
    Object.assign(this, { figure, name, window: 0 });
    return this.reset();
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
    return this.zoomOnWindow();
  }

  nextWindow() {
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
    return chart.redraw();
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
  }
}
