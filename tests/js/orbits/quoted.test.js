import assert from "node:assert/strict";
import { test } from "node:test";

import { withError } from "#js/orbits/quoted.js";

test("a value shows the digits that its error leaves", () => {
  assert.equal(withError(0.858, 0.0002), "0.8580(2)");
  assert.equal(withError(1.15305701, 2e-8), "1.15305701(2)");
  assert.equal(withError(0.4123, 0.001), "0.4123(10)");
  assert.equal(withError(120, 30), "120(30)");
});

test("a fraction has no error, and what is not known stays empty", () => {
  assert.equal(withError(0.5, 0), "0.5");
  assert.equal(withError(null, null), null);
});
