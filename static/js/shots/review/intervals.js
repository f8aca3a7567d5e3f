// A row holds the intervals of one event type, in order of time and without overlaps.
// Rows can be 100,000 long, so they are searched by halving.

/** @typedef {{ event: string, start: number, end: number, suggested?: boolean }} Interval A point event ends when it starts. */
/** @typedef {[number, number]} Span */

/** Reviewers' times are whole microseconds. @param {number} time */
export const rounded = (time) => Number(time.toFixed(6));

/** @param {Interval} interval */
export const isPoint = ({ start, end }) => start === end;

/** @type {(first: Interval, second: Interval) => boolean} */
export const isSame = (first, second) =>
  Boolean(first && second) && first.event === second.event && first.start === second.start && first.end === second.end;

/** Intervals that only touch do not overlap. @type {(first: Interval, second: Interval) => boolean} */
export const overlap = (first, second) => first.start === second.start || (first.start < second.end && second.start < first.end);

/** @type {(first: Interval, second: Interval) => number} */
export const byStart = (first, second) => first.start - second.start;

/** @type {(interval: Interval) => Interval} */
export const bare = ({ event, start, end }) => ({ event, start, end });

/**
 * The first place in a row at which `isPast` holds.
 * @param {Interval[]} row
 * @param {(interval: Interval) => boolean} isPast
 */
export function firstPlace(row, isPast) {
  let [low, high] = [0, row.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(row[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * Those that overlap or touch a span.
 * @template {Interval} Item
 * @param {Item[]} row
 * @param {Span} span
 */
export function within(row, [from, to]) {
  return row.slice(firstPlace(row, ({ end }) => end >= from), firstPlace(row, ({ start }) => start > to));
}

/**
 * The one that holds `time`, or else the nearest within `reach`.
 * @template {Interval} Item
 * @param {Item[]} row
 * @param {number} time
 * @param {number} reach
 */
export function nearest(row, time, reach) {
  const distance = (/** @type {Interval} */ { start, end }) => Math.max(start - time, time - end);
  return within(row, [time - reach, time + reach]).sort((first, second) => distance(first) - distance(second))[0] ?? null;
}

/**
 * @template {Interval} Item
 * @param {Item[]} intervals
 * @returns {Map<string, Item[]>}
 */
export function rowsOf(intervals) {
  const rows = new Map();
  for (const interval of intervals) {
    if (!rows.has(interval.event)) rows.set(interval.event, []);
    rows.get(interval.event).push(interval);
  }
  for (const row of rows.values()) row.sort(byStart);
  return rows;
}

/**
 * For drawing: intervals that are no further apart than `gap` become one run, with their count.
 * @param {Interval[]} row
 * @param {number} gap
 */
export function runsOf(row, gap) {
  /** @type {(Interval & { count: number })[]} */
  const runs = [];
  for (const interval of row) {
    const last = runs.at(-1);
    if (last && interval.start - last.end <= gap) {
      last.end = interval.end;
      last.count += 1;
    } else runs.push({ ...interval, count: 1 });
  }
  return runs;
}
