// On a phone, scale each equation so that it fits the screen with its number.
if (window.MathJax?.svg && matchMedia("(max-width: 600px)").matches) {
  MathJax.svg.displayAlign = "left"; // Centring would reserve space for the number on both sides.
  MathJax.startup = {
    pageReady: () => MathJax.startup.defaultPageReady().then(() => {
      for (const container of document.querySelectorAll("div.math")) {
        const equation = container.querySelector("mjx-container");
        const contentWidth = Math.max(container.scrollWidth, equation.scrollWidth);
        const scale = (container.clientWidth - 2) / contentWidth;
        if (scale < 0.99) equation.style.zoom = scale;
      }
    }),
  };
}

// Prevent a line break between a formula and its punctuation.
for (const formula of document.querySelectorAll("span.math")) {
  const nextNode = formula.nextSibling;
  if (nextNode instanceof Text && /^[,.;:?)]/.test(nextNode.data)) {
    nextNode.splitText(1);
    formula.append(nextNode);
    formula.style.whiteSpace = "nowrap";
  }
}
