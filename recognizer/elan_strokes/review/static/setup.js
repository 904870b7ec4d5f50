// The dialog in which the user says whom to follow, and helps the tracker.
import { askWith } from "./dialogs.js";
import { byId, element } from "./elements.js";
import { placeOver, RectanglePicker, rectangleText } from "./page_parts/rectangle_picker.js";
import { least } from "./spans.js";

const TEXTS = ["hand", "unit", "person_box", "skin_roi", "swap_hands", "stroke_labels"];
const SWITCHES = ["mirrored", "apex_tier"];
// A drag that is smaller than this share of the picture is a click.
const CLICK = 0.01;

const picker = new RectanglePicker(byId("setup-picture"));
const fields = byId("setup").querySelector("form").elements;

/** `frame` is the one on screen and `clip` the span that plays. `apply` gets the choices. */
export function askForSetup(state, frame, clip, apply) {
  const { settings, people, video } = state;
  let { person } = state.subject;
  for (const name of TEXTS) fields[name].value = settings[name];
  for (const name of SWITCHES) fields[name].checked = settings[name] === "yes";
  const picture = byId("setup-picture").querySelector("img");
  URL.revokeObjectURL(picture.src);
  picture.src = URL.createObjectURL(frame.blob);
  picture.classList.toggle("wide", frame.image.width > 1.5 * frame.image.height);

  const choose = (number) => {
    if (number !== person) fields.person_box.value = "";
    person = number;
    byId("people").replaceChildren(
      ...people.map((box, index) => {
        const properties = { type: "button", onclick: () => choose(index + 1) };
        const button = element("button", properties, element("span", {}, `Person ${index + 1}`));
        button.setAttribute("aria-pressed", index + 1 === person);
        placeOver(button, box);
        return button;
      }),
    );
    // What was decided about one person says nothing of another.
    const anew = person !== state.subject.person && (state.decided.length > 0 || state.entries.length > 0);
    byId("new-tier").classList.toggle("primary", anew);
    byId("apply").classList.toggle("primary", !anew);
  };
  choose(person);

  picker.show(null);
  picker.onpick = (rectangle, done) => {
    if (!done) return;
    if (Math.max(rectangle.width, rectangle.height) > CLICK) {
      fields[fields.drags.value].value = rectangleText(rectangle, video, Math.max(0, frame.time + video.offset));
      return;
    }
    picker.show(null);
    const distance = ({ x, y, width, height }) => Math.hypot(x + width / 2 - rectangle.x, y + height / 2 - rectangle.y);
    choose(1 + people.indexOf(least(people, distance)));
  };
  byId("swap-here").onclick = () => {
    fields.swap_hands.value = [fields.swap_hands.value, `${clip.start / 1000}-${clip.end / 1000}`].filter(Boolean).join(", ");
  };

  askWith(byId("setup"), (button) => {
    const values = [
      ...TEXTS.map((name) => [name, fields[name].value]),
      ...SWITCHES.map((name) => [name, fields[name].checked ? "yes" : "no"]),
    ];
    return apply({ settings: Object.fromEntries(values), person, anew: button === byId("new-tier") });
  });
  byId("apply").focus();
}
