// Small helpers for the document. Text is only ever set as text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Sets the changing words of a button or a notice, which lie in its first span. */
export function setWords(id, text) {
  byId(id).querySelector("span").textContent = text;
}

export const setPressed = (id, pressed) => byId(id).setAttribute("aria-pressed", pressed);

export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function notify(text) {
  setWords("notice", text);
  byId("notice").hidden = !text;
}
