// Telling the user: a passing message, a standing warning, or a question.

import { button, byId, el, fill } from "./dom.js";

const SHOWN_MS = 6000;
const ERRORS_KEPT = 3;

/**
 * An error stays until it is dismissed or `until` has happened: the "next-try" of any action,
 * or the "server-back". With null it waits to be read. Returns the notice.
 */
export function notify(message, { isError = false, until = "next-try" } = {}) {
  const notice = el("div", { class: isError ? "notice error" : "notice", role: isError ? "alert" : null, "data-until": until }, message);
  if (isError) notice.append(button("Dismiss", () => notice.remove()));
  else setTimeout(() => notice.remove(), SHOWN_MS);
  const standing = [...byId("notices").querySelectorAll(".error")].filter((other) => other.firstChild.data !== message);
  fill(byId("notices"), standing.slice(-ERRORS_KEPT), notice);
  return notice;
}

export function clearNotices(happened) {
  for (const notice of byId("notices").querySelectorAll(`[data-until=${happened}]`)) notice.remove();
}

const warnings = new Map();

/** One line for each cause; without `content`, that cause has gone. */
export function warn(cause, content) {
  if (content) warnings.set(cause, el("div", {}, content));
  else if (!warnings.delete(cause)) return;
  fill(byId("warning"), [...warnings.values()]).hidden = !warnings.size;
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
  dialog.scrollTop = 0;
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue || choices[0]);
    });
  });
}
