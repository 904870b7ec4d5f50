// The words and buttons beside the video.
import { timeOf } from "./draft.js";
import { byId, element, setPressed, setWords } from "./elements.js";
import { clock } from "./page_parts/canvases.js";

const MEND = "To mend a boundary, click its frame on the strip below.";
const DRAG = "If you see a stroke, drag over it on the strip below.";
const WORDS = {
  proposal: ["Is this a stroke?", MEND],
  movement: ["Any stroke in this movement?", `None was proposed. ${DRAG}`],
  unseen: ["Any stroke here?", `The hands could not be followed. ${DRAG}`],
  decided: ["Decided earlier", `${MEND} Enter keeps your changes.`],
  empty: ["No stroke is marked here", DRAG],
  conflict: ["Which version is right?", "This was changed both in ELAN and on this page. ELAN's version comes first."],
};
const MADE = { hand: "made by hand", edited: "an edited proposal", accepted: "an accepted proposal" };
const LABEL_KEYS = 9;

export function showPanel(draft, onlabel) {
  const { card, parts, part, state } = draft;
  const [heading, advice] = WORDS[card.kind === "decided" && !card.parts.length ? "empty" : card.kind];
  const phases = card.kind === "proposal" && card.parts.some((each) => !each.stroke);
  byId("heading").textContent = phases ? "Are these the phases?" : heading;
  byId("advice").textContent = advice;
  byId("confidence").textContent = part?.made === "proposal" ? `${Math.round(100 * part.confidence)}% likely` : card.kind === "decided" && part ? MADE[part.made] : "";

  byId("edge-apex").hidden = !state.apex;
  for (const side of ["start", "apex", "end"]) {
    const button = byId(`edge-${side}`);
    button.disabled = !part || (side === "apex" && !part.stroke);
    button.querySelector("time").textContent = button.disabled ? "–" : clock(timeOf(part, side));
    setPressed(button.id, !button.disabled && draft.side === side);
  }
  for (const id of ["earlier-edge", "later-edge", "turn-back", "frame-back", "frame-on", "turn-on", "split", "type-label", "label"]) {
    byId(id).disabled = !part;
  }
  byId("join-before").disabled = !draft.joinable(-1);
  byId("join-after").disabled = !draft.joinable(1);
  byId("other-version").hidden = !draft.other;
  byId("reject-whole").hidden = !card.whole || parts.length > 0;
  if (card.whole) setWords("reject-whole", `No stroke from here to ${clock(card.whole.end, 0)}`);
  byId("reject-all").hidden = parts.length < 2;

  byId("label").value = part?.label ?? "";
  byId("all-labels").replaceChildren(...state.labels.map(({ label }) => element("option", { value: label })));
  const choices = state.labels.length > 1 ? state.labels.slice(0, LABEL_KEYS) : [];
  const choice = ({ label }, index) => {
    const properties = { disabled: !part, title: label, onclick: () => onlabel(label) };
    const button = element("button", properties, element("bdi", {}, label), element("kbd", {}, index + 1));
    button.dataset.keys = index + 1;
    button.setAttribute("aria-pressed", label === part?.label);
    return button;
  };
  byId("label-choices").replaceChildren(...choices.map(choice));

  const accept = card.kind === "decided" ? "Keep" : "Accept";
  setWords("accept", !part ? "No stroke" : parts.length > 1 ? `${accept} all` : accept);
  setWords("reject", parts.length > 1 || (card.kind === "decided" && part) ? "Remove" : "Reject");
}
