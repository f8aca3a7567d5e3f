// Every plot by dataset; a dataset of several is also drawn as a series.

import { getAll } from "../core/api.js";
import { classes, query } from "../core/context.js";
import { byId, el, fill, link, showEmpty, simulatedBadge, table } from "../core/dom.js";
import { brief, count, namedChip } from "../core/format.js";
import { SeriesChart } from "../orbits/series.js";
import { sharesBar, total } from "../orbits/shares.js";

const plotRow = (plot, series) => [
  link(`orbits/plots/${plot.id}`, plot.name),
  series?.valueField(plot) ?? brief(plot.time, 6),
  count(total(plot.classes)),
  count(plot.labelled),
  sharesBar(plot.classes),
];

function datasetPanel(plots) {
  const { dataset, dataset_id: id } = plots[0];
  const series = plots.length > 1 ? new SeriesChart(plots[0]) : null;
  const rows = plots.map((plot) => plotRow(plot, series));
  return el(
    "section",
    { class: "panel stack" },
    el(
      "div",
      { class: "row" },
      el("h2", { class: "grow" }, dataset, simulatedBadge(plots.some((plot) => plot.simulated))),
      el("a", { class: "button", href: `orbits/review?dataset_id=${id}` }, "Review"),
    ),
    el("div", { class: "columns" }, el("div", {}, table(["Plot", "Time or parameter", "Orbits", "Labelled", "Classes"], rows)), series?.element),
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
