// What the shot page shows of a review: the reviewer's intervals, and the suggestions that stand.
// The server alone decides which suggestions stand, and what a review covers.

import { bare, byStart, firstPlace, isSame, rowsOf } from "./intervals.js";

/** @import { Interval, Span } from "./intervals.js" */
/** @typedef {{ remove: Interval[], add: Interval[], select?: Interval, remark?: string }} Change */
/**
 * @typedef {object} Labels The answer of `GET /shots/{id}/intervals`.
 * @property {string} state
 * @property {number} base
 * @property {Interval[]} intervals
 * @property {Record<string, number[]>} [points]
 * @property {Interval[]} suggested
 * @property {Record<string, number[]>} [suggested_points]
 * @property {unknown} suggested_by
 * @property {Record<string, Span[]>} coverage
 */

/** @param {Record<string, number[]>} points */
export const asIntervals = (points) => Object.entries(points).flatMap(([event, times]) => times.map((time) => ({ event, start: time, end: time })));

export class Lane {
  /** @param {Map<string, Interval[]>} rows */
  constructor(rows) {
    this.rows = rows;
  }

  /** @param {Partial<Labels>} labels */
  static of({ intervals = [], points = {}, suggested = [], suggested_points: suggestedPoints = {} }) {
    const standing = [...suggested, ...asIntervals(suggestedPoints)].map(({ event, start, end }) => ({ event, start, end, suggested: true }));
    return new Lane(rowsOf([...intervals, ...asIntervals(points), ...standing]));
  }

  /** @param {string} event */
  row(event) {
    return this.rows.get(event) ?? [];
  }

  /** The lane's own copy of an interval, or null if it holds none that is the same. @param {Interval} interval */
  find(interval) {
    const row = this.row(interval?.event);
    const place = firstPlace(row, ({ start }) => start >= interval.start);
    // Labels from a file may hold a point and a stretch of one type that start together.
    return row.slice(place, place + 2).find((other) => isSame(other, interval)) ?? null;
  }

  /** The lane without some events' rows. @param {(event: string) => boolean} isKept */
  only(isKept) {
    return new Lane(new Map([...this.rows].filter(([event]) => isKept(event))));
  }

  /** @param {Change} change */
  after({ remove, add }) {
    const [rows, gone] = [new Map(this.rows), new Set(remove.map((interval) => this.find(interval)))];
    for (const event of new Set([...remove, ...add].map(({ event }) => event))) {
      const added = add.filter((interval) => interval.event === event).map(bare);
      rows.set(event, this.row(event).filter((interval) => !gone.has(interval)).concat(added).sort(byStart));
    }
    return new Lane(rows);
  }

  /**
   * The next interval in time, or the one before, in any row. It goes round at the ends.
   * @param {Interval} from
   * @param {1 | -1} step
   * @returns {Interval}
   */
  beside(from, step) {
    /** @type {(first: Interval, second: Interval) => number} */
    const order = (first, second) => byStart(first, second) || first.event.localeCompare(second.event);
    const inRow = (/** @type {Interval[]} */ row) => {
      if (!from) return row.at(Math.min(0, step));
      return step > 0 ? row[firstPlace(row, (other) => order(other, from) > 0)] : row[firstPlace(row, (other) => order(other, from) >= 0) - 1];
    };
    const found = [...this.rows.values()].map(inRow).filter(Boolean).sort(order).at(Math.min(0, step));
    return found ?? (from ? this.beside(null, step) : null);
  }
}
