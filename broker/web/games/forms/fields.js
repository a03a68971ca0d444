// The inputs for single values. Each shows its slot's value once, and from then on writes to it.

import { field } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { phrases } from "../text/phrases.js";
import { numberLimits } from "./schema.js";

/** @import { Child, Props } from "../../ui/dom.js" */
/** @import { Schema } from "./schema.js" */
/** @import { Wording } from "../generic/wording.js" */

/**
 * The place of one value in a form.
 * @typedef {object} Slot
 * @property {string} label
 * @property {any} value
 * @property {(value: any) => void} set undefined empties it
 * @property {boolean} isRequired
 * @property {unknown[]} [choices] those that the game allows now
 */

/** @type {(a: unknown, b: unknown) => boolean} */
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @param {Event} event */
const inputOf = ({ target }) => /** @type {HTMLInputElement & HTMLSelectElement} */ (target);

/**
 * @param {Slot} slot
 * @param {Props} props
 * @param {(typed: string) => unknown} parse
 */
const typedInput = ({ value, set }, props, parse) =>
  h("input", {
    ...props,
    mounted: (input) => Object.assign(input, { value: value ?? "" }),
    oninput: (event) => set(parse(inputOf(event).value)),
  });

/**
 * @param {Schema} schema
 * @param {Slot} slot
 */
export function numberField(schema, slot) {
  const limits = numberLimits(schema);
  // A phone's number pad has no minus sign.
  const inputmode = (limits.min ?? -1) >= 0 && (schema.type === "integer" ? "numeric" : "decimal");
  const props = { ...limits, type: "number", inputmode, required: slot.isRequired };
  const input = typedInput(slot, props, (typed) => (typed ? Number(typed) : undefined));
  return [field(slot.label, input), rangeHint(limits.min, limits.max)];
}

/**
 * @param {Schema} schema
 * @param {Slot} slot
 */
export function textField({ minLength, maxLength, default: preset }, slot) {
  const required = slot.isRequired && (preset === undefined || Boolean(minLength));
  const props = { minlength: minLength, maxlength: maxLength, required, autocomplete: "off", dir: "auto" };
  return field(
    slot.label,
    typedInput(slot, props, (typed) => (typed || slot.isRequired ? typed : undefined)),
  );
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => void} set
 * @param {Props} props
 */
export const checkbox = (label, checked, set, props = {}) =>
  h(
    "label.check",
    {},
    h("input", {
      ...props,
      type: "checkbox",
      mounted: (input) => Object.assign(input, { checked }),
      onchange: (event) => set(inputOf(event).checked),
    }),
    label,
  );

/**
 * @param {unknown[]} choices
 * @param {Slot} slot
 * @param {(choice: any) => string} labelOf
 */
export function selectField(choices, { label, value, set, isRequired }, labelOf) {
  const chosen = choices.findIndex((choice) => isSame(choice, value));
  if (chosen < 0 && value !== undefined && value !== null) set(undefined);
  const select = h(
    "select",
    {
      key: JSON.stringify(choices),
      required: isRequired,
      mounted: (element) => Object.assign(element, { selectedIndex: chosen + 1 }),
      onchange: (event) => set(choices[inputOf(event).selectedIndex - 1]),
    },
    h("option", { value: "" }, isRequired ? phrases().generic.choose : phrases().generic.none),
    choices.map((choice, index) => h("option", { value: index }, labelOf(choice))),
  );
  return field(label, select);
}

/**
 * Several of the choices, in the order that they are ticked.
 * @param {unknown[]} choices all different
 * @param {Schema} schema
 * @param {Slot} slot
 * @param {Wording} wording
 */
export function checkboxes(choices, { minItems, maxItems }, { label, value, set }, wording) {
  /** @type {unknown[]} */
  const ticked = value.filter((/** @type {unknown} */ item) =>
    choices.some((choice) => isSame(choice, item)),
  );
  if (ticked.length < value.length) set(ticked);
  const boxes = choices.map((choice) => {
    const others = ticked.filter((item) => !isSame(item, choice));
    const isTicked = others.length < ticked.length;
    return checkbox(wording.choice(choice), isTicked, (on) => set(on ? [...others, choice] : others), {
      key: JSON.stringify(choice),
      required: !isTicked && ticked.length < (minItems ?? 0),
      disabled: !isTicked && ticked.length >= (maxItems ?? Infinity),
    });
  });
  return group(label, h("div.checkboxes", {}, boxes), rangeHint(minItems, maxItems));
}

/**
 * @param {string} label
 * @param {Child[]} children
 */
export const group = (label, ...children) => h("fieldset", {}, h("legend", {}, label), children);

/**
 * @param {number | undefined} least
 * @param {number | undefined} most
 */
function rangeHint(least, most) {
  const text = phrases().generic;
  if (least === undefined) return most !== undefined && h("small", {}, text.atMost(most));
  if (most === undefined) return h("small", {}, text.atLeast(least));
  return h("small", {}, least === most ? text.exactly(least) : text.between(least, most));
}
