// The training runs of orbits or of shots: train, compare, choose, export and import.

import { Chart } from "../charts/chart.js";
import { apiUrl, formOf, get, getAll, post, put } from "../core/api.js";
import { classes, mayReview } from "../core/context.js";
import { button, byId, el, fill, link, muted, onSubmit, options, table } from "../core/dom.js";
import { count, moment, percent, plural } from "../core/format.js";
import { follow, run } from "../core/jobs.js";
import { bind } from "../core/keys.js";
import { matrix } from "../core/matrix.js";
import { reviewPicked } from "../orbits/feed.js";
import { showTypes } from "../teaching/types_panel.js";

const { domain } = byId("content").dataset;
const path = `${domain}/models`;
const rounds = new Chart(byId("rounds"));

async function activate(name) {
  await follow(await put(`${path}/active`, { name }));
  await show();
}

function runRow(model) {
  const { name, built_in: isBuiltIn, labels_seen: seen } = model;
  const { n_trees: trees, criterion, note } = model.settings;
  const settings = Object.entries(model.settings).filter(([, value]) => typeof value !== "object").map((setting) => setting.join(": "));
  return [
    el(model.active ? "b" : "span", { title: note }, name),
    isBuiltIn ? "built in" : `${model.author}, ${moment(model.created)}`,
    el("span", { title: [...settings, "", ...model.features].join("\n") }, [model.features.length && plural(model.features.length, "feature"), trees && plural(trees, "tree"), criterion].filter(Boolean).join(", ")),
    seen ? link(apiUrl(`${path}/labels`, { name }), count(seen)) : null,
    seen ? count(model.labels_changed) : null,
    model.error > model.baseline_error ? el("span", { class: "error" }, `${percent(model.error, 2)}, worse`) : percent(model.error, 2),
    percent(model.baseline_error, 2),
    el("div", { class: "row tight" }, link(apiUrl(`${path}/file`, { name }), "Export"), model.active ? el("b", {}, "active") : mayReview && button("Use", () => activate(name))),
  ];
}

async function show() {
  const models = await getAll(path);
  const headings = ["Model", "Trained", "Settings", "Labels seen", "Labels changed", "Held-out error", "Default's error", ""];
  fill(byId("runs"), table(headings, models.toReversed().map(runRow)));
  const { name: newest, settings: { note } } = models.at(-1);
  fill(byId("run-note"), `${newest}: ${note}`).hidden = !note;
  if (byId("types")) await showTypes(byId("types"), show);
  const names = models.map(({ name }) => name);
  fill(byId("compare").before, options(names, names.at(-2)));
  fill(byId("compare").after, options(names, names.at(-1)));
  byId("no-rounds").hidden = models.some(({ labels_seen: seen }) => seen);
  byId("rounds").hidden = !byId("no-rounds").hidden;
  await rounds.show(await get(`${path}/figure`), "rounds");
}

function orbitChanges({ counts, changed }, { before, after }) {
  const open = (row, column) => {
    const items = changed.filter((item) => item.before === classes[row] && item.after === classes[column]);
    if (items.length) reviewPicked(`${classes[row]} by ${before}, ${classes[column]} by ${after}`, items.map((item) => ({ ...item, predicted: item.after })), after);
  };
  return [
    el("p", {}, `${plural(changed.length, "derived orbit")} changed class. Click a number off the diagonal to review those.`),
    matrix({ rows: classes, counts, caption: `Rows: ${before}. Columns: ${after}.`, open }),
  ];
}

function shotChanges({ changed }) {
  const row = ({ shot_id: id, name, share }) => [link(`shots/${id}`, name), percent(share, 1)];
  return changed.length ? table(["Shot", "Time that changed"], changed.slice(0, 100).map(row), `${plural(changed.length, "shot")} changed`) : muted("No shot changed.");
}

onSubmit(byId("train"), async (settings) => {
  await run(`${domain}/retrain`, Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== null)));
  await show();
});
onSubmit(byId("compare"), async (names) => {
  fill(byId("comparison"), (domain === "orbits" ? orbitChanges : shotChanges)(await get(`${path}/comparison`, names), names));
});
byId("file").addEventListener("change", async ({ target }) => {
  await post(path, formOf(target.files)).finally(() => (target.value = ""));
  await show();
});
bind({ import: () => byId("file").click() });
addEventListener("job-done", show);
getAll("datasets", { domain }).then((all) => (byId("with-simulated").hidden = !all.some(({ simulated, archived }) => simulated && !archived)));
await show();
