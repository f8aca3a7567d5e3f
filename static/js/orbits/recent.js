// This tab's decisions: the last ten stay one click away, and all can be undone in turn.

import { context } from "../core/context.js";
import { button, fill, muted } from "../core/dom.js";
import { chip, count } from "../core/format.js";
import { keyOf } from "./feed.js";

const SHOWN = 10;
const KEPT = 200;
const STORE = `fluxmark/${context.workspace}/${context.name}/recent`;

export class Recent {
  constructor(element, reopen) {
    Object.assign(this, { element, reopen });
  }

  /** Labels and second opinions are listed apart, since reopening one writes in the present mode. */
  open(isBlind) {
    this.store = `${STORE}/${isBlind ? "opinions" : "labels"}`;
    this.set(JSON.parse(sessionStorage[this.store] ?? "[]"));
  }

  get last() {
    return this.decisions.at(-1);
  }

  add(decision) {
    this.set([...this.decisions, decision].slice(-KEPT));
  }

  remove(action) {
    this.set(this.decisions.filter((decision) => decision.action !== action));
  }

  set(decisions) {
    this.decisions = decisions;
    sessionStorage[this.store] = JSON.stringify(decisions);
    const newestFirst = decisions.toReversed();
    const distinct = newestFirst.filter((one, index) => newestFirst.findIndex((other) => keyOf(other) === keyOf(one)) === index);
    const entry = (decision) =>
      button([chip(decision.class), `${decision.orbit} · ${count(decision.points)}`], () => this.reopen(decision), {
        title: `${decision.plot}, orbit ${decision.orbit}: open it again`,
      });
    fill(this.element, muted(decisions.length ? "Last" : "Your last ten decisions will stay editable here."), distinct.slice(0, SHOWN).map(entry));
  }
}
