// Every shot as one coloured timeline, filtered and sorted by the form above them.

import { getAll, latestOnly } from "../core/api.js";
import { query, remember } from "../core/context.js";
import { byId, el, fill, muted, options, showEmpty, simulatedBadge } from "../core/dom.js";
import { chip, percent, plural, seconds } from "../core/format.js";
import { bind } from "../core/keys.js";
import { MEASURES, loadEvents } from "../shots/events.js";
import { span, stackedSpans } from "../shots/spans.js";

const AT_ONCE = 400;
const ROOMY_UP_TO = 90;
const TRACK_PIXELS = 250;
const MARKS = { unreviewed: "", partial: "✎", edited: "✎", reviewed: "✓" };

const form = byId("filter");
const search = latestOnly();
const fields = [...form.elements];
let shown = [];

const scaleOf = (field) => Number(field.dataset.scale ?? 1);
const isSimulated = ({ simulated }) => simulated;
const isBlind = () => query.get("opinions") === "wanted";

function readForm() {
  const value = (field) => {
    if (field.type === "checkbox") return field.checked ? field.value : null;
    return field.dataset.scale && field.value ? Number((field.value * scaleOf(field)).toPrecision(12)) : field.value;
  };
  remember(Object.fromEntries(fields.map((field) => [field.name, value(field)])));
}

function fillForm(events, datasets) {
  const choices = {
    dataset_id: [["", "all"], ...datasets.filter(({ archived }) => !archived).map(({ id, name }) => [id, name])],
    event: [["", "any event"], ...events],
    state: [["", "any"], ["open", "not yet accepted"], ["unreviewed", "not reviewed"], ["partial", "partly labelled"], "edited", "reviewed"],
    measure: [["", "any"], ...Object.entries(MEASURES)],
    opinions: [["", "any"], ["wanted", "wants my blind opinion"], ["differ", "reviewers disagree"]],
    sort: [["", "name"], "doubt", ["duration", "longest event"], ["state", "review state"], ...Object.entries(MEASURES)],
  };
  for (const field of fields) {
    const value = query.get(field.name);
    if (field.name in choices) fill(field, options(choices[field.name], value));
    else if (field.type === "checkbox") field.checked = value === "true";
    else if (value) field.value = field.dataset.scale ? Number((value / scaleOf(field)).toPrecision(12)) : value;
  }
}

function timeline(shot, view) {
  const blind = shot.cannot_tell.map((interval) => span(interval, view, 0, { kind: "cannot-tell", text: `cannot tell ${interval.event}` }));
  const isAside = query.get("lane") === "kmeans" && shot.set_aside;
  const bars = isAside ? el("div", { class: "aside" }, `Set aside: ${shot.set_aside}`) : [blind, stackedSpans(shot.intervals, view, TRACK_PIXELS)];
  return el(
    "a",
    { class: "timeline", href: `shots/${shot.id}${location.search}`, title: `${shot.name}: ${shot.state}, doubt ${percent(shot.doubt)}` },
    el("span", { class: "name" }, shot.name),
    el("div", { class: "track" }, !isBlind() && bars),
    muted(MARKS[shot.state]),
  );
}

async function show(more = false) {
  const page = await search("shots", { ...Object.fromEntries(query), limit: AT_ONCE, offset: more ? shown.length : 0 });
  shown = more ? [...shown, ...page.items] : page.items;
  const view = [Math.min(...shown.map(({ start }) => start)), Math.max(...shown.map(({ end }) => end))];
  fill(byId("timelines"), shown.length ? shown.map((shot) => timeline(shot, view)) : muted("No shot matches. Loosen the filter above."));
  const times = shown.length ? `; the bars run from ${seconds(view[0])} to ${seconds(view[1])}` : "";
  fill(byId("found"), plural(page.total, "shot"), times, simulatedBadge(shown.some(isSimulated), shown.every(isSimulated)));
  byId("timelines").classList.toggle("roomy", page.total <= ROOMY_UP_TO);
  byId("more").hidden = shown.length >= page.total;
  byId("review").hidden = !shown.length;
  byId("clusters").ariaPressed = String(query.get("lane") === "kmeans");
}

/** Starts at the first shot that nobody else has open. */
async function review(event) {
  event.preventDefault();
  const [first] = (await search("shots/queue", { ...Object.fromEntries(query), limit: 1 })).items;
  location.assign(`shots/${(first ?? shown[0]).id}${location.search}`);
}

const [events, datasets] = await Promise.all([loadEvents(), getAll("datasets", { domain: "shots" })]);
showEmpty(datasets.every(({ archived }) => archived));
fill(byId("legend"), [...events.keys()].map(chip), muted("hatched: cannot tell"));
fillForm([...events.keys()], datasets);
form.addEventListener("change", () => (readForm(), show()));
form.addEventListener("submit", (event) => event.preventDefault());
byId("review").addEventListener("click", review);
addEventListener("job-done", () => location.reload());
bind({
  more: () => show(true),
  clusters() {
    remember({ lane: query.get("lane") === "kmeans" ? null : "kmeans" });
    show();
  },
});
await show();
