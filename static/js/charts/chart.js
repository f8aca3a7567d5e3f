// A Plotly figure in the page's theme, which can be saved as it would be printed.

import { button, el } from "../core/dom.js";

const PRINTED = { ink: "#1c2430", muted: "#555f6d", panel: "#ffffff" };
const GRID = "rgba(128,140,155,0.17)"; // see-through, since a painted chart has it above its data
const PNG_SCALE = 3; // about 300 dpi at the size shown

const plotlyIsLoaded = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

function theme({ ink, muted, panel }, background) {
  const space = { gridcolor: GRID, linecolor: muted, showline: true, zeroline: false, showbackground: false };
  // Measuring whether tick labels overflow is a third of Plotly's time.
  const axis = { ...space, ticks: "outside", ticklen: 3, tickcolor: muted, ticklabeloverflow: "allow" };
  const layout = {
    font: { color: ink, size: 11, family: "system-ui, sans-serif" },
    paper_bgcolor: background,
    plot_bgcolor: background,
    annotationdefaults: { bgcolor: `${panel}b0`, borderpad: 1 },
    xaxis: axis,
    yaxis: axis,
    scene: { xaxis: space, yaxis: space, zaxis: space },
  };
  return { colorway: [ink], template: { layout } };
}

const themes = {};

/** The same objects each time, or Plotly would take every redraw for a wholly new chart. */
export function pageTheme() {
  const root = document.documentElement;
  const colour = (name) => [name, getComputedStyle(root).getPropertyValue(`--${name}`)];
  return (themes[root.dataset.theme] ??= theme(Object.fromEntries(Object.keys(PRINTED).map(colour)), "rgba(0,0,0,0)"));
}

export class Chart {
  constructor(element, config = {}) {
    this.element = element;
    this.plot = el("div", { class: "plot" });
    // Plotly 7 would offer to send the chart to its makers' cloud.
    this.config = { displayModeBar: false, showSendToCloud: false, showTips: false, ...config };
    const save = (format) => button(format.toUpperCase(), () => this.save(format), { title: `Save this figure as ${format.toUpperCase()}` });
    element.classList.add("chart");
    element.append(this.plot, el("div", { class: "save" }, save("png"), save("svg")));
    addEventListener("theme-changed", () => this.redraw());
    new ResizeObserver(() => this.size !== String(this.box()) && this.redraw()).observe(element);
  }

  box() {
    return [this.element.clientWidth, this.element.clientHeight];
  }

  show(figure, name = "figure") {
    Object.assign(this, { figure, name });
    return this.redraw();
  }

  async redraw() {
    if (!window.Plotly) await plotlyIsLoaded;
    const [width, height] = this.box();
    if (!this.figure || !width) return;
    this.size = String([width, height]);
    const { data, layout } = this.drawnByPlotly();
    await Plotly.react(this.plot, data, { ...layout, ...pageTheme(), width, height }, this.config);
    if (!this.isListening) this.listen();
  }

  drawnByPlotly() {
    return this.figure;
  }

  listen() {
    this.isListening = true;
    this.plot.on("plotly_click", ({ points }) => this.onPoint?.(points[0]));
  }

  async save(format) {
    const [width, height] = this.box();
    const { data, layout } = structuredClone(this.figure);
    const printed = { data, layout: { ...layout, ...theme(PRINTED, "white") } };
    const href = await Plotly.toImage(printed, { format, width, height, scale: format === "png" ? PNG_SCALE : 1 });
    el("a", { href, download: `${this.name}.${format}` }).click();
  }
}
