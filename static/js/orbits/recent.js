// This tab's last ten decisions, each one click away.

import { button, fill, muted } from "../core/dom.js";
import { chip, count } from "../core/format.js";
import { keyOf } from "./review/queue.js";

const SHOWN = 10;

export function showRecent(element, decisions, reopen) {
  const newestFirst = decisions.toReversed();
  const distinct = newestFirst.filter((one, index) => newestFirst.findIndex((other) => keyOf(other) === keyOf(one)) === index);
  const entry = (decision) =>
    button([chip(decision.class), `${decision.orbit} · ${count(decision.points)}`], () => reopen(decision), {
      title: `${decision.plot}, orbit ${decision.orbit}: open it again`,
    });
  fill(element, muted(decisions.length ? "Last" : "Your last ten decisions will stay editable here."), distinct.slice(0, SHOWN).map(entry));
}
