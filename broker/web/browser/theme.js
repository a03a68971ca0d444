// Light or dark: the system's choice, until the player makes one.

import { stored } from "../storage.js";

export const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

const choice = stored("localStorage", "theme", (value) => value === "light" || value === "dark", "");

export const theme = () => choice.read() || (systemIsDark.matches ? "dark" : "light");

export const switchTheme = () => choice.write(theme() === "dark" ? "light" : "dark");
