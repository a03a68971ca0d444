// Stopping the clock of a game that was kept for later, if the page went home before its pause arrived.

import { hasCode } from "./entrances.js";
import { savedTickets, saveTicket } from "./tickets.js";

/** @import { Client } from "../turtleship.js" */
/** @import { SavedTicket } from "./tickets.js" */

/** @param {Client} client */
export async function pauseKeptGames(client) {
  for (const ticket of savedTickets(client).filter(({ pausing, leaving }) => pausing && !leaving)) {
    try {
      await pause(client, ticket);
    } catch (error) {
      if (hasCode(error, "closed")) return; // the next connection tries again
    }
    const latest = savedTickets(client).find(({ seat }) => seat.resumeToken === ticket.seat.resumeToken);
    if (latest) saveTicket({ ...latest, pausing: false });
  }
}

/**
 * @param {Client} client
 * @param {SavedTicket} ticket
 */
async function pause(client, { sessionId = "", seat: { resumeToken, userId } }) {
  const watched = await client.watch({ sessionId });
  watched.close();
  if (watched.state.paused || watched.state.result) return;
  const session = await client.resume({ resumeToken, userId, takeOver: false });
  await session.send("pause").finally(() => session.close());
}
