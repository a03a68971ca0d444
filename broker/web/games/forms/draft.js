// A form for any schema: it picks an input for each value, and nests them for objects and lists.

import { button, iconButton } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { phrases } from "../text/phrases.js";
import { checkbox, checkboxes, group, numberField, selectField, textField } from "./fields.js";
import { allowsNull, choicesOf, fits, startingValue, tagOf, withoutNull } from "./schema.js";

/** @import { Child } from "../../ui/dom.js" */
/** @import { Slot } from "./fields.js" */
/** @import { Schema } from "./schema.js" */
/** @import { Wording } from "../generic/wording.js" */

/** The options or the move that a player is filling in. */
export class Draft {
  /** @type {Record<string, any>} ready to send */
  value;
  #schema;
  #wording;
  /** @type {Map<string, any>} by path: a union's chosen kind and a mapping's rows, which `value` cannot hold */
  #notes = new Map();

  /**
   * @param {Schema} schema of an object
   * @param {Wording} wording
   * @param {object} [given] values to begin with, in place of the defaults
   */
  constructor(schema, wording, given = {}) {
    this.#schema = schema;
    this.#wording = wording;
    this.value = { ...startingValue(schema), ...structuredClone(given) };
  }

  get fieldNames() {
    return Object.keys(this.#schema.properties ?? {});
  }

  /** @param {Record<string, unknown[]>} allowed the choices that the game gives for some fields */
  draw(allowed = {}) {
    return this.#fields(this.#schema, this.value, "", allowed);
  }

  /**
   * @param {Schema} schema
   * @param {Record<string, any>} object
   * @param {string} path
   * @param {Record<string, unknown[]>} allowed
   */
  #fields({ properties = {}, required = [] }, object, path, allowed = {}) {
    return Object.entries(properties).map(([name, schema]) => {
      const isNullable = allowsNull(schema);
      const slot = {
        label: schema.label ?? this.#wording.word(`field.${name}`),
        value: object[name],
        set: (/** @type {unknown} */ value) => {
          object[name] = value ?? (isNullable ? null : undefined);
        },
        isRequired: !isNullable && (required.includes(name) || "default" in schema),
        choices: Object.hasOwn(allowed, name) ? allowed[name] : undefined,
      };
      const input = this.#input(schema, slot, `${path}/${name}`);
      const { description } = withoutNull(schema);
      return input && h("div.input", { key: name }, input, description && h("small", {}, description));
    });
  }

  /**
   * @param {Schema} given
   * @param {Slot} slot
   * @param {string} path
   * @returns {Child}
   */
  #input(given, slot, path) {
    const schema = withoutNull(given);
    const isForItems = schema.type === "array" && !slot.choices?.some(Array.isArray);
    const choices = (isForItems ? undefined : slot.choices) ?? choicesOf(schema, this.#wording.seats);
    const labelOf = (/** @type {unknown} */ choice) => this.#wording.choice(choice);
    if (schema.enum?.length === 1 && slot.isRequired) return null;
    if (choices) return selectField(choices, slot, labelOf);
    if (schema.anyOf) return this.#union(schema.anyOf, slot, path);
    if (schema.type === "integer" || schema.type === "number") return numberField(schema, slot);
    if (schema.type === "boolean") {
      return allowsNull(given)
        ? selectField([true, false], slot, labelOf)
        : checkbox(slot.label, slot.value, slot.set);
    }
    if (schema.type !== "object" && schema.type !== "array") return textField(schema, slot);
    if (!allowsNull(given)) return this.#nested(schema, slot, path);
    const include = (/** @type {boolean} */ on) => {
      this.#notes.delete(path);
      slot.set(on ? startingValue({ ...schema, default: undefined }) : null);
    };
    return [
      checkbox(slot.label, Boolean(slot.value), include),
      slot.value && this.#nested(schema, slot, path),
    ];
  }

  /**
   * @param {Schema} schema of an object or an array
   * @param {Slot} slot
   * @param {string} path
   */
  #nested(schema, slot, path) {
    if (schema.properties) return group(slot.label, this.#fields(schema, slot.value, path));
    if (schema.type === "object") return this.#mapping(schema, slot, path);
    const item = schema.items || {};
    const isSet = schema.uniqueItems || item.format === "user-id";
    const choices = isSet && (slot.choices ?? choicesOf(item, this.#wording.seats));
    return choices ? checkboxes(choices, schema, slot, this.#wording) : this.#list(schema, slot, path);
  }

  /**
   * @param {Schema} schema
   * @param {Slot} slot
   * @param {string} path
   */
  #list({ items, prefixItems, minItems = 0, maxItems = Infinity }, { label, value: list, choices }, path) {
    const text = phrases().generic;
    const schemaAt = (/** @type {number} */ index) => prefixItems?.[index] ?? (items || {});
    const add = () => list.push(startingValue(schemaAt(list.length)));
    while (list.length < minItems) add();
    const rows = Array.from(list, (value, index) => {
      const isRequired = !allowsNull(schemaAt(index));
      const set = (/** @type {unknown} */ item) => list.splice(index, 1, item);
      const slot = { label: `${label} ${index + 1}`, value, set, isRequired, choices };
      const remove = () => {
        list.splice(index, 1);
        this.#forgetBelow(path);
      };
      // An input keeps what was typed in it, so the rows are made anew when their number changes.
      return h(
        "div.list-row",
        { key: `${index}/${list.length}` },
        h("div.input", {}, this.#input(schemaAt(index), slot, `${path}/${index}`)),
        list.length > minItems && iconButton("close", text.remove(slot.label), remove),
      );
    });
    return group(
      label,
      rows,
      list.length < maxItems && button(text.add, add, { "aria-label": `${text.add}: ${label}` }),
    );
  }

  /**
   * An object with keys of the player's choice is entered as a list of pairs.
   * @param {Schema} schema
   * @param {Slot} slot
   * @param {string} path
   */
  #mapping({ propertyNames = {}, additionalProperties = {} }, slot, path) {
    /** @type {{name: string, value: unknown}[]} */
    const pairs =
      this.#notes.get(path) ?? Object.entries(slot.value).map(([name, value]) => ({ name, value }));
    this.#notes.set(path, pairs);
    const properties = {
      name: { ...propertyNames, label: phrases().generic.key },
      value: { ...additionalProperties, label: phrases().generic.value },
    };
    const pair = { type: "object", properties, required: Object.keys(properties) };
    const rows = this.#list({ items: pair }, { ...slot, value: pairs }, path);
    slot.set(Object.fromEntries(pairs.map(({ name, value }) => [name, value])));
    return rows;
  }

  /**
   * @param {Schema[]} kinds
   * @param {Slot} slot
   * @param {string} path
   */
  #union(kinds, slot, path) {
    /** @type {Schema | undefined} */
    const kind = this.#notes.get(path) ?? kinds.find((each) => fits(each, slot.value));
    const set = (/** @type {Schema | undefined} */ chosen) => {
      this.#forgetBelow(path);
      this.#notes.set(path, chosen);
      slot.set(chosen && startingValue(chosen));
    };
    const labelOf = (/** @type {Schema} */ each) =>
      this.#wording.choice(tagOf(each)?.value ?? each.type ?? each.enum);
    const details =
      kind && this.#input(kind, { ...slot, label: labelOf(kind), isRequired: true }, `${path}/`);
    return [
      selectField(kinds, { ...slot, value: kind, set }, labelOf),
      kind && h("div.input", { key: kinds.indexOf(kind) }, details),
    ];
  }

  /** @param {string} path */
  #forgetBelow(path) {
    for (const key of this.#notes.keys()) if (key.startsWith(`${path}/`)) this.#notes.delete(key);
  }
}
