import assert from "node:assert/strict";
import { test } from "node:test";

import { RoleChoices } from "#js/imports/role_choices.js";

const camera = ["cam[0]", "cam[1]"];
const shots = [
  { name: "1", format: "npz", kind: "a", available: [...camera, "p1", "p2"], arrays: { cam: camera }, roles: { mirnov: [{ signal: "p1", phi: 5 }] } },
  { name: "2", format: "table", kind: "b", available: ["diode"], arrays: {}, roles: {} },
];

function understood() {
  const choices = new RoleChoices();
  choices.understand(shots);
  return choices;
}

test("only corrections are sent, each for its own kind of file", () => {
  const choices = understood();
  assert.deepEqual(choices.parameters(), []);
  choices.choose("a", "sxr", camera);
  choices.choose("a", "mirnov", []);
  choices.choose("b", "sxr", ["diode"]);
  assert.deepEqual(choices.parameters(), ["a:sxr=cam", "a:mirnov=", "b:sxr=diode"]);
  assert.deepEqual(choices.channelsIn("a", "sxr"), camera);
});

test("a profile holds every kind's choices, and keeps what it had for other roles", () => {
  const choices = understood();
  choices.choose("a", "sxr", ["cam"]);
  choices.choose("b", "sxr", ["diode"]);
  choices.choose("a", "mirnov", ["p1", "p2"]);
  assert.deepEqual(choices.asProfile(["sxr", "mirnov", "ip"], { tags: { ip: ["amc"], mirnov: ["old"] } }), {
    tags: { sxr: ["cam", "diode"], mirnov: [], ip: ["amc"] },
    arrays: { sxr: [], mirnov: [{ signal: "p1", phi: 5 }, { signal: "p2" }] },
  });
});
