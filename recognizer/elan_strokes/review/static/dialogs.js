// What the dialogs share, and the one for finishing.
import { byId, counted, element, setWords } from "./elements.js";

export function listenToDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) {
    for (const button of dialog.querySelectorAll("[data-closes]")) button.onclick = () => dialog.close();
    dialog.addEventListener("close", () => document.activeElement.blur());
  }
  byId("open-help").onclick = () => byId("help").showModal();
}

/** Shows a dialog's form until `submit`, which gets the pressed button, succeeds. */
export function askWith(dialog, submit) {
  const fault = dialog.querySelector(".fault");
  fault.textContent = "";
  dialog.querySelector("form").onsubmit = async (event) => {
    event.preventDefault();
    if (dialog.hasAttribute("aria-busy")) return;
    dialog.setAttribute("aria-busy", true);
    try {
      await submit(event.submitter);
      dialog.close();
    } catch (error) {
      fault.textContent = error.message;
    }
    dialog.removeAttribute("aria-busy");
  };
  dialog.showModal();
}

export function askToFinish(state, finish) {
  const tiers = state.tiers.filter((tier) => tier.open);
  const left = tiers.reduce((sum, tier) => sum + tier.left, 0);
  const rest = left ? `${counted(left, "clip")} ${left === 1 ? "is" : "are"} still open` : "Part of the video is not read yet";
  byId("finish-summary").textContent =
    left || state.tracked < 1
      ? `${rest}. Undecided proposals keep their mark, and you can go on from here later.`
      : "Everything is reviewed.";
  const fields = tiers.map(({ name }) => element("input", { value: name, placeholder: "without a name, it is left out" }));
  const titled = (field, index) => element("label", {}, `Name of the tier with ${counted(tiers[index].strokes, "stroke")}`, field);
  byId("finish-tiers").replaceChildren(...fields.map(titled));
  setWords("hand-over", state.destination.action);
  const { marks, reviewed } = byId("finish").querySelector("form").elements;
  askWith(byId("finish"), () => {
    const names = Object.fromEntries(tiers.map(({ id }, index) => [id, fields[index].value]));
    return finish({ names, marks: marks.checked, reviewed: reviewed.checked });
  });
  byId("hand-over").focus();
}
