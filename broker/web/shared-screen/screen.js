// The room on a television, to be read from a sofa. It only shows: the phones are the controls.

import { phrases } from "../games/text/phrases.js";
import { avatar } from "../ui/avatar.js";
import { iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { toastList } from "../ui/toasts.js";
import { stayAwake } from "./awake.js";
import { ending } from "./ending.js";
import { joinCorner } from "./join.js";
import { lobby, lobbyHeadline } from "./lobby.js";

/** @import { ShownRoom } from "../screens/game.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Invitation } from "./join.js" */

/**
 * @typedef {object} Surroundings
 * @property {Invitation | null} invitation null if nobody can join
 * @property {Child} controls for whoever sets the screen up
 * @property {string | false} trouble with the connection
 */

const LOGO = new URL("../art/ship.svg", import.meta.url).href;
const CONTROLS_MS = 4000;

let touchedAt = 0;

function noteTouch() {
  touchedAt = Date.now();
}

/**
 * @param {ShownRoom} room
 * @param {Surroundings} surroundings
 */
export function sharedScreen(room, { invitation, controls, trouble }) {
  const { state } = room;
  const scene = state.result ? "ending" : state.gameState === "WAITING_ROOM" ? "lobby" : "play";
  const scenes = {
    lobby: () => lobby(room, invitation),
    play: () => room.screen.drawShared(state),
    ending: () => ending(room),
  };
  return h(
    "div.shared-screen",
    {
      "data-game": state.game,
      "data-scene": scene,
      "data-attended": Date.now() - touchedAt < CONTROLS_MS,
      mounted: noteTouch,
      onpointermove: noteTouch,
      onpointerdown: noteTouch,
    },
    stayAwake(),
    h(
      "header",
      {},
      h(
        "h1",
        {},
        h("img.logo", { src: LOGO, alt: "" }),
        scene === "lobby" ? "Turtleship" : room.game.title(),
      ),
      h("p.banner", { role: "status" }, scene === "lobby" ? lobbyHeadline(room) : banner(room)),
      scene !== "lobby" && invitation && joinCorner(invitation),
    ),
    h("div.scene", { role: "main", key: `${room.key} ${scene}` }, scenes[scene]()),
    state.paused && scene === "play" && pauseCover(room),
    h(
      "div.ticker",
      {},
      toastList(),
      !trouble && comeBack(room),
      h("div.trouble", { role: "alert" }, trouble && h("p", {}, trouble)),
    ),
    h("nav", {}, controls, fullScreenButton()),
  );
}

/** @param {ShownRoom} room */
function banner(room) {
  const { state } = room;
  if (state.result) return state.roomOptions.keepSeconds ? h("small", {}, phrases().shared.again) : null;
  const player = state.currentPlayer;
  return h("span", { key: player?.userId }, player && avatar(player, state), room.screen.headline(state));
}

/** @param {ShownRoom} room */
const pauseCover = (room) =>
  h(
    "section.pause-cover",
    {},
    h("i"),
    h("h2", {}, phrases().paused),
    h("p", {}, phrases().shared.hostResumes(room.nameOf(room.state.presidentId))),
  );

/** @param {ShownRoom} room in a contest, a dropped player is about to lose */
function comeBack(room) {
  const absent = room.state.isContest && room.state.members.find(({ userId }) => room.graceLeft(userId));
  const left = absent && room.graceLeft(absent.userId);
  return left && h("p", { role: "timer" }, phrases().shared.comeBack(room.nameOf(absent.userId), left));
}

const fullScreenButton = () =>
  document.fullscreenEnabled &&
  !document.fullscreenElement &&
  iconButton("fullScreen", phrases().shared.fullScreen, () => document.documentElement.requestFullscreen());
