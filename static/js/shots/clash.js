// A colleague changed a shot after this page had loaded it.

import { prefersOwn } from "../core/clash.js";
import { el, muted, table } from "../core/dom.js";
import { chip, count, moment, seconds } from "../core/format.js";
import { notify } from "../core/notices.js";
import { isPoint, isSame } from "./review/intervals.js";

/** @import { Interval } from "./review/intervals.js" */
/** @typedef {{ author: string, time: string, note: string, state: string, intervals: Interval[] }} Current */

const MOST_LISTED = 12;

/** @type {(intervals: Interval[], verb?: string) => unknown[]} */
function listed(intervals, verb = "") {
  const line = (/** @type {Interval} */ each) =>
    el("div", {}, verb, chip(each.event), isPoint(each) ? ` at ${seconds(each.start)}` : ` ${seconds(each.start)} to ${seconds(each.end)}`);
  return [...intervals.slice(0, MOST_LISTED).map(line), intervals.length > MOST_LISTED && muted(`and ${count(intervals.length - MOST_LISTED)} more`)];
}

/**
 * An edit may be made on top of theirs. An acceptance may not, as it would vouch for unseen labels.
 * @param {{ body: { remove?: Interval[], add?: Interval[], reviewed?: boolean } }} decision
 * @param {{ message: string, details: { current: Current, name: string } }} error
 * @returns {Promise<"overwrite" | "drop">}
 */
export async function resolveShotClash({ body: { remove, add, reviewed } }, { message, details: { current, name } }) {
  const isAccepted = current.state === "reviewed";
  if (!add) {
    if (isAccepted) notify(`${name}: ${current.author} accepted it before you, and that review stands.`);
    else notify(`${name} was not accepted: ${message}. It stays in your list.`, { isError: true, until: null });
    return "drop";
  }
  const isTheirs = (/** @type {Interval} */ mine) => current.intervals.some((theirs) => isSame(mine, theirs));
  if (add.length && add.every(isTheirs) && !remove.some(isTheirs)) return "drop";
  const theirs = current.intervals.length ? listed(current.intervals) : "no intervals";
  const isMine = await prefersOwn(
    el("p", {}, `${name}: ${message}.`),
    table([`${current.author}, ${moment(current.time)}`, "Your change"], [[theirs, [...listed(remove, "remove "), ...listed(add, "add ")]]]),
    current.note && muted(`Their note: ${current.note}`),
    el("p", {}, "“Use mine” makes your change on top of their labels.", isAccepted && reviewed === false && " They accepted the shot, and it will have to be accepted again."),
  );
  return isMine ? "overwrite" : "drop";
}
