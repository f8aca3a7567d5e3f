// Someone else changed the shot first: show both lanes, and let the person choose.

import { prefersOwn } from "../core/clash.js";
import { el, table } from "../core/dom.js";
import { chip, moment, seconds } from "../core/format.js";

/** @param {{ event: string, start: number, end: number }[]} intervals */
const intervalList = (intervals) =>
  intervals.length
    ? intervals.map(({ event, start, end }) => el("div", {}, chip(event), ` ${seconds(start)} to ${seconds(end)}`))
    : "no events";

/**
 * @param {{ body: any }} decision
 * @param {{ message: string, details: any }} error
 * @returns {Promise<"overwrite" | "drop">}
 */
export async function resolveShotClash({ body }, { message, details: { current, name } }) {
  const both = table([`${current.author}, ${moment(current.time)}`, "Yours"], [[current.intervals, body.intervals].map(intervalList)]);
  return (await prefersOwn(el("p", {}, `${name}: ${message}.`), both)) ? "overwrite" : "drop";
}
