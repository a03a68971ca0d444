// A player's picture, or their initials on a colour of their own.

import { peopleOf } from "../session/names.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { GameState, Player } from "../session/dto.js" */

// Successive turns by the golden angle stay far apart on the colour wheel.
const HUE_STEP = 137.5;

/**
 * @param {Player} player
 * @param {GameState} state
 */
export function avatar({ userId, profileImageUrl }, state) {
  const { members, formerMembers = [], standings = [] } = state;
  const place = [...members, ...formerMembers, ...standings].findIndex((other) => other.userId === userId);
  return h(
    "span.avatar",
    { "aria-hidden": true, style: { "--hue": 250 + place * HUE_STEP } },
    members[place]?.bot ? icon("bot") : peopleOf(state).get(userId)?.initials,
    /^https:\/\//i.test(profileImageUrl ?? "") &&
      h("img", {
        src: profileImageUrl,
        alt: "",
        onerror: ({ target }) => /** @type {Element} */ (target).setAttribute("hidden", ""),
      }),
  );
}
