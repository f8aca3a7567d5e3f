// What the server told this page about itself.

export const context = JSON.parse(document.getElementById("context").textContent);
export const { classes, letters, roles } = context.vocabulary;
export const colours = { ...context.vocabulary.colours, ...Object.fromEntries(context.vocabulary.events.map(({ name, colour }) => [name, colour])) };
export const query = new URLSearchParams(location.search);
export const mayReview = context.role !== "read-only";
export const isOwner = context.role === "owner";

/** Keeps the address in step with the page, so that it can be reloaded or sent to someone. */
export function remember(values) {
  for (const [name, value] of Object.entries(values)) {
    if (value === null || value === undefined || value === "") query.delete(name);
    else query.set(name, value);
  }
  history.replaceState(history.state, "", `${location.pathname}${query.size ? "?" : ""}${query}`);
}
