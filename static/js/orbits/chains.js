// A plot's island chains: their overlay on the section, their table, and what to trace next.

import { get } from "../core/api.js";
import { button, byId, el, fill, muted, table } from "../core/dom.js";
import { brief, count, fixed, percent, plural } from "../core/format.js";
import { showCurves } from "./curves.js";

/**
 * @typedef {{value: number?, low: number, high: number?}} Bounded
 * @typedef {{m: number?, n: number?, radius: number, width: Bounded, area: Bounded, residue: number?,
 *   chirikov_outer: number?, o_points: number[][], separatrices: number[][][], lines: number[], note: string}} Chain
 * @typedef {{r: number, z: number, punctures: number, reason: string}} Start
 * @typedef {{plot: string, note: string, orbits: string[], chains: Chain[], shares: Record<string, number>?, next_starts: Start[],
 *   last_surface: {line: number, radius: number, radius_high: number?}?}} Report
 */

const ZOOM_MARGIN = 0.15;

/** To two digits, rounded so that it is still a bound.
 * @param {number} bound
 * @param {(value: number) => number} round */
function outwards(bound, round) {
  const unit = 10 ** Math.floor(Math.log10(bound) - 1);
  return bound ? brief(round(bound / unit) * unit) : "0";
}

/** @param {Bounded} size */
function bounded({ value, low, high }) {
  const range = high === null ? `≥ ${outwards(low, Math.floor)}` : `${outwards(low, Math.floor)}–${outwards(high, Math.ceil)}`;
  return value === null ? el("span", {}, range) : el("span", { title: `Bounds: ${range}` }, brief(value));
}

/** @param {Chain} chain */
const modeOf = ({ m, n }) => (n === null ? `m = ${m ?? "?"}` : `${m}/${n}`);

/** The box round one island; without an outline, round its O-point.
 * @param {Chain} chain
 * @param {number} island */
function viewOf(chain, island) {
  const reach = 3 * (chain.width.high ?? chain.width.low) || chain.radius / 4;
  const corners = [-reach, reach].map((step) => chain.o_points[island].map((value) => value + step));
  const outline = chain.separatrices[island] ?? corners;
  const [x, y] = [0, 1].map((axis) => {
    const values = outline.map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return [low - ZOOM_MARGIN * (high - low), high + ZOOM_MARGIN * (high - low)];
  });
  return { x, y };
}

/** @param {Report} report */
function headline({ shares, last_surface: last, orbits, note }) {
  if (!shares) return muted(note || "No line is long enough to show any area.");
  const { surfaces, islands, chaos, unsampled } = shares;
  const unseen = unsampled >= 0.01 ? `, ${percent(unsampled)} not sampled` : "";
  const beyond = last?.radius_high ? `the next line is at ${brief(last.radius_high)}` : "no line lies outside it";
  return [
    el("h2", {}, `Area: ${percent(surfaces)} surfaces, ${percent(islands)} islands, ${percent(chaos)} chaos${unseen}`),
    muted(last ? `The last closed surface is orbit ${orbits[last.line]}, at radius ${brief(last.radius)}; ${beyond}.` : "No line is a good surface.", " ", note),
  ];
}

/** @param {Start[]} starts */
function startsToTrace(starts) {
  const rows = starts.map(({ r, z, punctures, reason }) => [brief(r, 6), brief(z, 6), count(punctures), reason]);
  const csv = ["r,z,punctures", ...starts.map(({ r, z, punctures }) => [r, z, punctures].join(","))].join("\n");
  const saving = { href: `data:text/csv,${encodeURIComponent(csv)}`, download: "starts.csv" };
  return el(
    "details",
    { hidden: !starts.length },
    el("summary", {}, `Trace next: ${plural(starts.length, "line")}`),
    el("a", saving, "Save as CSV"),
    table(["R", "Z", "Punctures", "Why"], rows),
  );
}

export class ChainsPanel {
  /** @param {import("../charts/painted_chart.js").PaintedChart} section */
  constructor(section) {
    this.section = section;
    /** @type {{chains: any[], curves: any[]}} */
    this.overlays = { chains: [], curves: [] };
    /** @type {{chain: Chain?, island: number}} */
    this.zoomed = { chain: null, island: 0 };
    this.isShown = true;
  }

  /** Call it after the section has been given a new figure.
   * @param {{id: number, dataset_id: number}} plot */
  async show(plot) {
    const reload = async () => this.draw(await get(`plots/${plot.id}/overlays`));
    /** @type {Report} */
    const report = await get(`plots/${plot.id}/chains`);
    fill(byId("shares"), headline(report));
    fill(byId("chains"), this.chainsTable(report), startsToTrace(report.next_starts));
    await Promise.all([reload(), showCurves(byId("curves"), plot.dataset_id, reload)]);
  }

  /** The traces join the figure itself, so that a saved picture has them too. */
  draw(overlays = this.overlays) {
    const { figure } = /** @type {any} */ (this.section);
    const before = new Set([...this.overlays.chains, ...this.overlays.curves]);
    const kept = figure.data.filter((/** @type {any} */ trace) => !before.has(trace));
    figure.data = [...kept, ...overlays.curves, ...(this.isShown ? overlays.chains : [])];
    this.overlays = overlays;
    this.section.paint();
  }

  toggle() {
    this.isShown = !this.isShown;
    byId("overlay").ariaPressed = String(this.isShown);
    this.draw();
  }

  /** Each further click on the same chain goes to its next island.
   * @param {Chain} chain */
  zoomTo(chain) {
    const island = chain === this.zoomed.chain ? (this.zoomed.island + 1) % chain.o_points.length : 0;
    this.zoomed = { chain, island };
    this.section.setRanges(viewOf(chain, island));
    this.section.redraw();
  }

  /** @param {Report} report */
  chainsTable({ chains, orbits }) {
    if (!chains.length) return el("p", { class: "muted" }, "These lines show no island chain.");
    const rows = chains.map((chain) => [
      button(modeOf(chain), () => this.zoomTo(chain), { title: "Zoom to an island; click again for the next", "data-repeats": "" }),
      brief(chain.radius),
      el("span", { title: chain.note }, bounded(chain.width)),
      el("span", { title: chain.note }, bounded(chain.area)),
      chain.residue && chain.residue < 1e-3 ? chain.residue.toExponential(0) : brief(chain.residue, 2),
      fixed(chain.chirikov_outer, 2),
      el("span", { title: chain.lines.map((line) => orbits[line]).join(", ") }, count(chain.lines.length)),
    ]);
    const headings = ["Chain", "Radius", "Width", "Area", "Residue", "Overlap", "Lines"];
    return table(headings, rows);
  }
}
