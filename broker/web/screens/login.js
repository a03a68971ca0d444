// Asks for whatever the broker refused to go without: a login, or a token.

import { words } from "../text/language.js";
import { field, form, problem, submitButton, VERBATIM } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @import { App } from "../app.js" */
/** @import { TurtleshipError } from "../turtleship.js" */

/**
 * @param {App} app
 * @param {TurtleshipError} error
 */
export function login(app, { code, message }) {
  const { credentials, client } = app;
  const needsToken = code !== "login-refused";
  const wasRefused = client.error && (needsToken ? "Authorization" : "login") in credentials;
  const hasExpired = /expired/i.test(`${code} ${message}`);
  /** @param {Record<string, string>} values */
  const signIn = ({ token, login, passcode }) =>
    app.signIn({ ...credentials, ...(needsToken ? { Authorization: token } : { login, passcode }) });
  return h(
    "main.login",
    { key: needsToken },
    form(
      "form.card",
      signIn,
      h("h1", {}, words.login.title),
      needsToken ? tokenField() : loginFields(),
      wasRefused &&
        problem(hasExpired ? words.login.expired : words.login.refused, { mounted: selectSecret }),
      app.seat.ticket?.seat && h("p.help", {}, words.login.seatKept),
      submitButton(words.login.submit),
    ),
  );
}

/**
 * So that what is typed or pasted next replaces what was refused.
 * @param {HTMLElement} refusal
 */
function selectSecret(refusal) {
  const secret = refusal.parentElement?.querySelector("[name=token], [name=passcode]");
  if (secret instanceof HTMLInputElement) secret.select();
}

const FIRST_FIELD = { ...VERBATIM, required: true, "data-next": true };

const tokenField = () => field(words.login.token, h("input", { ...FIRST_FIELD, name: "token" }));

const loginFields = () => [
  field(words.login.user, h("input", { ...FIRST_FIELD, name: "login", autocomplete: "username" })),
  field(
    words.login.passcode,
    h("input", { name: "passcode", type: "password", autocomplete: "current-password" }),
  ),
];
