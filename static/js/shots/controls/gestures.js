// What the pointer does in the rows. It finds events by their times, so that it also works where
// many are drawn as one.

import { byId } from "../../core/dom.js";
import { dragAlong } from "../drag.js";
import { Refusal, added, retimed } from "../review/changes.js";
import { isPoint, nearest, rounded } from "../review/intervals.js";

/** @import { ShotPage } from "../page.js" */
/** @import { Interval } from "../review/intervals.js" */
/** @import { Change } from "../review/lane.js" */
/** @typedef {(time: number, from: number, alone: boolean) => Change} Outcome */

const REACH_PIXELS = 5;
const SHORTEST_PIXELS = 2;

/** @type {(page: ShotPage, time: number) => number} */
const inside = ({ limits: [first, last] }, time) => Math.min(last, Math.max(first, rounded(time)));

/** What lies under the pointer, and which side of it a drag would move. @type {(page: ShotPage, pointer: MouseEvent) => *} */
function aim(page, { target, clientX }) {
  const track = target instanceof Element ? target.closest("[data-event]") : null;
  if (!track) return {};
  const type = page.types.find(({ name }) => name === track.getAttribute("data-event"));
  const time = page.view[0] + (clientX - track.getBoundingClientRect().left) * page.pixelSeconds;
  const reach = REACH_PIXELS * page.pixelSeconds;
  const found = nearest(page.lane.row(type.name), time, reach);
  const side = found && time < (found.start + found.end) / 2 ? "start" : "end";
  return { track, type, time, found, side: found && Math.abs(found[side] - time) <= reach ? side : null };
}

/** @type {(page: ShotPage, found: Interval, side: "start" | "end") => Outcome} */
const moving = (page, found, side) => (time, from, alone) => {
  const to = inside(page, found[side] + time - from);
  const options = { limits: page.limits, shortest: SHORTEST_PIXELS * page.pixelSeconds, alone };
  return retimed(page.lane, found, isPoint(found) ? { start: to, end: to } : { [side]: to }, options);
};

/** @type {(page: ShotPage, event: string) => Outcome} */
const drawing = (page, event) => (time, from) => {
  const [start, end] = [Math.min(time, from), Math.max(time, from)].map((edge) => inside(page, edge));
  if (end - start < SHORTEST_PIXELS * page.pixelSeconds) throw new Refusal("That is too short for an interval. Zoom in to draw it.");
  return added(page.lane, { event, start, end });
};

/** @type {(page: ShotPage, down: PointerEvent) => void} */
function press(page, down) {
  const { type, time, found, side } = aim(page, down);
  if (!type || down.button !== 0) return;
  page.pick(found, type.name, time);
  if (!page.mayReview || (found ? !side : type.instant)) return;
  const [outcome, shotId] = [found ? moving(page, found, side) : drawing(page, type.name), page.shot.id];
  /** @type {() => Change} */
  let change;
  dragAlong(down, byId("overview"), page.view, {
    /** @type {(time: number, from: number, event: PointerEvent) => void} */
    move(time, from, { shiftKey }) {
      change = () => outcome(time, from, shiftKey);
      if (page.shot.id === shotId) page.preview(change);
    },
    end() {
      if (!change) return;
      page.preview(null);
      // A key may have moved on to another shot in mid-drag.
      if (page.shot.id === shotId) page.edit(change);
    },
  });
}

/** @type {(page: ShotPage, event: string, time: number) => Change} */
export const pointAdded = (page, event, time) => added(page.lane, { event, start: inside(page, time), end: inside(page, time) });

/** @param {ShotPage} page */
export function listenToPointer(page) {
  const lanes = byId("lanes");
  lanes.addEventListener("pointerdown", (down) => press(page, down));
  lanes.addEventListener("pointermove", (move) => {
    const { track, found, side } = aim(page, move);
    if (track && page.mayReview) track.style.cursor = side ? "ew-resize" : found ? "pointer" : "crosshair";
  });
  lanes.addEventListener("dblclick", (click) => {
    const { type, time, found } = aim(page, click);
    if (type?.instant && !found) page.edit(() => pointAdded(page, type.name, time));
  });
  byId("overview").addEventListener("pointerdown", (down) => {
    const half = (page.view[1] - page.view[0]) / 2;
    const centre = (/** @type {number} */ time) => page.look([time - half, time + half], 40);
    dragAlong(down, byId("overview"), page.limits, { move: centre, end: (/** @type {boolean} */ _, /** @type {number} */ time) => centre(time) });
  });
}
