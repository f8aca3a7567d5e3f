// The signals on one time axis. A zoom is painted at once from what is here, then fetched sharp.

import { PaintedChart } from "../charts/painted_chart.js";
import { get, latestOnly } from "../core/api.js";
import { byId, el, fill } from "../core/dom.js";
import { colourOf } from "./event_types.js";

const NARROWEST_SECONDS = 1e-5;
const AXIS_PIXELS = 68;
const WHEEL_REST_MS = 70;
const BAND_OPACITY = 0.2;
const LEAST_PANEL_PIXELS = 20; // room for its title

/** Round values near both ends of a range, for a panel too low for more. */
function twoTicks([low, high]) {
  const step = 10 ** Math.floor(Math.log10((high - low) / 3));
  return [Math.ceil((0.95 * low + 0.05 * high) / step), Math.floor((0.15 * low + 0.85 * high) / step)].map((steps) => steps * step);
}

export class Signals {
  constructor(element, onView) {
    Object.assign(this, { element, onView, fetch: latestOnly(), bands: [], pointed: null });
    this.options = {};
    this.hidden = new Set(JSON.parse(localStorage.hiddenChannels ?? "[]"));
    this.chart = new PaintedChart(element);
    this.chart.onRanges = ({ x }, isFinal) => (x && isFinal && this.look(x), false);
    this.cursor = el("div", { class: "cursor", hidden: true }, el("span"));
    element.append(this.cursor);
    element.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    element.addEventListener("dblclick", () => this.look(this.limits));
    byId("stage").addEventListener("pointermove", (event) => this.point(event));
    byId("stage").addEventListener("pointerleave", () => this.point(null));
  }

  parameters([start, end] = []) {
    return { start, end, width: Math.max(100, this.element.clientWidth - AXIS_PIXELS), hide: [...this.hidden], ...this.options };
  }

  fetchWhole(shotId, view) {
    return get(`shots/${shotId}/figure`, this.parameters(view));
  }

  async open(shot, figure) {
    clearTimeout(this.resting);
    Object.assign(this, { shot, limits: [shot.start, shot.end], view: figure.layout.xaxis.range });
    const { margin, meta } = figure.layout;
    byId("stage").style.setProperty("--left", `${margin.l}px`);
    byId("stage").style.setProperty("--right", `${margin.r}px`);
    fill(byId("channels"), meta.channels.map((name) => this.toggle(name)));
    this.onView();
    await this.show(figure);
  }

  toggle(name) {
    const onchange = ({ target }) => {
      this.hidden[target.checked ? "delete" : "add"](name);
      localStorage.hiddenChannels = JSON.stringify([...this.hidden]);
      target.blur();
      this.sharpen();
    };
    return el("label", {}, el("input", { type: "checkbox", checked: !this.hidden.has(name), onchange }), name);
  }

  async show(figure) {
    figure.layout.shapes = this.bands;
    const { margin, ...parts } = figure.layout;
    const axes = Object.entries(parts).filter(([name]) => name.startsWith("yaxis")).map(([, axis]) => axis);
    const shares = axes.map(({ domain = [0, 1] }) => domain[1] - domain[0]);
    const height = this.element.clientHeight - margin.t - margin.b;
    axes.forEach((axis, index) => shares[index] * height < 2 * LEAST_PANEL_PIXELS && (axis.tickvals = twoTicks(axis.range)));
    this.element.style.minHeight = `${Math.floor(margin.t + margin.b + LEAST_PANEL_PIXELS / Math.min(...shares))}px`;
    await this.chart.show(figure, `shot ${this.shot.name}`);
    this.element.dataset.view = figure.layout.xaxis.range;
  }

  colour(intervals, points) {
    const labelOf = (event) => ({ text: event.replaceAll("<", "&lt;"), textposition: "top center", yanchor: "bottom" });
    const band = { type: "rect", xref: "x", yref: "paper", y0: 0, y1: 1, opacity: BAND_OPACITY, layer: "below", line: { width: 0 } };
    this.bands = intervals.map(({ start, end, event }) => ({ ...band, x0: start, x1: end, fillcolor: colourOf(event), label: labelOf(event) }));
    this.bands.push(...points.map(({ start, event }) => ({ ...band, x0: start, x1: start, opacity: 0.6, line: { width: 1, color: colourOf(event) } })));
    if (this.chart.figure) this.chart.figure.layout.shapes = this.bands;
    this.chart.paint();
  }

  look([from, to], restMs = 0) {
    const [first, last] = this.limits;
    const width = Math.min(last - first, Math.max(NARROWEST_SECONDS, to - from));
    const start = Math.min(last - width, Math.max(first, (from + to - width) / 2));
    this.view = [start, start + width];
    this.chart.axis("x").range = this.view;
    this.onView();
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.sharpen(), restMs);
  }

  async sharpen() {
    const { shot, view } = this;
    const figure = await this.fetch(`shots/${shot.id}/figure`, this.parameters(view));
    if (shot === this.shot && view === this.view) await this.show(figure);
  }

  zoom(factor, around = (this.view[0] + this.view[1]) / 2, restMs = 0) {
    this.look(this.view.map((time) => around + (time - around) * factor), restMs);
  }

  pan(share, restMs = 0) {
    this.look(this.view.map((time) => time + share * (this.view[1] - this.view[0])), restMs);
  }

  onWheel(event) {
    event.preventDefault();
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / 1000, WHEEL_REST_MS);
    else this.zoom(Math.exp(event.deltaY / 400), this.pointed ?? undefined, WHEEL_REST_MS);
  }

  point(event) {
    const scale = event && this.chart.figure && this.chart.scale("x");
    const column = scale && this.chart.pixelOf(event)[0];
    this.pointed = scale?.holds(column) ? scale.value(column) : null;
    this.cursor.hidden = this.pointed === null;
    if (this.cursor.hidden) return;
    this.cursor.style.left = `${column}px`;
    this.cursor.firstChild.textContent = `${this.pointed.toFixed(6)} s`;
  }
}
