// Says so when this page can no longer save under the name that it shows.

import { get } from "./api.js";
import { context } from "./context.js";
import { link } from "./dom.js";
import { warn } from "./notices.js";

const SIGNED_IN = `fluxmark/${context.workspace}/signed-in`;

/** Every answer is announced by `request`, so the answer itself is not needed here. */
const check = () => get("me").catch(() => {});

export function watchSignIn() {
  addEventListener("server-answered", (event) => {
    const { refusal } = /** @type {CustomEvent} */ (event).detail;
    warn("sign-in", refusal && [`${refusal}. `, link(location.href, "Reload this page")]);
  });
  // All tabs share one cookie, so a change in one of them concerns the others.
  localStorage.setItem(SIGNED_IN, context.name);
  document.getElementById("sign-out").addEventListener("submit", () => localStorage.removeItem(SIGNED_IN));
  addEventListener("storage", ({ key }) => key === SIGNED_IN && check());
  addEventListener("focus", check);
}
