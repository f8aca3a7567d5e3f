import assert from "node:assert/strict";
import { test } from "node:test";

import { UndoHistory } from "#js/core/undo_history.js";
import { Refusal, added, merged, relabelled, removed, split } from "#js/shots/review/changes.js";
import { Lane } from "#js/shots/review/lane.js";
import { Review } from "#js/shots/review/review.js";
import { Tour } from "#js/shots/review/tour.js";
import { Worklist } from "#js/shots/review/worklist.js";
import { forSeeds } from "#support/random.js";
import { memoryStorage } from "#support/storage.js";

import { EVENTS, FakeServer } from "./fake_server.js";

const ORDER = [5, 2, 7, 1, 9];
const text = (intervals) => intervals.map(({ event, start, end }) => `${event} ${start} ${end}`).sort();
const shownIn = (lane, events = EVENTS) => text(events.flatMap((event) => lane.row(event)));

async function start(random) {
  const [server, list] = [new FakeServer(random, ORDER), new Worklist({ order: ORDER, undecided: ORDER })];
  const history = new UndoHistory(memoryStorage(), { workspace: "w", name: "Ann" }, "shots", false);
  const review = new Review(server, history, () => {});
  const tour = new Tour(review, list, { load: server.load, firstFree: server.firstFree, draw: () => server.delay(), say() {} });
  await tour.arrive(await server.load(ORDER[0]));
  return { server, review, tour };
}

async function attempt(act) {
  try {
    await act();
    return null;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.message;
  }
}

/** Presses random keys, and returns what the screen showed at each decision, by its action. */
async function work(random, { server, review, tour }, colleague) {
  const screens = new Map();
  let seen;
  for (const kind of ["edit", "accept"]) {
    const send = server[kind];
    server[kind] = (shot, body) => {
      const sent = send(shot, body);
      screens.set(sent.action, seen);
      return sent;
    };
  }
  const { undo } = server;
  server.undo = (action) => {
    assert.equal(screens.get(action).id, review.shot.id, "a decision is undone with its shot on the screen");
    return undo(action);
  };
  const edit = (change) => {
    seen.lane = review.lane.after(change);
    review.edit(change);
  };
  const onSelected = (change) => () => review.selected && edit(change(review.selected));
  const point = (time) => ({ event: "ELM", start: time, end: time });
  const keys = [
    () => review.select(review.lane.beside(review.selected, random.pick([1, -1]))),
    () => (review.note = `about ${review.shot.id}`),
    onSelected(removed),
    onSelected((chosen) => split(chosen, null, 0)),
    onSelected((chosen) => merged(review.lane, chosen)),
    onSelected((chosen) => relabelled(review.lane, chosen, { name: random.pick(["RTM", "LM"]), instant: false })),
    () => edit(added(review.lane, point(random.below(50) / 100))),
    () => tour.accept(EVENTS.filter(() => random.chance(0.8))),
    () => tour.undo(),
    () => tour.next(),
    () => tour.previous(),
    () => server.delay(),
    colleague,
  ];
  for (let step = 0; step < 80; step += 1) {
    seen = { id: review.shot.id, lane: review.lane, note: review.note, isAccepted: review.isAccepted };
    await attempt(random.pick(keys));
  }
  await server.idle();
  return screens;
}

async function assertAllIsOffered({ server, review, tour }) {
  server.held.clear();
  const offered = new Set([review.shot.id]);
  for (let step = 0; step < 2 * ORDER.length && !(await attempt(() => tour.next())); step += 1) offered.add(review.shot.id);
  assert.deepEqual(ORDER.filter((id) => server.lanes.get(id).state !== "reviewed" && !offered.has(id)), []);
}

function assertWasShown({ id, body, after }, screen) {
  assert.deepEqual([id, body.note], [screen.id, screen.note]);
  assert.ok(["", `about ${id}`].includes(body.note));
  assert.equal(after.state === "reviewed", Boolean(body.covers) || screen.isAccepted);
  if (body.covers) assert.deepEqual(shownIn(Lane.of({ ...after, suggested: [] }), body.covers), shownIn(screen.lane, body.covers));
}

test("alone, the log holds just what was shown and decided, and all that is undecided is offered", () =>
  forSeeds(60, async (random) => {
    const desk = await start(random);
    const screens = await work(random, desk, () => {});
    for (const decision of desk.server.log) {
      assertWasShown(decision, screens.get(decision.action));
      assert.deepEqual(shownIn(Lane.of(decision.after)), shownIn(screens.get(decision.action).lane));
    }
    assert.deepEqual(desk.review.history.decisions.map(({ action }) => action), desk.server.log.map(({ action }) => action));
    assert.deepEqual(shownIn(desk.review.lane), shownIn(Lane.of(desk.server.lanes.get(desk.review.shot.id))));
    await assertAllIsOffered(desk);
  }));

test("beside a colleague, nothing is accepted that was not shown, and no unfinished edit counts as accepted", () =>
  forSeeds(120, async (random) => {
    const desk = await start(random);
    const { server } = desk;
    const screens = await work(random, desk, () => {
      server.held = new Set(ORDER.filter(() => random.chance(0.2)));
      server.colleagueAccepts(random.pick([desk.review.shot.id, ...ORDER]));
    });
    for (const decision of server.log) assertWasShown(decision, screens.get(decision.action));
    await assertAllIsOffered(desk);
  }));

test("Undo selects what was selected, so the next key changes that", () =>
  forSeeds(3, async (random) => {
    const { review, tour } = await start(random);
    const first = review.lane.beside(null, 1);
    review.select(first);
    review.edit(relabelled(review.lane, first, { name: "LM", instant: false }));
    await tour.undo();
    assert.deepEqual(review.selected, first);
  }));

test("Undo goes back over Accept, but only opens a shot that was left on purpose", () =>
  forSeeds(3, async (random) => {
    const { server, review, tour } = await start(random);
    for (const act of ["accept", "accept", "undo", "next"]) await tour[act](EVENTS);
    assert.match(await attempt(() => tour.undo()), /Press U again/);
    assert.deepEqual([review.shot.id, server.log.length], [ORDER[0], 1]);
    await tour.undo();
    assert.deepEqual(server.log, []);
  }));

test("a shot that cannot be opened is reported once, and then passed over", () =>
  forSeeds(1, async (random) => {
    const { server, review, tour } = await start(random);
    tour.guide.load = (id) => (id === ORDER[2] ? Promise.reject(new Error("damaged")) : server.load(id));
    await tour.next();
    await assert.rejects(tour.next(), /damaged/);
    await tour.next();
    assert.equal(review.shot.id, ORDER[3]);
  }));

test("the end of a list says who has the rest", () =>
  forSeeds(1, async (random) => {
    const { server, tour } = await start(random);
    await server.idle();
    server.held = new Set(ORDER.slice(2));
    await tour.accept(EVENTS);
    assert.match(await attempt(() => tour.accept(EVENTS)), /Colleagues have the other 3 open/);
  }));
