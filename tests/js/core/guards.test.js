import assert from "node:assert/strict";
import { test } from "node:test";

import { oneAtATime } from "#js/core/guards.js";

test("calls during a run are ignored, and a failed run frees the action", async () => {
  const runs = [];
  const act = oneAtATime(async (name) => {
    runs.push(name);
    throw new Error(name);
  });
  const [first, second] = await Promise.allSettled([act("first"), act("second")]);
  await assert.rejects(act("third"));
  assert.deepEqual([first.status, second.status, runs], ["rejected", "fulfilled", ["first", "third"]]);
});
