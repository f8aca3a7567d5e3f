// A key presses the button that shows it, so the keys, the buttons and the help cannot drift apart.

import { byId, el, table } from "./dom.js";
import { ask } from "./notices.js";

const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", "=": "+", Backspace: "Del", Delete: "Del" };

export const keyButton = (key, text, onclick, more) =>
  el("button", { type: "button", "data-key": key, onclick, ...more }, el("kbd", {}, key), text);

/** Gives each button, named by its id, its action. */
export function bind(actions) {
  for (const [id, action] of Object.entries(actions)) byId(id)?.addEventListener("click", () => action());
}

const usable = () => [...document.querySelectorAll("[data-key]")].filter((key) => !key.closest("[hidden]"));

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const name = NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  if (["Enter", "Space"].includes(name) && event.target.matches("a, button, input, summary")) return;
  const key = usable().find((candidate) => candidate.dataset.key === name);
  if (!key) return;
  event.preventDefault();
  // A key held down must not decide on items that nobody saw.
  if (!event.repeat || key.hasAttribute("data-repeats")) key.click();
}

function showHelp() {
  const meaning = (key) => key.title || key.textContent.slice(key.dataset.key.length);
  const keys = table(["Key", "Action"], usable().map((key) => [el("kbd", {}, key.dataset.key), meaning(key)]));
  ask("Help", el("div", { class: "help" }, keys, byId("help-text")?.content.cloneNode(true)), ["Close"]);
}

export function startKeys() {
  document.addEventListener("keydown", press);
  // After the mouse has chosen, the keys belong to the page again.
  document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
  document.addEventListener("change", (event) => event.target.matches("select[data-returns-keys]") && event.target.blur());
  bind({ help: showHelp });
}
