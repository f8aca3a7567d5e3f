// The REST API, which is the page's only way to read or write.

import { context } from "./context.js";

const RETRY_MS = 1500;
// The server refuses to act for another workspace or person than the page shows.
const SHOWN_AS = { "Fluxmark-Workspace": context.workspace, "Fluxmark-Reviewer": encodeURIComponent(context.name) };

export class ApiError extends Error {
  constructor(status, { code, message, details = {} }) {
    super(message);
    Object.assign(this, { name: "ApiError", status, details });
    // The same request may succeed later. An answer without a code is a proxy's, not Fluxmark's.
    this.isPassing = !code || status === 401 || status === 503;
  }
}

/** Tries `act` until the server is back. */
export async function patiently(act, whileWaiting) {
  for (;;) {
    try {
      return await act();
    } catch (error) {
      if (!error.isPassing) throw error;
      whileWaiting(error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export function withQuery(path, parameters = {}) {
  const search = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) {
      if (value !== null && value !== undefined && value !== "") search.append(name, value);
    }
  }
  return search.size ? `${path}?${search}` : path;
}

export const apiUrl = (path, parameters) => withQuery(`api/v1/${path}`, parameters);

export async function request(method, path, { parameters, body, signal } = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  let response, text;
  try {
    response = await fetch(apiUrl(path, parameters), {
      method,
      signal,
      headers: { ...SHOWN_AS, ...(isJson && { "Content-Type": "application/json" }) },
      body: isJson ? JSON.stringify(body) : body,
    });
    text = await response.text();
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new ApiError(0, { message: "The server does not answer" });
  }
  const answer = response.headers.get("Content-Type")?.includes("json") && text && JSON.parse(text);
  const refusal = response.status === 401 && answer?.error?.message;
  if (response.ok || refusal) dispatchEvent(new CustomEvent("server-answered", { detail: { refusal } }));
  if (response.ok) return answer;
  throw new ApiError(response.status, answer?.error ?? { message: `The server answers ${response.status}` });
}

export const get = (path, parameters, signal) => request("GET", path, { parameters, signal });
export const post = (path, body, parameters) => request("POST", path, { body, parameters });
export const put = (path, body) => request("PUT", path, { body });
export const patch = (path, body) => request("PATCH", path, { body });

/** Every item of a list, however many pages it takes. */
export async function getAll(path, parameters) {
  const items = [];
  for (;;) {
    const page = await get(path, { ...parameters, limit: 5000, offset: items.length });
    items.push(...page.items);
    if (items.length >= page.total || !page.items.length) return items;
  }
}

/** A `get` whose earlier, slower answers can never arrive after a later one. */
export function latestOnly() {
  let controller;
  return (path, parameters) => {
    controller?.abort();
    controller = new AbortController();
    return get(path, parameters, controller.signal);
  };
}

export function formOf(files) {
  const form = new FormData();
  for (const file of files) form.append("files", file, file.path ?? file.name);
  return form;
}
