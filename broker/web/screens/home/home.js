// The first screen: a name, then a code to join or a game to start.

import { savedName } from "../../seat/identity.js";
import { savedTickets } from "../../seat/tickets.js";
import { gameNamed } from "../../session/installed.js";
import { entryCodeIn, spacedCode } from "../../text/explain.js";
import { words } from "../../text/language.js";
import { button, field, form, oneLine, problem, submitButton, VERBATIM } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { isOverdue } from "../../ui/waiting.js";
import { gameCards } from "./game-cards.js";
import { recentGameList } from "./recent-games.js";
import { shortList } from "./short-list.js";

/** @import { App } from "../../app.js" */
/** @import { SavedTicket } from "../../seat/tickets.js" */
/** @import { GameState, ListedSession } from "../../turtleship.js" */

const VISIBLE = /[^\p{Default_Ignorable_Code_Point}\p{White_Space}\u2800]/u;

/** @param {App} app */
const isInvited = (app) => Boolean(app.invitation) && !app.ticketsFor(app.invitation).length;

/** @param {App} app */
export function home(app) {
  const [title, lead] = isInvited(app)
    ? [words.home.invited, words.home.invitedLead]
    : [words.home.title, words.home.lead];
  const seats = app.directory.seats(app.client);
  const rooms = app.directory.openRooms.filter(({ entryCode }) => !app.ticketsFor(entryCode).length);
  const isLeaving =
    (app.client.status === "offline" || isOverdue()) &&
    savedTickets(app.client).some((ticket) => ticket.leaving && ticket.sessionId && !ticket.leftAt);
  return h(
    "main.home",
    { mounted: () => scrollTo(0, 0) },
    h("header.welcome", {}, h("h1", {}, title), h("p", {}, lead)),
    isLeaving && h("p.help", {}, words.home.leaving),
    Array.from(app.directory.lostGames, (game) => h("p.help", {}, words.home.lost(gameNamed(game).title()))),
    shortList(
      "seats",
      "",
      seats.map(({ ticket, state }) => returnButton(app, ticket, state)),
    ),
    joinForm(app),
    shortList(
      "rooms",
      words.home.openRooms,
      rooms.map((room) => openRoomButton(app, room)),
    ),
    gameCards(
      (proceed) => withName(app, proceed),
      (request, name) => app.enter(request, name),
    ),
    recentGameList(app),
    Object.keys(app.credentials).length > 0 &&
      h(
        "footer",
        {},
        button(words.login.signOut, () => app.signOut(), {}, "button.button.quiet"),
      ),
  );
}

/** @param {App} app */
function joinForm(app) {
  const { setback } = app;
  const name = {
    id: "name",
    value: savedName.read(),
    maxlength: 64,
    autocomplete: "nickname",
    "data-next": isInvited(app),
    "aria-invalid": setback?.field === "name",
  };
  const code = {
    ...VERBATIM,
    id: "code",
    value: app.typedCode,
    inputmode: "numeric",
    placeholder: "000 000",
    "aria-invalid": setback?.field === "code",
  };
  const join = () => withName(app, (name) => withCode(app, (entryCode) => app.join(entryCode, name)));
  const watch = () => withCode(app, (entryCode) => app.open({ entryCode }));
  return form(
    "form.card.join",
    join,
    field(words.home.name, h("input", name)),
    field(words.home.code, h("input", code)),
    submitButton(words.home.join),
    button(words.home.watch, watch, { "data-suggested": setback?.canWatch }),
    setback && problem(setback.text(), { key: setback, mounted: () => pointAt(setback.field) }),
  );
}

/**
 * @param {App} app
 * @param {(name: string) => void} proceed
 */
function withName(app, proceed) {
  if (app.seat.phase !== "home") return; // the last request is still being answered
  const name = oneLine(input("name").value);
  savedName.write(name);
  if (VISIBLE.test(name)) proceed(name);
  else app.setback = { text: () => words.home.nameMissing, field: "name" };
}

/**
 * @param {App} app
 * @param {(entryCode: string) => void} proceed
 */
function withCode(app, proceed) {
  if (app.seat.phase !== "home") return;
  app.typedCode = input("code").value;
  const entryCode = entryCodeIn(app.typedCode);
  if (entryCode) proceed(entryCode);
  else app.setback = { text: () => words.home.codeMalformed, field: "code" };
}

/** @param {string} [id] of the field to correct */
function pointAt(id) {
  if (id) input(id).focus();
  document.querySelector(".join")?.scrollIntoView({ block: "nearest" });
}

/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @param {App} app
 * @param {SavedTicket} ticket
 * @param {GameState} state
 */
function returnButton(app, ticket, { game, entryCode, result, sessionId }) {
  const detail = [!ticket.alone && spacedCode(entryCode), result && words.result.over];
  return button(
    [
      h("span", {}, words.home.returnAs(ticket.seat.name)),
      h("small", {}, [gameNamed(game).title(), ...detail].filter(Boolean).join(" · ")),
    ],
    () => app.open(ticket),
    { key: sessionId + ticket.seat.userId },
    "button.button.wide.return",
  );
}

/**
 * @param {App} app
 * @param {ListedSession} room
 */
const openRoomButton = (app, { entryCode, game, host, seats, maxSeats }) =>
  button(
    [
      h("bdi", {}, words.home.roomOf(host)),
      h("small", {}, `${gameNamed(game).title()} · ${seats}/${maxSeats}`),
    ],
    () => withName(app, (name) => app.join(entryCode, name)),
    { key: entryCode },
    "button.button.wide",
  );
