// A host who plays again passes the new entry code to the pages still at the old table, on a plain topic.

import { randomId } from "./identity.js";

/** @import { Link } from "../stomp/link.js" */

// A broker with plain topics off closes a connection that uses one.
const RELAYS = document.documentElement.dataset.relay === "on";

/** @param {string} sessionId of the finished game */
const topicOf = (sessionId) => `/topic/rematch/${sessionId}`;

/**
 * @param {Link} link
 * @param {string} sessionId
 * @param {string} entryCode
 */
export function offerRematch(link, sessionId, entryCode) {
  if (RELAYS) link.send(topicOf(sessionId), { entryCode }, randomId(8));
}

/**
 * @param {Link} link
 * @param {string} sessionId
 * @param {(entryCode: string) => void} offered
 * @param {AbortSignal} until
 */
export function awaitRematch(link, sessionId, offered, until) {
  if (!RELAYS) return;
  // Anyone may write to a plain topic, so nothing but an offer is read.
  link.subscribe(
    topicOf(sessionId),
    ({ body }) => {
      const offer = /^\{"entryCode":"(\d{6})"\}$/.exec(body);
      if (offer) offered(offer[1]);
    },
    until,
  );
}
