// One plot: the section coloured by class, its axis, and its profile.

import { Chart } from "../charts/chart.js";
import { get, getAll, patch, put } from "../core/api.js";
import { context } from "../core/context.js";
import { byId, el, fill, link, onSubmit, simulatedBadge, table } from "../core/dom.js";
import { brief, chip, count, namedChip, sureness } from "../core/format.js";
import { follow } from "../core/jobs.js";
import { bind } from "../core/keys.js";
import { notify } from "../core/notices.js";
import { ChainsPanel } from "../orbits/chains.js";
import { withError } from "../orbits/quoted.js";
import { SectionChart } from "../orbits/section_chart.js";
import { TransformPanel } from "../orbits/transform.js";

const path = `plots/${context.page.id}`;
const section = new SectionChart(byId("section"), `${path}/figures`);
const profile = new Chart(byId("profile"));
const chains = new ChainsPanel(section);
const transform = new TransformPanel(show);
const hint = byId("pointed").textContent;
let orbits = new Map();
let wholeView;

const reviewLink = (orbitId) => `orbits/review?orbit=${orbitId}&plot_id=${context.page.id}`;
const isPicking = () => byId("pick").ariaPressed === "true";
const orbitAt = (event) => section.figure && section.nearest(event, section.figure.data.filter((trace) => trace.meta))?.trace;

function setPicking(picking) {
  byId("pick").ariaPressed = String(picking);
  byId("section").classList.toggle("picking", picking);
}

function orbitRow(orbit, hasIota) {
  return [
    link(reviewLink(orbit.orbit_id), orbit.orbit),
    orbit.lost ? `lost after ${count(orbit.lost_after)}` : count(orbit.points),
    chip(orbit.label),
    el("span", { title: orbit.note }, chip(orbit.predicted), " ", sureness(orbit.confidence), orbit.note && " *"),
    ...(hasIota ? [withError(orbit.iota, orbit.iota_error), withError(orbit.q, orbit.q_error)] : [withError(orbit.rotation_number)]),
    orbit.resonance ?? orbit.island_count,
    brief(orbit.island_width),
  ];
}

function showSummary(plot) {
  fill(byId("name"), plot.name, simulatedBadge(plot.simulated));
  fill(byId("summary"), "Lines:", Object.entries(plot.classes).map(([name, number]) => el("span", {}, namedChip(name), ` ${number}`)));
  const [axis, settings] = [byId("axis"), byId("settings")];
  axis.hidden = plot.geometry === "slab";
  [axis.r.value, axis.z.value] = plot.axis.map((value) => Number(value.toFixed(6)));
  byId("estimate").disabled = !plot.axis_given;
  byId("estimate").textContent = plot.axis_given ? "Estimate" : "Estimated";
  for (const name of ["name", "time"]) settings.elements[name].value = plot[name] ?? "";
}

async function show() {
  const [plot, rows, figures] = await Promise.all([get(path), getAll(`${path}/orbits`), section.fetchFigures()]);
  orbits = new Map(rows.map((orbit) => [orbit.orbit_id, orbit]));
  showSummary(plot);
  transform.show(plot);
  byId("profile").hidden = rows.every((orbit) => orbit.rotation_number === null);
  const hasIota = rows.some((orbit) => orbit.iota !== null);
  const headings = ["Orbit", "Points", "Label", "Model", ...(hasIota ? ["ι", "q", "m/n"] : ["Rotation", "Islands"]), "Width"];
  fill(byId("orbits"), table(headings, rows.map((orbit) => orbitRow(orbit, hasIota))));
  wholeView = { x: figures.section.layout.xaxis.range, y: figures.section.layout.yaxis.range };
  await section.show(figures.section, plot.name);
  await Promise.all([profile.show(figures.profile, `${plot.name} profile`), chains.show(plot)]);
}

async function moveAxis(axis) {
  setPicking(false);
  const advice = await follow(await put(`${path}/axis`, { axis }));
  if (advice) notify(advice);
  await show();
}

section.onClick = (event) => {
  if (isPicking()) return moveAxis(section.pixelOf(event).map((pixel, index) => section.scale("xy"[index]).value(pixel)));
  const trace = orbitAt(event);
  if (trace) location.assign(reviewLink(trace.meta));
};

section.plot.addEventListener("pointermove", (event) => {
  const trace = isPicking() || event.buttons ? null : orbitAt(event);
  if (trace?.meta === section.marks[0]?.meta) return;
  section.marks = trace ? [{ ...trace, marker: { size: 3 } }] : [];
  section.paint();
  const orbit = orbits.get(trace?.meta);
  const note = orbit?.note ? ` (${orbit.note})` : "";
  fill(byId("pointed"), orbit ? [`Orbit ${orbit.orbit}: `, orbit.label ?? orbit.predicted, note] : hint);
});

profile.onPoint = (point) => location.assign(reviewLink(point.customdata));
byId("review").href = `orbits/review?plot_id=${context.page.id}`;
onSubmit(byId("axis"), ({ r, z }) => moveAxis([Number(r), Number(z)]));
onSubmit(byId("settings"), (changes) => patch(path, changes).then(show));
bind({
  pick: () => setPicking(!isPicking()),
  overlay: () => chains.toggle(),
  estimate: () => moveAxis(null),
  whole() {
    section.setRanges(wholeView);
    section.redraw();
  },
});
await show();
