// The k-means fit in use, the names of its clusters, and the form for another fit.

import { Chart } from "../charts/chart.js";
import { get, getAll, put } from "../core/api.js";
import { mayReview } from "../core/context.js";
import { byId, el, facts, fill, muted, onSubmit, options, showEmpty, simulatedBadge, table } from "../core/dom.js";
import { brief, chip, fixed, percent, plural } from "../core/format.js";
import { follow, run } from "../core/jobs.js";
import { matrix } from "../core/matrix.js";
import { loadColouring } from "../shots/colouring.js";
import { declaredTypes } from "../shots/event_types.js";

const NAMED_BY = { reviewer: "a typed name", marks: "reviewers' intervals", previous: "the fit before", published: "the published centres", nothing: "no evidence" };

const PAPER_EVENTS = ["RTM", "ST", "LM"];
const CLICK_PIXELS = 4;

const form = byId("fit");
const charts = Object.fromEntries(["space", "projections", "elbow"].map((id) => [id, new Chart(byId(id))]));

let hovered = null;

const signed = (value, digits = 4) => `${value < 0 ? "−" : "+"} ${brief(Math.abs(value), digits)}`;
const linear = ([slope, intercept]) => `${brief(slope, 4)} I ${signed(intercept)}`;

function showVariables(chosen) {
  const box = (name) => el("label", {}, el("input", { type: "checkbox", name: "variables", value: name, checked: chosen.includes(name) }), name);
  fill(byId("variables"), byId("variables").dataset.choices.split(" ").map(box));
}

function showCentres({ fit, labels, raw_centres: raw, faces }) {
  const row = (name, cluster) => [
    chip(labels[cluster]),
    el("input", { name: "names", value: name, size: 7, maxLength: 40, placeholder: "no name", disabled: !mayReview, "aria-label": `Name of cluster ${cluster + 1}` }),
    ...fit.centres[cluster].map((value, index) => [fixed(value, 4), muted(` (${brief(raw[cluster][index])})`)]),
    NAMED_BY[fit.named_by[cluster]],
  ];
  const plane = ({ clusters, coefficients, constant }) => [
    clusters.map((cluster) => labels[cluster]).join(" | "),
    `${coefficients.map((value, index) => `${signed(value, 3)} ${fit.variables[index]}`).join(" ")} ${signed(constant, 3)} = 0`,
  ];
  fill(
    byId("centres"),
    table(["Cluster", "Name", ...fit.variables, "Named after"], fit.names.map(row), "Normalised, with raw units in brackets"),
    mayReview && el("div", { class: "row tight" }, el("button", {}, "Rename"), muted("A cluster that is named RTM, ST or LM counts as that event.")),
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
      : matrix({ rows: PAPER_EVENTS, counts: confusion[part], caption: `${part} shots: ${percent(confusion[`${part}_accuracy`], 2)} right` });
  fill(byId("confusion"), ["train", "test"].map(one));
}

async function showFits() {
  const fits = await getAll("shots/clusters/fits");
  const choice = ({ name, settings: { k, variables } }) => [name, `${name}: k = ${k}, ${variables.join(", ")}`];
  fill(byId("fits"), options(fits.map(choice), fits.find(({ active }) => active)?.name));
}

async function show() {
  const report = await get("shots/clusters").catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  showEmpty(!report);
  showVariables(report?.fit.variables ?? ["sxr", "rotation", "mirnov"]);
  if (!report) return;
  const { train, test, names } = report.fit;
  fill(byId("name"), `Clusters of ${plural(train.length, "training shot")}, with ${test.length} held out`, simulatedBadge(report.simulated));
  await loadColouring([]);
  showFits();
  form.k.value = names.length;
  showCentres(report);
  showAnalytic(report);
  showConfusion(report);
  const figures = await get("shots/clusters/figures");
  for (const name of ["elbow", "projections", "space"]) await charts[name].show(figures[name], `clusters ${name}`);
  charts.space.plot.removeAllListeners("plotly_hover");
  charts.space.plot.removeAllListeners("plotly_unhover");
  charts.space.plot.on("plotly_hover", ({ points }) => (hovered = points[0]));
  charts.space.plot.on("plotly_unhover", () => (hovered = null));
}

const openShot = (point) => point?.customdata && location.assign(`shots/${point.customdata[0]}?colouring=kmeans&time=${point.customdata[1]}`);
charts.projections.onPoint = openShot;
// In three dimensions Plotly reports a click as soon as a button is down, also for a rotation.
charts.space.plot.addEventListener("pointerdown", (down) => {
  const isStill = (up) => Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < CLICK_PIXELS;
  addEventListener("pointerup", (up) => down.button === 0 && isStill(up) && openShot(hovered), { once: true });
});
onSubmit(form, ({ k }) => run("shots/clusters", { k, variables: new FormData(form).getAll("variables") }).then(show));
onSubmit(byId("centres"), () => put("shots/clusters/names", { names: new FormData(byId("centres")).getAll("names") }).then(follow).then(show));
byId("fits").addEventListener("change", ({ target }) => put("shots/clusters/active", { name: target.value }).then(follow).finally(show));
addEventListener("job-done", show);
declaredTypes();
await show();
