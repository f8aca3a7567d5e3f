// Where an axis has its ticks, and what they read.

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const PLAIN = new Intl.NumberFormat("en-US", { maximumFractionDigits: 20, useGrouping: false });
const [LEAST_PLAIN, MOST_PLAIN] = [1e-3, 1e5]; // beyond these, numbers get a power of ten

/**
 * Round values within a range, in steps of 1, 2 or 5 times a power of ten.
 * @param {number[]} range
 * @param {number} most how many steps the range may be cut into
 */
export function roundValues(range, most) {
  const [low, high] = [Math.min(...range), Math.max(...range)];
  const least = (high - low) / most;
  if (!(least > Number.EPSILON * Math.max(-low, high)) || least === Infinity) return [];
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

/**
 * With just the digits that tell them apart.
 * @param {number[]} values evenly spaced
 */
export function tickLabels(values) {
  const largest = Math.max(...values.map(Math.abs));
  const isPlain = !largest || (largest >= LEAST_PLAIN && largest < MOST_PLAIN);
  const exponent = isPlain ? 0 : Math.floor(Math.log10(largest));
  const step = Math.abs(values.length > 1 ? values[1] - values[0] : largest / 1e6) / 10 ** exponent;
  const digits = Math.min(20, Math.max(0, 1 - Math.floor(Math.log10(step))));
  const raised = [...String(exponent)].map((sign) => SUPERSCRIPTS[Number(sign)] ?? "⁻").join("");
  return values.map((value) => {
    const number = Number((value / 10 ** exponent).toFixed(digits));
    const text = PLAIN.format(number).replace("-", "−");
    return number ? text + (isPlain ? "" : `×10${raised}`) : "0";
  });
}
