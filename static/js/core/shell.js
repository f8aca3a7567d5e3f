// What every page does: the theme, the keys, running jobs, unsaved decisions and failures.

import { ignoreRepeats } from "./guards.js";
import { Cancelled, followRunning } from "./jobs.js";
import { bind, startKeys } from "./keys.js";
import { notify } from "./notices.js";
import { flush } from "./outbox.js";

addEventListener("unhandledrejection", (event) => {
  const { reason } = event;
  if (reason.name === "AbortError" || reason instanceof Cancelled) event.preventDefault();
  if (reason.name !== "AbortError") notify(reason.message, { isError: !(reason instanceof Cancelled) });
});
// A page's own first requests fail while its module is still being evaluated.
addEventListener("error", ({ error }) => error && notify(error.message, { isError: true }));

bind({
  theme() {
    const { dataset } = document.documentElement;
    localStorage.theme = dataset.theme = dataset.theme === "dark" ? "light" : "dark";
    dispatchEvent(new Event("theme-changed"));
  },
});
ignoreRepeats();
startKeys();
flush();
followRunning();
