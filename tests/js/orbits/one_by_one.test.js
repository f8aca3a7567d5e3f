import assert from "node:assert/strict";
import { test } from "node:test";

import { OneByOne } from "#js/orbits/review/one_by_one.js";
import { keyOf } from "#js/orbits/review/queue.js";
import { forSeeds } from "#support/random.js";
import { CLASSES, FakeServer } from "./fake_server.js";

async function started(random, orbits) {
  const server = new FakeServer(random, orbits);
  const review = new OneByOne(server.parts());
  await review.next();
  return { server, review, shown: () => review.shown && keyOf(review.shown.derived) };
}

test("only what was shown and decided is confirmed, and everything undecided is still offered", () =>
  forSeeds(60, async (random) => {
    const { server, review, shown } = await started(random, 8);
    const [decided, typed] = [[], new Map()];
    const offered = () => keyOf(review.offered);
    const withOrbitShown = {
      async decide() {
        const decision = { key: shown(), label: random.pick(CLASSES), note: typed.get(offered()) ?? "" };
        const isRefused = (server.refusesNext = random.chance(0.1));
        typed.delete(offered());
        await review.decide(decision.label);
        if (!isRefused) return decided.push(decision);
        await server.settled();
        typed.set(decision.key, decision.note);
      },
      type: () => typed.set(offered(), (review.note = `note ${random.below(1000)}`)),
      skip: () => review.skip(),
      step: () => review.stepLength(random.pick([-1, 1])),
    };
    const always = {
      async undo() {
        if (!decided.length) return assert.equal(review.history.last, undefined);
        const { key, note } = decided.pop();
        await review.undo();
        assert.equal(shown(), key);
        typed.set(key, typed.get(key) || note);
      },
      scope: () => (review.scope = random.pick(["this", "longer", "all"])),
      open: () => review.open(random.pick(server.items)),
      revisit: () => review.revisitSkipped(),
      retrain: () => review.queue.restart(),
      colleague: () => (server.heldOrbits = new Set([1 + random.below(8), 1 + random.below(8)])),
    };
    for (let step = 0; step < 60; step += 1) {
      const possible = review.shown ? [withOrbitShown.decide, ...Object.values(withOrbitShown)] : [];
      await random.pick([...possible, ...possible, always.undo, ...Object.values(always)])();
      review.queue.refill(4);
    }

    await server.settled();
    const confirmed = [...server.labels].filter(([, { label_source: source }]) => source === "review");
    assert.deepEqual(
      new Map(confirmed.map(([key, { label, note }]) => [key, { key, label, note }])),
      new Map(decided.map((decision) => [decision.key, decision])),
    );
    server.heldOrbits.clear();
    const met = [];
    for (await review.revisitSkipped(); review.shown; await review.skip()) met.push(shown());
    assert.equal(new Set(met).size, met.length, "offered twice");
    assert.deepEqual(server.unlabelled.map(keyOf).filter((key) => !met.includes(key)), []);
    assert.equal(review.queue.left, 0);
  }));

test("after A, A, A, U, U the orbits come again in their order, and the count follows", () =>
  forSeeds(5, async (random) => {
    const { server, review, shown } = await started(random, 2);
    for (let times = 0; times < 3; times += 1) await review.decide("island");
    for (let times = 0; times < 2; times += 1) await review.undo();
    for (const [place, item] of server.items.slice(1).entries()) {
      await review.queue.refill(4);
      assert.deepEqual([shown(), review.queue.left], [keyOf(item), 5 - place]);
      await review.decide("island");
    }
    assert.equal(review.shown, null);
  }));

test("a wide scope names the confirmed lengths that it spares", () =>
  forSeeds(1, async (random) => {
    const { review } = await started(random, 1);
    await review.open({ orbit_id: 1, points: 1500 });
    await review.decide("separatrix");
    await review.open({ orbit_id: 1, points: 1000 });
    review.scope = "all";
    assert.deepEqual(review.inScope.map(keyOf), ["1/1000", "1/2000"]);
    assert.deepEqual((await review.decide("island")).map(keyOf), ["1/1500"]);
  }));
