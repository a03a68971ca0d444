// Asks for whatever the broker refused to go without: a login, or a token.

import { words } from "../text/language.js";
import { field, form, problem, submitButton, VERBATIM } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @import { Link } from "../stomp/link.js" */

/** @param {Link} link */
export function login(link) {
  const needsToken = link.status === "token-refused";
  const hasTried = (needsToken ? "Authorization" : "login") in link.credentials;
  /** @param {Record<string, string>} values */
  const signIn = (values) =>
    link.connect({
      ...link.credentials,
      ...(needsToken ? { Authorization: `Bearer ${values.token.trim()}` } : values),
    });
  return h(
    "main.login",
    { key: link.status },
    form(
      "form.card",
      signIn,
      h("h1", {}, words.login.title),
      needsToken ? tokenField() : loginFields(),
      problem(hasTried && words.login.refused),
      submitButton(words.login.submit),
    ),
  );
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
