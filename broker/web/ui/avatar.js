// A player's picture, or an initial on a colour of their own.

import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { GameState, Player } from "../session/dto.js" */

// Successive turns by the golden angle stay far apart on the colour wheel.
const HUE_STEP = 137.5;

/**
 * @param {Player} player
 * @param {GameState} state
 */
export function avatar({ userId, name, profileImageUrl }, { members }) {
  const place = members.findIndex((member) => member.userId === userId);
  return h(
    "span.avatar",
    { "aria-hidden": true, style: { "--hue": 250 + place * HUE_STEP } },
    members[place]?.bot ? icon("bot") : Array.from(name)[0],
    /^https:\/\//i.test(profileImageUrl ?? "") &&
      h("img", {
        src: profileImageUrl,
        alt: "",
        onerror: ({ target }) => /** @type {Element} */ (target).setAttribute("hidden", ""),
      }),
  );
}
