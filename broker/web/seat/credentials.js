// The login and token that the broker last accepted. They end with the tab, or with a sign-out in any tab.

import { isText, storedForBroker } from "../storage.js";
import { randomWords } from "./identity.js";

/** @typedef {{login?: string, passcode?: string, Authorization?: string}} Credentials */

const saved = storedForBroker(
  "sessionStorage",
  "credentials",
  (value) => Object.values(value).every(isText),
  /** @type {Credentials} */ ({}),
);

// A mark in storage, and not a message, so that it also reaches a tab that the browser has put to sleep.
const lastSignOut = storedForBroker("localStorage", "sign-out", isText, "");
const knownSignOut = storedForBroker("sessionStorage", "sign-out", isText, "");

export const savedCredentials = () => (takeSignOut() ? {} : saved.read());

/** @param {Credentials} credentials */
export const saveCredentials = (credentials) => saved.write(credentials);

export const signOutEveryTab = () => lastSignOut.write(randomWords(2));

/** Whether someone has signed out since this tab last looked. If so, its credentials are erased. */
export function takeSignOut() {
  if (knownSignOut.read() === lastSignOut.read()) return false;
  knownSignOut.write(lastSignOut.read());
  saved.write({});
  return true;
}
