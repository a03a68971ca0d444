// The language in use.

import { stored } from "../storage.js";
import { en } from "./en.js";
import { ko } from "./ko.js";

const preferred = navigator.languages
  .map((tag) => tag.slice(0, 2))
  .find((tag) => tag === "en" || tag === "ko");
const choice = stored("localStorage", "language", (value) => value === "en" || value === "ko", preferred);

export let words = choice.read() === "ko" ? ko : en;

export function switchLanguage() {
  words = words === en ? ko : en;
  choice.write(words === en ? "en" : "ko");
}
