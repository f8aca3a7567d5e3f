// Numbers that the server has rounded to the digits that hold.

/** @param {number} number */
const plainly = (number) => number.toLocaleString("en-US", { maximumFractionDigits: 10, useGrouping: false });

/** @param {number} number */
const decimalsOf = (number) => plainly(number).split(".")[1]?.length ?? 0;

/**
 * As physicists quote it: 0.8580(2) is 0.8580 ± 0.0002.
 * @param {?number} value
 * @param {?number} [error]
 */
export function withError(value, error) {
  if (value === null) return null;
  if (!error) return plainly(value);
  const decimals = Math.max(decimalsOf(value), decimalsOf(error));
  return `${value.toFixed(decimals)}(${Math.round(error * 10 ** decimals)})`;
}
