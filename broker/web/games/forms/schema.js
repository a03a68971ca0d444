// Reading the JSON Schemas of a game's options and moves.

/**
 * The part of JSON Schema that a description uses.
 * @typedef {object} Schema
 * @property {string} [type]
 * @property {string} [format]
 * @property {string} [label] ours, for a field that the game has not named
 * @property {string} [description]
 * @property {any} [default]
 * @property {unknown[]} [enum]
 * @property {Schema[]} [anyOf]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 * @property {Schema} [additionalProperties]
 * @property {Schema} [propertyNames]
 * @property {Schema} [items]
 * @property {Schema[]} [prefixItems]
 * @property {boolean} [uniqueItems]
 * @property {number} [minItems]
 * @property {number} [maxItems]
 * @property {number} [minLength]
 * @property {number} [maxLength]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {number} [exclusiveMinimum]
 * @property {number} [exclusiveMaximum]
 * @property {number} [multipleOf]
 */

/** @type {(schema: Schema) => Schema[]} */
const alternatives = (schema) => schema.anyOf?.flatMap(alternatives) ?? [schema];

/** @param {Schema} schema */
export const allowsNull = (schema) =>
  alternatives(schema).some((each) => each.type === "null" || each.enum?.includes(null));

/**
 * The same schema for the values other than null. It keeps `anyOf` only if several kinds remain.
 * @param {Schema} schema
 * @returns {Schema}
 */
export function withoutNull(schema) {
  const kinds = alternatives(schema).filter(({ type }) => type !== "null");
  const { anyOf: _, ...shared } = schema;
  return kinds.length > 1 ? { ...shared, anyOf: kinds } : { ...kinds[0], ...shared };
}

/**
 * The values to pick from, if the schema lists them or means a seat.
 * @param {Schema} schema
 * @param {string[]} seats
 */
export const choicesOf = (schema, seats) =>
  schema.enum?.filter((value) => value !== null) ?? (schema.format === "user-id" ? seats : undefined);

/**
 * Every value of an integer, if its bounds allow only a few.
 * @param {Schema} schema
 * @param {number} most
 */
export function fewNumbersOf(schema, most) {
  const { exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity } = schema;
  const { minimum = exclusiveMinimum + 1, maximum = exclusiveMaximum - 1 } = schema;
  const length = maximum - minimum + 1;
  if (schema.type !== "integer" || schema.multipleOf || length > most) return undefined;
  return Array.from({ length }, (_, index) => minimum + index);
}

/**
 * What a form holds before anything is entered.
 * @param {Schema} schema
 * @returns {any}
 */
export function startingValue(schema) {
  if (schema.default !== undefined) return structuredClone(schema.default);
  if (allowsNull(schema)) return null;
  if (schema.enum?.length === 1) return schema.enum[0];
  if (schema.type === "boolean") return false;
  if (schema.prefixItems) return schema.prefixItems.map(startingValue);
  if (schema.type === "array") return [];
  if (schema.type !== "object") return undefined;
  const fields = Object.entries(schema.properties ?? {});
  return Object.fromEntries(fields.map(([name, field]) => [name, startingValue(field)]));
}

/**
 * A number's bounds and step, as an input's attributes.
 * @param {Schema} schema
 */
export function numberLimits({ type, minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf }) {
  const step = multipleOf ?? (type === "integer" ? 1 : undefined);
  if (!step) return { min: minimum ?? exclusiveMinimum, max: maximum ?? exclusiveMaximum, step: "any" };
  // An input counts its steps from `min`, so that must be a multiple too.
  const least = Math.max(
    Math.ceil((minimum ?? -Infinity) / step),
    Math.floor((exclusiveMinimum ?? -Infinity) / step) + 1,
  );
  const most = Math.min(
    Math.floor((maximum ?? Infinity) / step),
    Math.ceil((exclusiveMaximum ?? Infinity) / step) - 1,
  );
  const [min, max] = [least, most].map((steps) =>
    Number.isFinite(steps) ? Number((steps * step).toPrecision(15)) : undefined,
  );
  return { min, max, step };
}

/**
 * The field and the value that tell one object of a union from the others.
 * @param {Schema} schema
 */
export const tagOf = ({ properties = {} }) =>
  Object.entries(properties)
    .flatMap(([name, field]) => (field.enum?.length === 1 ? [{ name, value: field.enum[0] }] : []))
    .at(0);

/**
 * Whether a value is of this kind, among those of a union.
 * @param {Schema} kind
 * @param {any} value
 */
export function fits(kind, value) {
  if (value === undefined || value === null) return false;
  const tag = tagOf(kind);
  if (tag) return value[tag.name] === tag.value;
  return (
    kind.enum?.includes(value) ??
    kind.type?.replace("integer", "number") === (Array.isArray(value) ? "array" : typeof value)
  );
}
