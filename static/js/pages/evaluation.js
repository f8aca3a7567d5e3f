// The orbit paper's tables, for the workspace's own labels.

import { Chart } from "../charts/chart.js";
import { get } from "../core/api.js";
import { classes } from "../core/context.js";
import { button, byId, fill, muted, onSubmit, showEmpty, simulatedBadge, table, valuesOf } from "../core/dom.js";
import { brief, fixed, moment, percent, plural } from "../core/format.js";
import { lastResult, run } from "../core/jobs.js";
import { matrix } from "../core/matrix.js";
import { reviewPicked } from "../orbits/feed.js";
import { branches } from "../orbits/tree.js";

const CRITERIA = { gini: "Gini", infogain: "InfoGain" };
const FILTERS = { distance: "Kullback-Leibler distance", chi_square: "Chi-square", stump: "Gini stump" };
const FOLDS = [[true, "Grouped by orbit"], [false, "Ungrouped, as in the paper"]];

const [histogram, topK] = ["histogram", "top-k"].map((id) => new Chart(byId(id)));
let report, figures;

const ensemble = (criterion, trees, grouped) =>
  report.evaluation.ensembles.find((each) => each.criterion === criterion && each.n_trees === Number(trees) && each.grouped === grouped);

function review(title, rows, predicted, by) {
  reviewPicked(title, rows.map((row) => ({ orbit_id: report.rows[row][0], points: report.rows[row][1], predicted })), by);
}

function showValidation() {
  const sizes = [...new Set(report.evaluation.ensembles.map(({ n_trees: trees }) => trees))];
  const cell = ({ cross_validation: { error, standard_error: spread } }) => [percent(error, 2), muted(` (${fixed(100 * spread, 2)})`)];
  const rows = FOLDS.flatMap(([grouped, folds]) =>
    Object.entries(CRITERIA).map(([criterion, name]) => [folds, name, ...sizes.map((trees) => cell(ensemble(criterion, trees, grouped)))]),
  );
  fill(byId("validation"), table(["Folds", "Splits", ...sizes.map((trees) => `${trees} trees`)], rows));
}

function showConfusion() {
  const { criterion, n_trees: trees } = valuesOf(byId("ensemble"));
  const one = ([grouped, folds]) => {
    const { matrix: counts, error, predictions, method, exact } = ensemble(criterion, trees, grouped).left_out;
    const open = (label, predicted) => {
      const rows = [...predictions.keys()].filter((row) => report.labels[row] === label && predictions[row] === predicted);
      review(`Labelled ${classes[label]}, predicted ${classes[predicted]}`, rows, classes[predicted], `the evaluation's ${trees} trees (${CRITERIA[criterion]})`);
    };
    return matrix({ rows: classes, counts, open, caption: `${folds}: ${percent(error, 2)}${exact ? "" : ` (${method})`}` });
  };
  fill(byId("confusion"), FOLDS.map(one));
}

function showHistogram(feature) {
  byId("feature").textContent = `${feature}: ${report.meanings[feature]}`;
  for (const choice of byId("rankings").querySelectorAll("button")) choice.ariaPressed = String(choice.textContent === feature);
  return histogram.show(figures[feature], feature);
}

function showRankings() {
  const { rankings } = report.evaluation;
  const cell = ({ features, scores }, rank) => [
    button(features[rank], () => showHistogram(features[rank]), { title: report.meanings[features[rank]] }),
    muted(` ${brief(scores[rank])}`),
  ];
  const rows = rankings[0].features.map((_, rank) => [String(rank + 1), ...rankings.map((ranking) => cell(ranking, rank))]);
  fill(byId("rankings"), table(["Rank", ...rankings.map(({ filter }) => FILTERS[filter])], rows));
}

async function show() {
  const job = await lastResult("reports.evaluation");
  showEmpty(!job);
  if (!job) return;
  [report, figures] = [job.result, await get(`orbits/evaluation/${job.id}/figures`)];
  const { n_rows: rows, n_parents: parents, tree, tree_text: text, rankings, feature_set: features } = report.evaluation;
  byId("evaluate").feature_set.value = features;
  fill(byId("basis"), `${plural(rows, "label")} on ${plural(parents, "orbit")}, ${moment(job.created)}`, simulatedBadge(report.simulated));
  showValidation();
  showConfusion();
  showRankings();
  const openLeaf = ({ rows: its, counts }, label) =>
    review(`A leaf's ${classes[label]} orbits`, its.filter((row) => report.labels[row] === label), classes[counts.indexOf(Math.max(...counts))], "the evaluation's single tree");
  fill(byId("tree"), branches(tree, report.meanings, openLeaf));
  byId("tree-text").textContent = text;
  await Promise.all([showHistogram(rankings[0].features[0]), topK.show(figures.top_k, "top k features")]);
}

onSubmit(byId("evaluate"), (choice) => run("orbits/evaluation", choice).then(show));
byId("ensemble").addEventListener("change", showConfusion);
addEventListener("job-done", show);
await show();
