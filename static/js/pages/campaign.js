// Every shot as one coloured timeline, filtered and sorted by the form above them.

import { getAll, latestOnly } from "../core/api.js";
import { query, remember } from "../core/context.js";
import { byId, el, fill, muted, options, showEmpty, simulatedBadge } from "../core/dom.js";
import { chip, count, percent, plural, seconds } from "../core/format.js";
import { bind } from "../core/keys.js";
import { loadColouring } from "../shots/colouring.js";
import { STATES, capitalised, declaredTypes } from "../shots/event_types.js";
import { span, stackedSpans } from "../shots/spans.js";

const AT_ONCE = 400;
const ROOMY_UP_TO = 90;
const TRACK_PIXELS = 250;
const DIRECTLY_SECONDS = 0.005;
const UNREADABLE = { intervals: [], cannot_tell: [{ event: "cluster", start: 0, end: 0, reason: "its files are damaged" }] };
const MARKS = { unreviewed: "", partial: "✎", edited: "✎", reviewed: "✓" };

const form = byId("filter");
const search = latestOnly();
const fields = [...form.elements];
const types = declaredTypes();
const pointEvents = types.filter(({ instant }) => instant).map(({ name }) => name);
const measures = types.flatMap(({ summaries }) => summaries).map(({ name, words, unit }) => [name, capitalised(unit ? `${words} (${unit})` : words)]);
let shown = [];
let asked = 0;

const scaleOf = (field) => Number(field.dataset.scale ?? 1);
const isSimulated = ({ simulated }) => simulated;
const isBlind = () => query.get("opinions") === "wanted";
const isColoured = () => query.get("colouring") === "kmeans";
const filter = () => Object.fromEntries([...query].filter(([name]) => name !== "colouring"));

function readForm() {
  const value = (field) => {
    if (field.type === "checkbox") return field.checked ? field.value : null;
    return field.dataset.scale && field.value ? Number((field.value * scaleOf(field)).toPrecision(12)) : field.value;
  };
  remember(Object.fromEntries(fields.map((field) => [field.name, value(field)])));
}

function fillForm(datasets) {
  const gap = Number(query.get("max_gap") ?? DIRECTLY_SECONDS);
  const otherGap = gap === DIRECTLY_SECONDS ? [] : [[query.get("max_gap"), `with gaps up to ${gap} s`]];
  const choices = {
    dataset_id: [["", "all"], ...datasets.filter(({ archived }) => !archived).map(({ id, name }) => [id, name])],
    event: [["", "any event"], ...types.map(({ name }) => name)],
    state: [["", "any"], ["open", "not yet accepted"], ["unreviewed", "not reviewed"], ["partial", "partly labelled"], "edited", ["reviewed", "accepted"]],
    max_gap: [["", "with any gaps"], [DIRECTLY_SECONDS, "each directly followed by the next"], ...otherGap],
    locks: [["", "locking or not"], ["true", "that locks"], ["false", "that does not lock"]],
    measure: [["", "any"], ...measures],
    opinions: [["", "any"], ["wanted", "wants my blind opinion"], ["differ", "reviewers disagree"]],
    sort: [["", "name"], "doubt", ["duration", "longest event"], ["state", "review state"], ...measures],
  };
  for (const field of fields) {
    const value = query.get(field.name);
    if (field.name in choices) fill(field, options(choices[field.name], value));
    else if (field.type === "checkbox") field.checked = value === "true";
    else if (value) field.value = field.dataset.scale ? Number((value / scaleOf(field)).toPrecision(12)) : value;
  }
}

function timeline(shot, view) {
  const { intervals, cannot_tell: unseen } = shot.clusters ?? shot;
  // Points are not drawn here, and a machine with no Dα would otherwise be hatched from end to end.
  const hatched = Map.groupBy(unseen.filter(({ event }) => !pointEvents.includes(event)), ({ start, end }) => `${start} ${end}`);
  const blind = [...hatched.values()].map((same) => span(same[0], view, 0, { kind: "cannot-tell", text: `cannot tell ${same.map(({ event }) => event).join(", ")}` }));
  const drawn = intervals.map((interval) => ({ ...interval, suggested: !shot.clusters && shot.suggested.includes(interval.event) }));
  const isAside = shot.clusters && !intervals.length;
  const bars = isAside ? el("div", { class: "aside" }, `Set aside: ${unseen[0]?.reason}`) : [blind, stackedSpans(drawn, view, TRACK_PIXELS)];
  const points = Object.entries(isBlind() ? {} : shot.point_counts).map(([event, number]) => `, ${count(number)} × ${event}`);
  const title = isBlind() ? shot.name : `${shot.name}: ${STATES[shot.state]}, doubt ${percent(shot.doubt)}${points.join("")}`;
  return el(
    "a",
    { class: "timeline", href: `shots/${shot.id}${location.search}`, title },
    el("span", { class: "name" }, shot.name),
    el("div", { class: "track" }, !isBlind() && bars),
    muted(MARKS[shot.state]),
  );
}

async function show(more = false) {
  const turn = ++asked;
  const refused = (error) => (error.status === 422 ? { items: [], total: 0, refusal: error.message } : Promise.reject(error));
  const page = await search("shots", { ...filter(), width: TRACK_PIXELS, limit: AT_ONCE, offset: more ? shown.length : 0 }).catch(refused);
  const colouring = isColoured() && page.items.length && (await loadColouring(page.items.map(({ id }) => id), TRACK_PIXELS));
  if (turn !== asked) return;
  const items = page.items.map((shot) => ({ ...shot, clusters: colouring ? (colouring.timelines[shot.id] ?? UNREADABLE) : null }));
  shown = more ? [...shown, ...items] : items;
  const view = [Math.min(...shown.map(({ start }) => start)), Math.max(...shown.map(({ end }) => end))];
  const nothing = page.refusal ? el("p", { class: "error" }, page.refusal) : muted("No shot matches. Loosen the filter above.");
  fill(byId("timelines"), shown.length ? shown.map((shot) => timeline(shot, view)) : nothing);
  const times = shown.length ? `, from ${seconds(view[0])} to ${seconds(view[1])}` : "";
  fill(byId("found"), !page.refusal && plural(page.total, "shot"), times, simulatedBadge(shown.some(isSimulated), shown.every(isSimulated)));
  fill(byId("legend"), (colouring ? colouring.labels : types.filter(({ instant }) => !instant).map(({ name }) => name)).map(chip));
  byId("timelines").classList.toggle("roomy", page.total <= ROOMY_UP_TO);
  byId("more").hidden = shown.length >= page.total;
  byId("review").hidden = !shown.length;
  byId("clusters").ariaPressed = String(isColoured());
}

/** Starts at the first shot that nobody else has open. */
async function review(event) {
  event.preventDefault();
  const [first] = (await search("shots/queue", { ...filter(), limit: 1 })).items;
  location.assign(`shots/${(first ?? shown[0]).id}${location.search}`);
}

const datasets = await getAll("datasets", { domain: "shots" });
showEmpty(datasets.every(({ archived }) => archived));
fillForm(datasets);
form.addEventListener("change", () => (readForm(), show()));
form.addEventListener("submit", (event) => event.preventDefault());
byId("review").addEventListener("click", review);
addEventListener("job-done", () => location.reload());
bind({
  more: () => show(true),
  clusters() {
    remember({ colouring: isColoured() ? null : "kmeans" });
    show();
  },
});
await show();
