// What every page does: the theme, the keys, running jobs, unsaved decisions and failures.

import { ignoreRepeats } from "./guards.js";
import { watchImports } from "./imports_elsewhere.js";
import { Cancelled, followRunning } from "./jobs.js";
import { bind, startKeys } from "./keys.js";
import { clearNotices, notify } from "./notices.js";
import { flush } from "./outbox.js";
import { watchSignIn } from "./sign_in.js";

function report(failure) {
  if (failure.name === "AbortError" || failure.status === 401) return; // the latter has a standing warning
  notify(failure.message, { isError: !(failure instanceof Cancelled), until: failure.isPassing ? "server-back" : "next-try" });
}

addEventListener("unhandledrejection", (event) => {
  const { reason } = event;
  if (reason.name === "AbortError" || reason instanceof Cancelled) event.preventDefault();
  report(reason);
});
// A page's own first requests fail while its module is still being evaluated.
addEventListener("error", ({ error }) => error && report(error));
// A page that Back revives would show labels and choices that have changed since.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("server-answered", () => clearNotices("server-back"));
for (const kind of ["click", "submit", "drop"]) {
  const isTry = ({ target }) => kind !== "click" || (target.closest("button") && !target.closest(".tray, .top, dialog"));
  document.addEventListener(kind, (event) => isTry(event) && clearNotices("next-try"), { capture: true });
}

bind({
  theme() {
    const { dataset } = document.documentElement;
    localStorage.theme = dataset.theme = dataset.theme === "dark" ? "light" : "dark";
    dispatchEvent(new Event("theme-changed"));
  },
});
watchSignIn();
ignoreRepeats();
startKeys();
flush();
followRunning();
watchImports();
