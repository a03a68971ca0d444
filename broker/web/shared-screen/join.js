// How to get in: large in the waiting room, and in a corner after that.

import { phrases } from "../games/text/phrases.js";
import { spacedCode } from "../text/explain.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @typedef {{code: string, host: string, qrSrc: string}} Invitation `host` is the address to type */

/** @param {Invitation} invitation */
const qrCode = ({ qrSrc }) => h("img", { src: qrSrc, alt: phrases().shared.qr });

/** @param {Invitation} invitation */
export const joinCorner = (invitation) =>
  h(
    "aside.join-corner",
    { "aria-label": phrases().shared.code },
    h("p", {}, h("small", {}, phrases().shared.scan), h("b", {}, spacedCode(invitation.code))),
    qrCode(invitation),
  );

/** @param {Invitation} invitation */
export const joinPoster = (invitation) =>
  h(
    "aside.join-poster",
    { "aria-label": phrases().shared.code },
    h("h2", {}, phrases().shared.scan),
    qrCode(invitation),
    h("small", {}, phrases().shared.orOpen(invitation.host)),
    h("b", {}, spacedCode(invitation.code)),
  );

export const closedPoster = () =>
  h("aside.join-poster.closed", {}, icon("lock"), h("h2", {}, phrases().shared.closed));
