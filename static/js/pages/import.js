// Drop files, see what was understood, correct it, and store them.

import { PaintedChart } from "../charts/painted_chart.js";
import { getAll, post, put, request } from "../core/api.js";
import { roles } from "../core/context.js";
import { byId, el, fill, muted, onSubmit, options, valuesOf } from "../core/dom.js";
import { chosenFiles, droppedFiles, upload } from "../core/dropped.js";
import { bind } from "../core/keys.js";
import { notify } from "../core/notices.js";
import { forgetReport, reportJob, reportLabels, restoreReport } from "../imports/report.js";
import { RoleChoices } from "../imports/role_choices.js";
import { showRoles } from "../imports/role_form.js";
import { showUnderstood } from "../imports/understood.js";

const LABEL_ROUTES = { "orbit-labels": "orbits/labels/import", "shot-labels": "shots/labels/import" };

const form = byId("options");
const chart = new PaintedChart(byId("figure"));
let staged = null; // { kind, id }
let choices = new RoleChoices();
let shownKind = null; // of file, whose roles are in the form
let previewed = null; // the newest preview, which resolves to whether anything can be imported
let profiles = [];

const parameters = () => ({ ...valuesOf(form), signal: choices.parameters(), upload: staged.id });

async function discard() {
  const old = staged;
  staged = previewed = null;
  byId("preview").hidden = true;
  if (old) await request("DELETE", `uploads/${old.id}`);
}

async function stage(kind, files) {
  if (!files.length) return;
  await discard();
  staged = { kind, id: await upload(files) };
  [choices, shownKind] = [new RoleChoices(), null];
  fill(byId("roles"));
  form.reset();
  for (const group of form.querySelectorAll("[data-for]")) group.disabled = group.hidden = !group.dataset.for.split(" ").includes(kind);
  forgetReport();
  if (kind in LABEL_ROUTES) await previewLabels(files);
  else await preview();
}

async function previewLabels(files) {
  const plots = await getAll("plots");
  fill(form.plot_id, options([["", "named in the file"], ...plots.map(({ id, name, dataset }) => [id, `${dataset}: ${name}`])]));
  fill(byId("understood"), files.map(({ name }) => name).join(", "));
  fill(byId("files"), muted("Labels that are already stored are not added twice."));
  byId("figure").hidden = true;
  byId("preview").hidden = byId("store").disabled = false;
}

// Import stays enabled meanwhile: the click on it is what ends the typing and starts this preview.
function preview(fileKind = shownKind) {
  shownKind = fileKind;
  const { kind } = staged;
  const mine = post(`${kind}/preview`, undefined, { ...parameters(), kind: shownKind }).then(
    (answer) => previewed === mine && showPreview(kind, answer),
    ({ message, isPassing }) => previewed === mine && showRefusal(message, isPassing),
  );
  previewed = mine;
  return mine;
}

async function showPreview(kind, answer) {
  const { items, failures, total, dataset, figure } = answer;
  showUnderstood(kind, { ...answer, items: items.toSorted((a, b) => (b.kind === shownKind) - (a.kind === shownKind)) });
  if (kind === "shots" && items.length) {
    choices.understand(items);
    shownKind ??= items[0].kind;
    showRoles(choices, shownKind, preview);
  }
  byId("dataset-name").placeholder = dataset;
  byId("preview").hidden = false;
  byId("store").disabled = total <= failures.length;
  byId("figure").hidden = !figure;
  if (figure) await chart.show(figure, (items.find((item) => item.kind === shownKind) ?? items[0]).name);
  return total > failures.length;
}

function showRefusal(message, isPassing) {
  fill(byId("files"), el("p", { class: "error", role: "alert" }, message));
  byId("preview").hidden = false;
  byId("figure").hidden = true;
  byId("store").disabled = !isPassing;
  return isPassing;
}

async function store() {
  const { kind } = staged;
  if (kind in LABEL_ROUTES) return reportLabels(await post(LABEL_ROUTES[kind], undefined, parameters()));
  if (!(await previewed)) return;
  const address = await reportJob(kind, await post(`${kind}/import`, undefined, parameters()));
  await discard();
  if (address) location.assign(address);
}

async function showProfiles(chosen) {
  profiles = await getAll("shots/profiles");
  const names = profiles.map(({ name }) => name);
  fill(form.profile, options([["", "by the signals' names"], ...names], chosen));
  fill(byId("fetch").profile, options([["", "by default"], ...names], chosen));
}

async function saveProfile(profile) {
  const { name } = await put("shots/profiles", profile);
  await showProfiles(name);
  notify(`Saved the profile “${name}”.`);
}

async function saveShownProfile() {
  const name = byId("profile-name").value.trim();
  if (!name) return byId("profile-name").focus();
  const { profile, time_unit, time_column } = valuesOf(form);
  const shown = choices.asProfile(roles, profiles.find((each) => each.name === profile));
  await saveProfile({ ...shown, name, time_unit: time_unit ?? shown.time_unit, time_column: time_column ?? shown.time_column });
  await preview();
}

async function loadProfile([file]) {
  const text = await file.text();
  byId("profile-file").value = "";
  try {
    await saveProfile(JSON.parse(text));
  } catch (error) {
    throw new Error(`${file.name}: ${error.message}`);
  }
  choices.forgetCorrections();
  await preview();
}

for (const zone of document.querySelectorAll(".drop")) {
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", async ({ dataTransfer }) => {
    zone.classList.remove("over");
    await stage(zone.dataset.kind, await droppedFiles(dataTransfer));
  });
  for (const input of zone.querySelectorAll("input")) {
    input.previousElementSibling.addEventListener("click", () => input.click());
    input.addEventListener("change", () => stage(zone.dataset.kind, chosenFiles(input)).finally(() => (input.value = "")));
  }
}
// A file that misses its zone must not replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());

form.addEventListener("change", ({ target }) => {
  if (target === form.profile) choices.forgetCorrections();
  if (!(staged.kind in LABEL_ROUTES) && target.name && target.name !== "dataset") preview();
});
// What is being typed may mend the fault that disabled Import.
form.addEventListener("input", () => (byId("store").disabled = false));
// Enter finishes the field that it is pressed in. Only in the last one does that mean Import.
form.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key !== "Enter" || target.matches("button, summary") || target.name === "dataset") return;
  event.preventDefault();
  if (target === byId("profile-name")) saveShownProfile();
  else if (!(staged.kind in LABEL_ROUTES)) preview();
});
onSubmit(form, store);
onSubmit(byId("fetch"), async (range) => reportJob("shots", await post("shots/fetch", undefined, range)));
bind({ "save-profile": saveShownProfile, "load-profile": () => byId("profile-file").click() });
byId("profile-file").addEventListener("change", ({ target }) => loadProfile(target.files));

await showProfiles();
const sources = await getAll("shots/sources");
fill(byId("fetch").source, options(sources.map(({ name, words }) => [name, words])));
byId("fetch").hidden = !sources.length || byId("fetch").inert;
await restoreReport();
