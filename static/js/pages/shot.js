// One shot under review, and the way on to the next.

import { get, post } from "../core/api.js";
import { colours, context, mayReview, query, remember } from "../core/context.js";
import { button, byId, fill, onSubmit, valuesOf } from "../core/dom.js";
import { seconds } from "../core/format.js";
import { showHistory } from "../core/history.js";
import { bind, keyButton } from "../core/keys.js";
import { notify } from "../core/notices.js";
import { flush } from "../core/outbox.js";
import { change, fetched, isChanging } from "../core/turns.js";
import { showSelection, showSummary, showTitle } from "../shots/details.js";
import { Draft } from "../shots/draft.js";
import { closest, following, isSame, replaced, retimed, rounded, split } from "../shots/edits.js";
import { loadEvents } from "../shots/events.js";
import { Lanes } from "../shots/lanes.js";
import { Signals } from "../shots/signals.js";

const CLOSE_LOOK_SECONDS = 0.015;
const openedAt = Number(query.get("time") ?? NaN);
remember({ time: null });
const filter = Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));
const isBlind = query.get("opinions") === "wanted";

const signals = new Signals(byId("signals"), () => drawLanes());
const lanes = new Lanes({ select, commit, preview: draw, look: (view) => signals.look(view, 40) });
let events, draft, selected, upNext;
let method = query.get("lane") === "kmeans" ? "kmeans" : "default";

const timeline = () => (isBlind ? null : draft.shot.timelines[method]);
const intervals = () => (draft.isSuggested ? draft.filledFrom(timeline().intervals) : draft.intervals);
const around = (time) => [time - CLOSE_LOOK_SECONDS, time + CLOSE_LOOK_SECONDS];
const load = (id, view) => Promise.all([Draft.load(id, isBlind), signals.fetchWhole(id, view)]);

function drawLanes(dragged) {
  lanes.draw({
    shotId: draft.shot.id,
    model: timeline(),
    methodName: byId("method").selectedOptions[0].text,
    intervals: dragged ?? intervals(),
    isSuggested: draft.isSuggested && !dragged,
    events: [...events.keys()],
    opinions: isBlind ? {} : draft.shot.opinions,
    doubtful: isBlind ? [] : draft.shot.doubtful_times,
    view: signals.view,
    limits: signals.limits,
    mayEdit: mayReview,
    selected,
  });
}

function draw(dragged) {
  byId("method").value = method;
  byId("clusters").ariaPressed = String(method === "kmeans");
  drawLanes(dragged);
  signals.colour(dragged ?? (method === "default" || isBlind ? intervals() : timeline().intervals));
  showTitle(draft.shot, isBlind);
  showSummary(draft.shot);
  const explaining = selected && timeline()?.[selected.lane === "cannot tell" ? "cannot_tell" : "intervals"];
  showSelection(selected, explaining && closest(explaining.filter(({ start, end }) => start < selected.end && end > selected.start), selected));
}

function select(interval) {
  selected = interval && { lane: "reviewer", ...interval };
  draw();
}

async function open(id, loading = fetched(() => load(id))) {
  let figure;
  [[draft, figure], events] = await Promise.all([loading, events ?? loadEvents()]);
  history.replaceState(null, "", `shots/${id}${location.search}`);
  selected = null;
  const drawn = signals.open(draft.shot, figure);
  draw();
  await drawn;
  byId("content").dataset.shown = id;
  showEventKeys();
  updateHistory();
  upNext = neighbour("after");
  upNext.catch(() => {}); // tried again when it is needed
}

/** The shot before or after this one in the campaign's order, already loading. */
async function neighbour(side) {
  const [item] = (await get("shots/queue", { ...filter, [side]: draft.shot.id, limit: 1 })).items;
  const loading = item && load(item.id);
  await loading;
  return item && [item.id, loading];
}

async function go(side) {
  const again = () => fetched(() => neighbour(side));
  const found = await (side === "after" ? upNext.catch(again) : flush().then(again));
  if (found) await open(...found);
  else notify(`That was the ${side === "after" ? "last" : "first"} shot of this list.`);
}

async function reload(of = draft) {
  await flush();
  const fresh = await Draft.load(of.shot.id, isBlind);
  if (draft !== of || document.body.dataset.saving) return;
  draft = fresh;
  select(selected && closest(intervals(), selected));
  updateHistory();
}

function commit(changed, toSelect) {
  if (!isChanging()) save(changed, toSelect, null);
}

async function save(changed, toSelect, reviewed) {
  const of = draft;
  const saving = of.save(changed, { reviewed, note: byId("note").value });
  byId("note").value = "";
  select(toSelect && closest(intervals(), toSelect));
  if (!(await saving)) return reload(of);
  const { summary } = await get(`shots/${of.shot.id}`).catch(() => of.shot);
  of.shot.summary = summary;
  showSummary(draft.shot);
  updateHistory();
}

/** Runs `alter` on the reviewer's interval that is selected. */
function edit(alter) {
  const chosen = selected && selected.lane !== "cannot tell" && closest(intervals(), selected);
  if (chosen && chosen.start < selected.end && chosen.end > selected.start) commit(...alter(chosen));
  else notify("Select an interval in the reviewer's lane first: click it, or press ].");
}

function mergeWithNext(chosen) {
  const next = following(intervals(), chosen);
  if (!next) return [intervals(), chosen];
  if (next.event !== chosen.event) notify(`The ${next.event} that followed is now ${chosen.event}. U undoes that.`);
  return [replaced(replaced(intervals(), next), chosen, { ...chosen, end: next.end }), chosen];
}

/** Returns false if the typed times cannot be used. */
function applyTypedTimes() {
  const typed = valuesOf(byId("times"));
  const [times, [first, last]] = [{ start: Number(typed.start), end: Number(typed.end) }, signals.limits];
  const isChanged = (side) => typed[side] !== undefined && times[side] !== rounded(selected[side]);
  if (!["start", "end"].some(isChanged)) return true;
  const isOutside = (side) => isChanged(side) && (times[side] < first || times[side] > last);
  if (["start", "end"].some(isOutside)) notify(`This shot lasts from ${seconds(first)} to ${seconds(last)}; times are in seconds.`);
  else if (times.start >= times.end) notify("An interval must end after it starts.");
  else {
    document.activeElement.blur();
    edit((chosen) => [retimed(intervals(), chosen, times, signals.limits), { ...chosen, ...times }]);
    return true;
  }
  return false;
}

function accept() {
  if (draft.state !== "reviewed" || !draft.isAcceptedHere) save(intervals(), null, true);
  draft.isAcceptedHere = true;
  return go("after");
}

async function undo() {
  const id = await Draft.undo();
  if (id === null) notify("There is nothing to undo.");
  else await (id === draft.shot.id ? fetched(reload) : open(id));
}

function stepSelection(step) {
  const list = intervals();
  const index = list.findIndex((interval) => isSame(interval, selected));
  if (list.length) select(list.at(index < 0 ? Math.min(0, step) : (index + step) % list.length));
}

function jumpToDoubt() {
  const times = draft.shot.doubtful_times;
  if (!times.length) return notify("The model doubts no transition in this shot.");
  const [start, end] = signals.view;
  const isClose = end - start < 4 * CLOSE_LOOK_SECONDS;
  const time = (isClose && times.find((at) => at > (start + end) / 2 + 1e-6 && at !== draft.visited)) || times[0];
  draft.visited = time;
  signals.look(around(time));
  select(intervals().find((interval) => interval.end > time + 1e-6) ?? null);
}

function drawInMiddle() {
  const [start, end] = [1 / 3, 2 / 3].map((share) => rounded(signals.view[0] + share * (signals.view[1] - signals.view[0])));
  const isFree = (event) => !intervals().some((other) => other.event === event && other.start < end && other.end > start);
  const fresh = { start, end, event: [...events.keys()].find(isFree) ?? "RTM" };
  commit(replaced(intervals(), null, fresh), fresh);
}

function showEventKeys() {
  const relabel = (event) => () => edit((chosen) => [replaced(intervals(), chosen, { ...chosen, event }), { ...chosen, event }]);
  const more = (event) => ({ class: "coloured", style: { "--colour": colours[event] }, title: `Relabel the interval as ${event}` });
  fill(byId("relabel"), [...events].map(([event, key]) => (key ? keyButton(key, event, relabel(event), more(event)) : button(event, relabel(event)))));
}

function updateHistory() {
  if (byId("history-details").open) showHistory(byId("history"), `shots/${draft.shot.id}/labels`);
}

function setMethod(name) {
  method = name;
  select(null);
}

bind({
  accept: () => !isChanging() && applyTypedTimes() && change(accept),
  undo: () => change(undo),
  next: () => change(() => go("after")),
  previous: () => change(() => go("before")),
  clusters: () => setMethod(method === "kmeans" ? "default" : "kmeans"),
  doubtful: jumpToDoubt,
  draw: drawInMiddle,
  split: () => edit((chosen) => [split(intervals(), chosen, signals.pointed), { ...chosen, end: chosen.start + 1e-6 }]),
  merge: () => edit(mergeWithNext),
  remove: () => edit((chosen) => [replaced(intervals(), chosen), null]),
  "select-previous": () => stepSelection(-1),
  "select-next": () => stepSelection(1),
  left: () => signals.pan(-0.25),
  right: () => signals.pan(0.25),
  in: () => signals.zoom(0.5),
  out: () => signals.zoom(2),
  whole: () => signals.look(signals.limits),
  fit: () => selected && signals.look([-0.1, 1.1].map((share) => selected.start + share * (selected.end - selected.start))),
});
onSubmit(byId("times"), applyTypedTimes);
onSubmit(byId("new-event"), async ({ name }) => {
  await post("shots/event-types", { name });
  events = await loadEvents();
  byId("new-event").reset();
  document.activeElement.blur();
  showEventKeys();
  draw();
});
byId("method").addEventListener("change", ({ target }) => setMethod(target.value));
byId("history-details").addEventListener("toggle", updateHistory);
for (const id of ["method-choice", "sighted", "doubtful"]) byId(id).hidden = isBlind;

signals.withEvidence = !isBlind;
await flush();
await change(() => open(context.page.id, load(context.page.id, Number.isNaN(openedAt) ? undefined : around(openedAt))));
