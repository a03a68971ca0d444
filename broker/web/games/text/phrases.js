// The games' phrases in the language in use.

import { words } from "../../text/language.js";
import { en } from "./en.js";
import { ko } from "./ko.js";

export const phrases = () => (words.tag === "ko" ? ko : en);
