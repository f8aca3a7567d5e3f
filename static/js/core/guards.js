// One intention is one action, however often the mouse or a held key repeats it.

/**
 * Wraps an action so that calls made while it is still running are ignored.
 * @template {unknown[]} Given
 * @param {(...given: Given) => unknown} act
 * @returns {(...given: Given) => Promise<void>}
 */
export function oneAtATime(act) {
  let isRunning = false;
  return async (...given) => {
    if (isRunning) return;
    isRunning = true;
    try {
      await act(...given);
    } finally {
      isRunning = false;
    }
  };
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

/**
 * @param {Event} event
 * @param {string} selector
 */
const isAimedAt = ({ target }, selector) => target instanceof Element && target.closest(selector) !== null;

/**
 * The second click of a double click, and the repeats of a held Enter, press no button: by then
 * the page may show an item that nobody has seen. A button marked `data-repeats` is exempt.
 */
export function ignoreRepeats() {
  const BUTTON = "button:not([data-repeats])";
  const first = { capture: true };
  addEventListener("click", (event) => event.detail > 1 && isAimedAt(event, BUTTON) && swallow(event), first);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && isAimedAt(event, `${BUTTON}, input`) && swallow(event), first);
}
