// What the page hands to the shared screen.

import { sharedScreen } from "../../shared-screen/screen.js";
import { words } from "../../text/language.js";
import { iconButton } from "../../ui/controls.js";
import { connectionTrouble, preferences } from "../header.js";
import { waysIn } from "./invitation.js";
import { watcherButton } from "./seat-notice.js";

/** @import { App } from "../../app.js" */
/** @import { Visit } from "../../session/visit.js" */

/**
 * @param {App} app
 * @param {Visit} visit
 */
export const bigScreen = (app, { room }) =>
  sharedScreen(room, {
    invitation: waysIn(room),
    controls: [
      watcherButton(app, room),
      preferences(),
      iconButton("leave", words.room.leave, () => app.goHome()),
    ],
    trouble: connectionTrouble(app),
  });
