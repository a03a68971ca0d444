// The first screen: a name, then a code to join or a game to start.

import { spareTickets } from "../session/tickets.js";
import { isText, stored } from "../storage.js";
import { gameTitle, spacedCode } from "../text/explain.js";
import { words } from "../text/language.js";
import { button, field, form, problem, submitButton, VERBATIM } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { gameCards } from "./game-cards.js";

/** @import { App } from "../app.js" */
/** @import { SpareTicket } from "../session/tickets.js" */

const savedName = stored("localStorage", "name", isText, "");

/** @param {App} app */
export function home(app) {
  const { invitation } = app;
  const heading = invitation
    ? [words.home.invited, words.home.invitedLead]
    : [words.home.title, words.home.lead];
  return h(
    "main.home",
    {},
    h("header.welcome", {}, h("h1", {}, heading[0]), h("p", {}, heading[1])),
    spareTickets().map((ticket) => returnButton(app, ticket)),
    joinForm(app),
    h("h2", {}, words.home.host),
    gameCards((choose) => withName(app, (name) => choose((entry) => app.enter(entry, name)))),
  );
}

/** @param {App} app */
function joinForm(app) {
  const name = {
    id: "name",
    value: savedName.read(),
    maxlength: 64,
    autocomplete: "nickname",
    "data-next": Boolean(app.invitation),
  };
  const code = { ...VERBATIM, id: "code", name: "code", inputmode: "numeric", placeholder: "000 000" };
  return form(
    "form.card.join",
    (values) => withName(app, (name) => join(app, values.code, name)),
    field(words.home.name, h("input", name)),
    field(words.home.code, h("input", { ...code, value: app.invitation || app.refusedCode })),
    submitButton(words.home.join),
    problem(app.setback?.() ?? false),
  );
}

/**
 * @param {App} app
 * @param {string} typed
 * @param {string} name
 */
function join(app, typed, name) {
  const entryCode = typed.normalize("NFKC").replace(/[\s-]/g, "");

  if (/^\d{6}$/.test(entryCode)) app.enter({ verb: "join-session", fields: { entryCode } }, name);
  else pointAt(app, "code", () => words.home.codeMalformed);
}

/**
 * @param {App} app
 * @param {(name: string) => void} proceed
 */
function withName(app, proceed) {
  const name = input("name").value.trim();
  savedName.write(name);
  if (name) proceed(name);
  else pointAt(app, "name", () => words.home.nameMissing);
}

/**
 * @param {App} app
 * @param {string} id of the field to correct
 * @param {() => string} mistake
 */
function pointAt(app, id, mistake) {
  app.setback = mistake;
  input(id).focus();
}

/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @param {App} app
 * @param {SpareTicket} ticket
 */
const returnButton = (app, ticket) =>
  button(
    [
      h("span", {}, words.home.returnAs(ticket.seat.name)),
      h("small", {}, `${gameTitle(ticket.game)} · ${spacedCode(ticket.entryCode)}`),
    ],
    () => app.returnTo(ticket),
    {},
    "button.button.return",
  );
