import assert from "node:assert/strict";
import { test } from "node:test";

import { UndoHistory } from "#js/core/undo_history.js";
import { forSeeds } from "#support/random.js";
import { memoryStorage } from "#support/storage.js";

test("each person, page and mode undoes only its own decisions, newest first, across reloads", () =>
  forSeeds(20, (random) => {
    const [storage, stacks] = [memoryStorage(), {}];
    for (let step = 0; step < 100; step += 1) {
      const [name, page, isBlind] = [random.pick(["Ann", "Bo"]), random.pick(["shots", "grid"]), random.chance(0.5)];
      const history = new UndoHistory(storage, { workspace: "w", name }, page, isBlind);
      const stack = (stacks[[name, page, isBlind]] ??= []);
      assert.equal(history.last?.action, stack.at(-1));
      if (random.chance(0.6)) {
        stack.push(`action ${step}`);
        history.add({ action: stack.at(-1) });
      } else history.remove(stack.pop());
    }
  }));
