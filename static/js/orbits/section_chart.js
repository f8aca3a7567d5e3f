// A plot's section. It opens with the points that the whole view can tell apart, and fetches the
// rest when it is first zoomed or saved.

import { PaintedChart } from "../charts/painted_chart.js";
import { get } from "../core/api.js";

const FIRST_POINTS = 75_000; // 800 kB

export class SectionChart extends PaintedChart {
  /** @param {HTMLElement} element @param {string} route of the plot's figures */
  constructor(element, route) {
    super(element, { scrollZoom: true });
    this.route = route;
    /** @type {WeakMap<object, Promise<void> | null>} the thinned figures, and their completion */
    this.thinned = new WeakMap();
  }

  async fetchFigures() {
    const figures = await get(this.route, { points: FIRST_POINTS });
    if (figures.thinned) this.thinned.set(figures.section, null);
    return figures;
  }

  complete() {
    const { figure } = /** @type {any} */ (this);
    if (this.thinned.get(figure) === null) this.thinned.set(figure, this.fetchAllPoints(figure));
    return this.thinned.get(figure);
  }

  /** @param {{data: object[]}} figure whose first traces are the orbits */
  async fetchAllPoints(figure) {
    try {
      const { data } = (await get(this.route)).section;
      for (const [index, { x, y }] of data.entries()) Object.assign(figure.data[index], { x, y });
    } catch (error) {
      this.thinned.set(figure, null); // the next zoom tries again
      throw error;
    }
    this.paint();
  }

  /** @param {Record<string, number[]>} ranges */
  setRanges(ranges) {
    super.setRanges(ranges);
    this.complete();
  }

  /** @param {string} format */
  async save(format) {
    await this.complete();
    return super.save(format);
  }
}
