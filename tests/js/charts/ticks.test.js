import assert from "node:assert/strict";
import { test } from "node:test";

import { roundValues, tickLabels } from "#js/charts/ticks.js";

const labelsOf = (range, most = 5) => tickLabels(roundValues(range, most));

test("ticks are round, and read as people write numbers", () => {
  assert.deepEqual(labelsOf([-3.25, 3.25]), ["−2", "0", "2"]);
  assert.deepEqual(labelsOf([0.31205, 0.31295]), ["0.3122", "0.3124", "0.3126", "0.3128"]);
  assert.deepEqual(labelsOf([2.2e5, -1e4]), ["0", "0.5×10⁵", "1×10⁵", "1.5×10⁵", "2×10⁵"]);
  assert.deepEqual(labelsOf([-3e-7, 3e-7], 3), ["−2×10⁻⁷", "0", "2×10⁻⁷"]);
});

test("at any zoom they lie in view, and each label is its value", () => {
  for (let exponent = -9; exponent < 4; exponent += 0.37) {
    const range = [399.5, 399.5 + 10 ** exponent];
    const values = roundValues(range, 6);
    assert.ok(values.length >= 2 && values.length <= 7);
    for (const [index, label] of tickLabels(values).entries()) {
      assert.ok(range[0] <= values[index] + 1e-12 && values[index] <= range[1] + 1e-12);
      assert.ok(Math.abs(Number(label) - values[index]) < 10 ** exponent / 1000);
    }
  }
});

test("a range without width has none", () => {
  for (const range of [[1, 1], [NaN, 1], [0, Infinity], [1e20, 1e20 + 1e4]]) assert.deepEqual(labelsOf(range), []);
});
