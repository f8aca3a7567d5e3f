// The newest k-means fit, and the form for another.

import { Chart } from "../charts/chart.js";
import { get } from "../core/api.js";
import { context, roles } from "../core/context.js";
import { byId, el, facts, fill, muted, onSubmit, showEmpty, simulatedBadge, table } from "../core/dom.js";
import { brief, chip, fixed, percent, plural } from "../core/format.js";
import { run } from "../core/jobs.js";
import { matrix } from "../core/matrix.js";

const NAMED_BY = { reviewer: "a typed name", marks: "reviewers' intervals", previous: "the fit before", published: "the published centres", nothing: "nothing" };

const form = byId("fit");
const charts = Object.fromEntries(["space", "projections", "elbow"].map((id) => [id, new Chart(byId(id))]));

const signed = (value, digits = 4) => `${value < 0 ? "−" : "+"} ${brief(Math.abs(value), digits)}`;
const linear = ([slope, intercept]) => `${brief(slope, 4)} I ${signed(intercept)}`;

function showVariables(chosen) {
  const box = (name) => el("label", {}, el("input", { type: "checkbox", name: "variables", value: name, checked: chosen.includes(name) }), name);
  fill(byId("variables"), roles.map(box));
}

function showCentres({ fit, raw_centres: raw, faces }) {
  const row = (name, cluster) => [
    chip(name),
    ...fit.centres[cluster].map((value, index) => [fixed(value, 4), muted(` (${brief(raw[cluster][index])})`)]),
    NAMED_BY[fit.named_by[cluster]],
  ];
  const plane = ({ clusters, coefficients, constant }) => [
    clusters.map((cluster) => fit.names[cluster]).join(" | "),
    `${coefficients.map((value, index) => `${signed(value, 3)} ${fit.variables[index]}`).join(" ")} ${signed(constant, 3)} = 0`,
  ];
  fill(
    byId("centres"),
    table(["Event", ...fit.variables, "Named after"], fit.names.map(row), "Normalised, with raw units in brackets"),
    el("details", {}, el("summary", {}, "Middle planes"), table(["Between", "Plane"], faces.map(plane))),
  );
}

function showAnalytic({ analytic, analytic_agreement: agreement }) {
  if (!analytic) return fill(byId("analytic"), muted("It needs sxr, rotation and mirnov, and a cluster for each event."));
  const { c1, c2, c3, c4, c_rtm: rotating, c_lm: locked } = analytic;
  fill(
    byId("analytic"),
    facts({
      "RTM: b above": `c₁ = ${fixed(c1, 4)}; in raw units C_RTM = ${brief(rotating, 4)}`,
      "else LM: V beyond": `c₂ = ${linear(c2)}; in raw units C_LM = ${linear(locked)}`,
      "With a signal missing": `LM if V is beyond c₃ = ${fixed(c3, 4)}; ST if I is beyond c₄ = ${fixed(c4, 4)}`,
      "Agrees with k-means": percent(agreement, 2),
    }),
  );
}

function showConfusion({ confusion }) {
  const one = (part) =>
    confusion[`${part}_accuracy`] === null
      ? muted(`No ${part} shot is reviewed yet.`)
      : matrix({ rows: context.vocabulary.events, counts: confusion[part], caption: `${part} shots: ${percent(confusion[`${part}_accuracy`], 2)} right` });
  fill(byId("confusion"), ["train", "test"].map(one));
}

async function show() {
  const report = await get("shots/clusters").catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  showEmpty(!report);
  showVariables(report?.fit.variables ?? ["sxr", "rotation", "mirnov"]);
  if (!report) return;
  const { train, test, names } = report.fit;
  fill(byId("name"), `Clusters of ${plural(train.length, "training shot")}, with ${test.length} held out`, simulatedBadge(report.simulated));
  form.k.value = names.length;
  showCentres(report);
  showAnalytic(report);
  showConfusion(report);
  const figures = await get("shots/clusters/figures");
  for (const name of ["elbow", "projections", "space"]) await charts[name].show(figures[name], `clusters ${name}`);
}

for (const chart of [charts.space, charts.projections]) {
  chart.onPoint = ({ customdata: place }) => place && location.assign(`shots/${place[0]}?lane=kmeans&time=${place[1]}`);
}
onSubmit(form, ({ k }) => run("shots/clusters", { k, variables: new FormData(form).getAll("variables") }).then(show));
addEventListener("job-done", show);
await show();
