import assert from "node:assert/strict";
import { test } from "node:test";

import { keyOf } from "#js/orbits/review/queue.js";
import { CardChanges, Screenful } from "#js/orbits/review/screenful.js";
import { forSeeds } from "#support/random.js";
import { memoryStorage } from "#support/storage.js";
import { CLASSES, FakeServer } from "./fake_server.js";

async function opened(server, storage, room) {
  const screen = new Screenful({ ...server.parts(storage), changes: new CardChanges(storage, "cards") });
  screen.fit(room);
  await screen.next();
  return screen;
}

test("only framed cards that fit are saved, as they were corrected, and the rest are still offered", () =>
  forSeeds(60, async (random) => {
    const [server, storage] = [new FakeServer(random, 12), memoryStorage()];
    let room = 6;
    let screen = await opened(server, storage, room);
    const [confirmations, corrected, leftOut] = [[], new Map(), new Set()];
    const keys = () => screen.cards.map(({ item }) => keyOf(item));
    const framed = () => screen.cards.map(({ item }) => [keyOf(item), corrected.get(keyOf(item)) ?? item.predicted]).filter(([key]) => !leftOut.has(key));
    const clickThenCrossOthers = () => {
      const index = random.below(keys().length);
      screen.select(index);
      for (const crossed of [random.below(keys().length), null]) screen.point(crossed);
      return keys()[index];
    };
    const actions = {
      correct() {
        const [key, value] = [clickThenCrossOthers(), random.pick(CLASSES)];
        screen.correct(value);
        corrected.set(key, value);
        leftOut.delete(key);
      },
      toggle() {
        const key = clickThenCrossOthers();
        screen.toggle();
        if (!leftOut.delete(key)) leftOut.add(key);
      },
      async confirm() {
        if (!framed().length) return;
        const isRefused = (server.refusesNext = random.chance(0.1));
        if (!isRefused) confirmations.push(framed());
        const saved = screen.confirm();
        await screen.next();
        if (isRefused) await saved;
      },
      undo: () => confirmations.pop() && screen.undo(),
      skip: () => screen.skip(),
      revisit: () => screen.revisitSkipped(),
      resize: () => screen.fit((room = 1 + random.below(9))),
      reload: async () => (screen = await opened(server, storage, room)),
    };
    for (let step = 0; step < 50; step += 1) {
      await random.pick([actions.confirm, ...Object.values(actions)])();
      assert.ok(keys().length <= room);
      assert.deepEqual(screen.cards.filter((card) => card.isFramed).map((card) => [keyOf(card.item), card.class]), framed());
      screen.queue.refill(1);
    }

    await server.settled();
    assert.deepEqual(new Map([...server.labels].map(([key, { label }]) => [key, label])), new Map(confirmations.flat()));
    const met = [];
    for (await screen.revisitSkipped(); keys().length; await screen.skip()) met.push(...keys());
    assert.deepEqual(met.sort(), server.unlabelled.map(keyOf).sort());
  }));

test("a card that the mouse has only crossed is not marked, and nor is the first", () =>
  forSeeds(1, async (random) => {
    const screen = await opened(new FakeServer(random, 2), memoryStorage(), 6);
    const marks = [screen.marked];
    for (const index of [2, 5, null]) {
      screen.point(index);
      marks.push(screen.marked);
    }
    assert.deepEqual(marks, [0, 2, 5, null]);
  }));
