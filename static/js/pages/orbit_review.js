// The review loop: show a derived orbit, take one key, save, move on.

import { classes, context, mayReview, query, remember } from "../core/context.js";
import { byId, fill, link, showEmpty, simulatedBadge } from "../core/dom.js";
import { count, percent, plural } from "../core/format.js";
import { oneAtATime } from "../core/guards.js";
import { run } from "../core/jobs.js";
import { bind } from "../core/keys.js";
import { notify } from "../core/notices.js";
import { flush } from "../core/outbox.js";
import { afterChange, change } from "../core/turns.js";
import { UndoHistory } from "../core/undo_history.js";
import { Feed } from "../orbits/feed.js";
import { Panels } from "../orbits/panels.js";
import { showRecent } from "../orbits/recent.js";
import { OneByOne } from "../orbits/review/one_by_one.js";
import { keyOf } from "../orbits/review/queue.js";
import { figureOf, forgetOrbits, fullFigureOf, load, orbitOf, server } from "../orbits/shelf.js";
import { SideTabs } from "../orbits/side_tabs.js";
import { showLengths, showStanding } from "../orbits/standing.js";

const AHEAD = 4;
const SCOPES = ["this", "longer", "all"];

const feed = new Feed("default");
const { queue, isBlind } = feed;
const review = new OneByOne({ queue, server, isBlind, history: new UndoHistory(sessionStorage, context, "orbits", isBlind) });
const panels = new Panels(byId("panels"));
const tabs = new SideTabs();

const prediction = () => (feed.pickedAnswer(review.shown.derived) ?? review.shown.derived).predicted;

/** Changes what is shown. No key counts until the result is drawn. */
const turn = (act) =>
  change(async () => {
    try {
      await act();
    } finally {
      await draw();
    }
  });

async function draw() {
  const { orbit, derived } = review.shown ?? {};
  showEmpty(!orbit);
  showFacts();
  byId("note").value = review.note;
  if (orbit) await panels.show(await figureOf(derived), `${orbit.plot} orbit ${orbit.name}`, () => fullFigureOf(derived));
  remember({ orbit: derived?.orbit_id, points: derived?.points }); // only now, as it keeps the browser busy for a frame
  if (!orbit) return feed.showCounts();
  byId("content").dataset.shown = keyOf(derived);
  if (!isBlind) tabs.show(derived);
  lookAhead();
}

function showFacts() {
  showRecent(byId("recent"), review.history.decisions, (decision) => turn(() => review.open(decision)));
  byId("decisions").disabled = !mayReview || !review.mayDecide;
  if (!review.shown) return fill(byId("name"), "Review orbits");
  const { orbit, derived } = review.shown;
  const plot = isBlind ? orbit.plot : link(`orbits/plots/${orbit.plot_id}`, orbit.plot);
  fill(byId("name"), plot, `, orbit ${orbit.name}, ${plural(derived.points, "point")}`, simulatedBadge(orbit.simulated));
  if (isBlind) return;
  byId("accept").disabled = prediction() === "unknown";
  byId("keep").disabled = !derived.label;
  showStanding(byId("standing"), derived, orbit.opinions, feed.pickedAnswer(derived));
  showLengths(byId("lengths"), orbit.lengths, derived.points, review.inScope, (length) => turn(() => review.look(length)));
}

async function lookAhead() {
  try {
    await queue.refill(AHEAD);
    feed.showCounts();
    await Promise.all(queue.upcoming.slice(0, 2).map(load));
  } catch {
    // Fetched again, and reported, when it is needed.
  }
}

async function decide(value) {
  const { name } = review.shown.orbit;
  const spared = await review.decide(value);
  if (spared.length) notify(`Orbit ${name} keeps its confirmed label at ${spared.map(({ points }) => count(points)).join(", ")} points. Open that length to change it.`);
}

/** The same orbit, with the labels and predictions that the server has now. */
async function refreshFacts() {
  const before = review.shown;
  const orbit = before && (await orbitOf(before.orbit.id));
  if (!before || review.shown !== before) return;
  review.shown = { orbit, derived: orbit.lengths.find(({ points }) => points === before.derived.points) };
  showFacts();
  if (!isBlind) tabs.show(review.shown.derived);
}

/** The orbit in view stays, since a key may already be on its way for it. */
function refresh() {
  return review.shown ? Promise.all([refreshFacts(), lookAhead()]) : turn(() => review.next());
}

function afterNewModel() {
  forgetOrbits();
  queue.restart();
  return refresh();
}

async function retrain() {
  await flush();
  const { name, labels_seen: seen, error, baseline_error: before, active, settings } = await run("orbits/retrain", {});
  const scores = error === null ? "" : `; it disputes ${percent(error, 1)} of them, and the default model ${percent(before, 1)}`;
  notify(`Trained ${name} on ${plural(seen, "label")}${scores}. ${settings.note ?? ""}`, { isError: !active });
  if (active) await afterNewModel();
}

function setScope(chosen) {
  review.scope = chosen;
  for (const name of SCOPES) byId(`scope-${name}`).ariaPressed = String(name === chosen);
  if (review.shown) showFacts();
}

async function start() {
  const id = Number(query.get("orbit"));
  if (!id) return review.next();
  try {
    await review.open({ orbit_id: id, points: Number(query.get("points")) || (await orbitOf(id)).lengths.at(-1).points });
  } catch (error) {
    notify(error.message, { isError: true });
    await review.next();
  }
}

bind({
  ...Object.fromEntries(classes.map((name) => [name, () => turn(() => decide(name))])),
  ...Object.fromEntries(SCOPES.map((name) => [`scope-${name}`, () => setScope(name)])),
  accept: () => turn(() => decide(prediction())),
  keep: () => turn(() => decide(review.shown.derived.label)),
  skip: () => turn(() => review.skip()),
  undo: () => afterChange(() => (review.history.last ? turn(() => review.undo()) : notify("There is nothing to undo."))),
  revisit: () => turn(() => review.revisitSkipped()),
  shorter: () => turn(() => review.stepLength(-1)),
  longer: () => turn(() => review.stepLength(1)),
  retrain: oneAtATime(retrain),
  "next-window": () => panels.nextWindow(),
  "reset-view": () => panels.reset(),
  "write-note": () => byId("note").focus(),
});
byId("note").addEventListener("input", ({ target }) => (review.note = target.value));
byId("note").addEventListener("keydown", (event) => event.key === "Enter" && event.target.blur());
review.addEventListener("stale", refresh);
addEventListener("job-done", afterNewModel);
byId("blind").hidden = !isBlind;
for (const id of ["sighted", "length-keys", "scopes", "accept", "keep"]) byId(id).hidden = isBlind;
await turn(start);
