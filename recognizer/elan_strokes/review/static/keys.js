// A key presses the visible button that names it in data-keys. So there is no key without a button.

function nameOf({ key, code, shiftKey, ctrlKey, metaKey }) {
  // The digits of a French keyboard need Shift, and a Russian one has no Latin letters.
  const digit = /^Digit(\d)$/.exec(code)?.[1];
  const letter = key.length === 1 && key > "~" ? /^Key(.)$/.exec(code)?.[1] : undefined;
  const plain = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${digit ?? `${shiftKey ? "Shift+" : ""}${letter ?? plain}`}`;
}

const isShown = (button) => button.offsetParent !== null && getComputedStyle(button).visibility === "visible";

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (event.altKey || !event.key || document.querySelector("dialog[open]")) return;
    const name = nameOf(event);
    if (event.target.matches("input, select")) return;
    if (event.target.matches("button") && ["Enter", "Space"].includes(name)) return;
    const buttons = [...document.querySelectorAll("button[data-keys]")];
    const button = buttons.find((each) => each.dataset.keys.split(" ").includes(name) && isShown(each));
    if (!button) return;
    event.preventDefault();
    // A key that is held down must not decide on clips that nobody has seen.
    if (!event.repeat || "repeats" in button.dataset) button.click();
  });
  // A clicked button does not take the focus, or the next Enter would press it again.
  addEventListener("mousedown", (event) => {
    if (!event.target.closest("button") || event.target.closest("dialog")) return;
    event.preventDefault();
    document.activeElement.blur();
  });
}
