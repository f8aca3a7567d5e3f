import assert from "node:assert/strict";
import { test } from "node:test";

import { Candidates } from "#js/teaching/candidates.js";
import { forSeeds } from "#support/random.js";

const spot = (place) => ({ shot_id: 1, start: place, end: place + 0.5 });
const tick = () => new Promise((resolve) => setImmediate(resolve));

/** It answers late, in a new order each time, and sometimes refuses to save. */
function slowServer(random, labels) {
  const later = async () => {
    while (random.chance(0.6)) await tick();
  };
  return {
    async search() {
      await later();
      const items = Array.from({ length: 60 }, (_, place) => spot(place + 1));
      return { example: spot(0), items: [...items.splice(random.pick([0, 7, 30])), ...items] };
    },
    async save({ start, is_event: isEvent }) {
      await later();
      if (random.chance(0.1)) throw new Error("refused");
      assert.ok(!labels.has(start), "answered twice");
      labels.set(start, isEvent);
      return { action: String(start) };
    },
    async undo(action) {
      await later();
      assert.ok(labels.delete(Number(action)));
    },
  };
}

test("what is saved is what was under the cursor, however the searches and saves interleave", () =>
  forSeeds(20, async (random) => {
    const [labels, meant, pending] = [new Map(), new Map(), []];
    const candidates = new Candidates(slowServer(random, labels), spot(0), { event: "dip", isLabelled: true }, () => {});
    await candidates.search();
    for (let step = 0; step < 40; step += 1) {
      const [isEvent, act] = [random.pick([true, false, null]), random.below(5)];
      if (act === 0) pending.push(candidates.undo());
      else if (act === 1) candidates.moveTo(candidates.cursor + random.pick([-1, 1, 4]));
      else {
        meant.set(candidates.current.start, isEvent);
        pending.push(candidates.answer(isEvent).catch((error) => assert.equal(error.message, "refused")));
      }
      if (random.chance(0.5)) await tick();
    }
    await Promise.all(pending);
    const standing = candidates.answers.filter(({ isEvent }) => isEvent !== null);
    assert.deepEqual(labels, new Map(standing.map(({ candidate, isEvent }) => [candidate.start, isEvent])));
    for (const [start, isEvent] of labels) assert.equal(isEvent, meant.get(start));
    const seen = candidates.current;
    await candidates.search();
    assert.equal(candidates.current, seen);
  }));
