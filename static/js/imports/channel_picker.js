// A dialog in which a user ticks the channels that share a role.

import { button, el, fill, muted } from "../core/dom.js";
import { plural } from "../core/format.js";

/**
 * @param {string} role
 * @param {string[]} available
 * @param {string[]} current the main channel first
 * @returns {Promise<string[] | null>} null if the dialog is left without a choice
 */
export function pickChannels(role, available, current) {
  const ticked = new Set(current);
  const [list, tally] = [el("div", { class: "channels" }), muted()];
  const filter = el("input", { type: "search", class: "grow", placeholder: "Part of a name", "aria-label": "Show only names with", oninput: show });
  const matching = () => available.filter((name) => name.toLowerCase().includes(filter.value.trim().toLowerCase()));

  /**
   * @param {string[]} names
   * @param {boolean} isTicked
   */
  function tick(names, isTicked) {
    for (const name of names) ticked[isTicked ? "add" : "delete"](name);
    tally.textContent = `${plural(ticked.size, "channel")} ticked`;
  }

  function show() {
    const row = (/** @type {string} */ name) => {
      const box = el("input", { type: "checkbox", checked: ticked.has(name), onchange: () => tick([name], box.checked) });
      return el("label", {}, box, name);
    };
    fill(list, matching().map(row));
  }

  const tickShown = (/** @type {boolean} */ isTicked) => () => {
    tick(matching(), isTicked);
    show();
  };
  const dialog = el(
    "dialog",
    { "aria-label": `Channels of ${role}` },
    el(
      "div",
      { class: "stack" },
      el("h2", {}, `Channels of ${role}`),
      el("div", { class: "row tight" }, filter, button("Tick all shown", tickShown(true)), button("Untick", tickShown(false))),
      list,
      muted("Mode numbers need each probe's angles, from the file or from a profile."),
      el("div", { class: "row end" }, tally, button("Cancel", () => dialog.close()), button("Use these", () => dialog.close("use"), { class: "primary" })),
    ),
  );
  tick([], true);
  show();
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue ? [...ticked] : null);
    });
  });
}
