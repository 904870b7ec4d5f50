// Dragging a rectangle on a frame, to be copied as a setting.
import { RectanglePicker, placeOver, rectangleText } from "../../page_parts/rectangle_picker.js";

const field = document.getElementById("roi");
const copyButton = document.querySelector("[data-copies=roi]");
const { picture, given } = JSON.parse(document.getElementById("preview-data").textContent);

const pickers = [...document.querySelectorAll(".picker")].map((frame) => {
  const picker = new RectanglePicker(frame);
  picker.onpick = (rectangle) => {
    for (const other of pickers) if (other !== picker) other.show(null);
    field.value = rectangleText(rectangle, picture, Number(frame.dataset.time));
    copyButton.disabled = false;
    copyButton.nextElementSibling.value = "";
  };
  return picker;
});
if (given) placeOver(document.querySelector(".given"), given);
