// A button or a form for each move that a seat can make.

import { avatar } from "../../ui/avatar.js";
import { button, form } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { redraw } from "../../ui/redraw.js";
import { Draft } from "../forms/draft.js";
import { choicesOf, fewNumbersOf, withoutNull } from "../forms/schema.js";
import { phrases } from "../text/phrases.js";

/** @import { Description, Room } from "../../screens/game.js" */
/** @import { Wording } from "./wording.js" */

const MOST_BUTTONS = 16;

/** One seat's moves. What is typed into a move stays until the move is accepted. */
export class Moves {
  #description;
  #room;
  #wording;
  /** @type {Map<string, {key: number, draft: Draft}>} by verb */
  #drafts = new Map();
  #lastKey = 0;

  /**
   * @param {Description} description
   * @param {Room} room
   * @param {Wording} wording
   */
  constructor(description, room, wording) {
    this.#description = description;
    this.#room = room;
    this.#wording = wording;
  }

  draw() {
    const { me, state, isReplay } = this.#room;
    if (me === null || state.result || isReplay) return null;
    const { moves, presidentOnly } = this.#description;
    // A game that does not list the moves may take any of them, even out of turn.
    const verbs = Object.keys(state.availableMoves ?? moves).filter(
      (verb) => Object.hasOwn(moves, verb) && (state.isPresident || !presidentOnly.includes(verb)),
    );
    const props = { "aria-label": phrases().generic.moves, tabindex: -1, "data-next": true };
    return (
      verbs.length > 0 &&
      h(
        "section.move-list",
        props,
        verbs.map((verb) => this.#move(verb)),
      )
    );
  }

  /** @param {string} verb */
  #move(verb) {
    const { state, busy } = this.#room;
    const label = this.#wording.word(`move.${verb}`);
    const allowed = state.availableMoves?.[verb] ?? {};
    const isDue = state.isMyTurn || Boolean(state.availableMoves) || !state.currentPlayer;
    const selector = isDue ? "button.button.primary" : "button.button";
    const wait = { "aria-disabled": busy };
    const entry = this.#drafts.get(verb) ?? {
      key: ++this.#lastKey,
      draft: new Draft(this.#description.moves[verb], this.#wording),
    };
    this.#drafts.set(verb, entry);
    const { key, draft } = entry;
    if (draft.fieldNames.length === 0)
      return button(label, () => this.#send(verb, {}), { key, ...wait }, selector);

    const choices = this.#onlyChoices(verb, allowed);
    if (choices) {
      /** @param {unknown} choice */
      const option = (choice) =>
        button(
          [this.#portrait(choice), h("bdi", {}, this.#wording.choice(choice))],
          () => this.#send(verb, { [draft.fieldNames[0]]: choice }),
          { key: JSON.stringify(choice), ...wait },
          selector,
        );
      return h(
        "div",
        { key, role: "group", "aria-label": label },
        h("h3", {}, label),
        h("div.choices", {}, choices.map(option)),
      );
    }
    const submit = () => busy || this.#send(verb, draft.value);
    return h(
      "div",
      { key, role: "group", "aria-label": label },
      form("form.card", submit, draft.draw(allowed), h(selector, wait, label)),
    );
  }

  /** @param {unknown} choice perhaps a player */
  #portrait(choice) {
    const { state } = this.#room;
    const member = state.members.find(({ userId }) => userId === choice);
    return member && avatar(member, state);
  }

  /**
   * The choices of a move that is just one choice among a few, and so takes one tap.
   * @param {string} verb
   * @param {Record<string, unknown[]>} allowed
   */
  #onlyChoices(verb, allowed) {
    const { properties, required = [] } = this.#description.moves[verb];
    const [name, ...others] = Object.keys(properties);
    const schema = withoutNull(properties[name]);
    if (others.length > 0 || schema.type === "array") return undefined;
    const choices =
      allowed[name] ?? choicesOf(schema, this.#wording.seats) ?? fewNumbersOf(schema, MOST_BUTTONS);
    const isWhole = name in allowed || (required.includes(name) && !properties[name].anyOf);
    return isWhole && choices && choices.length <= MOST_BUTTONS ? choices : undefined;
  }

  /**
   * @param {string} verb
   * @param {object} body
   */
  async #send(verb, body) {
    if (await this.#room.send(verb, structuredClone(body))) this.#drafts.delete(verb);
    redraw();
  }
}
