// A painted chart's grid, ticks and their labels, for which Plotly takes 25 ms a figure.

import { roundValues, tickLabels } from "./ticks.js";

/**
 * @import { Scale } from "./painter.js"
 * @typedef {Scale & { range: number[], from: number, to: number }} AxisScale
 * @typedef {{ nticks?: number, tickvals?: number[], showticklabels?: boolean, title?: object }} Axis
 * @typedef {{ font: { color: string, size: number, family: string }, xaxis: Record<string, any> }} Look
 */

const TICK = 3; // pixels
const GAP = 2;
const TITLE_STEP = 6; // so that a title does not move for every digit
const PIXELS_PER_STEP = { x: 75, y: 36 };

/** @param {number} pixel */
const crisp = (pixel) => Math.round(pixel - 0.5) + 0.5;

export class PaintedAxis {
  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {"x" | "y"} letter
   * @param {Axis} axis
   * @param {AxisScale} scale
   * @param {Look} look
   */
  constructor(pen, letter, axis, scale, look) {
    const steps = axis.nticks ?? Math.min(10, Math.max(3, Math.abs(scale.to - scale.from) / PIXELS_PER_STEP[letter]));
    const values = (axis.tickvals ?? roundValues(scale.range, steps)).filter((value) => scale.holds(scale.pixel(value)));
    this.pen = pen;
    this.isUpright = letter === "y";
    this.scale = scale;
    this.look = look;
    this.pixels = values.map((value) => crisp(scale.pixel(value)));
    this.labels = axis.showticklabels === false ? [] : tickLabels(values);
    pen.font = `${look.font.size}px ${look.font.family}`;
    this.widest = Math.max(0, ...this.labels.map((label) => pen.measureText(label).width));
  }

  /** How far from the axis its labels end, in pixels. */
  get depth() {
    return Math.ceil(TICK + GAP + (this.isUpright ? this.widest : this.labels.length && this.look.font.size));
  }

  /** @param {AxisScale} other the axis that it spans a panel with */
  paintGrid(other) {
    this.#stroke(this.look.xaxis.gridcolor, this.pixels.map((pixel) => [pixel, other.from, pixel, other.to]));
  }

  /** @param {AxisScale} other at whose start it lies */
  paint(other) {
    const { pen, isUpright, scale, pixels } = this;
    const outwards = isUpright ? -1 : 1;
    const place = crisp(other.from + outwards / 2);
    const ticks = pixels.map((pixel) => [pixel, place, pixel, place + outwards * TICK]);
    this.#stroke(this.look.xaxis.linecolor, [[scale.from, place, scale.to, place], ...ticks]);
    pen.fillStyle = this.look.font.color;
    pen.textAlign = isUpright ? "right" : "center";
    pen.textBaseline = isUpright ? "middle" : "top";
    const room = isUpright ? this.look.font.size : this.widest + 2 * GAP;
    const every = Math.ceil(room / Math.abs(pixels[1] - pixels[0])) || 1;
    const away = place + outwards * (TICK + GAP);
    for (let index = 0; index < this.labels.length; index += every) {
      const label = this.labels[index];
      const furthest = isUpright ? Infinity : pen.canvas.width / devicePixelRatio - pen.measureText(label).width / 2;
      pen.fillText(label, ...this.#point(Math.min(pixels[index], furthest), away));
    }
  }

  /** @param {number} along @param {number} across @returns {[number, number]} */
  #point(along, across) {
    return this.isUpright ? [across, along] : [along, across];
  }

  /** @param {string} colour @param {number[][]} lines along and across, for each end */
  #stroke(colour, lines) {
    const { pen } = this;
    pen.strokeStyle = colour;
    pen.beginPath();
    for (const [along, across, endAlong, endAcross] of lines) {
      pen.moveTo(...this.#point(along, across));
      pen.lineTo(...this.#point(endAlong, endAcross));
    }
    pen.stroke();
  }
}

/**
 * The axis as Plotly is to draw it: only the title, clear of the painted labels.
 * @param {Axis} axis
 * @param {number} depth
 */
export function titleOnly(axis, depth) {
  const bare = { showticklabels: false, showgrid: false, showline: false, ticks: "", nticks: 1, tickvals: /** @type {undefined} */ (undefined) };
  return { ...axis, ...bare, title: { ...axis.title, standoff: TITLE_STEP * Math.ceil((depth + GAP) / TITLE_STEP) } };
}
