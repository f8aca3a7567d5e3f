// Changes to a list of intervals. Each returns a new list in order of time.

const SHORTEST = 1e-6;

export const rounded = (time) => Number(time.toFixed(6));
export const isSame = (a, b) => Boolean(a && b) && a.event === b.event && a.start === b.start && a.end === b.end;

/** Overlapping intervals of one event are one interval. Those that only touch stay apart. */
function tidied(intervals) {
  const result = [];
  for (const { event, start, end } of intervals.toSorted((a, b) => a.start - b.start)) {
    const earlier = result.findLast((other) => other.event === event);
    if (earlier?.end > start) earlier.end = Math.max(earlier.end, end);
    else result.push({ event, start, end });
  }
  return result;
}

export const replaced = (intervals, old, ...fresh) => tidied([...intervals.filter((other) => !isSame(other, old)), ...fresh]);

export function split(intervals, chosen, time) {
  const at = rounded(time > chosen.start && time < chosen.end ? time : (chosen.start + chosen.end) / 2);
  return replaced(intervals, chosen, { ...chosen, end: at }, { ...chosen, start: at });
}

/** The first interval after `chosen`; of two that start together, that of its own event. */
export function following(intervals, chosen) {
  const later = intervals.filter((other) => other.start >= chosen.end);
  return later.find((other) => other.start === later[0].start && other.event === chosen.event) ?? later[0];
}

/** Moves one side of `chosen`, and the intervals that meet it there; none of them can vanish. */
export function movedBoundary(intervals, chosen, side, time, [first, last], alone = false) {
  const facing = side === "start" ? "end" : "start";
  const moving = intervals.map((interval) => {
    if (isSame(interval, chosen)) return side;
    return !alone && interval[facing] === chosen[side] ? facing : null;
  });
  const earliest = Math.max(first, ...intervals.map(({ start }, index) => (moving[index] === "end" ? start + SHORTEST : first)));
  const latest = Math.min(last, ...intervals.map(({ end }, index) => (moving[index] === "start" ? end - SHORTEST : last)));
  const at = rounded(Math.min(latest, Math.max(earliest, time)));
  return tidied(intervals.map((interval, index) => (moving[index] ? { ...interval, [moving[index]]: at } : interval)));
}

/** The interval of `event` that has the most in common with `wanted`. */
export function closest(intervals, wanted) {
  const shared = ({ start, end }) => Math.min(end, wanted.end) - Math.max(start, wanted.start);
  return intervals.filter(({ event }) => event === wanted?.event).toSorted((a, b) => shared(b) - shared(a))[0] ?? null;
}

/** Typed times. Neighbours follow, as in a drag. */
export function retimed(intervals, chosen, times, limits) {
  // In this order the interval never has to pass through itself.
  for (const side of times.start < chosen.end ? ["start", "end"] : ["end", "start"]) {
    intervals = movedBoundary(intervals, chosen, side, times[side], limits);
    chosen = closest(intervals, { ...chosen, [side]: times[side] });
  }
  return intervals;
}
