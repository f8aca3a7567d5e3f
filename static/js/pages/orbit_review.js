// The review loop: show a derived orbit, take one key, save, move on.

import { classes, query, remember } from "../core/context.js";
import { byId, fill, link, showEmpty, simulatedBadge } from "../core/dom.js";
import { count, percent, plural } from "../core/format.js";
import { run } from "../core/jobs.js";
import { bind } from "../core/keys.js";
import { notify } from "../core/notices.js";
import { flush, submit, submitUndo } from "../core/outbox.js";
import { change, fetched } from "../core/turns.js";
import { Feed, keyOf } from "../orbits/feed.js";
import { Panels } from "../orbits/panels.js";
import { Recent } from "../orbits/recent.js";
import { forgetOrbit, forgetOrbits, load, orbitOf } from "../orbits/shelf.js";
import { SideTabs } from "../orbits/side_tabs.js";
import { inScope, showLengths, showStanding } from "../orbits/standing.js";

const AHEAD = 4;
const SCOPES = ["this", "longer", "all"];

const feed = new Feed(AHEAD, () => (recent.open(isBlind()), change(next)));
const panels = new Panels(byId("panels"));
const tabs = new SideTabs();
const recent = new Recent(byId("recent"), (decision) => change(() => detour(decision)));
let shown = null; // { orbit, derived }
let offered = null; // the queue's item, until it is decided or skipped
let scope = "this";

const isBlind = () => feed.name === "second_opinion";

async function show(item) {
  const [orbit, figure] = await fetched(() => load(item));
  shown = { orbit, derived: orbit.lengths.find(({ points }) => points === item.points) };
  remember({ orbit: item.orbit_id, points: item.points });
  showEmpty(false);
  showFacts();
  await panels.show(figure, `${orbit.plot} orbit ${orbit.name}`);
  byId("content").dataset.shown = keyOf(item);
  if (!isBlind()) tabs.show(shown.derived);
}

function showFacts() {
  const { orbit, derived } = shown;
  const plot = isBlind() ? orbit.plot : link(`orbits/plots/${orbit.plot_id}`, orbit.plot);
  fill(byId("name"), plot, `, orbit ${orbit.name}, ${count(derived.points)} points`, simulatedBadge(orbit.simulated));
  byId("blind").hidden = !isBlind();
  for (const id of ["sighted", "length-keys", "scopes", "accept", "keep"]) byId(id).hidden = isBlind();
  if (isBlind()) return fill(byId("lengths"));
  byId("accept").disabled = !derived.probabilities;
  byId("keep").disabled = !derived.label;
  showStanding(byId("standing"), derived, orbit.opinions);
  showLengths(byId("lengths"), orbit.lengths, derived.points, scope, (points) => change(() => show({ ...derived, points })));
}

async function next() {
  shown = null;
  [offered] = await fetched(() => feed.take(1));
  if (offered) {
    await show(offered);
    lookAhead();
    return;
  }
  remember({ orbit: null, points: null });
  showEmpty(true);
  fill(byId("name"), "Review orbits");
  Object.assign(byId("revisit"), { hidden: !feed.skipped, textContent: `Go back to the ${count(feed.skipped)} skipped` });
  feed.showChoices();
}

async function lookAhead() {
  try {
    await feed.refill();
    await Promise.all(feed.upcoming.slice(0, 2).map(load));
  } catch {
    // Fetched again, and reported, when it is needed.
  }
}

/** Shows an orbit out of turn; the one that was on offer comes next. */
function detour(item) {
  if (offered && keyOf(offered) !== keyOf(item)) feed.putBack(offered);
  offered = null;
  feed.pass([item]);
  return show(item);
}

function decide(value) {
  if (!shown) return;
  const { orbit, derived } = shown;
  const { orbit_id, points, base } = derived;
  const second_opinion = isBlind();
  const affected = second_opinion ? [derived] : inScope(orbit.lengths, points, scope);
  const bases = Object.fromEntries(affected.map((length) => [length.points, length.base]));
  const label = { orbit_id, points, class: value, base, bases, note: byId("note").value, second_opinion, scope: second_opinion ? "this" : scope };
  const { action, saved } = submit(`orbit ${orbit.name} of ${orbit.plot}`, "POST", "orbits/labels", { labels: [label] });
  byId("note").value = "";
  recent.add({ action, orbit_id, points, class: value, orbit: orbit.name, plot: orbit.plot });
  feed.pass(affected);
  // The next item may be another length of this orbit, and is shown before the server answers.
  for (const length of second_opinion ? [] : affected) {
    if (length === derived || length.label !== value) Object.assign(length, { label: value, label_source: length === derived ? "review" : "spread" });
  }
  saved.then((answer) => {
    if (answer) return;
    recent.remove(action);
    forgetOrbit(orbit_id);
    refreshFacts();
  });
  return next();
}

async function undo() {
  const decision = recent.last;
  if (!decision) return notify("There is nothing to undo.");
  recent.remove(decision.action);
  await submitUndo(decision.action).saved;
  forgetOrbit(decision.orbit_id);
  await detour(decision);
}

async function refreshFacts() {
  const before = shown;
  const orbit = before && (await orbitOf(before.orbit.id));
  if (!before || shown !== before) return;
  shown = { orbit, derived: orbit.lengths.find(({ points }) => points === before.derived.points) };
  showFacts();
  if (!isBlind()) tabs.show(shown.derived);
}

async function retrain() {
  byId("retrain").disabled = true;
  try {
    await flush();
    const { name, labels_seen: seen, error, baseline_error: before } = await run("orbits/retrain", {});
    notify(`Trained ${name} on ${plural(seen, "label")}${error === null ? "" : `; it disputes ${percent(error, 1)} of them, and the default model ${percent(before, 1)}`}.`);
  } finally {
    byId("retrain").disabled = false;
  }
  await afterNewModel();
}

/** The orbit in view stays, since a key may already be on its way for it. */
async function afterNewModel() {
  forgetOrbits();
  feed.reset();
  feed.showChoices();
  if (!shown) return change(next);
  feed.pass([shown.derived]);
  await Promise.all([refreshFacts(), lookAhead()]);
}

function stepLength(step) {
  const length = shown?.orbit.lengths[shown.orbit.lengths.indexOf(shown.derived) + step];
  if (length) return show(length);
}

function setScope(chosen) {
  scope = chosen;
  for (const name of SCOPES) byId(`scope-${name}`).ariaPressed = String(name === scope);
  if (shown) showFacts();
}

async function start() {
  const id = Number(query.get("orbit"));
  if (!id) return next();
  const points = Number(query.get("points")) || (await orbitOf(id)).lengths.at(-1).points;
  await detour({ orbit_id: id, points });
  lookAhead();
}

bind({
  ...Object.fromEntries(classes.map((name) => [name, () => change(() => decide(name))])),
  ...Object.fromEntries(SCOPES.map((name) => [`scope-${name}`, () => setScope(name)])),
  accept: () => change(() => decide(shown?.derived.predicted)),
  keep: () => change(() => decide(shown?.derived.label)),
  skip: () => change(() => shown && (feed.skipped++, next())),
  undo: () => change(undo),
  revisit: () => change(() => (feed.reset(), next())),
  shorter: () => change(() => stepLength(-1)),
  longer: () => change(() => stepLength(1)),
  retrain,
  "next-window": () => panels.nextWindow(),
  "reset-view": () => panels.reset(),
  "write-note": () => byId("note").focus(),
});
byId("note").addEventListener("keydown", (event) => event.key === "Enter" && event.target.blur());
addEventListener("job-done", afterNewModel);
recent.open(isBlind());
await change(start);
