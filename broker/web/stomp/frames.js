// STOMP 1.2 frames to and from text. The broker writes one whole frame per WebSocket message.

/** @typedef {{command: string, headers: Record<string, string>, body: string}} Frame */

/** @type {Record<string, string>} */
const ESCAPES = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", ":": "\\c" };
const UNESCAPES = Object.fromEntries(Object.entries(ESCAPES).map(([plain, escaped]) => [escaped, plain]));

/** @param {string} text */
const escaped = (text) => text.replace(/[\\\n\r:]/g, (character) => ESCAPES[character]);

/** @param {string} text */
const unescaped = (text) => text.replace(/\\[\\nrc]/g, (pair) => UNESCAPES[pair]);

/**
 * @param {string} command
 * @param {Record<string, string>} headers
 */
export function encodeFrame(command, headers, body = "") {
  const lines = Object.entries(headers).map(
    ([name, value]) => `${name}:${command === "CONNECT" ? value : escaped(value)}`,
  );
  return `${[command, ...lines].join("\n")}\n\n${body}\0`;
}

/**
 * @param {string} text
 * @returns {Frame}
 */
export function decodeFrame(text) {
  const [head] = text.split("\n\n", 1);
  const [command, ...lines] = head.split("\n");
  const pairs = lines.map((line) => {
    const [name, ...value] = line.split(":");
    return [unescaped(name), unescaped(value.join(":"))];
  });
  // Reversed, because the first of a repeated header wins.
  const headers = Object.fromEntries(pairs.reverse());
  return { command, headers, body: text.slice(head.length + 2).replace(/\0\n*$/, "") };
}

/**
 * Add what a keyboard cannot type, and what is easy to forget: the NUL and the blank line.
 * @param {string} typed
 */
export function completeFrame(typed) {
  const text = typed.trim().replace(/\^@$/, "");
  return `${text.includes("\n\n") ? text : `${text.trimEnd()}\n\n`}\0`;
}
