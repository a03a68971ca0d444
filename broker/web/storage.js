// Values kept in the browser, each under a format version. Storage may be off, full or damaged.

const FORMAT = 1;

/**
 * @template T
 * @param {"localStorage" | "sessionStorage"} area the whole browser's, or this tab's
 * @param {string} name
 * @param {(value: any) => boolean} isValid
 * @param {T} fallback
 */
export function stored(area, name, isValid, fallback) {
  const key = `turtleship.${name}`;
  let lastWritten = fallback;
  return {
    /** @returns {T} */
    read() {
      try {
        const record = JSON.parse(window[area].getItem(key) ?? "null");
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
      } catch {
        // The value then lasts as long as the page, and the game goes on.
      }
    },
  };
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

/** @param {unknown} value */
export const isText = (value) => typeof value === "string";
