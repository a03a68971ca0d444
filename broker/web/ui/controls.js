// Buttons, fields and forms.

import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Child, Props } from "./dom.js" */

/**
 * A button that is `aria-disabled` does nothing but keeps the focus, which a disabled one would lose.
 * @param {Child} label
 * @param {() => void} press
 * @param {Props} props
 */
export const button = (label, press, props = {}, selector = "button.button") =>
  h(selector, { type: "button", ...props, onclick: props["aria-disabled"] ? undefined : press }, label);

/**
 * The thing to do next. It takes the focus when nothing else has it.
 * @param {Child} label
 * @param {() => void} press
 * @param {Props} props
 */
export const mainButton = (label, press, props = {}) =>
  button(label, press, { "data-next": true, ...props }, "button.button.primary");

/**
 * @param {Parameters<typeof icon>[0]} name
 * @param {string} label
 * @param {() => void} press
 * @param {Props} props
 */
export const iconButton = (name, label, press, props = {}) =>
  button(icon(name), press, { "aria-label": label, title: label, ...props }, "button.button.quiet");

/** @param {string} label */
export const submitButton = (label) => h("button.button.primary", {}, label);

/**
 * @param {string} label
 * @param {Child} control
 */
export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

/**
 * @param {string} selector
 * @param {(values: Record<string, string>) => void} submit
 * @param {Child[]} children
 */
export function form(selector, submit, ...children) {
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const element = /** @type {HTMLFormElement} */ (event.target);
    /** @type {(entry: [string, unknown]) => [string, string]} */
    const tidy = ([name, value]) => {
      const isLine = Reflect.get(element.elements.namedItem(name) ?? {}, "type") === "text";
      return [name, isLine ? oneLine(String(value)) : String(value)];
    };
    submit(Object.fromEntries(Array.from(new FormData(element), tidy)));
  };
  return h(selector, { onsubmit }, children);
}

/** @param {string} typed pasted text brings tabs and direction marks, which the broker refuses */
export const oneLine = (typed) =>
  typed
    .replace(/[\u202a-\u202e\u2066-\u2069]/g, "")
    .replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ")
    .trim();

/**
 * @param {string | false} text
 * @param {Props} props
 */
export const problem = (text, props = {}) => text && h("p.problem", { role: "alert", ...props }, text);

/** Props for a field that holds a code or a frame, which a phone must not correct. */
export const VERBATIM = {
  autocapitalize: "off",
  autocomplete: "off",
  autocorrect: "off",
  spellcheck: "false",
};
