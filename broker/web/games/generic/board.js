// Any JSON value, laid out by its shape.

import { h } from "../../ui/dom.js";

/** @import { Child } from "../../ui/dom.js" */
/** @import { Wording } from "./wording.js" */

const SHORT_TEXT = 20;

/** @type {(value: unknown) => boolean} */
const isPlain = (value) => value === null || typeof value !== "object";

/** @type {(value: any) => boolean} */
const isRow = (value) => Array.isArray(value) && value.every(isPlain);

/** @type {(value: any) => boolean} an object whose fields each fit in a table's cell */
const isRecord = (value) =>
  !isPlain(value) &&
  !Array.isArray(value) &&
  Object.keys(value).length > 0 &&
  Object.values(value).every((item) => isPlain(item) || isRow(item));

/**
 * @param {any} value
 * @param {Wording} wording
 * @returns {Child}
 */
export function readable(value, wording) {
  if (isPlain(value) || Object.keys(value).length === 0) return h("p", { dir: "auto" }, wording.text(value));
  if (Array.isArray(value)) return list(value, wording);
  return areAlike(Object.values(value)) ? table(value, wording) : fields(value, wording);
}

/** @param {any[]} items */
const areAlike = (items) =>
  items.every(isRecord) && new Set(items.map((item) => Object.keys(item)[0])).size === 1;

/**
 * @param {any[]} items
 * @param {Wording} wording
 */
function list(items, wording) {
  if (areAlike(items)) return table(items, wording);
  if (items.every((item) => isRow(item) && item.length === items[0].length)) {
    /** @param {unknown} item */
    const cell = (item) => h("td", {}, item !== null && wording.text(item));
    const rows = items.map((row) => h("tr", {}, row.map(cell)));
    return h(
      "div.wide",
      {},
      h("table.grid", { style: { "--size": Math.max(items.length, items[0].length) } }, rows),
    );
  }
  const entries = items.map((item) => h("li", {}, readable(item, wording)));
  return h(isRow(items) ? "ol.chips" : "ol.entries", {}, entries);
}

/**
 * @param {object[] | Record<string, object>} records those under keys get a heading each
 * @param {Wording} wording
 */
function table(records, wording) {
  const isKeyed = !Array.isArray(records);
  const columns = [...new Set(Object.values(records).flatMap(Object.keys))];
  const heads = columns.map((key) => h("th", { scope: "col" }, wording.label(key)));
  const rows = Object.entries(records).map(([key, record]) =>
    h(
      "tr",
      {},
      isKeyed && h("th", { scope: "row" }, wording.label(key)),
      columns.map((column) => h("td", {}, wording.text(Reflect.get(record, column)))),
    ),
  );
  return h("div.wide", {}, h("table", {}, h("tr", {}, isKeyed && h("td"), heads), rows));
}

/**
 * @param {Record<string, unknown>} object
 * @param {Wording} wording
 */
function fields(object, wording) {
  /** @param {[string, unknown]} entry */
  const field = ([key, value]) =>
    h(
      "div",
      { key, "data-short": isPlain(value) && wording.text(value).length <= SHORT_TEXT },
      h("dt", {}, wording.label(key)),
      h("dd", {}, readable(value, wording)),
    );
  return h("dl", {}, Object.entries(object).map(field));
}
