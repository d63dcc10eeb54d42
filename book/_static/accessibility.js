// Mark a table that overflows its container, so that book.css can show a hint.
const overflowObserver = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    target.classList.toggle("is-scrollable", target.scrollWidth > target.clientWidth + 2);
  }
});
for (const container of document.querySelectorAll(".pst-scrollable-table-container")) {
  overflowObserver.observe(container);
}

// The theme blurs these buttons when they are pressed. Restore the focus, unless a dialog opened.
document.addEventListener("click", (event) => {
  const button = event.target.closest(".primary-toggle, .theme-switch-button");
  if (button) setTimeout(() => document.querySelector("dialog[open]") || button.focus());
}, true);

// A collapsible cell's aria-label would hide its visible text from a screen reader.
document.querySelectorAll("details.hide > summary").forEach((e) => e.removeAttribute("aria-label"));

// On a phone the contents are a drawer, which the theme leaves open over the chosen section.
document.addEventListener("click", (event) => {
  if (event.target.closest("a[href^='#']")) event.target.closest("dialog")?.close();
});
