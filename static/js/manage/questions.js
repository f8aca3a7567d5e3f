// What the owner is asked before something is renamed, moved or removed.

import { el } from "../core/dom.js";
import { plural } from "../core/format.js";
import { ask } from "../core/notices.js";

/**
 * Resolves to the text that was typed, or to null if the owner thinks better of it.
 * @param {string} verb
 * @param {string} title
 * @param {string} value
 * @param {string[]} suggestions
 */
export async function askForName(verb, title, value, suggestions = []) {
  const input = el("input", { value, size: 40, maxLength: 200, "aria-label": title });
  input.setAttribute("list", "suggestions");
  input.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    input.closest("dialog").close(verb);
  });
  const known = el("datalist", { id: "suggestions" }, suggestions.map((each) => el("option", { value: each })));
  const answer = ask(title, el("div", {}, input, known), ["Cancel", verb]);
  input.select();
  return (await answer) === verb ? input.value : null;
}

/** @type {(verb: string, title: string, consequence: string) => Promise<boolean>} */
async function confirmed(verb, title, consequence) {
  return (await ask(title, el("p", {}, consequence), ["Cancel", verb])) === verb;
}

/** @param {{name: string, labels: number}} removal */
export const mayRemove = ({ name, labels }) =>
  confirmed("Remove", `Remove “${name}”?`, `It goes to the bin, and takes ${plural(labels, "label")} with it. You can bring it back until the bin is emptied.`);

/** @param {{labels: number}[]} items */
export function mayDelete(items) {
  const labels = items.reduce((sum, item) => sum + item.labels, 0);
  const consequence = `This deletes ${plural(items.length, "item")} with ${plural(labels, "label")}, and cannot be undone. Snapshots stay whole.`;
  return confirmed("Delete", "Delete for good?", consequence);
}
