// Views describe elements, and `render` makes the document match. A string is only ever a text node.
// Elements are reused from one drawing to the next, so focus, typed text and transitions carry on.

import { redraw } from "./redraw.js";

/** @typedef {{[K in keyof HTMLElementEventMap as `on${K}`]?: (event: HTMLElementEventMap[K]) => void}} Handlers */

/**
 * @typedef {object} SpecialProps
 * @property {unknown} [key] tells siblings apart; a new key is a new element
 * @property {Record<string, string | number>} [style] custom properties
 * @property {(element: any) => void} [mounted] called once the new element is in the document
 */

/** @typedef {Handlers & SpecialProps & Record<string, unknown>} Props the rest are attributes */
/** @typedef {{selector: string, props: Props, children: Child[]}} View */
/** @typedef {View | string | false | null | undefined | Child[]} Child */

const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, View>} */
const drawn = new WeakMap();

/**
 * @param {string} selector a tag and its classes, as in `button.primary`
 * @param {Props} props
 * @param {Child[]} children
 * @returns {View}
 */
export const h = (selector, props = {}, ...children) => ({ selector, props, children });

/**
 * @param {Element} parent
 * @param {Child} content
 */
export function render(parent, content) {
  const views = flatten(content);
  const unused = Array.from(parent.childNodes);
  const nodes = views.map((view) => takeMatch(unused, view) ?? create(parent, view));
  for (const node of unused) node.remove();
  nodes.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
    const view = views[index];
    if (typeof view !== "string") update(/** @type {HTMLElement} */ (node), view);
    else if (node.nodeValue !== view) node.nodeValue = view;
  });
}

/**
 * @param {Child} content
 * @returns {(View | string)[]}
 */
function flatten(content) {
  if (Array.isArray(content)) return content.flatMap(flatten);
  return content ? [content] : [];
}

/**
 * @param {ChildNode[]} nodes
 * @param {View | string} view
 */
function takeMatch(nodes, view) {
  const index = nodes.findIndex((node) => {
    if (typeof view === "string") return node instanceof Text;
    const old = drawn.get(node);
    return old?.selector === view.selector && old.props.key === view.props.key;
  });
  return index < 0 ? null : nodes.splice(index, 1)[0];
}

/**
 * @param {Element} parent
 * @param {View | string} view
 */
function create(parent, view) {
  if (typeof view === "string") return new Text();
  const [tag, ...classes] = view.selector.split(".");
  const element = document.createElementNS(tag === "svg" ? SVG : parent.namespaceURI, tag);
  if (classes.length) element.classList.add(...classes);
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {View} view
 */
function update(element, view) {
  const old = drawn.get(element);
  drawn.set(element, view);
  for (const name of Object.keys({ ...old?.props, ...view.props })) {
    if (view.props[name] !== old?.props[name]) setProp(element, name, view.props[name]);
  }
  render(element, view.children);
  if (!old) view.props.mounted?.(element);
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {any} value
 */
function setProp(element, name, value) {
  if (name === "key" || name === "mounted") return;
  if (name === "style") {
    for (const property in value) element.style.setProperty(property, value[property]);
  } else if (name.startsWith("on")) {
    Reflect.set(element, name, value && thenRedraw(value));
  } else if (name === "value" && element instanceof HTMLInputElement && element.type === "range") {
    element.value = value; // once it has been dragged, the attribute no longer moves it
  } else if (value === undefined || value === null || (value === false && !name.startsWith("aria-"))) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value);
  }
}

/** @param {(event: Event) => void} handle */
const thenRedraw = (handle) => (/** @type {Event} */ event) => {
  handle(event);
  redraw();
};
