// A role card, and a button for each player. The page draws the stage, clock, chat and result around it.

const ICONS = { wolf: "🐺", seer: "🔮", villager: "🏠", night: "🌙", day: "☀️" };

export default function werewolfScreen(root, { send, nameOf, word }) {
  const card = element("details", "card"); // closed at first, since a neighbour can see the phone
  const cardFront = element("summary");
  const cardBack = element("div");
  const prompt = element("p", "prompt");
  const players = element("div", "players");
  const abstain = element("button", "abstain");
  const buttons = new Map(); // kept between states, so that a redraw loses no tap and no focus
  let verb = "choose";

  abstain.onclick = () => send("abstain");
  card.append(cardFront, cardBack);
  root.append(card, prompt, players, abstain);

  const roleName = (role) => `${ICONS[role]} ${word(`value.${role}`)}`;

  function drawCard({ role, known = {}, choices = {} }) {
    const lineFor = ([id, theirs]) =>
      `${nameOf(id)}: ${roleName(theirs)}${choices[id] ? ` → ${nameOf(choices[id])}` : ""}`;
    cardFront.textContent = word("card.show");
    cardBack.replaceChildren(
      element("strong", "role", roleName(role)),
      element("p", "", word(`card.${role}`)),
      ...Object.entries(known).map((entry) => element("p", "known", lineFor(entry))),
    );
  }

  function buttonFor(id) {
    if (!buttons.has(id)) {
      const button = element("button");
      button.onclick = () => send(verb, { target: id });
      buttons.set(id, players.appendChild(button));
    }
    return buttons.get(id);
  }

  function drawPlayer(id, { board, availableMoves }, me, mine) {
    const { alive, revealed = {}, votes = {} } = board;
    const voters = Object.keys(votes).filter((voter) => votes[voter] === id);
    const hands = voters.length ? `${"✋".repeat(voters.length)} ${voters.map(nameOf).join(", ")}` : "";
    const note = revealed[id] ? roleName(revealed[id]) : hands;
    const button = buttonFor(id);
    button.replaceChildren(element("bdi", "name", nameOf(id)), element("small", "", note));
    button.className = alive.includes(id) ? "player" : "player dead";
    // Not from the listed targets: a wolf's leave out the pack, which a neighbour would see.
    button.disabled = !availableMoves?.[verb] || id === me || !alive.includes(id);
    button.ariaPressed = String(mine === id);
  }

  function promptFor({ board, stage, isMyTurn }, me) {
    if (me && !board.alive.includes(me)) return word("prompt.dead");
    return word(me && !isMyTurn ? "prompt.waiting" : `prompt.${stage}`);
  }

  return {
    showsSecrets: true, // the card has the seer's findings, so the page need not add a card for them
    draw(state, me) {
      const { board, result } = state;
      const mine = (board.votes ?? board.choices)?.[me];
      verb = state.stage === "day" ? "vote" : "choose";
      card.hidden = !board.role || Boolean(result);
      if (board.role) drawCard(board);
      prompt.textContent = result ? "" : `${ICONS[state.stage]} ${promptFor(state, me)}`;
      const seated = state.members.map((member) => member.userId);
      const dead = Object.keys(board.revealed ?? {}); // some may have left
      for (const id of new Set([...seated, ...dead])) drawPlayer(id, state, me, mine);
      abstain.textContent = word("move.abstain");
      abstain.hidden = !state.availableMoves?.abstain;
      abstain.ariaPressed = String(mine === null);
    },
  };
}

function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}
