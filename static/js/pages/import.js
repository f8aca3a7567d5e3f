// Drop files, see what was understood, correct it, and store them.

import { PaintedChart } from "../charts/painted_chart.js";
import { get, getAll, post, put, request } from "../core/api.js";
import { roles } from "../core/context.js";
import { byId, el, facts, fill, link, muted, onSubmit, options, table, valuesOf } from "../core/dom.js";
import { chosenFiles, droppedFiles, upload } from "../core/dropped.js";
import { brief, count, plural, seconds } from "../core/format.js";
import { run } from "../core/jobs.js";
import { bind } from "../core/keys.js";
import { notify } from "../core/notices.js";

const LABEL_ROUTES = { "orbit-labels": "orbits/labels/import", "shot-labels": "shots/labels/import" };

const form = byId("options");
const chart = new PaintedChart(byId("figure"));
let staged = null; // { kind, id }
let mapping = {}; // the roles that the user corrected
let understoodRoles = {};

function parameters() {
  const signal = Object.entries(mapping).map(([role, name]) => `${role}=${name}`);
  return { ...valuesOf(form), signal, upload: staged.id };
}

async function discard() {
  const old = staged;
  staged = null;
  byId("preview").hidden = true;
  if (old) await request("DELETE", `uploads/${old.id}`);
}

async function stage(kind, files) {
  if (!files.length) return;
  await discard();
  staged = { kind, id: await upload(files) };
  mapping = {};
  form.reset();
  for (const group of form.querySelectorAll("[data-for]")) group.disabled = group.hidden = !group.dataset.for.split(" ").includes(kind);
  byId("report").hidden = true;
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

const listed = (texts) => texts.join("; ") || null;

const plotFacts = (plot) => ({
  Format: plot.format,
  Orbits: `${count(plot.orbits)} of up to ${plural(plot.longest, "point")}${plot.lost ? `, ${plot.lost} lost` : ""}`,
  Axis: plot.geometry === "slab" ? "none, a slab" : `${plot.axis.map((value) => brief(value, 5)).join(", ")}${plot.axis_given ? "" : " (estimated)"}`,
  Plane: plot.planes > 1 ? `${plot.plane}, of 0 to ${plot.planes - 1}` : null,
});

const shotFacts = (shot) => ({
  Format: shot.format,
  Time: `${seconds(shot.start)} to ${seconds(shot.end)}`,
  Roles: listed(shot.signals.filter(({ role }) => role).map(({ name, role, rate }) => `${role}: ${name}, ${brief(rate / 1000)} kHz`)) ?? "none; choose them on the right",
  "Only drawn": listed(shot.signals.filter(({ role }) => !role).map(({ name }) => name)),
});

function showRoles({ signals, available }) {
  understoodRoles = Object.fromEntries(signals.filter(({ role }) => role).map(({ role, name }) => [role, name]));
  const choice = (role) =>
    el("select", { "aria-label": role, onchange: ({ target }) => (mapping[role] = target.value) }, options([["", "none"], ...available], understoodRoles[role]));
  fill(byId("roles"), facts(Object.fromEntries(roles.map((role) => [role, choice(role)]))));
}

async function preview() {
  const { kind } = staged;
  byId("store").disabled = true;
  const { items, failures, total, dataset, figure } = await post(`${kind}/preview`, undefined, parameters());
  const described = (item) =>
    el("div", {}, el("h3", {}, item.name), facts({ ...(kind === "orbits" ? plotFacts : shotFacts)(item), Note: item.notes.join(" ") || null }));
  const unshown = total - items.length - failures.length;
  fill(byId("understood"), `What was understood, of ${plural(total, kind === "orbits" ? "plot" : "shot")}`);
  fill(byId("files"), failures.map(({ message }) => el("p", { class: "error" }, message)), !items.length && muted(`These were read as ${kind === "orbits" ? "Poincaré plots" : "shots"}; other files have their own zones above.`), items.map(described), unshown > 0 && muted(`And ${count(unshown)} more.`));
  if (kind === "shots" && items.length) showRoles(items[0]);
  byId("dataset-name").placeholder = dataset;
  byId("preview").hidden = false;
  byId("store").disabled = !items.length && unshown <= 0;
  byId("figure").hidden = !figure;
  if (figure) await chart.show(figure, items[0].name);
}

function report(...content) {
  fill(byId("report"), content).hidden = false;
}

function reportImport(kind, { items }) {
  const address = (id) => (kind === "orbits" ? `orbits/plots/${id}` : `shots/${id}`);
  if (items.length === 1 && items[0].status === "imported") return location.assign(address(items[0].id));
  const tally = [...Map.groupBy(items, ({ status }) => status)].map(([status, same]) => `${count(same.length)} ${status}`);
  const row = ({ file, status, message, id }) => [id ? link(address(id), file) : file, status, el("span", { class: status === "failed" ? "error" : null }, message)];
  const remarkableFirst = items.toSorted((a, b) => Boolean(b.message) - Boolean(a.message));
  report(
    el("div", { class: "row" }, el("h2", { class: "grow" }, tally.join(", ")), el("a", { class: "button primary", href: kind }, kind === "orbits" ? "See the plots" : "See the campaign")),
    table(["File", "Outcome", "Remark"], remarkableFirst.map(row)),
  );
}

async function store() {
  const { kind } = staged;
  byId("store").disabled = true;
  try {
    if (kind in LABEL_ROUTES) {
      const { added, unchanged, notes } = await post(LABEL_ROUTES[kind], undefined, parameters());
      report(el("h2", {}, `${plural(added, "label")} added, ${count(unchanged)} already there`), notes.map((note) => el("p", {}, note)));
    } else {
      const outcome = await run(`${kind}/import`, undefined, parameters());
      await discard();
      reportImport(kind, outcome);
    }
  } finally {
    byId("store").disabled = false;
  }
}

async function showProfiles(chosen) {
  const names = (await getAll("shots/profiles")).map(({ name }) => name);
  fill(form.profile, options([["", "by the signals' names"], ...names], chosen));
  fill(byId("mdsplus").profile, options(names, chosen));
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
  if (!(staged.kind in LABEL_ROUTES) && ![byId("dataset-name"), byId("profile-name")].includes(target)) preview();
});
onSubmit(form, store);
onSubmit(byId("mdsplus"), async (range) => reportImport("shots", await run("shots/mdsplus", undefined, range)));
bind({
  async "save-profile"() {
    const name = byId("profile-name").value.trim();
    if (!name) return byId("profile-name").focus();
    await put("shots/profiles", { name, tags: Object.fromEntries(Object.entries(understoodRoles).map(([role, tag]) => [role, [tag]])) });
    await showProfiles(name);
    notify(`Saved the profile “${name}”.`);
  },
});
await showProfiles();
byId("mdsplus").hidden = !(await get("me")).mdsplus;
