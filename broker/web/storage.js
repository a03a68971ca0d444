// Values kept in the browser, each under a format version. Storage may be off, full or damaged.

const FORMAT = 1;

/** @typedef {"localStorage" | "sessionStorage"} Area the whole browser's, or this tab's */

/**
 * A value that every broker on this host shares.
 * @template T
 * @param {Area} area
 * @param {string} name
 * @param {(value: any) => boolean} isValid
 * @param {T} fallback
 */
export const stored = (area, name, isValid, fallback) =>
  slot(area, [`turtleship.${name}`], isValid, fallback);

/**
 * A value that means nothing to a broker under another path of this host.
 * It starts as the shared one, which is where the first two releases kept it.
 * @template T
 * @param {Area} area
 * @param {string} name
 * @param {(value: any) => boolean} isValid
 * @param {T} fallback
 */
export function storedForBroker(area, name, isValid, fallback) {
  const shared = `turtleship.${name}`;
  return slot(area, [`${shared}@${new URL(".", location.href).pathname}`, shared], isValid, fallback);
}

/**
 * What only the page knows about a room, kept through a reload. Another viewer gets the fallback.
 * @template T
 * @param {string} name
 * @param {(value: any) => boolean} isValid
 * @param {T} fallback
 */
export function storedForViewer(name, isValid, fallback) {
  const saved = stored("sessionStorage", name, ({ value }) => isValid(value), {
    viewer: "",
    value: fallback,
  });
  return {
    /** @type {(room: {viewer: string}) => T} */
    read(room) {
      const { viewer, value } = saved.read();
      return viewer === room.viewer ? value : fallback;
    },

    /** @type {(room: {viewer: string}, value: T) => void} */
    write: ({ viewer }, value) => saved.write({ viewer, value }),
  };
}

/**
 * @template T
 * @param {Area} area
 * @param {[key: string, sharedKey?: string]} keys
 * @param {(value: any) => boolean} isValid
 * @param {T} fallback
 */
function slot(area, [key, sharedKey = key], isValid, fallback) {
  let lastWritten = fallback;
  return {
    /** @returns {T} */
    read() {
      try {
        const record = JSON.parse(window[area].getItem(key) ?? window[area].getItem(sharedKey) ?? "null");
        return record?.format === FORMAT && isValid(record.value) ? record.value : lastWritten;
      } catch {
        return lastWritten;
      }
    },

    /** @param {T} value */
    write(value) {
      lastWritten = value;
      try {
        window[area].setItem(key, JSON.stringify({ format: FORMAT, value }));
        // A tab's old value may be a passcode. The browser's may still be wanted by another broker.
        if (area === "sessionStorage" && sharedKey !== key) window[area].removeItem(sharedKey);
      } catch {
        // The value then lasts as long as the page, and the game goes on.
      }
    },
  };
}

/** @param {unknown} value */
export const isText = (value) => typeof value === "string";
