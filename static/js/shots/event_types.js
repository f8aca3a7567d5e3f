// The event types as they are declared, and the states of a review. The pages know no type by name.

import { getAll } from "../core/api.js";
import { colours, context } from "../core/context.js";

/**
 * @typedef {object} EventType
 * @property {string} name
 * @property {string} words
 * @property {string} key
 * @property {string} colour
 * @property {boolean} instant
 * @property {{ name: string, words: string, unit: string }[]} summaries
 */

/** @type {Record<string, string>} */
export const STATES = { unreviewed: "not reviewed", partial: "edited, not yet accepted", edited: "edited, not yet accepted", reviewed: "accepted" };

/** @param {EventType[]} types */
function coloured(types) {
  for (const { name, colour } of types) colours[name] = colour;
  return types;
}

export const declaredTypes = () => coloured(context.vocabulary.events);
export const reloadedTypes = async () => coloured(await getAll("shots/event-types"));

/** @param {string} event */
export const colourOf = (event) => (Object.hasOwn(colours, event) ? colours[event] : colours.unknown);

/** @param {string} words */
export const capitalised = (words) => words.charAt(0).toUpperCase() + words.slice(1);

/**
 * Each type gets the key that it asks for if that is free, or else a digit while they last.
 * @param {EventType[]} types
 * @param {string[]} taken
 */
export function keysOf(types, taken) {
  const used = new Set(taken);
  /** @type {Map<string, string>} */
  const keys = new Map();
  const give = (/** @type {string} */ name, /** @type {string[]} */ wishes) => {
    const key = wishes.find((wish) => !used.has(wish));
    if (!key || keys.has(name)) return;
    keys.set(name, key);
    used.add(key);
  };
  for (const { name, key } of types) give(name, key ? [key.toUpperCase()] : []);
  for (const { name } of types) give(name, [..."123456789"]);
  return keys;
}
