// Telling the user: a passing message, a standing warning, or a question.

import { button, byId, el, fill } from "./dom.js";

const SHOWN_MS = 6000;
const ERRORS_KEPT = 3;

export function notify(message, { isError = false } = {}) {
  const notice = el("div", { class: isError ? "notice error" : "notice", role: isError ? "alert" : null }, message);
  if (isError) notice.append(button("Dismiss", () => notice.remove()));
  else setTimeout(() => notice.remove(), SHOWN_MS);
  const standing = [...byId("notices").querySelectorAll(".error")].filter((other) => other.firstChild.data !== message);
  fill(byId("notices"), standing.slice(-ERRORS_KEPT), notice);
}

export function warn(message) {
  byId("warning").hidden = !message;
  byId("warning").textContent = message ?? "";
}

/** Resolves to the text of the chosen button; Escape chooses the first. */
export function ask(title, content, choices) {
  const buttons = choices.map((choice) => el("button", { value: choice }, choice));
  const dialog = el(
    "dialog",
    { "aria-label": title },
    el("form", { method: "dialog" }, el("h2", {}, title), content, el("div", { class: "row end" }, buttons)),
  );
  // Focus stays off the buttons: a reviewer's next Enter was meant for the page, not for this.
  dialog.tabIndex = -1;
  document.body.append(dialog);
  dialog.showModal();
  dialog.focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue || choices[0]);
    });
  });
}
