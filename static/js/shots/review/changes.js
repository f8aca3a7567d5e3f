// The edits of a lane. Each gives exactly what was asked for, or is refused with the reason.

import { bare, firstPlace, isPoint, isSame, overlap, rounded, within } from "./intervals.js";

/** @import { Interval, Span } from "./intervals.js" */
/** @import { Change, Lane } from "./lane.js" */

// Nobody asked for a neighbour to shrink, so it is never left shorter than this, or half its length.
const SHORTEST_NEIGHBOUR = 0.001;
const SIDES = /** @type {const} */ (["start", "end"]);

export class Refusal extends Error {}

/** @param {Interval} interval */
export const described = ({ event, start, end }) =>
  start === end ? `${event} at ${rounded(start)} s` : `${event} from ${rounded(start)} to ${rounded(end)} s`;

/** @type {(lane: Lane, interval: Interval, except: Interval[]) => Interval[]} */
const overlapped = (lane, interval, except) =>
  within(lane.row(interval.event), [interval.start, interval.end]).filter(
    (other) => overlap(other, interval) && !except.some((left) => isSame(left, other)),
  );

/**
 * Puts `fresh` in the place of `old`. It takes in the intervals of its event that it overlaps.
 * @type {(lane: Lane, old: Interval[], fresh: Interval) => Change}
 */
function replaced(lane, old, fresh) {
  const taken = overlapped(lane, fresh, old);
  const whole = { event: fresh.event, start: Math.min(fresh.start, taken[0]?.start ?? Infinity), end: Math.max(fresh.end, taken.at(-1)?.end ?? -Infinity) };
  const remark = taken.length ? `It overlapped another ${fresh.event}, and they are now one. U undoes that.` : undefined;
  return { remove: [...old, ...taken], add: [whole], select: whole, remark };
}

/** @type {(lane: Lane, fresh: Interval) => Change} */
export const added = (lane, fresh) => replaced(lane, [], fresh);

/** @type {(chosen: Interval) => Change} */
export const removed = (chosen) => ({ remove: [chosen], add: [] });

/** @type {(lane: Lane, chosen: Interval, type: { name: string, instant: boolean }) => Change} */
export function relabelled(lane, chosen, { name, instant }) {
  if (instant && !isPoint(chosen)) throw new Refusal(`${name} is a point event, so an interval cannot become one.`);
  if (!instant && isPoint(chosen)) throw new Refusal(`${name} lasts for a time, so a point event cannot become one.`);
  return replaced(lane, [chosen], { ...bare(chosen), event: name });
}

/** At `time` if that is well inside the interval, and otherwise in its middle. @type {(chosen: Interval, time: number, shortest: number) => Change} */
export function split(chosen, time, shortest) {
  const { event, start, end } = chosen;
  const at = rounded(time !== null && time > start + shortest && time < end - shortest ? time : (start + end) / 2);
  if (at <= start || at >= end) throw new Refusal(`The ${described(chosen)} is too short to split.`);
  return { remove: [chosen], add: [{ event, start, end: at }, { event, start: at, end }], select: { event, start, end: at } };
}

/** With the first interval that follows; of two that start together, that of its own event. @type {(lane: Lane, chosen: Interval) => Change} */
export function merged(lane, chosen) {
  if (isPoint(chosen)) throw new Refusal("Point events cannot be merged.");
  const [next] = [lane.row(chosen.event), ...lane.rows.values()]
    .map((row) => row[firstPlace(row, ({ start }) => start >= chosen.end)])
    .filter((other) => other && !isPoint(other))
    .sort((first, second) => first.start - second.start);
  if (!next) throw new Refusal(`No interval follows this ${chosen.event}.`);
  const change = replaced(lane, [chosen, next], { ...bare(chosen), end: next.end });
  return next.event === chosen.event ? change : { ...change, remark: `The ${next.event} that followed is now ${chosen.event}. U undoes that.` };
}

/**
 * What becomes of the intervals that meet `chosen` at a side that moves. One follows only if
 * enough of it is left, and otherwise stays as it is.
 * @param {Lane} lane
 * @param {Interval} chosen
 * @param {Interval} fresh
 * @param {number} shortest
 */
function neighbours(lane, chosen, fresh, shortest) {
  const meeting = SIDES.filter((side) => fresh[side] !== chosen[side]).flatMap((side) => {
    const facing = side === "start" ? "end" : "start";
    return [...lane.rows.values()]
      .flatMap((row) => within(row, [chosen[side], chosen[side]]))
      .filter((other) => !isPoint(other) && other[facing] === chosen[side])
      .map((old) => ({ old, moved: { ...bare(old), [facing]: fresh[side] } }));
  });
  const follows = (/** @type {(typeof meeting)[0]} */ { old, moved }) => {
    const [before, after] = [old.end - old.start, moved.end - moved.start];
    const isLongEnough = after >= before || after >= Math.max(shortest, Math.min(SHORTEST_NEIGHBOUR, before / 2));
    return isLongEnough && !overlapped(lane, moved, [old, chosen]).length;
  };
  return { following: meeting.filter(follows), staying: meeting.filter((pair) => !follows(pair)).map(({ old }) => old) };
}

/**
 * Gives `chosen` new times. `shortest` is what the screen can show, for a drag.
 * @param {Lane} lane
 * @param {Interval} chosen
 * @param {{ start?: number, end?: number }} times
 * @param {{ limits: Span, shortest?: number, alone?: boolean }} options
 * @returns {Change}
 */
export function retimed(lane, chosen, times, { limits: [first, last], shortest = 0, alone = false }) {
  const fresh = { ...bare(chosen), ...times };
  if (SIDES.some((side) => fresh[side] !== chosen[side] && !(fresh[side] >= first && fresh[side] <= last))) {
    throw new Refusal(`This shot lasts from ${rounded(first)} to ${rounded(last)} s; times are in seconds.`);
  }
  if (!isPoint(chosen) && fresh.end - fresh.start <= Math.min(shortest, (chosen.end - chosen.start) / 2)) {
    throw new Refusal("An interval must end after it starts.");
  }
  // An interval that leaves its place altogether takes no neighbour along.
  const isAlone = alone || isPoint(chosen) || !overlap(fresh, chosen);
  const { following, staying } = isAlone ? { following: [], staying: [] } : neighbours(lane, chosen, fresh, shortest);
  const remove = [chosen, ...following.map(({ old }) => old)];
  const [obstacle] = overlapped(lane, fresh, remove);
  if (obstacle) throw new Refusal(`It would overlap the ${described(obstacle)}. Remove that first, or merge the two with M.`);
  const [passed] = staying.filter((other) => overlap(other, fresh));
  const remark = passed && `The ${described(passed)} stays as it was, so the two now overlap.`;
  return { remove, add: [fresh, ...following.map(({ moved }) => moved)], select: fresh, remark };
}
