// Every plot by dataset; a dataset of several is also drawn as a series.

import { Chart } from "../charts/chart.js";
import { get, getAll } from "../core/api.js";
import { classes, query } from "../core/context.js";
import { byId, el, fill, link, showEmpty, simulatedBadge, table } from "../core/dom.js";
import { brief, count, namedChip } from "../core/format.js";
import { sharesBar, total } from "../orbits/shares.js";

const plotRow = (plot) => [
  link(`orbits/plots/${plot.id}`, plot.name),
  brief(plot.time, 6),
  count(total(plot.classes)),
  count(plot.labelled),
  sharesBar(plot.classes),
];

function datasetPanel(plots) {
  const { dataset, dataset_id: id } = plots[0];
  const series = el("div", { style: { "--height": "240px" } });
  if (plots.length > 1) {
    const chart = new Chart(series);
    chart.onPoint = (point) => location.assign(`orbits/plots/${point.customdata}`);
    get(`datasets/${id}/series/figure`).then((figure) => chart.show(figure, dataset));
  }
  return el(
    "section",
    { class: "panel stack" },
    el(
      "div",
      { class: "row" },
      el("h2", { class: "grow" }, dataset, simulatedBadge(plots.some((plot) => plot.simulated))),
      el("a", { class: "button", href: `orbits/review?dataset_id=${id}` }, "Review"),
    ),
    el("div", { class: "columns" }, el("div", {}, table(["Plot", "Time", "Orbits", "Labelled", "Classes"], plots.map(plotRow))), series),
  );
}

async function show() {
  const plots = await getAll("plots", { dataset_id: query.get("dataset_id") });
  showEmpty(!plots.length);
  fill(byId("datasets"), [...Map.groupBy(plots, (plot) => plot.dataset_id).values()].map(datasetPanel));
}

fill(byId("legend"), [...classes, "unknown"].map(namedChip));
addEventListener("job-done", show);
await show();
