// A dataset's plots as a series: the chains' widths, the shares of area and the last closed surface.

import { Chart } from "../charts/chart.js";
import { latestOnly, patch } from "../core/api.js";
import { context, mayReview } from "../core/context.js";
import { el } from "../core/dom.js";

export class SeriesChart {
  /** @param {{dataset: string, dataset_id: number}} plot any of its plots */
  constructor({ dataset, dataset_id: id }) {
    const [get, remembered] = [latestOnly(), `parameter ${context.workspace} ${id}`];
    const name = el("input", { value: localStorage.getItem(remembered) ?? "time", maxLength: 80, size: 16 });
    const drawing = el("div", { style: { "--height": "440px" } });
    const chart = Object.assign(new Chart(drawing), {
      onPoint: (/** @type {{customdata: number}} */ point) => location.assign(`orbits/plots/${point.customdata}`),
    });
    this.draw = async () => chart.show(await get(`datasets/${id}/series/figure`, { parameter: name.value }), dataset);
    name.onchange = () => {
      localStorage.setItem(remembered, name.value);
      this.draw();
    };
    this.element = el("div", { class: "stack" }, el("label", {}, "Name of the parameter", name), drawing);
    // Each plot is surveyed when it is first asked for, so only the series in view are.
    const watcher = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      this.draw();
    });
    watcher.observe(drawing);
  }

  /** A field for a plot's place in the series.
   * @param {{id: number, name: string, time: number?}} plot */
  valueField({ id, name, time }) {
    const disabled = !mayReview;
    const field = el("input", { type: "number", step: "any", value: time, disabled, "aria-label": `Time or parameter of ${name}` });
    field.onchange = async () => {
      if (!field.reportValidity()) return;
      await patch(`plots/${id}`, { time: field.value === "" ? null : Number(field.value) });
      await this.draw();
    };
    return field;
  }
}
