// Buttons that copy the text of the element that they name.
for (const button of document.querySelectorAll("[data-copies]")) {
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copies);
    const status = button.nextElementSibling;
    try {
      await navigator.clipboard.writeText(source.value ?? source.innerText.trim());
      status.value = "Copied.";
    } catch {
      if (source.select) source.select();
      else getSelection().selectAllChildren(source);
      status.value = "Press Ctrl+C or ⌘C to copy.";
    }
  });
}
