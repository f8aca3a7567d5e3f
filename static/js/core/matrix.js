// A confusion matrix. With `open`, each cell that holds anything is a button.

import { button, table } from "./dom.js";
import { chip, count } from "./format.js";

export function matrix({ rows, columns = rows, counts, caption, open }) {
  const cell = (number, row, column) => {
    if (!open || !number) return count(number);
    const name = `${count(number)}: ${rows[row]} to ${columns[column]}`;
    return button(count(number), () => open(row, column), { class: rows[row] === columns[column] ? null : "wrong", "aria-label": name, title: name });
  };
  const body = counts.map((numbers, row) => [chip(rows[row]), ...numbers.map((number, column) => cell(number, row, column))]);
  return Object.assign(table(["", ...columns.map(chip)], body, caption), { className: "matrix" });
}
