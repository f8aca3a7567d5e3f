import assert from "node:assert/strict";
import { test } from "node:test";

import { Refusal, added, merged, relabelled, retimed, split } from "#js/shots/review/changes.js";
import { isPoint, overlap, rounded, runsOf } from "#js/shots/review/intervals.js";
import { Lane } from "#js/shots/review/lane.js";
import { forSeeds } from "#support/random.js";

const limits = [0, 0.6];
const of = (event, start, end = start) => ({ event, start, end });
const laneOf = (...intervals) => Lane.of({ intervals, suggested: [] });
const all = (lane) => [...lane.rows.values()].flat().sort((first, second) => first.start - second.start);

const [before, lock, after, teeth] = [of("RTM", 0.1, 0.3), of("LM", 0.3, 0.41), of("RTM", 0.41, 0.443316), of("ST", 0.443316, 0.55)];
const locking = laneOf(before, lock, after, teeth);
const typed = (times) => all(locking.after(retimed(locking, lock, times, { limits })));

test("a neighbour follows a boundary", () => {
  assert.deepEqual(typed({ end: 0.42 }), [before, of("LM", 0.3, 0.42), of("RTM", 0.42, after.end), teeth]);
});

test("a time at or past a neighbour's far end is kept, and the neighbour stays whole", () => {
  for (const end of [0.4433, after.end, 0.46]) assert.deepEqual(typed({ end }), [before, of("LM", 0.3, end), after, teeth]);
  assert.match(retimed(locking, lock, { end: 0.46 }, { limits }).remark, /RTM from 0.41 to 0.443316 s stays/);
});

test("an interval that is typed into another place moves alone", () => {
  assert.deepEqual(typed({ start: 0.45, end: 0.5 }), [before, after, teeth, of("LM", 0.45, 0.5)]);
});

test("what cannot be done is refused with its reason", () => {
  assert.throws(() => retimed(locking, lock, { end: 0.2 }, { limits }), /must end after/);
  assert.throws(() => retimed(locking, lock, { end: 460 }, { limits }), /in seconds/);
  assert.throws(() => retimed(locking, before, { end: 0.42 }, { limits }), /overlap the RTM from 0.41/);
  assert.throws(() => relabelled(locking, lock, { name: "ELM", instant: true }), /point event/);
  assert.throws(() => merged(locking, teeth), /No interval follows/);
});

test("no edit leaves a sliver, or two intervals of one event that overlap, or times that were not asked for", () =>
  forSeeds(60, (random) => {
    let lane = laneOf(before, lock, after, teeth, of("ELM", 0.3), of("ELM", 0.35));
    const time = () => rounded(random.chance(0.5) ? 0.6 * random.number() : random.pick(all(lane)).end + 1e-6 * random.pick([-1, 0, 1]));
    const retime = (chosen) => {
      const [at, side] = [time(), random.pick(["start", "end"])];
      const times = isPoint(chosen) ? { start: at, end: at } : { [side]: at };
      const change = retimed(lane, chosen, times, { limits, shortest: 0.002, alone: random.chance(0.2) });
      assert.deepEqual(change.select, { ...chosen, ...times });
      return change;
    };
    const edits = [
      retime,
      retime,
      (chosen) => merged(lane, chosen),
      (chosen) => split(chosen, time(), 0.002),
      (chosen) => relabelled(lane, chosen, { name: random.pick(["RTM", "LM"]), instant: false }),
      () => added(lane, of("ELM", time())),
      ({ start }) => added(lane, of("ST", start, start + 0.05)),
    ];
    for (let step = 0; step < 40; step += 1) {
      const shortest = (intervals) => Math.min(0.002, ...intervals.filter((each) => !isPoint(each)).map(({ start, end }) => end - start));
      try {
        const change = random.pick(edits)(random.pick(all(lane)));
        assert.ok(shortest(change.add) >= shortest(change.remove) / 2 - 1e-6);
        lane = lane.after(change);
        assert.ok(lane.find(change.select));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
      for (const [event, row] of lane.rows) {
        assert.ok(row.every((each, place) => isPoint(each) === (event === "ELM") && !(place && overlap(each, row[place - 1]))));
      }
    }
  }));

test("stepping visits every interval once, in either direction", () => {
  const lane = laneOf(before, lock, after, of("ELM", 0.3), of("ST", 0.3, 0.4));
  for (const step of [1, -1]) {
    let chosen = null;
    const visited = Array.from({ length: 6 }, () => (chosen = lane.beside(chosen, step)));
    assert.deepEqual([new Set(visited).size, visited[5]], [5, visited[0]]);
  }
});

test("thinning keeps the count of a dense row", () => {
  const row = Array.from({ length: 100_000 }, (_, place) => of("ELM", place * 1e-5 + (place < 500 ? 0 : 1)));
  assert.deepEqual(runsOf(row, 0.001).map(({ count }) => count), [500, 99_500]);
});
